//! Device buffers that grow when they must and are otherwise reused.

use crate::error::DeviceError;
use crate::gpu::{Gpu, SIZE_STEP, with_headroom};
use bytemuck::Pod;
use wgpu::BufferUsages as Usage;

/// A buffer for one binding.
pub struct Buffer {
    what: &'static str,
    usage: Usage,
    pub(crate) raw: wgpu::Buffer,
}

/// Enough for one element of any array, since a binding cannot be empty.
const MIN_BYTES: u64 = 1024;

impl Buffer {
    /// A storage buffer. `what` is a plural that names its contents in errors.
    pub fn storage(gpu: &Gpu, what: &'static str) -> Self {
        Self::storage_for(gpu, what, Usage::empty())
    }

    /// A storage buffer that has a further use.
    pub fn storage_for(gpu: &Gpu, what: &'static str, usage: Usage) -> Self {
        Self::new(gpu, what, usage | Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST)
    }

    /// A uniform buffer.
    pub fn uniform(gpu: &Gpu, what: &'static str) -> Self {
        Self::new(gpu, what, Usage::UNIFORM | Usage::COPY_DST)
    }

    fn new(gpu: &Gpu, what: &'static str, usage: Usage) -> Self {
        Self { what, usage, raw: gpu.create_buffer(what, MIN_BYTES, usage) }
    }

    /// The buffer as wgpu knows it, until it next grows.
    pub fn raw(&self) -> &wgpu::Buffer {
        &self.raw
    }

    /// Makes room for `bytes`. Gives true if that took a new buffer, which has lost the old contents.
    pub fn reserve(&mut self, gpu: &Gpu, bytes: usize) -> Result<bool, DeviceError> {
        let bytes = bytes as u64;
        if bytes <= self.raw.size() {
            return Ok(false);
        }
        let limits = gpu.device.limits();
        let limit = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) & !(SIZE_STEP - 1);
        if bytes > limit {
            return Err(DeviceError::TooLarge { what: self.what, bytes, limit });
        }
        self.raw = gpu.create_buffer(self.what, with_headroom(bytes).min(limit), self.usage);
        gpu.check()?;
        Ok(true)
    }

    /// Replaces the contents, as of the next submission.
    pub fn write<T: Pod>(&mut self, gpu: &Gpu, items: &[T]) -> Result<(), DeviceError> {
        self.reserve(gpu, size_of_val(items))?;
        self.write_at(gpu, 0, items);
        Ok(())
    }

    /// Overwrites a part that has been reserved, from a byte offset on.
    pub fn write_at<T: Pod>(&self, gpu: &Gpu, offset: usize, items: &[T]) {
        if !items.is_empty() {
            gpu.count(|traffic| traffic.uploaded += size_of_val(items) as u64);
            gpu.queue.write_buffer(&self.raw, offset as u64, bytemuck::cast_slice(items));
        }
    }
}
