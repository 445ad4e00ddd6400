//! An open GPU: its pipelines, its spare staging buffers and its faults.

use crate::kernels::{Kernel, Variant};
use crate::{DeviceError, Profile};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// wgpu's default limit on a storage binding. Batches are cut into chunks that fit it.
pub const LARGEST_BINDING: usize = 128 << 20;

/// Totals since a device was opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// Bytes written to the device.
    pub uploaded: u64,
    /// Bytes read from it.
    pub read_back: u64,
    /// Kernel launches.
    pub dispatches: u64,
    /// Command buffers.
    pub submissions: u64,
    /// Buffers and pipelines made.
    pub creations: u64,
}

/// A wgpu device that reports errors as values.
pub struct Gpu {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    /// Whether the device is a host's.
    is_borrowed: bool,
    /// The first error. What follows it is only its echo.
    fault: Arc<OnceLock<String>>,
    pipelines: Mutex<HashMap<(&'static str, Variant), wgpu::ComputePipeline>>,
    spare_staging: Mutex<Vec<wgpu::Buffer>>,
    traffic: Mutex<Traffic>,
    profile: Mutex<Option<Profile>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Gpu {
    pub(crate) fn open(adapter: &wgpu::Adapter) -> Result<Self, DeviceError> {
        // Only a scene that cannot be cut into chunks ever uses more than the default limits.
        let wgpu::Limits { max_storage_buffer_binding_size, max_buffer_size, .. } = adapter.limits();
        let required_limits = wgpu::Limits { max_storage_buffer_binding_size, max_buffer_size, ..Default::default() };
        let required_features = adapter.features() & wgpu::Features::TIMESTAMP_QUERY;
        let request = wgpu::DeviceDescriptor {
            label: Some("mindseye"),
            required_limits,
            required_features,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&request))
            .map_err(|error| DeviceError::Failed(format!("{} did not open: {error}", adapter.get_info().name)))?;
        let gpu = Self::new(device, queue, false);
        let (on_error, on_loss) = (gpu.fault.clone(), gpu.fault.clone());
        gpu.device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = on_error.set(error.to_string())));
        gpu.device
            .set_device_lost_callback(move |reason, why| _ = on_loss.set(format!("it was lost ({reason:?}) {why}")));
        Ok(gpu)
    }

    pub(crate) fn new(device: wgpu::Device, queue: wgpu::Queue, is_borrowed: bool) -> Self {
        let (fault, pipelines, spare_staging, traffic, profile) = Default::default();
        Self { device, queue, is_borrowed, fault, pipelines, spare_staging, traffic, profile }
    }

    /// Runs `work` so that its errors come back as a value, even on a host's device, whose own callback must not get them.
    pub fn scoped<R>(&self, work: impl FnOnce() -> Result<R, DeviceError>) -> Result<R, DeviceError> {
        if !self.is_borrowed {
            return work();
        }
        let filters = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::OutOfMemory, wgpu::ErrorFilter::Internal];
        let (scopes, result) = (filters.map(|filter| self.device.push_error_scope(filter)), work());
        for scope in scopes.into_iter().rev() {
            pollster::block_on(scope.pop()).into_iter().for_each(|error| _ = self.fault.set(error.to_string()));
        }
        self.check().and(result)
    }

    /// Fails if anything has gone wrong on the device.
    pub fn check(&self) -> Result<(), DeviceError> {
        self.fault.get().map_or(Ok(()), |fault| Err(DeviceError::Failed(fault.clone())))
    }

    /// Starts a profile, or with `None` ends it. Gives the one that was under way.
    pub(crate) fn swap_profile(&self, profile: Option<Profile>) -> Option<Profile> {
        std::mem::replace(&mut lock(&self.profile), profile)
    }

    /// Whether kernels are to count their work.
    pub fn is_profiling(&self) -> bool {
        lock(&self.profile).is_some()
    }

    /// Adds to the profile, if one is under way.
    pub fn note(&self, add: impl FnOnce(&mut Profile)) {
        lock(&self.profile).as_mut().map(add);
    }

    pub(crate) fn traffic(&self) -> Traffic {
        *lock(&self.traffic)
    }

    pub(crate) fn count(&self, add: impl FnOnce(&mut Traffic)) {
        add(&mut lock(&self.traffic));
    }

    pub(crate) fn create_buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.count(|traffic| traffic.creations += 1);
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Pipelines are compiled on first use, so that a stage that is not used costs nothing.
    pub(crate) fn pipeline(&self, kernel: &Kernel) -> wgpu::ComputePipeline {
        let compile = || {
            self.count(|traffic| traffic.creations += 1);
            let (label, source) = (Some(kernel.name), wgpu::ShaderSource::Wgsl(kernel.source().into()));
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: None,
                module: &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
                entry_point: Some("main"),
                // Every kernel writes its workgroup memory before it reads it.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        };
        lock(&self.pipelines).entry((kernel.name, kernel.variant)).or_insert_with(compile).clone()
    }

    /// The smallest spare staging buffer that holds `bytes`, or a new one.
    pub(crate) fn staging(&self, bytes: u64) -> wgpu::Buffer {
        let mut spare = lock(&self.spare_staging);
        let fitting = (0..spare.len()).filter(|index| spare[*index].size() >= bytes);
        match fitting.min_by_key(|index| spare[*index].size()) {
            Some(index) => spare.swap_remove(index),
            None => {
                // A spare that is too small has been outgrown.
                spare.pop();
                let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
                self.create_buffer("staging", (bytes + bytes / 4).next_multiple_of(256).max(256), usage)
            }
        }
    }

    pub(crate) fn recycle(&self, staging: wgpu::Buffer) {
        lock(&self.spare_staging).push(staging);
    }
}
