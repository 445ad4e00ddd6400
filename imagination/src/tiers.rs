//! Both tiers, and the choice between them.

use crate::error::Error;
use crate::physics::Workers;
use crate::played::Played;
use crate::sketch::{self, Buffers, Sketch};
use crate::trial::Trial;
use mindseye_shaders::{Device, DeviceError, DeviceExt, Gpu};
use mindseye_types::Spread;
use rayon::prelude::*;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// Less work than this is done before a worker would have woken, in nanoseconds.
const WORTH_A_THREAD: usize = 100_000;
/// The same for a GPU's answer.
const WORTH_A_GPU: usize = 500_000;
/// Fewer playouts than this leave most of a large card idle.
const PLAYOUTS_PER_SHARE: usize = 32_768;

/// What plays an image out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Tier {
    /// A sketch if that can express it, and otherwise physics.
    #[default]
    Auto,
    /// Compute shaders, or SIMD lanes.
    Sketch,
    /// Rapier.
    Physics,
}

/// Where work goes.
#[derive(Clone, Copy)]
pub struct Route {
    pub tier: Tier,
    /// Whether sketches go to the device's GPU, if it has one.
    pub uses_gpu: bool,
}

impl From<Tier> for Route {
    fn from(tier: Tier) -> Self {
        Self { tier, uses_gpu: true }
    }
}

/// Threads and buffers are made on first use.
pub struct Tiers {
    pub device: Device,
    /// Those that no thread is using.
    spare_buffers: Mutex<Vec<Buffers>>,
    workers: OnceLock<Result<Workers, Error>>,
}

impl Tiers {
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), spare_buffers: Mutex::default(), workers: OnceLock::new() }
    }

    /// Under `auto`, little work stays on the CPU.
    pub fn quickest_route(&self, tier: Tier, sketching_time: usize) -> Route {
        Route { tier, uses_gpu: !self.device.is_auto() || sketching_time / self.device.threads() > WORTH_A_GPU }
    }

    /// Gives what `read` makes of each trial's index and its playouts.
    ///
    /// Packing and unpacking take a host longer than a card takes to play. So a large batch is cut into shares, each of
    /// which one worker sees through.
    pub fn play<R: Send>(
        &self,
        trials: &[Trial<'_>],
        route: Route,
        read: impl Fn(usize, Played) -> R + Sync,
    ) -> Result<Vec<R>, Error> {
        mindseye_shaders::process::claim()?;
        let playouts: usize = trials.iter().map(Trial::count).sum();
        mindseye_types::memory::check("playouts", trials.iter().map(Played::bytes).sum())?;
        let shares = if route.tier == Tier::Physics { 1 } else { (playouts / PLAYOUTS_PER_SHARE).max(1) };
        let per_share = trials.len().div_ceil(shares.min(self.device.threads())).max(1);
        let play = |(share, trials)| -> Result<Vec<R>, Error> {
            let played = self.play_share(trials, route)?.into_par_iter().enumerate();
            let mut results = Vec::new();
            let read = |(index, played)| read(share * per_share + index, played);
            played.map(read).spread_into(&self.device, 64, &mut results);
            Ok(results)
        };
        let mut by_share = Vec::new();
        trials.par_chunks(per_share).enumerate().map(play).spread_into(&self.device, 1, &mut by_share);
        Ok(by_share.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }

    fn play_share(&self, trials: &[Trial<'_>], route: Route) -> Result<Vec<Played>, Error> {
        if route.tier == Tier::Physics {
            return self.physics(trials);
        }
        let is_small = trials.iter().map(Trial::sketching_time).sum::<usize>() < WORTH_A_THREAD;
        let mut tried = Vec::new();
        let grain = if is_small { trials.len().max(1) } else { 1 };
        trials.par_iter().map(Sketch::new).spread_into(&self.device, grain, &mut tried);

        let mut sketches = Vec::new();
        let mut rest = Vec::new();
        let mut is_sketched = Vec::new();
        for (trial, sketch) in trials.iter().zip(tried) {
            is_sketched.push(sketch.is_ok());
            match sketch {
                Ok(sketch) => sketches.push(sketch),
                Err(reason) if route.tier == Tier::Sketch => return Err(reason.into()),
                Err(_) => rest.push(*trial),
            }
        }
        let mut from_physics = self.physics(&rest)?.into_iter();
        let mut from_sketches = self.sketch(&sketches, route, is_small)?.into_iter();
        let next = |is_sketched: bool| if is_sketched { from_sketches.next() } else { from_physics.next() };
        Ok(is_sketched.into_iter().filter_map(next).collect())
    }

    /// `None` if the work is for the CPU.
    pub fn on_gpu<R>(
        &self,
        route: Route,
        work: impl FnOnce(&Gpu, &mut Buffers) -> Result<R, DeviceError>,
    ) -> Result<Option<R>, DeviceError> {
        if !route.uses_gpu {
            return Ok(None);
        }
        self.device.try_gpu(|gpu| {
            let spare = self.spare_buffers().pop();
            let mut buffers = spare.unwrap_or_else(|| Buffers::new(gpu));
            let result = work(gpu, &mut buffers);
            self.spare_buffers().push(buffers);
            result
        })
    }

    fn spare_buffers(&self) -> MutexGuard<'_, Vec<Buffers>> {
        self.spare_buffers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The lanes take what the GPU does not.
    fn sketch(&self, sketches: &[Sketch<'_>], route: Route, is_small: bool) -> Result<Vec<Played>, Error> {
        let from_gpu = self.on_gpu(route, |gpu, buffers| sketch::play_on_gpu(gpu, buffers, sketches))?;
        let from_gpu = from_gpu.unwrap_or_else(|| sketches.iter().map(|_| None).collect());
        let play = |(sketch, played): (&Sketch<'_>, Option<Played>)| {
            played.unwrap_or_else(|| sketch::play_in_lanes(&self.device, sketch, is_small))
        };
        Ok(if is_small {
            sketches.iter().zip(from_gpu).map(play).collect()
        } else {
            self.device.install(|| sketches.par_iter().zip(from_gpu).map(play).collect())
        })
    }

    fn physics(&self, trials: &[Trial<'_>]) -> Result<Vec<Played>, Error> {
        if trials.is_empty() {
            return Ok(Vec::new());
        }
        let workers = self.workers.get_or_init(|| Workers::start(self.device.threads()));
        workers.as_ref().map_err(Error::clone)?.run(trials)
    }
}
