//! The flocks of the real world: the boid model of playouts, with neighbours from a grid.

use crate::Flocking;
use crate::sketch::boid::{Balls, Company};
use fearless_simd::{Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;
use glam::{Vec2, Vec3, Vec3A, Vec3Swizzles};
use mindseye_shaders::lanes::{Floats, Vectors};
use mindseye_shaders::sketch::{Bird, FLOCK_GROUP, Mover, Sky};
use mindseye_shaders::{Buffer, Device, DeviceError, DeviceExt, Gpu, MAX_BINDING_BYTES, Submission, kernels};
use mindseye_world::{Cells, Disc, Grid};
use rayon::prelude::*;
use std::ops::Range;

/// A smaller flock is done on the CPU in less time than a GPU takes to answer.
const WORTH_A_LAUNCH: usize = 256;

/// A boid before a step.
#[derive(Clone, Copy, Debug)]
pub struct Flyer {
    pub position: Vec3,
    pub velocity: Vec3,
    /// The index of its flocking.
    pub kind: usize,
    /// Where the threat is that it sees.
    pub threat: Option<Vec3>,
}

/// Steers many boids. It keeps nothing but scratch memory.
pub struct Flock {
    device: Device,
    grid: Grid,
    /// In the grid's order.
    birds: Vec<Bird>,
    buffers: Option<[Buffer; 5]>,
    /// The steps that were too crowded or too large for one launch on the GPU, and were done on the CPU.
    pub finished_on_cpu: u64,
}

impl Flock {
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), grid: Grid::default(), birds: Vec::new(), buffers: None, finished_on_cpu: 0 }
    }

    /// Gives each flyer its next velocity.
    pub fn steer(&mut self, kinds: &[Flocking], flyers: &mut [Flyer], seconds: f32) -> Result<(), DeviceError> {
        self.grid.rebuild(
            &flyers.iter().map(|it| Disc { centre: it.position.xz(), radius: 0.0, world: 0 }).collect::<Vec<_>>(),
        );
        let Some(cells) = self.grid.cells() else { return Ok(()) };
        self.birds.clear();
        self.birds.extend(self.grid.order().iter().map(|index| {
            let Flyer { position, velocity, kind, threat } = flyers[*index as usize];
            let reach = kinds[kind].neighbour_radius.max(kinds[kind].separation_radius);
            let threat = threat.map_or([0.0; 4], |threat| threat.extend(1.0).into());
            Bird { position: position.into(), kind: kind as u32, velocity: velocity.into(), reach, threat }
        }));
        let kinds: Vec<Mover> = kinds.iter().map(Flocking::as_mover).collect();
        let step = Step { grid: &self.grid, cells, birds: &self.birds, kinds: &kinds, seconds };
        let mut velocities = None;
        if flyers.len() >= WORTH_A_LAUNCH {
            let names = ["settings", "birds", "cells", "kinds", "velocities"];
            let tried = self.device.try_gpu(|gpu| {
                let new =
                    |name| if name == "settings" { Buffer::uniform(gpu, name) } else { Buffer::storage(gpu, name) };
                step.on_gpu(gpu, self.buffers.get_or_insert_with(|| names.map(new)))
            })?;
            self.finished_on_cpu += u64::from(matches!(tried, Some(None)));
            velocities = tried.flatten();
        }
        for (index, velocity) in self.grid.order().iter().zip(velocities.unwrap_or_else(|| step.in_lanes(&self.device)))
        {
            flyers[*index as usize].velocity = velocity;
        }
        Ok(())
    }
}

struct Step<'a> {
    grid: &'a Grid,
    cells: Cells<'a>,
    birds: &'a [Bird],
    kinds: &'a [Mover],
    seconds: f32,
}

