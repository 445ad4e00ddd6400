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
use map::Sink;
use mindseye_shaders::{Device, DeviceExt};
use mindseye_types::{Spread, check};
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
        maps.resize_with(pictures.len(), SaliencyMap::default);
        let growth =
            maps.iter().zip(pictures).map(|(map, picture)| picture.pixels.len().saturating_sub(map.values().len()));
        mindseye_types::memory::check("pictures", (growth.sum::<usize>() * size_of::<f32>()) as u64)?;
        let sinks = maps.iter_mut().zip(pictures).map(|(map, picture)| map.sink(picture.size()));
        self.fill(pictures, model, sinks.collect())
    }

    /// Writes only the maps' values, one map after the other, straight into memory of your own.
    pub fn analyse_into(
        &mut self,
        pictures: &[Picture<'_>],
        model: Model,
        mut values: &mut [f32],
    ) -> Result<(), Error> {
        let pixels: usize = pictures.iter().map(|picture| picture.pixels.len()).sum();
        check::that(values.len() == pixels, "values", format_args!("are {}, for {pixels} pixels", values.len()))?;
        let sink = |picture: &Picture<'_>| {
            let values = values.split_off_mut(..picture.pixels.len()).unwrap_or_default();
            Sink { size: picture.size(), values, objects: None }
        };
        self.fill(pictures, model, pictures.iter().map(sink).collect())
    }

    fn fill(&mut self, pictures: &[Picture<'_>], model: Model, mut sinks: Vec<Sink<'_>>) -> Result<(), Error> {
        mindseye_shaders::process::claim()?;
        let grid = model.grid(self.cells)?;
        let Self { device, scratch, buffers, .. } = self;
        let simd = device.simd();
        match (device.gpu().zip(buffers.as_mut()), model) {
            (Some((gpu, buffers)), Model::Ava) => on_gpu::ava(gpu, buffers, pictures, &mut sinks)?,
            (Some((gpu, buffers)), _) => {
                device.install(|| on_gpu::contrast(gpu, simd, buffers, model, grid, pictures, &mut sinks))?
            }
            (None, _) => pictures.par_iter().zip(&mut sinks).spread(device, 1, |(picture, sink)| match model {
                Model::Ava => dispatch!(simd, simd => on_cpu::ava(simd, picture, sink)),
                _ => {
                    scratch.with(|scratch| dispatch!(simd, simd => scratch.contrast(simd, model, grid, picture, sink)))
                }
            }),
        }
        if model == Model::Ava {
            sinks.par_iter_mut().spread(device, 1, |sink| dispatch!(simd, simd => sink.find_objects(simd, grid)));
        }
        Ok(())
    }
}
