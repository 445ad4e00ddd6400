//! A contact sheet of the first few views of a batch.

use crate::drawing::{Canvas, FAINT, GAP, INK, LINE_HEIGHT, TILE, tile_size};
use image::RgbImage;
use mindseye_perception::{Look, Looks};

const MAX_EYES: usize = 12;
const COLUMNS: usize = 2;
const TITLE_HEIGHT: u32 = LINE_HEIGHT + 2 * GAP;
/// Each eye has four tiles side by side.
const CELL_WIDTH: u32 = 4 * (TILE + GAP) + GAP;

/// `eyes` are indices into `looks`, and share a camera.
pub fn draw(looks: &Looks, eyes: &[usize]) -> RgbImage {
    let shown = &eyes[..eyes.len().min(MAX_EYES)];
    let tile_height = shown.first().map_or(0, |eye| tile_size(&looks.eye(*eye))[1]);
    let cell_height = tile_height + LINE_HEIGHT + GAP;
    let columns = shown.len().clamp(1, COLUMNS) as u32;
    let rows = shown.len().div_ceil(COLUMNS) as u32;

    let mut canvas = Canvas::new(columns * CELL_WIDTH, TITLE_HEIGHT + rows * cell_height);
    canvas.text([GAP, GAP], INK, &format!("{} of {} eyes", shown.len(), eyes.len()));
    for (cell, eye) in shown.iter().enumerate() {
        let left = GAP + (cell % COLUMNS) as u32 * CELL_WIDTH;
        let top = TITLE_HEIGHT + (cell / COLUMNS) as u32 * cell_height;
        draw_eye(&mut canvas, [left, top], *eye, &looks.eye(*eye));
    }
    canvas.0
}

fn draw_eye(canvas: &mut Canvas, [left, top]: [u32; 2], eye: usize, look: &Look<'_>) {
    let title_at = |column: u32| [left + column * (TILE + GAP), top];
    canvas.text(title_at(0), INK, &format!("eye {eye}"));
    canvas.text(title_at(1), FAINT, "depth");
    canvas.text(title_at(2), FAINT, "id");
    canvas.text(title_at(3), FAINT, "saliency");

    let tile_at = |column: u32| [left + column * (TILE + GAP), top + LINE_HEIGHT];
    let max_depth = look.depth().iter().copied().fold(0.0, f32::max);
    canvas.view(tile_at(0), look);
    canvas.tile(tile_at(1), look, look.depth(), |depth| depth_color(depth, max_depth));
    canvas.tile(tile_at(2), look, look.id(), id_color);
    canvas.saliency(tile_at(3), look);
}

/// Near is light, and nothing is black.
fn depth_color(depth: f32, max_depth: f32) -> [u8; 3] {
    if depth == 0.0 { [0; 3] } else { [(255.0 - 210.0 * (depth / max_depth).sqrt()) as u8; 3] }
}

fn id_color(id: u32) -> [u8; 3] {
    // Multiplying by a large odd number sends neighbouring ids to unlike colours.
    let [red, green, blue, _] = id.wrapping_mul(0x9e37_79b1).to_be_bytes().map(|byte| 64 + byte / 4 * 3);
    if id == 0 { [0; 3] } else { [red, green, blue] }
}
