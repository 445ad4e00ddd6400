//! Walkers stay at their height, keep their distance from each other, and go round what is in their way.
//!
//! Between walkers this is a collision-free speed model: neighbours bend the direction, and the gap ahead sets the speed
//! (as in JuPedSim). That model locks up in counterflow, so walkers also step aside for oncoming ones.

use crate::ball::substeps;
use crate::obstacles::Obstacles;
use crate::solid::Solid;
use glam::{Vec2, Vec3A, Vec3Swizzles};
use mindseye_world::{Disc, Grid};
use rayon::prelude::*;
use smallvec::SmallVec;

/// The strength of the push from a neighbour that touches, and the gap over which it falls to 37%.
const REPULSION: f32 = 5.0;
const REPULSION_RANGE: f32 = 0.1;
/// How hard a walker steps aside for one who is coming at it, and the gap from which it starts to.
const SIDESTEP: f32 = 0.8;
const SIDESTEP_RANGE: f32 = 1.5;
/// It passes on the right, unless the other is further than this to its right.
const KEEP_RIGHT: f32 = 0.2;
/// A walker starts to go along an obstacle this far from it.
const CLEARANCE: f32 = 0.05;
/// The cosine of the widest angle to a surface that is still a glance.
const GLANCING: f32 = 0.8;
/// Anything lower than this is walked over.
const STEP_HEIGHT: f32 = 0.05;

/// A walker before a step, as an upright cylinder.
#[derive(Clone, Copy, Debug)]
pub struct Walker {
    /// Its centre.
    pub centre: Vec3A,
    /// Its radius.
    pub radius: f32,
    /// Half its height.
    pub half_height: f32,
    /// The level direction that it wants to go in; zero if it stands.
    pub direction: Vec2,
    /// How fast it wants to go.
    pub speed: f32,
    /// The seconds that it keeps between itself and the one ahead.
    pub time_gap: f32,
}

/// Where a step has taken a walker.
#[derive(Clone, Copy, Debug)]
pub struct Stride {
    /// Its new centre.
    pub centre: Vec3A,
    /// Whether it ran into an obstacle, or made little way in the direction that it wanted.
    pub blocked: bool,
}

impl Walker {
    /// The level gap to a solid and the level way out of it, unless it passes above or below.
    fn gap_to(&self, solid: &Solid) -> Option<(f32, Vec2)> {
        let feet = self.centre.y - self.half_height + STEP_HEIGHT.min(self.half_height);
        let head = self.centre.y + self.half_height;
        if solid.centre.y + solid.reach().y <= feet || solid.centre.y - solid.reach().y >= head {
            return None;
        }
        let contact = solid.contact(self.centre.with_y(solid.centre.y.clamp(feet, head)));
        let out = contact.normal.xz().try_normalize().or((self.centre - solid.centre).xz().try_normalize());
        Some((contact.distance - self.radius, out.unwrap_or(Vec2::X)))
    }

    /// Its direction, turned along the solids that it is about to touch.
    fn along<'a>(&self, solids: impl Iterator<Item = &'a Solid>) -> Vec2 {
        let mut direction = self.direction;
        for solid in solids {
            let Some((gap, out)) = self.gap_to(solid) else { continue };
            if gap < CLEARANCE && direction.dot(out) < 0.0 {
                // At a glancing angle it goes on. Head on, it takes the side of the solid that its line passes, which stays
                // the same as it goes round.
                let glancing = out.perp().dot(direction);
                let passing = (self.centre - solid.centre).xz().perp_dot(direction);
                direction = out.perp() * if glancing.abs() > GLANCING { glancing } else { passing }.signum();
            }
        }
        direction
    }

    /// Its centre after a move, pushed out of the solids on the way.
    fn slide<'a>(mut self, movement: Vec2, solids: impl Iterator<Item = &'a Solid> + Clone) -> Vec3A {
        let parts = substeps(movement.length(), self.radius);
        for _ in 0..parts {
            self.centre += Vec3A::new(movement.x, 0.0, movement.y) / parts as f32;
            for solid in solids.clone() {
                if let Some((gap @ ..0.0, out)) = self.gap_to(solid) {
                    self.centre -= Vec3A::new(out.x, 0.0, out.y) * gap;
                }
            }
        }
        self.centre
    }
}

