//! Walkers stay at their height, keep their distance from each other, and go round what is in their way.
//!
//! Between walkers this is a collision-free speed model: neighbours bend the direction, and the gap ahead sets the speed
//! (as in JuPedSim). That model locks up in counterflow, so walkers also step aside for oncoming ones.

use super::Columns;
use super::obstacles::Obstacles;
use crate::scenario::{Body, Scenario, Walker};
use glam::{Quat, Vec2, Vec3, Vec3A, Vec3Swizzles};
use mindseye_motion::{Solid, substeps};
use mindseye_types::{Movement, facing};
use mindseye_world::Grid;
use rayon::prelude::*;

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

/// A walker as an upright cylinder.
#[derive(Clone, Copy)]
struct Figure {
    centre: Vec3A,
    radius: f32,
    half_height: f32,
    /// The direction that it wants to go in; zero if it stands.
    wish: Vec2,
}

impl Figure {
    /// The level gap to a solid and the level way out of it, unless it passes above or below.
    fn gap_to(&self, solid: &Solid) -> Option<(f32, Vec2)> {
        let (feet, head) =
            (self.centre.y - self.half_height + STEP_HEIGHT.min(self.half_height), self.centre.y + self.half_height);
        let (bottom, top) = (solid.centre.y - solid.reach().y, solid.centre.y + solid.reach().y);
        if top <= feet || bottom >= head {
            return None;
        }
        let contact = solid.contact(self.centre.with_y(solid.centre.y.clamp(feet, head)));
        let out = contact.normal.xz().try_normalize().or((self.centre - solid.centre).xz().try_normalize());
        Some((contact.distance - self.radius, out.unwrap_or(Vec2::X)))
    }
}

pub struct Walkers {
    rows: Vec<usize>,
    present: Vec<usize>,
    grid: Grid,
    figures: Vec<Figure>,
    moves: Vec<(Vec3, Quat, bool)>,
}

impl Walkers {
    pub fn new(rows: Vec<usize>) -> Self {
        Self { rows, present: Vec::new(), grid: Grid::default(), figures: Vec::new(), moves: Vec::new() }
    }

    pub fn advance(&mut self, scenario: &Scenario, obstacles: &Obstacles, state: &mut Columns) {
        state.index(&self.rows, &mut self.present, &mut self.grid);
        let sizes: Vec<Vec3A> = scenario.kinds.iter().map(|kind| kind.half_size().unwrap_or_default()).collect();
        self.figures.clear();
        self.figures.extend(self.present.iter().map(|row| {
            let size = sizes[state.kinds[*row].index()];
            let wish = if let Movement::Go { heading, .. } = state.orders[*row].movement {
                facing(heading).xz()
            } else {
                Vec2::ZERO
            };
            Figure { centre: state.positions[*row].into(), radius: size.xz().max_element(), half_height: size.y, wish }
        }));
        let widest = self.figures.iter().map(|figure| figure.radius).fold(0.0, f32::max);
        let (seconds, mut moves) = (scenario.rate.seconds(1) as f32, std::mem::take(&mut self.moves));
        let step = |(index, row): (usize, &usize)| {
            let Body::Walker(walker) = state.kind(scenario, *row).body else { unreachable!("it is a walker") };
            self.step(index, walker, state, obstacles, widest, seconds)
        };
        self.present.par_iter().enumerate().with_min_len(256).map(step).collect_into_vec(&mut moves);
        for (row, (position, rotation, blocked)) in self.present.iter().zip(&moves) {
            state.velocities[*row] = (*position - state.positions[*row]) / seconds;
            (state.positions[*row], state.rotations[*row], state.blocked[*row]) = (*position, *rotation, *blocked);
        }
        self.moves = moves;
    }

