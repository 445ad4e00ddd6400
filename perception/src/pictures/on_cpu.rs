//! Pictures through the saliency stages of the CPU path.

use super::map::SaliencyMap;
use super::picture::Picture;
use crate::cpu::cells::Cells;
use crate::cpu::contrast::{self, Contrast, Motion};
use crate::cpu::{ava, smooth_map};
use crate::resample::{self, MAX_CELLS};
use fearless_simd::Simd;
use mindseye_shaders::vision::{CellGrid, NEUTRAL_WEIGHTS};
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
    pub fn contrast<S: Simd>(&mut self, simd: S, grid: CellGrid, picture: &Picture<'_>, map: &mut SaliencyMap) {
        let mut pooled = [0; MAX_CELLS];
        resample::pool(picture.pixels, picture.width, identity, grid, &mut pooled);
        self.colors.set_from_lines(simd, grid, &pooled);
        let mut motion = Motion::Still;
        if let Some(previous) = picture.previous {
            resample::pool(previous, picture.width, identity, grid, &mut pooled);
            self.previous.set_from_lines(simd, grid, &pooled);
            motion = Motion::Since(&self.previous);
        }
        contrast::contrast(simd, grid, &self.colors, motion, &NEUTRAL_WEIGHTS, false, &mut self.contrast);
        let cells = &mut [0.0; MAX_CELLS][..grid.cells()];
        smooth_map::smooth_map(simd, grid, &self.contrast.response, cells);
        map.set_from_cells(grid, cells);
    }
}

#[inline(always)]
pub fn ava<S: Simd>(simd: S, picture: &Picture<'_>, map: &mut SaliencyMap) {
    let [colors, previous] = picture.frames().map(|frame| frame.iter().copied().map(pack).collect::<Vec<_>>());
    ava::ava(simd, &colors, &previous, &mut map.values);
}
