//! Where sixteen rays from one origin enter a shape. `wgsl/vision/intersect.wgsl` explains the formulas.

use super::mesh::{self, Traversal};
use crate::scene::Scene;
use fearless_simd::{Simd, prelude::*};
use glam::{Mat3A, Quat, Vec3A};
use mindseye_shaders::lanes::{Floats, Mask, Vectors};
use mindseye_shaders::vision::{self, Record};
use mindseye_world::MeshLayout;

/// The depth of a miss.
pub const HUGE: f32 = 1e30;

#[derive(Clone, Copy)]
pub struct Hits<S: Simd> {
    pub depth: Floats<S>,
    /// In the shape's frame, at any length, facing the ray.
    pub normal: Vectors<S>,
}

/// A record as seen from one origin.
pub struct Placed<'a> {
    pub record: &'a Record,
    /// Turns the rays' frame into the shape's own, scale included.
    pub to_shape: Mat3A,
    /// The rays' origin in the shape's frame.
    pub origin: Vec3A,
    /// Metres in one unit of the shape's frame.
    pub scale: Vec3A,
}

impl<'a> Placed<'a> {
    #[inline(always)]
    pub fn new(record: &'a Record, position: Vec3A, to_world: &Mat3A) -> Self {
        let scale =
            if matches!(record.shape, vision::ELLIPSOID | vision::MESH) { record.size.into() } else { Vec3A::ONE };
        let (unturn, shrink) = (Mat3A::from_quat(Quat::from_array(record.rotation).conjugate()), scale.recip());
        let turn = unturn * *to_world;
        let to_shape = Mat3A::from_cols(turn.x_axis * shrink, turn.y_axis * shrink, turn.z_axis * shrink);
        Self { record, to_shape, origin: unturn * (position - Vec3A::from(record.centre)) * shrink, scale }
    }

    /// A mesh is searched from `near` to `limit`, and leaves the triangles that it hit in `traversal`.
    #[inline(always)]
    pub fn intersect<S: Simd>(
        &self,
        simd: S,
        scene: &Scene,
        rays: Vectors<S>,
        (near, limit): (f32, Floats<S>),
        traversal: &mut Traversal,
    ) -> Hits<S> {
        let (origin, rays) = (Vectors::splat(simd, self.origin), rays.turned(&self.to_shape));
        let [radius, half_height, _] = self.record.size;
        match self.record.shape {
            vision::BOX => cuboid(simd, origin, rays, self.record.size),
            vision::ELLIPSOID => sphere(simd, origin, rays, 1.0),
            vision::CAPSULE => capsule(simd, origin, rays, radius, half_height),
            vision::CYLINDER => cylinder(simd, origin, rays, radius, half_height),
            vision::PLANE => {
                let normal = Vectors::splat(simd, Vec3A::Y * if self.origin.y > 0.0 { 1.0 } else { -1.0 });
                Hits { depth: -origin.y / off_axis(simd, rays.y), normal }
            }
            _ => {
                let arrays = scene.meshes[self.record.mesh as usize].layout();
                mesh::intersect(simd, &arrays, self.origin, rays, near, limit, traversal)
            }
        }
    }
}

/// Keeps a direction's reciprocal finite.
#[inline(always)]
pub fn off_axis<S: Simd>(simd: S, way: Floats<S>) -> Floats<S> {
    way.abs().simd_lt(1e-18).select(Floats::splat(simd, 1e-18), way)
}

#[inline(always)]
fn hits<S: Simd>(simd: S, depth: Floats<S>, is_hit: Mask<S>, normal: Vectors<S>) -> Hits<S> {
    Hits { depth: is_hit.select(depth, Floats::splat(simd, HUGE)), normal }
}

/// The depths at which rays enter and leave a slab about the origin, and the side on which they enter.
#[inline(always)]
fn slab<S: Simd>(simd: S, origin: Floats<S>, way: Floats<S>, half: f32) -> [Floats<S>; 3] {
    let way = off_axis(simd, way);
    let (ahead, rate) = (Floats::splat(simd, half).copysign(way), way.recip());
    [(-ahead - origin) * rate, (ahead - origin) * rate, Floats::splat(simd, 1.0).copysign(-way)]
}

#[inline(always)]
fn cuboid<S: Simd>(simd: S, origin: Vectors<S>, rays: Vectors<S>, half: [f32; 3]) -> Hits<S> {
    let [x, y, z] = [
        slab(simd, origin.x, rays.x, half[0]),
        slab(simd, origin.y, rays.y, half[1]),
        slab(simd, origin.z, rays.z, half[2]),
    ];
    let entry = x[0].max(y[0]).max(z[0]);
    let (on_x, zero) = (entry.simd_eq(x[0]), Floats::splat(simd, 0.0));
    let on_y = entry.simd_eq(y[0]) & !on_x;
    let normal =
        Vectors { x: on_x.select(x[2], zero), y: on_y.select(y[2], zero), z: (on_x | on_y).select(zero, z[2]) };
    hits(simd, entry, entry.simd_le(x[1].min(y[1]).min(z[1])), normal)
}

#[inline(always)]
fn sphere<S: Simd>(simd: S, origin: Vectors<S>, rays: Vectors<S>, radius: f32) -> Hits<S> {
    let rate = rays.dot(rays).max(1e-24).recip();
    let closest = -origin.dot(rays) * rate;
    let miss = rays.mul_add(closest, origin);
    let slack = -miss.dot(miss) + radius * radius;
    let entry = closest - (slack.max(0.0) * rate).sqrt();
    hits(simd, entry, slack.simd_ge(0.0), rays.mul_add(entry, origin))
}

/// Where rays enter and leave the endless tube about Y, and whether they do.
#[inline(always)]
fn tube<S: Simd>(origin: Vectors<S>, rays: Vectors<S>, radius: f32) -> (Floats<S>, Floats<S>, Mask<S>) {
    let rate = rays.x.mul_add(rays.x, rays.z * rays.z).max(1e-24).recip();
    let closest = -origin.x.mul_add(rays.x, origin.z * rays.z) * rate;
    let (x, z) = (rays.x.mul_add(closest, origin.x), rays.z.mul_add(closest, origin.z));
    let slack = -x.mul_add(x, z * z) + radius * radius;
    let within = (slack.max(0.0) * rate).min(1e36).sqrt();
    (closest - within, closest + within, slack.simd_ge(0.0))
}

#[inline(always)]
fn capsule<S: Simd>(simd: S, origin: Vectors<S>, rays: Vectors<S>, radius: f32, half_height: f32) -> Hits<S> {
    let height = rays.y.mul_add(tube(origin, rays, radius).0, origin.y).max(-half_height).min(half_height);
    sphere(simd, Vectors { y: origin.y - height, ..origin }, rays, radius)
}

#[inline(always)]
fn cylinder<S: Simd>(simd: S, origin: Vectors<S>, rays: Vectors<S>, radius: f32, half_height: f32) -> Hits<S> {
    let (wall_entry, wall_exit, meets_wall) = tube(origin, rays, radius);
    let [cap_entry, cap_exit, side] = slab(simd, origin.y, rays.y, half_height);
    let (entry, zero) = (wall_entry.max(cap_entry), Floats::splat(simd, 0.0));
    let on_wall = Vectors { y: zero, ..rays.mul_add(entry, origin) };
    let normal = Vectors { x: zero, y: side, z: zero }.or_else(entry.simd_eq(cap_entry), on_wall);
    hits(simd, entry, meets_wall & entry.simd_le(wall_exit.min(cap_exit)), normal)
}
