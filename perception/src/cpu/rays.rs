//! A camera's rays, by blocks of 4×4 pixels.
//!
//! A vector holds a block: most things in a crowd are a few pixels each way, and rows would waste lanes.

use crate::lens::Optics;
use crate::resample::MAX_SIDE;
use fearless_simd::Simd;
use mindseye_shaders::lanes::{LANES, Line, Vectors};
use mindseye_shaders::vision::CellGrid;

/// A ray of a [separable](crate::lens::is_separable) lens is (right × level, up, ahead × level).
pub struct Rays {
    /// Right and ahead, for each column of blocks.
    columns: Vec<[Line<f32>; 2]>,
    /// Up and level, for each row of blocks.
    rows: Vec<[Line<f32>; 2]>,
    /// The column of the finest grid's cells under each column of pixels, and likewise for rows.
    cells: [Vec<u8>; 2],
    pub width: usize,
    pub height: usize,
}

impl Rays {
    pub fn new(optics: &Optics) -> Self {
        let camera = optics.camera;
        let middle = optics.centre;
        let line = |value: &dyn Fn(usize) -> f32| Line(std::array::from_fn(value));
        let column = |block: usize| {
            [0, 2]
                .map(|axis| line(&|lane| optics.culling_ray(middle.with_x((4 * block + lane % 4) as f32 + 0.5))[axis]))
        };
        let row = |block: usize| {
            let ray = |lane: usize| optics.culling_ray(middle.with_y((4 * block + lane / 4) as f32 + 0.5));
            [line(&|lane| ray(lane)[1]), line(&|lane| -ray(lane)[2])]
        };
        let width = camera.width as usize;
        let height = camera.height as usize;
        Self {
            columns: (0..width.div_ceil(4)).map(column).collect(),
            rows: (0..height.div_ceil(4)).map(row).collect(),
            cells: [width, height]
                .map(|size| (0..size).map(|at| ((2 * at + 1) * MAX_SIDE / (2 * size)) as u8).collect()),
            width,
            height,
        }
    }

    /// The cell of `contrast` under a pixel's centre.
    #[inline(always)]
    pub fn cell_of(&self, grid: CellGrid, x: usize, y: usize) -> [usize; 2] {
        [self.cells[0][x], self.cells[1][y]].map(|cell| usize::from(cell) * grid.side() / MAX_SIDE)
    }

    pub fn blocks_across(&self) -> usize {
        self.columns.len()
    }

    pub fn block_count(&self) -> usize {
        self.columns.len() * self.rows.len()
    }

    #[inline(always)]
    pub fn of_block<S: Simd>(&self, simd: S, column: usize, row: usize) -> Vectors<S> {
        let [right, ahead] = &self.columns[column];
        let [up, level] = &self.rows[row];
        Vectors { x: right.load(simd) * level.load(simd), y: up.load(simd), z: ahead.load(simd) * level.load(simd) }
    }

    /// Lays blocks out as rows of pixels. `block` gives the sixteen values of the block with that index.
    #[inline(always)]
    pub fn untile<T: Copy>(&self, image: &mut [T], block: impl Fn(usize) -> [T; LANES]) {
        let width = self.width;
        let across = self.blocks_across();
        for (row, strip) in image.chunks_mut(4 * width).enumerate() {
            for column in 0..across {
                let values = block(row * across + column);
                let is_whole = strip.len() == 4 * width && 4 * column + 4 <= width;
                if is_whole {
                    for y in 0..4 {
                        strip[y * width + 4 * column..][..4].copy_from_slice(&values[4 * y..][..4]);
                    }
                } else {
                    for (line, values) in strip.chunks_mut(width).zip(values.chunks(4)) {
                        for (pixel, value) in line[4 * column..].iter_mut().zip(values) {
                            *pixel = *value;
                        }
                    }
                }
            }
        }
    }
}
