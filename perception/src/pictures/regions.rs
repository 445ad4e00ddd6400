//! The objects in a picture that has no ids: connected runs of salient cells.

use crate::resample::MAX_SIDE;
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use mindseye_shaders::lanes::{Floats, LANES};
use mindseye_shaders::vision::CellGrid;

/// A region must stand this far above the map's lowest value…
const MIN_RISE: f32 = 0.1;
/// …and above this share of the map's range.
const SHARE_OF_RANGE: f32 = 0.4;

/// A connected salient region. It is measured on the grid of cells, and given in the picture's pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Region {
    /// The map's highest value in it.
    pub salience: f32,
    /// The column and row of that value.
    pub peak: [u32; 2],
    /// Its area.
    pub pixels: u32,
    /// Its leftmost column, top row, rightmost column and bottom row.
    pub bounds: [u32; 4],
}

/// Writes the regions of a picture of `size` over `regions`, the most salient first.
#[simd]
pub fn find<S: Simd>(simd: S, map: &[f32], grid: CellGrid, size: [usize; 2], regions: &mut Vec<Region>) {
    let mut unclaimed = cells_above(simd, map, grid, threshold(map));
    regions.clear();
    let mut waiting = Vec::new();
    for y in 0..grid.side() {
        while unclaimed[y] != 0 {
            waiting.push((y, 1 << unclaimed[y].trailing_zeros()));
            regions.push(flood(map, grid, size, &mut unclaimed, &mut waiting));
        }
    }
    regions.sort_by(|a, b| b.salience.total_cmp(&a.salience));
}

#[inline(always)]
fn threshold(map: &[f32]) -> f32 {
    // Values that are not negative are ordered as their bits are, and integers vectorise.
    let mut min_bits = i32::MAX;
    let mut max_bits = 0;
    for value in map {
        min_bits = min_bits.min(value.to_bits() as i32);
        max_bits = max_bits.max(value.to_bits() as i32);
    }
    let min = f32::from_bits(min_bits as u32);
    let max = f32::from_bits(max_bits as u32);
    min + MIN_RISE.max(SHARE_OF_RANGE * (max - min))
}

/// A word for each row, with a bit for each cell.
#[inline(always)]
fn cells_above<S: Simd>(simd: S, map: &[f32], grid: CellGrid, threshold: f32) -> [u64; MAX_SIDE] {
    let mut rows = [0; MAX_SIDE];
    for (row, cells) in rows.iter_mut().zip(map.chunks_exact(grid.side())) {
        for (run, cells) in cells.as_chunks().0.iter().enumerate() {
            *row |= Floats::load_array_ref(simd, cells).simd_gt(threshold).to_bitmask() << (run * LANES);
        }
    }
    rows
}

/// Claims the runs that touch the cells in `waiting`, and those that touch them in turn. Each entry is a row and its bits.
fn flood(
    map: &[f32],
    grid: CellGrid,
    size: [usize; 2],
    unclaimed: &mut [u64; MAX_SIDE],
    waiting: &mut Vec<(usize, u64)>,
) -> Region {
    let side = grid.side();
    let mut salience = -1.0;
    let mut peak = [0; 2];
    let mut cells = 0;
    // The corners of the box around it; `end` lies just outside.
    let mut first = [side; 2];
    let mut end = [0; 2];
    while let Some((y, touched)) = waiting.pop() {
        while unclaimed[y] & touched != 0 {
            let x = (unclaimed[y] & touched).trailing_zeros() as usize;
            let left = x + 1 - (unclaimed[y] << (63 - x)).leading_ones() as usize;
            let right = x + (unclaimed[y] >> x).trailing_ones() as usize;
            let run = (u64::MAX >> (64 - (right - left))) << left;
            unclaimed[y] &= !run;
            waiting.extend([y.wrapping_sub(1), y + 1].into_iter().filter(|y| *y < side).map(|y| (y, run)));
            cells += right - left;
            first = [first[0].min(left), first[1].min(y)];
            end = [end[0].max(right), end[1].max(y + 1)];
            for (x, value) in (left..).zip(&map[y * side..][left..right]) {
                if *value > salience {
                    salience = *value;
                    peak = [x, y];
                }
            }
        }
    }
    let [left, top] = [0, 1].map(|axis| (first[axis] * size[axis] / side) as u32);
    let [right, bottom] = [0, 1].map(|axis| (end[axis] * size[axis]).div_ceil(side) as u32 - 1);
    let peak = [0, 1].map(|axis| ((2 * peak[axis] + 1) * size[axis] / (2 * side)) as u32);
    Region {
        salience,
        peak,
        pixels: (cells * size[0] * size[1]).div_ceil(grid.cells()) as u32,
        bounds: [left, top, right, bottom],
    }
}
