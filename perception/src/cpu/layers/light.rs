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

/// What a surface's colour is multiplied by, and what its `specular` is.
pub struct Lit<S: Simd> {
    pub diffuse: Vectors<S>,
    pub specular: Vectors<S>,
}

/// Blinn and Phong's model, as in OpenGL. `shadows` have a bit for each source that something keeps from the point.
#[inline(always)]
pub fn light_at<S: Simd>(
    simd: S,
    look: &Look<'_>,
    point: Vectors<S>,
    normal: Vectors<S>,
    finish: &Finish,
    shadows: Words<S>,
) -> Lit<S> {
    let zero = Floats::splat(simd, 0.0);
    let splat = Vectors::<S>::splat;
    let mut lit =
        Lit { diffuse: splat(simd, Vec3A::splat(look.lights.ambience.ambient)), specular: splat(simd, Vec3A::ZERO) };
    let gaze = if look.view.optics.projection == Projection::Orthographic {
        splat(simd, Vec3A::NEG_Z)
    } else {
        point.normalized()
    };
    for (bit, source) in (0..).zip(&look.lights.sources) {
        let mut to_source = splat(simd, -Vec3A::from(source.direction));
        let mut strength = Floats::splat(simd, 1.0);
        if source.flags & vision::DIRECTIONAL == 0 {
            let offset = splat(simd, source.position.into()) - point;
            let distance = offset.dot(offset).max(1e-36).sqrt();
            to_source = offset * distance.recip();
            let cosine = -to_source.along(source.direction.into());
            let falloff = distance.mul_add(source.quadratic, source.linear).mul_add(distance, source.constant);
            if source.exponent > 0.0 {
                strength = power(cosine, source.exponent);
            }
            strength = cosine.simd_ge(source.min_cosine).select(strength / falloff.max(1e-12), zero);
        }
        lit.diffuse = splat(simd, source.ambient.into()).mul_add(strength, lit.diffuse);
        let facing = normal.dot(to_source);
        let direct = (facing.simd_gt(0.0) & (shadows & (1 << bit)).simd_eq(0)).select(strength, zero);
        lit.diffuse = splat(simd, source.diffuse.into()).mul_add(direct * facing, lit.diffuse);
        if finish.specular > 0.0 && source.specular != [0.0; 3] {
            let sheen = power(normal.dot((to_source - gaze).normalized()), finish.shininess);
            lit.specular = splat(simd, source.specular.into()).mul_add(direct * sheen, lit.specular);
        }
    }
    lit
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
