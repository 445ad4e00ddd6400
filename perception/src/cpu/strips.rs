//! The neighbours of cells and blocks, which [the layout](super::cells) may have put in other lanes.

use super::cells::{BLOCK_SIDE, Cells, MAX_ROWS, Row, row, rows_of};
use fearless_simd::{Simd, prelude::*};
use mindseye_shaders::lanes::{Floats, LANES, Mask, Words};
use mindseye_shaders::vision::CellGrid;

/// The rows above and below a strip that [`Strips::pad`] fills.
pub const MARGIN: usize = 3;

/// Compiles an expression once for each grid. Without AVX-512, masks that are not constants slow a tight loop by a sixth;
/// elsewhere they cost too little to be worth the code.
macro_rules! for_constant {
    ($grid:ident => $body:expr) => {{
        let [fine, middle, coarse] = CellGrid::ALL;
        if $grid == fine {
            let $grid = fine;
            $body
        } else if $grid == middle {
            let $grid = middle;
            $body
        } else {
            let $grid = coarse;
            $body
        }
    }};
}
pub(super) use for_constant;

/// How a grid's strips lie in the lanes. Beyond the grid, its border repeats.
#[derive(Clone, Copy)]
pub struct Strips<S: Simd> {
    pub grid: CellGrid,
    /// The lanes of each strip's first block, and of its last.
    leftmost: Mask<S>,
    rightmost: Mask<S>,
    /// The lanes of the first strip, and of the last.
    top: Mask<S>,
    bottom: Mask<S>,
}

impl<S: Simd> Strips<S> {
    #[inline(always)]
    pub fn new(simd: S, grid: CellGrid) -> Self {
        let across = grid.blocks_across() as u32;
        let lanes = Words::load_array(simd, std::array::from_fn(|lane| lane as u32));
        let columns = lanes & (across - 1);
        Self {
            grid,
            leftmost: columns.simd_eq(0),
            rightmost: columns.simd_eq(across - 1),
            top: lanes.simd_lt(across),
            bottom: lanes.simd_ge(LANES as u32 - across),
        }
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        MAX_ROWS >> self.grid.side().trailing_zeros()
    }

    /// The rows of cells in each.
    #[inline(always)]
    pub fn rows(&self) -> usize {
        rows_of(self.grid)
    }

    #[inline(always)]
    pub fn block_rows(&self) -> usize {
        self.rows() / BLOCK_SIDE
    }

    /// Each block gets the value of the block to its left, or else `border`.
    #[inline(always)]
    pub fn left(&self, values: Floats<S>, border: Floats<S>) -> Floats<S> {
        self.leftmost.select(border, values.shift_elements_right::<1>(0.0))
    }

    /// Each block gets the value of the block to its right, or else `border`.
    #[inline(always)]
    pub fn right(&self, values: Floats<S>, border: Floats<S>) -> Floats<S> {
        self.rightmost.select(border, values.shift_elements_left::<1>(0.0))
    }

    /// Each strip gets the values of the strip above it, or else `border`.
    #[inline(always)]
    pub fn above(&self, values: Floats<S>, border: Floats<S>) -> Floats<S> {
        match self.grid.blocks_across() {
            4 => self.top.select(border, values.rotate_elements_right::<4>()),
            8 => self.top.select(border, values.rotate_elements_right::<8>()),
            _ => border,
        }
    }

    /// Each strip gets the values of the strip below it, or else `border`.
    #[inline(always)]
    pub fn below(&self, values: Floats<S>, border: Floats<S>) -> Floats<S> {
        match self.grid.blocks_across() {
            4 => self.bottom.select(border, values.rotate_elements_left::<4>()),
            8 => self.bottom.select(border, values.rotate_elements_left::<8>()),
            _ => border,
        }
    }

    /// A row with three more columns on each side: entry 3 + p + d is p's neighbour at d.
    #[inline(always)]
    pub fn widened(&self, [a, b, c, d]: Row<S>) -> [Floats<S>; 10] {
        let before = [self.left(b, a), self.left(c, a), self.left(d, a)];
        let after = [self.right(a, d), self.right(b, d), self.right(c, d)];
        [before[0], before[1], before[2], a, b, c, d, after[0], after[1], after[2]]
    }

    /// A row of blocks, seen from −3 to 3 blocks away.
    #[inline(always)]
    pub fn neighbours(&self, blocks: Floats<S>) -> [Floats<S>; 7] {
        let mut near = [blocks; 7];
        for step in 0..3 {
            near[2 - step] = self.left(near[3 - step], blocks);
            near[4 + step] = self.right(near[3 + step], blocks);
        }
        near
    }

    /// The rows of cells just above and just below row `y`.
    #[inline(always)]
    pub fn around(&self, simd: S, cells: &Cells<f32>, y: usize) -> [Row<S>; 2] {
        let last = self.rows() - 1;
        let mut above = cells.row(simd, y.wrapping_sub(1) & last);
        let mut below = cells.row(simd, (y + 1) & last);
        let here = cells.row(simd, y);
        if y == 0 {
            above = row!(|p| self.above(above[p], here[p]));
        }
        if y == last {
            below = row!(|p| self.below(below[p], here[p]));
        }
        [above, below]
    }

    /// Fills [`MARGIN`] rows on each side of the `count` that follow the first margin, with what lies above and below them.
    #[inline(always)]
    pub fn pad<const N: usize>(&self, rows: &mut [[Floats<S>; N]], count: usize) {
        let first = rows[MARGIN];
        let last = rows[MARGIN + count - 1];
        for step in 0..MARGIN {
            // Where a strip has fewer rows than the margin, these read what the step before has filled.
            let before = MARGIN - 1 - step;
            let after = MARGIN + count + step;
            for index in 0..N {
                rows[before][index] = self.above(rows[before + count][index], first[index]);
                rows[after][index] = self.below(rows[after - count][index], last[index]);
            }
        }
    }
}
