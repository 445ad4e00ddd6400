//! Playouts that go through their steps together, in as many submissions as that takes.

use super::buffers::Buffers;
use crate::sketch::bounds::loops_per_step;
use crate::sketch::records::Sketch;
use mindseye_shaders::sketch::{Ending, Job, MAX_MOVERS, Mover, NOBODY, Obstacle, Pace, State};
use mindseye_shaders::{Buffer, DeviceError, Gpu, Piece, Submission, Work, kernels};
use std::collections::BTreeMap;
use std::ops::Range;

/// Keeps a chunk's states within a quarter of the default binding limit.
const MAX_WORKGROUPS: usize = 4096;
/// A chunk is closed once its inputs and traces pass this.
const MAX_BYTES: usize = 32 << 20;
/// Loop iterations per invocation and dispatch; llvmpipe allows 65,535.
const LOOP_BUDGET: u64 = 48_000;

/// The kernel's instructions for a step outside its loops, and for one iteration of a loop.
const STEP_OPERATIONS: u64 = 300;
const LOOP_OPERATIONS: u64 = 15;

/// Of a position, and of an action.
const VECTOR_WORDS: usize = 3;

#[derive(Default)]
pub struct Chunk {
    /// The job of each workgroup.
    groups: Vec<u32>,
    pub jobs: Vec<Job>,
    things: Vec<Mover>,
    solids: Vec<Obstacle>,
    /// Actions, starting velocities, tracks and terms, which share a binding.
    words: Vec<u32>,
    /// The actions that the device draws, which follow `words`.
    drawn_words: usize,
    playouts: usize,
    traced_positions: usize,
    /// The most that any of its sketches needs for one step.
    loops: u64,
    /// What one step of all its jobs costs.
    operations: u64,
    /// The same, by the job's last moment.
    operations_until: BTreeMap<u32, u64>,
}

fn playouts_per_workgroup(job: &Job) -> usize {
    (MAX_MOVERS / job.movers) as usize
}

/// What one step costs a workgroup, at worst.
fn step_operations(sketch: &Sketch<'_>) -> u64 {
    u64::from(MAX_MOVERS) * (STEP_OPERATIONS + LOOP_OPERATIONS * loops_per_step(&sketch.job, sketch.layout))
}

impl Chunk {
    /// Whether a step fits in one launch of the shader.
    pub fn can_play(sketch: &Sketch<'_>) -> bool {
        loops_per_step(&sketch.job, sketch.layout) <= LOOP_BUDGET
    }

    fn bytes(&self) -> usize {
        let words = self.words.len() + self.drawn_words + VECTOR_WORDS * self.traced_positions;
        4 * words + size_of_val(&self.solids[..]) + size_of_val(&self.things[..])
    }

    /// How many playouts of a sketch may join it, if one step must fit the allowance. An empty chunk always has room.
    pub fn room_for(&self, sketch: &Sketch<'_>, allowance: u64) -> usize {
        let velocities = if sketch.trial.varies() { sketch.layout.movers } else { 0 };
        let playout_bytes = 4 * VECTOR_WORDS * (sketch.trial.sequences.longest + velocities + sketch.trace_length());
        let affordable = allowance.saturating_sub(self.operations) / step_operations(sketch);
        let workgroups = affordable.min((MAX_WORKGROUPS - self.groups.len()) as u64) as usize;
        let room = (workgroups * playouts_per_workgroup(&sketch.job))
            .min(MAX_BYTES.saturating_sub(self.bytes()) / playout_bytes);
        room.max(usize::from(self.jobs.is_empty()))
    }

    /// Whether so many drawn plans may join it, in each of some worlds that differ only in where things are.
    pub fn has_room_for_plans(&self, worlds: &[Sketch<'_>], plans: usize, allowance: u64) -> bool {
        let per_world = plans.div_ceil(playouts_per_workgroup(&worlds[0].job));
        let operations: u64 = worlds.iter().map(|sketch| per_world as u64 * step_operations(sketch)).sum();
        let inputs = |sketch: &Sketch<'_>| {
            size_of_val(sketch.tracks) + size_of::<Mover>() * (2 * sketch.things.len() + sketch.obstacles.len())
        };
        let bytes =
            4 * VECTOR_WORDS * plans * worlds[0].trial.sequences.longest + worlds.iter().map(inputs).sum::<usize>();
        self.groups.len() + worlds.len() * per_world <= MAX_WORKGROUPS
            && self.operations + operations <= allowance
            && self.bytes() + bytes <= MAX_BYTES
    }

    /// Gives the word at which they start.
    fn append<T: bytemuck::NoUninit>(&mut self, items: impl IntoIterator<Item = T>) -> u32 {
        let start = self.words.len();
        items.into_iter().for_each(|item| self.words.extend_from_slice(bytemuck::cast_slice(&[item])));
        start as u32
    }

    /// Adds some of a sketch's own sequences.
    pub fn add(&mut self, sketch: &Sketch<'_>, playouts: Range<usize>) {
        let trial = &sketch.trial;
        let mut job =
            Job { playouts: playouts.len() as u32, first_length: NOBODY, first_velocity: NOBODY, ..sketch.job };
        job.first_action = self.words.len() as u32;
        self.words.resize(self.words.len() + VECTOR_WORDS * playouts.len() * trial.sequences.longest, 0);
        trial.sequences.widen(playouts.clone(), bytemuck::cast_slice_mut(&mut self.words[job.first_action as usize..]));
        if !trial.sequences.lengths.is_empty() {
            job.first_length = self.append(playouts.clone().map(|playout| trial.steps(playout)));
        }
        if trial.varies() {
            let movers = &sketch.layout.things[..sketch.layout.movers];
            let velocities = |playout| movers.iter().map(move |thing| trial.velocity(playout, *thing));
            job.first_velocity = self.append(playouts.flat_map(velocities));
        }
        self.add_job(sketch, job);
    }

