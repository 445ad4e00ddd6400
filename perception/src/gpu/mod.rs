//! The GPU path. Views go to the compute shaders in chunks, each of which fills the device's buffers once.
//!
//! The workers pack, record and unpack the chunks. Several go in one *flight*, which is one submission and one wait, and the
//! next flight computes while the last is read.

mod assets;
pub mod buffers;
mod chunk;
pub mod foresight;
mod frames;
pub mod layout;
pub mod network;
mod split;
mod unpack;

use crate::history::HistoryMap;
use crate::looks::Canvases;
use crate::pass::{CameraGroup, Pass};
use crate::scene::Scene;
use buffers::Buffers;
use chunk::{Chunk, HostBuffers, Launch};
use frames::Frames;
use mindseye_shaders::{Device, DeviceError, Gpu, Piece, Readback, Work, wgpu};
use mindseye_types::Spread;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use split::{READBACK_BYTES, split};
use std::collections::VecDeque;
use std::ops::Range;

/// Further flights wait while this much is on its way back. Sightings alone never come near it.
const MAX_BYTES_IN_FLIGHT: usize = 256 << 20;
/// Packing fewer views than this is not worth waking a thread for.
const VIEWS_PER_THREAD: usize = 1024;

struct Flight {
    chunks: Range<usize>,
    readback: Readback,
}

/// How many of `chunks` are worth a thread, if they have these views in all.
fn grain(chunks: usize, views: usize) -> usize {
    (VIEWS_PER_THREAD * chunks / views.max(1)).max(1)
}

pub struct Renderer {
    device: Device,
    buffers: Buffers,
    pub frames: Frames,
    chunks: Vec<Chunk>,
    /// How many of them have been launched.
    launched: usize,
    in_flight: VecDeque<Flight>,
    /// The eyes, by their index in the call, that the CPU path must finish.
    left_over: FxHashSet<usize>,
}

impl Renderer {
    pub fn new(device: &Device, gpu: &Gpu) -> Self {
        Self {
            device: device.clone(),
            buffers: Buffers::new(gpu),
            frames: Frames::default(),
            chunks: Vec::new(),
            launched: 0,
            in_flight: VecDeque::new(),
            left_over: FxHashSet::default(),
        }
    }

    /// Cuts the groups into chunks, and lays out their inputs.
    fn pack(&mut self, gpu: &Gpu, scene: &Scene, pass: &Pass, groups: &[CameraGroup], reads_back: bool) {
        // A call that failed may have left work behind.
        self.launched = 0;
        self.in_flight.clear();
        self.left_over.clear();
        let mut cuts = Vec::new();
        for (index, group) in groups.iter().enumerate() {
            let split = split(scene, pass, group, reads_back, gpu.allowance(Work::Views));
            cuts.extend(split.cuts.into_iter().map(|cut| (index, cut)));
            self.left_over.extend(split.too_large.into_iter().map(|task| group.eyes[task]));
        }
        let grain = grain(cuts.len(), cuts.iter().map(|(_, cut)| cut.tasks.len()).sum());
        self.chunks.resize_with(cuts.len(), Chunk::default);
        let all = self.chunks.par_iter_mut().zip(cuts);
        all.spread(&self.device, grain, |(chunk, (group, cut))| chunk.pack(scene, pass, groups, group, cut));
    }

    /// Frames for `ava` that are among the `histories` move to the device.
    pub fn submit(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        pass: &Pass,
        groups: &[CameraGroup],
        histories: &mut HistoryMap,
    ) -> Result<(), DeviceError> {
        self.pack(gpu, scene, pass, groups, true);
        for chunk in self.chunks.iter_mut().filter(|_| pass.request.keeps_frames()) {
            let keys = chunk.members.iter().map(|member| groups[chunk.group].tasks[member.task].key);
            let from_host = |key| histories.get_mut(&key).map(|it| std::mem::take(&mut it.frame)).unwrap_or_default();
            chunk.frames = self.frames.locate(gpu, keys, layout::pixels(&chunk.batch), from_host)?;
        }
        self.buffers.upload(&self.device, gpu, scene, groups)?;
        self.launch_waiting(gpu)
    }

