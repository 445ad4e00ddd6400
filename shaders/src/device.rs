//! Where work runs: worker threads, and perhaps a GPU.

use crate::adapter::{self, Adapter};
use crate::error::DeviceError;
use crate::gpu::{Gpu, Traffic};
use crate::options::{Backend, DeviceOptions, SimdLimit};
use crate::process;
use crate::profile::Profile;
use fearless_simd::Level;
use mindseye_types::check;
use std::fmt;
use std::sync::{Arc, OnceLock};

const MAX_THREADS: usize = 1024;

/// Worker threads, and a GPU if one was chosen. Clones share them.
#[derive(Clone)]
pub struct Device {
    shared: Arc<Shared>,
    /// Where a handle with a rescue keeps the GPU's failure.
    rescue: Option<Arc<OnceLock<DeviceError>>>,
}

struct Shared {
    pool: rayon::ThreadPool,
    simd: Level,
    gpu: Option<Gpu>,
}

impl Device {
    /// Opens a backend with its default options.
    pub fn new(backend: Backend) -> Result<Self, DeviceError> {
        Self::open(&DeviceOptions { backend, ..DeviceOptions::default() })
    }

    /// Opens a device.
    pub fn open(options: &DeviceOptions) -> Result<Self, DeviceError> {
        process::claim()?;
        let gpu = match adapter::choose(options)? {
            Some(adapter) => Some(Gpu::open(&adapter)?),
            None => None,
        };
        Self::start(options, gpu)
    }

    /// Works on a host's own device, which needs wgpu's default limits. Its callbacks for errors and for loss stay as they are:
    /// perception's errors are caught in scopes. `backend` and `adapter` of the options are not used.
    #[cfg(feature = "wgpu-30")]
    pub fn on_wgpu(device: &wgpu::Device, queue: &wgpu::Queue, options: &DeviceOptions) -> Result<Self, DeviceError> {
        process::claim()?;
        Self::start(options, Some(Gpu::borrowed(device.clone(), queue.clone())))
    }

    /// Starts the worker threads.
    fn start(options: &DeviceOptions, gpu: Option<Gpu>) -> Result<Self, DeviceError> {
        let threads = options.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        check::between("threads", threads, 1, MAX_THREADS)?;
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .thread_name(|index| format!("mindseye-{index}"))
            .build()
            .map_err(|error| DeviceError::Failed(format!("worker threads did not start: {error}")))?;
        let simd = simd_level(options.simd);
        Ok(Self { shared: Arc::new(Shared { pool, simd, gpu }), rescue: None })
    }

    /// `Gpu` or `Cpu`: what `Auto` turned out to be.
    pub fn backend(&self) -> Backend {
        if self.gpu().is_some() { Backend::Gpu } else { Backend::Cpu }
    }

    /// The adapter in use, if any.
    pub fn adapter(&self) -> Option<&Adapter> {
        self.gpu().map(|gpu| &gpu.adapter)
    }

    /// The number of worker threads.
    pub fn threads(&self) -> usize {
        self.shared.pool.current_num_threads()
    }

    /// What has gone to and from the GPU so far; all zero on the CPU path.
    pub fn traffic(&self) -> Traffic {
        self.gpu().map(Gpu::traffic).unwrap_or_default()
    }
}

/// How Mindseye's own crates put a [`Device`] to work. The public crates do not export it, so it is no part of their API.
pub trait DeviceExt {
    /// The instructions that the CPU path uses.
    fn simd(&self) -> Level;

    /// The GPU, if one was chosen, even after it has failed.
    fn gpu(&self) -> Option<&Gpu>;

    /// Runs `work` where rayon's parallel iterators use this device's threads.
    fn install<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R;

    /// Gives `None` if the work is for the CPU: there is no GPU, or it has failed and this handle has a rescue.
    fn try_gpu<R>(&self, work: impl FnOnce(&Gpu) -> Result<R, DeviceError>) -> Result<Option<R>, DeviceError>;

    /// A handle whose work goes on on the CPU once the GPU has failed, so that a tick is never left half done.
    fn with_rescue(&self) -> Self;

    /// Why this handle's work went over to the CPU, if it has a rescue and has needed it.
    fn failure(&self) -> Option<&DeviceError>;

    /// Counts and times what the GPU does during `work`, which slows it. The CPU path gives no profile.
    fn profile<R>(&self, work: impl FnOnce() -> R) -> (R, Option<Profile>);

    /// Destroys the GPU's device as a driver's reset would, for tests.
    fn lose(&self);
}

impl DeviceExt for Device {
    fn simd(&self) -> Level {
        self.shared.simd
    }

    fn gpu(&self) -> Option<&Gpu> {
        self.shared.gpu.as_ref()
    }

    fn install<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        self.shared.pool.install(work)
    }

    fn try_gpu<R>(&self, work: impl FnOnce(&Gpu) -> Result<R, DeviceError>) -> Result<Option<R>, DeviceError> {
        let Some(gpu) = self.gpu() else { return Ok(None) };
        if self.failure().is_some() {
            return Ok(None);
        }
        let result = gpu.check().and_then(|()| gpu.scoped(|| work(gpu)));
        match (result, &self.rescue) {
            (Ok(value), _) => Ok(Some(value)),
            (Err(error), None) => Err(error),
            (Err(error), Some(failure)) => {
                _ = failure.set(error);
                Ok(None)
            }
        }
    }

    fn with_rescue(&self) -> Self {
        Self { shared: self.shared.clone(), rescue: Some(Arc::default()) }
    }

    fn failure(&self) -> Option<&DeviceError> {
        self.rescue.as_ref()?.get()
    }

    fn profile<R>(&self, work: impl FnOnce() -> R) -> (R, Option<Profile>) {
        let Some(gpu) = self.gpu() else { return (work(), None) };
        gpu.start_profile();
        let result = work();
        (result, gpu.end_profile())
    }

    fn lose(&self) {
        if let Some(gpu) = self.gpu() {
            gpu.device.destroy();
        }
    }
}

fn simd_level(limit: SimdLimit) -> Level {
    let best = Level::new();
    match limit {
        SimdLimit::Baseline => Level::baseline(),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        SimdLimit::Avx2 => best.as_avx2().map_or(best, Level::Avx2),
        _ => best,
    }
}

impl fmt::Display for Device {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.threads() == 1 { "" } else { "s" };
        let threads = format!("{} thread{plural}", self.threads());
        match self.adapter() {
            Some(Adapter { name, api, hardware, .. }) => {
                let in_software = if *hardware { "" } else { ", in software" };
                write!(out, "gpu ({name}, {api}{in_software}, {threads})")
            }
            None => {
                // A level prints as `Avx2(…)`.
                let level = format!("{:?}", self.simd()).to_uppercase();
                write!(out, "cpu ({}, {threads})", level.split('(').next().unwrap_or_default())
            }
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
