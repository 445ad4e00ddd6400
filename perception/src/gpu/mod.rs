//! The GPU path: views go to the compute shaders in chunks, and the next chunk computes while the last is read.

pub mod buffers;
mod chunk;
mod layout;

use crate::looks::Canvas;
use crate::plan::{Group, Plan};
use crate::scene::Scene;
use buffers::Buffers;
use chunk::{Chunk, Launched};
use mindseye_shaders::{DeviceError, Gpu};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// Further chunks wait while this much is on its way back. Sightings alone never come near it.
const MOST_BYTES_IN_FLIGHT: usize = 256 << 20;

pub struct Eyes {
    buffers: Buffers,
    waiting: VecDeque<Chunk>,
    in_flight: VecDeque<Launched>,
    /// The eyes, by their index in the call, that the CPU path must finish.
    left_over: FxHashSet<usize>,
}

impl Eyes {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            buffers: Buffers::new(gpu),
            waiting: VecDeque::new(),
            in_flight: VecDeque::new(),
            left_over: Default::default(),
        }
    }

    pub fn submit(&mut self, gpu: &Gpu, scene: &Scene, plan: &Plan, groups: &[Group]) -> Result<(), DeviceError> {
        // A call that failed may have left work behind.
        self.waiting.clear();
        self.in_flight.clear();
        self.left_over.clear();
        self.buffers.upload(gpu, scene)?;
        for (group, Group { optics, sights }) in groups.iter().enumerate() {
            let (chunks, too_large) = layout::chunks(scene, plan, optics, sights);
            self.waiting.extend(chunks.into_iter().map(|members| Chunk { group, members }));
            self.left_over.extend(too_large.into_iter().map(|index| sights[index].index));
        }
        self.launch(gpu, scene, plan, groups)
    }

    /// Submits one group whose results stay on the device.
    #[cfg(feature = "wgpu-30")]
    pub fn deliver(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        plan: &Plan,
        group: &Group,
        to: &crate::Destinations<'_>,
    ) -> Result<(), crate::Error> {
        let (chunks, too_large) = layout::chunks(scene, plan, &group.optics, &group.sights);
        if let Some(index) = too_large.first() {
            return Err(
                crate::Invalid::new(format!("eyes[{index}]"), "has a view that is too large for one launch").into()
            );
        }
        Ok(gpu.scoped(|| {
            self.buffers.upload(gpu, scene)?;
            chunks.into_iter().try_for_each(|members| {
                Chunk { group: 0, members }.deliver(gpu, &mut self.buffers, (scene, plan, group), to)
            })
        })?)
    }

    fn launch(&mut self, gpu: &Gpu, scene: &Scene, plan: &Plan, groups: &[Group]) -> Result<(), DeviceError> {
        let mut bytes: usize = self.in_flight.iter().map(|launched| launched.readback.bytes()).sum();
        while let Some(chunk) = self.waiting.pop_front_if(|_| bytes < MOST_BYTES_IN_FLIGHT) {
            let group = &groups[chunk.group];
            let launched = chunk.launch(gpu, &mut self.buffers, scene, plan, group)?;
            bytes += launched.readback.bytes();
            self.in_flight.push_back(launched);
        }
        Ok(())
    }

    /// Fills the canvases, which are by group. Gives the eyes that the CPU path must finish.
    pub fn collect(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        plan: &Plan,
        groups: &mut [Group],
        canvases: &mut [Vec<Canvas<'_>>],
    ) -> Result<FxHashSet<usize>, DeviceError> {
        while let Some(launched) = self.in_flight.pop_front() {
            let (sights, canvases) = (&mut groups[launched.chunk.group].sights, &mut canvases[launched.chunk.group]);
            let cut_short = launched.land(gpu, plan, sights, canvases)?;
            self.left_over.extend(cut_short.into_iter().map(|index| sights[index].index));
            self.launch(gpu, scene, plan, groups)?;
        }
        Ok(std::mem::take(&mut self.left_over))
    }
}
