//! Measures a target with a lattice of extra rays, which a sub-pixel thing cannot escape.

use super::beam::Points;
use super::contrast::Contrast;
use super::cull::{Culled, Rectangle};
use super::hits::Span;
use super::intersect::Placed;
use super::layers::{self, Lights, Tile};
use super::mesh::Traversal;
use super::view::View;
use super::{ava, shade, tally};
use crate::lens::Outline;
use crate::request::Model;
use crate::targets::TargetInView;
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use glam::{UVec2, Vec2, Vec3A};
use mindseye_shaders::lanes::{self, Floats, LANES, Mask, Vectors, Words, set_lanes};
use mindseye_shaders::vision::{Finding, PROBE_RAYS, PROBE_STRIDE};

/// Sixteen of a probe's rays, and what they have met so far.
#[derive(Clone, Copy)]
struct Packet<S: Simd> {
    points: Points<S>,
    pixels: [UVec2; LANES],
    rays: Vectors<S>,
    /// Negative for rays in the blind sector behind a panorama.
    limit: Floats<S>,
    depth: Floats<S>,
    id: Words<S>,
    color: Words<S>,
    shift: Words<S>,
    on_target: Mask<S>,
    unoccluded: Mask<S>,
}

impl<S: Simd> Packet<S> {
    #[inline(always)]
    fn new(simd: S, view: &View<'_>, outline: &Outline, first_ray: u32) -> Self {
        let optics = view.optics;
        let zero = Words::splat(simd, 0);
        let none = Mask::splat(simd, false);
        let mut pixels = [UVec2::ZERO; LANES];
        let mut rays = Vectors::splat(simd, Vec3A::ZERO);
        let mut points = Points { x: rays.x, y: rays.y };
        let mut limit = Floats::splat(simd, optics.camera.far);
        for (lane, index) in (first_ray..first_ray + LANES as u32).enumerate() {
            let lattice = (UVec2::new(index, index * PROBE_STRIDE % PROBE_RAYS).as_vec2() + 0.5) / PROBE_RAYS as f32;
            let mut point = outline.min + (outline.max - outline.min) * lattice;
            if optics.is_panoramic() && point.x >= optics.size.x {
                point.x -= optics.period();
            }
            if point.x < 0.0 {
                limit[lane] = -1.0;
            }
            pixels[lane] = point.min(optics.size - 1.0).as_uvec2();
            [rays.x[lane], rays.y[lane], rays.z[lane]] = optics.culling_ray(point).into();
            [points.x[lane], points.y[lane]] = point.max(Vec2::ZERO).into();
        }
        Self {
            points,
            pixels,
            rays,
            limit,
            depth: limit,
            id: zero,
            color: zero,
            shift: zero,
            on_target: none,
            unoccluded: none,
        }
    }

    #[inline(always)]
    fn meet(&mut self, simd: S, view: &View<'_>, placed: &Placed<'_>, is_target: bool, traversal: &mut Traversal) {
        let near = view.optics.camera.near;
        let id = placed.record.id;
        let hits = placed.intersect(simd, view.scene, self.rays, &Span::new(simd, near, self.limit), traversal);
        let in_range = hits.depth.simd_ge(near) & hits.depth.simd_le(self.limit);
        let wins = in_range & hits.hide(id, self.depth, self.id);
        self.depth = wins.select(hits.depth, self.depth);
        self.id = wins.select(Words::splat(simd, id), self.id);
        self.unoccluded &= !wins;
        if is_target {
            self.on_target |= in_range;
            self.unoccluded |= wins;
            let (color, _) = shade::shade(simd, view, placed, self.rays, hits, wins, traversal);
            self.color = wins.select(color, self.color);
            let shift =
                shade::shift(view, shade::flow(simd, view, placed, self.rays, hits.depth), Floats::splat(simd, 0.0));
            self.shift = wins.select(shift, self.shift);
        }
    }

    /// The strongest of `peak` and the model's responses to the rays that show the target.
    #[inline(always)]
    fn raise_peak(&self, view: &View<'_>, contrast: &Contrast, mut peak: f32) -> f32 {
        let by_ava = ava::response(self.color, self.color);
        for lane in set_lanes(self.unoccluded) {
            let cell = view.cell_under(self.pixels[lane].x as usize, self.pixels[lane].y as usize);
            peak = peak.max(match view.request.model {
                Model::Ava => by_ava[lane],
                Model::Contrast => contrast.response_to(cell, self.color[lane], self.shift[lane]),
                Model::Learned => contrast.response.at(cell),
            });
        }
        peak
    }
}

