//! Timing each dispatch on the device, while a profile is under way.

use crate::gpu::Gpu;
use std::time::Duration;

/// The timestamps before and after each dispatch of one submission, by kernel.
#[derive(Default)]
pub struct Timestamps {
    pairs: Vec<(&'static str, wgpu::QuerySet)>,
}

const PAIR_BYTES: u64 = 2 * wgpu::QUERY_SIZE as u64;

impl Timestamps {
    /// Where the next dispatch writes its times, if they are wanted.
    pub fn next(&mut self, gpu: &Gpu, kernel: &'static str) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        if !gpu.is_profiling() || !gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return None;
        }
        let pair = wgpu::QuerySetDescriptor { label: Some(kernel), ty: wgpu::QueryType::Timestamp, count: 2 };
        self.pairs.push((kernel, gpu.device.create_query_set(&pair)));
        self.pairs.last().map(|(_, query_set)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        })
    }

    pub fn bytes(&self) -> u64 {
        PAIR_BYTES * self.pairs.len() as u64
    }

    /// Copies all of them into `staging`, from a byte offset on.
    pub fn copy(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, staging: &wgpu::Buffer, offset: u64) {
        for (index, (_, pair)) in (0..).zip(&self.pairs) {
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            let resolved = gpu.create_buffer("timestamps", PAIR_BYTES, usage);
            encoder.resolve_query_set(pair, 0..2, &resolved, 0);
            encoder.copy_buffer_to_buffer(&resolved, 0, staging, offset + index * PAIR_BYTES, PAIR_BYTES);
        }
    }

    /// `bytes` are those that [`copy`](Self::copy) wrote.
    pub fn add_to_profile(&self, gpu: &Gpu, bytes: &[u8]) {
        for ((kernel, _), pair) in self.pairs.iter().zip(bytes.chunks(PAIR_BYTES as usize)) {
            let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(pair);
            let nanoseconds = end.saturating_sub(start) as f64 * f64::from(gpu.queue.get_timestamp_period());
            gpu.note(|profile| profile.add_time(kernel, Duration::from_nanos(nanoseconds as u64)));
        }
    }
}
