//! Up to sixteen packets of sixteen rays, on their way from surface to surface.

use super::look::Look;
use super::surface::{self, Layer, Meeting};
use super::{light, shadows};
use crate::cpu::beam::{self, Beam, Points};
use crate::cpu::cull::{Candidate, Rectangle};
use crate::cpu::hits::{Hits, Span};
use crate::cpu::intersect::Placed;
use crate::cpu::mesh::{Search, Traversal};
use crate::cpu::raster::{self, Window};
use crate::cpu::samples::Samples;
use crate::cpu::shade::through_fog;
use crate::cpu::view::View;
use crate::lens::Projection;
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3A;
use mindseye_shaders::lanes::{Floats, LANES, Mask, Vectors, Words, set_lanes};
use mindseye_shaders::vision::{self, FLUSH, MAX_LAYERS, MIN_TRANSMITTANCE, NONE, Record, SHADOW_BIAS};
use mindseye_world::MeshLayout;

#[derive(Clone, Copy)]
struct Packet<S: Simd> {
    beam: Beam<S>,
    /// The rays that go on.
    is_open: Mask<S>,
    transmittance: Floats<S>,
    /// These three say what they have passed; see `Ray` in `wgsl/vision/intersect.wgsl`.
    near: Floats<S>,
    last_id: Words<S>,
    next_rank: Words<S>,
    /// These five are of the nearest surface so far in this round. The depth is negative for a ray that has ended.
    hits: Hits<S>,
    id: Words<S>,
    candidate: Words<S>,
    triangle: Words<S>,
    on_sought: Mask<S>,
    seen: Samples<S>,
}

pub struct Tile<S: Simd> {
    packets: [Packet<S>; LANES],
    count: usize,
    /// The blocks that the packets are, unless their rays are a probe's.
    window: Option<Window>,
    searches: [Search<S>; LANES],
}

impl<S: Simd> Packet<S> {
    #[inline(always)]
    fn new(simd: S, beam: Beam<S>, near: f32, far: f32) -> Self {
        let none = Words::splat(simd, NONE);
        Self {
            beam,
            is_open: beam.direction.dot(beam.direction).simd_gt(0.0),
            transmittance: Floats::splat(simd, 1.0),
            near: Floats::splat(simd, near),
            last_id: none,
            next_rank: none,
            hits: Hits { depth: Floats::splat(simd, far), normal: beam.direction },
            id: none,
            candidate: none,
            triangle: none,
            on_sought: Mask::splat(simd, false),
            seen: Samples::of_nothing(simd, far),
        }
    }

    #[inline(always)]
    fn far(&self, simd: S, view: &View<'_>) -> Floats<S> {
        self.is_open.select(Floats::splat(simd, view.optics.camera.far), Floats::splat(simd, -1.0))
    }

    /// Where its rays look for a candidate.
    #[inline(always)]
    fn span_for(&self, simd: S, look: &Look<'_>, record: &Record) -> Span<S> {
        let limit = if record.whole == look.sought { self.far(simd, look.view) } else { self.hits.depth };
        let of_others = self.last_id.simd_lt(record.id).select(Words::splat(simd, 0), Words::splat(simd, NONE));
        let next_rank = self.last_id.simd_eq(record.id).select(self.next_rank, of_others);
        Span { near: self.near, next_rank, limit, sense: 1.0 }
    }

    /// Traces its rays to the candidate at `index`.
    #[inline(always)]
    fn meet(&mut self, simd: S, look: &Look<'_>, index: usize, placed: &Placed<'_>, traversal: &mut Traversal) {
        let view = look.view;
        let span = self.span_for(simd, look, placed.record);
        if !span.limit.simd_ge(look.candidates[index].nearest).any_true() {
            return;
        }
        let hits = if view.optics.projection == Projection::Orthographic {
            intersect_apart(simd, view, placed, &self.beam, &span, traversal)
        } else {
            placed.intersect(simd, view.scene, self.beam.direction, &span, traversal)
        };
        self.keep(simd, look, index, &span, hits, traversal);
    }

    /// Keeps the hits on the candidate at `index` that are nearer than those so far.
    #[inline(always)]
    fn keep(&mut self, simd: S, look: &Look<'_>, index: usize, span: &Span<S>, hits: Hits<S>, traversal: &Traversal) {
        let record = &look.view.scene.records[look.candidates[index].record as usize];
        let id = record.id;
        let far = self.far(simd, look.view);
        let rank = if record.shape == vision::MESH { NONE } else { 0 };
        let is_in_range = hits.depth.simd_ge(span.near_for(rank)) & hits.depth.simd_le(far);
        if record.whole == look.sought {
            self.on_sought |= is_in_range;
        }
        let wins = is_in_range & hits.hide(id, self.hits.depth, self.id);
        self.hits.depth = wins.select(hits.depth, self.hits.depth);
        self.hits.normal = hits.normal.or_else(wins, self.hits.normal);
        self.id = wins.select(Words::splat(simd, id), self.id);
        self.candidate = wins.select(Words::splat(simd, index as u32), self.candidate);
        self.triangle = wins.select(traversal.triangle.load(simd), self.triangle);
    }

