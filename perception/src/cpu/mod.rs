//! The CPU path: SIMD with run-time dispatch, one view per thread at a time.
//!
//! A view goes through all its stages while it is in the core's cache. The stages have the names of their shaders.

pub mod ava;
pub mod cells;
pub mod contrast;
mod cull;
pub mod intersect;
pub mod mesh;
mod probe;
mod render;
mod shade;
pub mod smooth_map;
mod tally;

use crate::lens::Optics;
use crate::looks::Canvas;
use crate::plan::{Plan, Sight};
use crate::resample::{self, CELLS, SIDE};
use crate::scene::Scene;
use crate::{Model, Outputs};
use cells::Cells;
use contrast::{Contrast, Motion};
use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use glam::{Mat3A, Quat, Vec3A};
use mindseye_shaders::lanes::Line;
use mindseye_shaders::vision::{NONE, View};
use mindseye_shaders::{Device, DeviceExt};
use rayon::prelude::*;
use render::{Blocks, Rays};
use std::sync::{Mutex, PoisonError};

/// About as many as stay in a core's own cache beside a view.
const CACHED_RECORDS: usize = 4096;

/// What the stages know of one view.
pub struct Look<'a> {
    scene: &'a Scene,
    plan: &'a Plan,
    optics: &'a Optics,
    rays: &'a Rays,
    view: View,
    to_world: Mat3A,
    /// In the eye's frame.
    towards_sun: Vec3A,
}

impl Look<'_> {
    fn has_a_pixel_per_cell(&self) -> bool {
        (self.rays.width, self.rays.height) == (SIDE, SIDE)
    }
}

/// A value for each worker thread, made when that thread first needs it.
pub struct PerThread<T>(Vec<Mutex<Option<Box<T>>>>);

impl<T: Default> PerThread<T> {
    pub fn new(device: &Device) -> Self {
        Self((0..device.threads()).map(|_| Mutex::new(None)).collect())
    }

    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let own = &self.0[rayon::current_thread_index().unwrap_or(0)];
        work(own.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_default())
    }
}

#[derive(Default)]
struct Scratch {
    culled: cull::Culled,
    traversal: mesh::Traversal,
    blocks: Blocks,
    /// A plane of the view, and `ava`'s response to it, row by row.
    pixels: Vec<u32>,
    responses: Vec<f32>,
    colors: Cells<u32>,
    shifts: Cells<u32>,
    contrast: Contrast,
    /// The response that each pixel can claim for its entity, by block.
    claims: Vec<Line<f32>>,
    order: Vec<(u64, u32)>,
}

pub struct Eyes {
    columns: cull::Columns,
    scratch: PerThread<Scratch>,
}

impl Eyes {
    pub fn new(device: &Device) -> Self {
        Self { columns: cull::Columns::default(), scratch: PerThread::new(device) }
    }

    pub fn look(
        &mut self,
        device: &Device,
        scene: &Scene,
        plan: &Plan,
        optics: &Optics,
        mut work: Vec<(&mut Sight, Canvas<'_>)>,
    ) {
        if work.is_empty() {
            return;
        }
        self.columns.update(scene);
        let rays = Rays::new(optics);
        let one = |(sight, mut canvas): (&mut Sight, Canvas<'_>)| {
            if plan.ration.deadline.is_some_and(|deadline| std::time::Instant::now() > deadline)
                && sight.index != plan.first_view
            {
                sight.deferred = true;
                return;
            }
            let to_world = Mat3A::from_quat(Quat::from_array(sight.view.rotation));
            let towards_sun = to_world.mul_transpose_vec3a(scene.light.towards_sun.into());
            let look = Look { scene, plan, optics, rays: &rays, view: sight.view, to_world, towards_sun };
            self.scratch.with(|scratch| {
                dispatch!(device.simd(), simd => scratch.look(simd, &look, &self.columns, sight, &mut canvas));
            });
        };
        // Eyes that stand near each other read the same records, which then stay in the cache.
        let neighbourhood = |(sight, _): &(&mut Sight, _)| {
            let [x, _, z] = sight.view.position.map(|metres| (2.0 * metres / optics.camera.far).floor() as i32);
            (sight.key.0, z, x)
        };
        device.install(|| {
            if scene.records.len() > CACHED_RECORDS && plan.ration.deadline.is_none() {
                work.par_sort_by_cached_key(neighbourhood);
            }
            work.into_par_iter().with_max_len(16).for_each(one);
        });
    }
}

impl Scratch {
    #[inline(always)]
    fn look<S: Simd>(
        &mut self,
        simd: S,
        look: &Look<'_>,
        columns: &cull::Columns,
        sight: &mut Sight,
        canvas: &mut Canvas<'_>,
    ) {
        let request = &look.plan.request;
        cull::cull(simd, look, columns, &mut self.culled);
        render::render(simd, look, &mut self.culled, &mut self.traversal, &mut self.blocks);
        render::deliver(simd, look.rays, &self.blocks, canvas);
        self.claims.resize(if request.needs_saliency() { self.blocks.color.len() } else { 0 }, Line::default());
        match request.model {
            _ if !request.needs_saliency() => {}
            Model::Contrast => self.contrast(simd, look, canvas.saliency),
            Model::Ava => self.ava(simd, look, &mut sight.frame, canvas.saliency),
        }
        if request.needs_tallies() {
            tally::tally(simd, look, &self.blocks, &self.claims, &mut self.culled.bodies);
            tally::rank(simd, look, &self.blocks, &self.culled.bodies, &mut self.order, canvas.lists);
        }
        for aim in look.plan.aims_of(sight) {
            canvas.lists.findings.push(probe::probe(
                simd,
                look,
                aim,
                &self.culled,
                &self.contrast,
                &mut self.traversal,
            ));
        }
    }