impl Step<'_> {
    /// `None` if the flock does not fit, or the driver cut a loop short.
    fn on_gpu(&self, gpu: &Gpu, buffers: &mut [Buffer; 5]) -> Result<Option<Vec<Vec3>>, DeviceError> {
        if size_of_val(self.birds) > MAX_BINDING_BYTES {
            return Ok(None);
        }
        let (Cells { origin, cells_per_metre, size, starts: first_birds }, count) = (self.cells, self.birds.len());
        let [sky, birds, starts, kinds, velocities] = buffers;
        let (origin, cells) = (origin.into(), size.into());
        sky.write(gpu, &[Sky { origin, cells, cells_per_metre, seconds: self.seconds, birds: count as u32, two: 2 }])?;
        birds.write(gpu, self.birds)?;
        starts.write(gpu, first_birds)?;
        kinds.write(gpu, self.kinds)?;
        velocities.reserve(gpu, 16 * count)?;
        let all @ [.., velocities] = buffers.each_ref();
        let mut work = Submission::new(gpu, &all);
        work.clear(velocities, 4 * count);
        work.dispatch(&kernels::FLOCK, [(count as u32).div_ceil(FLOCK_GROUP), 1, 1]);
        work.read_back(&[(velocities, 0..4 * count)])?.wait(gpu, |words| {
            let marked = bytemuck::cast_slice::<u32, [f32; 4]>(words);
            marked.iter().map(|[x, y, z, mark]| (*mark == 1.0).then_some(Vec3::new(*x, *y, *z))).collect()
        })
    }

    /// Sixteen neighbours in one row of cells share a vector, and go through the birds around them all together.
    fn in_lanes(&self, device: &Device) -> Vec<Vec3> {
        let rows: Vec<u32> = self.cells.starts.iter().step_by(self.cells.size.x as usize).copied().collect();
        let in_row = |row: &[u32]| {
            let end = row[1] as usize;
            (row[0] as usize..end).step_by(16).map(move |first| first..(first + 16).min(end))
        };
        let vectors: Vec<Range<usize>> = rows.windows(2).flat_map(in_row).collect();
        let fly = |slots: &Range<usize>| dispatch!(device.simd(), simd => fly(simd, self, &self.birds[slots.clone()]));
        let velocities: Vec<[Vec3; 16]> = device.install(|| vectors.par_iter().with_min_len(16).map(fly).collect());
        vectors.iter().zip(&velocities).flat_map(|(slots, all)| &all[..slots.len()]).copied().collect()
    }
}

#[simd]
fn fly<S: Simd>(simd: S, step: &Step<'_>, birds: &[Bird]) -> [Vec3; 16] {
    // Spare lanes repeat the last bird.
    let bird = |lane: usize| &birds[lane.min(birds.len() - 1)];
    let gather = |field: fn(&Bird) -> &[f32]| {
        let [x, y, z] = [0, 1, 2].map(|axis| Floats::from_fn(simd, |lane| field(bird(lane))[axis]));
        Vectors { x, y, z }
    };
    let own = Balls { position: gather(|it| &it.position), velocity: gather(|it| &it.velocity) };
    let threat =
        (gather(|it| &it.threat) - own.position, Floats::from_fn(simd, |lane| bird(lane).threat[3]).simd_gt(0.0));
    let (least, most) = birds.iter().fold((Vec2::MAX, Vec2::MIN), |(least, most), bird| {
        let at = Vec3::from(bird.position).xz();
        (least.min(at - bird.reach), most.max(at + bird.reach))
    });
    let mut spans = smallvec::SmallVec::<[Range<u32>; 16]>::new();
    step.grid.spans(0, least, most, |span| spans.push(span));

    let mut velocities = [Vec3::ZERO; 16];
    for (first, kind) in birds.iter().map(|bird| bird.kind).enumerate() {
        if birds[..first].iter().any(|earlier| earlier.kind == kind) {
            continue;
        }
        let (me, mut company) = (&step.kinds[kind as usize], Company::new(simd));
        for span in &spans {
            for other in &step.birds[span.start as usize..span.end as usize] {
                let offset = Vectors::splat(simd, Vec3A::from(other.position)) - own.position;
                company.join(me, offset, Vectors::splat(simd, other.velocity.into()));
            }
        }
        company.leave(own.velocity);
        let next = company.fly(simd, me, own, threat, step.seconds);
        (0..birds.len())
            .filter(|lane| birds[*lane].kind == kind)
            .for_each(|lane| velocities[lane] = next.lane(lane).into());
    }
    velocities
}
