//! Saliency of ready pictures and films, by the same kernels that eyes use.

mod map;
mod on_cpu;
mod on_gpu;
mod picture;
mod regions;

pub use map::SaliencyMap;
pub use picture::Picture;
pub use regions::Region;

use crate::cpu::per_thread::PerThread;
use crate::error::Error;
use crate::gpu::buffers::{Buffers, Inputs};
use crate::request::{Model, Request};
use fearless_simd::dispatch;
use mindseye_shaders::vision::CellGrid;
use mindseye_shaders::{Device, DeviceExt};
use on_cpu::Scratch;
use rayon::prelude::*;

/// Computes saliency maps and salient objects for batches of pictures.
pub struct Saliency {
    device: Device,
    cells: u32,
    scratch: PerThread<Scratch>,
    buffers: Option<(Buffers, Inputs)>,
}

impl Saliency {
    /// Saliency on a device.
    pub fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            cells: Request::DEFAULT_CELLS,
            scratch: PerThread::new(device),
            buffers: device.gpu().map(|gpu| (Buffers::new(gpu), Inputs::new(gpu))),
        }
    }

    /// Sets the side of the grid on which `contrast` works and objects are found: 16, 32 or 64 cells.
    #[must_use]
    pub fn cells(self, cells: u32) -> Self {
        Self { cells, ..self }
    }

    /// Writes one map per picture over `maps`, reusing their memory. The pictures may differ in size.
    pub fn analyse(
        &mut self,
        pictures: &[Picture<'_>],
        model: Model,
        maps: &mut Vec<SaliencyMap>,
    ) -> Result<(), Error> {
        mindseye_shaders::process::claim()?;
        let grid = CellGrid::new(self.cells)?;
        maps.resize_with(pictures.len(), SaliencyMap::default);
        for (map, picture) in maps.iter_mut().zip(pictures) {
            map.size = picture.size();
            map.values.resize(picture.pixels.len(), 0.0);
        }
        let Self { device, scratch, buffers, .. } = self;
        let analyse_on_cpu = |(picture, map): (&Picture<'_>, &mut SaliencyMap)| match model {
            Model::Contrast => {
                scratch.with(|scratch| dispatch!(device.simd(), simd => scratch.contrast(simd, grid, picture, map)))
            }
            Model::Ava => dispatch!(device.simd(), simd => on_cpu::ava(simd, picture, map)),
        };
        device.install(|| {
            match (device.gpu().zip(buffers.as_mut()), model) {
                (Some((gpu, buffers)), Model::Contrast) => on_gpu::contrast(gpu, buffers, grid, pictures, maps)?,
                (Some((gpu, buffers)), Model::Ava) => on_gpu::ava(gpu, buffers, pictures, maps)?,
                (None, _) => pictures.par_iter().zip(&mut *maps).for_each(analyse_on_cpu),
            }
            if model == Model::Ava {
                maps.par_iter_mut().for_each(|map| map.find_objects(grid));
            }
            Ok(())
        })
    }
}
