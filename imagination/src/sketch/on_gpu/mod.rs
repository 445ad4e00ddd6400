//! Sketches in the compute shader. Many starts share a submission, and only what is wanted comes back.

mod buffers;
mod chunk;

pub use buffers::Buffers;
pub use chunk::Chunk;

use super::records::Sketch;
use crate::played::Played;
use mindseye_shaders::sketch::{Ending, Job, MAX_MOVERS, Pace, State};
use mindseye_shaders::{DeviceError, Gpu, Readback, Work};

/// By sketch: `None` for one that has too much in a step for the shader.
pub fn play_on_gpu(
    gpu: &Gpu,
    buffers: &mut Buffers,
    sketches: &[Sketch<'_>],
) -> Result<Vec<Option<Played>>, DeviceError> {
    let mut launched = Vec::new();
    let mut chunk = Chunk::default();
    let mut sources = Vec::new();
    let mut allowance = gpu.allowance(Work::Sketches);
    for (index, sketch) in sketches.iter().enumerate().filter(|(_, sketch)| Chunk::can_play(sketch)) {
        let mut first = 0;
        while first < sketch.trial.count() {
            let room = chunk.room_for(sketch, allowance);
            if room == 0 {
                launched.push(launch(
                    gpu,
                    buffers,
                    std::mem::take(&mut chunk),
                    std::mem::take(&mut sources),
                    sketches,
                )?);
                allowance = gpu.allowance(Work::Sketches);
                continue;
            }
            let end = (first + room).min(sketch.trial.count());
            chunk.add(sketch, first..end);
            sources.push(Source { sketch: index, first_playout: first });
            first = end;
        }
    }
    if !sources.is_empty() {
        launched.push(launch(gpu, buffers, chunk, sources, sketches)?);
    }

    let mut all: Vec<Option<Played>> =
        sketches.iter().map(|sketch| Chunk::can_play(sketch).then(|| sketch.blank())).collect();
    for chunk in launched {
        chunk.collect(gpu, sketches, &mut all)?;
    }
    Ok(all.into_iter().zip(sketches).map(|(played, sketch)| Some(sketch.finish(played?))).collect())
}

/// Whose playouts a job holds.
struct Source {
    sketch: usize,
    first_playout: usize,
}

/// A chunk whose endings, traces and states are on their way back.
struct Launched {
    jobs: Vec<Job>,
    /// By job.
    sources: Vec<Source>,
    ending_words: usize,
    trace_words: usize,
    readback: Readback,
}

fn launch(
    gpu: &Gpu,
    buffers: &mut Buffers,
    chunk: Chunk,
    sources: Vec<Source>,
    sketches: &[Sketch<'_>],
) -> Result<Launched, DeviceError> {
    chunk.upload(gpu, buffers)?;
    let wants_states = sources.iter().any(|source| sketches[source.sketch].trial.keeps_motions);
    let state_words = if wants_states { chunk.state_words() } else { 0 };
    let ending_words = chunk.ending_words();
    let trace_words = chunk.trace_words();
    let bindings = buffers.bindings();
    let pace = Pace { most_playouts: u32::MAX, ..Pace::default() };
    let submission = chunk.play(gpu, buffers, &bindings, pace, |_| ())?;
    let results =
        [(&buffers.endings, 0..ending_words), (&buffers.traces, 0..trace_words), (&buffers.states, 0..state_words)];
    Ok(Launched { readback: submission.read_back(&results)?, jobs: chunk.jobs, sources, ending_words, trace_words })
}

impl Launched {
    /// Waits for it, and fills in its playouts.
    fn collect(self, gpu: &Gpu, sketches: &[Sketch<'_>], all: &mut [Option<Played>]) -> Result<(), DeviceError> {
        self.readback.wait(gpu, |words| {
            let (endings, rest) = words.split_at(self.ending_words);
            let (traces, states) = rest.split_at(self.trace_words);
            let endings: &[Ending] = bytemuck::cast_slice(endings);
            for (job, &Source { sketch: index, first_playout }) in self.jobs.iter().zip(&self.sources) {
                let sketch = &sketches[index];
                let played = all[index].as_mut().expect("it has been launched");
                let endings = &endings[job.first_ending as usize..][..job.playouts as usize];
                if (first_playout..)
                    .zip(endings)
                    .any(|(playout, ending)| ending.moments != sketch.trial.steps(playout) + 1)
                {
                    return Err(DeviceError::Failed("it left a playout unfinished".into()));
                }
                played.endings[first_playout..][..endings.len()].copy_from_slice(endings);
                let traces: &[[f32; 3]] = bytemuck::cast_slice(&traces[job.first_trace as usize..]);
                let length = endings.len() * sketch.trace_length();
                played.traces[first_playout * sketch.trace_length()..][..length].copy_from_slice(&traces[..length]);
                if sketch.trial.keeps_motions {
                    take_motions(sketch, job, bytemuck::cast_slice(states), first_playout, played);
                }
            }
            Ok(())
        })?
    }
}

fn take_motions(sketch: &Sketch<'_>, job: &Job, states: &[State], first_playout: usize, played: &mut Played) {
    let movers = job.movers as usize;
    let groups = states.chunks(MAX_MOVERS as usize).skip(job.first_group as usize);
    let by_playout = groups.flat_map(|group| group.chunks_exact(movers)).take(job.playouts as usize);
    for (motions, states) in played.motions.chunks_mut(movers).skip(first_playout).zip(by_playout) {
        for (mover, (motion, state)) in motions.iter_mut().zip(states).enumerate() {
            *motion = sketch.motion(mover, state.position.into(), state.velocity.into(), state.facing.into());
        }
    }
}
