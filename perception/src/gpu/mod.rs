//! The GPU path: views go to the compute shaders in chunks, and the next chunk computes while the last is read.

pub mod buffers;
mod chunk;
pub mod foresight;
pub mod layout;
mod split;
mod unpack;

use crate::looks::Canvas;
use crate::pass::{CameraGroup, Pass};
use crate::scene::Scene;
use buffers::Buffers;
use chunk::Chunk;
use mindseye_shaders::{DeviceError, Gpu};
use rustc_hash::FxHashSet;
use split::{Split, split};
use std::collections::VecDeque;
use unpack::InFlight;

/// Further chunks wait while this much is on its way back. Sightings alone never come near it.
const MAX_BYTES_IN_FLIGHT: usize = 256 << 20;

/// A chunk that has not been launched.
struct Waiting {
    group: usize,
    /// Indices into the group's tasks.
    members: Vec<usize>,
}

pub struct Renderer {
    buffers: Buffers,
    waiting: VecDeque<Waiting>,
    in_flight: VecDeque<InFlight>,
    /// The eyes, by their index in the call, that the CPU path must finish.
    left_over: FxHashSet<usize>,
}

impl Renderer {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            buffers: Buffers::new(gpu),
            waiting: VecDeque::new(),
            in_flight: VecDeque::new(),
            left_over: FxHashSet::default(),
        }
    }

    pub fn submit(&mut self, gpu: &Gpu, scene: &Scene, pass: &Pass, groups: &[CameraGroup]) -> Result<(), DeviceError> {
        // A call that failed may have left work behind.
        self.waiting.clear();
        self.in_flight.clear();
        self.left_over.clear();
        self.buffers.upload(gpu, scene)?;
        for (index, group) in groups.iter().enumerate() {
            let Split { chunks, too_large } = split(scene, pass, group);
            self.waiting.extend(chunks.into_iter().map(|members| Waiting { group: index, members }));
            self.left_over.extend(too_large.into_iter().map(|member| group.tasks[member].index));
        }
        self.launch_waiting(gpu, scene, pass, groups)
    }

    /// Fills the canvases, which are by group. Gives the eyes that the CPU path must finish.
    pub fn collect(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        pass: &Pass,
        groups: &mut [CameraGroup],
        canvases: &mut [Vec<Canvas<'_>>],
    ) -> Result<FxHashSet<usize>, DeviceError> {
        while let Some(chunk) = self.in_flight.pop_front() {
            let tasks = &mut groups[chunk.group].tasks;
            let canvases = &mut canvases[chunk.group];
            let cut_short = chunk.unpack(gpu, tasks, canvases)?;
            self.left_over.extend(cut_short.into_iter().map(|member| tasks[member].index));
            self.launch_waiting(gpu, scene, pass, groups)?;
        }
        Ok(std::mem::take(&mut self.left_over))
    }

    fn launch_waiting(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        pass: &Pass,
        groups: &[CameraGroup],
    ) -> Result<(), DeviceError> {
        let mut bytes: usize = self.in_flight.iter().map(|chunk| chunk.readback.bytes()).sum();
        while bytes < MAX_BYTES_IN_FLIGHT
            && let Some(Waiting { group, members }) = self.waiting.pop_front()
        {
            let chunk = Chunk::new(scene, pass, &groups[group], &members);
            let planes = layout::wanted_planes(&pass.request, &chunk.batch);
            let readback = chunk.launch(gpu, &mut self.buffers, &planes)?;
            bytes += readback.bytes();
            let Chunk { batch, result_words, .. } = chunk;
            self.in_flight.push_back(InFlight { group, members, batch, result_words, planes, readback });
        }
        Ok(())
    }

    /// Submits one group whose results stay on the device.
    #[cfg(feature = "wgpu-30")]
    pub fn deliver(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        pass: &Pass,
        group: &CameraGroup,
        to: &crate::destinations::Destinations<'_>,
    ) -> Result<(), crate::error::Error> {
        let Split { chunks, too_large } = split(scene, pass, group);
        if let Some(index) = too_large.first() {
            let problem = "has a view that is too large for one launch";
            return Err(mindseye_types::Invalid::new(format!("eyes[{index}]"), problem).into());
        }
        gpu.scoped(|| {
            self.buffers.upload(gpu, scene)?;
            for members in chunks {
                Chunk::new(scene, pass, group, &members).deliver(gpu, &mut self.buffers, to)?;
            }
            Ok(())
        })?;
        Ok(())
    }
}
