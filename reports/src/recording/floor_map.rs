//! For one target: where on the floor it can be seen, and where it was noticed.

use super::moment::{Ending, Exposure, Moment, Target, id_of, row_of};
use crate::drawing::{BLUE, Canvas, FAINT, GAP, INK, LETTER_WIDTH, LINE_HEIGHT, PAPER, ramp};
use crate::error::Error;
use glam::{Quat, UVec2, Vec2, Vec3, Vec3Swizzles};
use image::{Rgb, RgbImage};
use mindseye_perception::{self as perception, Backend, Device, Eye, Outputs, Perception, World};
use mindseye_types::heading_of;
use rustc_hash::FxHashMap;

/// The target is looked at from about this many cells, and no more than so many along a side.
const CELLS: f32 = 6000.0;
const MAX_CELLS_ALONG: f32 = 300.0;
/// Without a floor plan, the map reaches this many metres beyond all things.
const MARGIN: f32 = 5.0;

/// The map's longer side has about this many pixels.
const SIDE: f32 = 900.0;
/// Leaves room for the title and the legend.
const MIN_WIDTH: u32 = 640;
const TITLE_HEIGHT: u32 = 2 * LINE_HEIGHT + 2 * GAP;
const HIDDEN: [u8; 3] = [52, 56, 66];

pub fn file_name(target: u32) -> String {
    format!("target-{target}.png")
}

/// The colour of a place from which the target has this salience.
fn shade(salience: f32) -> [u8; 3] {
    ramp(0.2 + 0.8 * salience.sqrt())
}

/// Square cells over the ground, with a border of one cell all round.
struct Raster {
    min: Vec2,
    /// Of a cell, in metres.
    side: f32,
    cells: UVec2,
    /// Pixels along a cell's side.
    zoom: u32,
}

impl Raster {
    fn over([min, max]: [Vec2; 2]) -> Self {
        let size = max - min;
        let side = (size.element_product() / CELLS).sqrt().max(size.max_element() / MAX_CELLS_ALONG);
        let cells = (size / side).ceil().as_uvec2() + 2;
        let zoom = (SIDE / cells.max_element() as f32) as u32;
        Self { min: min - side, side, cells, zoom }
    }

    fn centre_of(&self, index: u32) -> Vec2 {
        let cell = UVec2::new(index % self.cells.x, index / self.cells.x);
        self.min + (cell.as_vec2() + 0.5) * self.side
    }

    fn pixels(&self) -> UVec2 {
        self.cells * self.zoom
    }

    fn each_pixel(&self) -> impl Iterator<Item = UVec2> {
        let size = self.pixels();
        (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)))
    }

    fn point_of(&self, pixel: UVec2) -> Vec2 {
        self.min + (pixel.as_vec2() + 0.5) / self.pixels_per_metre()
    }

    fn pixels_per_metre(&self) -> f32 {
        self.zoom as f32 / self.side
    }

    /// Where a point of the ground falls in the whole picture.
    fn pixel_of(&self, point: Vec2) -> [u32; 2] {
        let corner = Vec2::new(GAP as f32, TITLE_HEIGHT as f32);
        (corner + (point - self.min) * self.pixels_per_metre()).as_uvec2().to_array()
    }
}

pub struct Surveyor<'a> {
    moment: &'a Moment<'a>,
    ending: &'a Ending<'a>,
    /// Without the crowd.
    world: World,
    perception: Perception,
    /// It is moved from cell to cell, and keeps its height.
    eye: Eye,
    raster: Raster,
    /// For each pixel of the raster, row by row.
    is_floor: Vec<bool>,
    /// By target.
    exposures: FxHashMap<u32, Vec<&'a Exposure<'a>>>,
}

impl<'a> Surveyor<'a> {
    pub fn new(moment: &'a Moment<'a>, ending: &'a Ending<'a>, eye: Eye) -> Result<Self, Error> {
        let mut world = moment.world.clone();
        for row in moment.rows(|kind| !kind.is_target && !kind.is_fixed) {
            world.edit(0, id_of(row), |entity| entity.glass = true)?;
        }
        let places = moment.positions.iter().map(|position| position.xz());
        let bounds = match &ending.floor {
            Some(floor) => floor.bounds,
            None => [places.clone().fold(Vec2::MAX, Vec2::min) - MARGIN, places.fold(Vec2::MIN, Vec2::max) + MARGIN],
        };
        // The same map on every backend, and no wait where the GPU is emulated.
        let device = Device::new(Backend::Cpu).map_err(perception::Error::from)?;
        let raster = Raster::over(bounds);
        let is_floor = |point| ending.floor.as_ref().is_none_or(|floor| (floor.contains)(point));
        let is_floor = raster.each_pixel().map(|pixel| is_floor(raster.point_of(pixel))).collect();
        let mut exposures = FxHashMap::<_, Vec<_>>::default();
        for exposure in &ending.exposures {
            exposures.entry(exposure.target).or_default().push(exposure);
        }
        Ok(Self { moment, ending, world, perception: Perception::new(&device), eye, raster, is_floor, exposures })
    }

