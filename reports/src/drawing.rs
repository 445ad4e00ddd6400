//! Text, boxes and enlarged views on a picture.

use embedded_graphics::mono_font::{MonoTextStyle, iso_8859_1::FONT_7X13};
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Circle, Line, PrimitiveStyle, Rectangle};
use embedded_graphics::text::{Baseline, Text};
use image::{Rgb, RgbImage};
use mindseye_perception::Look;

pub const PAPER: [u8; 3] = [24, 26, 32];
pub const INK: [u8; 3] = [232, 234, 240];
pub const FAINT: [u8; 3] = [140, 146, 160];
pub const GOLD: [u8; 3] = [255, 214, 64];
pub const BLUE: [u8; 3] = [110, 220, 255];

pub const LETTER_WIDTH: u32 = 7;
pub const LINE_HEIGHT: u32 = 15;
/// The room between things.
pub const GAP: u32 = 10;
/// Views are enlarged to fit a square of this side.
pub const TILE: u32 = 192;
/// The sightings that get a box and a line of text.
pub const SHOWN_SIGHTINGS: usize = 5;

/// The colour of a salience from 0 to 1: from black through red to pale yellow. Low values get most of the range.
pub fn heat(salience: f32) -> [u8; 3] {
    ramp(salience.sqrt())
}

/// The colours of [`heat`], spread evenly from 0 to 1.
pub fn ramp(value: f32) -> [u8; 3] {
    const STOPS: [[f32; 3]; 5] =
        [[4.0, 4.0, 16.0], [90.0, 20.0, 110.0], [205.0, 55.0, 70.0], [250.0, 150.0, 30.0], [255.0, 250.0, 190.0]];
    let place = value.clamp(0.0, 1.0) * 4.0;
    let stop = (place as usize).min(3);
    let share = place - stop as f32;
    let below = STOPS[stop];
    let above = STOPS[stop + 1];
    [0, 1, 2].map(|channel| (below[channel] + (above[channel] - below[channel]) * share) as u8)
}

/// The best sighting, of rank 0, stands out from the others.
pub fn sighting_color(rank: usize) -> [u8; 3] {
    if rank == 0 { GOLD } else { BLUE }
}

/// The size at which a view is shown.
pub fn tile_size(look: &Look<'_>) -> [u32; 2] {
    let camera = look.camera();
    let longer = camera.width.max(camera.height);
    [camera.width, camera.height].map(|side| (side * TILE / longer).max(1))
}

fn rgb([red, green, blue]: [u8; 3]) -> Rgb888 {
    Rgb888::new(red, green, blue)
}

fn point([x, y]: [u32; 2]) -> Point {
    Point::new(x as i32, y as i32)
}

/// A picture to draw on. What falls outside it is left out.
pub struct Canvas(pub RgbImage);

impl OriginDimensions for Canvas {
    fn size(&self) -> Size {
        Size::new(self.0.width(), self.0.height())
    }
}

impl DrawTarget for Canvas {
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

impl Canvas {
    pub fn new(width: u32, height: u32) -> Self {
        Self(RgbImage::from_pixel(width, height, Rgb(PAPER)))
    }

    fn add(&mut self, shape: impl Drawable<Color = Rgb888>) {
        let Ok(_) = shape.draw(self);
    }

    pub fn text(&mut self, top_left: [u32; 2], color: [u8; 3], text: &str) {
        let style = MonoTextStyle::new(&FONT_7X13, rgb(color));
        self.add(Text::with_baseline(text, point(top_left), style, Baseline::Top));
    }

    pub fn line(&mut self, from: [u32; 2], to: [u32; 2], color: [u8; 3]) {
        self.add(Line::new(point(from), point(to)).into_styled(PrimitiveStyle::with_stroke(rgb(color), 2)));
    }

    /// A disc with a dark rim, which sets it off from any background.
    fn disc(&mut self, centre: [u32; 2], diameter: u32, color: [u8; 3]) {
        self.add(Circle::with_center(point(centre), diameter + 2).into_styled(PrimitiveStyle::with_fill(rgb(PAPER))));
        self.add(Circle::with_center(point(centre), diameter).into_styled(PrimitiveStyle::with_fill(rgb(color))));
    }

    pub fn dot(&mut self, centre: [u32; 2], color: [u8; 3]) {
        self.disc(centre, 9, color);
    }

    /// A golden disc with a short label on it.
    pub fn badge(&mut self, centre: [u32; 2], label: &str) {
        self.disc(centre, 17, GOLD);
        let left = centre[0].saturating_sub(label.len() as u32 * LETTER_WIDTH / 2 - 1);
        let top = centre[1].saturating_sub(6);
        self.text([left, top], PAPER, label);
    }

    /// Draws one of a view's images, enlarged. `pixels` is empty if the look did not ask for that image.
    pub fn tile<T: Copy>(&mut self, top_left: [u32; 2], look: &Look<'_>, pixels: &[T], color: impl Fn(T) -> [u8; 3]) {
        let [left, top] = top_left;
        let [width, height] = tile_size(look);
        let camera = look.camera();
        for y in 0..height {
            for x in 0..width {
                let index = y * camera.height / height * camera.width + x * camera.width / width;
                let shown = pixels.get(index as usize).map_or(PAPER, |pixel| color(*pixel));
                self.0.put_pixel(left + x, top + y, Rgb(shown));
            }
        }
    }

    /// Draws the view's colours with a numbered box around each of its best sightings.
    pub fn view(&mut self, top_left: [u32; 2], look: &Look<'_>) {
        self.tile(top_left, look, look.color(), |color| color);
        let [left, top] = top_left;
        let [width, height] = tile_size(look);
        let camera = look.camera();
        let enlarged = |x: u32, y: u32| [left + x * width / camera.width, top + y * height / camera.height];
        for (rank, sighting) in look.sightings().iter().enumerate().take(SHOWN_SIGHTINGS).rev() {
            let color = rgb(sighting_color(rank));
            let [min_x, min_y, max_x, max_y] = sighting.bounds;
            let min = enlarged(min_x, min_y);
            let max = enlarged(max_x + 1, max_y + 1);
            let outline = Rectangle::with_corners(point(min) - Point::new(1, 1), point(max));
            self.add(outline.into_styled(PrimitiveStyle::with_stroke(color, 1)));

            // The number sits on top of the box, but within the tile.
            let label = [min[0].min(left + width.saturating_sub(LETTER_WIDTH)), min[1].saturating_sub(13).max(top)];
            let plate = Rectangle::new(point(label) - Point::new(1, 0), Size::new(8, 12));
            self.add(plate.into_styled(PrimitiveStyle::with_fill(color)));
            self.text(label, PAPER, &(rank + 1).to_string());
        }
    }

    pub fn saliency(&mut self, top_left: [u32; 2], look: &Look<'_>) {
        self.tile(top_left, look, look.saliency(), heat);
    }
}

/// The bytes of a picture's PNG file.
pub fn to_png(picture: &RgbImage) -> Vec<u8> {
    let mut png = std::io::Cursor::new(Vec::new());
    picture.write_to(&mut png, image::ImageFormat::Png).expect("a picture in memory can be encoded");
    png.into_inner()
}
