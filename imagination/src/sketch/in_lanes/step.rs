//! One step of sixteen imagined worlds.

use super::travel::{Body, travel};
use super::worlds::Worlds;
use fearless_simd::{Simd, prelude::*};
use mindseye_motion::Solid;
use mindseye_motion::lanes::{Balls, Neighbours, Spotted, direction};
use mindseye_shaders::lanes::{Floats, Mask, Vectors, sin_cos};
use mindseye_shaders::sketch::{
    CAR, DRIFTS, EARLY_FALL, FLOCKS, FLYER, FOOTING_RISE, HOLONOMIC, JUMP_THRESHOLD, Mover, WALKER,
};

impl<S: Simd> Worlds<'_, S> {
    #[inline(always)]
    pub fn advance(&mut self, simd: S, action: Vectors<S>) {
        for mover in 1..self.balls.len() {
            self.earlier[mover] = self.move_other(simd, mover);
        }
        self.earlier_action = std::mem::replace(&mut self.action, action);
        self.earlier_facing = self.facing;
        self.earlier[0] = self.move_actor(simd);
        std::mem::swap(&mut self.balls, &mut self.earlier);
        self.moment += 1;
        self.place_shared();
    }

    #[inline(always)]
    fn move_actor(&mut self, simd: S) -> Balls<S> {
        let job = &self.sketch.job;
        let zero = Floats::splat(simd, 0.0);
        let fall = job.gravity * job.step_seconds;
        let before = self.balls[0];
        let mut actor = Balls { velocity: self.drive(simd, before.velocity), ..before };
        actor.velocity.y -= EARLY_FALL * fall;
        let body = Body { shape: &self.sketch.shapes[0], facing: Some(self.facing), swing: self.swing(simd) };
        let Some(course) = travel(simd, self.sketch, &body, &mut actor) else {
            actor.velocity.y -= (1.0 - EARLY_FALL) * fall;
            self.grounded = Mask::splat(simd, false);
            return actor;
        };
        actor.velocity.y -= (1.0 - EARLY_FALL) * fall;
        actor.velocity = course.support.mul_add(-actor.velocity.dot(course.support).min(0.0), actor.velocity);
        let stands = course.has_footing & actor.velocity.y.simd_lt(FOOTING_RISE);
        self.grounded = stands | (course.is_stuck & (self.grounded | course.has_footing));
        if !body.shape.round {
            self.facing = self.earlier_facing.or_else(course.is_stuck, self.facing);
        }
        Balls {
            position: before.position.or_else(course.is_stuck, actor.position),
            velocity: Vectors { x: zero, y: zero, z: zero }.or_else(course.is_stuck, actor.velocity),
        }
    }

    /// The twin of `Driver::drive` in the motion crate.
    #[inline(always)]
    fn drive(&mut self, simd: S, velocity: Vectors<S>) -> Vectors<S> {
        let job = &self.sketch.job;
        let mut next = if job.drive >= HOLONOMIC { self.slide(simd, velocity) } else { self.roll(simd, velocity) };
        if job.floats != 0 {
            return next;
        }
        next.y = velocity.y;
        if job.drive == WALKER {
            next.y = self.action.z.simd_gt(JUMP_THRESHOLD).select(Floats::splat(simd, job.jump_speed), velocity.y);
        }
        next.or_else(self.grounded, velocity)
    }

    #[inline(always)]
    fn roll(&mut self, simd: S, velocity: Vectors<S>) -> Vectors<S> {
        let job = &self.sketch.job;
        let Vectors { x: forward, y: left, .. } = self.action;
        let wanted = forward.simd_lt(0.0).select(forward * job.reverse_speed, forward * job.speed);
        let before = velocity.dot(self.facing);
        let speed = wanted.max(before - job.max_change).min(before + job.max_change);
        let mut rate = Floats::splat(simd, job.max_turn);
        if job.drive == CAR {
            rate = (speed * job.turn_per_speed).max(-rate).min(rate);
        }
        let (sine, cosine) = sin_cos(left * rate);
        let Vectors { x, y, z } = self.facing;
        let turned = Vectors { x: x.mul_add(cosine, z * sine), y, z: z.mul_sub(cosine, x * sine) };
        // One of Newton's steps keeps it at unit length.
        self.facing = (turned * turned.dot(turned).mul_add(-0.5, 1.5)).or_else(left.simd_ne(0.0), self.facing);
        self.facing * speed
    }

    #[inline(always)]
    fn slide(&self, simd: S, velocity: Vectors<S>) -> Vectors<S> {
        let job = &self.sketch.job;
        let Vectors { x: forward, y: left, z: up } = self.action;
        let Vectors { x, z, .. } = self.facing;
        let freedom = f32::from(job.drive == FLYER);
        let wanted = Vectors { x: x.mul_add(forward, z * left), y: up * freedom, z: z.mul_sub(forward, x * left) };
        let velocity = Vectors { y: velocity.y * freedom, ..velocity };
        velocity + (wanted.limited(1.0) * Floats::splat(simd, job.speed) - velocity).limited(job.max_change)
    }

    #[inline(always)]
    fn move_other(&self, simd: S, number: usize) -> Balls<S> {
        let seconds = self.sketch.job.step_seconds;
        let mover = &self.sketch.things[number];
        let mut ball = self.balls[number];
        if mover.model == DRIFTS {
            ball.position = ball.velocity.mul_add(Floats::splat(simd, seconds), ball.position);
            return ball;
        }
        let spotted = self.spot(simd, number);
        ball.velocity = match mover.model {
            FLOCKS => self.steer(simd, number, spotted),
            _ => pursue(simd, mover, ball.velocity, spotted, seconds),
        };
        let shape = Solid::ball(mover.radius);
        travel(simd, self.sketch, &Body { shape: &shape, facing: None, swing: Floats::splat(simd, 0.0) }, &mut ball);
        ball
    }

    #[inline(always)]
    fn steer(&self, simd: S, number: usize, threat: Spotted<S>) -> Vectors<S> {
        let boid = &self.sketch.things[number];
        let own = self.balls[number];
        let mut neighbours = Neighbours::new(simd);
        for (other, (ball, mover)) in self.balls.iter().zip(&self.sketch.things).enumerate() {
            if mover.model == FLOCKS && other != number {
                neighbours.add(boid, ball.position - own.position, ball.velocity);
            }
        }
        neighbours.steer(simd, boid, own, threat, self.sketch.job.step_seconds)
    }
}

#[inline(always)]
fn pursue<S: Simd>(simd: S, pursuer: &Mover, velocity: Vectors<S>, quarry: Spotted<S>, seconds: f32) -> Vectors<S> {
    let (towards, _) = direction(simd, quarry.offset, pursuer.height_range > 0.0);
    let change = towards * Floats::splat(simd, pursuer.speed) - velocity;
    (velocity + change.limited(pursuer.agility * seconds)).or_else(quarry.seen, velocity)
}
