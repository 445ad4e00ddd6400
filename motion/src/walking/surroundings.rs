//! What is near a walker.

use super::walker::Walker;
use crate::floor::FloorPlan;
use crate::obstacles::Obstacles;
use crate::outline::Outline;
use glam::Vec2;
use mindseye_world::{Disc, Grid};
use smallvec::SmallVec;

/// Lines are tested with a body this much narrower, so that one that grazes a corner is free.
pub const GRAZE: f32 = 0.02;
/// A search reaches this much further than it must, for rounding.
const SLACK: f32 = 0.01;

/// All but the walkers themselves.
#[derive(Clone, Copy)]
pub struct Terrain<'a> {
    /// What never moves, a plan's walls included.
    pub fixed: &'a Obstacles,
    /// What moves, but is no walker.
    pub loose: &'a Obstacles,
    /// The plan that routes go through.
    pub floor: Option<&'a FloorPlan>,
}

pub type Outlines = SmallVec<[Outline; 8]>;

/// All that the stages of one step read.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    /// They are sorted by the grid's cells, so that neighbours lie near each other in memory. An `index` is into these.
    pub walkers: &'a [Walker],
    /// The circle around each. A search reads these few bytes, and not the walkers.
    pub discs: &'a [Disc],
    pub grid: &'a Grid,
    pub terrain: Terrain<'a>,
    pub seconds: f32,
    /// The furthest that any walker can move.
    pub max_step: f32,
}

impl Surroundings<'_> {
    /// A walker's place in the caller's order, which unlike its index does not change as it moves.
    pub fn rank(&self, index: usize) -> u32 {
        self.grid.order()[index]
    }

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
        let here = walker.outline.centre;
        let range = walker.outline.outer_radius() + range;
        self.grid.spans(0, here - range, here + range, |span| {
            for first in (span.start as usize..span.end as usize).step_by(u32::BITS as usize) {
                let discs = self.discs[first..span.end as usize].iter().take(u32::BITS as usize);
                // Who is near cannot be predicted, so that is found without a branch.
                let is_near = |disc: &Disc| disc.centre.distance_squared(here) <= (range + disc.radius + SLACK).powi(2);
                let mut near = discs.enumerate().fold(0, |bits, (bit, disc)| bits | u32::from(is_near(disc)) << bit);
                while near != 0 {
                    let other = first + near.trailing_zeros() as usize;
                    near &= near - 1;
                    if other != index && walker.span.meets(self.walkers[other].span) {
                        visit(other, &self.walkers[other]);
                    }
                }
            }
        });
    }

    /// Adds the outlines, within about `range` of a walker, of those who will not step aside for it: those who stand, and, for
    /// a round one, those with corners.
    pub fn add_unyielding(&self, index: usize, range: f32, outlines: &mut impl Extend<Outline>) {
        let is_round = self.walkers[index].outline.is_disc();
        self.neighbours(index, range, |_, other| {
            outlines.extend((other.wish.is_none() || is_round && !other.outline.is_disc()).then_some(other.outline));
        });
    }
}

/// How far a walker can go in a unit direction before it touches one of some outlines. A long one leads with its front.
#[inline]
pub fn free_distance<'a>(walker: &Walker, direction: Vec2, outlines: impl IntoIterator<Item = &'a Outline>) -> f32 {
    free_distance_grazing(walker, direction, outlines, GRAZE)
}

/// As [`free_distance`], for a body that is narrower by `graze`.
#[inline]
pub fn free_distance_grazing<'a>(
    walker: &Walker,
    direction: Vec2,
    outlines: impl IntoIterator<Item = &'a Outline>,
    graze: f32,
) -> f32 {
    let radius = walker.radius() - graze.min(walker.radius() / 4.0);
    let nose = (walker.outline.half.y - walker.outline.half.x).max(0.0);
    let casts = outlines.into_iter().map(|outline| outline.cast(walker.outline.centre, direction, radius));
    (casts.fold(f32::INFINITY, f32::min) - nose).max(0.0)
}
