//! The `contrast` model. docs/saliency.md describes it, and `wgsl/vision/contrast.wgsl` is its twin.

use super::cells::{BLOCK_SIDE, Cells, MAX_BLOCK_ROWS, Place, Row, row, rows_of};
use super::strips::{MARGIN, Strips, for_constant};
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use glam::{Mat3A, Vec3A};
use mindseye_shaders::lanes::{Floats, Line, Vectors, byte, rgb, unpack};
use mindseye_shaders::vision::{
    self, CLUTTER, COLOR_FLOOR, CellGrid, ENERGY_FLOOR, MOTION_FLOOR, RING_BLOCKS, SURROUND_SHARE, VIVIDNESS,
};

const CHANNELS: usize = vision::CHANNELS as usize;
const MAPS: usize = vision::MAPS as usize;
const MOTION_MAP: usize = vision::MOTION_MAP as usize;
/// A cell's weight in the mean of its block.
const PER_CELL: f32 = 1.0 / vision::BLOCK_CELLS as f32;
const HUGE: f32 = 1e30;

/// A value per block.
type Coarse<S> = [Floats<S>; MAX_BLOCK_ROWS];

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
    gains: [[Line<f32>; MAX_BLOCK_ROWS]; MAPS],
    /// For each map but motion. Filled only on request.
    levels: [Cells<f32>; 2 * CHANNELS],
    /// Scratch for the map at hand.
    values: Cells<f32>,
    surround: Cells<f32>,
    excess: Cells<f32>,
}

