//! The rows that fly. They flock by the same boid model that playouts use.

use crate::error::Error;
use crate::things::Things;
use crate::threats::Threats;
use glam::{Quat, Vec3};
use mindseye_motion::{Ball, Flock, Flocking, Flyer, Obstacles};
use mindseye_scenario::Body;
use mindseye_shaders::Device;
use mindseye_types::heading_of;
use rayon::prelude::*;

pub struct Flyers {
    rows: Vec<usize>,
    /// By kind: the radius of the ball that it collides as.
    radii: Vec<f32>,
    threats: Threats,
    pub flock: Flock,
}

impl Flyers {
    pub fn new(things: &Things, device: &Device) -> Self {
        Self {
            rows: things.rows(|kind| matches!(kind.body, Body::Flyer(..))),
            radii: things
                .scenario
                .kinds
                .iter()
                .map(|kind| kind.half_size().unwrap_or_default().min_element())
                .collect(),
            threats: Threats::new(things),
            flock: Flock::new(device),
        }
    }

    /// `alarm` gives the threat that a row's eyes have shown it. One without eyes flees from any that is in plain view.
    pub fn advance(
        &mut self,
        things: &mut Things,
        obstacles: &Obstacles,
        alarm: impl Fn(usize) -> Option<Vec3> + Sync,
        seconds: f32,
    ) -> Result<(), Error> {
        let present: Vec<usize> = self.rows.iter().copied().filter(|row| things.present[*row]).collect();
        let flockings: Vec<Flocking> =
            (0..self.radii.len()).map(|kind| things.flocking(kind).copied().unwrap_or_default()).collect();
        self.threats.update(things);
        let flyer = |row: &usize| {
            let kind = things.kinds[*row].index();
            let position = things.positions[*row];
            let is_in_view = |threat: Vec3| obstacles.is_clear(position.into(), threat.into());
            let threat = match things.kind(*row).eyes {
                Some(_) => alarm(*row),
                None => self.threats.nearest(things, *row, flockings[kind].view_distance, is_in_view),
            };
            Flyer { position, velocity: things.velocities[*row], kind, threat }
        };
        let mut flyers: Vec<Flyer> = present.par_iter().with_min_len(1024).map(flyer).collect();
        self.flock.steer(&flockings, &mut flyers, seconds)?;
        let travel = |flyer: &Flyer| {
            let radius = self.radii[flyer.kind];
            let mut ball = Ball { position: flyer.position.into(), velocity: flyer.velocity.into(), radius };
            ball.travel(obstacles.around(ball.position, 2.0 * radius + ball.velocity.length() * seconds), seconds);
            (ball, Quat::from_rotation_y(heading_of(ball.velocity.into())))
        };
        let moved: Vec<(Ball, Quat)> = flyers.par_iter().with_min_len(512).map(travel).collect();
        for (row, (ball, rotation)) in present.into_iter().zip(moved) {
            things.positions[row] = ball.position.into();
            things.velocities[row] = ball.velocity.into();
            things.rotations[row] = rotation;
        }
        Ok(())
    }
}
