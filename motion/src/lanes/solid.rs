//! [`Solid::contact`] and [`Solid::hides`] for sixteen points at a time.

use crate::bounds::Bounds;
use crate::solid::Solid;
use fearless_simd::{Simd, prelude::*};
use mindseye_shaders::lanes::{Floats, Mask, Vectors};

/// Sixteen [`Contact`](crate::Contact)s.
#[derive(Clone, Copy)]
pub struct Contacts<S: Simd> {
    /// Negative inside the solid.
    pub distance: Floats<S>,
    /// The unit directions that lead away from the solid.
    pub normal: Vectors<S>,
}

/// The lanes for which [`Bounds::meets`] is true.
#[inline(always)]
pub fn meets<S: Simd>(bounds: &Bounds, min: Vectors<S>, max: Vectors<S>) -> Mask<S> {
    let is_above_min = max.x.simd_ge(bounds.min.x) & max.y.simd_ge(bounds.min.y) & max.z.simd_ge(bounds.min.z);
    is_above_min & min.x.simd_le(bounds.max.x) & min.y.simd_le(bounds.max.y) & min.z.simd_le(bounds.max.z)
}

/// The lanes for which [`Solid::may_be_within`] is true.
#[inline(always)]
pub fn may_be_within<S: Simd>(simd: S, solid: &Solid, points: Vectors<S>, distance: f32) -> Mask<S> {
    let point = (points - Vectors::splat(simd, solid.centre)).turned_back(&solid.axes);
    let beyond = point.abs() - Vectors::splat(simd, solid.half);
    beyond.x.max(beyond.y).max(beyond.z).simd_lt(distance + solid.rounding)
}

/// For points at these offsets from the solid's centre.
#[inline(always)]
pub(super) fn contact<S: Simd>(simd: S, solid: &Solid, offsets: Vectors<S>) -> Contacts<S> {
    let Contacts { distance, normal } = local_contact(simd, solid, offsets.turned_back(&solid.axes));
    Contacts { distance, normal: normal.turned(&solid.axes) }
}

/// The same in the solid's own frame.
#[inline(always)]
pub(super) fn local_contact<S: Simd>(simd: S, solid: &Solid, point: Vectors<S>) -> Contacts<S> {
    let zero = Floats::splat(simd, 0.0);
    let one = Floats::splat(simd, 1.0);
    let mut beyond = point.abs() - Vectors::splat(simd, solid.half);
    let mut sideways_x = one.copysign(point.x);
    let mut sideways_z = zero;
    if solid.round {
        let radial = point.x.mul_add(point.x, point.z * point.z).sqrt();
        let over_radial = radial.max(1e-9).recip();
        beyond = Vectors { x: radial - solid.half.x, y: beyond.y, z: Floats::splat(simd, -1e30) };
        sideways_x = radial.simd_gt(1e-9).select(point.x * over_radial, one);
        sideways_z = point.z * over_radial;
    }
    let outside = Vectors { x: beyond.x.max(0.0), y: beyond.y.max(0.0), z: beyond.z.max(0.0) };
    let gap = outside.dot(outside).sqrt();
    let is_outside = gap.simd_gt(1e-9);

    // From inside, the way out is through the nearest face.
    let depth = beyond.x.max(beyond.y).max(beyond.z);
    let on_x = depth.simd_eq(beyond.x);
    let on_y = depth.simd_eq(beyond.y) & !on_x;
    let face = Vectors { x: on_x.select(one, zero), y: on_y.select(one, zero), z: (on_x | on_y).select(zero, one) };

    let share = (outside * gap.max(1e-9).recip()).or_else(is_outside, face);
    let normal = Vectors {
        x: sideways_x * share.x,
        y: share.y.copysign(point.y),
        z: sideways_z.mul_add(share.x, share.z.copysign(point.z)),
    };
    Contacts { distance: is_outside.select(gap, depth) - solid.rounding, normal }
}

/// The lanes in which the solid stands between two points.
#[inline(always)]
pub fn hides<S: Simd>(simd: S, solid: &Solid, from: Vectors<S>, to: Vectors<S>) -> Mask<S> {
    let origin = (from - Vectors::splat(simd, solid.centre)).turned_back(&solid.axes);
    let step = (to - from).turned_back(&solid.axes);
    let half = solid.half + solid.rounding;
    let mut enter = Floats::splat(simd, 0.0);
    let mut leave = Floats::splat(simd, 1.0);
    for (origin, step, half) in [(origin.x, step.x, half.x), (origin.y, step.y, half.y), (origin.z, step.z, half.z)] {
        let rate = step.abs().simd_lt(1e-9).select(Floats::splat(simd, 1e-9), step).recip();
        let middle = -origin * rate;
        let spread = rate.abs() * half;
        enter = enter.max(middle - spread);
        leave = leave.min(middle + spread);
    }
    if solid.round {
        let rate = step.x.mul_add(step.x, step.z * step.z).max(1e-18).recip();
        let nearest = -origin.x.mul_add(step.x, origin.z * step.z) * rate;
        let x = step.x.mul_add(nearest, origin.x);
        let z = step.z.mul_add(nearest, origin.z);
        let spread = ((-x.mul_add(x, z * z) + half.x * half.x).max(0.0) * rate).sqrt();
        enter = enter.max(nearest - spread);
        leave = leave.min(nearest + spread);
    }
    enter.simd_lt(leave)
}
