//! The `ava` model: the AVA paper's equations 1 to 6.

use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use mindseye_shaders::lanes::{Floats, LANES, Vectors, Words, unpack};

#[inline(always)]
pub fn response<S: Simd>(colors: Words<S>, previous: Words<S>) -> Floats<S> {
    let Vectors { x: r, y: g, z: b } = unpack(colors);
    let before = unpack(previous);
    let red = (r - (g + b) * 0.5).max(0.0);
    let green = (g - (r + b) * 0.5).max(0.0);
    let blue = (b - (r + g) * 0.5).max(0.0);
    let yellow = (r + g - ((r - g).abs() + b) * 2.0).max(0.0);
    let total = r + g + b;
    let total_before = before.x + before.y + before.z;
    let brightness_and_change = (total + (total - total_before).abs()) * (1.0 / 3.0);
    ((red - green).abs() + (blue - yellow).abs() + brightness_and_change) * (1.0 / (4.0 * 255.0))
}

/// All three slices have one entry per pixel.
#[simd]
pub fn ava<S: Simd>(simd: S, colors: &[u32], previous: &[u32], map: &mut [f32]) {
    for ((map, colors), previous) in map.chunks_mut(LANES).zip(colors.chunks(LANES)).zip(previous.chunks(LANES)) {
        let padded = |words: &[u32]| std::array::from_fn(|lane| words.get(lane).copied().unwrap_or(0));
        let values = response(Words::load_array(simd, padded(colors)), Words::load_array(simd, padded(previous)));
        map.copy_from_slice(&values.as_slice()[..map.len()]);
    }
}
