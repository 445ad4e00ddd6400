//! Sketches on the CPU: each SIMD lane is one playout. The stages have the names of those in `wgsl/sketch/play.wgsl`.

use super::Sketch;
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3A;
use mindseye_motion::action_bits;
use mindseye_motion::lanes::{Balls, Contacts, Neighbours, Spotted, contact, hides, level};
use mindseye_shaders::lanes::{Floats, Mask, Vectors, Words};
use mindseye_shaders::sketch::{
    AIM, BROKEN, DRIFTS, EARLY_FALL, Ending, FLOCKS, FOLLOWS, FOOTING_GAP, FOOTING_RISE, FOOTING_SLOPE, FOUL, FOULED,
    GUIDE, JUMP, Job, LARGEST, LEFT, Mover, NOBODY, NOWHERE, RIGHT, RUN, Term,
};

/// Plays out the sequences from `first` on, one for each of `endings`. `traces` are shaped (playouts, frames, movers).
#[simd]
pub fn play<S: Simd>(simd: S, sketch: &Sketch<'_>, first: usize, endings: &mut [Ending], traces: &mut [[f32; 3]]) {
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
    let (zero, last_step) =
        (Floats::splat(simd, 0.0), Words::from_fn(simd, |lane| sketch.playouts.steps(playout(lane))));
    let (mut closest, mut cost, mut reached) = (zero + NOWHERE, zero, Words::splat(simd, NOBODY));
    let (mut steps, mut actions, mut end) = (Words::splat(simd, 0), Words::splat(simd, 0), balls[0].position);
    let mut open = Mask::splat(simd, true);

    for step in 0..=job.steps {
        if job.frames != 0 && step % job.trace_every == 0 {
            for (lane, trace) in traces.chunks_mut(sketch.trace_length()).enumerate() {
                let frame = &mut trace[(step / job.trace_every) as usize * balls.len()..];
                frame.iter_mut().zip(&balls).for_each(|(place, ball)| *place = ball.position.lane(lane));
            }
        }
        let mut in_range = open;
        for Balls { position, .. } in &balls {
            let Vectors { x, y, z } = position.abs();
            in_range &= x.simd_le(LARGEST) & y.simd_le(LARGEST) & z.simd_le(LARGEST);
        }
        let (distance, cost_per_second, witness) = judge(simd, sketch, &balls);
        reached = in_range.select(witness, open.select(Words::splat(simd, BROKEN), reached));
        (steps, end) = (in_range.select(Words::splat(simd, step), steps), balls[0].position.or_else(in_range, end));
        closest = in_range.select(closest.min(distance), closest);
        open &= reached.simd_eq(NOBODY) & last_step.simd_ne(step);
        if !open.any_true() {
            break;
        }
        cost += open.select(cost_per_second * job.step_seconds, zero);
        if step % job.steps_per_action == 0 {
            let action =
                |lane| sketch.playouts.sequences.get(playout(lane)).get((step / job.steps_per_action) as usize);
            actions = Words::from_fn(simd, |lane| action(lane).map_or(0, |action| action_bits(*action)));
        }

        let fall = job.gravity * job.step_seconds;
        next[0] = Balls { velocity: drive(simd, job, actions, grounded, &mut facing, balls[0].velocity), ..balls[0] };
        next[0].velocity.y -= EARLY_FALL * fall;
        let footing = travel(simd, sketch, sketch.movers[0].radius, &mut next[0]);
        next[0].velocity.y -= (1.0 - EARLY_FALL) * fall;
        grounded = footing & next[0].velocity.y.simd_lt(FOOTING_RISE);
        for (own, mover) in sketch.movers.iter().enumerate().skip(1) {
            next[own] = balls[own];
            if mover.model == FOLLOWS {
                next[own].velocity =
                    Vectors::splat(simd, sketch.tracks[(mover.heeds * job.steps + step) as usize].into());
            }
            if matches!(mover.model, DRIFTS | FOLLOWS) {
                next[own].position = next[own].velocity.mul_add(zero + job.step_seconds, balls[own].position);
                continue;
            }
            let spotted = spot(simd, sketch, &balls, own);
            next[own].velocity = match mover.model {
                FLOCKS => steer(simd, sketch, &balls, own, spotted),
                _ => pursue(simd, mover, balls[own], spotted, job.step_seconds),
            };
            travel(simd, sketch, mover.radius, &mut next[own]);
        }
        std::mem::swap(&mut balls, &mut next);
    }
    for (lane, ending) in endings.iter_mut().enumerate() {
        let (position, closest, cost) = (end.lane(lane), closest[lane], cost[lane]);
        *ending = Ending { position, closest, cost, steps: steps[lane], reached: reached[lane], ..*ending };
    }
}

