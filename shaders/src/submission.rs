//! One submission: dispatches, then copies of their results to the host.

use crate::buffer::Buffer;
use crate::error::DeviceError;
use crate::gpu::Gpu;
use crate::kernels::Kernel;
use crate::pacing::Work;
use crate::timestamps::Timestamps;
use std::ops::{Range, RangeTo};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Buffers are addressed in words of 32 bits, as the kernels see them.
fn in_bytes(words: usize) -> u64 {
    (words * size_of::<u32>()) as u64
}

/// Commands that run in the order in which they are recorded.
pub struct Submission<'a> {
    gpu: &'a Gpu,
    /// By binding number.
    buffers: &'a [&'a Buffer],
    /// Dispatches that follow each other share a pass, since each pass costs the host a command buffer.
    pass: Option<wgpu::ComputePass<'static>>,
    encoder: wgpu::CommandEncoder,
    timestamps: Timestamps,
    declared: Option<(Work, u64)>,
}

impl<'a> Submission<'a> {
    /// `buffers` has every buffer of a family of kernels, in the order of their binding numbers.
    pub fn new(gpu: &'a Gpu, buffers: &'a [&'a Buffer]) -> Self {
        Self {
            gpu,
            buffers,
            timestamps: Timestamps::default(),
            declared: None,
            pass: None,
            encoder: gpu.device.create_command_encoder(&Default::default()),
        }
    }

    /// Says what its dispatches come to, so that the device learns its [allowance](Gpu::allowance) from it.
    pub fn declare(&mut self, work: Work, operations: u64) {
        self.declared = Some((work, operations));
    }

    /// Zeroes the first `words` of a buffer.
    pub fn clear(&mut self, buffer: &Buffer, words: usize) {
        self.pass = None;
        self.encoder.clear_buffer(&buffer.raw, 0, Some(in_bytes(words)));
    }

    /// Launches a grid of workgroups.
    pub fn dispatch(&mut self, kernel: &Kernel, [x, y, z]: [u32; 3]) {
        let pipeline = self.gpu.pipeline_to_dispatch(kernel);
        let entry = |binding: &u32| wgpu::BindGroupEntry {
            binding: *binding,
            resource: self.buffers[*binding as usize].raw.as_entire_binding(),
        };
        let group = self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(kernel.name),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &kernel.bindings.iter().map(entry).collect::<Vec<_>>(),
        });
        let timestamp_writes = self.timestamps.next(self.gpu, kernel.name);
        if timestamp_writes.is_some() {
            self.pass = None;
        }
        let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
        let pass = self.pass.get_or_insert_with(|| self.encoder.begin_compute_pass(&descriptor).forget_lifetime());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(x, y, z);
        self.gpu.count(|traffic| traffic.dispatches += 1);
    }

    /// Copies a range of words to a host's buffer, from the word `to` on.
    pub fn copy(&mut self, buffer: &Buffer, words: Range<usize>, destination: &wgpu::Buffer, to: usize) {
        self.pass = None;
        self.encoder.copy_buffer_to_buffer(
            &buffer.raw,
            in_bytes(words.start),
            destination,
            in_bytes(to),
            in_bytes(words.len()),
        );
    }

    /// Submits the commands without waiting for them.
    pub fn submit(self) -> Result<(), DeviceError> {
        let gpu = self.gpu;
        Readback::submit(gpu, vec![self.record(None)]).map(drop)
    }

    /// Submits the commands and waits for them, so that the next piece of a long job is cut by what this one took.
    pub fn finish(self) -> Result<(), DeviceError> {
        let gpu = self.gpu;
        self.read_back(&[])?.wait(gpu, |_| ())
    }

    /// Submits the commands, followed by copies of ranges of words, which will be read back end to end.
    pub fn read_back(self, parts: &[(&Buffer, Range<usize>)]) -> Result<Readback, DeviceError> {
        let gpu = self.gpu;
        Readback::submit(gpu, vec![self.record(Some(parts))])
    }

    /// Ends the commands, to be [submitted](Readback::submit) with others. `parts` are as for [`read_back`](Self::read_back).
    pub fn record(mut self, parts: Option<&[(&Buffer, Range<usize>)]>) -> Recording {
        self.pass = None;
        let staging = parts.map(|parts| {
            let bytes = parts.iter().map(|(_, words)| in_bytes(words.len())).sum();
            let buffer = self.gpu.staging(bytes + self.timestamps.bytes());
            self.timestamps.copy(self.gpu, &mut self.encoder, &buffer, bytes);
            let mut offset = 0;
            for (source, words) in parts.iter().filter(|(_, words)| !words.is_empty()) {
                let size = in_bytes(words.len());
                self.encoder.copy_buffer_to_buffer(&source.raw, in_bytes(words.start), &buffer, offset, size);
                offset += size;
            }
            self.gpu.count(|traffic| traffic.read_back += bytes);
            Staging { buffer, bytes, timestamps: self.timestamps }
        });
        if let Some((work, operations)) = self.declared {
            self.gpu.time(&self.encoder, work, operations);
        }
        Recording { commands: self.encoder.finish(), staging }
    }
}

