//! Where sixteen rays from one origin enter a shape. `wgsl/vision/intersect.wgsl` explains the formulas.

use super::hits::{Hits, Span, off_axis};
use super::mesh::{self, Origins, Traversal};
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
        let scale = if record.shape == vision::BOX { Vec3A::ONE } else { record.size.into() };
        let unturn = Mat3A::from_quat(Quat::from_array(record.rotation).conjugate());
        let shrink = scale.recip();
        let turn = unturn * *to_world;
        let to_shape = Mat3A::from_cols(turn.x_axis * shrink, turn.y_axis * shrink, turn.z_axis * shrink);
        Self { record, to_shape, origin: unturn * (position - Vec3A::from(record.centre)) * shrink, scale }
    }

    /// Rays from its one origin. A mesh leaves the triangles that they hit in `traversal`. A primitive's hits may lie outside
    /// the span.
    #[inline(always)]
    pub fn intersect<S: Simd>(
        &self,
        simd: S,
        scene: &Scene,
        rays: Vectors<S>,
        span: &Span<S>,
        traversal: &mut Traversal,
    ) -> Hits<S> {
        self.intersect_from(simd, scene, self.origin, rays, span, traversal)
    }

    /// Points of the rays' frame, in the shape's.
    #[inline(always)]
    pub fn in_shape<S: Simd>(&self, simd: S, points: Vectors<S>) -> Vectors<S> {
        points.turned(&self.to_shape) + Vectors::splat(simd, self.origin)
    }

    /// As [`intersect`](Self::intersect), from origins in the shape's frame.
    #[inline(always)]
    pub fn intersect_from<S: Simd>(
        &self,
        simd: S,
        scene: &Scene,
        origins: impl Origins<S>,
        rays: Vectors<S>,
        span: &Span<S>,
        traversal: &mut Traversal,
    ) -> Hits<S> {
        let origin = origins.by_lane(simd);
        let rays = rays.turned(&self.to_shape);
        let is_one_sided = self.record.flags & vision::ONE_SIDED != 0;
        match self.record.shape {
            vision::BOX => cuboid(simd, origin, rays, self.record.size),
            vision::ELLIPSOID => sphere(simd, origin, rays),
            vision::CAPSULE => capsule(simd, origin, rays, f32::from_bits(self.record.detail)),
            vision::CYLINDER => cylinder(simd, origin, rays),
            vision::PLANE => plane(simd, origin, rays, if is_one_sided { span.sense } else { 0.0 }),
            _ => {
                let arrays = scene.meshes[self.record.detail as usize].layout();
                mesh::intersect(simd, &arrays, is_one_sided, origins, rays, span, traversal)
            }
        }
    }
}

#[inline(always)]
fn plane<S: Simd>(simd: S, origin: Vectors<S>, rays: Vectors<S>, sense: f32) -> Hits<S> {
    let zero = Floats::splat(simd, 0.0);
    let normal = Vectors { x: zero, y: Floats::splat(simd, 1.0).copysign(origin.y), z: zero };
    Hits::new(simd, -origin.y / off_axis(simd, rays.y), (rays.y * sense).simd_le(0.0), normal)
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
fn sphere<S: Simd>(simd: S, origin: Vectors<S>, rays: Vectors<S>) -> Hits<S> {
    let rate = rays.dot(rays).max(1e-24).recip();
    let closest = -origin.dot(rays) * rate;
    let miss = rays.mul_add(closest, origin);
    let slack = -miss.dot(miss) + 1.0;
    let entry = closest - (slack.max(0.0) * rate).sqrt();
    Hits::new(simd, entry, slack.simd_ge(0.0), rays.mul_add(entry, origin))
}

/// The way of rays through the endless tube of radius 1 about Y.
struct Tube<S: Simd> {
    entry: Floats<S>,
    exit: Floats<S>,
    is_met: Mask<S>,
}

#[inline(always)]
fn tube<S: Simd>(origin: Vectors<S>, rays: Vectors<S>) -> Tube<S> {
    let rate = rays.x.mul_add(rays.x, rays.z * rays.z).max(1e-24).recip();
    let closest = -origin.x.mul_add(rays.x, origin.z * rays.z) * rate;
    let x = rays.x.mul_add(closest, origin.x);
    let z = rays.z.mul_add(closest, origin.z);
    let slack = -x.mul_add(x, z * z) + 1.0;
    let within = (slack.max(0.0) * rate).min(1e36).sqrt();
    Tube { entry: closest - within, exit: closest + within, is_met: slack.simd_ge(0.0) }
}

#[inline(always)]
fn capsule<S: Simd>(simd: S, origin: Vectors<S>, rays: Vectors<S>, half_height: f32) -> Hits<S> {
    let height = rays.y.mul_add(tube(origin, rays).entry, origin.y).max(-half_height).min(half_height);
    sphere(simd, Vectors { y: origin.y - height, ..origin }, rays)
}

#[inline(always)]
fn cylinder<S: Simd>(simd: S, origin: Vectors<S>, rays: Vectors<S>) -> Hits<S> {
    let wall = tube(origin, rays);
    let caps = slab(simd, origin.y, rays.y, 1.0);
    let entry = wall.entry.max(caps.entry);
    let zero = Floats::splat(simd, 0.0);
    let on_wall = Vectors { y: zero, ..rays.mul_add(entry, origin) };
    let normal = Vectors { x: zero, y: caps.side, z: zero }.or_else(entry.simd_eq(caps.entry), on_wall);
    Hits::new(simd, entry, wall.is_met & entry.simd_le(wall.exit.min(caps.exit)), normal)
}
