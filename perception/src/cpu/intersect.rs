//! Where sixteen rays from one origin enter a shape. `wgsl/vision/intersect.wgsl` explains the formulas.

use super::hits::{Hits, off_axis};
use super::mesh::{self, Traversal};
use crate::scene::Scene;
use fearless_simd::{Simd, prelude::*};
use glam::{Mat3A, Quat, Vec3A};
use mindseye_shaders::lanes::{Floats, Mask, Vectors};
use mindseye_shaders::vision::{self, Record};
use mindseye_world::MeshLayout;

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
        let unturn = Mat3A::from_quat(Quat::from_array(record.rotation).conjugate());
        let shrink = scale.recip();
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
        near: f32,
        limit: Floats<S>,
        traversal: &mut Traversal,
    ) -> Hits<S> {
        let origin = Vectors::splat(simd, self.origin);
        let rays = rays.turned(&self.to_shape);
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

/// The way of rays through the space between two parallel planes.
struct Slab<S: Simd> {
    entry: Floats<S>,
    exit: Floats<S>,
    /// The plane through which they enter: 1 or −1.
    side: Floats<S>,
}

#[inline(always)]
fn slab<S: Simd>(simd: S, origin: Floats<S>, way: Floats<S>, half: f32) -> Slab<S> {
    let way = off_axis(simd, way);
    let ahead = Floats::splat(simd, half).copysign(way);
    let rate = way.recip();
    Slab {
        entry: (-ahead - origin) * rate,
        exit: (ahead - origin) * rate,
        side: Floats::splat(simd, 1.0).copysign(-way),
    }
}

#[inline(always)]
fn cuboid<S: Simd>(simd: S, origin: Vectors<S>, rays: Vectors<S>, half: [f32; 3]) -> Hits<S> {
    let x = slab(simd, origin.x, rays.x, half[0]);
    let y = slab(simd, origin.y, rays.y, half[1]);
    let z = slab(simd, origin.z, rays.z, half[2]);
    let entry = x.entry.max(y.entry).max(z.entry);
    let exit = x.exit.min(y.exit).min(z.exit);
    let on_x = entry.simd_eq(x.entry);
    let on_y = entry.simd_eq(y.entry) & !on_x;
    let zero = Floats::splat(simd, 0.0);
    let normal =
        Vectors { x: on_x.select(x.side, zero), y: on_y.select(y.side, zero), z: (on_x | on_y).select(zero, z.side) };
    Hits::new(simd, entry, entry.simd_le(exit), normal)
}

#[inline(always)]
fn sphere<S: Simd>(simd: S, origin: Vectors<S>, rays: Vectors<S>, radius: f32) -> Hits<S> {
    let rate = rays.dot(rays).max(1e-24).recip();
    let closest = -origin.dot(rays) * rate;
    let miss = rays.mul_add(closest, origin);
    let slack = -miss.dot(miss) + radius * radius;
    let entry = closest - (slack.max(0.0) * rate).sqrt();
    Hits::new(simd, entry, slack.simd_ge(0.0), rays.mul_add(entry, origin))
}

/// The way of rays through the endless tube about Y.
struct Tube<S: Simd> {
    entry: Floats<S>,
    exit: Floats<S>,
    is_met: Mask<S>,
}

#[inline(always)]
fn tube<S: Simd>(origin: Vectors<S>, rays: Vectors<S>, radius: f32) -> Tube<S> {
    let rate = rays.x.mul_add(rays.x, rays.z * rays.z).max(1e-24).recip();
    let closest = -origin.x.mul_add(rays.x, origin.z * rays.z) * rate;
    let x = rays.x.mul_add(closest, origin.x);
    let z = rays.z.mul_add(closest, origin.z);
    let slack = -x.mul_add(x, z * z) + radius * radius;
    let within = (slack.max(0.0) * rate).min(1e36).sqrt();
    Tube { entry: closest - within, exit: closest + within, is_met: slack.simd_ge(0.0) }
}

#[inline(always)]
fn capsule<S: Simd>(simd: S, origin: Vectors<S>, rays: Vectors<S>, radius: f32, half_height: f32) -> Hits<S> {
    let height = rays.y.mul_add(tube(origin, rays, radius).entry, origin.y).max(-half_height).min(half_height);
    sphere(simd, Vectors { y: origin.y - height, ..origin }, rays, radius)
}

#[inline(always)]
fn cylinder<S: Simd>(simd: S, origin: Vectors<S>, rays: Vectors<S>, radius: f32, half_height: f32) -> Hits<S> {
    let wall = tube(origin, rays, radius);
    let caps = slab(simd, origin.y, rays.y, half_height);
    let entry = wall.entry.max(caps.entry);
    let zero = Floats::splat(simd, 0.0);
    let on_wall = Vectors { y: zero, ..rays.mul_add(entry, origin) };
    let normal = Vectors { x: zero, y: caps.side, z: zero }.or_else(entry.simd_eq(caps.entry), on_wall);
    Hits::new(simd, entry, wall.is_met & entry.simd_le(wall.exit.min(caps.exit)), normal)
}
