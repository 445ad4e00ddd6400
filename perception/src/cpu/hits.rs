//! What sixteen rays have hit, whatever the shape.

use fearless_simd::{Simd, prelude::*};
use mindseye_shaders::lanes::{Floats, Mask, Vectors, Words};
use mindseye_shaders::vision::{FLUSH, NONE};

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

    /// The lanes in which these hits on the entity `id` hide what was hit before. Of two that are flush, the lower id wins.
    #[inline(always)]
    pub fn hide(&self, id: u32, known_depth: Floats<S>, known_id: Words<S>) -> Mask<S> {
        // Less one, the sky's id of 0 is the highest, and loses every tie.
        is_before(self.depth, known_depth, (known_id - 1).simd_gt(id - 1))
    }
}

/// Whether a depth lies before a known one, or is flush with it and `wins_tie`.
#[inline(always)]
pub fn is_before<S: Simd>(depth: Floats<S>, known: Floats<S>, wins_tie: Mask<S>) -> Mask<S> {
    depth.simd_lt(known * (1.0 - FLUSH)) | (wins_tie & depth.simd_lt(known * (1.0 + FLUSH)))
}

/// The part of some rays in which an entity is looked for. `Ray` in `wgsl/vision/intersect.wgsl` says more.
#[derive(Clone, Copy)]
pub struct Span<S: Simd> {
    pub near: Floats<S>,
    /// What has this rank or a higher one may lie just before `near`.
    pub next_rank: Words<S>,
    /// A mesh is searched only as far as what is flush with this.
    pub limit: Floats<S>,
    /// 1 for rays that run the way that sight or light does, −1 for those that run against it, and 0 to cull no back face.
    pub sense: f32,
}

impl<S: Simd> Span<S> {
    /// It culls no back face.
    #[inline(always)]
    pub fn new(simd: S, near: f32, limit: Floats<S>) -> Self {
        Self { near: Floats::splat(simd, near), next_rank: Words::splat(simd, NONE), limit, sense: 0.0 }
    }

    /// The least depth for what has this rank. A primitive's is 0.
    #[inline(always)]
    pub fn near_for(&self, rank: u32) -> Floats<S> {
        self.next_rank.simd_le(rank).select(self.near * (1.0 - 2.0 * FLUSH), self.near)
    }
}

/// Keeps a direction's reciprocal finite.
#[inline(always)]
pub fn off_axis<S: Simd>(simd: S, way: Floats<S>) -> Floats<S> {
    way.abs().simd_lt(1e-18).select(Floats::splat(simd, 1e-18), way)
}
