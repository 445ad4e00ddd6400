//! Measures a target with a lattice of extra rays, which a sub-pixel thing cannot escape.

use super::contrast::Contrast;
use super::cull::Culled;
use super::intersect::Placed;
use super::mesh::Traversal;
use super::{Look, ava, shade, tally};
use crate::Model;
use crate::plan::Aim;
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use glam::{UVec2, Vec2, Vec3A};
use mindseye_shaders::lanes::{Floats, Mask, Vectors, Words, set_lanes};
use mindseye_shaders::vision::{Finding, PROBE_RAYS, PROBE_STRIDE};

/// Sixteen of a probe's rays, and what they have met so far.
#[derive(Clone, Copy)]
struct Packet<S: Simd> {
    pixels: [UVec2; 16],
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
    fn new(simd: S, look: &Look<'_>, aim: &Aim, first_ray: u32) -> Self {
        let (optics, zero, none) = (look.optics, Words::splat(simd, 0), Mask::splat(simd, false));
        let (mut pixels, mut rays) = ([UVec2::ZERO; 16], Vectors::splat(simd, Vec3A::ZERO));
        let mut limit = Floats::splat(simd, optics.camera.far);
        for (lane, index) in (first_ray..first_ray + 16).enumerate() {
            let lattice = (UVec2::new(index, index * PROBE_STRIDE % PROBE_RAYS).as_vec2() + 0.5) / PROBE_RAYS as f32;
            let mut point = aim.outline.least + (aim.outline.most - aim.outline.least) * lattice;
            if optics.panoramic && point.x >= optics.size.x {
                point.x -= optics.period();
            }
            if point.x < 0.0 {
                limit[lane] = -1.0;
            }
            pixels[lane] = point.min(optics.size - 1.0).as_uvec2();
            [rays.x[lane], rays.y[lane], rays.z[lane]] = optics.camera.ray(point.x, point.y);
        }
        Self {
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
    fn meet(&mut self, simd: S, look: &Look<'_>, placed: &Placed<'_>, is_target: bool, traversal: &mut Traversal) {
        let (near, id) = (look.optics.camera.near, placed.record.id);
        let hits = placed.intersect(simd, look.scene, self.rays, (near, self.limit), traversal);
        let in_range = hits.depth.simd_ge(near) & hits.depth.simd_le(self.limit);
        let wins_tie = hits.depth.simd_eq(self.depth) & (self.id - 1).simd_gt(id - 1);
        let wins = in_range & (hits.depth.simd_lt(self.depth) | wins_tie);
        self.depth = wins.select(hits.depth, self.depth);
        self.id = wins.select(Words::splat(simd, id), self.id);
        self.unoccluded &= !wins;
        if is_target {
            self.on_target |= in_range;
            self.unoccluded |= wins;
            self.color = wins.select(shade::shade(simd, look, placed, self.rays, hits, wins, traversal).0, self.color);
            let shift = shade::shift(look, shade::flow(simd, look, placed, self.rays, hits.depth));
            self.shift = wins.select(shift, self.shift);
        }
    }
}

#[simd]
pub fn probe<S: Simd>(
    simd: S,
    look: &Look<'_>,
    aim: &Aim,
    culled: &Culled,
    contrast: &Contrast,
    traversal: &mut Traversal,
) -> Finding {
    let mut packets = [Packet::new(simd, look, aim, 0); PROBE_RAYS as usize / 16];
    for (index, packet) in packets.iter_mut().enumerate().skip(1) {
        *packet = Packet::new(simd, look, aim, 16 * index as u32);
    }
    let wraps = aim.outline.most.x > look.optics.size.x;
    for candidate in &culled.candidates {
        let ([left, right], [top, bottom]) = (candidate.rectangle.columns, candidate.rectangle.rows);
        let (least, most) = (Vec2::new(left.into(), top.into()), Vec2::new(right.into(), bottom.into()) + 1.0);
        if wraps || (least.cmple(aim.outline.most) & most.cmpge(aim.outline.least)).all() {
            let record = &look.scene.records[candidate.record as usize];
            let placed = Placed::new(record, look.view.position.into(), &look.to_world);
            for packet in &mut packets {
                packet.meet(simd, look, &placed, record.whole == aim.whole, traversal);
            }
        }
    }

    let (mut on_target, mut seen, mut peak) = (0, 0.0, 0.0_f32);
    for packet in &packets {
        on_target += packet.on_target.to_bitmask().count_ones();
        let by_ava = ava::response(packet.color, packet.color);
        for lane in set_lanes(packet.unoccluded) {
            seen += 1.0;
            peak = peak.max(match look.plan.request.model {
                Model::Ava => by_ava[lane],
                Model::Contrast => {
                    let cell = look.rays.cell_of(packet.pixels[lane].x as usize, packet.pixels[lane].y as usize);
                    contrast.response_to(cell, packet.color[lane], packet.shift[lane])
                }
            });
        }
    }
    let area = (aim.outline.most - aim.outline.least).element_product();
    let (mut pixels, mut unoccluded) = (seen * area / PROBE_RAYS as f32, seen / on_target.max(1) as f32);
    let mut salience = tally::salience(look, peak, pixels);
    let visible = || culled.bodies.iter().filter(|body| body.pixels > 0);
    // On a large target the pixels lie closer than the rays, and are the better measure.
    if let Some(body) = visible().find(|body| body.whole == aim.whole).filter(|_| area > PROBE_RAYS as f32) {
        (pixels, salience) = (body.pixels as f32, body.salience);
        unoccluded = unoccluded.max(pixels / area).min(1.0);
    }
    let rank = 1 + visible().filter(|body| body.whole != aim.whole && body.salience > salience).count() as u32;
    Finding { pixels, unoccluded, salience, rank }
}
