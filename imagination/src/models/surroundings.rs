//! One step of a thing that a built-in model moves.

use super::Model;
use crate::cast::Cast;
use glam::Vec3A;
use mindseye_motion::{Ball, Scenery, steer_boid};

/// What such a step reads, besides all things' `balls`.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub cast: &'a Cast,
    pub scenery: &'a Scenery,
}

impl Surroundings<'_> {
    pub fn next_velocity(&self, balls: &[Ball], index: usize) -> Vec3A {
        let ball = &balls[index];
        let seconds = self.cast.step_seconds;
        match &self.cast.image.things[index].model {
            Model::Boid(flocking) => {
                let others = self.cast.boids.iter().filter(|other| **other != index).map(|other| &balls[*other]);
                steer_boid(flocking, ball, others, self.spot(balls, index, flocking.view_distance), seconds)
            }
            Model::Pursuit(pursuit) => pursuit.steer(ball, self.spot(balls, index, pursuit.view_distance), seconds),
            Model::Learned(learned) => learned.steer(ball, seconds),
            _ => ball.velocity,
        }
    }

    /// Where a step at this velocity takes it.
    pub fn carry(&self, index: usize, ball: Ball, velocity: Vec3A) -> Ball {
        let mut ball = Ball { velocity, ..ball };
        match self.cast.image.things[index].model {
            Model::Drift | Model::Learned(_) => ball.position += velocity * self.cast.step_seconds,
            _ => {
                // One solid can push it on by as much as its radius, and into another.
                let reach = 2.0 * ball.radius + velocity.length() * self.cast.step_seconds;
                ball.travel(self.scenery.near(ball.position, reach), &self.scenery.meshes, self.cast.step_seconds);
            }
        }
        ball
    }

    /// Whether no fixed thing but the two themselves stands between two things.
    pub fn is_clear(&self, balls: &[Ball], one: usize, other: usize) -> bool {
        let own = [self.cast.fixture(one), self.cast.fixture(other)];
        self.scenery.is_clear(balls[one].position, balls[other].position, own)
    }

    /// The nearest thing that a mover heeds and sees.
    fn spot(&self, balls: &[Ball], index: usize, view_distance: f32) -> Option<Vec3A> {
        let heeds = self.cast.image.things[index].heeds;
        let mut nearest = None;
        let mut min_squared = view_distance * view_distance;
        for &other in &self.cast.heeded {
            if other == index || !self.cast.labels[other].any_of(heeds) {
                continue;
            }
            let squared = balls[index].position.distance_squared(balls[other].position);
            if squared < min_squared && self.is_clear(balls, index, other) {
                nearest = Some(balls[other].position);
                min_squared = squared;
            }
        }
        nearest
    }
}