    /// Shades what this round has met, one material of one candidate at a time. `shadows` are as `shine_on` takes them.
    #[inline(always)]
    fn shade(&mut self, simd: S, look: &Look<'_>, shadows: Words<S>, is_last: bool) {
        let view = look.view;
        let is_unclaimed = self.is_open & self.seen.id.simd_eq(0);
        self.seen.on_sought = (self.on_sought & is_unclaimed) | (self.seen.on_sought & !is_unclaimed);
        let meets_sky = self.is_open & self.id.simd_eq(0);
        if meets_sky.any_true() && look.lights.are_needed {
            let sky = light::sky_along(simd, look, &self.beam);
            self.blend(simd, view, meets_sky, sky, Floats::splat(simd, 1.0));
        }
        self.is_open &= !meets_sky;
        let mut left = self.is_open;
        while let Some(first) = set_lanes(left).next() {
            let candidate = &look.candidates[self.candidate[first] as usize];
            let record = &view.scene.records[candidate.record as usize];
            let mut lanes = left & self.candidate.simd_eq(self.candidate[first]);
            if record.shape == vision::MESH {
                let mesh = view.scene.meshes[record.detail as usize].layout();
                let material_of =
                    |lane: usize| mesh.shadings.get(self.triangle[lane] as usize).map_or(0, |it| it.material);
                if mesh.materials.len() > 1 {
                    let is_alike = |lane: &usize| material_of(*lane) == material_of(first);
                    lanes = Mask::from_bitmask(simd, set_lanes(lanes).filter(is_alike).map(|lane| 1 << lane).sum());
                }
            }
            left &= !lanes;
            let placed = Placed::new(record, view.position, &view.to_world);
            // The other lanes take the first one's triangle, which is sure to exist.
            let triangle = lanes.select(self.triangle, Words::splat(simd, self.triangle[first]));
            let meeting = Meeting { placed: &placed, beam: &self.beam, hits: self.hits, triangle, shadows };
            let layer = surface::layer_of(simd, look, &meeting);
            let opacity = if is_last { Floats::splat(simd, 1.0) } else { layer.opacity };
            self.blend(simd, view, lanes, layer.color, opacity);
            let ends = lanes & self.transmittance.simd_lt(MIN_TRANSMITTANCE);
            self.claim(simd, view, candidate, &layer, lanes & is_unclaimed & (layer.is_solid | ends));
            self.is_open &= !ends;
            self.next_rank = lanes.select(layer.rank + 1, self.next_rank);
        }
        self.near = self.hits.depth.abs() * (1.0 + FLUSH);
        self.last_id = self.id;
    }

    #[inline(always)]
    fn blend(&mut self, simd: S, view: &View<'_>, lanes: Mask<S>, color: Vectors<S>, opacity: Floats<S>) {
        let fogged = through_fog(simd, view, color, self.beam.direction, self.hits.depth).clamped(0.0, 255.0);
        let share = self.transmittance * opacity;
        self.seen.color = fogged.mul_add(share, self.seen.color).or_else(lanes, self.seen.color);
        self.transmittance = lanes.select(self.transmittance - share, self.transmittance);
    }

    /// Gives some rays the id and the depth of a candidate.
    #[inline(always)]
    fn claim(&mut self, simd: S, view: &View<'_>, candidate: &Candidate, layer: &Layer<S>, lanes: Mask<S>) {
        let record = &view.scene.records[candidate.record as usize];
        let seen = &mut self.seen;
        seen.id = lanes.select(self.id, seen.id);
        seen.whole = lanes.select(Words::splat(simd, record.whole), seen.whole);
        seen.slot = lanes.select(Words::splat(simd, candidate.slot), seen.slot);
        seen.depth = lanes.select(self.hits.depth, seen.depth);
        seen.normal = layer.normal.or_else(lanes, seen.normal);
        seen.flicker = lanes.select(Floats::splat(simd, layer.flicker), seen.flicker);
        if record.moves != 0 {
            let spin = Vec3A::from(record.spin);
            let at_eye = Vec3A::from(record.velocity) + spin.cross(view.position - Vec3A::from(record.centre));
            let [at_eye, spin] = [at_eye, spin].map(|vector| view.to_world.mul_transpose_vec3a(vector));
            let velocity =
                Vectors::splat(simd, at_eye) + Vectors::splat(simd, spin).cross(self.beam.at(self.hits.depth));
            let [right, down] = self.beam.flow(simd, velocity, beam::spread_at(simd, view.optics, self.hits.depth));
            seen.flow = [lanes.select(right, seen.flow[0]), lanes.select(down, seen.flow[1])];
        }
    }
}

#[simd]
fn intersect_apart<S: Simd>(
    simd: S,
    view: &View<'_>,
    placed: &Placed<'_>,
    beam: &Beam<S>,
    span: &Span<S>,
    traversal: &mut Traversal,
) -> Hits<S> {
    placed.intersect_from(simd, view.scene, placed.in_shape(simd, beam.origin), beam.direction, span, traversal)
}

