//! The rows that fly. They flock by the same boid model that playouts use.

use super::startles;
use crate::clock::Clock;
use crate::error::Error;
use crate::things::Things;
use crate::threats::{Alarms, Threats};
use glam::{Quat, Vec3};
use mindseye_motion::{Ball, Flock, Flocking, Flyer, Obstacles};
use mindseye_scenario::Body;
use mindseye_shaders::Device;
use mindseye_types::{Spread, heading_of};
use rayon::prelude::*;

pub struct Flyers {
    rows: Vec<usize>,
    /// Those that have an alarm call.
    pub callers: Vec<usize>,
    /// By kind: the radius of the ball that it collides as.
    radii: Vec<f32>,
    threats: Threats,
    pub flock: Flock,
    /// The rows that were present when this tick began. The next two have an item for each.
    present: Vec<usize>,
    steered: Vec<Flyer>,
    moved: Vec<(Ball, Quat)>,
}

impl Flyers {
    pub fn new(things: &Things, device: &Device) -> Self {
        Self {
            rows: things.rows(|kind| matches!(kind.body, Body::Flyer(..))),
            callers: things.rows(|kind| kind.alarm.is_some()),
            radii: things
                .scenario
                .kinds
                .iter()
                .map(|kind| kind.half_size().unwrap_or_default().min_element())
                .collect(),
            threats: Threats::new(things),
            flock: Flock::new(device),
            present: Vec::new(),
            steered: Vec::new(),
            moved: Vec::new(),
        }
    }

    /// A flyer with eyes flees from the threat that they have shown it, and one without from any that is in plain view.
    pub fn steer(
        &mut self,
        device: &Device,
        things: &mut Things,
        obstacles: &Obstacles,
        alarms: &Alarms,
        clock: Clock,
    ) -> Result<(), Error> {
        self.present.clear();
        self.present.extend(self.rows.iter().filter(|row| things.present[**row]));
        let flockings: Vec<Flocking> =
            (0..self.radii.len()).map(|kind| things.flocking(kind).copied().unwrap_or_default()).collect();
        self.threats.update(things);
        let flyer = |row: &usize| {
            let kind = things.kinds[*row].index();
            let position = things.positions[*row];
            let is_in_view = |threat: Vec3| obstacles.is_clear(position.into(), threat.into());
            let threat = match things.kind(*row).eyes {
                Some(_) => alarms.get(row).copied(),
                None => self.threats.nearest(things, *row, flockings[kind].view_distance, is_in_view),
            };
            Flyer { position, velocity: things.velocities[*row], kind, threat }
        };
        self.present.par_iter().map(flyer).spread_into(device, 1024, &mut self.steered);
        if !self.callers.is_empty() {
            startles::exchange(things, &self.present, &mut self.steered, clock);
        }
        Ok(self.flock.steer(&flockings, &mut self.steered, clock.step_seconds())?)
    }

    /// Moves those that were steered, unless they have gone since, or their row is among the `arrivals`.
    pub fn advance(
        &mut self,
        device: &Device,
        things: &mut Things,
        obstacles: &Obstacles,
        arrivals: &[usize],
        seconds: f32,
    ) {
        let travel = |flyer: &Flyer| {
            let radius = self.radii[flyer.kind];
            let mut ball = Ball { position: flyer.position.into(), velocity: flyer.velocity.into(), radius };
            let near = obstacles.around(ball.position, 2.0 * radius + ball.velocity.length() * seconds);
            ball.travel(near, &obstacles.meshes, seconds);
            let mut rotation = Quat::from_rotation_y(heading_of(ball.velocity.into()));
            if things.flocking(flyer.kind).is_some_and(|flocking| flocking.height_range > 0.0) {
                rotation *= Quat::from_rotation_x(ball.velocity.y.atan2(ball.velocity.with_y(0.0).length()));
            }
            (ball, rotation)
        };
        self.steered.par_iter().map(travel).spread_into(device, 512, &mut self.moved);
        for (row, (ball, rotation)) in self.present.iter().zip(&self.moved) {
            if things.present[*row] && !arrivals.contains(row) {
                things.positions[*row] = ball.position.into();
                things.velocities[*row] = ball.velocity.into();
                things.rotations[*row] = *rotation;
            }
        }
    }
}
