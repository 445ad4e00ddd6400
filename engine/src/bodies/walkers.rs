//! The rows that walk.

use crate::groups;
use crate::things::Things;
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use mindseye_motion::{Action, Crowd, Terrain, Walker, Wish};
use mindseye_scenario::Body;
use mindseye_shaders::Device;
use mindseye_types::{Movement, Spread, facing};
use rayon::prelude::*;

/// Each of these loops takes some tens of nanoseconds a walker.
const GRAIN: usize = 1024;

pub struct Walkers {
    rows: Vec<usize>,
    /// Those that were in the world at the last step, and what went into it for each.
    pub present: Vec<usize>,
    walkers: Vec<Walker>,
    /// By row: its index among those.
    indices: Vec<Option<u32>>,
    crowd: Crowd,
}

/// `imagined` takes the place of what its mind has told it. It is a velocity in the world's frame: forward is −Z.
fn wish(things: &Things, row: usize, imagined: Option<Action>) -> Option<Wish> {
    let kind = things.kind(row);
    let Body::Walker(gait) = &kind.body else { unreachable!("it is a walker") };
    let imagined = imagined.filter(|_| !things.commands.contains_key(&row));
    let (direction, pace, route) = match (imagined.map(Action::controls), things.movements[row]) {
        (Some([forward, left, _]), _) => {
            let controls = Vec2::new(-left, -forward);
            (controls.try_normalize()?, controls.length().min(1.0) * kind.imagination.pace, None)
        }
        (None, Movement::Go { heading, pace }) => (facing(heading).xz(), pace, None),
        (None, Movement::GoTo { heading, pace, route }) => (facing(heading).xz(), pace, Some(route)),
        (None, Movement::Stand | Movement::Imagine { .. }) => return None,
    };
    Some(Wish {
        direction,
        speed: things.walking_speed(row) * pace * groups::share_of_pace(things, row),
        turn_rate: gait.turn_degrees.to_radians(),
        time_gap: gait.time_gap,
        route,
    })
}

fn walker(things: &Things, row: usize, imagined: Option<Action>) -> Walker {
    let forward = (things.rotations[row] * Vec3::NEG_Z).xz().normalize_or(Vec2::NEG_Y);
    let moving = wish(things, row, imagined).filter(|wish| wish.speed > 0.0);
    Walker::new(things.shape(row), things.positions[row], forward, things.velocities[row].xz(), moving)
}

fn level(vector: Vec2) -> Vec3 {
    Vec3::new(vector.x, 0.0, vector.y)
}

/// The rotation about +Y that faces a level unit direction. The half-angle formulas need no trigonometry.
fn upright(forward: Vec2) -> Quat {
    let sin = -forward.x;
    let cos = -forward.y;
    let half = if cos > 0.0 { Vec2::new(sin, 1.0 + cos) } else { Vec2::new((1.0 - cos).copysign(sin), sin.abs()) };
    let half = half.normalize();
    Quat::from_xyzw(0.0, half.x, 0.0, half.y)
}

impl Walkers {
    pub fn new(things: &Things) -> Self {
        let rows = things.rows(|kind| matches!(kind.body, Body::Walker(_)));
        Self {
            rows,
            present: Vec::new(),
            walkers: Vec::new(),
            indices: vec![None; things.count()],
            crowd: Crowd::default(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn advance(
        &mut self,
        device: &Device,
        things: &mut Things,
        terrain: Terrain<'_>,
        imagined: &(impl Fn(usize) -> Option<Action> + Sync),
        seconds: f32,
    ) {
        let Self { rows, present, walkers, indices, crowd } = self;
        present.clear();
        for row in rows.iter().copied() {
            indices[row] = things.present[row].then_some(present.len() as u32);
            if things.present[row] {
                present.push(row);
            }
        }
        present.par_iter().map(|row| walker(things, *row, imagined(*row))).spread_into(device, GRAIN, walkers);
        let mut states = Vec::with_capacity(present.len());
        states.extend(things.walking.iter_mut().zip(&*indices).filter_map(|(state, index)| index.map(|_| state)));
        let strides = crowd.step(device, walkers, &mut states, terrain, seconds);

        // It is taken out, so that the rest can be read meanwhile.
        let mut rotations = std::mem::take(&mut things.rotations);
        (&mut rotations, &*indices).into_par_iter().enumerate().spread(device, GRAIN, |(row, (rotation, index))| {
            let Some(index) = index.map(|index| index as usize) else { return };
            if walkers[index].wish.is_some() {
                *rotation = upright(strides[index].forward);
            } else if let Movement::Go { heading, .. } | Movement::GoTo { heading, .. } = things.movements[row]
                && let Body::Walker(gait) = &things.kind(row).body
                && walkers[index].outline.is_disc()
            {
                // At a pace of 0 it turns on the spot.
                let wanted = upright(facing(heading).xz());
                *rotation = rotation.rotate_towards(wanted, gait.turn_degrees.to_radians() * seconds).normalize();
            }
        });
        things.rotations = rotations;
        let columns = (&mut things.positions, &mut things.velocities, &mut things.blocked, &*indices).into_par_iter();
        columns.spread(device, 4 * GRAIN, |(position, velocity, blocked, index)| {
            let Some(stride) = index.map(|index| strides[index as usize]) else { return };
            *position += level(stride.movement);
            *velocity = level(stride.movement) / seconds;
            *blocked = stride.blocked;
        });
    }
}
