//! The `contrast` model. docs/saliency.md describes it, and `wgsl/vision/contrast.wgsl` is its twin.

use super::cells::{BLOCK_SIDE, BLOCKS_ACROSS, Cells, Row, clamped, first_cell, last_cell, neighbours, row, widened};
use crate::resample::{CELLS, SIDE};
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use glam::{Mat3A, Vec3A};
use mindseye_shaders::lanes::{Floats, Line, Vectors, byte, rgb, unpack};
use mindseye_shaders::vision::{
    self, CLUTTER, COLOR_FLOOR, ENERGY_FLOOR, MOTION_FLOOR, RING_BLOCKS, SURROUND_SHARE, VIVIDNESS,
};

const CHANNELS: usize = vision::CHANNELS as usize;
const MAPS: usize = vision::MAPS as usize;
const MOTION_MAP: usize = vision::MOTION_MAP as usize;
/// A cell's weight in the mean of its block.
const PER_CELL: f32 = 1.0 / vision::BLOCK_CELLS as f32;
const HUGE: f32 = 1e30;

/// A value per cell, and a value per block, at work.
type Plane<S> = [Row<S>; SIDE];
type Coarse<S> = [Floats<S>; BLOCKS_ACROSS];

/// Where the motion channel comes from.
#[derive(Clone, Copy)]
pub enum Motion<'a> {
    Still,
    /// The colours of a film's last frame.
    Since(&'a Cells<u32>),
    /// See `Batch::shift`.
    Shifts(&'a Cells<u32>),
}

/// One whitened channel: `weights · (r, g, b) + offset`, for colours from 0 to 255.
#[derive(Clone, Copy, Default)]
struct Channel {
    weights: Vec3A,
    offset: f32,
    /// What it was divided by, in units of full intensity.
    spread: f32,
}

/// The model's response to a view, and the context that says how it would respond to another colour.
#[derive(Default)]
pub struct Contrast {
    pub response: Cells<f32>,
    channels: [Channel; CHANNELS],
    /// For bright, dark, red, green, yellow, blue and motion.
    gains: [[Line<f32>; BLOCKS_ACROSS]; MAPS],
    /// For each map but motion. Filled only on request.
    levels: [Cells<f32>; 2 * CHANNELS],
}

impl Contrast {
    /// How the model would respond to this colour and shift in this cell, with the rest of the view as it is.
    #[inline(always)]
    pub fn response_to(&self, cell: [usize; 2], color: u32, shift: u32) -> f32 {
        let gain = |map: usize| self.gains[map][cell[1] / BLOCK_SIDE].0[cell[0] / BLOCK_SIDE];
        let mut response = 0.0;
        for (index, channel) in self.channels.iter().enumerate() {
            let value = channel.weights.dot(rgb(color)) + channel.offset;
            let above = (value - self.levels[2 * index].at(cell)).max(0.0);
            let below = (-value - self.levels[2 * index + 1].at(cell)).max(0.0);
            response += above * gain(2 * index) + below * gain(2 * index + 1);
            if index == 0 {
                // Motion is the change of brightness that the shift brings.
                let moved = rgb(shift).element_sum() / 255.0;
                response += moved * above.max(below) * channel.spread / MOTION_FLOOR * gain(MOTION_MAP);
            }
        }
        response
    }
}

/// `keep_context` makes [`Contrast::response_to`] work afterwards.
#[simd]
pub fn contrast<S: Simd>(
    simd: S,
    colors: &Cells<u32>,
    motion: Motion<'_>,
    weights: &[f32; 8],
    keep_context: bool,
    out: &mut Contrast,
) {
    let zero = Floats::splat(simd, 0.0);
    let mut values = [[zero; BLOCK_SIDE]; SIDE];
    let mut surround = [[zero; BLOCK_SIDE]; SIDE];
    let mut excess = [[zero; BLOCK_SIDE]; SIDE];
    out.channels = whitening(simd, colors);
    out.response.0.fill(Default::default());
    for (index, channel) in out.channels.into_iter().enumerate() {
        for (values, colors) in values.iter_mut().zip(&colors.0) {
            *values = row!(|p| unpack(colors[p].load(simd)).along(channel.weights) + channel.offset);
        }
        surround_of(simd, &values, &mut surround);
        for (map, sign) in [(2 * index, 1.0), (2 * index + 1, -1.0)] {
            let energy = excess_of(simd, &values, &surround, sign, &mut excess);
            if keep_context {
                keep_levels(simd, &values, &excess, sign, &mut out.levels[map]);
            }
            add_map(simd, &excess, &energy, channel.spread, weights[map], map, out);
        }
    }
    let energy = change_of(simd, colors, motion, &mut values, &mut excess);
    add_map(simd, &excess, &energy, MOTION_FLOOR, weights[MOTION_MAP], MOTION_MAP, out);
}

/// Brightness, red-green and yellow-blue, each rid of the ones before and divided by its spread.
#[inline(always)]
fn whitening<S: Simd>(simd: S, colors: &Cells<u32>) -> [Channel; CHANNELS] {
    // A lane's sums stay below 2²⁴, so they are exact.
    let mut sums = [Floats::splat(simd, 0.0); 9];
    for line in colors.0.as_flattened() {
        let Vectors { x: r, y: g, z: b } = unpack(line.load(simd));
        for (sum, term) in sums.iter_mut().zip([r, g, b, r * r, g * g, b * b, r * g, g * b, b * r]) {
            *sum += term;
        }
    }
    let [r, g, b, rr, gg, bb, rg, gb, br] = sums.map(|sum| sum.iter().sum::<f32>() / CELLS as f32);
    let mean = Vec3A::new(r, g, b);
    let products = Mat3A::from_cols_array(&[rr, rg, br, rg, gg, gb, br, gb, bb]);
    let covariance = (products - Mat3A::from_cols(mean * r, mean * g, mean * b)) / (255.0 * 255.0);
    let mut rows = [Vec3A::splat(1.0 / 3.0), Vec3A::new(1.0, -1.0, 0.0), Vec3A::new(0.5, 0.5, -1.0)];
    [0, 1, 2].map(|index| {
        let mut row = rows[index];
        for earlier in &rows[..index] {
            row -= row.dot(covariance * *earlier) * *earlier;
        }
        let spread = (row.dot(covariance * row) + COLOR_FLOOR * COLOR_FLOOR).sqrt();
        rows[index] = row / spread;
        Channel { weights: rows[index] / 255.0, offset: -rows[index].dot(mean) / 255.0, spread }
    })
}

/// The weight of a block, `offset` blocks away, in the surround of a cell at this place in its own block.
const fn surround_weight(place: usize, offset: isize) -> f32 {
    (2.0 - (offset as f32 - (place as f32 - 1.5) / 4.0).abs()).max(0.0) / 4.0
}

#[inline(always)]
fn surround_of<S: Simd>(simd: S, values: &Plane<S>, surround: &mut Plane<S>) {
    let zero = Floats::splat(simd, 0.0);
    let mut across = [[zero; BLOCK_SIDE]; BLOCKS_ACROSS];
    for (across, strip) in across.iter_mut().zip(values.chunks(BLOCK_SIDE)) {
        let mut sum = zero;
        for value in strip.as_flattened() {
            sum += *value;
        }
        let near = neighbours(sum * PER_CELL);
        for offset in -2..=2 {
            *across = row!(|p| near[(3 + offset) as usize].mul_add(surround_weight(p, offset), across[p]));
        }
    }
    for (block, strip) in surround.chunks_mut(BLOCK_SIDE).enumerate() {
        for (place, surround) in strip.iter_mut().enumerate() {
            let mut sum = [zero; BLOCK_SIDE];
            for offset in [-2, -1, 0, 1, 2] {
                sum = row!(|p| across[clamped(block, offset, BLOCKS_ACROSS)][p]
                    .mul_add(surround_weight(place, offset), sum[p]));
            }
            *surround = sum;
        }
    }
}

/// How far `sign × value` stands above its level in each cell; and the mean square of that in each block.
#[simd]
fn excess_of<S: Simd>(simd: S, values: &Plane<S>, surround: &Plane<S>, sign: f32, excess: &mut Plane<S>) -> Coarse<S> {
    // On the way down, `excess` holds the level at which each cell reaches the top.
    let mut level = row!(|p| surround[0][p] * sign);
    for (from_top, values) in excess.iter_mut().zip(values) {
        level = row!(|p| level[p].min(values[p] * sign));
        *from_top = level;
    }
    let mut energy = [Floats::splat(simd, 0.0); BLOCKS_ACROSS];
    let mut from_bottom = row!(|p| surround[SIDE - 1][p] * sign);
    for y in (0..SIDE).rev() {
        let values = row!(|p| values[y][p] * sign);
        let surround = row!(|p| surround[y][p] * sign);
        from_bottom = row!(|p| from_bottom[p].min(values[p]));
        let by_column = row!(|p| from_bottom[p].max(excess[y][p]));
        let level = sweep_row(values, by_column, first_cell(surround), last_cell(surround));
        excess[y] = row!(|p| (level[p] - surround[p]).max(0.0).mul_add(SURROUND_SHARE, values[p] - level[p]));
        let squares = row!(|p| excess[y][p] * excess[y][p]);
        energy[y / BLOCK_SIDE] =
            ((squares[0] + squares[1]) + (squares[2] + squares[3])).mul_add(PER_CELL, energy[y / BLOCK_SIDE]);
    }
    energy
}

/// A cell's own level is capped by what it shows, so another colour there takes the best way out around it.
#[simd]
fn keep_levels<S: Simd>(_: S, values: &Plane<S>, excess: &Plane<S>, sign: f32, levels: &mut Cells<f32>) {
    for (y, levels) in levels.0.iter_mut().enumerate() {
        let mut highest = row!(|p| values[y][p] * sign - excess[y][p]);
        for other in [clamped(y, -1, SIDE), clamped(y, 1, SIDE)] {
            highest = row!(|p| highest[p].max(values[other][p] * sign - excess[other][p]));
        }
        let wide = widened(highest);
        *levels = row!(|p| Line(wide[2 + p].max(wide[3 + p]).max(wide[4 + p]).to_array()));
    }
}

/// Carries a level through four cells: it can never exceed a cell's value, and picks up what is known there.
#[inline(always)]
fn carry<S: Simd>(level: Floats<S>, values: Row<S>, known: Row<S>) -> Row<S> {
    let first = known[0].max(level.min(values[0]));
    let second = known[1].max(first.min(values[1]));
    let third = known[2].max(second.min(values[2]));
    [first, second, third, known[3].max(third.min(values[3]))]
}

/// The highest level at which each cell of a row reaches a side, or a cell whose level is `known`.
///
/// A block turns an incoming level into max(what it yields alone, min(incoming, its lowest value)). Such functions
/// compose, so four doubling steps across the lanes give every block what comes in from the left; likewise the right.
#[inline(always)]
fn sweep_row<S: Simd>(values: Row<S>, known: Row<S>, left_side: f32, right_side: f32) -> Row<S> {
    let lowest = values[0].min(values[1]).min(values[2].min(values[3]));
    macro_rules! sweep {
        ($shift:ident, $values:expr, $known:expr, $side:expr) => {{
            let mut level = carry($known[0], $values, $known)[3].$shift::<1>($side);
            let mut gate = lowest.$shift::<1>(HUGE);
            sweep!($shift, level, gate, by 1 2 4);
            carry(level.max(gate.min(level.$shift::<8>(-HUGE))), $values, $known)
        }};
        ($shift:ident, $level:ident, $gate:ident, by $($step:literal)*) => {$(
            $level = $level.max($gate.min($level.$shift::<$step>(-HUGE)));
            $gate = $gate.min($gate.$shift::<$step>(HUGE));
        )*};
    }
    let rightwards = sweep!(shift_elements_right, values, known, left_side);
    let values = row!(|p| values[3 - p]);
    let known = row!(|p| known[3 - p]);
    let leftwards = sweep!(shift_elements_left, values, known, right_side);
    row!(|p| rightwards[p].max(leftwards[3 - p]))
}

/// Adds one map to the response, turned down where the ring around a block, or the whole view, is full of the same.
#[simd]
fn add_map<S: Simd>(
    simd: S,
    excess: &Plane<S>,
    energy: &Coarse<S>,
    spread: f32,
    weight: f32,
    map: usize,
    out: &mut Contrast,
) {
    let zero = Floats::splat(simd, 0.0);
    // Along each row, the sums over the three blocks about a block, and over the two on each side of those.
    let mut inner = [zero; BLOCKS_ACROSS];
    let mut outer = [zero; BLOCKS_ACROSS];
    let mut squared_gains = [zero; BLOCKS_ACROSS];
    for block in 0..BLOCKS_ACROSS {
        let near = neighbours(energy[block]);
        inner[block] = near[2] + near[3] + near[4];
        outer[block] = (near[0] + near[1]) + (near[5] + near[6]);
    }
    let mut total = zero;
    for block in 0..BLOCKS_ACROSS {
        let mut ring = zero;
        for offset in [-3, -2, -1, 0, 1, 2, 3_isize] {
            let other = clamped(block, offset, BLOCKS_ACROSS);
            ring += if offset.abs() <= 1 { outer[other] } else { outer[other] + inner[other] };
        }
        squared_gains[block] = ring.mul_add(CLUTTER / RING_BLOCKS, 1.0).recip();
        total = energy[block].mul_add(squared_gains[block], total);
    }
    let overall = 1.0 / (total.reduce_sum() / vision::BLOCKS as f32 + ENERGY_FLOOR * ENERGY_FLOOR);
    for (block, (strip, excess)) in out.response.0.chunks_mut(BLOCK_SIDE).zip(excess.chunks(BLOCK_SIDE)).enumerate() {
        let gain = ((squared_gains[block] * overall).sqrt() + VIVIDNESS * spread) * weight;
        out.gains[map][block].0 = gain.to_array();
        for (response, excess) in strip.as_flattened_mut().iter_mut().zip(excess.as_flattened()) {
            response.0 = excess.mul_add(gain, response.load(simd)).to_array();
        }
    }
}

/// The change of brightness in each cell, in units of `MOTION_FLOOR`; and the mean square of that in each block.
#[simd]
fn change_of<S: Simd>(
    simd: S,
    colors: &Cells<u32>,
    motion: Motion<'_>,
    light: &mut Plane<S>,
    change: &mut Plane<S>,
) -> Coarse<S> {
    let zero = Floats::splat(simd, 0.0);
    let scale = Vec3A::splat(1.0 / (3.0 * 255.0 * MOTION_FLOOR));
    let mut energy = [zero; BLOCKS_ACROSS];
    let (Motion::Since(other) | Motion::Shifts(other)) = motion else {
        change.fill([zero; BLOCK_SIDE]);
        return energy;
    };
    for (light, colors) in light.iter_mut().zip(&colors.0) {
        *light = row!(|p| unpack(colors[p].load(simd)).along(scale));
    }
    for y in 0..SIDE {
        let here = light[y];
        let other = row!(|p| other.0[y][p].load(simd));
        change[y] = if matches!(motion, Motion::Since(_)) {
            row!(|p| (here[p] - unpack(other[p]).along(scale)).abs())
        } else {
            let wide = widened(here);
            let above = light[clamped(y, -1, SIDE)];
            let below = light[clamped(y, 1, SIDE)];
            row!(|p| {
                let across = (wide[2 + p] - here[p]).abs().max((wide[4 + p] - here[p]).abs());
                let down = (above[p] - here[p]).abs().max((below[p] - here[p]).abs());
                across.mul_add(byte(other[p], 0), down * byte(other[p], 1)) * (1.0 / 255.0)
            })
        };
        for value in change[y] {
            energy[y / BLOCK_SIDE] = (value * value).mul_add(PER_CELL, energy[y / BLOCK_SIDE]);
        }
    }
    energy
}
