//! The flocks of the real world: the boid model of playouts, with neighbours from a grid.

mod in_lanes;
mod on_gpu;
mod step;

use crate::boid::{Flocking, boid_mover};
use glam::{Vec3, Vec3Swizzles};
use mindseye_shaders::sketch::{Bird, Mover};
use mindseye_shaders::{Device, DeviceError, DeviceExt};
use mindseye_types::Spread;
use mindseye_world::{Disc, Grid};
use on_gpu::Buffers;
use rayon::prelude::*;
use step::Step;

/// Copying fewer birds than this is not worth waking a thread for.
const GRAIN: usize = 4096;

/// A boid before a step.
#[derive(Clone, Copy, Debug)]
pub struct Flyer {
    /// Its centre.
    pub position: Vec3,
    /// Metres per second.
    pub velocity: Vec3,
    /// The index of its flocking.
    pub kind: usize,
    /// Where the threat is that it sees.
    pub threat: Option<Vec3>,
}

impl Flyer {
    fn bird(&self, flocking: &Flocking) -> Bird {
        Bird {
            position: self.position.into(),
            kind: self.kind as u32,
            velocity: self.velocity.into(),
            reach: flocking.neighbour_radius.max(flocking.separation_radius),
            threat: self.threat.map_or([0.0; 4], |threat| threat.extend(1.0).into()),
        }
    }
}

/// Steers many boids. It keeps nothing but scratch memory.
pub struct Flock {
    device: Device,
    discs: Vec<Disc>,
    grid: Grid,
    /// In the grid's order.
    birds: Vec<Bird>,
    buffers: Option<Buffers>,
    /// The steps that the GPU had no room for or left unfinished, and that were done on the CPU.
    pub finished_on_cpu: u64,
}

impl Flock {
    /// A smaller flock is done on the CPU, in less time than a GPU takes to answer.
    pub const MIN_ON_GPU: usize = 256;

    /// Buffers are made on first use.
    pub fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            discs: Vec::new(),
            grid: Grid::default(),
            birds: Vec::new(),
            buffers: None,
            finished_on_cpu: 0,
        }
    }

    /// Gives each flyer its next velocity.
    pub fn steer(&mut self, kinds: &[Flocking], flyers: &mut [Flyer], seconds: f32) -> Result<(), DeviceError> {
        let disc = |flyer: &Flyer| Disc { centre: flyer.position.xz(), radius: 0.0, world: 0 };
        flyers.par_iter().map(disc).spread_into(&self.device, GRAIN, &mut self.discs);
        self.grid.rebuild_on(&self.device, &self.discs);
        let Some(cells) = self.grid.cells() else { return Ok(()) };
        let in_order = self.grid.order().par_iter().map(|index| &flyers[*index as usize]);
        in_order.map(|flyer| flyer.bird(&kinds[flyer.kind])).spread_into(&self.device, GRAIN, &mut self.birds);
        let kinds: Vec<Mover> = kinds.iter().map(boid_mover).collect();
        let step = Step { grid: &self.grid, cells, birds: &self.birds, kinds: &kinds, seconds };

        let mut velocities = None;
        if flyers.len() >= Self::MIN_ON_GPU {
            let Self { device, buffers, .. } = self;
            let tried =
                device.try_gpu(|gpu| buffers.get_or_insert_with(|| Buffers::new(gpu)).steer(device, gpu, &step))?;
            if let Some(from_gpu) = tried {
                self.finished_on_cpu += u64::from(from_gpu.is_none());
                velocities = from_gpu;
            }
        }
        let velocities = velocities.unwrap_or_else(|| in_lanes::steer(&self.device, &step));
        let slots = flyers.par_iter_mut().zip(self.grid.slots());
        slots.spread(&self.device, GRAIN, |(flyer, slot)| flyer.velocity = velocities[*slot as usize]);
        Ok(())
    }
}
