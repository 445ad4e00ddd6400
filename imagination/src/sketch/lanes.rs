//! Sketches on the CPU: each SIMD lane is one playout. The stages have the names of those in `wgsl/sketch/play.wgsl`.

use super::{Sketch, solid};
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3A;
use mindseye_shaders::lanes::{Floats, Mask, Vectors, Words};
use mindseye_shaders::sketch::{
    EARLY_FALL, Ending, FOOTING_GAP, FOOTING_RISE, FOOTING_SLOPE, HEIGHT_SPRING, JUMP, Job, LEFT, NOBODY, RIGHT, RUN,
    SPEED_RECOVERY,
};

pub const WIDTH: usize = 16;

#[derive(Clone, Copy)]
struct Balls<S: Simd> {
    position: Vectors<S>,
    velocity: Vectors<S>,
}

/// Plays out the sequences from `first` on, one for each of `endings`.
#[simd]
pub fn play<S: Simd>(simd: S, sketch: &Sketch<'_>, first: usize, endings: &mut [Ending]) {
    let (job, last) = (&sketch.job, first + endings.len() - 1);
    // Spare lanes repeat the last playout.
    let playout = |lane: usize| (first + lane).min(last);
    let start = |index: usize| {
        let [x, y, z] =
            [0, 1, 2].map(|axis| Floats::from_fn(simd, |lane| sketch.starting_velocity(playout(lane), index)[axis]));
        Balls { position: Vectors::splat(simd, sketch.movers[index].position.into()), velocity: Vectors { x, y, z } }
    };
    let mut balls: Vec<Balls<S>> = (0..sketch.movers.len()).map(start).collect();
    let mut next = balls.clone();
    let mut facing = [Floats::splat(simd, job.facing[0]), Floats::splat(simd, job.facing[1])];
    let mut grounded = Mask::splat(simd, job.grounded != 0);
    let (mut closest, mut reached) = (Floats::splat(simd, 1e30), Words::splat(simd, NOBODY));
    let (mut steps, mut actions, mut end) = (Words::splat(simd, 0), Words::splat(simd, 0), balls[0].position);

    for step in 0..=job.steps {
        let open = reached.simd_eq(NOBODY);
        (steps, end) = (open.select(Words::splat(simd, step), steps), balls[0].position.or_else(open, end));
        for (index, (ball, _)) in
            balls.iter().zip(&sketch.movers).enumerate().filter(|(_, (_, mover))| mover.sought != 0)
        {
            let offset = ball.position - balls[0].position;
            let squared = offset.dot(offset);
            let nearer = open & squared.simd_lt(closest);
            closest = nearer.select(squared, closest);
            reached =
                (nearer & squared.simd_lt(job.within * job.within)).select(Words::splat(simd, index as u32), reached);
        }
        if step == job.steps || !reached.simd_eq(NOBODY).any_true() {
            break;
        }
        if step % job.steps_per_action == 0 {
            let slot = (step / job.steps_per_action) as usize;
            actions = Words::from_fn(simd, |lane| sketch.playouts.sequence(playout(lane))[slot].bits());
        }

        let fall = job.gravity * job.step_seconds;
        next[0] = Balls { velocity: drive(simd, job, actions, grounded, &mut facing, balls[0].velocity), ..balls[0] };
        next[0].velocity.y -= EARLY_FALL * fall;
        let footing = travel(simd, sketch, sketch.movers[0].radius, &mut next[0]);
        next[0].velocity.y -= (1.0 - EARLY_FALL) * fall;
        grounded = footing & next[0].velocity.y.simd_lt(FOOTING_RISE);
        for (own, mover) in sketch.movers.iter().enumerate().skip(1) {
            next[own] = balls[own];
            if mover.flocks == 0 {
                next[own].position =
                    balls[own].velocity.mul_add(Floats::splat(simd, job.step_seconds), balls[own].position);
            } else {
                next[own].velocity = steer(simd, sketch, &balls, own);
                travel(simd, sketch, mover.radius, &mut next[own]);
            }
        }
        std::mem::swap(&mut balls, &mut next);
    }
    for (lane, ending) in endings.iter_mut().enumerate() {
        let position = [end.x[lane], end.y[lane], end.z[lane]];
        *ending =
            Ending { position, closest_squared: closest[lane], steps: steps[lane], reached: reached[lane], ..*ending };
    }
}

