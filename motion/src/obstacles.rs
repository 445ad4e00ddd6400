//! The fixed things that moving ones run into.

use crate::solid::Solid;
use glam::{Vec3A, Vec3Swizzles};
use mindseye_world::{Disc, Grid};
use smallvec::SmallVec;

/// Solids, indexed by place.
#[derive(Default)]
pub struct Obstacles {
    /// Each with half the size of its bounds.
    solids: Vec<(Solid, Vec3A)>,
    grid: Grid,
}

impl Obstacles {
    /// Replaces all of them.
    pub fn rebuild(&mut self, solids: impl IntoIterator<Item = Solid>) {
        self.solids = solids.into_iter().map(|solid| (solid, solid.reach())).collect();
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
        let mut near = SmallVec::<[&Solid; 8]>::new();
        self.grid.near(0, point.xz(), radius, |index| {
            let (solid, reach) = &self.solids[index];
            if (solid.centre - point).abs().cmple(*reach + radius).all() {
                near.push(solid);
            }
        });
        near.into_iter()
    }
}
