//! A part of an image that is small enough for a bit per block.

use glam::Vec2;
use mindseye_shaders::lanes::LANES;
use std::ops::Range;

/// Up to sixteen blocks of an image, row by row.
#[derive(Clone, Copy)]
pub struct Window {
    pub first_column: usize,
    pub first_row: usize,
    pub blocks_across: usize,
    pub blocks_down: usize,
    /// Where rays pass, from their pixels' centres.
    pub offset: Vec2,
}

impl Window {
    /// Cuts a rectangle of blocks into windows that are as square as it allows.
    #[inline(always)]
    pub fn covering(columns: Range<usize>, rows: Range<usize>) -> impl Iterator<Item = Self> {
        let height = rows.len().min(LANES / columns.len().min(4));
        let width = LANES / height;
        let last_row = rows.end;
        rows.step_by(height).flat_map(move |first_row| {
            let blocks_down = height.min(last_row - first_row);
            columns.clone().step_by(width).map(move |first_column| Self {
                first_column,
                first_row,
                blocks_across: width.min(columns.end - first_column),
                blocks_down,
                offset: Vec2::ZERO,
            })
        })
    }

    /// The column and the row of each block.
    #[inline(always)]
    pub fn blocks(self) -> impl Iterator<Item = (usize, usize)> {
        let columns = self.first_column..self.first_column + self.blocks_across;
        let rows = self.first_row..self.first_row + self.blocks_down;
        rows.flat_map(move |row| columns.clone().map(move |column| (column, row)))
    }
}
