//! Draws an eye's candidates, near to far, each only within its rectangle, a block of pixels at a time.

use super::cull::{Candidate, Culled};
use super::hits::{Hits, Span};
use super::intersect::Placed;
use super::mesh::{Search, Traversal};
use super::raster::{self, Window};
use super::rays::Rays;
use super::samples::Samples;
use super::shade;
use super::view::View;
use crate::looks::Canvas;
use crate::request::Outputs;
use fearless_simd::{Simd, prelude::*, u8x64};
use fearless_simd_macros::simd;
use mindseye_shaders::lanes::{self, Floats, LANES, Line, Mask, Vectors, Words};
use mindseye_shaders::vision::NONE;
use mindseye_world::layout::pack;

/// One view, by block. Planes that the request does not need are empty.
#[derive(Default)]
pub struct Blocks {
    /// The camera's `far` where nothing is hit.
    pub depth: Vec<Line<f32>>,
    pub id: Vec<Line<u32>>,
    pub color: Vec<Line<u32>>,
    /// The index of the body, or `NONE` for scenery and the sky.
    pub slot: Vec<Line<u32>>,
    /// See `Batch::shift`.
    pub shift: Vec<Line<u32>>,
    normal: Vec<[Line<f32>; 3]>,
    flow: Vec<[Line<f32>; 2]>,
}

impl Blocks {
    #[inline(always)]
    pub fn clear<S: Simd>(&mut self, simd: S, view: &View<'_>) {
        #[inline(always)]
        fn fill<T: Copy>(plane: &mut Vec<T>, count: usize, value: T) {
            plane.resize(count, value);
            plane.fill(value);
        }
        let request = view.request;
        let across = view.rays.blocks_across();
        let count = view.rays.block_count();
        let count_if = |needed: bool| if needed { count } else { 0 };
        let sees_motion = view.scene.anything_changes() && request.needs_contrast();
        fill(&mut self.depth, count, Line([view.optics.camera.far; LANES]));
        fill(&mut self.id, count, Line([0; LANES]));
        fill(&mut self.slot, count_if(request.needs_tallies()), Line([NONE; LANES]));
        fill(&mut self.shift, count_if(sees_motion), Line::default());
        fill(&mut self.normal, count_if(request.wants(Outputs::NORMALS)), Default::default());
        fill(&mut self.flow, count_if(request.wants(Outputs::MOTION)), Default::default());
        fill(&mut self.color, count, Line([pack(view.light.sky); LANES]));
        if view.light.extinction > 0.0 {
            for (index, color) in self.color.iter_mut().enumerate() {
                color.0 = shade::sky(simd, view, view.rays.of_block(simd, index % across, index / across)).to_array();
            }
        }
    }

    /// Whether a candidate of a few pixels lies behind what all of them show. Most of a crowd does, and since a block seldom
    /// lies wholly before it, each would cost a test of its shape.
    #[inline(always)]
    fn hides<S: Simd>(&self, simd: S, view: &View<'_>, candidate: &Candidate) -> bool {
        let [left, right] = candidate.rectangle.columns.map(u32::from);
        let [top, bottom] = candidate.rectangle.rows.map(u32::from);
        let lanes = Words::load_array(simd, std::array::from_fn(|lane| lane as u32));
        let mut open = Mask::splat(simd, false);
        // The blocks at its four corners, even where they are the same, since branches here would be guessed wrong.
        for row in [top / 4, bottom / 4] {
            let is_in_rows = ((lanes >> 2) + 4 * row - top).simd_le(bottom - top);
            for column in [left / 4, right / 4] {
                let is_in_columns = ((lanes & 3) + 4 * column - left).simd_le(right - left);
                let depth = self.depth[row as usize * view.rays.blocks_across() + column as usize].load(simd);
                open |= depth.simd_ge(candidate.nearest) & is_in_rows & is_in_columns;
            }
        }
        let has_only_corners = (right / 4 - left / 4 <= 1) & (bottom / 4 - top / 4 <= 1);
        has_only_corners & !open.any_true()
    }

