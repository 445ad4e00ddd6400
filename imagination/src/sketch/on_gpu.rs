//! Sketches in the compute shader. Many images share a submission, and only endings and traces come back.

use super::Sketch;
use crate::Outcome;
use mindseye_shaders::sketch::{Ending, Job, MAX_MOVERS, Mover, Obstacle, Pace, STATE_BYTES};
use mindseye_shaders::{Buffer, DeviceError, Gpu, Readback, Submission, kernels};
use std::ops::Range;

/// Keeps a submission short, and its states within a fifth of the default binding limit.
const MOST_GROUPS: usize = 4096;
/// A chunk is closed once its inputs and traces pass this.
const MOST_BYTES: usize = 32 << 20;
/// Loop iterations per invocation and dispatch; llvmpipe allows 65,535.
const LOOP_BUDGET: u32 = 48_000;

/// In the order of their binding numbers.
pub struct Buffers([Buffer; 9]);

impl Buffers {
    pub fn new(gpu: &Gpu) -> Self {
        let names = ["settings", "groups", "jobs", "movers", "obstacles", "words", "traces", "states", "endings"];
        Self(names.map(|name| if name == "settings" { Buffer::uniform(gpu, name) } else { Buffer::storage(gpu, name) }))
    }
}

#[derive(Default)]
struct Chunk {
    groups: Vec<u32>,
    jobs: Vec<Job>,
    /// The sketch of each job, and the first of its playouts.
    sources: Vec<(usize, usize)>,
    movers: Vec<Mover>,
    obstacles: Vec<Obstacle>,
    words: Vec<u32>,
    endings: usize,
    /// In positions.
    traces: usize,
    loops: u32,
}

impl Chunk {
    fn bytes(&self) -> usize {
        size_of_val(&self.words[..])
            + size_of_val(&self.obstacles[..])
            + size_of_val(&self.movers[..])
            + 12 * self.traces
    }

    /// Gives the word at which they start.
    fn append<T: bytemuck::NoUninit>(&mut self, items: &[T]) -> u32 {
        let (start, bytes) = (self.words.len(), bytemuck::cast_slice::<T, u8>(items));
        self.words.resize(start + bytes.len().div_ceil(4), 0);
        bytemuck::cast_slice_mut(&mut self.words[start..])[..bytes.len()].copy_from_slice(bytes);
        start as u32
    }

    fn add(&mut self, index: usize, sketch: &Sketch<'_>, playouts: Range<usize>) {
        let mut directory = Vec::new();
        for playout in playouts.clone() {
            for mover in 0..sketch.movers.len() * sketch.job.varies as usize {
                self.append(&sketch.starting_velocity(playout, mover));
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
            first_trace: 3 * self.traces as u32,
            first_ending: self.endings as u32,
            ..sketch.job
        };
        let groups = job.playouts.div_ceil(MAX_MOVERS / job.movers);
        self.groups.extend((0..groups).map(|_| self.jobs.len() as u32));
        self.jobs.push(job);
        self.sources.push((index, playouts.start));
        self.movers.extend(&sketch.movers);
        self.obstacles.extend(sketch.obstacles.iter().map(Obstacle::from));
        self.endings += playouts.len();
        self.traces += playouts.len() * sketch.trace_length();
        self.loops = self.loops.max(sketch.loops);
    }

    fn launch(&self, gpu: &Gpu, buffers: &mut Buffers) -> Result<Readback, DeviceError> {
        let moments = self.jobs.iter().map(|job| job.steps + 1).fold(1, u32::max);
        let dispatches = moments.div_ceil((LOOP_BUDGET / self.loops).max(1));
        let state_bytes = self.groups.len() * MAX_MOVERS as usize * STATE_BYTES;

        let [pace, groups, jobs, movers, obstacles, words, traces, states, endings] = &mut buffers.0;
        pace.write(gpu, &[Pace { steps_per_dispatch: moments.div_ceil(dispatches), two: 2 }])?;
        groups.write(gpu, &self.groups)?;
        jobs.write(gpu, &self.jobs)?;
        movers.write(gpu, &self.movers)?;
        obstacles.write(gpu, &self.obstacles)?;
        words.write(gpu, &self.words)?;
        traces.reserve(gpu, 12 * self.traces)?;
        states.reserve(gpu, state_bytes)?;
        endings.reserve(gpu, self.endings * size_of::<Ending>())?;

        let all @ [.., traces, states, endings] = buffers.0.each_ref();
        let (mut work, ending_words) = (Submission::new(gpu, &all), self.endings * size_of::<Ending>() / 4);
        work.clear(states, state_bytes / 4);
        work.clear(endings, ending_words);
        for _ in 0..dispatches {
            work.dispatch(&kernels::PLAY, [self.groups.len() as u32, 1, 1]);
        }
        work.read_back(&[(endings, 0..ending_words), (traces, 0..3 * self.traces)])
    }
}

pub fn run(gpu: &Gpu, buffers: &mut Buffers, sketches: &[Sketch<'_>]) -> Result<Vec<Vec<Outcome>>, DeviceError> {
    let (mut chunk, mut launched) = (Chunk::default(), Vec::new());
    let mut launch = |chunk: Chunk| {
        chunk.launch(gpu, buffers).map(|readback| launched.push((chunk.jobs, chunk.sources, chunk.endings, readback)))
    };
    for (index, sketch) in sketches.iter().enumerate() {
        let (per_group, mut first) = ((MAX_MOVERS / sketch.job.movers) as usize, 0);
        while first < sketch.playouts.count() {
            if chunk.groups.len() == MOST_GROUPS || chunk.bytes() > MOST_BYTES {
                launch(std::mem::take(&mut chunk))?;
            }
            let bytes_each = (sketch.job.steps / sketch.job.steps_per_action) as usize + 12 * sketch.trace_length();
            let room = ((MOST_GROUPS - chunk.groups.len()) * per_group).min(MOST_BYTES / bytes_each);
            let end = (first + room).min(sketch.playouts.count());
            chunk.add(index, sketch, first..end);
            first = end;
        }
    }
    if !chunk.jobs.is_empty() {
        launch(chunk)?;
    }

    let mut outcomes = vec![Vec::new(); sketches.len()];
    for (jobs, sources, count, readback) in launched {
        readback.wait(gpu, |words| {
            let (endings, traces) = words.split_at(count * size_of::<Ending>() / 4);
            for (job, (index, first)) in jobs.iter().zip(sources) {
                let endings =
                    &bytemuck::cast_slice::<u32, Ending>(endings)[job.first_ending as usize..][..job.playouts as usize];
                let sketch = &sketches[index];
                if (first..).zip(endings).any(|(playout, ending)| ending.moments != sketch.playouts.steps(playout) + 1)
                {
                    return Err(DeviceError::Failed("it left a playout unfinished".into()));
                }
                outcomes[index].extend(sketch.outcomes(
                    first,
                    endings,
                    bytemuck::cast_slice(&traces[job.first_trace as usize..]),
                ));
            }
            Ok(())
        })??;
    }
    Ok(outcomes)
}
