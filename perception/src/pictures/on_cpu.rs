//! Pictures through the saliency stages of the CPU path.

use super::map::SaliencyMap;
use super::picture::Picture;
use crate::cpu::cells::Cells;
use crate::cpu::contrast::{self, Contrast, Motion};
use crate::cpu::{ava, smooth_map};
use crate::resample::{self, CELLS};
use fearless_simd::Simd;
use mindseye_shaders::vision::NEUTRAL_WEIGHTS;
use mindseye_world::layout::pack;
use std::convert::identity;

/// One thread's memory for `contrast`.
#[derive(Default)]
pub struct Scratch {
    colors: Cells<u32>,
    previous: Cells<u32>,
    contrast: Contrast,
}

impl Scratch {
    #[inline(always)]
    pub fn contrast<S: Simd>(&mut self, simd: S, picture: &Picture<'_>, map: &mut SaliencyMap) {
        let mut pooled = [0; CELLS];
        resample::pool(picture.pixels, picture.width, identity, &mut pooled);
        self.colors.set_from_rows(simd, &pooled);
        let mut motion = Motion::Still;
        if let Some(previous) = picture.previous {
            resample::pool(previous, picture.width, identity, &mut pooled);
            self.previous.set_from_rows(simd, &pooled);
            motion = Motion::Since(&self.previous);
        }
        contrast::contrast(simd, &self.colors, motion, &NEUTRAL_WEIGHTS, false, &mut self.contrast);
        let mut cells = [0.0; CELLS];
        smooth_map::smooth_map(simd, &self.contrast.response, &mut cells);
        map.set_from_cells(&cells);
    }
}

#[inline(always)]
pub fn ava<S: Simd>(simd: S, picture: &Picture<'_>, map: &mut SaliencyMap) {
    let [colors, previous] = picture.frames().map(|frame| frame.iter().copied().map(pack).collect::<Vec<_>>());
    ava::ava(simd, &colors, &previous, &mut map.values);
}
