//! A flock's step in the compute shader: an invocation per bird.

use super::step::Step;
use glam::{Vec3, Vec3Swizzles};
use mindseye_shaders::sketch::{Bird, COMPANY_BYTES, FLOCK_GROUP, NEIGHBOURS_PER_ROUND, Sky};
use mindseye_shaders::{
    Buffer, Device, DeviceError, DeviceExt, Gpu, MAX_BINDING_BYTES, Piece, Submission, Work, kernels,
};
use mindseye_world::Cells;
use rayon::prelude::*;

/// The kernel's instructions for a bird by itself, and for each of its neighbours.
const BIRD_OPERATIONS: u64 = 300;
const NEIGHBOUR_OPERATIONS: u64 = 45;

/// A bird's next velocity, and a 1 that marks its loops as complete.
type Marked = [f32; 4];

pub struct Buffers {
    settings: Buffer,
    birds: Buffer,
    cells: Buffer,
    kinds: Buffer,
    velocities: Buffer,
    companies: Buffer,
    /// For each workgroup, the most neighbours that one of its birds has. The others wait for that one.
    crowding: Vec<u32>,
}

impl Buffers {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            settings: Buffer::uniform(gpu, "settings"),
            birds: Buffer::storage(gpu, "birds"),
            cells: Buffer::storage(gpu, "cells"),
            kinds: Buffer::storage(gpu, "kinds"),
            velocities: Buffer::storage(gpu, "velocities"),
            companies: Buffer::storage(gpu, "sums over neighbours"),
            crowding: Vec::new(),
        }
    }

    /// The next velocities; `None` if the flock does not fit, or the driver cut a loop short.
    pub fn steer(&mut self, device: &Device, gpu: &Gpu, step: &Step<'_>) -> Result<Option<Vec<Vec3>>, DeviceError> {
        if size_of_val(step.birds) > MAX_BINDING_BYTES {
            return Ok(None);
        }
        self.upload(device, gpu, step)?;
        let mut sky = Sky {
            origin: step.cells.origin.into(),
            cells: step.cells.size.into(),
            cells_per_metre: step.cells.cells_per_metre,
            seconds: step.seconds,
            birds: step.birds.len() as u32,
            two: 2,
            first_bird: 0,
            round: 0,
        };
        let last_round = self.last_round();
        let result_words = step.birds.len() * size_of::<Marked>() / 4;
        loop {
            let waiting = &self.crowding[(sky.first_bird / FLOCK_GROUP) as usize..];
            let estimates = waiting.iter().map(|neighbours| operations(*neighbours, sky.round));
            let piece = Piece::within(gpu.allowance(Work::Flocks), estimates);
            self.settings.write(gpu, &[sky])?;
            let bindings = [&self.settings, &self.birds, &self.cells, &self.kinds, &self.velocities, &self.companies];
            let mut submission = Submission::new(gpu, &bindings);
            if sky.first_bird == 0 && sky.round == 0 {
                submission.clear(&self.velocities, result_words);
            }
            submission.declare(Work::Flocks, piece.operations);
            submission.dispatch(&kernels::FLOCK, [piece.items as u32, 1, 1]);
            if piece.items < waiting.len() {
                sky.first_bird += piece.items as u32 * FLOCK_GROUP;
            } else if sky.round < last_round {
                sky.first_bird = 0;
                sky.round += 1;
            } else {
                return submission.read_back(&[(&self.velocities, 0..result_words)])?.wait(gpu, |words| {
                    let marked: &[Marked] = bytemuck::cast_slice(words);
                    marked.iter().map(|&[x, y, z, mark]| (mark == 1.0).then_some(Vec3::new(x, y, z))).collect()
                });
            }
            submission.finish()?;
        }
    }

    /// Writes the flock, counts its neighbours, and makes room for what the kernel writes.
    fn upload(&mut self, device: &Device, gpu: &Gpu, step: &Step<'_>) -> Result<(), DeviceError> {
        let most_in = |group: &[Bird]| group.iter().map(|bird| neighbours(&step.cells, bird)).fold(0, u32::max);
        let groups = step.birds.par_chunks(FLOCK_GROUP as usize).with_min_len(16);
        device.install(|| groups.map(most_in).collect_into_vec(&mut self.crowding));
        self.birds.write(gpu, step.birds)?;
        self.cells.write(gpu, step.cells.starts)?;
        self.kinds.write(gpu, step.kinds)?;
        self.velocities.reserve(gpu, step.birds.len() * size_of::<Marked>())?;
        if self.last_round() > 0 {
            self.companies.reserve(gpu, step.birds.len() * COMPANY_BYTES)?;
        }
        Ok(())
    }

    fn last_round(&self) -> u32 {
        self.crowding.iter().max().map_or(0, |most| most / NEIGHBOURS_PER_ROUND)
    }
}

/// The birds in the cells that the kernel searches. If it rounds another way and runs out of rounds, it leaves no mark.
fn neighbours(cells: &Cells<'_>, bird: &Bird) -> u32 {
    let place = Vec3::from(bird.position).xz();
    let cell_of = |reach: f32| ((place + reach - cells.origin) * cells.cells_per_metre).as_uvec2().min(cells.size - 1);
    let first = cell_of(-bird.reach);
    let last = cell_of(bird.reach);
    let start_of = |column: u32, row: u32| cells.starts[(row * cells.size.x + column) as usize];
    (first.y..=last.y).map(|row| start_of(last.x + 1, row) - start_of(first.x, row)).sum()
}

/// What one round costs a workgroup.
fn operations(neighbours: u32, round: u32) -> u64 {
    let in_round = neighbours.saturating_sub(round * NEIGHBOURS_PER_ROUND).min(NEIGHBOURS_PER_ROUND);
    u64::from(FLOCK_GROUP) * (BIRD_OPERATIONS + NEIGHBOUR_OPERATIONS * u64::from(in_round))
}
