//! Sketches on the CPU: each SIMD lane is one playout. The stages have the names of those in `wgsl/sketch/play.wgsl`.

mod judge;
mod sight;
mod step;

use super::records::Sketch;
use crate::outcome::Outcome;
use fearless_simd::{Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;
use judge::Scores;
use mindseye_motion::action_bits;
use mindseye_motion::lanes::{Balls, WIDTH};
use mindseye_shaders::lanes::{Floats, Vectors, Words};
use mindseye_shaders::sketch::Ending;
use mindseye_shaders::{Device, DeviceExt};
use rayon::prelude::*;
use step::Worlds;

pub fn run(device: &Device, sketches: &[Sketch<'_>]) -> Vec<Vec<Outcome>> {
    device.install(|| sketches.par_iter().map(|sketch| run_one(device, sketch)).collect())
}

fn run_one(device: &Device, sketch: &Sketch<'_>) -> Vec<Outcome> {
    let mut endings = vec![Ending::default(); sketch.playouts.count()];
    // Without a trace each vector still gets a piece, so that the two lists pair up.
    let trace_length = sketch.trace_length().max(1);
    let mut traces = vec![[0.0; 3]; endings.len() * trace_length];
    let vectors = endings.par_chunks_mut(WIDTH).zip(traces.par_chunks_mut(WIDTH * trace_length));
    vectors.enumerate().for_each(|(vector, (endings, traces))| {
        dispatch!(device.simd(), simd => play(simd, sketch, vector * WIDTH, endings, traces));
    });
    sketch.outcomes(0, &endings, &traces).collect()
}

/// Plays out the sequences from `first` on, one for each of `endings`. `traces` are shaped (playouts, frames, movers).
#[simd]
fn play<S: Simd>(simd: S, sketch: &Sketch<'_>, first: usize, endings: &mut [Ending], traces: &mut [[f32; 3]]) {
    let job = &sketch.job;
    // Spare lanes repeat the last playout.
    let playouts: [usize; WIDTH] = std::array::from_fn(|lane| first + lane.min(endings.len() - 1));
    let last_steps = Words::from_fn(simd, |lane| sketch.playouts.steps(playouts[lane]));
    let mut worlds = Worlds::new(simd, job, starting_balls(simd, sketch, &playouts));
    let mut scores = Scores::new(simd, worlds.balls[0].position, last_steps);
    let mut actions = Words::splat(simd, 0);

    for step in 0..=job.steps {
        if job.frames != 0 && step % job.trace_every == 0 {
            record(sketch, &worlds.balls, (step / job.trace_every) as usize, traces);
        }
        if !scores.take_in(simd, sketch, &worlds.balls, step) {
            break;
        }
        if step % job.steps_per_action == 0 {
            let index = (step / job.steps_per_action) as usize;
            let action_in = |lane: usize| sketch.playouts.sequences.get(playouts[lane]).get(index).copied();
            actions = Words::from_fn(simd, |lane| action_in(lane).map_or(0, action_bits));
        }
        worlds.advance(simd, sketch, actions, step);
    }
    for (lane, ending) in endings.iter_mut().enumerate() {
        *ending = scores.ending(lane);
    }
}

#[inline(always)]
fn starting_balls<S: Simd>(simd: S, sketch: &Sketch<'_>, playouts: &[usize; WIDTH]) -> Vec<Balls<S>> {
    let mut balls = Vec::with_capacity(sketch.movers.len());
    for (index, mover) in sketch.movers.iter().enumerate() {
        let velocities = playouts.map(|playout| sketch.starting_velocity(playout, index));
        let velocity = Vectors {
            x: Floats::from_fn(simd, |lane| velocities[lane][0]),
            y: Floats::from_fn(simd, |lane| velocities[lane][1]),
            z: Floats::from_fn(simd, |lane| velocities[lane][2]),
        };
        balls.push(Balls { position: Vectors::splat(simd, mover.position.into()), velocity });
    }
    balls
}

/// Writes one frame of each lane's trace.
#[inline(always)]
fn record<S: Simd>(sketch: &Sketch<'_>, balls: &[Balls<S>], frame: usize, traces: &mut [[f32; 3]]) {
    for (lane, trace) in traces.chunks_mut(sketch.trace_length()).enumerate() {
        for (place, ball) in trace[frame * balls.len()..].iter_mut().zip(balls) {
            *place = ball.position.lane(lane);
        }
    }
}
