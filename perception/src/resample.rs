//! Between an image of any size and the grid of cells that `contrast` works on.

use mindseye_shaders::vision;

pub const SIDE: usize = vision::SIDE as usize;
pub const CELLS: usize = vision::CELLS as usize;

/// The cells that a pixel overlaps, and by how much in 1/`SIDE` of a pixel.
fn overlaps(pixel: usize, size: usize) -> impl Iterator<Item = (usize, u32)> {
    let (start, end) = (pixel * SIDE, (pixel + 1) * SIDE);
    (start / size..end.div_ceil(size))
        .map(move |cell| (cell, (end.min((cell + 1) * size) - start.max(cell * size)) as u32))
}

/// Averages three bytes a pixel over each cell's area. It gives the same bytes as `wgsl/vision/pool.wgsl`.
pub fn pool<T: Copy>(pixels: &[T], width: usize, bytes: impl Fn(T) -> [u8; 3], cells: &mut [u32; CELLS]) {
    let height = pixels.len() / width;
    if (width, height) == (SIDE, SIDE) {
        cells.iter_mut().zip(pixels).for_each(|(cell, pixel)| *cell = mindseye_world::layout::pack(bytes(*pixel)));
        return;
    }
    if [width, height].iter().all(|size| size.is_power_of_two() && *size <= 4096) {
        return pool_aligned(pixels, width, bytes, cells);
    }
    let across: Vec<_> =
        (0..width).flat_map(|x| overlaps(x, width).map(move |(cell, share)| (x, cell, share))).collect();
    let (mut open, mut sums) = (0, [[0u64; 3]; SIDE]);
    let scale = 1.0 / pixels.len() as f64;
    let mut close = |row: usize, sums: &mut [[u64; 3]; SIDE]| {
        for (cell, sum) in cells[row * SIDE..].iter_mut().zip(sums) {
            // The quarter keeps the product clear of whole numbers, so this equals an integer division.
            let mean =
                std::mem::take(sum).map(|sum| (((sum + pixels.len() as u64 / 2) as i64 as f64 + 0.25) * scale) as u8);
            *cell = mindseye_world::layout::pack(mean);
        }
    };
    for (y, row) in pixels.chunks_exact(width).enumerate() {
        let mut line = [[0u32; 3]; SIDE];
        for (x, cell, share) in &across {
            line[*cell].iter_mut().zip(bytes(row[*x])).for_each(|(sum, byte)| *sum += u32::from(byte) * share);
        }
        for (cell_row, share) in overlaps(y, height) {
            if cell_row != open {
                close(std::mem::replace(&mut open, cell_row), &mut sums);
            }
            let pairs = sums.as_flattened_mut().iter_mut().zip(line.as_flattened());
            pairs.for_each(|(sum, part)| *sum += u64::from(*part) * u64::from(share));
        }
    }
    close(open, &mut sums);
}

/// [`pool`] where each cell has whole pixels or lies within one, so that shares are equal and a mean is a shift.
fn pool_aligned<T: Copy>(pixels: &[T], width: usize, bytes: impl Fn(T) -> [u8; 3], cells: &mut [u32; CELLS]) {
    let height = pixels.len() / width;
    let [across, down] = [width, height].map(|size| (size / SIDE).max(1));
    // Three sums of up to 4,096 bytes fit in one word, at 21 bits each.
    let widen = |[red, green, blue]: [u8; 3]| u64::from(red) | u64::from(green) << 21 | u64::from(blue) << 42;
    let (half, shift) = (widen([1; 3]) * (across * down / 2) as u64, (across * down).ilog2());
    for (y, cells) in cells.chunks_exact_mut(SIDE).enumerate() {
        let mut sums = [half; SIDE];
        for row in pixels[y * height / SIDE * width..].chunks_exact(width).take(down) {
            for (x, sum) in sums.iter_mut().enumerate() {
                *sum += row[x * width / SIDE..][..across].iter().map(|pixel| widen(bytes(*pixel))).sum::<u64>();
            }
        }
        for (cell, sum) in cells.iter_mut().zip(sums) {
            *cell = mindseye_world::layout::pack([0, 21, 42].map(|place| (sum >> (place + shift)) as u8));
        }
    }
}

/// Stretches a map of cells over an image, with linear interpolation.
pub fn stretch(cells: &[f32], width: usize, image: &mut [f32]) {
    let height = image.len() / width;
    if (width, height) == (SIDE, SIDE) {
        return image.copy_from_slice(cells);
    }
    let between = |pixel: usize, size: usize| {
        let at = ((pixel as f32 + 0.5) * SIDE as f32 / size as f32 - 0.5).clamp(0.0, SIDE as f32 - 1.0);
        (at as usize, (at as usize + 1).min(SIDE - 1), at.fract())
    };
    let columns: Vec<_> = (0..width).map(|x| between(x, width)).collect();
    for (y, row) in image.chunks_exact_mut(width).enumerate() {
        let (upper, lower, share) = between(y, height);
        let mix = |a: f32, b: f32, share: f32| a + (b - a) * share;
        let line: [f32; SIDE] = std::array::from_fn(|x| mix(cells[upper * SIDE + x], cells[lower * SIDE + x], share));
        for (value, (left, right, share)) in row.iter_mut().zip(&columns) {
            *value = mix(line[*left], line[*right], *share).min(1.0);
        }
    }
}
