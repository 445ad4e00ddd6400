//! Where work runs: worker threads, and perhaps a GPU.

use crate::adapter::{self, Adapter, Choice};
use crate::error::DeviceError;
use crate::fallback::Fallbacks;
use crate::gpu::{Gpu, Traffic};
use crate::kernels::Kernel;
use crate::options::{Backend, DeviceOptions, SimdLimit};
use crate::process;
use crate::profile::Profile;
use crate::warm_up::warm_up;
use fearless_simd::Level;
use mindseye_types::{IS_UNOPTIMISED, check};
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
    pool: Arc<rayon::ThreadPool>,
    simd: Level,
    gpu: Option<Gpu>,
    notify: fn(&str),
    /// Present if the backend is `auto`.
    fallbacks: Option<Fallbacks>,
    /// What `auto` went on to when this GPU failed to prepare kernels.
    successor: OnceLock<Device>,
}

impl Device {
    /// Opens a backend with its default options.
    pub fn new(backend: Backend) -> Result<Self, DeviceError> {
        Self::open(&DeviceOptions { backend, ..DeviceOptions::default() })
    }

    /// Opens a device.
    pub fn open(options: &DeviceOptions) -> Result<Self, DeviceError> {
        process::claim()?;
        Self::open_choice(options, adapter::choose(options)?)
    }

    fn open_choice(options: &DeviceOptions, choice: Choice) -> Result<Self, DeviceError> {
        match choice {
            Choice::Cpu => Self::start(options, None, None),
            Choice::Only(adapter) => Self::start(options, Some(Gpu::open(&adapter)?), None),
            Choice::FirstOf(untried) => {
                let mut fallbacks = Fallbacks { untried, notify: options.notify() };
                Self::start(options, fallbacks.open_next(), Some(fallbacks))
            }
        }
    }

    /// Works on a host's own device, which needs wgpu's default limits. Its callbacks for errors and for loss stay as they are:
    /// perception's errors are caught in scopes. `backend` and `adapter` of the options are not used.
    #[cfg(feature = "wgpu-30")]
    pub fn on_wgpu(device: &wgpu::Device, queue: &wgpu::Queue, options: &DeviceOptions) -> Result<Self, DeviceError> {
        process::claim()?;
        Self::start(options, Some(Gpu::borrowed(device.clone(), queue.clone())), None)
    }

    /// Starts the worker threads.
    fn start(options: &DeviceOptions, gpu: Option<Gpu>, fallbacks: Option<Fallbacks>) -> Result<Self, DeviceError> {
        let threads = options.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        check::between("threads", threads, 1, MAX_THREADS)?;
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(if IS_UNOPTIMISED { 64 << 20 } else { 2 << 20 })
            .thread_name(|index| format!("mindseye-{index}"))
            .build()
            .map_err(|error| DeviceError::Failed(format!("worker threads did not start: {error}")))?;
        let shared = Shared {
            pool: Arc::new(pool),
            simd: simd_level(options.simd),
            gpu,
            notify: options.notify(),
            fallbacks,
            successor: OnceLock::new(),
        };
        Ok(Self { shared: Arc::new(shared), rescue: None })
    }

