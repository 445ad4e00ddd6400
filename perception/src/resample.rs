//! Between an image of any size and the grid of cells that `contrast` works on.

use fearless_simd::{Simd, prelude::*, u8x16};
use fearless_simd_macros::simd;
use glam::DVec4;
use mindseye_shaders::vision::{self, CellGrid};
use mindseye_world::layout::pack;
use std::ops::Range;

pub const MAX_SIDE: usize = vision::MAX_SIDE as usize;
pub const MAX_CELLS: usize = vision::MAX_CELLS as usize;

/// The pixels under a cell, along one axis. Lengths are in pixels over the grid's side, so they are whole numbers.
#[derive(Clone)]
struct Cover {
    pixels: Range<usize>,
    /// The cell's own extent.
    extent: Range<usize>,
    side: usize,
}

impl Cover {
    #[inline(always)]
    fn new(cell: usize, size: usize, side: usize) -> Self {
        let extent = cell * size..(cell + 1) * size;
        Self { pixels: extent.start / side..extent.end.div_ceil(side), extent, side }
    }

    /// What one of its pixels has in common with the cell.
    #[inline(always)]
    fn overlap(&self, pixel: usize) -> u32 {
        (self.extent.end.min((pixel + 1) * self.side) - self.extent.start.max(pixel * self.side)) as u32
    }
}

/// Averages the first three of each pixel's `N` bytes over each cell's area. It gives the same bytes as `wgsl/vision/pool.wgsl`.
#[simd]
pub fn pool<S: Simd, const N: usize>(simd: S, pixels: &[[u8; N]], width: usize, grid: CellGrid, cells: &mut [u32]) {
    let side = grid.side();
    let height = pixels.len() / width;
    let bytes = |pixel: [u8; N]| [pixel[0], pixel[1], pixel[2]];
    if [width, height] == [side; 2] {
        pack_all(simd, pixels, cells);
    } else if [width, height].iter().all(|size| size.is_power_of_two() && *size <= 2 * side) {
        pool_aligned(pixels, width, bytes, grid, cells);
    } else {
        pool_any(pixels, width, grid, cells);
    }
}

/// Makes a word of each pixel, four at a time. Their number is a multiple of that.
#[inline(always)]
fn pack_all<S: Simd, const N: usize>(simd: S, pixels: &[[u8; N]], words: &mut [u32]) {
    // An index that is out of range gives 0.
    let spread = u8x16::from_fn(simd, |byte| if byte % 4 == 3 { 0xff } else { (byte / 4 * N + byte % 4) as u8 });
    let bytes = pixels.as_flattened();
    let (last, quads) = words[..pixels.len()].as_chunks_mut::<4>().0.split_last_mut().expect("a grid has cells");
    for (quad, bytes) in quads.iter_mut().zip(bytes.array_windows::<16>().step_by(4 * N)) {
        *quad = bytemuck::cast(u8x16::load_array_ref(simd, bytes).swizzle_dyn_precise(spread).to_array());
    }
    // Sixteen bytes from there may reach past the end.
    for (word, pixel) in last.iter_mut().zip(&pixels[pixels.len() - 4..]) {
        *word = pack([pixel[0], pixel[1], pixel[2]]);
    }
}

/// [`pool`] for any size. The rows under a row of cells are summed first, since that runs in whole vectors.
#[inline(always)]
fn pool_any<const N: usize>(pixels: &[[u8; N]], width: usize, grid: CellGrid, cells: &mut [u32]) {
    let side = grid.side();
    let height = pixels.len() / width;
    let across: Vec<Cover> = (0..side).map(|cell| Cover::new(cell, width, side)).collect();
    let scale = 1.0 / pixels.len() as f64;
    // The quarter keeps the product clear of whole numbers, so that the mean equals an integer division.
    let rounding = (pixels.len() / 2) as f64 + 0.25;
    // With one to spare, four channels can be read at any pixel.
    let mut columns = vec![0_u32; N * width + 1];
    for (cell_row, cells) in cells[..grid.cells()].chunks_exact_mut(side).enumerate() {
        let down = Cover::new(cell_row, height, side);
        columns.fill(0);
        for y in down.pixels.clone() {
            let length = down.overlap(y) as u16;
            for (sum, byte) in columns.iter_mut().zip(pixels[y * width..][..width].as_flattened()) {
                *sum += u32::from(u16::from(*byte) * length);
            }
        }
        let column = |x: usize| {
            DVec4::from(columns[N * x..].first_chunk().expect("there is one to spare").map(|sum| f64::from(sum as i32)))
        };
        for (cell, cover) in cells.iter_mut().zip(&across) {
            let first = cover.pixels.start;
            let last = cover.pixels.end - 1;
            // All these sums are whole numbers below 2⁵³, and so exact.
            let mut sum = (first + 1..last).map(column).sum::<DVec4>() * side as f64;
            sum += column(first) * f64::from(cover.overlap(first));
            if last > first {
                sum += column(last) * f64::from(cover.overlap(last));
            }
            *cell = pack(((sum + rounding) * scale).truncate().to_array().map(|mean| mean as i32 as u8));
        }
    }
}

