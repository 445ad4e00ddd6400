//! Trilinear filtering, as OpenGL specifies it.

use super::chart::Chart;
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3A;
use mindseye_shaders::lanes::{self, Floats, Mask, Vectors, Words};
use mindseye_world::{MipLevel, Texels, Texture, TextureLayout, Wrap};

/// From 0 to 255.
#[derive(Clone, Copy)]
pub struct Rgba<S: Simd> {
    pub color: Vectors<S>,
    pub alpha: Floats<S>,
}

impl<S: Simd> Rgba<S> {
    #[inline(always)]
    pub fn grey(simd: S, value: f32) -> Self {
        Self { color: Vectors::splat(simd, Vec3A::splat(value)), alpha: Floats::splat(simd, value) }
    }

    /// Adds packed colours by their weights.
    #[inline(always)]
    pub fn add(&mut self, words: Words<S>, weight: Floats<S>) {
        self.color = lanes::unpack(words).mul_add(weight, self.color);
        self.alpha = lanes::byte(words, 3).mul_add(weight, self.alpha);
    }
}

#[inline(always)]
fn wrapped<S: Simd>(at: Floats<S>, wrap: Wrap) -> Floats<S> {
    match wrap {
        Wrap::Repeat => at - at.floor(),
        Wrap::Mirror => -((at * 0.5).floor().mul_add(-2.0, at) - 1.0).abs() + 1.0,
        _ => at.max(0.0).min(1.0),
    }
}

/// The two texels on either side of some points along one axis, each with its weight.
#[inline(always)]
fn neighbours<S: Simd>(
    simd: S,
    within: Floats<S>,
    size: Floats<S>,
    wrap: Wrap,
    is_sharp: Mask<S>,
) -> [(Words<S>, Floats<S>); 2] {
    let zero = Floats::splat(simd, 0.0);
    let last = size - 1.0;
    let at = within.mul_add(size, -0.5);
    let below = at.floor();
    let share = is_sharp.select((at - below + 0.5).floor(), at - below);
    let (before_first, after_last) = if wrap == Wrap::Repeat { (last, zero) } else { (zero, last) };
    let low = below.simd_ge(0.0).select(below, before_first);
    let high = below.simd_lt(last).select(below + 1.0, after_last);
    [(low.to_int(), -share + 1.0), (high.to_int(), share)]
}

/// Adds each lane's level of a texture, by its weight.
#[inline(always)]
fn add_level<S: Simd>(
    simd: S,
    texture: &Texels<'_>,
    chart: &Chart<S>,
    level: Words<S>,
    weight: Floats<S>,
    is_sharp: Mask<S>,
    sum: &mut Rgba<S>,
) {
    let level = level.min(texture.levels.len() as u32 - 1);
    let [mut width, mut height, mut first] = [Words::splat(simd, 0); 3];
    // Neighbours seldom differ by more than a level.
    let mut left = Mask::splat(simd, true);
    while let Some(lane) = lanes::set_lanes(left).next() {
        let MipLevel { size, first: start } = texture.levels[level[lane] as usize];
        let is_alike = level.simd_eq(level[lane]);
        width = is_alike.select(Words::splat(simd, size[0]), width);
        height = is_alike.select(Words::splat(simd, size[1]), height);
        first = is_alike.select(Words::splat(simd, start), first);
        left &= !is_alike;
    }
    first += chart.face * texture.face_stride;
    let columns = neighbours(simd, chart.uv[0], width.to_float(), texture.wrap[0], is_sharp);
    let rows = neighbours(simd, chart.uv[1], height.to_float(), texture.wrap[1], is_sharp);
    for (row, row_weight) in rows {
        for (column, column_weight) in columns {
            // Lanes that show something else may have any index.
            let indices = (first + row * width + column).min(texture.texels.len() as u32 - 1);
            let words = indices.to_array().map(|index| texture.texels[index as usize]);
            sum.add(Words::load_array(simd, words), weight * row_weight * column_weight);
        }
    }
}

/// `steps` lead to what the next pixels to the right and below show, in the frame of the chart's gradients.
#[simd]
pub fn sample<S: Simd>(simd: S, texture: &Texture, chart: &Chart<S>, steps: &[Vectors<S>; 2]) -> Rgba<S> {
    let texture = texture.layout();
    let [width, height] = texture.levels[0].size.map(|side| side as f32);
    let mut footprint_squared = Floats::splat(simd, 0.0);
    for step in steps {
        let across = chart.gradients[0].dot(*step) * width;
        let along = chart.gradients[1].dot(*step) * height;
        footprint_squared = footprint_squared.max(across.mul_add(across, along * along));
    }
    let detail = lanes::ln(footprint_squared.max(1.0).min(1e12)) * (0.5 * std::f32::consts::LOG2_E);
    let detail = detail.min(texture.levels.len() as f32 - 1.0);
    let is_sharp = footprint_squared.simd_le(if texture.is_smooth { -1.0 } else { 1.0 });
    let chart = Chart { uv: [wrapped(chart.uv[0], texture.wrap[0]), wrapped(chart.uv[1], texture.wrap[1])], ..*chart };
    let level: Words<S> = detail.to_int();
    let coarse_share = detail - detail.floor();
    let mut sum = Rgba::grey(simd, 0.0);
    add_level(simd, &texture, &chart, level, -coarse_share + 1.0, is_sharp, &mut sum);
    if coarse_share.simd_gt(0.0).any_true() {
        add_level(simd, &texture, &chart, level + 1, coarse_share, is_sharp, &mut sum);
    }
    sum
}