impl Contrast {
    /// How the model would respond to this colour and shift in this cell, with the rest of the view as it is.
    #[inline(always)]
    pub fn response_to(&self, cell: Place, color: u32, shift: u32) -> f32 {
        let gain = |map: usize| self.gains[map][cell.row / BLOCK_SIDE].0[cell.lane];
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
    grid: CellGrid,
    colors: &Cells<u32>,
    motion: Motion<'_>,
    weights: &[f32; 7],
    keep_context: bool,
    out: &mut Contrast,
) {
    let rows = rows_of(grid);
    out.channels = whitening(simd, grid, colors);
    out.response.0[..rows].fill(Default::default());
    for (index, channel) in out.channels.into_iter().enumerate() {
        for (y, colors) in colors.0[..rows].iter().enumerate() {
            out.values.set_row(y, row!(|p| unpack(colors[p].load(simd)).along(channel.weights) + channel.offset));
        }
        surround_of(simd, grid, &out.values, &mut out.surround);
        for (map, sign) in [(2 * index, 1.0), (2 * index + 1, -1.0)] {
            let energy = excess_of(simd, grid, &out.values, &out.surround, sign, &mut out.excess);
            if keep_context {
                keep_levels(simd, grid, &out.values, &out.excess, sign, &mut out.levels[map]);
            }
            add_map(simd, grid, &energy, channel.spread, weights[map], map, out);
        }
    }
    let energy = change_of(simd, grid, colors, motion, &mut out.values, &mut out.excess);
    add_map(simd, grid, &energy, MOTION_FLOOR, weights[MOTION_MAP], MOTION_MAP, out);
}

/// Brightness, red-green and yellow-blue, each rid of the ones before and divided by its spread.
#[inline(always)]
fn whitening<S: Simd>(simd: S, grid: CellGrid, colors: &Cells<u32>) -> [Channel; CHANNELS] {
    // A lane's sums stay below 2²⁴, so they are exact.
    let mut sums = [Floats::splat(simd, 0.0); 9];
    for line in colors.0[..rows_of(grid)].as_flattened() {
        let Vectors { x: r, y: g, z: b } = unpack(line.load(simd));
        for (sum, term) in sums.iter_mut().zip([r, g, b, r * r, g * g, b * b, r * g, g * b, b * r]) {
            *sum += term;
        }
    }
    let [r, g, b, rr, gg, bb, rg, gb, br] = sums.map(|sum| sum.iter().sum::<f32>() / grid.cells() as f32);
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
fn surround_of<S: Simd>(simd: S, grid: CellGrid, values: &Cells<f32>, surround: &mut Cells<f32>) {
    let strips = Strips::new(simd, grid);
    let zero = Floats::splat(simd, 0.0);
    let mut across = [[zero; BLOCK_SIDE]; MAX_BLOCK_ROWS + 2 * MARGIN];
    for (across, rows) in across[MARGIN..].iter_mut().zip(values.0[..strips.rows()].chunks_exact(BLOCK_SIDE)) {
        let mut sum = zero;
        for value in rows.as_flattened() {
            sum += value.load(simd);
        }
        let near = strips.neighbours(sum * PER_CELL);
        for offset in -2..=2 {
            *across = row!(|p| near[(3 + offset) as usize].mul_add(surround_weight(p, offset), across[p]));
        }
    }
    strips.pad(&mut across, strips.block_rows());
    for block in 0..strips.block_rows() {
        for place in 0..BLOCK_SIDE {
            let mut sum = [zero; BLOCK_SIDE];
            for offset in [-2, -1, 0, 1, 2] {
                let other = across[(MARGIN + block).wrapping_add_signed(offset)];
                sum = row!(|p| other[p].mul_add(surround_weight(place, offset), sum[p]));
            }
            surround.set_row(BLOCK_SIDE * block + place, sum);
        }
    }
}

/// How far `sign × value` stands above its level in each cell; and the mean square of that in each block.
#[simd]
fn excess_of<S: Simd>(
    simd: S,
    grid: CellGrid,
    values: &Cells<f32>,
    surround: &Cells<f32>,
    sign: f32,
    excess: &mut Cells<f32>,
) -> Coarse<S> {
    for_constant!(grid => sweep_strips(simd, Strips::new(simd, grid), values, surround, sign, excess))
}

/// The work of [`excess_of`].
#[inline(always)]
fn sweep_strips<S: Simd>(
    simd: S,
    strips: Strips<S>,
    values: &Cells<f32>,
    surround: &Cells<f32>,
    sign: f32,
    excess: &mut Cells<f32>,
) -> Coarse<S> {
    let [mut from_top, mut from_bottom] = entering_levels(simd, &strips, values, surround, sign);
    // On the way down, `excess` holds the level at which each cell reaches the top.
    for y in 0..strips.rows() {
        let values = signed(values.row(simd, y), sign);
        from_top = row!(|p| from_top[p].min(values[p]));
        excess.set_row(y, from_top);
    }
    let mut energy = [Floats::splat(simd, 0.0); MAX_BLOCK_ROWS];
    for y in (0..strips.rows()).rev() {
        let values = signed(values.row(simd, y), sign);
        let surround = signed(surround.row(simd, y), sign);
        let from_top = excess.row(simd, y);
        from_bottom = row!(|p| from_bottom[p].min(values[p]));
        let by_column = row!(|p| from_bottom[p].max(from_top[p]));
        let level = sweep_row(simd, &strips, values, by_column, surround);
        let above = row!(|p| (level[p] - surround[p]).max(0.0).mul_add(SURROUND_SHARE, values[p] - level[p]));
        excess.set_row(y, above);
        let squares = row!(|p| above[p] * above[p]);
        energy[y / BLOCK_SIDE] =
            ((squares[0] + squares[1]) + (squares[2] + squares[3])).mul_add(PER_CELL, energy[y / BLOCK_SIDE]);
    }
    energy
}

#[inline(always)]
fn signed<S: Simd>(row: Row<S>, sign: f32) -> Row<S> {
    row!(|p| row[p] * sign)
}

/// The levels that come into each strip from above and from below: the border's surround, capped by the strips between.
#[inline(always)]
fn entering_levels<S: Simd>(
    simd: S,
    strips: &Strips<S>,
    values: &Cells<f32>,
    surround: &Cells<f32>,
    sign: f32,
) -> [Row<S>; 2] {
    let mut from_top = signed(surround.row(simd, 0), sign);
    let mut from_bottom = signed(surround.row(simd, strips.rows() - 1), sign);
    if strips.count() > 1 {
        let mut lowest = [Floats::splat(simd, HUGE); BLOCK_SIDE];
        for y in 0..strips.rows() {
            let values = signed(values.row(simd, y), sign);
            lowest = row!(|p| lowest[p].min(values[p]));
        }
        for _ in 1..strips.count() {
            from_top = row!(|p| strips.above(from_top[p].min(lowest[p]), from_top[p]));
            from_bottom = row!(|p| strips.below(from_bottom[p].min(lowest[p]), from_bottom[p]));
        }
    }
    [from_top, from_bottom]
}

/// A cell's own level is capped by what it shows, so another colour there takes the best way out around it.
#[simd]
fn keep_levels<S: Simd>(
    simd: S,
    grid: CellGrid,
    values: &Cells<f32>,
    excess: &Cells<f32>,
    sign: f32,
    levels: &mut Cells<f32>,
) {
    let strips = Strips::new(simd, grid);
    for y in 0..strips.rows() {
        let mut highest = row!(|p| values.0[y][p].load(simd) * sign - excess.0[y][p].load(simd));
        let values = strips.around(simd, values, y);
        let excess = strips.around(simd, excess, y);
        for side in 0..2 {
            highest = row!(|p| highest[p].max(values[side][p] * sign - excess[side][p]));
        }
        let wide = strips.widened(highest);
        levels.set_row(y, row!(|p| wide[2 + p].max(wide[3 + p]).max(wide[4 + p])));
    }
}

/// Carries a level through four cells: it can never exceed a cell's value, and picks up what is known there.
#[inline(always)]
fn carry<S: Simd>(level: Floats<S>, values: Row<S>, known: Row<S>) -> Row<S> {
    carry_on(known[0].max(level.min(values[0])), values, known)
}

/// [`carry`], from the first cell's level on.
#[inline(always)]
fn carry_on<S: Simd>(first: Floats<S>, values: Row<S>, known: Row<S>) -> Row<S> {
    let second = known[1].max(first.min(values[1]));
    let third = known[2].max(second.min(values[2]));
    [first, second, third, known[3].max(third.min(values[3]))]
}

/// The highest level at which each cell of a row reaches a side, or a cell whose level is `known`.
///
/// A block turns an incoming level into max(what it yields alone, min(incoming, its lowest value)). Such functions
/// compose, so a few doubling steps across the lanes give every block what comes in from the left; likewise the right.
#[inline(always)]
fn sweep_row<S: Simd>(simd: S, strips: &Strips<S>, values: Row<S>, known: Row<S>, surround: Row<S>) -> Row<S> {
    let lowest = values[0].min(values[1]).min(values[2].min(values[3]));
    // The gate at a strip's side lets no level through, so what the shifts bring from other strips is lost.
    let shut = Floats::splat(simd, -HUGE);
    macro_rules! sweep {
        ($from:ident, $shift:ident, $values:expr, $known:expr, $side:expr) => {{
            let mut level = strips.$from(carry_on($known[0], $values, $known)[3], $side);
            let mut gate = strips.$from(lowest, shut);
            level = level.max(gate.min(level.$shift::<1>(-HUGE)));
            sweep!($shift, level, gate, by 1 2);
            if strips.grid.blocks_across() > 4 {
                sweep!($shift, level, gate, by 2 4);
                if strips.grid.blocks_across() > 8 {
                    sweep!($shift, level, gate, by 4 8);
                }
            }
            carry(level, $values, $known)
        }};
        ($shift:ident, $level:ident, $gate:ident, by $half:literal $step:literal) => {
            $gate = $gate.min($gate.$shift::<$half>(-HUGE));
            $level = $level.max($gate.min($level.$shift::<$step>(-HUGE)));
        };
    }
    let rightwards = sweep!(left, shift_elements_right, values, known, surround[0]);
    let values = row!(|p| values[3 - p]);
    let known = row!(|p| known[3 - p]);
    let leftwards = sweep!(right, shift_elements_left, values, known, surround[3]);
    row!(|p| rightwards[p].max(leftwards[3 - p]))
}

/// Adds `out.excess` to the response, turned down where the ring around a block, or the whole view, is full of the same.
#[simd]
fn add_map<S: Simd>(
    simd: S,
    grid: CellGrid,
    energy: &Coarse<S>,
    spread: f32,
    weight: f32,
    map: usize,
    out: &mut Contrast,
) {
    let strips = Strips::new(simd, grid);
    let zero = Floats::splat(simd, 0.0);
    // Along each row, the sums over the two outer blocks on each side of a block, and over all seven.
    let mut sums = [[zero; 2]; MAX_BLOCK_ROWS + 2 * MARGIN];
    for block in 0..strips.block_rows() {
        let near = strips.neighbours(energy[block]);
        let outer = (near[0] + near[1]) + (near[5] + near[6]);
        sums[MARGIN + block] = [outer, outer + (near[2] + near[3] + near[4])];
    }
    strips.pad(&mut sums, strips.block_rows());
    let mut squared_gains = [zero; MAX_BLOCK_ROWS];
    let mut total = zero;
    for block in 0..strips.block_rows() {
        let mut ring = zero;
        for offset in [-3, -2, -1, 0, 1, 2, 3_isize] {
            let [outer, all] = sums[(MARGIN + block).wrapping_add_signed(offset)];
            ring += if offset.abs() <= 1 { outer } else { all };
        }
        squared_gains[block] = ring.mul_add(CLUTTER / RING_BLOCKS, 1.0).recip();
        total = energy[block].mul_add(squared_gains[block], total);
    }
    let overall = 1.0 / (total.reduce_sum() / grid.blocks() as f32 + ENERGY_FLOOR * ENERGY_FLOOR);
    let responses = out.response.0[..strips.rows()].chunks_exact_mut(BLOCK_SIDE);
    for (block, (response, excess)) in responses.zip(out.excess.0.chunks_exact(BLOCK_SIDE)).enumerate() {
        let gain = ((squared_gains[block] * overall).sqrt() + VIVIDNESS * spread) * weight;
        out.gains[map][block].0 = gain.to_array();
        for (response, excess) in response.as_flattened_mut().iter_mut().zip(excess.as_flattened()) {
            response.0 = excess.load(simd).mul_add(gain, response.load(simd)).to_array();
        }
    }
}

/// The change of brightness in each cell, in units of `MOTION_FLOOR`; and the mean square of that in each block.
#[simd]
fn change_of<S: Simd>(
    simd: S,
    grid: CellGrid,
    colors: &Cells<u32>,
    motion: Motion<'_>,
    light: &mut Cells<f32>,
    change: &mut Cells<f32>,
) -> Coarse<S> {
    let strips = Strips::new(simd, grid);
    let scale = Vec3A::splat(1.0 / (3.0 * 255.0 * MOTION_FLOOR));
    let mut energy = [Floats::splat(simd, 0.0); MAX_BLOCK_ROWS];
    let (Motion::Since(other) | Motion::Shifts(other)) = motion else {
        change.0[..strips.rows()].fill(Default::default());
        return energy;
    };
    for (y, colors) in colors.0[..strips.rows()].iter().enumerate() {
        light.set_row(y, row!(|p| unpack(colors[p].load(simd)).along(scale)));
    }
    for y in 0..strips.rows() {
        let here = light.row(simd, y);
        let other = row!(|p| other.0[y][p].load(simd));
        let changed = if matches!(motion, Motion::Since(_)) {
            row!(|p| (here[p] - unpack(other[p]).along(scale)).abs())
        } else {
            let wide = strips.widened(here);
            let [above, below] = strips.around(simd, light, y);
            row!(|p| {
                let across = (wide[2 + p] - here[p]).abs().max((wide[4 + p] - here[p]).abs());
                let down = (above[p] - here[p]).abs().max((below[p] - here[p]).abs());
                across.mul_add(byte(other[p], 0), down * byte(other[p], 1)) * (1.0 / 255.0)
            })
        };
        change.set_row(y, changed);
        for value in changed {
            energy[y / BLOCK_SIDE] = (value * value).mul_add(PER_CELL, energy[y / BLOCK_SIDE]);
        }
    }
    energy
}
