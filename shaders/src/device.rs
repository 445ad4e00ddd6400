//! Choosing where work runs.

use crate::{Gpu, Profile, Traffic};
use fearless_simd::Level;
use mindseye_types::{Invalid, check};
use std::fmt;
use std::sync::{Arc, OnceLock};

/// Which path does the heavy work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// A hardware GPU if there is one, or else the CPU path.
    #[default]
    Auto,
    /// The compute shaders, on any adapter, even a software one.
    Gpu,
    /// SIMD on threads.
    Cpu,
}

impl fmt::Display for Backend {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Auto => "auto",
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
        })
    }
}

/// The newest instructions that the CPU path may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SimdLimit {
    /// The best that the processor has.
    #[default]
    Best,
    /// Nothing newer than AVX2.
    Avx2,
    /// Only what every processor of the target has.
    Baseline,
}

/// How to open a [`Device`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DeviceOptions {
    /// The path to use.
    pub backend: Backend,
    /// A part of the adapter's name, in any case. With it, `Auto` means `Gpu`.
    pub adapter: Option<String>,
    /// The number of worker threads; one per core if absent.
    pub threads: Option<usize>,
    /// A cap on SIMD instructions.
    pub simd: SimdLimit,
}

/// Why a device could not be opened, or stopped working.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DeviceError {
    /// An option has a value that cannot be used.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// There is no adapter at all.
    #[error("no GPU adapter was found; install a Vulkan, Metal or DirectX 12 driver, or use the `cpu` backend")]
    NoAdapter,
    /// The process was forked from one that had used Mindseye.
    #[error(
        "this process was forked from one that had used Mindseye, whose threads and GPU do not survive that; start it with `spawn`"
    )]
    Forked,
    /// The device refused work, ran out of memory or was lost.
    #[error("the device failed: {0}")]
    Failed(String),
    /// Data that must be on the device all at once does not fit.
    #[error("{what} need {bytes} bytes on the device, which binds at most {limit}; use the `cpu` backend")]
    #[non_exhaustive]
    TooLarge {
        /// The data.
        what: &'static str,
        /// Its size.
        bytes: u64,
        /// The device's limit.
        limit: u64,
    },
}

/// A graphics adapter of this machine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Adapter {
    /// As the driver gives it.
    pub name: String,
    /// Vulkan, Metal or DirectX 12.
    pub api: String,
    /// The driver's name and version.
    pub driver: String,
    /// False for a software driver.
    pub hardware: bool,
}

impl Adapter {
    fn describe(adapter: &wgpu::Adapter) -> Self {
        Self::from_info(adapter.get_info())
    }

    fn from_info(info: wgpu::AdapterInfo) -> Self {
        Self {
            name: info.name,
            api: format!("{:?}", info.backend),
            driver: format!("{} {}", info.driver, info.driver_info).trim().into(),
            hardware: info.device_type != wgpu::DeviceType::Cpu,
        }
    }
}

/// All adapters, the most capable first.
pub fn adapters() -> Vec<Adapter> {
    enumerate().iter().map(Adapter::describe).collect()
}

fn enumerate() -> Vec<wgpu::Adapter> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    });
    adapters
}

fn choose(options: &DeviceOptions) -> Result<Option<wgpu::Adapter>, DeviceError> {
    match (options.backend, &options.adapter) {
        (Backend::Cpu, None) => Ok(None),
        (Backend::Cpu, Some(_)) => Err(Invalid::new("adapter", "does not apply to the `cpu` backend").into()),
        (Backend::Auto, None) => Ok(enumerate().into_iter().find(|adapter| Adapter::describe(adapter).hardware)),
        (Backend::Gpu, None) => enumerate().into_iter().next().map(Some).ok_or(DeviceError::NoAdapter),
        (_, Some(wanted)) => {
            let mut all = enumerate();
            let names: Vec<String> = all.iter().map(|adapter| adapter.get_info().name).collect();
            let found = names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase()));
            found.map(|index| Some(all.swap_remove(index))).ok_or_else(|| {
                let known = check::suggestion(wanted, names.iter().map(String::as_str));
                Invalid::new("adapter", format!("is `{wanted}`, which no adapter is called; {known}")).into()
            })
        }
    }
}

/// Worker threads, and a GPU if one was chosen. Clones share them.
#[derive(Clone)]
pub struct Device(Arc<Shared>, Option<Arc<OnceLock<DeviceError>>>);

struct Shared {
    pool: rayon::ThreadPool,
    simd: Level,
    gpu: Option<(Gpu, Adapter)>,
}

impl Device {
    /// Opens a backend with its default options.
    pub fn new(backend: Backend) -> Result<Self, DeviceError> {
        Self::open(&DeviceOptions { backend, ..DeviceOptions::default() })
    }

