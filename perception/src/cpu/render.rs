//! Draws an eye's candidates, near to far, each only within its rectangle.
//!
//! A vector holds a block of 4×4 pixels: most things in a crowd are a few pixels each way, and rows would waste lanes.

use super::Look;
use super::cull::Culled;
use super::intersect::Placed;
use super::mesh::Traversal;
use super::shade;
use crate::lens::Optics;
use crate::looks::Canvas;
use crate::resample::SIDE;
use crate::{Model, Outputs};
use fearless_simd::{Simd, prelude::*, u8x64};
use fearless_simd_macros::simd;
use mindseye_shaders::lanes::{Floats, Line, Vectors, Words};
use mindseye_shaders::vision::NONE;

/// A camera's rays by block. Both lenses are separable: a ray is (right × level, up, ahead × level).
pub struct Rays {
    /// Right and ahead, for each column of blocks.
    columns: Vec<[Line<f32>; 2]>,
    /// Up and level, for each row of blocks.
    rows: Vec<[Line<f32>; 2]>,
    /// The column of cells under each column of pixels, and likewise for rows.
    cells: [Vec<u8>; 2],
    pub width: usize,
    pub height: usize,
}

impl Rays {
    pub fn new(optics: &Optics) -> Self {
        let (camera, middle) = (optics.camera, optics.size / 2.0);
        let line = |value: &dyn Fn(usize) -> f32| Line(std::array::from_fn(value));
        let column = |block: usize| {
            [0, 2].map(|axis| line(&|lane| camera.ray((4 * block + lane % 4) as f32 + 0.5, middle.y)[axis]))
        };
        let row = |block: usize| {
            let ray = |lane: usize| camera.ray(middle.x, (4 * block + lane / 4) as f32 + 0.5);
            [line(&|lane| ray(lane)[1]), line(&|lane| -ray(lane)[2])]
        };
        let (width, height) = (camera.width as usize, camera.height as usize);
        Self {
            columns: (0..width.div_ceil(4)).map(column).collect(),
            rows: (0..height.div_ceil(4)).map(row).collect(),
            cells: [width, height].map(|size| (0..size).map(|at| ((2 * at + 1) * SIDE / (2 * size)) as u8).collect()),
            width,
            height,
        }
    }

    /// The cell of `contrast` under a pixel's centre.
    #[inline(always)]
    pub fn cell_of(&self, x: usize, y: usize) -> [usize; 2] {
        [self.cells[0][x], self.cells[1][y]].map(|cell| usize::from(cell) % SIDE)
    }

    pub fn blocks_across(&self) -> usize {
        self.columns.len()
    }

    #[inline(always)]
    pub fn of_block<S: Simd>(&self, simd: S, column: usize, row: usize) -> Vectors<S> {
        let ([right, ahead], [up, level]) = (&self.columns[column], &self.rows[row]);
        Vectors { x: right.load(simd) * level.load(simd), y: up.load(simd), z: ahead.load(simd) * level.load(simd) }
    }

