//! An open GPU: its pipelines, its spare staging buffers and its faults.

use crate::adapter::Adapter;
use crate::error::DeviceError;
use crate::kernels::{Kernel, Variant};
use crate::pacing::{Pacer, Work};
use crate::profile::Profile;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

/// wgpu's default limit on a storage binding. Batches are cut into chunks that fit it.
pub const MAX_BINDING_BYTES: usize = 128 << 20;

/// Buffers' sizes are multiples of this many bytes.
pub(crate) const SIZE_STEP: u64 = 256;

/// The size of a new buffer for `bytes`. A quarter more spares a load that grows slowly from a new buffer each tick.
pub(crate) fn with_headroom(bytes: u64) -> u64 {
    (bytes + bytes / 4).next_multiple_of(SIZE_STEP)
}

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
    pub(crate) adapter: Adapter,
    /// Whether the device is a host's.
    is_borrowed: bool,
    /// The first error. What follows it is only its echo.
    fault: Arc<OnceLock<String>>,
    pipelines: Mutex<HashMap<(&'static str, Variant), Pipeline>>,
    spare_staging: Mutex<Vec<wgpu::Buffer>>,
    pacers: Arc<Mutex<HashMap<Work, Pacer>>>,
    /// Stands in for what the pacers learn.
    fixed_allowance: Mutex<Option<u64>>,
    traffic: Mutex<Traffic>,
    profile: Mutex<Option<Profile>>,
}

/// One variant of a kernel, compiled.
#[derive(Default)]
struct Pipeline {
    raw: Arc<OnceLock<wgpu::ComputePipeline>>,
    dispatches: u64,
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
        let gpu = Self::new(device, queue, adapter.get_info());
        let fault = gpu.fault.clone();
        gpu.device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = fault.set(error.to_string())));
        let fault = gpu.fault.clone();
        gpu.device
            .set_device_lost_callback(move |reason, why| _ = fault.set(format!("it was lost ({reason:?}) {why}")));
        Ok(gpu)
    }

    /// A host's device, whose callbacks are left as they are.
    #[cfg(feature = "wgpu-30")]
    pub(crate) fn borrowed(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let info = device.adapter_info();
        Self { is_borrowed: true, ..Self::new(device, queue, info) }
    }

    fn new(device: wgpu::Device, queue: wgpu::Queue, info: wgpu::AdapterInfo) -> Self {
        Self {
            device,
            queue,
            adapter: Adapter::from_info(info),
            is_borrowed: false,
            fault: Arc::default(),
            pipelines: Mutex::default(),
            spare_staging: Mutex::default(),
            pacers: Arc::default(),
            fixed_allowance: Mutex::default(),
            traffic: Mutex::default(),
            profile: Mutex::default(),
        }
    }

    /// For the renderer, which records commands of its own.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// See [`device`](Self::device).
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// Runs `work` so that its errors come back as a value, even on a host's device, whose own callback must not get them.
    pub fn scoped<R>(&self, work: impl FnOnce() -> Result<R, DeviceError>) -> Result<R, DeviceError> {
        if !self.is_borrowed {
            return work();
        }
        let filters = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::OutOfMemory, wgpu::ErrorFilter::Internal];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = work();
        for scope in scopes.into_iter().rev() {
            if let Some(error) = pollster::block_on(scope.pop()) {
                _ = self.fault.set(error.to_string());
            }
        }
        self.check().and(result)
    }

    /// Fails if anything has gone wrong on the device.
    pub fn check(&self) -> Result<(), DeviceError> {
        match self.fault.get() {
            Some(fault) => Err(DeviceError::Failed(fault.clone())),
            None => Ok(()),
        }
    }

    /// The first fault if there is one, since that is the cause; or else `symptom`.
    pub(crate) fn blame(&self, symptom: impl ToString) -> DeviceError {
        DeviceError::Failed(self.fault.get().cloned().unwrap_or_else(|| symptom.to_string()))
    }

    /// The operations of one kind that the next submission may have. It must [declare](crate::Submission::declare) them.
    pub fn allowance(&self, work: Work) -> u64 {
        // No watchdog resets a software driver. There, short submissions of views would only cost the host time.
        let unbounded = (work == Work::Views && !self.adapter.hardware).then_some(u64::MAX);
        let fixed = lock(&self.fixed_allowance).or(unbounded);
        fixed.unwrap_or_else(|| lock(&self.pacers).entry(work).or_default().allowance())
    }

    /// Makes the cuts of all work independent of time, for tests.
    pub fn fix_allowance(&self, operations: u64) {
        *lock(&self.fixed_allowance) = Some(operations);
    }

    /// Times the commands of an encoder that is about to be submitted.
    pub(crate) fn time(&self, encoder: &wgpu::CommandEncoder, work: Work, operations: u64) {
        let pacers = self.pacers.clone();
        let stretch = lock(&pacers).entry(work).or_default().submitted(operations, Instant::now());
        encoder
            .on_submitted_work_done(move || lock(&pacers).entry(work).or_default().finished(stretch, Instant::now()));
    }

    pub(crate) fn start_profile(&self) {
        *lock(&self.profile) = Some(Profile::default());
    }

    pub(crate) fn end_profile(&self) -> Option<Profile> {
        lock(&self.profile).take()
    }

    /// Whether kernels are to count their work.
    pub fn is_profiling(&self) -> bool {
        lock(&self.profile).is_some()
    }

    /// Adds to the profile, if one is under way.
    pub fn note(&self, add: impl FnOnce(&mut Profile)) {
        if let Some(profile) = lock(&self.profile).as_mut() {
            add(profile);
        }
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

    /// How often this variant of a kernel has been dispatched.
    pub fn dispatches_of(&self, kernel: &Kernel) -> u64 {
        lock(&self.pipelines).get(&(kernel.name, kernel.variant)).map_or(0, |pipeline| pipeline.dispatches)
    }

    /// Counts a dispatch, and gives its pipeline. One that was not prepared is compiled now.
    pub(crate) fn pipeline_to_dispatch(&self, kernel: &Kernel) -> wgpu::ComputePipeline {
        let pipeline = {
            let mut pipelines = lock(&self.pipelines);
            let pipeline = pipelines.entry((kernel.name, kernel.variant)).or_default();
            pipeline.dispatches += 1;
            pipeline.raw.clone()
        };
        // Outside the lock, so that other kernels need not wait.
        pipeline.get_or_init(|| self.compile(kernel)).clone()
    }

    fn compile(&self, kernel: &Kernel) -> wgpu::ComputePipeline {
        self.count(|traffic| traffic.creations += 1);
        let label = Some(kernel.name);
        let source = wgpu::ShaderSource::Wgsl(kernel.source().into());
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module: &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
            entry_point: Some("main"),
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: kernel.needs_zeroed_memory(),
                ..Default::default()
            },
            cache: None,
        })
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
                self.create_buffer("staging", with_headroom(bytes).max(SIZE_STEP), usage)
            }
        }
    }

    pub(crate) fn recycle(&self, staging: wgpu::Buffer) {
        lock(&self.spare_staging).push(staging);
    }
}
