//! One step of sixteen imagined worlds.

use super::sight::spot;
use crate::sketch::records::Sketch;
use fearless_simd::{Simd, prelude::*};
use mindseye_motion::lanes::{Balls, Contacts, Neighbours, Spotted, contact, level};
use mindseye_shaders::lanes::{Floats, Mask, Vectors, Words};
use mindseye_shaders::sketch::{
    DRIFTS, EARLY_FALL, FLOCKS, FOLLOWS, FOOTING_GAP, FOOTING_RISE, FOOTING_SLOPE, JUMP, Job, LEFT, Mover, RIGHT, RUN,
};

/// All that changes in sixteen playouts.
pub struct Worlds<S: Simd> {
    /// By mover, with the actor first.
    pub balls: Vec<Balls<S>>,
    /// Every model reads `balls` and writes here, and then the two change places.
    next: Vec<Balls<S>>,
    /// The X and Z of where the actor faces.
    facing: [Floats<S>; 2],
    /// Whether the actor stands on something.
    grounded: Mask<S>,
}

impl<S: Simd> Worlds<S> {
    #[inline(always)]
    pub fn new(simd: S, job: &Job, balls: Vec<Balls<S>>) -> Self {
        Self {
            next: balls.clone(),
            balls,
            facing: [Floats::splat(simd, job.facing[0]), Floats::splat(simd, job.facing[1])],
            grounded: Mask::splat(simd, job.grounded != 0),
        }
    }

    #[inline(always)]
    pub fn advance(&mut self, simd: S, sketch: &Sketch<'_>, actions: Words<S>, step: u32) {
        self.next[0] = self.move_actor(simd, sketch, actions);
        for index in 1..sketch.movers.len() {
            self.next[index] = move_other(simd, sketch, &self.balls, index, step);
        }
        std::mem::swap(&mut self.balls, &mut self.next);
    }

    #[inline(always)]
    fn move_actor(&mut self, simd: S, sketch: &Sketch<'_>, actions: Words<S>) -> Balls<S> {
        let fall = sketch.job.gravity * sketch.job.step_seconds;
        let mut actor = self.balls[0];
        actor.velocity = self.drive(simd, &sketch.job, actions, actor.velocity);
        actor.velocity.y -= EARLY_FALL * fall;
        let footing = travel(simd, sketch, sketch.movers[0].radius, &mut actor);
        actor.velocity.y -= (1.0 - EARLY_FALL) * fall;
        self.grounded = footing & actor.velocity.y.simd_lt(FOOTING_RISE);
        actor
    }

    /// Turns the actor, and gives the velocity with which its step starts.
    #[inline(always)]
    fn drive(&mut self, simd: S, job: &Job, actions: Words<S>, velocity: Vectors<S>) -> Vectors<S> {
        let zero = Floats::splat(simd, 0.0);
        let [x, z] = self.facing;
        let [cosine, sine] = job.turn;
        let sine = (actions & LEFT).simd_ne(0).select(zero + sine, zero - sine);
        let turns = (actions & (LEFT | RIGHT)).simd_ne(0);
        self.facing = [turns.select(x.mul_add(cosine, z * sine), x), turns.select(z.mul_sub(cosine, x * sine), z)];
        let speed = (actions & RUN).simd_ne(0).select(zero + job.speed, zero);
        let upwards = (actions & JUMP).simd_ne(0).select(zero + job.jump_speed, velocity.y);
        Vectors { x: self.facing[0] * speed, y: upwards, z: self.facing[1] * speed }.or_else(self.grounded, velocity)
    }
}

#[inline(always)]
fn move_other<S: Simd>(simd: S, sketch: &Sketch<'_>, balls: &[Balls<S>], index: usize, step: u32) -> Balls<S> {
    let job = &sketch.job;
    let mover = &sketch.movers[index];
    let mut ball = balls[index];
    if mover.model == FOLLOWS {
        let track = mover.heeds;
        ball.velocity = Vectors::splat(simd, sketch.tracks[(track * job.steps + step) as usize].into());
    }
    if matches!(mover.model, DRIFTS | FOLLOWS) {
        ball.position = ball.velocity.mul_add(Floats::splat(simd, job.step_seconds), ball.position);
        return ball;
    }
    let spotted = spot(simd, sketch, balls, index);
    ball.velocity = match mover.model {
        FLOCKS => steer(simd, sketch, balls, index, spotted),
        _ => pursue(simd, mover, ball.velocity, spotted, job.step_seconds),
    };
    travel(simd, sketch, mover.radius, &mut ball);
    ball
}

#[inline(always)]
fn pursue<S: Simd>(simd: S, pursuer: &Mover, velocity: Vectors<S>, quarry: Spotted<S>, seconds: f32) -> Vectors<S> {
    let (towards, _) = level(simd, quarry.offset);
    let change = towards * Floats::splat(simd, pursuer.speed) - velocity;
    let share = (Floats::splat(simd, pursuer.agility * seconds) / change.dot(change).sqrt().max(1e-9)).min(1.0);
    change.mul_add(share, velocity).or_else(quarry.seen, velocity)
}

#[inline(always)]
fn steer<S: Simd>(simd: S, sketch: &Sketch<'_>, balls: &[Balls<S>], index: usize, threat: Spotted<S>) -> Vectors<S> {
    let boid = &sketch.movers[index];
    let mut neighbours = Neighbours::new(simd);
    for (other, (ball, mover)) in balls.iter().zip(&sketch.movers).enumerate() {
        if mover.model == FLOCKS && other != index {
            neighbours.add(boid, ball.position - balls[index].position, ball.velocity);
        }
    }
    neighbours.steer(simd, boid, balls[index], threat, sketch.job.step_seconds)
}

/// Moves balls for one step, sliding along what they meet. Gives those that end with something underfoot.
#[inline(always)]
fn travel<S: Simd>(simd: S, sketch: &Sketch<'_>, radius: f32, balls: &mut Balls<S>) -> Mask<S> {
    let zero = Floats::splat(simd, 0.0);
    let seconds = Floats::splat(simd, sketch.job.step_seconds / sketch.job.substeps as f32);
    let mut footing = Mask::splat(simd, false);
    for _ in 0..sketch.job.substeps {
        balls.position = balls.velocity.mul_add(seconds, balls.position);
        footing = Mask::splat(simd, false);
        for obstacle in &sketch.obstacles {
            if let Some(Contacts { distance, normal }) = contact(simd, obstacle, balls.position, radius + FOOTING_GAP) {
                let gap = distance - radius;
                footing |= gap.simd_lt(FOOTING_GAP) & normal.y.simd_gt(FOOTING_SLOPE);
                balls.position = normal.mul_add(-gap.min(0.0), balls.position);
                let approach = gap.simd_lt(0.0).select(balls.velocity.dot(normal).min(0.0), zero);
                balls.velocity = normal.mul_add(-approach, balls.velocity);
            }
        }
    }
    footing
}
