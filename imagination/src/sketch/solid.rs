//! `Solid::contact` and `Solid::hides` for sixteen points at a time.

use fearless_simd::{Simd, prelude::*};
use mindseye_shaders::lanes::{Floats, Mask, Vectors};
use mindseye_types::Solid;

/// The signed distance, and the way out. `None` if every point is further away than `reach`, as most are.
#[inline(always)]
pub fn contact<S: Simd>(simd: S, solid: &Solid, points: Vectors<S>, reach: f32) -> Option<(Floats<S>, Vectors<S>)> {
    let (zero, one) = (Floats::splat(simd, 0.0), Floats::splat(simd, 1.0));
    let point = (points - Vectors::splat(simd, solid.centre)).turned_back(&solid.axes);
    let mut beyond = point.abs() - Vectors::splat(simd, solid.half);
    if !beyond.x.max(beyond.y).max(beyond.z).simd_lt(reach + solid.rounding).any_true() {
        return None;
    }
    let mut sideways = (one.copysign(point.x), zero);
    if solid.round {
        let radial = point.x.mul_add(point.x, point.z * point.z).sqrt();
        let (off_axis, over_radial) = (radial.simd_gt(1e-9), radial.max(1e-9).recip());
        beyond = Vectors { x: radial - solid.half.x, y: beyond.y, z: Floats::splat(simd, -1e30) };
        sideways = (off_axis.select(point.x * over_radial, one), point.z * over_radial);
    }
    let outside = Vectors { x: beyond.x.max(0.0), y: beyond.y.max(0.0), z: beyond.z.max(0.0) };
    let (gap, depth) = (outside.dot(outside).sqrt(), beyond.x.max(beyond.y).max(beyond.z));
    let on_x = depth.simd_eq(beyond.x);
    let on_y = depth.simd_eq(beyond.y) & !on_x;
    let face = Vectors { x: on_x.select(one, zero), y: on_y.select(one, zero), z: (on_x | on_y).select(zero, one) };
    let is_outside = gap.simd_gt(1e-9);
    let share = (outside * gap.max(1e-9).recip()).or_else(is_outside, face);
    let normal = Vectors {
        x: sideways.0 * share.x,
        y: share.y.copysign(point.y),
        z: sideways.1.mul_add(share.x, share.z.copysign(point.z)),
    };
    Some((is_outside.select(gap, depth) - solid.rounding, normal.turned(&solid.axes)))
}

#[inline(always)]
pub fn hides<S: Simd>(simd: S, solid: &Solid, from: Vectors<S>, to: Vectors<S>) -> Mask<S> {
    let origin = (from - Vectors::splat(simd, solid.centre)).turned_back(&solid.axes);
    let (way, half) = ((to - from).turned_back(&solid.axes), solid.half + solid.rounding);
    let (mut enter, mut leave) = (Floats::splat(simd, 0.0), Floats::splat(simd, 1.0));
    for (origin, way, half) in [(origin.x, way.x, half.x), (origin.y, way.y, half.y), (origin.z, way.z, half.z)] {
        let rate = way.abs().simd_lt(1e-9).select(Floats::splat(simd, 1e-9), way).recip();
        let (middle, spread) = (-origin * rate, rate.abs() * half);
        (enter, leave) = (enter.max(middle - spread), leave.min(middle + spread));
    }
    if solid.round {
        let rate = way.x.mul_add(way.x, way.z * way.z).max(1e-18).recip();
        let nearest = -origin.x.mul_add(way.x, origin.z * way.z) * rate;
        let (x, z) = (way.x.mul_add(nearest, origin.x), way.z.mul_add(nearest, origin.z));
        let spread = ((-x.mul_add(x, z * z) + half.x * half.x).max(0.0) * rate).sqrt();
        (enter, leave) = (enter.max(nearest - spread), leave.min(nearest + spread));
    }
    enter.simd_lt(leave)
}
