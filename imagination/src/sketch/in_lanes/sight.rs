//! Who sees whom, in sixteen playouts.

use crate::sketch::records::Sketch;
use fearless_simd::{Simd, prelude::*};
use glam::Vec3A;
use mindseye_motion::lanes::{Balls, Spotted, hides};
use mindseye_shaders::lanes::{Floats, Mask, Vectors};

/// Those of `lanes` in which no obstacle stands between two points.
#[inline(always)]
pub fn is_clear<S: Simd>(
    simd: S,
    sketch: &Sketch<'_>,
    mut lanes: Mask<S>,
    from: Vectors<S>,
    to: Vectors<S>,
) -> Mask<S> {
    for obstacle in &sketch.obstacles {
        if !lanes.any_true() {
            break;
        }
        lanes &= !hides(simd, obstacle, from, to);
    }
    lanes
}

/// The nearest mover that the one at `index` heeds and sees.
#[inline(always)]
pub fn spot<S: Simd>(simd: S, sketch: &Sketch<'_>, balls: &[Balls<S>], index: usize) -> Spotted<S> {
    let watcher = &sketch.movers[index];
    let here = balls[index].position;
    let mut spotted = Spotted { offset: Vectors::splat(simd, Vec3A::ZERO), seen: Mask::splat(simd, false) };
    let mut min_squared = Floats::splat(simd, watcher.view_distance * watcher.view_distance);
    for (other, (ball, mover)) in balls.iter().zip(&sketch.movers).enumerate() {
        if mover.groups & watcher.heeds != 0 && other != index {
            let offset = ball.position - here;
            let squared = offset.dot(offset);
            let nearer = is_clear(simd, sketch, squared.simd_lt(min_squared), here, ball.position);
            spotted.offset = offset.or_else(nearer, spotted.offset);
            spotted.seen |= nearer;
            min_squared = nearer.select(squared, min_squared);
        }
    }
    spotted
}
