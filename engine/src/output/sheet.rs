//! A contact sheet of the first few views of a batch.

use super::drawing::{FAINT, GAP, INK, LETTER, Page, TILE, tile_size};
use crate::perception::Looks;
use image::RgbImage;

const MOST_EYES: usize = 12;
const COLUMNS: usize = 2;

pub fn draw(looks: &Looks, eyes: &[usize]) -> RgbImage {
    let shown = &eyes[..eyes.len().min(MOST_EYES)];
    let height = shown.first().map_or(0, |eye| tile_size(&looks.eye(*eye))[1]);
    let (cell, top) = ([4 * (TILE + GAP) + GAP, height + LETTER[1] + GAP], LETTER[1] + 2 * GAP);
    let (columns, rows) = (shown.len().clamp(1, COLUMNS) as u32, shown.len().div_ceil(COLUMNS) as u32);
    let mut page = Page::new(columns * cell[0], top + rows * cell[1]);
    page.text([GAP, GAP], INK, &format!("{} of {} eyes", shown.len(), eyes.len()));
    for (place, eye) in shown.iter().enumerate() {
        let (look, left, top) =
            (looks.eye(*eye), GAP + (place % COLUMNS) as u32 * cell[0], top + (place / COLUMNS) as u32 * cell[1]);
        let [view, depth, id, saliency] = [0, 1, 2, 3].map(|column| [left + column * (TILE + GAP), top + LETTER[1]]);
        page.text([left, top], INK, &format!("eye {eye}"));
        for (at, name) in [(depth, "depth"), (id, "id"), (saliency, "saliency")] {
            page.text([at[0], top], FAINT, name);
        }
        page.view(view, &look);
        let deepest = look.depth().iter().copied().fold(0.0, f32::max);
        page.tile(depth, &look, |pixel| {
            look.depth()
                .get(pixel)
                .map(|depth| [if *depth == 0.0 { 0 } else { (255.0 - 210.0 * (depth / deepest).sqrt()) as u8 }; 3])
        });
        page.tile(id, &look, |pixel| {
            // Multiplying by a large odd number sends neighbouring ids to unlike colours.
            let scattered = |id: u32| id.wrapping_mul(0x9e37_79b1).to_be_bytes().map(|byte| 64 + byte / 4 * 3);
            look.id()
                .get(pixel)
                .map(|id| if *id == 0 { [0; 3] } else { [0, 1, 2].map(|channel| scattered(*id)[channel]) })
        });
        page.saliency(saliency, &look);
    }
    page.0
}
