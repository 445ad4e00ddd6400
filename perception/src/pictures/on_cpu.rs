//! Pictures through the saliency stages of the CPU path.

use super::map::Sink;
use super::picture::Picture;
use crate::cpu::cells::Cells;
use crate::cpu::contrast::{self, Contrast, Motion};
use crate::cpu::{ava, learned, smooth_map};
use crate::request::Model;
use crate::resample::{self, MAX_CELLS};
use fearless_simd::Simd;
use mindseye_shaders::vision::{CellGrid, NEUTRAL_WEIGHTS};
use mindseye_world::layout::pack;

/// One thread's memory for `contrast`, and for `learned`, which builds on it.
#[derive(Default)]
pub struct Scratch {
    colors: Cells<u32>,
    previous: Cells<u32>,
    contrast: Contrast,
    network: learned::Network,
}

impl Scratch {
    #[inline(always)]
    pub fn contrast<S: Simd>(
        &mut self,
        simd: S,
        model: Model,
        grid: CellGrid,
        picture: &Picture<'_>,
        map: &mut Sink<'_>,
    ) {
        let mut pooled = [0; MAX_CELLS];
        resample::pool(simd, picture.pixels, picture.width, grid, &mut pooled);
        self.colors.set_from_lines(simd, grid, &pooled);
        let mut motion = Motion::Still;
        if let Some(previous) = picture.previous {
            resample::pool(simd, previous, picture.width, grid, &mut pooled);
            self.previous.set_from_lines(simd, grid, &pooled);
            motion = Motion::Since(&self.previous);
        }
        contrast::contrast(simd, grid, &self.colors, motion, &NEUTRAL_WEIGHTS, false, &mut self.contrast);
        if model == Model::Learned {
            learned::respond(simd, &mut self.network, &self.colors, &mut self.contrast.response);
        }
        let cells = &mut [0.0; MAX_CELLS][..grid.cells()];
        smooth_map::smooth_map(simd, grid, &self.contrast.response, cells);
        map.set_from_cells(simd, grid, cells);
    }
}

#[inline(always)]
pub fn ava<S: Simd>(simd: S, picture: &Picture<'_>, map: &mut Sink<'_>) {
    let [colors, previous] = picture.frames().map(|frame| frame.iter().copied().map(pack).collect::<Vec<_>>());
    ava::ava(simd, &colors, &previous, map.values);
}
