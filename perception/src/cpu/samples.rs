//! What sixteen rays show in the end.

use fearless_simd::{Simd, prelude::*};
use glam::Vec3A;
use mindseye_shaders::lanes::{Floats, Mask, Vectors, Words};
use mindseye_shaders::vision::NONE;

#[derive(Clone, Copy)]
pub struct Samples<S: Simd> {
    /// From 0 to 255.
    pub color: Vectors<S>,
    /// The rest are of the surface that each ray belongs to. For the sky this is 0.
    pub id: Words<S>,
    pub whole: Words<S>,
    /// The index of its body, or `NONE` for scenery and the sky.
    pub slot: Words<S>,
    pub depth: Floats<S>,
    /// In the eye's frame.
    pub normal: Vectors<S>,
    pub flow: [Floats<S>; 2],
    pub flicker: Floats<S>,
    /// Whether it would hit the sought body if nothing were in the way.
    pub on_sought: Mask<S>,
}

impl<S: Simd> Samples<S> {
    /// Black, at a depth.
    #[inline(always)]
    pub fn of_nothing(simd: S, depth: f32) -> Self {
        let zero = Floats::splat(simd, 0.0);
        Self {
            color: Vectors::splat(simd, Vec3A::ZERO),
            id: Words::splat(simd, 0),
            whole: Words::splat(simd, 0),
            slot: Words::splat(simd, NONE),
            depth: Floats::splat(simd, depth),
            normal: Vectors::splat(simd, Vec3A::ZERO),
            flow: [zero; 2],
            flicker: zero,
            on_sought: Mask::splat(simd, false),
        }
    }
}
