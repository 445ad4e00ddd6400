//! The grid that `contrast` works on, laid out so that a lane is a block of 4×4 cells.
//!
//! A row of cells is four vectors, and vector p holds columns p, p + 4, p + 8, …. A block's sum, its gain and the way
//! through it then need no shuffles, and a row of blocks is exactly one vector.

use crate::resample::{CELLS, SIDE};
use fearless_simd::{Simd, prelude::*};
use mindseye_shaders::lanes::{Floats, LANES, Line, Words, transpose};
use mindseye_shaders::vision;

pub const BLOCK_SIDE: usize = vision::BLOCK_SIDE as usize;
pub const BLOCKS_ACROSS: usize = vision::BLOCKS_ACROSS as usize;
const LAST_BLOCK: usize = vision::LAST_BLOCK as usize;
const _: () = assert!(BLOCKS_ACROSS == LANES, "a row of blocks is one vector");

/// A value per cell, at rest.
#[derive(Clone)]
pub struct Cells<T>(pub [[Line<T>; BLOCK_SIDE]; SIDE]);

impl<T: Copy + Default> Default for Cells<T> {
    fn default() -> Self {
        Self([[Line::default(); BLOCK_SIDE]; SIDE])
    }
}

impl<T: Copy> Cells<T> {
    pub fn at(&self, [x, y]: [usize; 2]) -> T {
        self.0[y][x % BLOCK_SIDE].0[x / BLOCK_SIDE]
    }
}

impl Cells<u32> {
    /// Takes values that lie row by row.
    #[inline(always)]
    pub fn set_from_rows<S: Simd>(&mut self, simd: S, values: &[u32; CELLS]) {
        for (row, values) in self.0.iter_mut().zip(values.as_chunks::<LANES>().0.as_chunks::<BLOCK_SIDE>().0) {
            let (even_left, odd_left) =
                Words::load_array_ref(simd, &values[0]).deinterleave(Words::load_array_ref(simd, &values[1]));
            let (even_right, odd_right) =
                Words::load_array_ref(simd, &values[2]).deinterleave(Words::load_array_ref(simd, &values[3]));
            let (first, third) = even_left.deinterleave(even_right);
            let (second, fourth) = odd_left.deinterleave(odd_right);
            *row = [Line(first.to_array()), Line(second.to_array()), Line(third.to_array()), Line(fourth.to_array())];
        }
    }

    /// Takes the blocks of a view that has a pixel per cell.
    #[inline(always)]
    pub fn set_from_blocks<S: Simd>(&mut self, simd: S, blocks: &[Line<u32>]) {
        for (strip, blocks) in self.0.as_flattened_mut().chunks_mut(LANES).zip(blocks.chunks(LANES)) {
            let mut vectors = [Words::splat(simd, 0); LANES];
            for (vector, block) in vectors.iter_mut().zip(blocks) {
                *vector = block.load(simd);
            }
            for (line, vector) in strip.iter_mut().zip(transpose(vectors)) {
                line.0 = vector.to_array();
            }
        }
    }
}

impl Cells<f32> {
    /// The inverse of [`Cells::set_from_blocks`].
    #[inline(always)]
    pub fn copy_to_blocks<S: Simd>(&self, simd: S, blocks: &mut [Line<f32>]) {
        for (strip, blocks) in self.0.as_flattened().chunks(LANES).zip(blocks.chunks_mut(LANES)) {
            let mut vectors = [Words::splat(simd, 0); LANES];
            for (vector, line) in vectors.iter_mut().zip(strip) {
                *vector = line.load(simd).to_bits();
            }
            for (block, vector) in blocks.iter_mut().zip(transpose(vectors)) {
                block.0 = Floats::from_bits(vector).to_array();
            }
        }
    }
}

/// One row of cells.
pub type Row<S> = [Floats<S>; BLOCK_SIDE];

/// The value of a row's first cell.
#[inline(always)]
pub fn first_cell<S: Simd>(row: Row<S>) -> f32 {
    row[0][0]
}

/// The value of a row's last cell.
#[inline(always)]
pub fn last_cell<S: Simd>(row: Row<S>) -> f32 {
    row[BLOCK_SIDE - 1][LAST_BLOCK]
}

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

/// A row with three more columns on each side, where the border repeats: entry 3 + p + d is p's neighbour at d.
#[inline(always)]
pub fn widened<S: Simd>(row: Row<S>) -> [Floats<S>; 10] {
    let [a, b, c, d] = row;
    let left = first_cell(row);
    let right = last_cell(row);
    let before =
        [b.shift_elements_right::<1>(left), c.shift_elements_right::<1>(left), d.shift_elements_right::<1>(left)];
    let after =
        [a.shift_elements_left::<1>(right), b.shift_elements_left::<1>(right), c.shift_elements_left::<1>(right)];
    [before[0], before[1], before[2], a, b, c, d, after[0], after[1], after[2]]
}

/// A row of blocks, seen from −3 to 3 blocks away. The border repeats.
#[inline(always)]
pub fn neighbours<S: Simd>(blocks: Floats<S>) -> [Floats<S>; 7] {
    let left = blocks[0];
    let right = blocks[LAST_BLOCK];
    [
        blocks.shift_elements_right::<3>(left),
        blocks.shift_elements_right::<2>(left),
        blocks.shift_elements_right::<1>(left),
        blocks,
        blocks.shift_elements_left::<1>(right),
        blocks.shift_elements_left::<2>(right),
        blocks.shift_elements_left::<3>(right),
    ]
}

/// The index `offset` steps from `index` among `count`, where the border repeats.
#[inline(always)]
pub fn clamped(index: usize, offset: isize, count: usize) -> usize {
    index.saturating_add_signed(offset).min(count - 1)
}
