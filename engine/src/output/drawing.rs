//! Text, boxes and enlarged views on a picture.

use crate::perception::Look;
use embedded_graphics::mono_font::{MonoTextStyle, iso_8859_1::FONT_7X13};
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Circle, Line, PrimitiveStyle, Rectangle};
use embedded_graphics::text::{Baseline, Text};
use image::{Rgb, RgbImage};

pub const PAPER: [u8; 3] = [24, 26, 32];
pub const INK: [u8; 3] = [232, 234, 240];
pub const FAINT: [u8; 3] = [140, 146, 160];
/// The colour of the best sighting, and of the others.
pub const BEST: [u8; 3] = [255, 214, 64];
pub const OTHER: [u8; 3] = [110, 220, 255];
/// The size of a letter, and the room between things.
pub const LETTER: [u32; 2] = [7, 15];
pub const GAP: u32 = 10;
/// Views are enlarged to fit a square of this side.
pub const TILE: u32 = 192;
/// The sightings that get a box and a line of text.
pub const SHOWN_SIGHTINGS: usize = 5;

/// From black through red to pale yellow.
pub fn heat(value: f32) -> [u8; 3] {
    const STOPS: [[f32; 3]; 5] =
        [[4.0, 4.0, 16.0], [90.0, 20.0, 110.0], [205.0, 55.0, 70.0], [250.0, 150.0, 30.0], [255.0, 250.0, 190.0]];
    let at = value.clamp(0.0, 1.0) * 4.0;
    let below = (at as usize).min(3);
    [0, 1, 2].map(|channel| {
        (STOPS[below][channel] + (STOPS[below + 1][channel] - STOPS[below][channel]) * (at - below as f32)) as u8
    })
}

/// Dims a picture, and lets its saliency glow through.
pub fn heat_overlay(picture: &RgbImage, saliency: &[f32]) -> RgbImage {
    let mut overlay = picture.clone();
    for (pixel, value) in overlay.pixels_mut().zip(saliency) {
        let glow = heat(value.sqrt());
        pixel.0 = [0, 1, 2].map(|channel| (0.45 * f32::from(pixel.0[channel]) + 0.55 * f32::from(glow[channel])) as u8);
    }
    overlay
}

pub struct Page(pub RgbImage);

impl OriginDimensions for Page {
    fn size(&self) -> Size {
        Size::new(self.0.width(), self.0.height())
    }
}

impl DrawTarget for Page {
    type Color = Rgb888;
    type Error = std::convert::Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(&mut self, pixels: I) -> Result<(), Self::Error> {
        for Pixel(at, color) in pixels {
            if let Some(pixel) = self.0.get_pixel_mut_checked(at.x as u32, at.y as u32) {
                pixel.0 = [color.r(), color.g(), color.b()];
            }
        }
        Ok(())
    }
}

fn ink([red, green, blue]: [u8; 3]) -> Rgb888 {
    Rgb888::new(red, green, blue)
}

fn point([x, y]: [u32; 2]) -> Point {
    Point::new(x as i32, y as i32)
}

/// The size at which a view is shown.
pub fn tile_size(look: &Look<'_>) -> [u32; 2] {
    let (width, height) = (look.camera().width, look.camera().height);
    [width, height].map(|side| (side * TILE / width.max(height)).max(1))
}

impl Page {
    pub fn new(width: u32, height: u32) -> Self {
        Self(RgbImage::from_pixel(width, height, Rgb(PAPER)))
    }

    pub fn text(&mut self, at: [u32; 2], color: [u8; 3], text: &str) {
        let Ok(_) =
            Text::with_baseline(text, point(at), MonoTextStyle::new(&FONT_7X13, ink(color)), Baseline::Top).draw(self);
    }

    pub fn line(&mut self, [from, to]: [[u32; 2]; 2], color: [u8; 3]) {
        let Ok(()) =
            Line::new(point(from), point(to)).into_styled(PrimitiveStyle::with_stroke(ink(color), 2)).draw(self);
    }

    pub fn dot(&mut self, centre: [u32; 2], color: [u8; 3]) {
        for (diameter, color) in [(11, PAPER), (9, color)] {
            let Ok(()) = Circle::with_center(point(centre), diameter)
                .into_styled(PrimitiveStyle::with_fill(ink(color)))
                .draw(self);
        }
    }

    /// A disc with a short label on it.
    pub fn badge(&mut self, centre: [u32; 2], color: [u8; 3], label: &str) {
        let Ok(()) =
            Circle::with_center(point(centre), 19).into_styled(PrimitiveStyle::with_fill(ink(PAPER))).draw(self);
        let Ok(()) =
            Circle::with_center(point(centre), 17).into_styled(PrimitiveStyle::with_fill(ink(color))).draw(self);
        self.text(
            [centre[0].saturating_sub(label.len() as u32 * LETTER[0] / 2 - 1), centre[1].saturating_sub(6)],
            PAPER,
            label,
        );
    }

    /// Draws one of a view's images, from the colour of each pixel by its index.
    pub fn tile(&mut self, [left, top]: [u32; 2], look: &Look<'_>, color: impl Fn(usize) -> Option<[u8; 3]>) {
        let ([width, height], camera) = (tile_size(look), look.camera());
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            let pixel = y * camera.height / height * camera.width + x * camera.width / width;
            self.0.put_pixel(left + x, top + y, Rgb(color(pixel as usize).unwrap_or(PAPER)));
        }
    }

    /// Draws the view's colours with a numbered box around each of its best sightings.
    pub fn view(&mut self, at: [u32; 2], look: &Look<'_>) {
        self.tile(at, look, |pixel| look.color().get(pixel).copied());
        let (size, sides) = (tile_size(look), [look.camera().width, look.camera().height]);
        for (rank, sighting) in look.sightings().iter().enumerate().take(SHOWN_SIGHTINGS).rev() {
            let scaled = |corner: usize| {
                [0, 1].map(|axis| {
                    at[axis] + (sighting.bounds[2 * corner + axis] + corner as u32) * size[axis] / sides[axis]
                })
            };
            let (first, last, color) = (scaled(0), scaled(1), if rank == 0 { BEST } else { OTHER });
            let outline = Rectangle::with_corners(point(first) - Point::new(1, 1), point(last));
            let Ok(()) = outline.into_styled(PrimitiveStyle::with_stroke(ink(color), 1)).draw(self);
            let label =
                [first[0].min(at[0] + size[0].saturating_sub(LETTER[0])), first[1].saturating_sub(13).max(at[1])];
            let Ok(()) = Rectangle::new(point(label) - Point::new(1, 0), Size::new(8, 12))
                .into_styled(PrimitiveStyle::with_fill(ink(color)))
                .draw(self);
            self.text(label, PAPER, &(rank + 1).to_string());
        }
    }

    pub fn saliency(&mut self, at: [u32; 2], look: &Look<'_>) {
        self.tile(at, look, |pixel| look.saliency().get(pixel).map(|value| heat(value.sqrt())));
    }
}