    pub fn draw(&mut self, target: &Target) -> Result<RgbImage, Error> {
        let position = self.moment.positions[row_of(target.id)];
        let saliences = self.survey(target.id, position)?;
        let exposures = self.exposures.remove(&target.id).unwrap_or_default();

        let size = self.raster.pixels();
        let legend_top = TITLE_HEIGHT + size.y + GAP;
        let mut canvas = Canvas::new((size.x + 2 * GAP).max(MIN_WIDTH), legend_top + LINE_HEIGHT + GAP);
        self.draw_floor(&mut canvas, &saliences);
        for eye in exposures.iter().filter_map(|exposure| exposure.noticed_from) {
            canvas.dot(self.raster.pixel_of(eye), BLUE);
        }
        canvas.badge(self.raster.pixel_of(position.xz()), "!");
        self.draw_title(&mut canvas, target, &exposures);
        draw_legend(&mut canvas, legend_top);
        Ok(canvas.0)
    }

    /// For each cell, the target's salience to someone there who faces it; `None` where it is hidden.
    fn survey(&mut self, id: u32, position: Vec3) -> Result<Vec<Option<f32>>, Error> {
        let eye_in = |cell: u32| {
            let centre = self.raster.centre_of(cell);
            let at = Vec3::new(centre.x, self.eye.position[1], centre.y);
            let mut eye = self.eye.at(at.into()).turned(Quat::from_rotation_y(heading_of(position - at)).into());
            eye.id = cell;
            eye.owner = None;
            eye
        };
        let eyes: Vec<Eye> = (0..self.raster.cells.element_product()).map(eye_in).collect();
        let request = self.ending.details.sight.clone().outputs(Outputs::NONE).target(id);
        let looks = self.perception.look(&self.world, &eyes, &request)?;
        let seen = looks.iter().map(|look| look.target(id));
        Ok(seen.map(|target| (target.pixels > 0.0).then_some(target.salience)).collect())
    }

    fn draw_floor(&self, canvas: &mut Canvas, saliences: &[Option<f32>]) {
        let raster = &self.raster;
        let colors: Vec<[u8; 3]> = saliences.iter().map(|salience| salience.map_or(HIDDEN, shade)).collect();
        for (pixel, is_floor) in raster.each_pixel().zip(&self.is_floor) {
            let cell = pixel / raster.zoom;
            let color = if *is_floor { colors[(cell.y * raster.cells.x + cell.x) as usize] } else { PAPER };
            canvas.0.put_pixel(GAP + pixel.x, TITLE_HEIGHT + pixel.y, Rgb(color));
        }
        for [from, to] in self.ending.floor.iter().flat_map(|floor| &floor.walls) {
            canvas.line(raster.pixel_of(*from), raster.pixel_of(*to), INK);
        }
    }

    fn draw_title(&self, canvas: &mut Canvas, target: &Target, exposures: &[&Exposure<'_>]) {
        let Target { id, place } = target;
        let kind = self.moment.kind_name(*id);
        let seen = exposures.iter().filter(|exposure| exposure.first_visible.is_some()).count();
        let noticed = exposures.iter().filter(|exposure| exposure.first_noticed.is_some()).count();
        let all = exposures.len();
        let title = format!("{kind} {id} at {place}: in view of {seen} and noticed by {noticed}, of {all}");
        canvas.text([GAP, GAP], INK, &title);

        let metres = (self.raster.cells - 2).as_vec2() * self.raster.side;
        let subtitle = format!("{:.0} × {:.0} m; colours are for someone alone who faces it", metres.x, metres.y);
        canvas.text([GAP, GAP + LINE_HEIGHT], FAINT, &subtitle);
    }
}

fn draw_legend(canvas: &mut Canvas, top: u32) {
    let entries = [
        (HIDDEN, "hidden"),
        (shade(0.0), "salience 0"),
        (shade(0.1), "0.1"),
        (shade(0.4), "0.4"),
        (shade(1.0), "1"),
        (BLUE, "noticed from here"),
    ];
    let mut left = GAP + 4;
    for (color, label) in entries {
        canvas.dot([left, top + 6], color);
        canvas.text([left + 10, top], FAINT, label);
        left += 30 + label.len() as u32 * LETTER_WIDTH;
    }
}
