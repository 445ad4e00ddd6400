//! The fixed things that moving ones run into.

use super::Columns;
use crate::scenario::Scenario;
use glam::{Vec3A, Vec3Swizzles};
use mindseye_motion::Solid;
use mindseye_world::{Disc, Grid};

pub struct Obstacles {
    /// All fixed things.
    fixed: Vec<usize>,
    /// Those that are solid and present, and their solids with their reach.
    pub rows: Vec<usize>,
    solids: Vec<(Solid, Vec3A)>,
    grid: Grid,
}

impl Obstacles {
    pub fn new(scenario: &Scenario, state: &Columns, fixed: Vec<usize>) -> Self {
        let mut obstacles = Self { fixed, rows: Vec::new(), solids: Vec::new(), grid: Grid::default() };
        obstacles.rebuild(scenario, state);
        obstacles
    }

    pub fn rebuild(&mut self, scenario: &Scenario, state: &Columns) {
        let rows =
            self.fixed.iter().copied().filter(|row| state.present[*row] && state.kind(scenario, *row).is_solid());
        let with_solid = |row| state.solid(scenario, row).map(|solid| (row, (solid, solid.reach())));
        (self.rows, self.solids) = rows.filter_map(with_solid).unzip();
        let disc = |(solid, reach): &(Solid, Vec3A)| Disc {
            centre: solid.centre.xz(),
            radius: reach.xz().max_element(),
            world: 0,
        };
        self.grid.rebuild(&self.solids.iter().map(disc).collect::<Vec<_>>());
    }

    /// Whether none stands between two points.
    pub fn is_clear(&self, from: Vec3A, to: Vec3A) -> bool {
        !self.around(from.midpoint(to), from.distance(to) / 2.0).any(|solid| solid.hides(from, to))
    }

    /// The solids whose bounds come within `radius` of a point along every axis.
    pub fn around(&self, point: Vec3A, radius: f32) -> impl Iterator<Item = &Solid> + Clone {
        let mut near = smallvec::SmallVec::<[&Solid; 8]>::new();
        self.grid.near(0, point.xz(), radius, |index| {
            let (solid, reach) = &self.solids[index];
            near.extend((solid.centre - point).abs().cmple(*reach + radius).all().then_some(solid));
        });
        near.into_iter()
    }
}
