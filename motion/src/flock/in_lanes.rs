//! A flock's step on the CPU. Sixteen neighbours in one row of cells share a vector, and go through the birds around them
//! all together.

use super::step::Step;
use crate::lanes::{Balls, Neighbours, Spotted, WIDTH};
use fearless_simd::{Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;
use glam::{Vec2, Vec3, Vec3Swizzles};
use mindseye_shaders::lanes::{Floats, Vectors};
use mindseye_shaders::sketch::Bird;
use mindseye_shaders::{Device, DeviceExt};
use rayon::prelude::*;
use smallvec::SmallVec;
use std::ops::Range;

/// The next velocities.
pub fn steer(device: &Device, step: &Step<'_>) -> Vec<Vec3> {
    let row_starts: Vec<u32> = step.cells.starts.iter().step_by(step.cells.size.x as usize).copied().collect();
    let vectors_in_row = |row: &[u32]| {
        let end = row[1] as usize;
        (row[0] as usize..end).step_by(WIDTH).map(move |first| first..(first + WIDTH).min(end))
    };
    let vectors: Vec<Range<usize>> = row_starts.windows(2).flat_map(vectors_in_row).collect();
    let fly = |slots: &Range<usize>| dispatch!(device.simd(), simd => fly(simd, step, &step.birds[slots.clone()]));
    let velocities: Vec<[Vec3; WIDTH]> = device.install(|| vectors.par_iter().with_min_len(16).map(fly).collect());
    vectors.iter().zip(&velocities).flat_map(|(slots, lanes)| &lanes[..slots.len()]).copied().collect()
}

/// The runs of slots that hold every bird within reach of one of `birds`.
#[inline(always)]
fn spans_around(step: &Step<'_>, birds: &[Bird]) -> SmallVec<[Range<u32>; 16]> {
    let mut min = Vec2::MAX;
    let mut max = Vec2::MIN;
    for bird in birds {
        let place = Vec3::from(bird.position).xz();
        min = min.min(place - bird.reach);
        max = max.max(place + bird.reach);
    }
    let mut spans = SmallVec::new();
    step.grid.spans(0, min, max, |span| spans.push(span));
    spans
}

#[simd]
fn fly<S: Simd>(simd: S, step: &Step<'_>, birds: &[Bird]) -> [Vec3; WIDTH] {
    // Spare lanes repeat the last bird.
    let bird_in = |lane: usize| &birds[lane.min(birds.len() - 1)];
    let gather = |field: fn(&Bird) -> &[f32]| {
        let [x, y, z] = [0, 1, 2].map(|axis| Floats::from_fn(simd, |lane| field(bird_in(lane))[axis]));
        Vectors { x, y, z }
    };
    let balls = Balls { position: gather(|bird| &bird.position), velocity: gather(|bird| &bird.velocity) };
    let threat = Spotted {
        offset: gather(|bird| &bird.threat) - balls.position,
        seen: Floats::from_fn(simd, |lane| bird_in(lane).threat[3]).simd_gt(0.0),
    };
    let spans = spans_around(step, birds);

    // Each kind that is in the vector has a pass, of which only its own lanes are kept.
    let mut velocities = [Vec3::ZERO; WIDTH];
    for (first, kind) in birds.iter().map(|bird| bird.kind).enumerate() {
        if birds[..first].iter().any(|earlier| earlier.kind == kind) {
            continue;
        }
        let boid = &step.kinds[kind as usize];
        let mut neighbours = Neighbours::new(simd);
        for span in &spans {
            for other in &step.birds[span.start as usize..span.end as usize] {
                let offset = Vectors::splat(simd, other.position.into()) - balls.position;
                neighbours.add(boid, offset, Vectors::splat(simd, other.velocity.into()));
            }
        }
        neighbours.remove_self(balls.velocity);
        let next = neighbours.steer(simd, boid, balls, threat, step.seconds);
        for (lane, bird) in birds.iter().enumerate() {
            if bird.kind == kind {
                velocities[lane] = next.lane(lane).into();
            }
        }
    }
    velocities
}