    /// Sets the block at `index` in every plane that is kept.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, view: &View<'_>, index: usize, seen: &Samples<S>) {
        self.depth[index].0 = seen.depth.to_array();
        self.id[index].0 = seen.id.to_array();
        self.color[index].0 = lanes::pack(seen.color).to_array();
        if let Some(slots) = self.slot.get_mut(index) {
            slots.0 = seen.slot.to_array();
        }
        if let Some(axes) = self.normal.get_mut(index) {
            let Vectors { x, y, z } = seen.normal.turned(&view.to_world);
            *axes = [Line(x.to_array()), Line(y.to_array()), Line(z.to_array())];
        }
        if let Some(shift) = self.shift.get_mut(index) {
            shift.0 = shade::shift(view, seen.flow, seen.flicker).to_array();
        }
        if let Some(flow) = self.flow.get_mut(index) {
            *flow = [Line(seen.flow[0].to_array()), Line(seen.flow[1].to_array())];
        }
    }

    /// Where fragments are the nearest so far, shades them and writes them over the block at `index` in every plane that is
    /// kept. False if none is.
    #[inline(always)]
    fn write<S: Simd>(
        &mut self,
        simd: S,
        view: &View<'_>,
        index: usize,
        fragments: Fragments<'_, S>,
        traversal: &Traversal,
    ) -> bool {
        let Fragments { placed, slot, rays, hits } = fragments;
        let is_in_range = hits.depth.simd_ge(view.optics.camera.near) & hits.depth.simd_le(view.optics.camera.far);
        let wins = is_in_range & hits.hide(placed.record.id, self.depth[index].load(simd), self.id[index].load(simd));
        if !wins.any_true() {
            return false;
        }
        macro_rules! put {
            ($line:expr, $values:expr) => {
                $line.0 = wins.select($values, $line.load(simd)).to_array()
            };
        }
        let (color, normal) = shade::shade(simd, view, placed, rays, hits, wins, traversal);
        put!(self.depth[index], hits.depth);
        put!(self.id[index], Words::splat(simd, placed.record.id));
        put!(self.color[index], color);
        if let Some(slots) = self.slot.get_mut(index) {
            put!(slots, Words::splat(simd, slot));
        }
        if let Some([x, y, z]) = self.normal.get_mut(index) {
            let normal = normal.turned(&view.to_world);
            put!(x, normal.x);
            put!(y, normal.y);
            put!(z, normal.z);
        }
        if !(self.shift.is_empty() && self.flow.is_empty()) {
            let flow = shade::flow(simd, view, placed, rays, hits.depth);
            if let Some(shift) = self.shift.get_mut(index) {
                put!(shift, shade::shift(view, flow, Floats::splat(simd, 0.0)));
            }
            if let Some([right, down]) = self.flow.get_mut(index) {
                put!(right, flow[0]);
                put!(down, flow[1]);
            }
        }
        true
    }
}

/// What the rays of one block have hit of one candidate.
struct Fragments<'a, S: Simd> {
    placed: &'a Placed<'a>,
    /// See [`Blocks::slot`].
    slot: u32,
    rays: Vectors<S>,
    hits: Hits<S>,
}

