//! Saliency of ready pictures and films, by the same kernels that eyes use.

mod on_gpu;
mod regions;

pub use regions::Region;

use crate::cpu::cells::Cells;
use crate::cpu::contrast::{self, Contrast, Motion};
use crate::cpu::{PerThread, ava, smooth_map};
use crate::gpu::buffers::Buffers;
use crate::plan::NEUTRAL_WEIGHTS;
use crate::resample::{self, CELLS, SIDE};
use crate::{Error, Model};
use fearless_simd::{Simd, dispatch};
use mindseye_shaders::{Device, DeviceExt};
use mindseye_types::{Invalid, check};
use mindseye_world::layout::pack;
use rayon::prelude::*;

/// A picture in the caller's memory.
#[derive(Clone, Copy, Debug)]
pub struct Picture<'a> {
    width: usize,
    pixels: &'a [[u8; 3]],
    previous: Option<&'a [[u8; 3]]>,
}

impl<'a> Picture<'a> {
    /// The most pixels in a picture: a little above the largest phone cameras.
    pub const MOST_PIXELS: u64 = 1 << 28;
    /// The most pixels along one side.
    pub const LONGEST_SIDE: u32 = 1 << 20;

    /// Refuses a size beyond the limits. Call it before decoding a file.
    #[doc(hidden)]
    pub fn check_size(width: u32, height: u32) -> Result<(), Invalid> {
        check::between("width", width, 1, Self::LONGEST_SIDE)?;
        check::between("height", height, 1, Self::LONGEST_SIDE)?;
        check::between("width × height", u64::from(width) * u64::from(height), 1, Self::MOST_PIXELS)
    }

    /// `rgb` has three bytes a pixel, top row first.
    pub fn new(width: u32, height: u32, rgb: &'a [u8]) -> Result<Self, Invalid> {
        Self::check_size(width, height)?;
        let bytes = width as usize * height as usize * 3;
        check::that(
            rgb.len() == bytes,
            "rgb",
            format_args!("has {} bytes, but {width}×{height} takes {bytes}", rgb.len()),
        )?;
        Ok(Self { width: width as usize, pixels: rgb.as_chunks().0, previous: None })
    }

    /// The same picture as the frame of a film that follows `previous`, so that what changed counts as motion.
    pub fn after(self, previous: Picture<'a>) -> Result<Self, Invalid> {
        let ([width, height], [old_width, old_height]) = (self.size(), previous.size());
        let problem = format_args!("is {width}×{height}, but the frame before is {old_width}×{old_height}");
        check::that(self.size() == previous.size(), "size", problem)?;
        Ok(Self { previous: Some(previous.pixels), ..self })
    }

    fn size(&self) -> [usize; 2] {
        [self.width, self.pixels.len() / self.width]
    }

    /// This frame and the one before; itself twice if there is none.
    fn frames(&self) -> [&'a [[u8; 3]]; 2] {
        [self.pixels, self.previous.unwrap_or(self.pixels)]
    }
}

/// Where a picture draws the eye.
#[derive(Clone, Debug, Default)]
pub struct SaliencyMap {
    size: [usize; 2],
    values: Vec<f32>,
    objects: Vec<Region>,
}

impl SaliencyMap {
    /// The picture's width and height.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// From 0 to 1 for each pixel, top row first.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// The connected salient regions, best first.
    pub fn objects(&self) -> &[Region] {
        &self.objects
    }

    fn set_from_cells(&mut self, cells: &[f32; CELLS]) {
        resample::stretch(cells, self.size[0], &mut self.values);
        regions::find(cells, self.size, &mut self.objects);
    }

    /// Regions are found on the grid of cells, each of which takes the highest value that it covers.
    fn find_objects(&mut self) {
        let ([width, height], mut cells) = (self.size, [0.0; CELLS]);
        let covered = |cell: usize, size: usize| cell * size / SIDE..((cell + 1) * size).div_ceil(SIDE);
        for (index, cell) in cells.iter_mut().enumerate() {
            let rows = covered(index / SIDE, height).map(|y| &self.values[y * width..][covered(index % SIDE, width)]);
            *cell = rows.flatten().copied().fold(0.0, f32::max);
        }
        regions::find(&cells, self.size, &mut self.objects);
    }
}

#[derive(Default)]
struct Scratch {
    frames: [Cells<u32>; 2],
    contrast: Contrast,
}

impl Scratch {
    #[inline(always)]
    fn contrast<S: Simd>(&mut self, simd: S, picture: &Picture<'_>, map: &mut SaliencyMap) {
        let mut pooled = [0; CELLS];
        for (cells, pixels) in
            self.frames.iter_mut().zip([Some(picture.pixels), picture.previous].into_iter().flatten())
        {
            resample::pool(pixels, picture.width, |pixel| pixel, &mut pooled);
            cells.set_from_rows(simd, &pooled);
        }
        let motion = picture.previous.map_or(Motion::Still, |_| Motion::Since(&self.frames[1]));
        contrast::contrast(simd, &self.frames[0], motion, &NEUTRAL_WEIGHTS, false, &mut self.contrast);
        let mut cells = [0.0; CELLS];
        smooth_map::smooth_map(simd, &self.contrast.response, &mut cells);
        map.set_from_cells(&cells);
    }
}

/// Computes saliency maps and salient objects for batches of pictures.
pub struct Saliency {
    device: Device,
    scratch: PerThread<Scratch>,
    buffers: Option<Buffers>,
}

impl Saliency {
    /// Saliency on a device.
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), scratch: PerThread::new(device), buffers: device.gpu().map(Buffers::new) }
    }

    /// Writes one map per picture over `maps`, reusing their memory. The pictures may differ in size.
    pub fn analyse(
        &mut self,
        pictures: &[Picture<'_>],
        model: Model,
        maps: &mut Vec<SaliencyMap>,
    ) -> Result<(), Error> {
        mindseye_shaders::process::claim()?;
        maps.resize_with(pictures.len(), SaliencyMap::default);
        for (map, picture) in maps.iter_mut().zip(pictures) {
            map.size = picture.size();
            map.values.resize(picture.pixels.len(), 0.0);
        }
        let Self { device, scratch, buffers } = self;
        let on_cpu = |(picture, map): (&Picture<'_>, &mut SaliencyMap)| match model {
            Model::Contrast => {
                scratch.with(|scratch| dispatch!(device.simd(), simd => scratch.contrast(simd, picture, map)))
            }
            Model::Ava => {
                let [colors, previous] =
                    picture.frames().map(|frame| frame.iter().copied().map(pack).collect::<Vec<_>>());
                dispatch!(device.simd(), simd => ava::ava(simd, &colors, &previous, &mut map.values));
            }
        };
        device.install(|| {
            match (device.gpu().zip(buffers.as_mut()), model) {
                (Some((gpu, buffers)), Model::Contrast) => on_gpu::contrast(gpu, buffers, pictures, maps)?,
                (Some((gpu, buffers)), Model::Ava) => on_gpu::ava(gpu, buffers, pictures, maps)?,
                (None, _) => pictures.par_iter().zip(&mut *maps).for_each(on_cpu),
            }
            if model == Model::Ava {
                maps.par_iter_mut().for_each(SaliencyMap::find_objects);
            }
            Ok(())
        })
    }
}
