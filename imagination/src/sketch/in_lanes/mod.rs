//! Sketches on the CPU: each SIMD lane is one playout. The stages have the names of those in `wgsl/sketch/`.

mod judge;
mod measure;
mod sight;
mod step;
mod sweep;
mod travel;
mod worlds;

use super::records::Sketch;
use crate::played::Played;
use fearless_simd::{Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec2;
use judge::Scores;
use mindseye_motion::Motion;
use mindseye_motion::lanes::WIDTH;
use mindseye_shaders::lanes::{Floats, Vectors, Words, set_lanes};
use mindseye_shaders::sketch::Ending;
use mindseye_shaders::{Device, DeviceExt};
use rayon::prelude::*;
use worlds::Worlds;

/// Where the results of up to sixteen playouts go.
struct Results<'a> {
    first_playout: usize,
    endings: &'a mut [Ending],
    /// These two are empty unless they are wanted.
    motions: &'a mut [Motion],
    traces: &'a mut [[f32; 3]],
}

/// Unless it `is_small`, it must be called on one of the device's workers.
pub fn play_in_lanes(device: &Device, sketch: &Sketch<'_>, is_small: bool) -> Played {
    let mut played = sketch.blank();
    let mut motions = played.motions.chunks_mut(WIDTH * sketch.layout.movers);
    let mut traces = played.traces.chunks_mut(WIDTH * sketch.trace_length().max(1));
    let vectors = played.endings.chunks_mut(WIDTH).enumerate().map(|(vector, endings)| Results {
        first_playout: vector * WIDTH,
        endings,
        motions: motions.next().unwrap_or_default(),
        traces: traces.next().unwrap_or_default(),
    });
    let play = |results| dispatch!(device.simd(), simd => play(simd, sketch, results));
    if is_small {
        vectors.for_each(play);
    } else {
        vectors.collect::<Vec<_>>().into_par_iter().for_each(play);
    }
    sketch.finish(played)
}

#[simd]
fn play<S: Simd>(simd: S, sketch: &Sketch<'_>, results: Results<'_>) {
    let job = &sketch.job;
    let count = results.endings.len();
    // Spare lanes repeat the last playout.
    let playouts: [usize; WIDTH] = std::array::from_fn(|lane| results.first_playout + lane.min(count - 1));
    let mut worlds = Worlds::new(simd, sketch, &playouts);
    let last_steps = Words::from_fn(simd, |lane| sketch.trial.steps(playouts[lane]));
    let mut scores = Scores::new(simd, worlds.balls[0].position, last_steps);
    let mut action = worlds.action;
    let mut next_action = 0;

    for moment in 0..=job.steps {
        if job.frames != 0 && moment % job.trace_every == 0 {
            record(&worlds, (moment / job.trace_every) as usize, results.traces);
        }
        let ended = scores.take_in(simd, &worlds);
        if !results.motions.is_empty() {
            for lane in set_lanes(ended).filter(|lane| *lane < count) {
                keep_motions(&worlds, lane, results.motions);
            }
        }
        if scores.are_all_over() {
            break;
        }
        if moment == next_action * job.steps_per_action {
            action = gather_actions(simd, sketch, &playouts, next_action as usize);
            next_action += 1;
        }
        worlds.advance(simd, action);
    }
    for (lane, ending) in results.endings.iter_mut().enumerate() {
        *ending = scores.ending(lane);
    }
}

#[inline(always)]
fn gather_actions<S: Simd>(simd: S, sketch: &Sketch<'_>, playouts: &[usize; WIDTH], index: usize) -> Vectors<S> {
    let sequences = &sketch.trial.sequences;
    let mut controls = [[0.0; WIDTH]; 3];
    for (lane, playout) in playouts.iter().enumerate() {
        [controls[0][lane], controls[1][lane], controls[2][lane]] = sequences.controls(*playout, index);
    }
    let [x, y, z] = &controls;
    Vectors {
        x: Floats::load_array_ref(simd, x),
        y: Floats::load_array_ref(simd, y),
        z: Floats::load_array_ref(simd, z),
    }
}

/// Writes one frame of each lane's trace.
#[inline(always)]
fn record<S: Simd>(worlds: &Worlds<'_, S>, frame: usize, traces: &mut [[f32; 3]]) {
    for (lane, trace) in traces.chunks_mut(worlds.sketch.trace_length()).enumerate() {
        for (place, ball) in trace[frame * worlds.balls.len()..].iter_mut().zip(&worlds.balls) {
            *place = ball.position.lane(lane);
        }
    }
}

#[inline(always)]
fn keep_motions<S: Simd>(worlds: &Worlds<'_, S>, lane: usize, motions: &mut [Motion]) {
    let facing = Vec2::new(worlds.facing.x[lane], worlds.facing.z[lane]);
    let own = &mut motions[lane * worlds.balls.len()..];
    for (mover, (motion, ball)) in own.iter_mut().zip(&worlds.balls).enumerate() {
        *motion = worlds.sketch.motion(mover, ball.position.lane(lane).into(), ball.velocity.lane(lane).into(), facing);
    }
}
