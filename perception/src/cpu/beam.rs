//! Sixteen rays of any lens. It is the twin of `wgsl/vision/lens.wgsl`.

use super::cull::Rectangle;
use crate::lens::{Optics, Projection, RayTable};
use fearless_simd::{Simd, prelude::*};
use glam::{Vec2, Vec3A};
use mindseye_shaders::lanes::{self, Floats, LANES, Vectors};

/// Sixteen points of an image.
#[derive(Clone, Copy)]
pub struct Points<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
}

impl<S: Simd> Points<S> {
    /// The centres of a block's pixels, moved by `offset`. Those beyond the image repeat its edge.
    #[inline(always)]
    pub fn of_block(simd: S, optics: &Optics, column: usize, row: usize, offset: Vec2) -> Self {
        let x = Floats::from_fn(simd, |lane| (lane % 4) as f32) + (4 * column) as f32;
        let y = Floats::from_fn(simd, |lane| (lane / 4) as f32) + (4 * row) as f32;
        Self { x: x.min(optics.size.x - 1.0) + (0.5 + offset.x), y: y.min(optics.size.y - 1.0) + (0.5 + offset.y) }
    }
}

#[derive(Clone, Copy)]
pub struct Beam<S: Simd> {
    pub origin: Vectors<S>,
    pub direction: Vectors<S>,
    pub right: Vectors<S>,
    pub down: Vectors<S>,
    /// The pixels under which its candidates are listed.
    pub listed_under: Rectangle,
}

impl<S: Simd> Beam<S> {
    #[inline(always)]
    pub fn through(simd: S, optics: &Optics, points: Points<S>) -> Self {
        if let Some(table) = &optics.table {
            return Self::from_table(simd, optics, table, points);
        }
        let last = optics.size - 1.0;
        let columns = [points.x.reduce_min(), points.x.reduce_max()].map(|x| x.min(last.x) as u16);
        let rows = [points.y.reduce_min(), points.y.reduce_max()].map(|y| y.min(last.y) as u16);
        let pitch = optics.pixel_size;
        let x = (points.x - optics.centre.x) * pitch.x;
        let y = (points.y - optics.centre.y) * -pitch.y;
        let zero = Floats::splat(simd, 0.0);
        let mut beam = Self {
            origin: Vectors::splat(simd, Vec3A::ZERO),
            direction: Vectors { x, y, z: Floats::splat(simd, -1.0) },
            right: Vectors::splat(simd, Vec3A::X * pitch.x),
            down: Vectors::splat(simd, Vec3A::NEG_Y * pitch.y),
            listed_under: Rectangle { columns, rows },
        };
        match optics.projection {
            Projection::Perspective => {}
            Projection::Orthographic => {
                beam.origin = Vectors { x, y, z: zero };
                beam.direction = Vectors::splat(simd, Vec3A::NEG_Z);
            }
            Projection::Panoramic => {
                let (sideways, forwards) = lanes::sin_cos(x);
                let (rise, level) = lanes::sin_cos(y);
                beam.direction = Vectors { x: sideways * level, y: rise, z: -forwards * level };
                beam.right = Vectors { x: forwards, y: zero, z: sideways } * (level * pitch.x);
                beam.down =
                    Vectors { x: rise * sideways, y: -level, z: -rise * forwards }.scaled(Vec3A::splat(pitch.y));
            }
        }
        beam
    }

    #[inline(always)]
    fn from_table(simd: S, optics: &Optics, table: &RayTable, points: Points<S>) -> Self {
        let zero = Vectors::splat(simd, Vec3A::ZERO);
        let mut beam = Self { origin: zero, direction: zero, right: zero, down: zero, listed_under: Rectangle::EMPTY };
        for lane in 0..LANES {
            let point = Vec2::new(points.x[lane], points.y[lane]);
            let pixel = point.min(optics.size - 1.0).as_uvec2();
            let ray = &table.rays[(pixel.y * optics.camera.width + pixel.x) as usize];
            let off_centre = point - pixel.as_vec2() - 0.5;
            let direction = Vec3A::from(ray.direction)
                + off_centre.x * Vec3A::from(ray.right)
                + off_centre.y * Vec3A::from(ray.down);
            [beam.direction.x[lane], beam.direction.y[lane], beam.direction.z[lane]] = direction.into();
            [beam.right.x[lane], beam.right.y[lane], beam.right.z[lane]] = ray.right;
            [beam.down.x[lane], beam.down.y[lane], beam.down.z[lane]] = ray.down;
            let [x, y] = if off_centre == Vec2::ZERO { ray.culling_pixel } else { optics.culling_pixel(direction) };
            beam.listed_under = beam.listed_under.around(Rectangle { columns: [x; 2], rows: [y; 2] });
        }
        if optics.is_panoramic() {
            beam.direction = beam.direction.normalized();
        }
        beam
    }

    #[inline(always)]
    pub fn at(&self, depth: Floats<S>) -> Vectors<S> {
        self.direction.mul_add(depth, self.origin)
    }

    /// The pixels a second by which a velocity moves the points that it meets. See [`spread_at`].
    #[inline(always)]
    pub fn flow(&self, simd: S, velocity: Vectors<S>, spread: Floats<S>) -> [Floats<S>; 2] {
        let across = self.down.cross(self.direction);
        let along = self.direction.cross(self.right);
        let volume = self.right.dot(across) * spread;
        let factor = volume.simd_ne(0.0).select(volume.recip(), Floats::splat(simd, 0.0));
        [velocity.dot(across) * factor, velocity.dot(along) * factor]
    }
}

/// What a beam's `right` and `down` are multiplied by at a depth.
#[inline(always)]
pub fn spread_at<S: Simd>(simd: S, optics: &Optics, depth: Floats<S>) -> Floats<S> {
    if optics.projection == Projection::Orthographic { Floats::splat(simd, 1.0) } else { depth }
}
