//! Turns the response of `contrast` into a map of where gaze goes.

use super::cells::{Cells, clamped, row, widened};
use crate::resample::{CELLS, SIDE};
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use mindseye_shaders::lanes::Floats;
use mindseye_shaders::vision::MAP_MIDPOINT;

const TENT: [f32; 7] = [1.0 / 16.0, 2.0 / 16.0, 3.0 / 16.0, 4.0 / 16.0, 3.0 / 16.0, 2.0 / 16.0, 1.0 / 16.0];

/// Widens peaks by a cell, blurs with a tent seven cells wide, and squashes into 0..1. `map` lies row by row.
#[simd]
pub fn smooth_map<S: Simd>(simd: S, response: &Cells<f32>, map: &mut [f32; CELLS]) {
    let zero = Floats::splat(simd, 0.0);
    let mut across = [[zero; 4]; SIDE];
    for (y, across) in across.iter_mut().enumerate() {
        let [above, here, below] = [-1, 0, 1].map(|offset| &response.0[clamped(y, offset, SIDE)]);
        let tall = widened(row!(|p| above[p].load(simd).max(here[p].load(simd)).max(below[p].load(simd))));
        let peaks = widened(row!(|p| tall[2 + p].max(tall[3 + p]).max(tall[4 + p])));
        for (tap, weight) in TENT.into_iter().enumerate() {
            *across = row!(|p| peaks[tap + p].mul_add(weight, across[p]));
        }
    }
    for (y, out) in map.as_chunks_mut::<16>().0.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let mut sum = [zero; 4];
        for (tap, weight) in TENT.into_iter().enumerate() {
            sum = row!(|p| across[clamped(y, tap as isize - 3, SIDE)][p].mul_add(weight, sum[p]));
        }
        let [a, b, c, d] = row!(|p| sum[p] * sum[p] / sum[p].mul_add(sum[p], MAP_MIDPOINT * MAP_MIDPOINT));
        let (even, odd) = (a.interleave(c), b.interleave(d));
        let (left, right) = (even.0.interleave(odd.0), even.1.interleave(odd.1));
        *out = [left.0.to_array(), left.1.to_array(), right.0.to_array(), right.1.to_array()];
    }
}
