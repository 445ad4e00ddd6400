//! Between an image of any size and the grid of cells that `contrast` works on.

use mindseye_shaders::vision::{self, CellGrid};
use mindseye_world::layout::pack;

pub const MAX_SIDE: usize = vision::MAX_SIDE as usize;
pub const MAX_CELLS: usize = vision::MAX_CELLS as usize;

/// What a pixel and a cell have in common along one axis.
struct Overlap {
    pixel: usize,
    cell: usize,
    /// In pixels over the grid's side.
    length: u32,
}

/// The cells that a pixel overlaps, on an axis of `size` pixels.
fn overlaps(pixel: usize, size: usize, side: usize) -> impl Iterator<Item = Overlap> {
    let start = pixel * side;
    let end = start + side;
    (start / size..end.div_ceil(size)).map(move |cell| {
        let length = end.min((cell + 1) * size) - start.max(cell * size);
        Overlap { pixel, cell, length: length as u32 }
    })
}

/// Averages three bytes a pixel over each cell's area. It gives the same bytes as `wgsl/vision/pool.wgsl`.
pub fn pool<T: Copy>(pixels: &[T], width: usize, bytes: impl Fn(T) -> [u8; 3], grid: CellGrid, cells: &mut [u32]) {
    let side = grid.side();
    let height = pixels.len() / width;
    if [width, height] == [side; 2] {
        for (cell, pixel) in cells.iter_mut().zip(pixels) {
            *cell = pack(bytes(*pixel));
        }
    } else if [width, height].iter().all(|size| size.is_power_of_two() && *size <= 64 * side) {
        pool_aligned(pixels, width, bytes, grid, cells);
    } else {
        pool_any(pixels, width, bytes, grid, cells);
    }
}

/// [`pool`] for any size. It goes down the image, and sums one row of cells at a time.
fn pool_any<T: Copy>(pixels: &[T], width: usize, bytes: impl Fn(T) -> [u8; 3], grid: CellGrid, cells: &mut [u32]) {
    let side = grid.side();
    let height = pixels.len() / width;
    let across: Vec<Overlap> = (0..width).flat_map(|x| overlaps(x, width, side)).collect();
    let mut open_row = 0;
    let mut sums = [[0u64; 3]; MAX_SIDE];
    let scale = 1.0 / pixels.len() as f64;
    let mut close = |row: usize, sums: &mut [[u64; 3]; MAX_SIDE]| {
        for (cell, sum) in cells[row * side..][..side].iter_mut().zip(sums) {
            // The quarter keeps the product clear of whole numbers, so this equals an integer division.
            let mean =
                std::mem::take(sum).map(|sum| (((sum + pixels.len() as u64 / 2) as i64 as f64 + 0.25) * scale) as u8);
            *cell = pack(mean);
        }
    };
    for (y, row) in pixels.chunks_exact(width).enumerate() {
        let mut line = [[0u32; 3]; MAX_SIDE];
        for Overlap { pixel, cell, length } in &across {
            for (sum, byte) in line[*cell].iter_mut().zip(bytes(row[*pixel])) {
                *sum += u32::from(byte) * length;
            }
        }
        for Overlap { cell: cell_row, length, .. } in overlaps(y, height, side) {
            if cell_row != open_row {
                close(open_row, &mut sums);
                open_row = cell_row;
            }
            for (sum, part) in sums.as_flattened_mut().iter_mut().zip(line[..side].as_flattened()) {
                *sum += u64::from(*part) * u64::from(length);
            }
        }
    }
    close(open_row, &mut sums);
}

/// [`pool`] where each cell has whole pixels or lies within one, so that shares are equal and a mean is a shift.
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
pub fn stretch(cells: &[f32], width: usize, image: &mut [f32]) {
    let side = cells.len().isqrt();
    let height = image.len() / width;
    if [width, height] == [side; 2] {
        return image.copy_from_slice(cells);
    }
    let columns: Vec<_> = (0..width).map(|x| Between::new(x, width, side)).collect();
    let mut line = [0.0; MAX_SIDE];
    for (y, row) in image.chunks_exact_mut(width).enumerate() {
        let rows = Between::new(y, height, side);
        let above = &cells[rows.before * side..][..side];
        let below = &cells[rows.after * side..][..side];
        for (value, (above, below)) in line.iter_mut().zip(above.iter().zip(below)) {
            *value = rows.mix(*above, *below);
        }
        for (value, column) in row.iter_mut().zip(&columns) {
            *value = column.mix(line[column.before], line[column.after]).min(1.0);
        }
    }
}