    fn step(
        &self,
        index: usize,
        walker: Walker,
        state: &Columns,
        obstacles: &Obstacles,
        widest: f32,
        seconds: f32,
    ) -> (Vec3, Quat, bool) {
        let (row, mut own) = (self.present[index], self.figures[index]);
        let Movement::Go { heading, pace } = state.orders[row].movement else {
            return (state.positions[row], state.rotations[row], false);
        };
        let (wanted, speed) = (facing(heading).xz(), walker.speed * pace);
        let solids = obstacles.around(own.centre, own.radius.max(own.half_height) + CLEARANCE + speed * seconds);
        let mut direction = wanted;
        for solid in solids.clone() {
            if let Some((_, out)) = own.gap_to(solid).filter(|(gap, out)| *gap < CLEARANCE && direction.dot(*out) < 0.0)
            {
                // At a glancing angle it goes on. Head on, it takes the side of the solid that its line passes, which stays
                // the same as it goes round.
                let glancing = out.perp().dot(direction);
                let side = if glancing.abs() > GLANCING {
                    glancing
                } else {
                    (own.centre - solid.centre).xz().perp_dot(direction)
                };
                direction = out.perp() * side.signum();
            }
        }
        let is_deflected = direction != wanted;
        let time_gap = walker.time_gap.max(2.0 * seconds);
        let (direction, free) = self.among_others(index, direction, widest + (speed * time_gap).max(SIDESTEP_RANGE));
        let stride = direction * speed.min(free / time_gap) * seconds;

        let parts = substeps(stride.length(), own.radius);
        for _ in 0..parts {
            own.centre += Vec3A::new(stride.x, 0.0, stride.y) / parts as f32;
            for solid in solids.clone() {
                if let Some((gap @ ..0.0, out)) = own.gap_to(solid) {
                    own.centre -= Vec3A::new(out.x, 0.0, out.y) * gap;
                }
            }
        }
        let progress = (own.centre - self.figures[index].centre).xz().dot(wanted);
        let rotation = state.rotations[row]
            .rotate_towards(Quat::from_rotation_y(heading), walker.turn_degrees.to_radians() * seconds);
        (own.centre.into(), rotation.normalize(), is_deflected || progress < 0.3 * speed * seconds)
    }

    /// The direction that the neighbours leave, and the free distance along it.
    fn among_others(&self, index: usize, wanted: Vec2, reach: f32) -> (Vec2, f32) {
        let (own, mut neighbours) = (self.figures[index], smallvec::SmallVec::<[(Vec2, f32, f32); 32]>::new());
        let (mut direction, mut sidestep) = (wanted, 0.0);
        self.grid.near(0, own.centre.xz(), own.radius + reach, |other_index| {
            let other = self.figures[other_index];
            let (offset, touching) = ((other.centre - own.centre).xz(), own.radius + other.radius);
            let is_level = (other.centre.y - own.centre.y).abs() < own.half_height + other.half_height;
            if other_index != index && is_level && offset.length_squared() < (own.radius + reach).powi(2) {
                // Two on one spot part along X, in the order of their rows.
                let towards = offset.try_normalize().unwrap_or(if other_index < index { Vec2::NEG_X } else { Vec2::X });
                direction -= towards * REPULSION * ((touching - offset.length()) / REPULSION_RANGE).min(10.0).exp();
                let (gap, to_the_right) = (offset.length() - touching, wanted.perp_dot(offset));
                if other.wish.dot(wanted) < -0.5 && offset.dot(wanted) > 0.0 && to_the_right.abs() < 1.2 * touching {
                    sidestep +=
                        (1.0 - gap / SIDESTEP_RANGE).max(0.0) * if to_the_right > KEEP_RIGHT { -1.0 } else { 1.0 };
                }
                neighbours.push((offset, touching, gap));
            }
        });
        let direction = (direction + wanted.perp() * SIDESTEP * f32::clamp(sidestep, -1.0, 1.0)).normalize_or(wanted);
        let ahead = neighbours.iter().filter(|(offset, touching, _)| {
            offset.dot(direction) > 0.0 && offset.perp_dot(direction).abs() < *touching
        });
        (direction, ahead.map(|(.., gap)| gap.max(0.0)).fold(f32::MAX, f32::min))
    }
}
