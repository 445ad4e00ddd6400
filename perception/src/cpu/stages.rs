//! One view through all its stages, while it is in the core's cache.

use super::cells::Cells;
use super::contrast::{self, Contrast, Motion};
use super::render::{self, Blocks};
use super::view::View;
use super::{ava, cull, layers, learned, mesh, probe, smooth_map, tally};
use crate::looks::Canvas;
use crate::request::{Model, Outputs};
use crate::resample::{self, MAX_CELLS};
use fearless_simd::Simd;
use fearless_simd_macros::simd;
use mindseye_shaders::lanes::{LANES, Line};
use mindseye_shaders::vision::NONE;

/// One thread's memory.
#[derive(Default)]
pub struct Scratch {
    culled: cull::Culled,
    traversal: mesh::Traversal,
    blocks: Blocks,
    lights: layers::Lights,
    /// A plane of the view, and `ava`'s response to it, row by row.
    pixels: Vec<u32>,
    responses: Vec<f32>,
    colors: Cells<u32>,
    shifts: Cells<u32>,
    contrast: Contrast,
    network: learned::Network,
    /// The response that each pixel can claim for its entity, by block.
    claims: Vec<Line<f32>>,
    /// Each body's highest claim so far.
    peaks: Vec<f32>,
    order: Vec<tally::Ranked>,
}

impl Scratch {
    /// `frame` is [`ViewTask::frame`](crate::pass::ViewTask::frame).
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        view: &View<'_>,
        columns: &cull::Columns,
        frame: &mut Vec<u32>,
        canvas: &mut Canvas<'_>,
    ) {
        let request = view.request;
        cull::cull(simd, view, columns, &mut self.culled);
        let is_plain = view.is_plain() && !self.culled.has_materials();
        if is_plain {
            render::render(simd, view, &mut self.culled, &mut self.traversal, &mut self.blocks);
        } else {
            self.lights.update(view);
            layers::render(simd, view, &self.lights, &mut self.culled, &mut self.traversal, &mut self.blocks);
        }
        render::deliver(simd, view.rays, &self.blocks, canvas);
        self.claims.resize(if request.needs_saliency() { self.blocks.color.len() } else { 0 }, Line::default());
        if request.needs_saliency() {
            match request.model {
                Model::Contrast | Model::Learned => self.contrast(simd, view, canvas.saliency),
                Model::Ava => self.ava(simd, view, frame, canvas.saliency),
            }
        }
        if request.needs_tallies() {
            tally::tally(simd, view, &self.blocks, &self.claims, &mut self.culled.bodies, &mut self.order);
            tally::rank(simd, view, &self.blocks, &self.culled.bodies, &mut self.order, canvas.lists);
        }
        for target in view.targets {
            let lights = (!is_plain).then_some(&self.lights);
            let finding = probe::probe(simd, view, target, &self.culled, lights, &self.contrast, &mut self.traversal);
            canvas.lists.findings.push(finding);
        }
    }

    #[inline(always)]
    fn contrast<S: Simd>(&mut self, simd: S, view: &View<'_>, map: &mut [f32]) {
        let Self { blocks, contrast, .. } = self;
        let request = view.request;
        pool(simd, view, &blocks.color, &mut self.pixels, &mut self.colors);
        let mut motion = Motion::Still;
        if !blocks.shift.is_empty() {
            pool(simd, view, &blocks.shift, &mut self.pixels, &mut self.shifts);
            motion = Motion::Shifts(&self.shifts);
        }
        let is_learned = request.needs_network();
        let keep_context = !is_learned && (request.has_targets() || !view.has_a_pixel_per_cell());
        contrast::contrast(simd, view.grid, &self.colors, motion, &view.weights, keep_context, contrast);
        if is_learned {
            learned::respond(simd, &mut self.network, &self.colors, &mut contrast.response);
        }
        if request.wants(Outputs::SALIENCY) {
            let cells = &mut [0.0; MAX_CELLS][..view.grid.cells()];
            smooth_map::smooth_map(simd, view.grid, &contrast.response, cells);
            resample::stretch(cells, view.rays.width, map);
        }
        if view.has_a_pixel_per_cell() {
            simd.vectorize(
                #[inline(always)]
                || contrast.response.copy_to_blocks(simd, view.grid, &mut self.claims),
            );
        } else {
            self.peaks.clear();
            self.peaks.resize(self.culled.bodies.len(), 0.0);
            claim_each(view, blocks, &mut self.claims, |Pixel { x, y, block, lane }| {
                let cell = view.cell_under(x, y);
                let response = contrast.response.at(cell);
                let peak = &mut self.peaks[blocks.slot[block].0[lane] as usize];
                let moves = blocks.shift.get(block).is_some_and(|shift| shift.0[lane] != 0);
                // A claim that cannot raise its body's peak need not be exact.
                let claim = if moves || is_learned || response <= *peak {
                    response
                } else {
                    // Where entities share a cell, a wall must not claim the response to the sign on it.
                    response.min(contrast.response_to(cell, blocks.color[block].0[lane], 0))
                };
                *peak = peak.max(claim);
                claim
            });
        }
    }

    #[inline(always)]
    fn ava<S: Simd>(&mut self, simd: S, view: &View<'_>, frame: &mut Vec<u32>, map: &mut [f32]) {
        self.pixels.resize(view.optics.camera.pixels(), 0);
        self.responses.resize(self.pixels.len(), 0.0);
        view.rays.untile(&mut self.pixels, |index| self.blocks.color[index].0);
        ava::ava(simd, &self.pixels, if frame.is_empty() { &self.pixels } else { frame }, &mut self.responses);
        frame.clone_from(&self.pixels);
        map.copy_from_slice(&self.responses[..map.len()]);
        claim_each(view, &self.blocks, &mut self.claims, |Pixel { x, y, .. }| self.responses[y * view.rays.width + x]);
    }
}

/// Brings one plane of a view onto the grid of cells. `pixels` is scratch.
#[simd]
fn pool<S: Simd>(simd: S, view: &View<'_>, plane: &[Line<u32>], pixels: &mut Vec<u32>, cells: &mut Cells<u32>) {
    if view.has_a_pixel_per_cell() {
        return cells.set_from_blocks(simd, view.grid, plane);
    }
    pixels.resize(view.optics.camera.pixels(), 0);
    view.rays.untile(pixels, |index| plane[index].0);
    let mut pooled = [0; MAX_CELLS];
    resample::pool::<S, 4>(simd, bytemuck::cast_slice(pixels), view.rays.width, view.grid, &mut pooled);
    cells.set_from_lines(simd, view.grid, &pooled);
}

/// A pixel, by its place in the image and by its place in the blocks.
struct Pixel {
    x: usize,
    y: usize,
    block: usize,
    lane: usize,
}

/// Sets the claim of every pixel that shows a body.
fn claim_each(view: &View<'_>, blocks: &Blocks, claims: &mut [Line<f32>], mut claim: impl FnMut(Pixel) -> f32) {
    let across = view.rays.blocks_across();
    for (block, (claims, slots)) in claims.iter_mut().zip(&blocks.slot).enumerate() {
        if slots.0 == [NONE; LANES] {
            continue;
        }
        let left = 4 * (block % across);
        let top = 4 * (block / across);
        for lane in (0..LANES).filter(|lane| slots.0[*lane] != NONE) {
            let x = left + lane % 4;
            let y = top + lane / 4;
            if x < view.rays.width && y < view.rays.height {
                claims.0[lane] = claim(Pixel { x, y, block, lane });
            }
        }
    }
}
