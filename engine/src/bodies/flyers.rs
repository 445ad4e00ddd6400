//! Flyers flock by the same boid model that playouts use.

use super::Columns;
use super::obstacles::Obstacles;
use crate::scenario::{Body, Scenario};
use crate::{Device, Error};
use glam::{Quat, Vec3, Vec3A, Vec3Swizzles};
use mindseye_motion::{Ball, Flock, Flocking, Flyer};
use mindseye_types::heading_of;
use mindseye_world::Grid;
use rayon::prelude::*;

/// The things that some flyer flees from.
pub struct Threats {
    rows: Vec<usize>,
    present: Vec<usize>,
    grid: Grid,
}

impl Threats {
    pub fn new(scenario: &Scenario, state: &Columns) -> Self {
        let is_feared =
            |kind: usize| scenario.kinds.iter().any(|own| matches!(&own.body, Body::Flyer(_, flees) if flees[kind]));
        let feared: Vec<bool> = (0..scenario.kinds.len()).map(is_feared).collect();
        let rows = (0..state.kinds.len()).filter(|row| feared[state.kinds[*row].index()]).collect();
        Self { rows, present: Vec::new(), grid: Grid::default() }
    }

    pub fn update(&mut self, state: &Columns) {
        state.index(&self.rows, &mut self.present, &mut self.grid);
    }

    /// The place of the nearest thing within `range` that a flyer flees from, and that `accept` takes.
    pub fn nearest(
        &self,
        scenario: &Scenario,
        state: &Columns,
        row: usize,
        range: f32,
        accept: impl Fn(Vec3A, Vec3A) -> bool,
    ) -> Option<Vec3> {
        let Body::Flyer(_, flees) = &state.kind(scenario, row).body else { return None };
        let (here, mut best) = (state.positions[row], (range, None));
        self.grid.near(0, here.xz(), range, |index| {
            let (other, there) = (self.present[index], state.positions[self.present[index]]);
            if here.distance(there) < best.0
                && other != row
                && flees[state.kinds[other].index()]
                && accept(here.into(), there.into())
            {
                best = (here.distance(there), Some(there));
            }
        });
        best.1
    }
}

pub struct Flyers {
    rows: Vec<usize>,
    threats: Threats,
    pub flock: Flock,
}

impl Flyers {
    pub fn new(scenario: &Scenario, state: &Columns, rows: Vec<usize>, device: &Device) -> Self {
        Self { rows, threats: Threats::new(scenario, state), flock: Flock::new(device) }
    }

    pub fn advance(&mut self, scenario: &Scenario, obstacles: &Obstacles, state: &mut Columns) -> Result<(), Error> {
        let (present, seconds): (Vec<usize>, _) =
            (self.rows.iter().copied().filter(|row| state.present[*row]).collect(), scenario.rate.seconds(1) as f32);
        let flocking = |body: &Body| if let Body::Flyer(own, _) = body { *own } else { Flocking::default() };
        let kinds: Vec<Flocking> = scenario.kinds.iter().map(|kind| flocking(&kind.body)).collect();
        let radii: Vec<f32> =
            scenario.kinds.iter().map(|kind| kind.half_size().unwrap_or_default().min_element()).collect();
        self.threats.update(state);
        let flyer = |row: &usize| {
            let (kind, position, velocity) = (state.kinds[*row].index(), state.positions[*row], state.velocities[*row]);
            let threat = match scenario.kinds[kind].eyes {
                Some(_) => state.alarms.get(row).copied(),
                None => self
                    .threats
                    .nearest(scenario, state, *row, kinds[kind].view_distance, |from, to| obstacles.is_clear(from, to)),
            };
            Flyer { position, velocity, kind, threat }
        };
        let mut flyers: Vec<Flyer> = present.par_iter().with_min_len(1024).map(flyer).collect();
        self.flock.steer(&kinds, &mut flyers, seconds)?;
        let travel = |flyer: &Flyer| {
            let mut ball =
                Ball { position: flyer.position.into(), velocity: flyer.velocity.into(), radius: radii[flyer.kind] };
            ball.travel(obstacles.around(ball.position, 2.0 * ball.radius + ball.velocity.length() * seconds), seconds);
            (ball.position.into(), ball.velocity.into(), Quat::from_rotation_y(heading_of(ball.velocity.into())))
        };
        for (row, moved) in present.iter().zip(flyers.par_iter().with_min_len(512).map(travel).collect::<Vec<_>>()) {
            (state.positions[*row], state.velocities[*row], state.rotations[*row]) = moved;
        }
        Ok(())
    }
}