/// [`pool`] for a small view, where each cell has whole pixels or lies within one, so that shares are equal and a mean is a shift.
fn pool_aligned<T: Copy>(pixels: &[T], width: usize, bytes: impl Fn(T) -> [u8; 3], grid: CellGrid, cells: &mut [u32]) {
    let side = grid.side();
    let height = pixels.len() / width;
    let [across, down] = [width, height].map(|size| (size / side).max(1));
    // Three sums of up to 4,096 bytes fit in one word, at 21 bits each.
    let widen = |[red, green, blue]: [u8; 3]| u64::from(red) | u64::from(green) << 21 | u64::from(blue) << 42;
    let half = widen([1; 3]) * (across * down / 2) as u64;
    let shift = (across * down).ilog2();
    let mut sums = vec![0; width];
    for (y, cells) in cells[..grid.cells()].chunks_exact_mut(side).enumerate() {
        sums.fill(0);
        for row in pixels[y * height / side * width..].chunks_exact(width).take(down) {
            for (sum, pixel) in sums.iter_mut().zip(row) {
                *sum += widen(bytes(*pixel));
            }
        }
        // Long loops that add neighbours in pairs beat a short one for each cell.
        let mut columns = width;
        while columns > side {
            columns /= 2;
            for x in 0..columns {
                sums[x] = sums[2 * x] + sums[2 * x + 1];
            }
        }
        for (x, cell) in cells.iter_mut().enumerate() {
            let mean = (sums[x * columns / side] + half) >> shift;
            *cell = pack([0, 21, 42].map(|place| (mean >> place) as u8));
        }
    }
}

/// The two cells that a pixel's centre lies between, along one axis.
struct Between {
    before: usize,
    after: usize,
    /// From 0 at `before` to 1 at `after`.
    share: f32,
}

impl Between {
    fn new(pixel: usize, size: usize, side: usize) -> Self {
        let at = ((pixel as f32 + 0.5) * side as f32 / size as f32 - 0.5).clamp(0.0, side as f32 - 1.0);
        Self { before: at as usize, after: (at as usize + 1).min(side - 1), share: at.fract() }
    }

    #[inline(always)]
    fn mix(&self, before: f32, after: f32) -> f32 {
        before + (after - before) * self.share
    }
}

/// Stretches a square map of cells over an image, with linear interpolation.
#[inline(always)]
pub fn stretch(cells: &[f32], width: usize, image: &mut [f32]) {
    let side = cells.len().isqrt();
    let height = image.len() / width;
    if [width, height] == [side; 2] {
        return image.copy_from_slice(cells);
    }
    // Each row of cells is widened once. A row of the image then lies between two of those, and runs in whole vectors.
    let columns: Vec<_> = (0..width).map(|x| Between::new(x, width, side)).collect();
    let mut lines = [(usize::MAX, vec![0.0; width]), (usize::MAX, vec![0.0; width])];
    for (y, row) in image.chunks_exact_mut(width).enumerate() {
        let rows = Between::new(y, height, side);
        for wanted in [rows.before, rows.after] {
            let (held, line) = &mut lines[wanted % 2];
            if std::mem::replace(held, wanted) != wanted {
                let cells = &cells[wanted * side..][..side];
                line.iter_mut()
                    .zip(&columns)
                    .for_each(|(value, at)| *value = at.mix(cells[at.before], cells[at.after]));
            }
        }
        for (value, (above, below)) in row.iter_mut().zip(lines[rows.before % 2].1.iter().zip(&lines[rows.after % 2].1))
        {
            *value = rows.mix(*above, *below).min(1.0);
        }
    }
}
