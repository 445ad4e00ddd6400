//! The walk of a frame's crowd, so that every timed round has new poses and motion to see.
//!
//! Each eye and its owner pace back and forth along the eye's heading. On the plaza nobody leaves their square, so every round
//! is as much work as the last. `peers/vision_peers.py` has the same walk.

use glam::{DVec2, Quat, Vec2, Vec3};
use mindseye::Invalid;
use mindseye::perception::Frame;
use std::collections::HashMap;

/// The farthest that a walker gets from where it started, in metres.
const REACH: f32 = 0.5;
/// With that reach, the top speed is 1.25 m/s.
const RADIANS_PER_SECOND: f32 = 2.5;
const SECONDS_PER_ROUND: f64 = 0.1;

/// An entity or an eye that walks.
struct Walker {
    /// Its row of the world, or its place among the eyes.
    index: usize,
    start: Vec3,
    /// The eye that sets its heading and its phase.
    leader: usize,
}

/// A frame whose eyes walk, with the bodies that own them.
pub struct WalkingCrowd {
    pub frame: Frame,
    entities: Vec<Walker>,
    eyes: Vec<Walker>,
    /// For each eye: from its start to the far end of its walk.
    strides: Vec<Vec3>,
    /// For each eye: the cosine and the sine of its phase.
    phases: Vec<Vec2>,
    rounds: u32,
    positions: Vec<[f32; 3]>,
    rotations: Vec<[f32; 4]>,
    velocities: Vec<[f32; 3]>,
    spins: Vec<[f32; 3]>,
}

impl WalkingCrowd {
    pub fn new(frame: Frame) -> Self {
        let world = &frame.world;
        let body_of = |row: usize| (world.roles()[row].world, world.roles()[row].whole);
        // A body with several eyes follows the first.
        let mut leaders = HashMap::new();
        let mut eyes = Vec::new();
        for (index, eye) in frame.eyes.iter().enumerate() {
            let owner = eye.owner.and_then(|id| world.row(eye.world, id));
            let leader = owner.map_or(index, |row| *leaders.entry(body_of(row)).or_insert(index));
            eyes.push(Walker { index, start: eye.position.into(), leader });
        }
        let walker_in = |row| {
            Some(Walker { index: row, start: world.positions()[row].into(), leader: *leaders.get(&body_of(row))? })
        };
        let ahead = frame.eyes.iter().map(|eye| Quat::from_array(eye.rotation).normalize() * Vec3::NEG_Z);
        Self {
            entities: (0..world.len()).filter_map(walker_in).collect(),
            eyes,
            strides: ahead.map(|ahead| REACH * ahead.with_y(0.0).normalize_or(Vec3::X)).collect(),
            phases: Vec::new(),
            rounds: 0,
            positions: world.positions().to_vec(),
            rotations: world.rotations().to_vec(),
            velocities: world.velocities().to_vec(),
            spins: world.angular_velocities().to_vec(),
            frame,
        }
    }

    /// Moves everyone on by a round, and sets all of the world's poses and velocities, as a caller would.
    pub fn step(&mut self) -> Result<(), Invalid> {
        self.rounds += 1;
        let angle = f64::from(RADIANS_PER_SECOND) * SECONDS_PER_ROUND * f64::from(self.rounds);
        // Each eye is a radian ahead of the one before. Turning by that takes less of the timed round than a sine each.
        let phases =
            std::iter::successors(Some(DVec2::from_angle(angle)), |phase| Some(DVec2::from_angle(1.0).rotate(*phase)));
        self.phases.clear();
        self.phases.extend(phases.take(self.eyes.len()).map(|phase| phase.as_vec2()));
        for &Walker { index, start, leader } in &self.entities {
            self.positions[index] = (start + self.strides[leader] * self.phases[leader].y).into();
            self.velocities[index] = (self.strides[leader] * RADIANS_PER_SECOND * self.phases[leader].x).into();
        }
        for &Walker { index, start, leader } in &self.eyes {
            self.frame.eyes[index].position = (start + self.strides[leader] * self.phases[leader].y).into();
        }
        self.frame.world.set_poses(0, &self.positions, &self.rotations)?;
        self.frame.world.set_velocities(0, &self.velocities, &self.spins)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plaza::plaza;

    #[test]
    fn people_walk_with_their_eyes_at_the_velocity_that_they_report_and_props_stay() {
        let start = Frame::parse(&plaza(20, 1).unwrap(), "plaza").unwrap();
        let mut crowd = WalkingCrowd::new(start.clone());
        crowd.step().unwrap();
        for _ in 0..30 {
            let before = crowd.frame.world.clone();
            crowd.step().unwrap();
            let Frame { world, eyes, .. } = &crowd.frame;
            for row in 0..world.len() {
                let position = Vec3::from(world.positions()[row]);
                let moved = position - Vec3::from(before.positions()[row]);
                let velocity = (Vec3::from(world.velocities()[row]) + Vec3::from(before.velocities()[row])) / 2.0;
                assert!(moved.distance(0.1 * velocity) < 1e-3);
                assert!(position.distance(start.world.positions()[row].into()) < 0.501);
                let eye = eyes.iter().find(|eye| eye.owner == Some(world.roles()[row].id));
                assert_eq!(moved != Vec3::ZERO, eye.is_some());
                assert!(eye.is_none_or(|eye| Vec3::from(eye.position).distance(position.with_y(1.6)) < 1e-5));
            }
        }
    }
}