    #[inline(always)]
    fn contrast<S: Simd>(&mut self, simd: S, look: &Look<'_>, map: &mut [f32]) {
        let Self { blocks, contrast, .. } = self;
        let request = &look.plan.request;
        pool(simd, look, &blocks.color, &mut self.pixels, &mut self.colors);
        let mut motion = Motion::Still;
        if !blocks.shift.is_empty() {
            pool(simd, look, &blocks.shift, &mut self.pixels, &mut self.shifts);
            motion = Motion::Shifts(&self.shifts);
        }
        let keep_context = request.has_targets() || !look.has_a_pixel_per_cell();
        contrast::contrast(simd, &self.colors, motion, &look.view.weights, keep_context, contrast);
        if request.wants(Outputs::SALIENCY) {
            let mut cells = [0.0; CELLS];
            smooth_map::smooth_map(simd, &contrast.response, &mut cells);
            resample::stretch(&cells, look.rays.width, map);
        }
        if look.has_a_pixel_per_cell() {
            simd.vectorize(
                #[inline(always)]
                || contrast.response.copy_to_blocks(simd, &mut self.claims),
            );
        } else {
            claim_each(look, blocks, &mut self.claims, |x, y, block, lane| {
                let cell = look.rays.cell_of(x, y);
                let moves = blocks.shift.get(block).is_some_and(|shift| shift.0[lane] != 0);
                // Where entities share a cell, a wall must not claim the response to the sign on it.
                let own = if moves { f32::MAX } else { contrast.response_to(cell, blocks.color[block].0[lane], 0) };
                contrast.response.at(cell).min(own)
            });
        }
    }

    #[inline(always)]
    fn ava<S: Simd>(&mut self, simd: S, look: &Look<'_>, frame: &mut Vec<u32>, map: &mut [f32]) {
        self.pixels.resize(look.optics.camera.pixels(), 0);
        self.responses.resize(self.pixels.len(), 0.0);
        look.rays.untile(&mut self.pixels, |index| self.blocks.color[index].0);
        ava::ava(simd, &self.pixels, if frame.is_empty() { &self.pixels } else { frame }, &mut self.responses);
        frame.clone_from(&self.pixels);
        map.copy_from_slice(&self.responses[..map.len()]);
        claim_each(look, &self.blocks, &mut self.claims, |x, y, _, _| self.responses[y * look.rays.width + x]);
    }
}

/// Brings one plane of a view onto the grid of cells. `pixels` is scratch.
#[simd]
fn pool<S: Simd>(simd: S, look: &Look<'_>, plane: &[Line<u32>], pixels: &mut Vec<u32>, cells: &mut Cells<u32>) {
    if look.has_a_pixel_per_cell() {
        return cells.set_from_blocks(simd, plane);
    }
    pixels.resize(look.optics.camera.pixels(), 0);
    look.rays.untile(pixels, |index| plane[index].0);
    let mut pooled = [0; CELLS];
    resample::pool(pixels, look.rays.width, |word| [word as u8, (word >> 8) as u8, (word >> 16) as u8], &mut pooled);
    cells.set_from_rows(simd, &pooled);
}

/// Sets the claim of every pixel that shows a body, from its x, y, block and lane.
fn claim_each(
    look: &Look<'_>,
    blocks: &Blocks,
    claims: &mut [Line<f32>],
    claim: impl Fn(usize, usize, usize, usize) -> f32,
) {
    let across = look.rays.blocks_across();
    for (block, (claims, slots)) in claims.iter_mut().zip(&blocks.slot).enumerate() {
        for lane in (0..16).filter(|lane| slots.0[*lane] != NONE) {
            let (x, y) = (4 * (block % across) + lane % 4, 4 * (block / across) + lane / 4);
            if x < look.rays.width && y < look.rays.height {
                claims.0[lane] = claim(x, y, block, lane);
            }
        }
    }
}
