//! Where points of a shape lie in a texture.

use crate::cpu::intersect::Placed;
use fearless_simd::{Simd, prelude::*};
use glam::Vec3A;
use mindseye_shaders::lanes::{Floats, Vectors, Words, atan2};
use mindseye_shaders::vision::{BOX, CAPSULE, CYLINDER, ELLIPSOID, MESH, PLANE};
use std::f32::consts::{PI, TAU};

#[derive(Clone, Copy)]
pub struct Chart<S: Simd> {
    pub uv: [Floats<S>; 2],
    /// Of u and v, in the shape's frame. Their signs do not matter.
    pub gradients: [Vectors<S>; 2],
    /// Of a cube.
    pub face: Words<S>,
}

impl<S: Simd> Chart<S> {
    /// OpenGL's cube map.
    #[inline(always)]
    pub fn of_cube(simd: S, direction: Vectors<S>) -> Self {
        let zero = Floats::splat(simd, 0.0);
        let one = Floats::splat(simd, 1.0);
        let size = direction.abs();
        let on_x = size.x.simd_ge(size.y.max(size.z));
        let on_y = !on_x & size.y.simd_ge(size.z);
        let unit = Vectors { x: on_x.select(one, zero), y: on_y.select(one, zero), z: (on_x | on_y).select(zero, one) };
        let along = unit.dot(direction);
        let is_negative = along.simd_lt(0.0);
        let normal = unit * is_negative.select(-one, one);
        let reciprocal = along.abs().max(1e-20).recip();
        let right = Vectors { x: normal.z + unit.y, y: zero, z: -normal.x };
        let down = Vectors { x: zero, y: unit.y - 1.0, z: normal.y };
        let x = right.dot(direction) * reciprocal;
        let y = down.dot(direction) * reciprocal;
        Self {
            uv: [x.mul_add(0.5, 0.5), y.mul_add(0.5, 0.5)],
            gradients: [(right - normal * x) * (reciprocal * 0.5), (down - normal * y) * (reciprocal * 0.5)],
            face: (unit.along(Vec3A::new(0.0, 2.0, 4.0)) + is_negative.select(one, zero)).to_int(),
        }
    }

    /// With u and v each a factor times X and Z, plus an offset.
    #[inline(always)]
    fn flat(simd: S, point: Vectors<S>, factors: [f32; 2], offset: f32) -> Self {
        Self {
            uv: [point.x.mul_add(factors[0], offset), point.z.mul_add(factors[1], offset)],
            gradients: [Vectors::splat(simd, Vec3A::X * factors[0]), Vectors::splat(simd, Vec3A::Z * factors[1])],
            face: Words::splat(simd, 0),
        }
    }

    #[inline(always)]
    fn round(simd: S, shape: u32, point: Vectors<S>, normal: Vectors<S>, half_height: f32) -> Self {
        let zero = Floats::splat(simd, 0.0);
        let level = point.x.mul_add(point.x, point.z * point.z).sqrt().max(1e-6);
        let turns = atan2(-point.z, point.x) / TAU;
        let mut slope = Floats::splat(simd, 0.5 / half_height.max(1e-6));
        let mut v = -point.y * slope + 0.5;
        if shape == ELLIPSOID {
            v = -atan2(point.y, level) / PI + 0.5;
            slope = (level * PI).recip();
        } else if shape == CAPSULE {
            let rise = point.y.abs() - half_height;
            let latitude = atan2(rise, level) * (2.0 / PI);
            v = rise.simd_gt(0.0).select(point.y.simd_gt(0.0).select(-latitude + 1.0, latitude), v);
            slope = rise.simd_gt(0.0).select((level * (PI / 2.0)).recip(), slope);
        }
        let around = Vectors { x: point.z, y: zero, z: -point.x } * (level * level * TAU).recip();
        let gradients = [around, Vectors { x: zero, y: slope, z: zero }];
        let mut chart = Self { uv: [turns - turns.floor(), v], gradients, face: Words::splat(simd, 0) };
        if shape == CYLINDER {
            let is_end = normal.y.abs().simd_gt(0.5);
            let end = Self::flat(simd, point, [0.5, -0.5], 0.5);
            for axis in 0..2 {
                chart.uv[axis] = is_end.select(end.uv[axis], chart.uv[axis]);
                chart.gradients[axis] = end.gradients[axis].or_else(is_end, chart.gradients[axis]);
            }
        }
        chart
    }

    /// For all but a mesh's own coordinates. `point` is from the entity's origin, and `normal` is a unit.
    #[inline(always)]
    pub fn of_shape(simd: S, placed: &Placed<'_>, point: Vectors<S>, normal: Vectors<S>, mapping: Mapping) -> Self {
        let shape = placed.record.shape;
        let half_height = if shape == CAPSULE { f32::from_bits(placed.record.detail) } else { 1.0 };
        let is_in_metres = mapping.is_projected || matches!(shape, PLANE | MESH);
        if !mapping.is_cube && is_in_metres {
            return Self::flat(simd, point, [placed.scale.x, placed.scale.z], 0.0);
        }
        if !mapping.is_cube && shape != BOX {
            return Self::round(simd, shape, point, normal, half_height);
        }
        let scale = match shape {
            _ if is_in_metres => placed.scale,
            BOX => Vec3A::from(placed.record.size).recip(),
            CAPSULE => Vec3A::ONE.with_y((1.0 + half_height).recip()),
            _ => Vec3A::ONE,
        };
        let mut scaled = point.scaled(scale);
        if shape == BOX && !is_in_metres {
            // Rounding would make a picture on a thin board tremble.
            scaled = scaled.clamped(-0.999_999, 0.999_999);
            scaled = scaled + normal - scaled.times(normal.abs());
        }
        let chart = Self::of_cube(simd, scaled);
        Self { gradients: [chart.gradients[0].scaled(scale), chart.gradients[1].scaled(scale)], ..chart }
    }
}

/// How a texture is laid on a shape.
#[derive(Clone, Copy)]
pub struct Mapping {
    pub is_cube: bool,
    pub is_projected: bool,
}