struct Neighbour {
    offset: Vec2,
    /// The distance between the centres at which the two touch.
    touching: f32,
    gap: f32,
}

/// Steps many walkers. It keeps nothing but scratch memory.
#[derive(Default)]
pub struct Crowd {
    grid: Grid,
    strides: Vec<Stride>,
}

impl Crowd {
    /// Where each walker is after `seconds`.
    pub fn step(&mut self, walkers: &[Walker], obstacles: &Obstacles, seconds: f32) -> &[Stride] {
        let disc = |walker: &Walker| Disc { centre: walker.centre.xz(), radius: 0.0, world: 0 };
        self.grid.rebuild(&walkers.iter().map(disc).collect::<Vec<_>>());
        let max_radius = walkers.iter().map(|walker| walker.radius).fold(0.0, f32::max);
        let step = Step { walkers, grid: &self.grid, obstacles, max_radius, seconds };
        let strides = (0..walkers.len()).into_par_iter().with_min_len(256).map(|index| step.stride(index));
        strides.collect_into_vec(&mut self.strides);
        &self.strides
    }
}

struct Step<'a> {
    walkers: &'a [Walker],
    grid: &'a Grid,
    obstacles: &'a Obstacles,
    max_radius: f32,
    seconds: f32,
}

impl Step<'_> {
    fn stride(&self, index: usize) -> Stride {
        let walker = self.walkers[index];
        if walker.direction == Vec2::ZERO {
            return Stride { centre: walker.centre, blocked: false };
        }
        let reach = walker.radius.max(walker.half_height) + CLEARANCE + walker.speed * self.seconds;
        let solids = self.obstacles.around(walker.centre, reach);
        let along = walker.along(solids.clone());
        let time_gap = walker.time_gap.max(2.0 * self.seconds);
        let range = self.max_radius + (walker.speed * time_gap).max(SIDESTEP_RANGE);
        let (direction, free) = self.among_others(index, along, range);
        let centre = walker.slide(direction * walker.speed.min(free / time_gap) * self.seconds, solids);
        let progress = (centre - walker.centre).xz().dot(walker.direction);
        Stride { centre, blocked: along != walker.direction || progress < 0.3 * walker.speed * self.seconds }
    }

    /// The direction that the neighbours leave, and the free distance along it.
    fn among_others(&self, index: usize, wanted: Vec2, range: f32) -> (Vec2, f32) {
        let walker = self.walkers[index];
        let mut neighbours = SmallVec::<[Neighbour; 32]>::new();
        let mut direction = wanted;
        let mut sidestep = 0.0_f32;
        self.grid.near(0, walker.centre.xz(), walker.radius + range, |other_index| {
            let other = self.walkers[other_index];
            let offset = (other.centre - walker.centre).xz();
            let is_level = (other.centre.y - walker.centre.y).abs() < walker.half_height + other.half_height;
            if other_index == index || !is_level || offset.length_squared() >= (walker.radius + range).powi(2) {
                return;
            }
            let touching = walker.radius + other.radius;
            let gap = offset.length() - touching;
            // Two on one spot part along X, in the order of their rows.
            let towards = offset.try_normalize().unwrap_or(if other_index < index { Vec2::NEG_X } else { Vec2::X });
            direction -= towards * REPULSION * (-gap / REPULSION_RANGE).min(10.0).exp();
            let to_the_right = wanted.perp_dot(offset);
            if other.direction.dot(wanted) < -0.5 && offset.dot(wanted) > 0.0 && to_the_right.abs() < 1.2 * touching {
                sidestep += (1.0 - gap / SIDESTEP_RANGE).max(0.0) * if to_the_right > KEEP_RIGHT { -1.0 } else { 1.0 };
            }
            neighbours.push(Neighbour { offset, touching, gap });
        });
        let direction = (direction + wanted.perp() * SIDESTEP * sidestep.clamp(-1.0, 1.0)).normalize_or(wanted);
        let is_ahead = |other: &&Neighbour| {
            other.offset.dot(direction) > 0.0 && other.offset.perp_dot(direction).abs() < other.touching
        };
        (direction, neighbours.iter().filter(is_ahead).map(|other| other.gap.max(0.0)).fold(f32::MAX, f32::min))
    }
}
