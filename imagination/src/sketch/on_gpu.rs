//! Sketches in the compute shader. Many images share a submission, and only endings and traces come back.

use super::records::Sketch;
use crate::outcome::Outcome;
use mindseye_shaders::sketch::{Ending, Job, MAX_MOVERS, Mover, Obstacle, Pace, STATE_BYTES};
use mindseye_shaders::{Buffer, DeviceError, Gpu, Piece, Readback, Submission, Work, kernels};
use std::collections::BTreeMap;
use std::ops::Range;

/// Keeps a chunk's states within a fifth of the default binding limit.
const MAX_WORKGROUPS: usize = 4096;
/// A chunk is closed once its inputs and traces pass this.
const MAX_BYTES: usize = 32 << 20;
/// Loop iterations per invocation and dispatch; llvmpipe allows 65,535.
const LOOP_BUDGET: u32 = 48_000;

/// The kernel's instructions for a step outside its loops, and for one iteration of a loop.
const STEP_OPERATIONS: u64 = 200;
const LOOP_OPERATIONS: u64 = 25;

const POSITION_BYTES: usize = size_of::<[f32; 3]>();
const POSITION_WORDS: usize = POSITION_BYTES / 4;
const ENDING_WORDS: usize = size_of::<Ending>() / 4;

pub struct Buffers {
    settings: Buffer,
    groups: Buffer,
    jobs: Buffer,
    movers: Buffer,
    obstacles: Buffer,
    words: Buffer,
    traces: Buffer,
    states: Buffer,
    endings: Buffer,
}

impl Buffers {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            settings: Buffer::uniform(gpu, "settings"),
            groups: Buffer::storage(gpu, "groups"),
            jobs: Buffer::storage(gpu, "jobs"),
            movers: Buffer::storage(gpu, "movers"),
            obstacles: Buffer::storage(gpu, "obstacles"),
            words: Buffer::storage(gpu, "words"),
            traces: Buffer::storage(gpu, "traces"),
            states: Buffer::storage(gpu, "states"),
            endings: Buffer::storage(gpu, "endings"),
        }
    }

    /// In the order of their binding numbers.
    fn bindings(&self) -> [&Buffer; 9] {
        let Self { settings, groups, jobs, movers, obstacles, words, traces, states, endings } = self;
        [settings, groups, jobs, movers, obstacles, words, traces, states, endings]
    }
}

