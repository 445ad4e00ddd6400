//! Turns the response of `contrast` into a map of where gaze goes.

use super::cells::{BLOCK_SIDE, Cells, clamped, row, widened};
use crate::resample::{CELLS, SIDE};
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use mindseye_shaders::lanes::{Floats, LANES};
use mindseye_shaders::vision::MAP_MIDPOINT;

const TENT: [f32; 7] = [1.0 / 16.0, 2.0 / 16.0, 3.0 / 16.0, 4.0 / 16.0, 3.0 / 16.0, 2.0 / 16.0, 1.0 / 16.0];

/// Widens peaks by a cell, blurs with a tent seven cells wide, and squashes into 0..1. `map` lies row by row.
#[simd]
pub fn smooth_map<S: Simd>(simd: S, response: &Cells<f32>, map: &mut [f32; CELLS]) {
    let zero = Floats::splat(simd, 0.0);
    let mut across = [[zero; BLOCK_SIDE]; SIDE];
    for (y, across) in across.iter_mut().enumerate() {
        let [above, here, below] = [-1, 0, 1].map(|offset| &response.0[clamped(y, offset, SIDE)]);
        let tall = widened(row!(|p| above[p].load(simd).max(here[p].load(simd)).max(below[p].load(simd))));
        let peaks = widened(row!(|p| tall[2 + p].max(tall[3 + p]).max(tall[4 + p])));
        for (tap, weight) in TENT.into_iter().enumerate() {
            *across = row!(|p| peaks[tap + p].mul_add(weight, across[p]));
        }
    }
    for (y, out) in map.as_chunks_mut::<LANES>().0.as_chunks_mut::<BLOCK_SIDE>().0.iter_mut().enumerate() {
        let mut sum = [zero; BLOCK_SIDE];
        for (tap, weight) in TENT.into_iter().enumerate() {
            sum = row!(|p| across[clamped(y, tap as isize - 3, SIDE)][p].mul_add(weight, sum[p]));
        }
        let [a, b, c, d] = row!(|p| sum[p] * sum[p] / sum[p].mul_add(sum[p], MAP_MIDPOINT * MAP_MIDPOINT));
        // From a vector per place in the block back to the order of the columns.
        let (even_left, even_right) = a.interleave(c);
        let (odd_left, odd_right) = b.interleave(d);
        let (first, second) = even_left.interleave(odd_left);
        let (third, fourth) = even_right.interleave(odd_right);
        *out = [first.to_array(), second.to_array(), third.to_array(), fourth.to_array()];
    }
}
