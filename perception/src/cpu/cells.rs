//! The grid that `contrast` works on, laid out so that a lane is a block of 4×4 cells.
//!
//! A row is four vectors, and vector p holds columns p, p + 4, p + 8, …. A block's sum, its gain and the way through it
//! then need no shuffles. At 64 cells a row of blocks is exactly one vector. A smaller grid is cut into two or four strips
//! of rows, which lie side by side in the lanes, so that no lane is idle.

use fearless_simd::{Simd, prelude::*};
use mindseye_shaders::lanes::{Floats, LANES, Line, Words, transpose};
use mindseye_shaders::vision::{self, CellGrid};

pub const BLOCK_SIDE: usize = vision::BLOCK_SIDE as usize;
/// The rows of the finest grid. Smaller ones use only the first.
pub const MAX_ROWS: usize = vision::MAX_SIDE as usize;
pub const MAX_BLOCK_ROWS: usize = MAX_ROWS / BLOCK_SIDE;
const _: () = assert!(MAX_BLOCK_ROWS == LANES, "a row of the finest grid's blocks is one vector");

/// One row of cells from each strip.
pub type Row<S> = [Floats<S>; BLOCK_SIDE];

/// Builds a [`Row`] from an expression in the index of its vector. Unlike `array::from_fn`, it is always inlined.
macro_rules! row {
    (|$phase:ident| $value:expr) => {
        [
            {
                let $phase = 0;
                $value
            },
            {
                let $phase = 1;
                $value
            },
            {
                let $phase = 2;
                $value
            },
            {
                let $phase = 3;
                $value
            },
        ]
    };
}
pub(super) use row;

/// The rows of cells in each strip.
#[inline(always)]
pub fn rows_of(grid: CellGrid) -> usize {
    (grid.cells() / (BLOCK_SIDE * LANES)).min(MAX_ROWS)
}

/// Where a cell's value lies.
#[derive(Clone, Copy)]
pub struct Place {
    pub row: usize,
    phase: usize,
    pub lane: usize,
}

impl Place {
    #[inline(always)]
    pub fn new(grid: CellGrid, [x, y]: [usize; 2]) -> Self {
        let rows = rows_of(grid);
        let strip = y >> rows.trailing_zeros();
        let lane = strip * grid.blocks_across() + x / BLOCK_SIDE;
        // The remainders change nothing, and spare each use a check of its bounds.
        Self { row: (y & (rows - 1)) % MAX_ROWS, phase: x % BLOCK_SIDE, lane: lane % LANES }
    }
}

/// Among values that lie line by line, the index of the run of sixteen that is this quarter of a row.
#[inline(always)]
pub fn run_index(grid: CellGrid, row: usize, quarter: usize) -> usize {
    let runs_across = grid.side() / LANES;
    let strip = quarter >> runs_across.trailing_zeros();
    (strip * rows_of(grid) + row) * runs_across + (quarter & (runs_across - 1))
}

/// Among blocks that lie line by line, the index of the one in this lane of a row of blocks.
#[inline(always)]
fn block_index(grid: CellGrid, block_row: usize, lane: usize) -> usize {
    let across = grid.blocks_across();
    let column = lane & (across - 1);
    (lane - column) * (rows_of(grid) / BLOCK_SIDE) + block_row * across + column
}

/// A value per cell, at rest.
#[derive(Clone)]
pub struct Cells<T>(pub [[Line<T>; BLOCK_SIDE]; MAX_ROWS]);

impl<T: Copy + Default> Default for Cells<T> {
    fn default() -> Self {
        Self([[Line::default(); BLOCK_SIDE]; MAX_ROWS])
    }
}

impl<T: Copy> Cells<T> {
    #[inline(always)]
    pub fn at(&self, place: Place) -> T {
        self.0[place.row][place.phase].0[place.lane]
    }
}

impl Cells<u32> {
    /// Takes values that lie line by line.
    #[inline(always)]
    pub fn set_from_lines<S: Simd>(&mut self, simd: S, grid: CellGrid, values: &[u32]) {
        let runs = values.as_chunks::<LANES>().0;
        for (y, row) in self.0[..rows_of(grid)].iter_mut().enumerate() {
            let [a, b, c, d] = row!(|quarter| Words::load_array_ref(simd, &runs[run_index(grid, y, quarter)]));
            let (even_left, odd_left) = a.deinterleave(b);
            let (even_right, odd_right) = c.deinterleave(d);
            let (first, third) = even_left.deinterleave(even_right);
            let (second, fourth) = odd_left.deinterleave(odd_right);
            *row = [Line(first.to_array()), Line(second.to_array()), Line(third.to_array()), Line(fourth.to_array())];
        }
    }

    /// Takes the blocks of a view that has a pixel per cell.
    #[inline(always)]
    pub fn set_from_blocks<S: Simd>(&mut self, simd: S, grid: CellGrid, blocks: &[Line<u32>]) {
        for (block_row, lines) in self.0[..rows_of(grid)].as_flattened_mut().chunks_exact_mut(LANES).enumerate() {
            let mut vectors = [Words::splat(simd, 0); LANES];
            for (lane, vector) in vectors.iter_mut().enumerate() {
                *vector = blocks[block_index(grid, block_row, lane)].load(simd);
            }
            for (line, vector) in lines.iter_mut().zip(transpose(vectors)) {
                line.0 = vector.to_array();
            }
        }
    }
}

impl Cells<f32> {
    #[inline(always)]
    pub fn row<S: Simd>(&self, simd: S, y: usize) -> Row<S> {
        row!(|p| self.0[y][p].load(simd))
    }

    #[inline(always)]
    pub fn set_row<S: Simd>(&mut self, y: usize, row: Row<S>) {
        self.0[y] = row!(|p| Line(row[p].to_array()));
    }

    /// The inverse of [`Cells::set_from_blocks`].
    #[inline(always)]
    pub fn copy_to_blocks<S: Simd>(&self, simd: S, grid: CellGrid, blocks: &mut [Line<f32>]) {
        for (block_row, lines) in self.0[..rows_of(grid)].as_flattened().chunks_exact(LANES).enumerate() {
            let mut vectors = [Words::splat(simd, 0); LANES];
            for (vector, line) in vectors.iter_mut().zip(lines) {
                *vector = line.load(simd).to_bits();
            }
            for (lane, vector) in transpose(vectors).into_iter().enumerate() {
                blocks[block_index(grid, block_row, lane)].0 = Floats::from_bits(vector).to_array();
            }
        }
    }
}