/// Those of `lanes` in which no obstacle stands between two points.
#[inline(always)]
fn is_clear<S: Simd>(simd: S, sketch: &Sketch<'_>, mut lanes: Mask<S>, from: Vectors<S>, to: Vectors<S>) -> Mask<S> {
    for obstacle in &sketch.obstacles {
        if !lanes.any_true() {
            break;
        }
        lanes &= !hides(simd, obstacle, from, to);
    }
    lanes
}

/// The least distance between a term's movers, if it has any, and the one that best meets it.
#[inline(always)]
fn measure<S: Simd>(simd: S, sketch: &Sketch<'_>, balls: &[Balls<S>], term: &Term) -> (Option<Floats<S>>, Words<S>) {
    let members = |groups: u32| (0..balls.len()).filter(move |index| sketch.movers[*index].groups & groups != 0);
    let (mut least, mut best) = (Floats::splat(simd, NOWHERE), Floats::splat(simd, term.within * term.within));
    let (mut witness, mut has_pair) = (Words::splat(simd, NOBODY), false);
    for other in members(term.to) {
        for own in members(term.what).filter(|own| *own != other) {
            let offset = balls[own].position - balls[other].position;
            let squared = offset.dot(offset);
            let mut better = squared.simd_lt(best);
            if term.in_sight != 0 {
                better = is_clear(simd, sketch, better, balls[own].position, balls[other].position);
            }
            (least, best, has_pair) = (least.min(squared), better.select(squared, best), true);
            witness = better.select(Words::splat(simd, own as u32), witness);
        }
    }
    (has_pair.then_some(least.sqrt()), witness)
}

/// How far a moment is from the aim, what a second of it costs, and its [`Ending::reached`].
#[inline(always)]
fn judge<S: Simd>(simd: S, sketch: &Sketch<'_>, balls: &[Balls<S>]) -> (Floats<S>, Floats<S>, Words<S>) {
    let zero = Floats::splat(simd, 0.0);
    let (mut distance, mut cost, mut reached) = (zero, zero, Words::splat(simd, NOBODY));
    for term in &sketch.terms {
        let (gap, witness) = measure(simd, sketch, balls, term);
        match term.role {
            AIM => (distance, reached) = (gap.unwrap_or(zero + NOWHERE), witness),
            FOUL => reached = witness.simd_ne(NOBODY).select(Words::splat(simd, FOULED), reached),
            GUIDE => distance += gap.unwrap_or(zero) * term.weight,
            _ => cost += witness.simd_ne(NOBODY).select(zero + term.weight, zero),
        }
    }
    (distance, cost, reached)
}

/// The way to the nearest mover that one heeds and sees, and the lanes in which there is one.
#[inline(always)]
fn spot<S: Simd>(simd: S, sketch: &Sketch<'_>, balls: &[Balls<S>], own: usize) -> (Vectors<S>, Mask<S>) {
    let (me, here) = (&sketch.movers[own], balls[own].position);
    let (mut way, mut sees) = (Vectors::splat(simd, Vec3A::ZERO), Mask::splat(simd, false));
    let mut least = Floats::splat(simd, me.view_distance * me.view_distance);
    for (index, (other, mover)) in balls.iter().zip(&sketch.movers).enumerate() {
        if mover.groups & me.heeds != 0 && index != own {
            let offset = other.position - here;
            let nearer = is_clear(simd, sketch, offset.dot(offset).simd_lt(least), here, other.position);
            (way, least, sees) = (offset.or_else(nearer, way), nearer.select(offset.dot(offset), least), sees | nearer);
        }
    }
    (way, sees)
}

#[inline(always)]
fn pursue<S: Simd>(simd: S, me: &Mover, own: Balls<S>, (way, sees): (Vectors<S>, Mask<S>), seconds: f32) -> Vectors<S> {
    let change = level(simd, way).0 * Floats::splat(simd, me.speed) - own.velocity;
    let share = (Floats::splat(simd, me.agility * seconds) / change.dot(change).sqrt().max(1e-9)).min(1.0);
    change.mul_add(share, own.velocity).or_else(sees, own.velocity)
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

#[inline(always)]
fn steer<S: Simd>(
    simd: S,
    sketch: &Sketch<'_>,
    balls: &[Balls<S>],
    own: usize,
    threat: (Vectors<S>, Mask<S>),
) -> Vectors<S> {
    let (me, mut company) = (&sketch.movers[own], Neighbours::new(simd));
    for (index, (other, mover)) in balls.iter().zip(&sketch.movers).enumerate() {
        if mover.model == FLOCKS && index != own {
            company.add(me, other.position - balls[own].position, other.velocity);
        }
    }
    company.steer(simd, me, balls[own], Spotted { offset: threat.0, seen: threat.1 }, sketch.job.step_seconds)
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