    /// The same threads, with the next of `fallbacks` that works.
    fn go_on(&self, mut fallbacks: Fallbacks) -> Self {
        let shared = Shared {
            pool: self.shared.pool.clone(),
            gpu: fallbacks.open_next(),
            fallbacks: Some(fallbacks),
            successor: OnceLock::new(),
            ..*self.shared
        };
        Self { shared: Arc::new(shared), rescue: None }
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

    /// Whether the backend was left to us to choose.
    fn is_auto(&self) -> bool;

    /// Runs `work` where rayon's parallel iterators use this device's threads.
    fn install<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R;

    /// A device that has compiled and run these kernels: this one, or under `auto` the first after it that can.
    fn prepared_for(&self, kernels: &[Kernel]) -> Result<Device, DeviceError>;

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

impl mindseye_types::Workers for Device {
    fn pool(&self) -> Option<&rayon::ThreadPool> {
        Some(&self.shared.pool)
    }
}

impl DeviceExt for Device {
    fn simd(&self) -> Level {
        self.shared.simd
    }

    fn gpu(&self) -> Option<&Gpu> {
        self.shared.gpu.as_ref()
    }

    fn is_auto(&self) -> bool {
        self.shared.fallbacks.is_some()
    }

    fn install<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        self.shared.pool.install(work)
    }

    fn prepared_for(&self, kernels: &[Kernel]) -> Result<Device, DeviceError> {
        process::claim()?;
        let Some(gpu) = self.gpu() else { return Ok(self.clone()) };
        let Err(error) = warm_up(gpu, kernels, self.shared.notify) else { return Ok(self.clone()) };
        let Some(fallbacks) = &self.shared.fallbacks else { return Err(error) };
        let successor = self.shared.successor.get_or_init(|| {
            fallbacks.pass_over(&gpu.adapter, &error);
            self.go_on(fallbacks.clone())
        });
        successor.prepared_for(kernels)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels;
    use std::cell::RefCell;

    thread_local!(static NOTICES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

    /// `auto`, on a machine that has this one's adapter twice.
    fn auto_with_two_adapters() -> Device {
        let options = DeviceOptions {
            on_notice: Some(|notice| NOTICES.with_borrow_mut(|notices| notices.push(notice.into()))),
            ..DeviceOptions::default()
        };
        let adapters = [0, 1].map(|_| adapter::enumerate().remove(0));
        Device::open_choice(&options, Choice::FirstOf(adapters.into())).unwrap()
    }

    fn passed_over() -> Vec<String> {
        NOTICES.take().into_iter().filter(|notice| notice.starts_with("`auto` passes over")).collect()
    }

    /// wgpu refuses it, since one of its buffers is not bound.
    fn refused_kernel() -> Kernel {
        let mut kernel = kernels::FLOCK;
        kernel.bindings = &[0];
        kernel
    }

    #[test]
    fn auto_goes_on_to_the_next_adapter_once_and_says_so() {
        let first = auto_with_two_adapters();
        assert_eq!((first.backend(), passed_over()), (Backend::Gpu, vec![]));
        first.lose();
        for expected_notices in [1, 0] {
            let second = first.prepared_for(&[kernels::FLOCK]).unwrap();
            assert!(second.gpu().unwrap().check().is_ok());
            assert_eq!(second.gpu().unwrap().dispatches_of(&kernels::FLOCK), 1);
            let notices = passed_over();
            assert_eq!(notices.len(), expected_notices);
            assert!(notices.iter().all(|notice| !notice.contains("the CPU") && notice.contains("the device failed")));
        }
    }

    #[test]
    fn auto_ends_on_the_cpu_if_no_adapter_takes_a_kernel() {
        let device = auto_with_two_adapters().prepared_for(&[kernels::AVA, refused_kernel()]).unwrap();
        assert_eq!(device.backend(), Backend::Cpu);
        let notices = passed_over();
        assert!(notices.len() == 2 && notices[1].contains("goes on to the CPU"), "{notices:?}");
        assert!(notices.iter().all(|notice| notice.contains("sketch/flock")), "{notices:?}");
    }

    #[test]
    fn the_gpu_backend_fails_where_auto_would_go_on() {
        let device = Device::new(Backend::Gpu).unwrap();
        assert!(matches!(device.prepared_for(&[refused_kernel()]), Err(DeviceError::Failed(_))));
    }

    #[test]
    fn every_stage_can_be_prepared_and_is_so_only_once() {
        let device = Device::new(Backend::Gpu).unwrap();
        let stages: Vec<Kernel> = kernels::ALL.iter().map(|kernel| **kernel).collect();
        device.prepared_for(&stages).unwrap();
        let traffic = device.traffic();
        assert_eq!(traffic.dispatches, stages.len() as u64);
        assert_eq!(device.prepared_for(&stages).unwrap().traffic(), traffic);
    }
}
