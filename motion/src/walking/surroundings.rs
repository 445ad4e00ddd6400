//! What is near a walker.

use super::walker::Walker;
use crate::floor::FloorPlan;
use crate::obstacles::Obstacles;
use crate::outline::Outline;
use glam::Vec2;
use mindseye_world::Grid;
use smallvec::SmallVec;

/// Lines are tested with a body this much narrower, so that one that grazes a corner is free.
const GRAZE: f32 = 0.02;

/// All but the walkers themselves.
#[derive(Clone, Copy)]
pub struct Terrain<'a> {
    /// What never moves, a plan's walls included.
    pub fixed: &'a Obstacles,
    /// The rigid bodies.
    pub loose: &'a Obstacles,
    /// The plan that routes go through.
    pub floor: Option<&'a FloorPlan>,
}

pub type Outlines = SmallVec<[Outline; 8]>;

/// All that the stages of one step read.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub walkers: &'a [Walker],
    pub grid: &'a Grid,
    pub terrain: Terrain<'a>,
    pub seconds: f32,
    /// The furthest that any walker can move.
    pub max_step: f32,
}

impl Surroundings<'_> {
    /// The obstacles whose outline comes within `range` of a walker's.
    pub fn obstacles(&self, walker: &Walker, range: f32) -> Outlines {
        let mut near = Outlines::new();
        for obstacles in [self.terrain.fixed, self.terrain.loose] {
            obstacles.outlines(walker.outline.centre, walker.outline.outer_radius() + range, walker.span, |outline| {
                if walker.outline.gap_to(&outline).distance < range {
                    near.push(outline);
                }
            });
        }
        near
    }

    /// Visits the other walkers at a walker's height that may be within `range` of it, and a few more.
    #[inline]
    pub fn neighbours(&self, index: usize, range: f32, mut visit: impl FnMut(usize, &Walker)) {
        let walker = &self.walkers[index];
        self.grid.near(0, walker.outline.centre, walker.outline.outer_radius() + range, |other| {
            if other != index && walker.span.meets(self.walkers[other].span) {
                visit(other, &self.walkers[other]);
            }
        });
    }

    /// Adds the outlines of those who stand within about `range` of a walker.
    pub fn add_standing(&self, index: usize, range: f32, outlines: &mut impl Extend<Outline>) {
        self.neighbours(index, range, |_, other| outlines.extend(other.wish.is_none().then_some(other.outline)));
    }
}

/// How far a walker can go in a unit direction before it touches one of some outlines. A long one leads with its front.
#[inline]
pub fn free_distance<'a>(walker: &Walker, direction: Vec2, outlines: impl IntoIterator<Item = &'a Outline>) -> f32 {
    let radius = walker.radius() - GRAZE.min(walker.radius() / 4.0);
    let nose = (walker.outline.half.y - walker.outline.half.x).max(0.0);
    let casts = outlines.into_iter().map(|outline| outline.cast(walker.outline.centre, direction, radius));
    (casts.fold(f32::INFINITY, f32::min) - nose).max(0.0)
}