    /// Lays blocks out as rows of pixels. `block` gives the sixteen values of the block with that index.
    #[inline(always)]
    pub fn untile<T: Copy>(&self, image: &mut [T], block: impl Fn(usize) -> [T; 16]) {
        let (width, across) = (self.width, self.blocks_across());
        for (row, strip) in image.chunks_mut(4 * width).enumerate() {
            for column in 0..across {
                let values = block(row * across + column);
                if strip.len() == 4 * width && 4 * column + 4 <= width {
                    for y in 0..4 {
                        strip[y * width + 4 * column..][..4].copy_from_slice(&values[4 * y..][..4]);
                    }
                } else {
                    for (line, values) in strip.chunks_mut(width).zip(values.chunks(4)) {
                        line[4 * column..].iter_mut().zip(values).for_each(|(pixel, value)| *pixel = *value);
                    }
                }
            }
        }
    }
}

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
    fn clear<S: Simd>(&mut self, simd: S, look: &Look<'_>) {
        #[inline(always)]
        fn fill<T: Copy>(plane: &mut Vec<T>, count: usize, value: T) {
            plane.resize(count, value);
            plane.fill(value);
        }
        let (request, across) = (&look.plan.request, look.rays.blocks_across());
        let count = across * look.rays.rows.len();
        let count_if = |needed: bool| if needed { count } else { 0 };
        let sees_motion = look.scene.anything_moves && request.needs_saliency() && request.model == Model::Contrast;
        fill(&mut self.depth, count, Line([look.optics.camera.far; 16]));
        fill(&mut self.id, count, Line([0; 16]));
        fill(&mut self.slot, count_if(request.needs_tallies()), Line([NONE; 16]));
        fill(&mut self.shift, count_if(sees_motion), Line::default());
        fill(&mut self.normal, count_if(request.wants(Outputs::NORMALS)), Default::default());
        fill(&mut self.flow, count_if(request.wants(Outputs::MOTION)), Default::default());
        fill(&mut self.color, count, Line([mindseye_world::layout::pack(look.scene.light.sky); 16]));
        if look.scene.light.extinction > 0.0 {
            for (index, color) in self.color.iter_mut().enumerate() {
                color.0 = shade::sky(simd, look, look.rays.of_block(simd, index % across, index / across)).to_array();
            }
        }
    }
}

#[simd]
pub fn render<S: Simd>(simd: S, look: &Look<'_>, culled: &mut Culled, traversal: &mut Traversal, blocks: &mut Blocks) {
    blocks.clear(simd, look);
    let near = look.optics.camera.near;
    for candidate in &culled.candidates {
        let record = &look.scene.records[candidate.record as usize];
        let placed = Placed::new(record, look.view.position.into(), &look.to_world);
        let [columns, rows] = candidate.rectangle.blocks();
        let mut drawn = false;
        for row in rows {
            for column in columns.clone() {
                let index = row * look.rays.blocks_across() + column;
                let depth = blocks.depth[index].load(simd);
                if !depth.simd_ge(candidate.nearest).any_true() {
                    continue;
                }
                let rays = look.rays.of_block(simd, column, row);
                let hits = placed.intersect(simd, look.scene, rays, (near, depth), traversal);
                let id = blocks.id[index].load(simd);
                // Less one, the sky's id of 0 is the highest, and loses every tie.
                let wins_tie = hits.depth.simd_eq(depth) & (id - 1).simd_gt(record.id - 1);
                let wins = hits.depth.simd_ge(near) & (hits.depth.simd_lt(depth) | wins_tie);
                if !wins.any_true() {
                    continue;
                }
                drawn = true;
                macro_rules! put {
                    ($line:expr, $values:expr) => {
                        $line.0 = wins.select($values, $line.load(simd)).to_array()
                    };
                }
                let (color, normal) = shade::shade(simd, look, &placed, rays, hits, wins, traversal);
                put!(blocks.depth[index], hits.depth);
                put!(blocks.id[index], Words::splat(simd, record.id));
                put!(blocks.color[index], color);
                if let Some(slot) = blocks.slot.get_mut(index) {
                    put!(slot, Words::splat(simd, candidate.slot));
                }
                if let Some([x, y, z]) = blocks.normal.get_mut(index) {
                    let normal = normal.turned(&look.to_world);
                    put!(x, normal.x);
                    put!(y, normal.y);
                    put!(z, normal.z);
                }
                if !(blocks.shift.is_empty() && blocks.flow.is_empty()) {
                    let flow = shade::flow(simd, look, &placed, rays, hits.depth);
                    if let Some(shift) = blocks.shift.get_mut(index) {
                        put!(shift, shade::shift(look, flow));
                    }
                    if let Some([right, down]) = blocks.flow.get_mut(index) {
                        put!(right, flow[0]);
                        put!(down, flow[1]);
                    }
                }
            }
        }
        if let Some(body) = culled.bodies.get_mut(candidate.slot as usize) {
            body.drawn |= drawn;
        }
    }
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
            let mut colors = [[0; 3]; 16];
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
            blocks.id[index]
                .load(simd)
                .simd_eq(0)
                .select(Floats::splat(simd, 0.0), blocks.depth[index].load(simd))
                .to_array()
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
