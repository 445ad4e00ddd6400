//! The buffers of the vision kernels, and the scene's copy on the device.

use super::assets::Assets;
use crate::pass::CameraGroup;
use crate::scene::{Paged, Scene};
use crate::weights::WEIGHTS;
use bytemuck::Pod;
use mindseye_shaders::{Buffer, Device, DeviceError, Gpu};
use mindseye_types::Spread;
use rayon::prelude::*;

/// The device's copy of a column of the scene.
struct Mirror {
    buffer: Buffer,
    /// That of the column when it was last copied.
    revision: u64,
}

impl Mirror {
    fn new(gpu: &Gpu, what: &'static str) -> Self {
        Self { buffer: Buffer::storage(gpu, what), revision: 0 }
    }

    /// Lists the writes that bring it up to date.
    fn sync<'a, T: Pod + Send>(
        &'a mut self,
        gpu: &Gpu,
        column: &'a Paged<T>,
        writes: &mut Vec<Write<'a>>,
    ) -> Result<(), DeviceError> {
        if self.buffer.reserve(gpu, size_of_val(&column[..]))? {
            self.revision = 0;
        }
        let buffer = &self.buffer;
        for items in column.changed_since(std::mem::replace(&mut self.revision, column.revision())) {
            let offsets = (items.start * size_of::<T>()..).step_by(MAX_WRITE_BYTES);
            let pieces = bytemuck::cast_slice(&column[items]).chunks(MAX_WRITE_BYTES);
            writes.extend(offsets.zip(pieces).map(|(offset, bytes)| Write { buffer, offset, bytes }));
        }
        Ok(())
    }
}

/// Longer writes are shared among the workers.
const MAX_WRITE_BYTES: usize = 256 << 10;

struct Write<'a> {
    buffer: &'a Buffer,
    offset: usize,
    bytes: &'a [u8],
}

/// What one launch is told. Each chunk has its own, so that all can be written at once.
pub struct Inputs {
    pub batch: Buffer,
    pub views: Buffer,
    pub spans: Buffer,
    pub probes: Buffer,
}

impl Inputs {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            batch: Buffer::uniform(gpu, "settings"),
            views: Buffer::storage(gpu, "views"),
            spans: Buffer::storage(gpu, "spans"),
            probes: Buffer::storage(gpu, "probes"),
        }
    }
}

/// Named as in `wgsl/vision/common.wgsl`. All chunks use the same ones in turn.
pub struct Buffers {
    records: Mirror,
    poses: Mirror,
    twists: Mirror,
    order: Mirror,
    assets: Assets,
    weights: Buffer,
    pub projections: Buffer,
    pub candidates: Buffer,
    pub tables: Buffer,
    pub planes: Buffer,
    pub results: Buffer,
    /// The records that `place` must run over before the next look.
    pub unplaced: usize,
}

impl Buffers {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            records: Mirror::new(gpu, "the entities"),
            poses: Mirror::new(gpu, "the entities' poses"),
            twists: Mirror::new(gpu, "the entities' velocities"),
            order: Mirror::new(gpu, "the grid's slots"),
            assets: Assets::new(gpu),
            weights: Buffer::storage(gpu, "the network's weights"),
            projections: Buffer::storage(gpu, "projections"),
            candidates: Buffer::storage(gpu, "candidates"),
            tables: Buffer::storage(gpu, "tables"),
            planes: Buffer::storage(gpu, "pixels"),
            results: Buffer::storage(gpu, "results"),
            unplaced: 0,
        }
    }

    pub fn poses(&self) -> &Buffer {
        &self.poses.buffer
    }

    /// Sends those of `learned`, the first time.
    pub fn upload_weights(&mut self, gpu: &Gpu) -> Result<(), DeviceError> {
        if self.weights.reserve(gpu, size_of_val(&WEIGHTS[..]))? {
            self.weights.write_at(gpu, 0, &WEIGHTS);
        }
        Ok(())
    }

    /// In the order of their binding numbers.
    pub fn with<'a>(&'a self, inputs: &'a Inputs) -> [&'a Buffer; 15] {
        [
            &inputs.batch,
            &self.records.buffer,
            &self.order.buffer,
            &self.assets.buffer,
            &inputs.views,
            &inputs.spans,
            &inputs.probes,
            &self.projections,
            &self.candidates,
            &self.tables,
            &self.planes,
            &self.results,
            &self.poses.buffer,
            &self.twists.buffer,
            &self.weights,
        ]
    }

    /// Sends what has changed in the scene.
    pub fn upload(
        &mut self,
        device: &Device,
        gpu: &Gpu,
        scene: &Scene,
        groups: &[CameraGroup],
    ) -> Result<(), DeviceError> {
        let mut writes = Vec::new();
        self.records.sync(gpu, &scene.records, &mut writes)?;
        self.poses.sync(gpu, &scene.poses, &mut writes)?;
        self.twists.sync(gpu, &scene.twists, &mut writes)?;
        if !writes.is_empty() {
            self.unplaced = scene.records.len();
        }
        self.order.sync(gpu, &scene.index.order, &mut writes)?;
        let bytes: usize = writes.iter().map(|write| write.bytes.len()).sum();
        let grain = (MAX_WRITE_BYTES / 4 * writes.len()).div_ceil(bytes.max(1)).max(1);
        writes.into_par_iter().spread(device, grain, |Write { buffer, offset, bytes }| {
            // The device keeps the fault, for the check below.
            _ = gpu.scoped(|| {
                buffer.write_at(gpu, offset, bytes);
                Ok(())
            });
        });
        self.assets.upload(gpu, scene, groups)?;
        gpu.check()
    }
}
