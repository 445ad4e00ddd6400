//! A flock's step in the compute shader: an invocation per bird.

use super::step::Step;
use glam::Vec3;
use mindseye_shaders::sketch::{FLOCK_GROUP, Sky};
use mindseye_shaders::{Buffer, DeviceError, Gpu, MAX_BINDING_BYTES, Submission, kernels};

/// A bird's next velocity, and a 1 that marks its loops as complete.
type Marked = [f32; 4];

pub struct Buffers {
    settings: Buffer,
    birds: Buffer,
    cells: Buffer,
    kinds: Buffer,
    velocities: Buffer,
}

impl Buffers {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            settings: Buffer::uniform(gpu, "settings"),
            birds: Buffer::storage(gpu, "birds"),
            cells: Buffer::storage(gpu, "cells"),
            kinds: Buffer::storage(gpu, "kinds"),
            velocities: Buffer::storage(gpu, "velocities"),
        }
    }

    /// The next velocities; `None` if the flock does not fit, or the driver cut a loop short.
    pub fn steer(&mut self, gpu: &Gpu, step: &Step<'_>) -> Result<Option<Vec<Vec3>>, DeviceError> {
        if size_of_val(step.birds) > MAX_BINDING_BYTES {
            return Ok(None);
        }
        let sky = Sky {
            origin: step.cells.origin.into(),
            cells: step.cells.size.into(),
            cells_per_metre: step.cells.cells_per_metre,
            seconds: step.seconds,
            birds: step.birds.len() as u32,
            two: 2,
        };
        let result_bytes = step.birds.len() * size_of::<Marked>();
        self.settings.write(gpu, &[sky])?;
        self.birds.write(gpu, step.birds)?;
        self.cells.write(gpu, step.cells.starts)?;
        self.kinds.write(gpu, step.kinds)?;
        self.velocities.reserve(gpu, result_bytes)?;

        let bindings = [&self.settings, &self.birds, &self.cells, &self.kinds, &self.velocities];
        let mut work = Submission::new(gpu, &bindings);
        work.clear(&self.velocities, result_bytes / 4);
        work.dispatch(&kernels::FLOCK, [sky.birds.div_ceil(FLOCK_GROUP), 1, 1]);
        work.read_back(&[(&self.velocities, 0..result_bytes / 4)])?.wait(gpu, |words| {
            let marked: &[Marked] = bytemuck::cast_slice(words);
            marked.iter().map(|&[x, y, z, mark]| (mark == 1.0).then_some(Vec3::new(x, y, z))).collect()
        })
    }
}