/// Commands that are ready to be submitted. Recording is most of a launch's cost, and any thread can do it.
pub struct Recording {
    commands: wgpu::CommandBuffer,
    staging: Option<Staging>,
}

/// Where one recording's results arrive.
struct Staging {
    buffer: wgpu::Buffer,
    bytes: u64,
    /// They follow the results.
    timestamps: Timestamps,
}

impl Staging {
    /// The part of the buffer that is mapped, which cannot be empty.
    fn mapped(&self) -> RangeTo<u64> {
        ..(self.bytes + self.timestamps.bytes()).max(wgpu::MAP_ALIGNMENT)
    }
}

/// Results on their way to the host.
pub struct Readback {
    stagings: Vec<Staging>,
    submission: wgpu::SubmissionIndex,
    /// It gets a message for each staging buffer.
    mapped: crossbeam_channel::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Readback {
    /// Submits some recordings as one. They run in their order.
    pub fn submit(gpu: &Gpu, recordings: Vec<Recording>) -> Result<Self, DeviceError> {
        gpu.count(|traffic| traffic.submissions += 1);
        gpu.check()?;
        let mut commands = Vec::new();
        let mut stagings = Vec::new();
        for recording in recordings {
            commands.push(recording.commands);
            stagings.extend(recording.staging);
        }
        let submission = guarded(gpu, || gpu.queue.submit(commands))?;
        let (sender, mapped) = crossbeam_channel::bounded(stagings.len());
        for staging in &stagings {
            let sender = sender.clone();
            staging.buffer.map_async(wgpu::MapMode::Read, staging.mapped(), move |result| _ = sender.send(result));
        }
        Ok(Self { stagings, submission, mapped })
    }

    /// How much staging memory it holds.
    pub fn bytes(&self) -> usize {
        self.stagings.iter().map(|staging| staging.bytes as usize).sum()
    }

    /// Waits for the results of its one recording, and lends them to `read`.
    pub fn wait<R>(self, gpu: &Gpu, read: impl FnOnce(&[u32]) -> R) -> Result<R, DeviceError> {
        self.wait_for_all(gpu, |results| read(results[0]))
    }

    /// Waits for the results of each recording, and lends them to `read`.
    pub fn wait_for_all<R>(self, gpu: &Gpu, read: impl FnOnce(&[&[u32]]) -> R) -> Result<R, DeviceError> {
        let wait = wgpu::PollType::Wait { submission_index: Some(self.submission), timeout: None };
        guarded(gpu, || gpu.device.poll(wait))?.map_err(|error| gpu.blame(error))?;
        gpu.check()?;
        for _ in &self.stagings {
            // Another thread's poll may be the one that runs the callback, so this can block for a moment.
            self.mapped.recv().map_err(|error| gpu.blame(error))?.map_err(|error| gpu.blame(error))?;
        }
        let views = self.stagings.iter().map(|staging| staging.buffer.get_mapped_range(staging.mapped()));
        let views = views.collect::<Result<Vec<_>, _>>().map_err(|error| gpu.blame(error))?;
        let mut all = Vec::new();
        for (staging, view) in self.stagings.iter().zip(&views) {
            let (results, times) = view.split_at(staging.bytes as usize);
            staging.timestamps.add_to_profile(gpu, times);
            all.push(bytemuck::cast_slice(results));
        }
        let result = read(&all);
        drop(views);
        for staging in self.stagings {
            staging.buffer.unmap();
            gpu.recycle(staging.buffer);
        }
        Ok(result)
    }
}

/// wgpu panics when a device fails during a poll or a submission; that is no bug of the caller's.
fn guarded<R>(gpu: &Gpu, call: impl FnOnce() -> R) -> Result<R, DeviceError> {
    catch_unwind(AssertUnwindSafe(call)).map_err(|_| gpu.blame("it stopped answering"))
}
