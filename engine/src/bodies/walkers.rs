//! The rows that walk.

use crate::things::Things;
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use mindseye_motion::{Crowd, Terrain, Walker, WalkerState, Wish};
use mindseye_scenario::Body;
use mindseye_types::{Movement, facing, heading_of};
use rayon::prelude::*;

pub struct Walkers {
    rows: Vec<usize>,
    /// Those that were in the world at the last step, and what went into it for each.
    pub present: Vec<usize>,
    walkers: Vec<Walker>,
    states: Vec<WalkerState>,
    crowd: Crowd,
}

fn wish(things: &Things, row: usize) -> Option<Wish> {
    let Body::Walker(gait) = &things.kind(row).body else { unreachable!("it is a walker") };
    let (heading, pace) = things.movements[row].walk()?;
    let extinction = things.scenario.base_world.light().extinction;
    Some(Wish {
        direction: facing(heading).xz(),
        speed: gait.speed.of(things.drawn(row)) * gait.share_in_smoke(extinction) * pace,
        turn_rate: gait.turn_degrees.to_radians(),
        time_gap: gait.time_gap,
        route: if let Movement::GoTo { route, .. } = things.movements[row] { Some(route) } else { None },
    })
}

fn walker(things: &Things, row: usize) -> Walker {
    let forward = (things.rotations[row] * Vec3::NEG_Z).xz().normalize_or(Vec2::NEG_Y);
    let moving = wish(things, row).filter(|wish| wish.speed > 0.0);
    Walker::new(things.shape(row), things.positions[row], forward, things.velocities[row].xz(), moving)
}

fn level(vector: Vec2) -> Vec3 {
    Vec3::new(vector.x, 0.0, vector.y)
}

impl Walkers {
    pub fn new(things: &Things) -> Self {
        let rows = things.rows(|kind| matches!(kind.body, Body::Walker(_)));
        Self { rows, present: Vec::new(), walkers: Vec::new(), states: Vec::new(), crowd: Crowd::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn advance(&mut self, things: &mut Things, terrain: Terrain<'_>, seconds: f32) {
        self.present.clear();
        self.present.extend(self.rows.iter().filter(|row| things.present[**row]));
        self.present.par_iter().with_min_len(1024).map(|row| walker(things, *row)).collect_into_vec(&mut self.walkers);
        self.states.extend(self.present.iter().map(|row| std::mem::take(&mut things.walking[*row])));
        let strides = self.crowd.step(&self.walkers, &mut self.states, terrain, seconds);
        for (index, state) in self.states.drain(..).enumerate() {
            let row = self.present[index];
            let stride = strides[index];
            things.walking[row] = state;
            things.positions[row] += level(stride.movement);
            things.velocities[row] = level(stride.movement) / seconds;
            things.blocked[row] = stride.blocked;
            if self.walkers[index].wish.is_some() {
                things.rotations[row] = Quat::from_rotation_y(heading_of(level(stride.forward)));
            } else if let Some(wish) = wish(things, row).filter(|_| self.walkers[index].outline.is_disc()) {
                // At a pace of 0 it turns on the spot.
                let wanted = Quat::from_rotation_y(heading_of(level(wish.direction)));
                things.rotations[row] =
                    things.rotations[row].rotate_towards(wanted, wish.turn_rate * seconds).normalize();
            }
        }
    }
}