    /// Opens a device.
    pub fn open(options: &DeviceOptions) -> Result<Self, DeviceError> {
        crate::process::claim()?;
        let open = |adapter| Gpu::open(&adapter).map(|gpu| (gpu, Adapter::describe(&adapter)));
        Self::with_gpu(options, choose(options)?.map(open).transpose()?)
    }

    /// Works on a host's own device, which needs wgpu's default limits. Its callbacks for errors and for loss stay as they are:
    /// perception's errors are caught in scopes. `backend` and `adapter` of the options are not used.
    #[cfg(feature = "wgpu-30")]
    pub fn on_wgpu(device: &wgpu::Device, queue: &wgpu::Queue, options: &DeviceOptions) -> Result<Self, DeviceError> {
        crate::process::claim()?;
        Self::with_gpu(
            options,
            Some((Gpu::new(device.clone(), queue.clone(), true), Adapter::from_info(device.adapter_info()))),
        )
    }

    fn with_gpu(options: &DeviceOptions, gpu: Option<(Gpu, Adapter)>) -> Result<Self, DeviceError> {
        let threads = options.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        check::between("threads", threads, 1, 1024)?;
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(threads).thread_name(|n| format!("mindseye-{n}")).build();
        let pool = pool.map_err(|error| DeviceError::Failed(format!("worker threads did not start: {error}")))?;
        Ok(Self(Arc::new(Shared { pool, simd: simd_level(options.simd), gpu }), None))
    }

    /// `Gpu` or `Cpu`: what `Auto` turned out to be.
    pub fn backend(&self) -> Backend {
        if self.0.gpu.is_some() { Backend::Gpu } else { Backend::Cpu }
    }

    /// The adapter in use, if any.
    pub fn adapter(&self) -> Option<&Adapter> {
        self.0.gpu.as_ref().map(|(_, adapter)| adapter)
    }

    /// The number of worker threads.
    pub fn threads(&self) -> usize {
        self.0.pool.current_num_threads()
    }

    /// What has gone to and from the GPU so far; all zero on the CPU path.
    pub fn traffic(&self) -> Traffic {
        self.gpu().map(Gpu::traffic).unwrap_or_default()
    }

    /// Counts and times what the GPU does during `work`, which slows it. The CPU path gives no profile.
    #[doc(hidden)]
    pub fn profile<R>(&self, work: impl FnOnce() -> R) -> (R, Option<Profile>) {
        self.gpu().map(|gpu| gpu.swap_profile(Some(Profile::default())));
        (work(), self.gpu().and_then(|gpu| gpu.swap_profile(None)))
    }

    /// Runs `work` where rayon's parallel iterators use this device's threads.
    #[doc(hidden)]
    pub fn install<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        self.0.pool.install(work)
    }

    /// A handle whose work goes on on the CPU once the GPU has failed, so that a tick is never left half done.
    /// [`failure`](Self::failure) then has the error.
    #[doc(hidden)]
    pub fn with_rescue(&self) -> Self {
        Self(self.0.clone(), Some(Arc::default()))
    }

    #[doc(hidden)]
    pub fn failure(&self) -> Option<&DeviceError> {
        self.1.as_ref()?.get()
    }

    /// Gives `None` if the work is for the CPU: there is no GPU, or it has failed and this handle has a rescue.
    #[doc(hidden)]
    pub fn try_gpu<R>(&self, work: impl FnOnce(&Gpu) -> Result<R, DeviceError>) -> Result<Option<R>, DeviceError> {
        let Some(gpu) = self.gpu().filter(|_| self.failure().is_none()) else { return Ok(None) };
        match (gpu.check().and_then(|()| gpu.scoped(|| work(gpu))), &self.1) {
            (Err(error), Some(failure)) => {
                _ = failure.set(error);
                Ok(None)
            }
            (result, _) => result.map(Some),
        }
    }

    /// Destroys the GPU's device as a driver's reset would, for tests.
    #[doc(hidden)]
    pub fn lose(&self) {
        self.gpu().into_iter().for_each(|gpu| gpu.device.destroy());
    }

    #[doc(hidden)]
    pub fn simd(&self) -> Level {
        self.0.simd
    }

    #[doc(hidden)]
    pub fn gpu(&self) -> Option<&Gpu> {
        self.0.gpu.as_ref().map(|(gpu, _)| gpu)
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
        let threads = format!("{} thread{}", self.threads(), if self.threads() == 1 { "" } else { "s" });
        match self.adapter() {
            Some(Adapter { name, api, hardware, .. }) => {
                write!(out, "gpu ({name}, {api}{}, {threads})", if *hardware { "" } else { ", in software" })
            }
            None => {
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
