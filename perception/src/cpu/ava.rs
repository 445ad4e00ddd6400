//! The `ava` model: the AVA paper's equations 1 to 6.

use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use mindseye_shaders::lanes::{Floats, Words, unpack};

#[inline(always)]
pub fn response<S: Simd>(colors: Words<S>, previous: Words<S>) -> Floats<S> {
    let (c, before) = (unpack(colors), unpack(previous));
    let red = (c.x - (c.y + c.z) * 0.5).max(0.0);
    let green = (c.y - (c.x + c.z) * 0.5).max(0.0);
    let blue = (c.z - (c.x + c.y) * 0.5).max(0.0);
    let yellow = (c.x + c.y - ((c.x - c.y).abs() + c.z) * 2.0).max(0.0);
    let (total, total_before) = (c.x + c.y + c.z, before.x + before.y + before.z);
    let brightness_and_change = (total + (total - total_before).abs()) * (1.0 / 3.0);
    ((red - green).abs() + (blue - yellow).abs() + brightness_and_change) * (1.0 / (4.0 * 255.0))
}

/// All three slices have one entry per pixel.
#[simd]
pub fn ava<S: Simd>(simd: S, colors: &[u32], previous: &[u32], map: &mut [f32]) {
    for ((map, colors), previous) in map.chunks_mut(16).zip(colors.chunks(16)).zip(previous.chunks(16)) {
        let padded = |words: &[u32]| std::array::from_fn(|lane| words.get(lane).copied().unwrap_or(0));
        let values = response(Words::load_array(simd, padded(colors)), Words::load_array(simd, padded(previous)));
        map.copy_from_slice(&values.as_slice()[..map.len()]);
    }
}
