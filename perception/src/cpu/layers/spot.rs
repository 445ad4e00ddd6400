//! Where sixteen rays have met one part of a mesh, and what its triangles have there.

use super::chart::Chart;
use super::texture::Rgba;
use fearless_simd::{Simd, prelude::*};
use glam::Vec3A;
use mindseye_shaders::lanes::{self, Floats, LANES, Mask, Vectors, Words, power};
use mindseye_world::layout::{Arrays, Shading, Triangle};
use std::mem::offset_of;

const WORD: usize = size_of::<u32>();

/// It is in the mesh's frame.
pub struct MeshSpot<S: Simd> {
    pub corners: [Vectors<S>; 3],
    pub weights: [Floats<S>; 3],
    pub rank: Words<S>,
    /// Those of the second and third weights.
    gradients: [Vectors<S>; 2],
    /// Each word of the lanes' [`Shading`]s.
    words: [Words<S>; LANES],
    /// The first lane's. Its material and whether it has `uvs` hold for all.
    pub shading: Shading,
}

/// What a mesh without shadings has in their place.
#[inline(always)]
fn flat_shading(triangle: &Triangle) -> Shading {
    Shading { colors: [triangle.color | 0xff << 24; 3], ..bytemuck::Zeroable::zeroed() }
}

#[cold]
fn padded(triangle: &Triangle) -> [u32; LANES] {
    let mut words = [0; LANES];
    words[..size_of::<Triangle>() / WORD].copy_from_slice(bytemuck::cast_slice(std::slice::from_ref(triangle)));
    words
}

#[inline(always)]
fn to_linear<S: Simd>(shown: Floats<S>) -> Floats<S> {
    let shown = shown / 255.0;
    shown.simd_le(0.04045).select(shown / 12.92, power((shown + 0.055) / 1.055, 2.4))
}

#[inline(always)]
fn to_srgb<S: Simd>(linear: Floats<S>) -> Floats<S> {
    linear.simd_le(0.003_130_8).select(linear * 12.92, power(linear, 1.0 / 2.4).mul_add(1.055, -0.055)) * 255.0
}

impl<S: Simd> MeshSpot<S> {
    #[inline(always)]
    pub fn new(simd: S, mesh: &Arrays<'_>, indices: Words<S>, point: Vectors<S>) -> Self {
        let shading_of =
            |index: usize| mesh.shadings.get(index).copied().unwrap_or_else(|| flat_shading(&mesh.triangles[index]));
        let mut triangles = [Words::splat(simd, 0); LANES];
        let mut shadings = [Words::splat(simd, 0); LANES];
        for (lane, index) in indices.to_array().into_iter().enumerate() {
            let index = index as usize;
            // Whole vectors are loaded where they lie: one that was just pieced together would stall the processor.
            triangles[lane] = match bytemuck::cast_slice(&mesh.triangles[index..]).first_chunk() {
                Some(words) => Words::load_array_ref(simd, words),
                None => Words::load_array(simd, padded(&mesh.triangles[index])),
            };
            shadings[lane] = match mesh.shadings.get(index) {
                Some(shading) => Words::load_array_ref(simd, bytemuck::cast_ref(shading)),
                None => Words::load_array(simd, bytemuck::cast(shading_of(index))),
            };
        }
        let words = lanes::transpose(triangles);
        let mut corners = [point; 3];
        for (corner, words) in corners.iter_mut().zip(words.chunks(4)) {
            *corner = Vectors {
                x: Floats::from_bits(words[0]),
                y: Floats::from_bits(words[1]),
                z: Floats::from_bits(words[2]),
            };
        }
        let [a, b, c] = corners;
        let normal = (b - a).cross(c - a);
        let scaled = normal * normal.dot(normal).max(1e-36).recip();
        let gradients = [(c - a).cross(scaled), scaled.cross(b - a)];
        let second = (point - a).dot(gradients[0]).max(0.0).min(1.0);
        let third = (point - a).dot(gradients[1]).max(0.0).min(1.0);
        let first = (-second - third + 1.0).max(0.0);
        let share = (first + second + third).recip();
        let weights = [first * share, second * share, third * share];
        Self {
            corners,
            weights,
            rank: words[offset_of!(Triangle, rank) / WORD],
            gradients,
            words: lanes::transpose(shadings),
            shading: shading_of(indices[0] as usize),
        }
    }

    #[inline(always)]
    pub fn color(&self, simd: S) -> Rgba<S> {
        let colors = &self.words[offset_of!(Shading, colors) / WORD..][..3];
        let mut blend = Rgba::grey(simd, 0.0);
        for (color, weight) in colors.iter().zip(self.weights) {
            blend.add(*color, weight);
        }
        let is_linear = self.words[offset_of!(Shading, blends_linearly) / WORD].simd_ne(0);
        if is_linear.any_true() {
            let mut sum = Vectors::splat(simd, Vec3A::ZERO);
            for (color, weight) in colors.iter().zip(self.weights) {
                let Vectors { x, y, z } = lanes::unpack(*color);
                sum = Vectors { x: to_linear(x), y: to_linear(y), z: to_linear(z) }.mul_add(weight, sum);
            }
            blend.color =
                Vectors { x: to_srgb(sum.x), y: to_srgb(sum.y), z: to_srgb(sum.z) }.or_else(is_linear, blend.color);
        }
        blend
    }

    #[inline(always)]
    fn unpacked_normal(&self, corner: usize) -> Vectors<S> {
        let word = self.words[offset_of!(Shading, normals) / WORD + corner];
        let mut axes = [self.weights[0]; 3];
        for (axis, shift) in axes.iter_mut().zip([0, 10, 20]) {
            *axis = ((word >> shift) & 1023).cast_signed().to_float::<Floats<S>>() - 512.0;
        }
        Vectors { x: axes[0], y: axes[1], z: axes[2] }
    }

    /// At any length, and on the side of `flat`. It is a corner's, or else the blend of all three.
    #[inline(always)]
    pub fn normal(&self, simd: S, corner: Option<usize>, flat: Vectors<S>) -> Vectors<S> {
        if self.shading.normals[0] == 0 {
            return flat;
        }
        let [a, b, c] = self.weights;
        let blend = match corner {
            Some(corner) => self.unpacked_normal(corner),
            None => self.unpacked_normal(0) * a + self.unpacked_normal(1) * b + self.unpacked_normal(2) * c,
        };
        let is_usable: Mask<S> = blend.dot(blend).simd_gt(1.0);
        (blend * Floats::splat(simd, 1.0).copysign(blend.dot(flat))).or_else(is_usable, flat)
    }

    /// By the triangles' own `uvs`.
    #[inline(always)]
    pub fn chart(&self, simd: S) -> Chart<S> {
        let mut chart = Chart { uv: [self.weights[0]; 2], gradients: self.gradients, face: Words::splat(simd, 0) };
        for axis in 0..2 {
            let words = &self.words[offset_of!(Shading, uvs) / WORD + axis..];
            let first = Floats::from_bits(words[0]);
            let to_second = Floats::from_bits(words[2]) - first;
            let to_third = Floats::from_bits(words[4]) - first;
            chart.uv[axis] = to_second.mul_add(self.weights[1], to_third.mul_add(self.weights[2], first));
            chart.gradients[axis] = self.gradients[0] * to_second + self.gradients[1] * to_third;
        }
        chart
    }
}