    /// Adds plans that are yet to be drawn, in each of some worlds. Gives their first word among the drawn ones.
    ///
    /// A chunk has either these or sketches' own sequences, and is [closed](Self::close_plans) after the last.
    pub fn add_plans(&mut self, worlds: &[Sketch<'_>], plans: usize) -> u32 {
        let first_action = self.drawn_words as u32;
        self.drawn_words += VECTOR_WORDS * plans * worlds[0].trial.sequences.longest;
        for sketch in worlds {
            let job = Job {
                playouts: plans as u32,
                first_action,
                first_length: NOBODY,
                first_velocity: NOBODY,
                ..sketch.job
            };
            self.add_job(sketch, job);
        }
        first_action
    }

    /// Gives the word at which the drawn ones start.
    pub fn close_plans(&mut self) -> u32 {
        let start = self.words.len() as u32;
        for job in &mut self.jobs {
            job.first_action += start;
        }
        start
    }

    fn add_job(&mut self, sketch: &Sketch<'_>, job: Job) {
        let job = Job {
            first_thing: self.things.len() as u32,
            first_solid: self.solids.len() as u32,
            first_obstacle: (self.solids.len() + sketch.shapes.len()) as u32,
            first_group: self.groups.len() as u32,
            first_track: self.append(sketch.tracks.iter().copied()),
            first_term: self.append(sketch.layout.terms.iter().copied()),
            first_member: self.append(sketch.layout.members.iter().copied()),
            first_trace: self.trace_words() as u32,
            first_ending: self.playouts as u32,
            ..job
        };
        let playouts = job.playouts as usize;
        let workgroups = playouts.div_ceil(playouts_per_workgroup(&job));
        self.groups.extend(std::iter::repeat_n(self.jobs.len() as u32, workgroups));
        self.jobs.push(job);
        self.things.extend(&sketch.things);
        self.solids.extend(sketch.shapes.iter().chain(sketch.obstacles).map(Obstacle::from));
        self.playouts += playouts;
        self.traced_positions += playouts * sketch.trace_length();
        self.loops = self.loops.max(loops_per_step(&job, sketch.layout));
        let operations = workgroups as u64 * step_operations(sketch);
        self.operations += operations;
        *self.operations_until.entry(job.steps).or_default() += operations;
    }

    pub fn playouts(&self) -> usize {
        self.playouts
    }

    pub(super) fn state_words(&self) -> usize {
        self.groups.len() * MAX_MOVERS as usize * size_of::<State>() / 4
    }

    pub(super) fn ending_words(&self) -> usize {
        self.playouts * size_of::<Ending>() / 4
    }

    pub(super) fn trace_words(&self) -> usize {
        self.traced_positions * VECTOR_WORDS
    }

    pub fn upload(&self, gpu: &Gpu, buffers: &mut Buffers) -> Result<(), DeviceError> {
        buffers.words.reserve(gpu, 4 * (self.words.len() + self.drawn_words))?;
        buffers.words.write(gpu, &self.words)?;
        buffers.groups.write(gpu, &self.groups)?;
        buffers.jobs.write(gpu, &self.jobs)?;
        buffers.things.write(gpu, &self.things)?;
        buffers.solids.write(gpu, &self.solids)?;
        buffers.traces.reserve(gpu, 4 * self.trace_words())?;
        buffers.states.reserve(gpu, 4 * self.state_words())?;
        buffers.endings.reserve(gpu, 4 * self.ending_words()).map(drop)
    }

    /// Plays all its jobs from their start, after what `prepare` records. The last submission is left to the caller.
    pub fn play<'a>(
        &self,
        gpu: &'a Gpu,
        buffers: &Buffers,
        bindings: &'a [&'a Buffer],
        pace: Pace,
        prepare: impl Fn(&mut Submission<'a>),
    ) -> Result<Submission<'a>, DeviceError> {
        let moments = self.jobs.iter().map(|job| job.steps + 1).fold(1, u32::max);
        let mut moment = 0;
        loop {
            let piece = self.next_moments(moment..moments, gpu.allowance(Work::Sketches));
            buffers.pace.write_at(gpu, 0, &[Pace { steps_per_dispatch: piece.items as u32, two: 2, ..pace }]);
            let mut submission = Submission::new(gpu, bindings);
            if moment == 0 {
                prepare(&mut submission);
                submission.clear(&buffers.states, self.state_words());
                submission.clear(&buffers.endings, self.ending_words());
            }
            // The device's speed is not learned from a round in which most playouts idle.
            if self.jobs.iter().all(|job| job.playouts <= pace.most_playouts) {
                submission.declare(Work::Sketches, piece.operations);
            }
            submission.dispatch(&kernels::PLAY, [self.groups.len() as u32, 1, 1]);
            moment += piece.items as u32;
            if moment == moments {
                return Ok(submission);
            }
            submission.finish()?;
        }
    }

    /// The first of `moments` that one dispatch can go through.
    fn next_moments(&self, moments: Range<u32>, allowance: u64) -> Piece {
        let still_running = |moment: u32| self.operations_until.range(moment..).map(|(_, operations)| operations).sum();
        Piece::within(allowance, moments.take((LOOP_BUDGET / self.loops) as usize).map(still_running))
    }
}