#[inline(always)]
fn overlaps(rectangle: Rectangle, outline: &Outline) -> bool {
    let [left, right] = rectangle.columns;
    let [top, bottom] = rectangle.rows;
    let min = Vec2::new(left.into(), top.into());
    let max = Vec2::new(right.into(), bottom.into()) + 1.0;
    (min.cmple(outline.max) & max.cmpge(outline.min)).all()
}

type Packets<S> = [Packet<S>; PROBE_RAYS as usize / LANES];

#[inline(always)]
fn trace_plainly<S: Simd>(
    simd: S,
    view: &View<'_>,
    target: &TargetInView,
    culled: &Culled,
    packets: &mut Packets<S>,
    traversal: &mut Traversal,
) {
    let wraps = target.outline.max.x > view.optics.size.x;
    for candidate in culled.candidates.iter().filter(|it| wraps || overlaps(it.rectangle, &target.outline)) {
        let record = &view.scene.records[candidate.record as usize];
        let placed = Placed::new(record, view.position, &view.to_world);
        for packet in &mut *packets {
            packet.meet(simd, view, &placed, record.whole == target.whole, traversal);
        }
    }
}

#[simd]
fn trace_in_layers<S: Simd>(simd: S, look: &layers::Look<'_>, packets: &mut Packets<S>, traversal: &mut Traversal) {
    let mut tile = Tile::new(simd);
    for packet in &*packets {
        tile.add(simd, look.view, packet.points);
    }
    tile.follow(simd, look, traversal);
    for (packet, seen) in packets.iter_mut().zip(tile.samples()) {
        let is_in_view = packet.limit.simd_gt(0.0);
        packet.color = lanes::pack(seen.color);
        packet.shift = shade::shift(look.view, seen.flow, seen.flicker);
        packet.on_target = seen.on_sought & is_in_view;
        packet.unoccluded = seen.whole.simd_eq(look.sought) & is_in_view;
    }
}

/// `lights` are there unless the view was looked at in the plain way.
#[simd]
pub fn probe<S: Simd>(
    simd: S,
    view: &View<'_>,
    target: &TargetInView,
    culled: &Culled,
    lights: Option<&Lights>,
    contrast: &Contrast,
    traversal: &mut Traversal,
) -> Finding {
    let outline = &target.outline;
    let mut packets = [Packet::new(simd, view, outline, 0); PROBE_RAYS as usize / LANES];
    for (index, packet) in packets.iter_mut().enumerate().skip(1) {
        *packet = Packet::new(simd, view, outline, (LANES * index) as u32);
    }
    match lights {
        None => trace_plainly(simd, view, target, culled, &mut packets, traversal),
        Some(lights) => {
            let look = layers::Look { view, lights, candidates: &culled.candidates, samples: 1, sought: target.whole };
            trace_in_layers(simd, &look, &mut packets, traversal);
        }
    }

    let mut on_target = 0;
    let mut seen = 0;
    let mut peak = 0.0;
    for packet in &packets {
        on_target += packet.on_target.to_bitmask().count_ones();
        seen += packet.unoccluded.to_bitmask().count_ones();
        peak = packet.raise_peak(view, contrast, peak);
    }
    let area = (outline.max - outline.min).element_product();
    let mut pixels = seen as f32 * area / PROBE_RAYS as f32;
    let mut unoccluded = seen as f32 / on_target.max(1) as f32;
    let mut salience = tally::salience(view, peak, pixels);
    let visible = || culled.bodies.iter().filter(|body| body.pixels > 0);
    // On a large target the pixels lie closer than the rays, and are the better measure.
    if area > PROBE_RAYS as f32
        && let Some(body) = visible().find(|body| body.whole == target.whole)
    {
        pixels = body.pixels as f32;
        salience = body.salience;
        unoccluded = unoccluded.max(pixels / area).min(1.0);
    }
    let rank = 1 + visible().filter(|body| body.whole != target.whole && body.salience > salience).count() as u32;
    Finding { pixels, unoccluded, salience, rank }
}
