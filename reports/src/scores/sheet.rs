//! scores.cases.png: the pictures on which the first model does best and worst, with every model's map.

use super::Scores;
use super::map::Map;
use super::metrics::{NSS, Viewing};
use crate::drawing::{Canvas, FAINT, GAP, GOLD, INK, LETTER_WIDTH, LINE_HEIGHT, TILE, ramp};
use crate::error::Error;
use crate::folder::Folder;
use image::imageops::{FilterType, replace, resize};
use image::{Rgb, RgbImage};
use mindseye_world::picture;

/// At each end.
const CASES: usize = 4;
const TILE_HEIGHT: u32 = TILE * 3 / 4;
const ROW_HEIGHT: u32 = LINE_HEIGHT + TILE_HEIGHT + GAP;

/// From its own lowest value to its highest.
fn painted(map: Map, [width, height]: [u32; 2]) -> RgbImage {
    let map = map.resized([width as usize, height as usize]);
    let [min, max] = map.range();
    let share = |x: u32, y: u32| (map.values[(y * width + x) as usize] - min) / (max - min).max(f64::MIN_POSITIVE);
    RgbImage::from_fn(width, height, |x, y| Rgb(ramp(share(x, y) as f32)))
}

pub fn write(folder: &mut Folder, scores: &Scores) -> Result<(), Error> {
    let nss = |picture: usize, model: usize| scores.values[picture][model][NSS].unwrap_or_default();
    let mut order: Vec<usize> = (0..scores.values.len()).collect();
    order.sort_by(|a, b| nss(*b, 0).total_cmp(&nss(*a, 0)));
    order.drain(CASES.min(order.len())..order.len().saturating_sub(CASES).max(CASES.min(order.len())));

    let has_pictures = scores.entries.all[0].picture.is_some();
    let columns = (scores.entries.models.len() + 1 + usize::from(has_pictures)) as u32;
    let top = GAP + 2 * LINE_HEIGHT;
    let mut canvas = Canvas::new(GAP + columns * (TILE + GAP), top + order.len() as u32 * ROW_HEIGHT);
    canvas.text([GAP, GAP], GOLD, &format!("Best and worst NSS of {}", scores.entries.models[0]));
    for (row, index) in (0..).zip(order) {
        let entry = &scores.entries.all[index];
        let Viewing { size, fixations, sigma } = &scores.viewings[index];
        let scale = (f64::from(TILE) / size[0] as f64).min(f64::from(TILE_HEIGHT) / size[1] as f64);
        let shown = size.map(|side| ((side as f64 * scale) as u32).max(1));
        let mut tiles = Vec::new();
        if let Some(path) = &entry.picture {
            tiles.push((entry.name.clone(), resize(&picture::read(path)?, shown[0], shown[1], FilterType::Triangle)));
        }
        tiles.push((format!("gaze on {}", entry.name), painted(Map::of_gaze(*size, fixations, *sigma), shown)));
        for (model, (name, path)) in scores.entries.models.iter().zip(&entry.maps).enumerate() {
            tiles.push((format!("{:.2} {name}", nss(index, model)), painted(Map::read(path)?, shown)));
        }
        for (column, (label, tile)) in (0..).zip(tiles) {
            let corner = [GAP + column * (TILE + GAP), top + row * ROW_HEIGHT];
            let label: String = label.chars().take((TILE / LETTER_WIDTH) as usize).collect();
            canvas.text(corner, if column == 0 { INK } else { FAINT }, &label);
            replace(&mut canvas.0, &tile, corner[0].into(), (corner[1] + LINE_HEIGHT).into());
        }
    }
    folder.write_png("scores.cases.png", &canvas.0)
}
