//! Sketches in the compute shader. Many images share a submission, and only endings come back.

use super::Sketch;
use crate::Outcome;
use mindseye_shaders::sketch::{Ending, Job, MOST_MOVERS, Mover, Obstacle, Pace, STATE_BYTES};
use mindseye_shaders::{Buffer, DeviceError, Gpu, Readback, Submission, kernels};
use std::ops::Range;

/// Keeps a submission short, and its states within a fifth of the default binding limit.
const MOST_GROUPS: usize = 4096;
/// A chunk is closed once its inputs pass this.
const MOST_INPUT_BYTES: usize = 32 << 20;
/// Loop iterations per invocation and dispatch; llvmpipe allows 65,535.
const LOOP_BUDGET: u32 = 48_000;

/// In the order of their binding numbers.
pub struct Buffers([Buffer; 9]);

impl Buffers {
    pub fn new(gpu: &Gpu) -> Self {
        let names = ["settings", "groups", "jobs", "movers", "obstacles", "actions", "velocities", "states", "endings"];
        Self(names.map(|name| if name == "settings" { Buffer::uniform(gpu, name) } else { Buffer::storage(gpu, name) }))
    }
}

#[derive(Default)]
struct Chunk {
    groups: Vec<u32>,
    jobs: Vec<Job>,
    /// The sketch of each job.
    sketches: Vec<usize>,
    movers: Vec<Mover>,
    obstacles: Vec<Obstacle>,
    actions: Vec<u8>,
    velocities: Vec<[f32; 3]>,
    endings: usize,
}

impl Chunk {
    fn input_bytes(&self) -> usize {
        self.actions.len() + size_of_val(&self.obstacles[..]) + size_of_val(&self.movers[..])
    }

    fn add(&mut self, index: usize, sketch: &Sketch<'_>, playouts: Range<usize>) {
        let job = Job {
            first_mover: self.movers.len() as u32,
            first_obstacle: self.obstacles.len() as u32,
            first_group: self.groups.len() as u32,
            playouts: playouts.len() as u32,
            first_action: self.actions.len() as u32,
            first_velocity: 3 * self.velocities.len() as u32,
            first_ending: self.endings as u32,
            ..sketch.job
        };
        let groups = job.playouts.div_ceil(MOST_MOVERS / job.movers);
        self.groups.extend((0..groups).map(|_| self.jobs.len() as u32));
        self.jobs.push(job);
        self.sketches.push(index);
        self.movers.extend(&sketch.movers);
        self.obstacles.extend(sketch.obstacles.iter().map(|solid| Obstacle {
            centre: solid.centre.into(),
            rounding: solid.rounding,
            half: solid.half.into(),
            is_round: solid.round.into(),
            axes: solid.axes.to_cols_array_2d().map(|[x, y, z]| [x, y, z, 0.0]),
        }));
        self.endings += playouts.len();
        for playout in playouts {
            self.actions.extend(bytemuck::cast_slice(sketch.playouts.sequence(playout)));
            let own =
                (0..sketch.movers.len() * job.varies as usize).map(|mover| sketch.starting_velocity(playout, mover));
            self.velocities.extend(own);
        }
    }

    fn launch(&mut self, gpu: &Gpu, buffers: &mut Buffers) -> Result<Readback, DeviceError> {
        let loops = |job: &Job| 2 * job.movers + (job.obstacles + 1) * (job.substeps + 1) + 4;
        let moments = self.jobs.iter().map(|job| job.steps + 1).fold(1, u32::max);
        let dispatches = moments.div_ceil((LOOP_BUDGET / self.jobs.iter().map(loops).fold(1, u32::max)).max(1));
        let state_bytes = self.groups.len() * MOST_MOVERS as usize * STATE_BYTES;
        self.actions.resize(self.actions.len().next_multiple_of(4), 0);

        let [pace, groups, jobs, movers, obstacles, actions, velocities, states, endings] = &mut buffers.0;
        pace.write(gpu, &[Pace { steps_per_dispatch: moments.div_ceil(dispatches), two: 2 }])?;
        groups.write(gpu, &self.groups)?;
        jobs.write(gpu, &self.jobs)?;
        movers.write(gpu, &self.movers)?;
        obstacles.write(gpu, &self.obstacles)?;
        actions.write(gpu, &self.actions)?;
        velocities.write(gpu, &self.velocities)?;
        states.reserve(gpu, state_bytes)?;
        endings.reserve(gpu, self.endings * size_of::<Ending>())?;

        let all @ [.., states, endings] = buffers.0.each_ref();
        let (mut work, ending_words) = (Submission::new(gpu, &all), self.endings * size_of::<Ending>() / 4);
        work.clear(states, state_bytes / 4);
        work.clear(endings, ending_words);
        for _ in 0..dispatches {
            work.dispatch(&kernels::PLAY, [self.groups.len() as u32, 1, 1]);
        }
        work.read_back(&[(endings, 0..ending_words)])
    }
}

pub fn run(gpu: &Gpu, buffers: &mut Buffers, sketches: &[Sketch<'_>]) -> Result<Vec<Vec<Outcome>>, DeviceError> {
    let (mut chunk, mut launched) = (Chunk::default(), Vec::new());
    let mut launch = |mut chunk: Chunk| {
        chunk.launch(gpu, buffers).map(|readback| launched.push((chunk.jobs, chunk.sketches, readback)))
    };
    for (index, sketch) in sketches.iter().enumerate() {
        let (per_group, mut first) = ((MOST_MOVERS / sketch.job.movers) as usize, 0);
        while first < sketch.playouts.count() {
            if chunk.groups.len() == MOST_GROUPS || chunk.input_bytes() > MOST_INPUT_BYTES {
                launch(std::mem::take(&mut chunk))?;
            }
            let room = ((MOST_GROUPS - chunk.groups.len()) * per_group).min(MOST_INPUT_BYTES / sketch.playouts.length);
            let end = (first + room).min(sketch.playouts.count());
            chunk.add(index, sketch, first..end);
            first = end;
        }
    }
    if !chunk.jobs.is_empty() {
        launch(chunk)?;
    }

    let mut outcomes = vec![Vec::new(); sketches.len()];
    for (jobs, indices, readback) in launched {
        readback.wait(gpu, |words| {
            for (job, index) in jobs.iter().zip(indices) {
                let endings =
                    &bytemuck::cast_slice::<u32, Ending>(words)[job.first_ending as usize..][..job.playouts as usize];
                if endings.iter().any(|ending| ending.moments != job.steps + 1) {
                    return Err(DeviceError::Failed("it left a playout unfinished".into()));
                }
                outcomes[index].extend(endings.iter().map(|ending| sketches[index].outcome(ending)));
            }
            Ok(())
        })??;
    }
    Ok(outcomes)
}
