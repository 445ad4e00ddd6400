//! What a GPU's work costs, counted on request.

use crate::Gpu;
use std::time::Duration;

/// What [`Device::profile`](crate::Device::profile) found.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// Each kernel's time on the device, in the order of first use. Empty where the adapter has no timestamps.
    pub stages: Vec<(&'static str, Duration)>,
    /// The views that were rendered, their pixels, and the device memory that they took.
    pub views: u64,
    /// See `views`.
    pub pixels: u64,
    /// See `views`.
    pub view_bytes: u64,
    /// How often a pixel's ray was intersected with a shape.
    pub shape_tests: u64,
}

/// The timestamps before and after each dispatch of one submission.
#[derive(Default)]
pub(crate) struct Stamps(Vec<(&'static str, wgpu::QuerySet)>);

const PAIR_BYTES: u64 = 16;

impl Stamps {
    /// Where the next dispatch writes its times, if they are wanted.
    pub fn next(&mut self, gpu: &Gpu, kernel: &'static str) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        if !gpu.is_profiling() || !gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return None;
        }
        let pair = wgpu::QuerySetDescriptor { label: Some(kernel), ty: wgpu::QueryType::Timestamp, count: 2 };
        self.0.push((kernel, gpu.device.create_query_set(&pair)));
        self.0.last().map(|(_, query_set)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        })
    }

    pub fn bytes(&self) -> u64 {
        PAIR_BYTES * self.0.len() as u64
    }

    pub fn copy(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, staging: &wgpu::Buffer, offset: u64) {
        for (index, (_, pair)) in (0..).zip(&self.0) {
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            let resolved = gpu.create_buffer("timestamps", PAIR_BYTES, usage);
            encoder.resolve_query_set(pair, 0..2, &resolved, 0);
            encoder.copy_buffer_to_buffer(&resolved, 0, staging, offset + index * PAIR_BYTES, PAIR_BYTES);
        }
    }

    /// `bytes` are those that [`copy`](Self::copy) wrote.
    pub fn add_to_profile(&self, gpu: &Gpu, bytes: &[u8]) {
        for ((kernel, _), pair) in self.0.iter().zip(bytes.chunks(PAIR_BYTES as usize)) {
            let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(pair);
            let nanoseconds = end.saturating_sub(start) as f64 * f64::from(gpu.queue.get_timestamp_period());
            let time = Duration::from_nanos(nanoseconds as u64);
            gpu.note(|Profile { stages, .. }| match stages.iter_mut().find(|(name, _)| name == kernel) {
                Some((_, total)) => *total += time,
                None => stages.push((kernel, time)),
            });
        }
    }
}
