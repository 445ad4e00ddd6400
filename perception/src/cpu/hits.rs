//! What sixteen rays have hit, whatever the shape.

use fearless_simd::{Simd, prelude::*};
use mindseye_shaders::lanes::{Floats, Mask, Vectors, Words};

/// The depth of a miss.
pub const HUGE: f32 = 1e30;

#[derive(Clone, Copy)]
pub struct Hits<S: Simd> {
    pub depth: Floats<S>,
    /// In the shape's frame, at any length, facing the ray.
    pub normal: Vectors<S>,
}

impl<S: Simd> Hits<S> {
    /// Hits at `depth` in the lanes of `is_hit`, and misses in the rest.
    #[inline(always)]
    pub fn new(simd: S, depth: Floats<S>, is_hit: Mask<S>, normal: Vectors<S>) -> Self {
        Self { depth: is_hit.select(depth, Floats::splat(simd, HUGE)), normal }
    }

    /// The lanes in which these hits on the entity `id` hide what was hit before. At one depth, the lower id wins.
    #[inline(always)]
    pub fn hide(&self, id: u32, known_depth: Floats<S>, known_id: Words<S>) -> Mask<S> {
        // Less one, the sky's id of 0 is the highest, and loses every tie.
        let wins_tie = self.depth.simd_eq(known_depth) & (known_id - 1).simd_gt(id - 1);
        self.depth.simd_lt(known_depth) | wins_tie
    }
}

/// Keeps a direction's reciprocal finite.
#[inline(always)]
pub fn off_axis<S: Simd>(simd: S, way: Floats<S>) -> Floats<S> {
    way.abs().simd_lt(1e-18).select(Floats::splat(simd, 1e-18), way)
}