impl<S: Simd> Tile<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = Vectors::splat(simd, Vec3A::ZERO);
        let beam = Beam { origin: zero, direction: zero, right: zero, down: zero, listed_under: Rectangle::EMPTY };
        Self {
            packets: [Packet::new(simd, beam, 0.0, 0.0); LANES],
            count: 0,
            window: None,
            searches: raster::idle_searches(simd),
        }
    }

    /// Starts again with the rays of a window.
    #[inline(always)]
    pub fn fill(&mut self, simd: S, view: &View<'_>, window: Window) {
        self.count = 0;
        self.window = Some(window);
        for (column, row) in window.blocks() {
            self.add(simd, view, Points::of_block(simd, view.optics, column, row, window.offset));
        }
    }

    /// Adds the rays through some points of the image.
    #[inline(always)]
    pub fn add(&mut self, simd: S, view: &View<'_>, points: Points<S>) {
        let camera = &view.optics.camera;
        self.packets[self.count] = Packet::new(simd, Beam::through(simd, view.optics, points), camera.near, camera.far);
        self.count += 1;
    }

    /// Follows all rays to their ends.
    #[inline(always)]
    pub fn follow(&mut self, simd: S, look: &Look<'_>, traversal: &mut Traversal) {
        follow(simd, look, self, traversal);
    }

    /// What each packet shows, in the order in which they were added.
    #[inline(always)]
    pub fn samples(&mut self) -> impl Iterator<Item = &mut Samples<S>> {
        self.packets[..self.count].iter_mut().map(|packet| &mut packet.seen)
    }
}

#[simd]
fn follow<S: Simd>(simd: S, look: &Look<'_>, tile: &mut Tile<S>, traversal: &mut Traversal) {
    for count in 1..=MAX_LAYERS {
        find_nearest(simd, look, tile, traversal);
        let packets = &mut tile.packets[..tile.count];
        let mut shadows = [Words::splat(simd, 0); LANES];
        if !look.lights.casters.is_empty() {
            let mut receivers = [(Vectors::splat(simd, Vec3A::ZERO), Mask::splat(simd, false)); LANES];
            for (receiver, packet) in receivers.iter_mut().zip(&*packets) {
                *receiver = (packet.beam.at(packet.hits.depth * (1.0 - SHADOW_BIAS)), packet.id.simd_ne(0));
            }
            shadows::find(simd, look, &receivers, &mut shadows, traversal);
        }
        let mut goes_on = false;
        for (packet, shadows) in packets.iter_mut().zip(shadows) {
            if packet.is_open.any_true() {
                packet.shade(simd, look, shadows, count == MAX_LAYERS);
                goes_on |= packet.is_open.any_true();
            }
        }
        if !goes_on {
            return;
        }
    }
}

#[simd]
fn find_nearest<S: Simd>(simd: S, look: &Look<'_>, tile: &mut Tile<S>, traversal: &mut Traversal) {
    let view = look.view;
    let packets = &mut tile.packets[..tile.count];
    // Each packet's rectangle is in a lane, so that one test finds all the packets that a candidate covers.
    let mut left = Words::splat(simd, NONE);
    let [mut right, mut top, mut bottom] = [Words::splat(simd, 0); 3];
    for (lane, packet) in packets.iter_mut().enumerate() {
        packet.hits.depth = packet.far(simd, view);
        packet.id = Words::splat(simd, 0);
        packet.on_sought = Mask::splat(simd, false);
        if packet.is_open.any_true() {
            [left[lane], right[lane]] = packet.beam.listed_under.columns.map(u32::from);
            [top[lane], bottom[lane]] = packet.beam.listed_under.rows.map(u32::from);
        }
    }
    for (index, candidate) in look.candidates.iter().enumerate() {
        let [first_column, last_column] = candidate.rectangle.columns.map(u32::from);
        let [first_row, last_row] = candidate.rectangle.rows.map(u32::from);
        let covered =
            left.simd_le(last_column) & right.simd_ge(first_column) & top.simd_le(last_row) & bottom.simd_ge(first_row);
        if !covered.any_true() {
            continue;
        }
        let record = &view.scene.records[candidate.record as usize];
        let placed = Placed::new(record, view.position, &view.to_world);
        let Some(window) = tile.window.filter(|_| raster::suits(view.optics, record)) else {
            for lane in set_lanes(covered) {
                packets[lane].meet(simd, look, index, &placed, traversal);
            }
            continue;
        };
        let searches = &mut tile.searches;
        for lane in set_lanes(covered) {
            let rays = packets[lane].beam.direction.turned(&placed.to_shape);
            searches[lane] = Search::new(simd, rays, packets[lane].span_for(simd, look, record));
        }
        raster::draw(simd, view, &placed, window, covered, searches, traversal);
        for lane in set_lanes(covered) {
            let hits = searches[lane].hits(simd, traversal);
            packets[lane].keep(simd, look, index, &searches[lane].span, hits, traversal);
        }
    }
}
