//! What sixteen hits show in the plain way to look: colour, normal, and movement on the screen.

use super::hits::Hits;
use super::intersect::Placed;
use super::mesh::Traversal;
use super::view::View;
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3A;
use mindseye_shaders::lanes::{self, Floats, Mask, Vectors, Words, rgb};
use mindseye_shaders::vision::{self, MAX_SIDE, MOTION_SECONDS};
use mindseye_world::MeshLayout;
use mindseye_world::layout::pack;

/// Colours are from 0 to 255.
#[inline(always)]
pub fn through_fog<S: Simd>(
    simd: S,
    view: &View<'_>,
    color: Vectors<S>,
    rays: Vectors<S>,
    depth: Floats<S>,
) -> Vectors<S> {
    let light = view.light;
    if light.extinction == 0.0 {
        return color;
    }
    let fog = Vectors::splat(simd, rgb(pack(light.fog_color)));
    (color - fog).mul_add(lanes::fade(depth * rays.dot(rays).sqrt() * light.extinction), fog)
}

#[inline(always)]
pub fn sky<S: Simd>(simd: S, view: &View<'_>, rays: Vectors<S>) -> Words<S> {
    let color = Vectors::splat(simd, rgb(pack(view.light.sky)));
    lanes::pack(through_fog(simd, view, color, rays, Floats::splat(simd, view.optics.camera.far)))
}

/// Packed colours, and unit normals in the eye's frame. Only the lanes in `wanted` are meaningful.
#[inline(always)]
pub fn shade<S: Simd>(
    simd: S,
    view: &View<'_>,
    placed: &Placed<'_>,
    rays: Vectors<S>,
    hits: Hits<S>,
    wanted: Mask<S>,
    traversal: &Traversal,
) -> (Words<S>, Vectors<S>) {
    let record = placed.record;
    let light = view.light;
    let normal = hits.normal.turned_back(&placed.to_shape).normalized();
    // A record's light is negative where the sun and the ambient light apply.
    let lit = match record.light {
        ..0.0 => normal.along(view.towards_sun).max(0.0).mul_add(light.sun, light.ambient + record.glow),
        fixed => Floats::splat(simd, fixed + record.glow),
    };
    let color = if record.checker_size > 0.0 || record.shape == vision::MESH {
        patterned(simd, view, placed, rays, hits, wanted, traversal)
    } else {
        Vectors::splat(simd, rgb(record.color))
    };
    (lanes::pack(through_fog(simd, view, color * lit, rays, hits.depth)), normal)
}

#[simd]
fn patterned<S: Simd>(
    simd: S,
    view: &View<'_>,
    placed: &Placed<'_>,
    rays: Vectors<S>,
    hits: Hits<S>,
    wanted: Mask<S>,
    traversal: &Traversal,
) -> Vectors<S> {
    let record = placed.record;
    let color = entity_color(simd, placed, placed.in_shape(simd, rays * hits.depth), hits.normal);
    let mesh = view.scene.meshes.get(record.detail as usize).filter(|_| record.shape == vision::MESH);
    let Some(mesh) = mesh.map(|mesh| mesh.layout()).filter(|mesh| !mesh.is_white) else { return color };
    let mut tints = Words::splat(simd, 0);
    for lane in lanes::set_lanes(wanted) {
        tints[lane] = mesh.triangles[traversal.triangle.0[lane] as usize].color;
    }
    color.times(lanes::unpack(tints)).scaled(Vec3A::splat(1.0 / 255.0))
}

/// The entity's own colour or its checker's, from 0 to 255. `point` and `normal` are in the shape's frame.
#[inline(always)]
pub fn entity_color<S: Simd>(simd: S, placed: &Placed<'_>, point: Vectors<S>, normal: Vectors<S>) -> Vectors<S> {
    let record = placed.record;
    let color = Vectors::splat(simd, rgb(record.color));
    if record.checker_size == 0.0 {
        return color;
    }
    let per_unit = placed.scale / record.checker_size;
    // Just under the surface, so that a face that lies between two cubes shows one of them.
    let inwards = normal.normalized() * Floats::splat(simd, -0.01);
    let cubes = point.x.mul_add(per_unit.x, inwards.x).floor()
        + point.y.mul_add(per_unit.y, inwards.y).floor()
        + point.z.mul_add(per_unit.z, inwards.z).floor();
    let is_even = ((cubes * 0.5).floor() * 2.0).simd_eq(cubes);
    color.or_else(is_even, Vectors::splat(simd, rgb(record.checker_color)))
}

/// Pixels per second, to the right and down, as a still eye would see it.
#[inline(always)]
pub fn flow<S: Simd>(
    simd: S,
    view: &View<'_>,
    placed: &Placed<'_>,
    rays: Vectors<S>,
    depth: Floats<S>,
) -> [Floats<S>; 2] {
    let record = placed.record;
    if record.moves == 0 {
        return [Floats::splat(simd, 0.0); 2];
    }
    let arm = view.position - Vec3A::from(record.centre);
    let at_eye = view.to_world.mul_transpose_vec3a(Vec3A::from(record.velocity) + Vec3A::from(record.spin).cross(arm));
    let spin = view.to_world.mul_transpose_vec3a(record.spin.into());
    let whirl = Vectors {
        x: rays.z * spin.y - rays.y * spin.z,
        y: rays.x * spin.z - rays.z * spin.x,
        z: rays.y * spin.x - rays.x * spin.y,
    };
    // Radians per second, or their like on a pinhole's image plane.
    let rate = Vectors::splat(simd, at_eye).mul_add(depth.recip(), whirl);
    let (right, up) = if view.optics.is_panoramic() {
        let level = rays.x.mul_add(rays.x, rays.z * rays.z).max(1e-12);
        ((rays.x * rate.z - rays.z * rate.x) / level, (rate.y - rays.y * rate.dot(rays)) / level.sqrt())
    } else {
        (rays.x.mul_add(rate.z, rate.x), rays.y.mul_add(rate.z, rate.y))
    };
    [right * view.optics.pixel_size.x.recip(), up * -view.optics.pixel_size.y.recip()]
}

/// See `Batch::shift` and `Finish::flicker`.
#[inline(always)]
pub fn shift<S: Simd>(view: &View<'_>, [right, down]: [Floats<S>; 2], flicker: Floats<S>) -> Words<S> {
    let scale = 255.0 * MOTION_SECONDS * MAX_SIDE as f32 / view.optics.size;
    lanes::to_byte(right.abs().mul_add(scale.x, flicker * 255.0)) | (lanes::to_byte(down.abs() * scale.y) << 8)
}
