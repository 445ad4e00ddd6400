//! Flyers flock by the same boid model that playouts use.

use super::Columns;
use super::obstacles::Obstacles;
use crate::scenario::{Body, Scenario};
use glam::{Quat, Vec3A, Vec3Swizzles};
use mindseye_imagination::Ball;
use mindseye_types::heading_of;
use mindseye_world::Grid;
use rayon::prelude::*;

#[derive(Default)]
pub struct Flyers {
    rows: Vec<usize>,
    present: Vec<usize>,
    grid: Grid,
    /// The things that some flyer flees from.
    threats: Vec<usize>,
    present_threats: Vec<usize>,
    threat_grid: Grid,
}

impl Flyers {
    pub fn new(scenario: &Scenario, state: &Columns, rows: Vec<usize>) -> Self {
        let is_feared =
            |kind: usize| scenario.kinds.iter().any(|own| matches!(&own.body, Body::Flyer(_, flees) if flees[kind]));
        let feared: Vec<bool> = (0..scenario.kinds.len()).map(is_feared).collect();
        let threats = (0..state.kinds.len()).filter(|row| feared[state.kinds[*row].index()]).collect();
        Self { rows, threats, ..Self::default() }
    }

    pub fn advance(&mut self, scenario: &Scenario, obstacles: &Obstacles, state: &mut Columns) {
        state.index(&self.rows, &mut self.present, &mut self.grid);
        state.index(&self.threats, &mut self.present_threats, &mut self.threat_grid);
        let ball = |row: &usize| {
            let radius = state.solid(&scenario.kinds, *row).expect("a flyer has a solid").inner_radius();
            Ball { position: state.positions[*row].into(), velocity: state.velocities[*row].into(), radius }
        };
        let balls: Vec<Ball> = self.present.iter().map(ball).collect();
        let fly = |index: usize| self.fly(scenario, obstacles, state, &balls, index);
        let moved: Vec<Ball> = (0..balls.len()).into_par_iter().with_min_len(128).map(fly).collect();
        for (row, ball) in self.present.iter().zip(moved) {
            (state.positions[*row], state.velocities[*row]) = (ball.position.into(), ball.velocity.into());
            state.rotations[*row] = Quat::from_rotation_y(heading_of(ball.velocity.into()));
        }
    }

    fn fly(&self, scenario: &Scenario, obstacles: &Obstacles, state: &Columns, balls: &[Ball], index: usize) -> Ball {
        let (row, mut own, seconds) = (self.present[index], balls[index], scenario.rate.seconds(1) as f32);
        let Body::Flyer(flocking, flees) = &scenario.kinds[state.kinds[row].index()].body else {
            unreachable!("it is a flyer")
        };
        let mut threat: Option<Vec3A> = None;
        self.threat_grid.near(0, own.position.xz(), flocking.view_distance, |other| {
            let other = self.present_threats[other];
            let (there, gap) = (Vec3A::from(state.positions[other]), |point: Vec3A| point.distance(own.position));
            let matters =
                other != row && flees[state.kinds[other].index()] && threat.is_none_or(|known| gap(there) < gap(known));
            let between = || obstacles.around(there.midpoint(own.position), gap(there) / 2.0);
            if matters && gap(there) < flocking.view_distance && !between().any(|it| it.hides(own.position, there)) {
                threat = Some(there);
            }
        });
        let mut others = smallvec::SmallVec::<[&Ball; 64]>::new();
        let radius = flocking.neighbour_radius.max(flocking.separation_radius);
        self.grid.near(0, own.position.xz(), radius, |other| others.extend((other != index).then(|| &balls[other])));
        own.velocity = flocking.steer(&own, others, threat, seconds);
        own.travel(obstacles.around(own.position, 2.0 * own.radius + own.velocity.length() * seconds), seconds);
        own
    }
}
