//! For one target: where on the floor it can be seen, and where it was noticed.

use super::drawing::{BEST, FAINT, GAP, INK, LETTER, OTHER, PAPER, Page, heat};
use crate::bodies::row_of;
use crate::perception::{Backend, Device, Eye, Outputs, Perception, World};
use crate::scenario::Body;
use crate::{Error, Exposure, Simulation};
use glam::{Quat, UVec2, Vec2, Vec3, Vec3Swizzles};
use image::{Rgb, RgbImage};

/// About this many places are tried, on a picture whose longer side has about this many pixels.
const PLACES: f32 = 6000.0;
const SIDE: f32 = 900.0;
const LEAST_WIDTH: u32 = 640;
const UNSEEN: [u8; 3] = [52, 56, 66];

pub struct Surveyor<'a> {
    simulation: &'a Simulation,
    /// Without the crowd.
    world: World,
    perception: Perception,
    /// An onlooker's eye, at its height above the origin.
    eye: Eye,
    least: Vec2,
    cell: f32,
    cells: UVec2,
}

/// The colour of a place from which the target has this salience.
fn shade(salience: f32) -> [u8; 3] {
    heat(0.2 + 0.8 * salience.sqrt())
}

impl<'a> Surveyor<'a> {
    /// `None` if nobody has looked. The eye is that of the first agent that has.
    pub fn new(simulation: &'a Simulation) -> Result<Option<Self>, Error> {
        let (scenario, state, mut world) =
            (simulation.scenario(), &simulation.bodies.state, simulation.world().clone());
        let looker = simulation.senses.has_looked.iter().position(|has| *has);
        let Some(eye) = looker.and_then(|row| crate::senses::eye_of(scenario, state, row, None)) else {
            return Ok(None);
        };
        for row in state.rows(scenario, |kind| !kind.is_target && !matches!(kind.body, Body::Fixed)) {
            world.edit(0, crate::bodies::id_of(row), |entity| entity.glass = true)?;
        }
        let around_all = || {
            let places = || state.positions.iter().map(|position| position.xz());
            [places().fold(Vec2::MAX, Vec2::min) - 5.0, places().fold(Vec2::MIN, Vec2::max) + 5.0]
        };
        let [least, most] = scenario.floor.as_ref().map_or_else(around_all, |floor| floor.area.bounds());
        let cell = ((most - least).element_product() / PLACES).sqrt().max((most - least).max_element() / 300.0);
        let (cells, least) = (((most - least) / cell).ceil().as_uvec2() + 2, least - cell);
        // The same map on every backend, and no wait where the GPU is emulated.
        let perception = Perception::new(&Device::new(Backend::Cpu)?);
        Ok(Some(Self { simulation, world, perception, eye, least, cell, cells }))
    }

    /// For each cell, the target's salience to someone there who faces it; `None` where it is hidden.
    fn survey(&mut self, target: u32) -> Result<Vec<Option<f32>>, Error> {
        let there = self.simulation.bodies.state.positions[row_of(target)];
        let eye = |index: u32| {
            let at = self.least + (UVec2::new(index % self.cells.x, index / self.cells.x).as_vec2() + 0.5) * self.cell;
            let at = Vec3::new(at.x, self.eye.position[1], at.y);
            let mut eye =
                self.eye.at(at.into()).turned(Quat::from_rotation_y(mindseye_types::heading_of(there - at)).into());
            (eye.id, eye.owner) = (index, None);
            eye
        };
        let eyes: Vec<Eye> = (0..self.cells.element_product()).map(eye).collect();
        let request = self.simulation.sight().clone().outputs(Outputs::NONE).target(target);
        let looks = self.perception.look(&self.world, &eyes, &request)?;
        Ok(looks.iter().map(|look| look.target(target)).map(|it| (it.pixels > 0.0).then_some(it.salience)).collect())
    }

    pub fn draw(&mut self, target: u32, exposures: &[Exposure]) -> Result<RgbImage, Error> {
        let (saliences, scenario) = (self.survey(target)?, self.simulation.scenario());
        let zoom = (SIDE / self.cells.max_element() as f32) as u32;
        let (size, top) = (self.cells * zoom, 2 * LETTER[1] + 2 * GAP);
        let mut page = Page::new((size.x + 2 * GAP).max(LEAST_WIDTH), top + size.y + LETTER[1] + 2 * GAP);
        let (scale, corner) = (zoom as f32 / self.cell, Vec2::new(GAP as f32, top as f32));
        for pixel in (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y))) {
            let is_floor = scenario
                .floor
                .as_ref()
                .is_none_or(|floor| floor.area.contains(self.least + (pixel.as_vec2() + 0.5) / scale));
            let seen = saliences[(pixel.y / zoom * self.cells.x + pixel.x / zoom) as usize];
            page.0.put_pixel(
                GAP + pixel.x,
                top + pixel.y,
                Rgb(if is_floor { seen.map_or(UNSEEN, shade) } else { PAPER }),
            );
        }
        let at = |point: Vec2| (corner + (point - self.least) * scale).as_uvec2().to_array();
        scenario.floor.iter().flat_map(|floor| floor.outline()).for_each(|wall| page.line(wall.map(at), INK));
        let own = || exposures.iter().filter(|it| it.target == target);
        own().filter_map(|it| it.noticed_from).for_each(|eye| page.dot(at(Vec3::from(eye).xz()), OTHER));
        let there = self.simulation.bodies.state.positions[row_of(target)].xz();
        page.badge(at(there), BEST, "!");

        let (kind, place) = (self.simulation.kind_of(target).unwrap_or_default(), scenario.chart.name(there));
        let [seen, noticed] = [
            own().filter(|it| it.first_visible.is_some()).count(),
            own().filter(|it| it.first_noticed.is_some()).count(),
        ];
        page.text(
            [GAP, GAP],
            INK,
            &format!("{kind} {target} at {place}: in view of {seen} and noticed by {noticed}, of {}", own().count()),
        );
        let extent = (self.cells - 2).as_vec2() * self.cell;
        page.text(
            [GAP, GAP + LETTER[1]],
            FAINT,
            &format!("{:.0} × {:.0} m; colours are for someone alone who faces it", extent.x, extent.y),
        );
        let legend = [
            (UNSEEN, "hidden"),
            (shade(0.0), "salience 0"),
            (shade(0.1), "0.1"),
            (shade(0.4), "0.4"),
            (shade(1.0), "1"),
            (OTHER, "noticed from here"),
        ];
        legend.into_iter().fold(GAP + 4, |left, (color, label)| {
            page.dot([left, top + size.y + GAP + 6], color);
            page.text([left + 10, top + size.y + GAP], FAINT, label);
            left + 30 + label.len() as u32 * LETTER[0]
        });
        Ok(page.0)
    }
}
