//! The sun, the lamps and the sky. Points and directions are in the eye's frame.

use super::chart::Chart;
use super::look::Look;
use super::texture;
use crate::cpu::beam::Beam;
use crate::lens::Projection;
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3A;
use mindseye_shaders::lanes::{Floats, Vectors, Words, power, rgb};
use mindseye_shaders::vision::{self, Finish};

/// A point of a surface, and the light on it so far.
#[derive(Clone, Copy)]
pub struct Lit<S: Simd> {
    point: Vectors<S>,
    normal: Vectors<S>,
    gaze: Vectors<S>,
    /// What the surface's colour is multiplied by.
    pub diffuse: Vectors<S>,
    /// What its `specular` is multiplied by.
    pub specular: Vectors<S>,
}

impl<S: Simd> Lit<S> {
    /// In the ambient light alone.
    #[inline(always)]
    pub fn new(simd: S, look: &Look<'_>, point: Vectors<S>, normal: Vectors<S>) -> Self {
        let is_orthographic = look.view.optics.projection == Projection::Orthographic;
        Self {
            point,
            normal,
            gaze: if is_orthographic { Vectors::splat(simd, Vec3A::NEG_Z) } else { point.normalized() },
            diffuse: Vectors::splat(simd, Vec3A::splat(look.lights.ambience.ambient)),
            specular: Vectors::splat(simd, Vec3A::ZERO),
        }
    }
}

/// Adds each source's light by Blinn and Phong's model, as in OpenGL. `shadows` have a bit for each that something keeps from
/// the points. Each step waits for the last, so the points take each step together.
#[inline(always)]
pub fn shine_on<S: Simd, const N: usize>(
    simd: S,
    look: &Look<'_>,
    points: &mut [Lit<S>; N],
    finish: &Finish,
    shadows: Words<S>,
) {
    let zero = Floats::splat(simd, 0.0);
    let splat = Vectors::<S>::splat;
    for (bit, source) in (0..).zip(&look.lights.sources) {
        let mut to_source = [splat(simd, -Vec3A::from(source.direction)); N];
        let mut strength = [Floats::splat(simd, 1.0); N];
        if source.flags & vision::DIRECTIONAL == 0 {
            let mut cosine = [zero; N];
            for n in 0..N {
                let offset = splat(simd, source.position.into()) - points[n].point;
                let distance = offset.dot(offset).max(1e-36).sqrt();
                let falloff = distance.mul_add(source.quadratic, source.linear).mul_add(distance, source.constant);
                to_source[n] = offset * distance.recip();
                cosine[n] = -to_source[n].along(source.direction.into());
                strength[n] = cosine[n].simd_ge(source.min_cosine).select(falloff.max(1e-12).recip(), zero);
            }
            if source.exponent > 0.0 {
                for (strength, focus) in strength.iter_mut().zip(powers(cosine, source.exponent)) {
                    *strength *= focus;
                }
            }
        }
        let is_unshadowed = (shadows & (1 << bit)).simd_eq(0);
        for (n, lit) in points.iter_mut().enumerate() {
            lit.diffuse = splat(simd, source.ambient.into()).mul_add(strength[n], lit.diffuse);
            let facing = lit.normal.dot(to_source[n]);
            strength[n] = (facing.simd_gt(0.0) & is_unshadowed).select(strength[n], zero);
            lit.diffuse = splat(simd, source.diffuse.into()).mul_add(strength[n] * facing, lit.diffuse);
        }
        if finish.specular > 0.0 && source.specular != [0.0; 3] {
            let mut cosine = [zero; N];
            for (n, lit) in points.iter().enumerate() {
                cosine[n] = lit.normal.dot((to_source[n] - lit.gaze).normalized());
            }
            let sheen = powers(cosine, finish.shininess);
            for (n, lit) in points.iter_mut().enumerate() {
                lit.specular = splat(simd, source.specular.into()).mul_add(strength[n] * sheen[n], lit.specular);
            }
        }
    }
}

/// Cosines to a power. That is most often a small whole number, which takes only a few products.
#[inline(always)]
fn powers<S: Simd, const N: usize>(mut bases: [Floats<S>; N], exponent: f32) -> [Floats<S>; N] {
    let whole = exponent as u8;
    if whole == 0 || f32::from(whole) != exponent {
        for base in &mut bases {
            *base = power(*base, exponent);
        }
        return bases;
    }
    // The floors keep the products from becoming subnormal, which is slow.
    for base in &mut bases {
        *base = base.max(1e-9);
    }
    let mut products = bases;
    for bit in (0..whole.ilog2()).rev() {
        for (product, base) in products.iter_mut().zip(bases) {
            let square = *product * *product;
            *product = if whole >> bit & 1 == 1 { square * base } else { square }.max(1e-9);
        }
    }
    products
}

/// From 0 to 255.
#[simd]
pub fn sky_along<S: Simd>(simd: S, look: &Look<'_>, beam: &Beam<S>) -> Vectors<S> {
    let view = look.view;
    let ambience = &look.lights.ambience;
    let direction = beam.direction.turned(&view.to_world);
    if let Some(skybox) = view.scene.palette.textures.get(ambience.skybox as usize) {
        let spread = if view.optics.projection == Projection::Orthographic { 0.0 } else { 1.0 / look.samples as f32 };
        let turn = view.to_world * spread;
        let steps = [beam.right.turned(&turn), beam.down.turned(&turn)];
        return texture::sample(simd, skybox, &Chart::of_cube(simd, direction), &steps).color;
    }
    let rise = direction.normalized().y;
    let horizon = Vectors::splat(simd, rgb(ambience.horizon));
    let pole = Vectors::splat(simd, rgb(ambience.zenith))
        .or_else(rise.simd_gt(0.0), Vectors::splat(simd, rgb(ambience.nadir)));
    (pole - horizon).mul_add(rise.abs(), horizon)
}
