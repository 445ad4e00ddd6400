//! Both tiers, and the choice between them.

use crate::error::Error;
use crate::outcome::Outcome;
use crate::physics::Workers;
use crate::playouts::Playouts;
use crate::sketch::{self, Sketch};
use mindseye_shaders::{Device, DeviceExt};
use rayon::prelude::*;
use std::sync::{Mutex, OnceLock, PoisonError};

/// Threads and buffers are made on first use.
pub struct Tiers {
    pub device: Device,
    buffers: Mutex<Option<sketch::Buffers>>,
    workers: OnceLock<std::io::Result<Workers>>,
}

impl Tiers {
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), buffers: Mutex::default(), workers: OnceLock::new() }
    }

    /// Sketches what a sketch can express, and gives the rest to physics.
    pub fn play(&self, batch: &[Playouts]) -> Result<Vec<Vec<Outcome>>, Error> {
        mindseye_shaders::process::claim()?;
        let tried: Vec<Option<Sketch<'_>>> =
            self.device.install(|| batch.par_iter().map(|playouts| Sketch::new(playouts).ok()).collect());
        let is_sketched: Vec<bool> = tried.iter().map(Option::is_some).collect();
        let mut sketches = Vec::new();
        let mut rest = Vec::new();
        for (playouts, sketch) in batch.iter().zip(tried) {
            match sketch {
                Some(sketch) => sketches.push(sketch),
                None => rest.push(playouts.clone()),
            }
        }
        let mut from_physics = self.physics(&rest)?.into_iter();
        let mut from_sketches = self.sketch(&sketches)?.into_iter();
        let next = |is_sketched: bool| if is_sketched { from_sketches.next() } else { from_physics.next() };
        Ok(is_sketched.into_iter().filter_map(next).collect())
    }

    pub fn sketch(&self, sketches: &[Sketch<'_>]) -> Result<Vec<Vec<Outcome>>, Error> {
        mindseye_shaders::process::claim()?;
        let mut buffers = self.buffers.lock().unwrap_or_else(PoisonError::into_inner);
        let buffers = self.device.gpu().map(|gpu| buffers.get_or_insert_with(|| sketch::Buffers::new(gpu)));
        Ok(sketch::run(&self.device, buffers, sketches)?)
    }

    pub fn physics(&self, batch: &[Playouts]) -> Result<Vec<Vec<Outcome>>, Error> {
        mindseye_shaders::process::claim()?;
        if batch.iter().all(|playouts| playouts.count() == 0) {
            return Ok(vec![Vec::new(); batch.len()]);
        }
        let workers = self.workers.get_or_init(|| Workers::start(self.device.threads()));
        workers.as_ref().map_err(|error| Error::Worker(error.to_string()))?.run(batch)
    }
}