pub fn run(gpu: &Gpu, buffers: &mut Buffers, sketches: &[Sketch<'_>]) -> Result<Vec<Vec<Outcome>>, DeviceError> {
    let mut launched = Vec::new();
    let mut chunk = Chunk::default();
    for (index, sketch) in sketches.iter().enumerate() {
        let mut first = 0;
        while first < sketch.playouts.count() {
            let room = chunk.room_for(sketch, gpu.allowance(Work::Sketches));
            if room == 0 {
                launched.push(std::mem::take(&mut chunk).launch(gpu, buffers)?);
                continue;
            }
            let end = (first + room).min(sketch.playouts.count());
            chunk.add(index, sketch, first..end);
            first = end;
        }
    }
    if !chunk.jobs.is_empty() {
        launched.push(chunk.launch(gpu, buffers)?);
    }

    let mut outcomes = vec![Vec::new(); sketches.len()];
    for chunk in launched {
        chunk.collect(gpu, sketches, &mut outcomes)?;
    }
    Ok(outcomes)
}

fn playouts_per_workgroup(job: &Job) -> u32 {
    MAX_MOVERS / job.movers
}

/// What one step costs a workgroup, at worst.
fn step_operations(sketch: &Sketch<'_>) -> u64 {
    u64::from(MAX_MOVERS) * (STEP_OPERATIONS + LOOP_OPERATIONS * u64::from(sketch.loops))
}

/// Whose playouts a job holds.
struct Source {
    sketch: usize,
    first_playout: usize,
}

/// Playouts that go through their steps together, in as many submissions as that takes.
#[derive(Default)]
struct Chunk {
    /// The job of each workgroup.
    groups: Vec<u32>,
    jobs: Vec<Job>,
    /// By job.
    sources: Vec<Source>,
    movers: Vec<Mover>,
    obstacles: Vec<Obstacle>,
    /// Actions, starting velocities, tracks and terms, which share a binding.
    words: Vec<u32>,
    playouts: usize,
    traced_positions: usize,
    /// The most that any of its sketches needs for one step.
    loops: u32,
    /// What one step of all its jobs costs.
    operations: u64,
    /// The same, by the job's last moment.
    operations_until: BTreeMap<u32, u64>,
}

impl Chunk {
    fn is_full(&self) -> bool {
        let inputs = size_of_val(&self.words[..]) + size_of_val(&self.obstacles[..]) + size_of_val(&self.movers[..]);
        self.groups.len() == MAX_WORKGROUPS || inputs + POSITION_BYTES * self.traced_positions > MAX_BYTES
    }

    /// How many playouts of a sketch may join it, if one step must fit the allowance. An empty chunk always has room.
    fn room_for(&self, sketch: &Sketch<'_>, allowance: u64) -> usize {
        if self.is_full() {
            return 0;
        }
        let action_bytes = (sketch.job.steps / sketch.job.steps_per_action) as usize;
        let playout_bytes = action_bytes + POSITION_BYTES * sketch.trace_length();
        let affordable = allowance.saturating_sub(self.operations) / step_operations(sketch);
        let workgroups = affordable.min((MAX_WORKGROUPS - self.groups.len()) as u64) as usize;
        let room = (workgroups * playouts_per_workgroup(&sketch.job) as usize).min(MAX_BYTES / playout_bytes);
        room.max(usize::from(self.jobs.is_empty()))
    }

    /// Gives the word at which they start.
    fn append<T: bytemuck::NoUninit>(&mut self, items: &[T]) -> u32 {
        let start = self.words.len();
        let bytes: &[u8] = bytemuck::cast_slice(items);
        self.words.resize(start + bytes.len().div_ceil(4), 0);
        bytemuck::cast_slice_mut(&mut self.words[start..])[..bytes.len()].copy_from_slice(bytes);
        start as u32
    }

    fn add(&mut self, index: usize, sketch: &Sketch<'_>, playouts: Range<usize>) {
        // Each playout's steps, and where its actions start. Its own starting velocities lie just before those.
        let mut directory = Vec::new();
        for playout in playouts.clone() {
            if sketch.playouts.varies() {
                for mover in 0..sketch.movers.len() {
                    self.append(&sketch.starting_velocity(playout, mover));
                }
            }
            directory.push([sketch.playouts.steps(playout), self.append(sketch.playouts.sequences.get(playout))]);
        }
        let job = Job {
            first_mover: self.movers.len() as u32,
            first_obstacle: self.obstacles.len() as u32,
            first_group: self.groups.len() as u32,
            playouts: playouts.len() as u32,
            first_playout: self.append(&directory),
            first_track: self.append(sketch.tracks),
            first_term: self.append(&sketch.terms),
            first_trace: (POSITION_WORDS * self.traced_positions) as u32,
            first_ending: self.playouts as u32,
            ..sketch.job
        };
        let workgroups = job.playouts.div_ceil(playouts_per_workgroup(&job));
        self.groups.extend(std::iter::repeat_n(self.jobs.len() as u32, workgroups as usize));
        self.jobs.push(job);
        self.sources.push(Source { sketch: index, first_playout: playouts.start });
        self.movers.extend(&sketch.movers);
        self.obstacles.extend(sketch.obstacles.iter().map(Obstacle::from));
        self.playouts += playouts.len();
        self.traced_positions += playouts.len() * sketch.trace_length();
        self.loops = self.loops.max(sketch.loops);
        let operations = u64::from(workgroups) * step_operations(sketch);
        self.operations += operations;
        *self.operations_until.entry(job.steps).or_default() += operations;
    }

    fn launch(self, gpu: &Gpu, buffers: &mut Buffers) -> Result<Launched, DeviceError> {
        let state_words = self.groups.len() * MAX_MOVERS as usize * STATE_BYTES / 4;
        let ending_words = self.playouts * ENDING_WORDS;
        let trace_words = self.traced_positions * POSITION_WORDS;

        buffers.groups.write(gpu, &self.groups)?;
        buffers.jobs.write(gpu, &self.jobs)?;
        buffers.movers.write(gpu, &self.movers)?;
        buffers.obstacles.write(gpu, &self.obstacles)?;
        buffers.words.write(gpu, &self.words)?;
        buffers.traces.reserve(gpu, 4 * trace_words)?;
        buffers.states.reserve(gpu, 4 * state_words)?;
        buffers.endings.reserve(gpu, 4 * ending_words)?;

        let moments = self.jobs.iter().map(|job| job.steps + 1).fold(1, u32::max);
        let mut moment = 0;
        loop {
            let piece = self.next_moments(moment..moments, gpu.allowance(Work::Sketches));
            buffers.settings.write(gpu, &[Pace { steps_per_dispatch: piece.items as u32, two: 2 }])?;
            let bindings = buffers.bindings();
            let mut submission = Submission::new(gpu, &bindings);
            if moment == 0 {
                submission.clear(&buffers.states, state_words);
                submission.clear(&buffers.endings, ending_words);
            }
            submission.declare(Work::Sketches, piece.operations);
            submission.dispatch(&kernels::PLAY, [self.groups.len() as u32, 1, 1]);
            moment += piece.items as u32;
            if moment == moments {
                let results = [(&buffers.endings, 0..ending_words), (&buffers.traces, 0..trace_words)];
                let readback = submission.read_back(&results)?;
                return Ok(Launched { jobs: self.jobs, sources: self.sources, ending_words, readback });
            }
            submission.finish()?;
        }
    }

    /// The first of `moments` that one dispatch can go through.
    fn next_moments(&self, moments: Range<u32>, allowance: u64) -> Piece {
        let still_running = |moment: u32| self.operations_until.range(moment..).map(|(_, operations)| operations).sum();
        Piece::within(allowance, moments.take((LOOP_BUDGET / self.loops).max(1) as usize).map(still_running))
    }
}

/// A chunk whose endings and traces are on their way back.
struct Launched {
    jobs: Vec<Job>,
    sources: Vec<Source>,
    ending_words: usize,
    readback: Readback,
}

impl Launched {
    /// Waits for it, and adds to the outcomes of each sketch.
    fn collect(self, gpu: &Gpu, sketches: &[Sketch<'_>], outcomes: &mut [Vec<Outcome>]) -> Result<(), DeviceError> {
        self.readback.wait(gpu, |words| {
            let (endings, traces) = words.split_at(self.ending_words);
            let endings: &[Ending] = bytemuck::cast_slice(endings);
            for (job, source) in self.jobs.iter().zip(&self.sources) {
                let sketch = &sketches[source.sketch];
                let endings = &endings[job.first_ending as usize..][..job.playouts as usize];
                let traces = bytemuck::cast_slice(&traces[job.first_trace as usize..]);
                for (playout, ending) in (source.first_playout..).zip(endings) {
                    if ending.moments != sketch.playouts.steps(playout) + 1 {
                        return Err(DeviceError::Failed("it left a playout unfinished".into()));
                    }
                }
                outcomes[source.sketch].extend(sketch.outcomes(source.first_playout, endings, traces));
            }
            Ok(())
        })?
    }
}
