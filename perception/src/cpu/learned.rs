//! The `learned` model. `wgsl/vision/features.wgsl` and `layer.wgsl` are its twins.

use super::cells::{BLOCK_SIDE, Cells, Place};
use super::smooth_map::smooth_map;
use crate::resample::{MAX_CELLS, MAX_SIDE};
use crate::weights::WEIGHTS;
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use mindseye_shaders::lanes::{Floats, LANES, Line, fade};
use mindseye_shaders::network::{self, GROUP, LAYERS, LOG_RESPONSE, TENSORS, Tensor};
use mindseye_shaders::vision::CellGrid;
use std::sync::LazyLock;

/// The places of zeros round each tensor: as many as the widest layer reaches.
const MARGIN: usize = 2;

/// The weights, each vector on a cache line.
static LINES: LazyLock<Vec<Line<f32>>> = LazyLock::new(|| WEIGHTS.iter().copied().map(Line).collect());

/// A tensor with its margin.
struct Padded {
    shape: Tensor,
    values: Vec<f32>,
}

impl Padded {
    fn new(shape: Tensor) -> Self {
        Self { shape, values: vec![0.0; Tensor { side: shape.side + 2 * MARGIN, ..shape }.words()] }
    }

    /// Where a place's channels start. The margin's own corner is (0, 0).
    #[inline(always)]
    fn start(&self, x: usize, y: usize) -> usize {
        (y * (self.shape.side + 2 * MARGIN) + x) * self.shape.channels
    }

    /// One group of channels at a place within the margin.
    #[inline(always)]
    fn group(&mut self, x: usize, y: usize, group: usize) -> &mut [f32; GROUP] {
        let start = self.start(x + MARGIN, y + MARGIN) + group * GROUP;
        self.values[start..].first_chunk_mut().expect("it has that place")
    }
}

/// One thread's tensors, made on first use.
#[derive(Default)]
pub struct Network(Vec<Padded>);

/// Replaces the response of `contrast` to these colours by the network's.
#[simd]
pub fn respond<S: Simd>(simd: S, network: &mut Network, colors: &Cells<u32>, response: &mut Cells<f32>) {
    let grid = CellGrid::FINEST;
    let tensors = &mut network.0;
    if tensors.is_empty() {
        tensors.extend(TENSORS.map(Padded::new));
    }
    let mut map = [0.0; MAX_CELLS];
    smooth_map(simd, grid, response, &mut map);
    for (cell, salience) in map.into_iter().enumerate() {
        let [x, y] = [cell % MAX_SIDE, cell / MAX_SIDE];
        let [red, green, blue, _] =
            colors.at(Place::new(grid, [x, y])).to_le_bytes().map(|byte| f32::from(byte) * (1.0 / 255.0));
        let features = tensors[0].group(x / 2, y / 2, 0);
        for (channel, value) in [red, green, blue, salience].into_iter().enumerate() {
            features[4 * channel + 2 * (y % 2) + x % 2] = 4.0 * value - 2.0;
        }
    }

    for number in 0..LAYERS {
        // As many sums at once as the registers hold.
        if S::f32s::LEN >= LANES {
            convolve::<S, 8>(simd, number, tensors);
        } else {
            convolve::<S, 4>(simd, number, tensors);
        }
    }

    let output = &mut tensors[LAYERS];
    for y in 0..output.shape.side {
        for x in 0..output.shape.side {
            let logarithms = Floats::load_array_ref(simd, output.group(x, y, 0));
            let block = fade(-logarithms.max(LOG_RESPONSE[0]).min(LOG_RESPONSE[1])).to_array();
            for (cell, value) in block.into_iter().enumerate() {
                response.0[BLOCK_SIDE * y + cell / BLOCK_SIDE][cell % BLOCK_SIDE].0[x] = value;
            }
        }
    }
}

/// Runs one layer, for `RUN` places of a row at a time.
#[inline(always)]
fn convolve<S: Simd, const RUN: usize>(simd: S, number: usize, tensors: &mut [Padded]) {
    let layer = network::layer(number);
    let (earlier, later) = tensors.split_at_mut(number + 1);
    let result = &mut later[0];
    let stride = earlier[layer.source].shape.side / result.shape.side;
    let floor = if number + 1 == LAYERS { f32::MIN } else { 0.0 };
    let groups = LINES[network::first_vector(number)..].chunks(network::group_vectors(number));
    for (group, weights) in groups.take(result.shape.channels / GROUP).enumerate() {
        for y in 0..result.shape.side {
            for left in (0..result.shape.side).step_by(RUN) {
                let source = &earlier[layer.source];
                let corner = [left, y].map(|at| at * stride + MARGIN - layer.dilation);
                // With the distance between the places a constant, one register leads to all their inputs.
                let sums: [_; RUN] = match source.shape.channels * stride {
                    16 => weighted_sums::<S, RUN, 16>(simd, source, corner, layer.dilation, weights),
                    32 => weighted_sums::<S, RUN, 32>(simd, source, corner, layer.dilation, weights),
                    48 => weighted_sums::<S, RUN, 48>(simd, source, corner, layer.dilation, weights),
                    64 => weighted_sums::<S, RUN, 64>(simd, source, corner, layer.dilation, weights),
                    _ => unreachable!("no layer has such a source"),
                };
                for (x, mut sum) in (left..).zip(sums) {
                    if let Some(coarser) = layer.coarser {
                        sum += Floats::load_array_ref(simd, earlier[coarser].group(x / 2, y / 2, group));
                    }
                    *result.group(x, y, group) = sum.max(floor).to_array();
                }
            }
        }
    }
}

/// One group of outputs for `RUN` places, whose inputs lie `PITCH` numbers apart. `corner` is the first one's first tap.
#[inline(always)]
fn weighted_sums<S: Simd, const RUN: usize, const PITCH: usize>(
    simd: S,
    source: &Padded,
    [left, top]: [usize; 2],
    dilation: usize,
    weights: &[Line<f32>],
) -> [Floats<S>; RUN] {
    let mut sums = [weights[0].load(simd); RUN];
    let mut rows = weights[1..].as_chunks::<GROUP>().0.iter();
    for tap in 0..9 {
        let start = source.start(left + tap % 3 * dilation, top + tap / 3 * dilation);
        for first in (start..start + source.shape.channels).step_by(GROUP) {
            let inputs = &source.values[first..][..(RUN - 1) * PITCH + GROUP];
            for (channel, weight) in rows.next().expect("there is one for each input").iter().enumerate() {
                let weight = weight.load(simd);
                for (place, sum) in sums.iter_mut().enumerate() {
                    *sum = weight.mul_add(inputs[place * PITCH + channel], *sum);
                }
            }
        }
    }
    sums
}
