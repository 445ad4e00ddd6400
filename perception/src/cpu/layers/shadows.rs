//! Which sources something keeps from the points that a tile shows.

use super::look::{Caster, Look};
use crate::cpu::hits::Span;
use crate::cpu::intersect::Placed;
use crate::cpu::mesh::Traversal;
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3A;
use mindseye_shaders::lanes::{Floats, LANES, Mask, Vectors, Words, set_lanes};
use mindseye_shaders::vision::{self, SHADOW_BIAS, Source};

/// Each packet's points, and which of those are on a surface.
pub type Receivers<S> = [(Vectors<S>, Mask<S>); LANES];

/// A ball around each packet's points, a lane for each.
struct Balls<S: Simd> {
    centre: Vectors<S>,
    radius: Floats<S>,
    has_points: Mask<S>,
}

impl<S: Simd> Balls<S> {
    #[inline(always)]
    fn around(simd: S, receivers: &Receivers<S>) -> Self {
        let mut centre = Vectors::splat(simd, Vec3A::ZERO);
        let mut radius = Floats::splat(simd, -1.0);
        for (packet, (points, lanes)) in receivers.iter().enumerate() {
            let Some(lane) = set_lanes(*lanes).next() else { continue };
            let point = points.lane(lane);
            let offsets = *points - Vectors::splat(simd, point.into());
            [centre.x[packet], centre.y[packet], centre.z[packet]] = point;
            radius[packet] = lanes.select(offsets.dot(offsets), Floats::splat(simd, 0.0)).reduce_max().sqrt();
        }
        Self { centre, radius, has_points: radius.simd_ge(0.0) }
    }

    /// The packets whose ways to a source a caster may lie on.
    #[inline(always)]
    fn near(&self, simd: S, caster: &Caster, way: Vectors<S>, length: Floats<S>) -> Mask<S> {
        let offset = Vectors::splat(simd, caster.centre) - self.centre;
        let miss = offset - way * offset.dot(way).max(0.0).min(length);
        let reach = (self.radius + caster.radius) * 1.001;
        self.has_points & miss.dot(miss).simd_le(reach * reach)
    }
}

/// Sets a bit for each source that is kept from a point.
#[simd]
pub fn find<S: Simd>(
    simd: S,
    look: &Look<'_>,
    receivers: &Receivers<S>,
    shadows: &mut [Words<S>; LANES],
    traversal: &mut Traversal,
) {
    let view = look.view;
    let balls = Balls::around(simd, receivers);
    for (bit, source) in (0..).zip(&look.lights.sources).filter(|(_, source)| source.flags & vision::SHADOWS != 0) {
        let mut way = Vectors::splat(simd, -Vec3A::from(source.direction));
        let mut length = Floats::splat(simd, f32::MAX);
        if source.flags & vision::DIRECTIONAL == 0 {
            way = Vectors::splat(simd, source.position.into()) - balls.centre;
            length = way.dot(way).sqrt();
            way = way.normalized();
        }
        for caster in &look.lights.casters {
            let packets = balls.near(simd, caster, way, length);
            if !packets.any_true() {
                continue;
            }
            let placed = Placed::new(&view.scene.records[caster.record as usize], view.position, &view.to_world);
            for packet in set_lanes(packets) {
                let (points, lanes) = receivers[packet];
                let is_lit = lanes & (shadows[packet] & (1 << bit)).simd_eq(0);
                if is_lit.any_true() {
                    let is_blocked = blocks(simd, look, &placed, source, points, is_lit, traversal);
                    shadows[packet] = is_blocked.select(shadows[packet] | (1 << bit), shadows[packet]);
                }
            }
        }
    }
}

#[inline(always)]
fn blocks<S: Simd>(
    simd: S,
    look: &Look<'_>,
    placed: &Placed<'_>,
    source: &Source,
    points: Vectors<S>,
    lanes: Mask<S>,
    traversal: &mut Traversal,
) -> Mask<S> {
    let is_directional = source.flags & vision::DIRECTIONAL != 0;
    let [near, length, sense] = if is_directional { [0.0, 1e9, -1.0] } else { [SHADOW_BIAS, 1.0 - SHADOW_BIAS, 1.0] };
    let limit = lanes.select(Floats::splat(simd, length), Floats::splat(simd, -1.0));
    // A lamp shines out of the shape that it is in, as an eye sees out of it.
    let origins = if is_directional { points } else { Vectors::splat(simd, source.position.into()) };
    let rays = if is_directional { Vectors::splat(simd, -Vec3A::from(source.direction)) } else { points - origins };
    let span = Span { sense, ..Span::new(simd, near, limit) };
    let hits = placed.intersect_from(simd, look.view.scene, placed.in_shape(simd, origins), rays, &span, traversal);
    hits.depth.simd_ge(near) & hits.depth.simd_lt(limit)
}