#[simd]
pub fn render<S: Simd>(simd: S, view: &View<'_>, culled: &mut Culled, traversal: &mut Traversal, blocks: &mut Blocks) {
    blocks.clear(simd, view);
    let near = view.optics.camera.near;
    let mut searches = None;
    for candidate in &culled.candidates {
        if blocks.hides(simd, view, candidate) {
            continue;
        }
        let record = &view.scene.records[candidate.record as usize];
        let placed = Placed::new(record, view.position, &view.to_world);
        let [columns, rows] = candidate.rectangle.blocks();
        let mut drawn = false;
        if raster::suits(view.optics, record) {
            let searches = searches.get_or_insert_with(|| raster::idle_searches(simd));
            drawn = rasterise(simd, view, candidate, &placed, searches, traversal, blocks);
        } else {
            for row in rows {
                for column in columns.clone() {
                    let index = row * view.rays.blocks_across() + column;
                    let depth = blocks.depth[index].load(simd);
                    if !depth.simd_ge(candidate.nearest).any_true() {
                        continue;
                    }
                    let rays = view.rays.of_block(simd, column, row);
                    let hits = placed.intersect(simd, view.scene, rays, &Span::new(simd, near, depth), traversal);
                    let fragments = Fragments { placed: &placed, slot: candidate.slot, rays, hits };
                    drawn |= blocks.write(simd, view, index, fragments, traversal);
                }
            }
        }
        if let Some(body) = culled.bodies.get_mut(candidate.slot as usize) {
            body.drawn |= drawn;
        }
    }
}

/// Draws a mesh, window by window. False if nothing of it shows.
#[simd]
fn rasterise<S: Simd>(
    simd: S,
    view: &View<'_>,
    candidate: &Candidate,
    placed: &Placed<'_>,
    searches: &mut [Search<S>; LANES],
    traversal: &mut Traversal,
    blocks: &mut Blocks,
) -> bool {
    let across = view.rays.blocks_across();
    let [columns, rows] = candidate.rectangle.blocks();
    let mut drawn = false;
    for window in Window::covering(columns, rows) {
        let mut open = 0;
        for (lane, (column, row)) in window.blocks().enumerate() {
            let depth = blocks.depth[row * across + column].load(simd);
            let rays = view.rays.of_block(simd, column, row).turned(&placed.to_shape);
            searches[lane] =
                Search::new(simd, rays, Span { sense: 1.0, ..Span::new(simd, view.optics.camera.near, depth) });
            open |= u64::from(depth.simd_ge(candidate.nearest).any_true()) << lane;
        }
        if open == 0 {
            continue;
        }
        raster::draw(simd, view, placed, window, Mask::from_bitmask(simd, open), searches, traversal);
        for (search, (column, row)) in searches.iter().zip(window.blocks()) {
            let rays = view.rays.of_block(simd, column, row);
            let fragments = Fragments { placed, slot: candidate.slot, rays, hits: search.hits(simd, traversal) };
            drawn |= blocks.write(simd, view, row * across + column, fragments, traversal);
        }
    }
    drawn
}

/// Within each four words, moves the three low bytes of each to the front.
const DROP_ALPHA: [u8; 16] = [0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 3, 7, 11, 15];

/// Copies the images that were asked for into the caller's memory.
#[simd]
pub fn deliver<S: Simd>(simd: S, rays: &Rays, blocks: &Blocks, canvas: &mut Canvas<'_>) {
    let drop_alpha = u8x64::from_fn(simd, |byte| DROP_ALPHA[byte % 16]);
    rays.untile(
        canvas.color,
        #[inline(always)]
        |index| {
            let bytes = blocks.color[index].load(simd).to_bytes().swizzle_dyn_within_blocks(drop_alpha).to_array();
            let mut colors = [[0; 3]; LANES];
            for row in 0..4 {
                colors.as_flattened_mut()[12 * row..][..12].copy_from_slice(&bytes[16 * row..][..12]);
            }
            colors
        },
    );
    rays.untile(
        canvas.depth,
        #[inline(always)]
        |index| {
            let is_sky = blocks.id[index].load(simd).simd_eq(0);
            is_sky.select(Floats::splat(simd, 0.0), blocks.depth[index].load(simd)).to_array()
        },
    );
    rays.untile(canvas.id, |index| blocks.id[index].0);
    rays.untile(canvas.normals, |index| {
        std::array::from_fn(|lane| blocks.normal[index].each_ref().map(|axis| axis.0[lane]))
    });
    rays.untile(canvas.motion, |index| {
        std::array::from_fn(|lane| blocks.flow[index].each_ref().map(|axis| axis.0[lane]))
    });
}
