//! The rows that walk.

use crate::things::Things;
use glam::{Quat, Vec2, Vec3, Vec3A, Vec3Swizzles};
use mindseye_motion::{Crowd, Obstacles, Walker};
use mindseye_scenario::Body;
use mindseye_types::{Movement, facing};

pub struct Walkers {
    rows: Vec<usize>,
    /// Half the size of each kind.
    sizes: Vec<Vec3A>,
    present: Vec<usize>,
    walkers: Vec<Walker>,
    crowd: Crowd,
}

fn gait(things: &Things, row: usize) -> mindseye_scenario::Walker {
    if let Body::Walker(gait) = things.kind(row).body { gait } else { unreachable!("it is a walker") }
}

impl Walkers {
    pub fn new(things: &Things) -> Self {
        Self {
            rows: things.rows(|kind| matches!(kind.body, Body::Walker(_))),
            sizes: things.scenario.kinds.iter().map(|kind| kind.half_size().unwrap_or_default()).collect(),
            present: Vec::new(),
            walkers: Vec::new(),
            crowd: Crowd::default(),
        }
    }

    pub fn advance(&mut self, things: &mut Things, obstacles: &Obstacles, seconds: f32) {
        self.present.clear();
        self.present.extend(self.rows.iter().filter(|row| things.present[**row]));
        self.walkers.clear();
        self.walkers.extend(self.present.iter().map(|row| {
            let size = self.sizes[things.kinds[*row].index()];
            let gait = gait(things, *row);
            let (direction, pace) = match things.movements[*row] {
                Movement::Go { heading, pace } => (facing(heading).xz(), pace),
                _ => (Vec2::ZERO, 0.0),
            };
            Walker {
                centre: things.positions[*row].into(),
                radius: size.xz().max_element(),
                half_height: size.y,
                direction,
                speed: gait.speed * pace,
                time_gap: gait.time_gap,
            }
        }));
        for (row, stride) in self.present.iter().zip(self.crowd.step(&self.walkers, obstacles, seconds)) {
            let position = Vec3::from(stride.centre);
            things.velocities[*row] = (position - things.positions[*row]) / seconds;
            things.positions[*row] = position;
            things.blocked[*row] = stride.blocked;
            if let Movement::Go { heading, .. } = things.movements[*row] {
                let max_turn = gait(things, *row).turn_degrees.to_radians() * seconds;
                let rotation = things.rotations[*row].rotate_towards(Quat::from_rotation_y(heading), max_turn);
                things.rotations[*row] = rotation.normalize();
            }
        }
    }
}