#[inline(always)]
fn drive<S: Simd>(
    simd: S,
    job: &Job,
    actions: Words<S>,
    grounded: Mask<S>,
    facing: &mut [Floats<S>; 2],
    velocity: Vectors<S>,
) -> Vectors<S> {
    let (zero, [x, z]) = (Floats::splat(simd, 0.0), *facing);
    let sine = (actions & LEFT).simd_ne(0).select(zero + job.turn[1], zero - job.turn[1]);
    let turns = (actions & (LEFT | RIGHT)).simd_ne(0);
    *facing = [turns.select(x.mul_add(job.turn[0], z * sine), x), turns.select(z.mul_sub(job.turn[0], x * sine), z)];
    let speed = (actions & RUN).simd_ne(0).select(zero + job.speed, zero);
    let y = (actions & JUMP).simd_ne(0).select(zero + job.jump_speed, velocity.y);
    Vectors { x: facing[0] * speed, y, z: facing[1] * speed }.or_else(grounded, velocity)
}

/// A vector's level part at unit length, and that part's length.
#[inline(always)]
fn level<S: Simd>(simd: S, vector: Vectors<S>) -> (Vectors<S>, Floats<S>) {
    let length = vector.x.mul_add(vector.x, vector.z * vector.z).sqrt();
    (Vectors { y: Floats::splat(simd, 0.0), ..vector } * length.max(1e-6).recip(), length)
}

#[inline(always)]
fn steer<S: Simd>(simd: S, sketch: &Sketch<'_>, balls: &[Balls<S>], own: usize) -> Vectors<S> {
    let (me, Balls { position, velocity }, zero) = (&sketch.movers[own], balls[own], Floats::splat(simd, 0.0));
    let none = Vectors::splat(simd, Vec3A::ZERO);
    let (mut offsets, mut velocities, mut crowding, mut company) = (none, none, none, zero);
    for (index, (other, mover)) in balls.iter().zip(&sketch.movers).enumerate() {
        if mover.flocks != 0 && index != own {
            let offset = other.position - position;
            let squared = offset.dot(offset);
            let nearness = squared.mul_add(-me.over_neighbour_squared, 1.0).max(0.0);
            offsets = offset.mul_add(nearness, offsets);
            velocities = other.velocity.mul_add(nearness, velocities);
            crowding = offset.mul_add(squared.mul_add(-me.over_separation_squared, 1.0).max(0.0), crowding);
            company += nearness;
        }
    }
    let (share, home) = ((company + 1.0).recip(), Vectors::splat(simd, me.home.into()) - position);
    let (homewards, from_home) = level(simd, home);
    let mut force =
        offsets.mul_add(share * me.cohesion, velocity.mul_add(-company, velocities) * (share * me.alignment));
    force = homewards.mul_add((from_home - me.home_radius).max(0.0), crowding.mul_add(zero - me.separation, force));
    force.y = (home.y - velocity.y).mul_add(HEIGHT_SPRING, force.y);

    let away = position - balls[0].position;
    let mut sees = away.dot(away).simd_lt(me.view_distance * me.view_distance);
    for obstacle in &sketch.obstacles {
        if !sees.any_true() {
            break;
        }
        sees &= !solid::hides(simd, obstacle, position, balls[0].position);
    }
    let away = level(simd, away).0;
    let (aside, approach) = (Vectors { x: -away.z, y: zero, z: away.x }, (-velocity.dot(away)).max(0.0).min(1.0));
    let swerve = velocity.dot(aside).simd_lt(0.0).select(-approach, approach);
    force = aside.mul_add(swerve, away).mul_add(sees.select(zero + 2.0 * me.agility, zero), force);

    let seconds = sketch.job.step_seconds;
    let velocity =
        force.mul_add(((zero + me.agility) / force.dot(force).sqrt().max(1e-9)).min(1.0) * seconds, velocity);
    let ratio = sees.select(zero + me.flee_speed, zero + me.speed) / velocity.dot(velocity).sqrt().max(1e-6);
    velocity * (ratio - 1.0).mul_add((SPEED_RECOVERY * seconds).min(1.0), 1.0)
}

/// Moves balls for one step, sliding along what they meet. Gives those that end with something underfoot.
#[inline(always)]
fn travel<S: Simd>(simd: S, sketch: &Sketch<'_>, radius: f32, balls: &mut Balls<S>) -> Mask<S> {
    let (zero, mut footing) = (Floats::splat(simd, 0.0), Mask::splat(simd, false));
    for _ in 0..sketch.job.substeps {
        balls.position =
            balls.velocity.mul_add(zero + sketch.job.step_seconds / sketch.job.substeps as f32, balls.position);
        footing = Mask::splat(simd, false);
        for obstacle in &sketch.obstacles {
            if let Some((distance, normal)) = solid::contact(simd, obstacle, balls.position, radius + FOOTING_GAP) {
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