    /// Fills the canvases, which are by group. Gives the eyes that the CPU path must finish, whose frames it moves back
    /// among the `histories`.
    pub fn collect(
        &mut self,
        gpu: &Gpu,
        pass: &Pass,
        groups: &[CameraGroup],
        canvases: &mut [Canvases<'_>],
        histories: &mut HistoryMap,
    ) -> Result<FxHashSet<usize>, DeviceError> {
        while let Some(Flight { chunks, readback }) = self.in_flight.pop_front() {
            let chunks = &self.chunks[chunks];
            let unpack = |words: &[&[u32]]| unpack::unpack(&self.device, gpu, pass, groups, chunks, words, canvases);
            self.left_over.extend(readback.wait_for_all(gpu, unpack)??);
            self.launch_waiting(gpu)?;
        }
        if pass.request.keeps_frames() && !self.left_over.is_empty() {
            let tasks = groups.iter().flat_map(|group| &group.tasks);
            let keys: FxHashSet<_> = tasks.filter(|it| self.left_over.contains(&it.index)).map(|it| it.key).collect();
            for (key, frame) in self.frames.read(gpu, |key| keys.contains(key))? {
                histories.entry(key).or_default().frame = frame;
            }
            self.frames.forget_all(|key| keys.contains(key));
        }
        Ok(std::mem::take(&mut self.left_over))
    }

    /// Uploads what has changed in the scene, and gives the buffer of its poses.
    pub fn poses(&mut self, gpu: &Gpu, scene: &Scene, groups: &[CameraGroup]) -> Result<wgpu::Buffer, DeviceError> {
        self.buffers.upload(&self.device, gpu, scene, groups)?;
        Ok(self.buffers.poses().raw().clone())
    }

    fn launch_waiting(&mut self, gpu: &Gpu) -> Result<(), DeviceError> {
        let mut bytes: usize = self.in_flight.iter().map(|flight| flight.readback.bytes()).sum();
        while bytes < MAX_BYTES_IN_FLIGHT && self.launched < self.chunks.len() {
            let flight = self.launch(gpu, None)?;
            bytes += flight.readback.bytes();
            self.in_flight.push_back(flight);
        }
        Ok(())
    }

    /// Submits as many of the next chunks as one flight takes.
    fn launch(&mut self, gpu: &Gpu, destinations: Option<HostBuffers<'_>>) -> Result<Flight, DeviceError> {
        let waiting = &mut self.chunks[self.launched..];
        let readback_bytes = |chunk: &Chunk| if destinations.is_some() { 0 } else { chunk.readback_bytes() as u64 };
        let by_work = Piece::within(gpu.allowance(Work::Views), waiting.iter().map(|chunk| chunk.operations));
        let by_bytes = Piece::within(READBACK_BYTES as u64, waiting[..by_work.items].iter().map(readback_bytes));
        let taken = &mut waiting[..by_bytes.items];
        taken.iter().try_for_each(|chunk| chunk.reserve(gpu, &mut self.buffers))?;

        let unplaced = std::mem::take(&mut self.buffers.unplaced);
        let launch = Launch { gpu, buffers: &self.buffers, frames: &self.frames, destinations };
        let grain = grain(taken.len(), taken.iter().map(|chunk| chunk.views.len()).sum());
        let record = |(index, chunk): (usize, &mut Chunk)| {
            gpu.scoped(|| chunk.record(&launch, if index == 0 { unplaced } else { 0 }))
        };
        let mut recordings = Vec::new();
        taken.par_iter_mut().enumerate().map(record).spread_into(&self.device, grain, &mut recordings);
        let readback = Readback::submit(gpu, recordings.into_iter().collect::<Result<_, _>>()?)?;
        let chunks = self.launched..self.launched + taken.len();
        self.launched = chunks.end;
        Ok(Flight { chunks, readback })
    }

    /// Submits one group whose results stay on the device.
    #[cfg(feature = "wgpu-30")]
    pub fn deliver(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        pass: &Pass,
        groups: &[CameraGroup],
        to: &crate::destinations::Destinations<'_>,
    ) -> Result<(), crate::error::Error> {
        self.pack(gpu, scene, pass, groups, false);
        if let Some(index) = self.left_over.iter().min() {
            let problem = "has a view that is too large for one launch";
            return Err(mindseye_types::Invalid::new(format!("eyes[{index}]"), problem).into());
        }
        gpu.scoped(|| {
            self.buffers.upload(&self.device, gpu, scene, groups)?;
            while self.launched < self.chunks.len() {
                self.launch(gpu, Some([to.color, to.depth, to.id, to.sightings]))?;
            }
            Ok(())
        })?;
        Ok(())
    }
}
