//! Turns the response of `contrast` into a map of where gaze goes.

use super::cells::{BLOCK_SIDE, Cells, MAX_ROWS, row, run_index};
use super::strips::{MARGIN, Strips, for_constant};
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use mindseye_shaders::lanes::{Floats, LANES};
use mindseye_shaders::vision::{CellGrid, MAP_MIDPOINT};

/// The weights of the cells from −3 to 3 away.
#[inline(always)]
fn tent(radius: usize) -> [f32; 2 * MARGIN + 1] {
    std::array::from_fn(|tap| radius.saturating_sub(tap.abs_diff(MARGIN)) as f32 / (radius * radius) as f32)
}

/// Widens peaks, blurs with a tent, and squashes into 0..1. `map` lies line by line.
#[simd]
pub fn smooth_map<S: Simd>(simd: S, grid: CellGrid, response: &Cells<f32>, map: &mut [f32]) {
    for_constant!(grid => smooth(simd, grid, response, map));
}

#[inline(always)]
fn smooth<S: Simd>(simd: S, grid: CellGrid, response: &Cells<f32>, map: &mut [f32]) {
    let strips = Strips::new(simd, grid);
    let tent = tent(grid.tent_radius());
    let zero = Floats::splat(simd, 0.0);
    let mut across = [[zero; BLOCK_SIDE]; MAX_ROWS + 2 * MARGIN];
    for (y, across) in across[MARGIN..][..strips.rows()].iter_mut().enumerate() {
        let mut peaks = response.row(simd, y);
        if grid.peak_radius() > 0 {
            let [above, below] = strips.around(simd, response, y);
            let tall = strips.widened(row!(|p| above[p].max(peaks[p]).max(below[p])));
            peaks = row!(|p| tall[2 + p].max(tall[3 + p]).max(tall[4 + p]));
        }
        let peaks = strips.widened(peaks);
        let mut sum = [zero; BLOCK_SIDE];
        for (tap, weight) in tent.into_iter().enumerate() {
            sum = row!(|p| peaks[tap + p].mul_add(weight, sum[p]));
        }
        *across = sum;
    }
    strips.pad(&mut across, strips.rows());
    let runs = map.as_chunks_mut::<LANES>().0;
    for y in 0..strips.rows() {
        let mut sum = [zero; BLOCK_SIDE];
        for (tap, weight) in tent.into_iter().enumerate() {
            sum = row!(|p| across[y + tap][p].mul_add(weight, sum[p]));
        }
        let [a, b, c, d] = row!(|p| sum[p] * sum[p] / sum[p].mul_add(sum[p], MAP_MIDPOINT * MAP_MIDPOINT));
        // From a vector per place in the block back to the order of the columns.
        let (even_left, even_right) = a.interleave(c);
        let (odd_left, odd_right) = b.interleave(d);
        let (first, second) = even_left.interleave(odd_left);
        let (third, fourth) = even_right.interleave(odd_right);
        for (quarter, run) in [first, second, third, fourth].into_iter().enumerate() {
            runs[run_index(grid, y, quarter)] = run.to_array();
        }
    }
}
