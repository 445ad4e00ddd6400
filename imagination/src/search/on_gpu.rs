//! Whole searches on the device. Plans are drawn where they are played, and only the best comes back.

use super::inquiry::Inquiry;
use crate::sequences::Sequences;
use crate::sketch::{Buffers, Chunk, Sketch};
use crate::trial::Trial;
use mindseye_shaders::sketch::{KEPT_PLANS, Pace, SEARCH_GROUP, Search, Slot};
use mindseye_shaders::{Device, DeviceError, DeviceExt, Gpu, Readback, Submission, Work, kernels};
use rayon::prelude::*;

/// The most that one step of a single search may come to. It is fixed, so that where a search runs never depends on timing.
const MAX_OPERATIONS: u64 = 10_000_000_000;
/// The most loop iterations of an invocation of a search's own kernels; llvmpipe allows 65,535.
const LOOP_BUDGET: u32 = 48_000;

/// Completes those that the device can hold and sketch, and leaves the rest as they are.
pub fn run(
    device: &Device,
    gpu: &Gpu,
    buffers: &mut Buffers,
    inquiries: &mut [&mut Inquiry],
) -> Result<(), DeviceError> {
    let sketches: Vec<_> = device.install(|| inquiries.par_iter().map(|inquiry| sketches_of(inquiry)).collect());
    let mut launched = Vec::new();
    let mut group = Group::default();
    for (index, (inquiry, worlds)) in inquiries.iter().zip(&sketches).enumerate() {
        let Some(worlds) = worlds else { continue };
        let has_room =
            group.chunk.has_room_for_plans(worlds, inquiry.record.plans as usize, gpu.allowance(Work::Sketches));
        if !group.members.is_empty() && (!has_room || group.rounds != inquiry.rounds) {
            launched.push(std::mem::take(&mut group).launch(gpu, buffers)?);
        }
        group.add(index, inquiry, worlds);
    }
    if !group.members.is_empty() {
        launched.push(group.launch(gpu, buffers)?);
    }
    launched.into_iter().try_for_each(|launched| launched.collect(gpu, inquiries))
}

/// One for each of its worlds, if the device can run the whole search.
fn sketches_of(inquiry: &Inquiry) -> Option<Vec<Sketch<'_>>> {
    let Search { plans, samples, worst, .. } = inquiry.record;
    let passes = if worst < samples { worst + 1 } else { 1 };
    let weighing = plans.div_ceil(SEARCH_GROUP) * (passes * (samples + 2) + 40);
    let sequences = Sequences::of(&inquiry.best, inquiry.best.len());
    let sketch = |start| Sketch::new(&Trial::new(&inquiry.premise, start, sequences)).ok().filter(Chunk::can_play);
    let worlds: Vec<Sketch<'_>> = inquiry.worlds.iter().map(sketch).collect::<Option<_>>()?;
    let fits = weighing <= LOOP_BUDGET && Chunk::default().has_room_for_plans(&worlds, plans as usize, MAX_OPERATIONS);
    fits.then_some(worlds)
}

/// Searches that go through their rounds together.
#[derive(Default)]
struct Group {
    chunk: Chunk,
    rounds: u32,
    /// These two are by search. A member is the index of its inquiry.
    members: Vec<usize>,
    searches: Vec<Search>,
    /// These two are by search and action.
    slots: Vec<Slot>,
    best_actions: Vec<[f32; 4]>,
    plans: u32,
}

impl Group {
    fn add(&mut self, index: usize, inquiry: &Inquiry, worlds: &[Sketch<'_>]) {
        self.searches.push(Search {
            first_ending: self.chunk.playouts() as u32,
            first_action: self.chunk.add_plans(worlds, inquiry.record.plans as usize),
            first_slot: self.slots.len() as u32,
            first_loss: self.plans,
            ..inquiry.record
        });
        self.rounds = inquiry.rounds;
        self.members.push(index);
        self.slots.extend(&inquiry.slots);
        self.best_actions.extend(inquiry.best.iter().map(|action| action.controls()).map(|[x, y, z]| [x, y, z, 0.0]));
        self.plans += inquiry.record.plans;
    }

    fn launch(mut self, gpu: &Gpu, buffers: &mut Buffers) -> Result<Launched, DeviceError> {
        let first_drawn = self.chunk.close_plans();
        for search in &mut self.searches {
            search.first_action += first_drawn;
        }
        self.chunk.upload(gpu, buffers)?;
        buffers.searches.write(gpu, &self.searches)?;
        buffers.slots.write(gpu, &self.slots)?;
        buffers.best_actions.write(gpu, &self.best_actions)?;
        buffers.losses.reserve(gpu, size_of::<f32>() * self.plans as usize)?;

        let count = self.searches.len() as u32;
        let most_plans = self.searches.iter().map(|search| search.plans).fold(0, u32::max);
        let most_actions = self.searches.iter().map(|search| search.actions).fold(0, u32::max);
        let bindings = buffers.bindings();
        let play_round = |round: u32, plans: u32| {
            let draw = |submission: &mut Submission<'_>| {
                submission.dispatch(&kernels::DRAW, [plans.div_ceil(SEARCH_GROUP), count, 1]);
            };
            let pace = Pace { round, most_playouts: plans, ..Pace::default() };
            let mut submission = self.chunk.play(gpu, buffers, &bindings, pace, draw)?;
            submission.dispatch(&kernels::WEIGH, [count, 1, 1]);
            submission.dispatch(&kernels::REFIT, [most_actions, count, 1]);
            Ok::<_, DeviceError>(submission)
        };
        for round in 0..self.rounds {
            play_round(round, most_plans)?.submit()?;
        }
        let search_words = size_of_val(&self.searches[..]) / 4;
        let results = [(&buffers.searches, 0..search_words), (&buffers.best_actions, 0..4 * self.best_actions.len())];
        let readback = play_round(self.rounds, KEPT_PLANS)?.read_back(&results)?;
        Ok(Launched { members: self.members, search_words, readback })
    }
}

/// A group whose best plans are on their way back.
struct Launched {
    members: Vec<usize>,
    search_words: usize,
    readback: Readback,
}

impl Launched {
    fn collect(self, gpu: &Gpu, inquiries: &mut [&mut Inquiry]) -> Result<(), DeviceError> {
        self.readback.wait(gpu, |words| {
            let (searches, actions) = words.split_at(self.search_words);
            let actions: &[[f32; 4]] = bytemuck::cast_slice(actions);
            for (index, search) in self.members.iter().zip(bytemuck::cast_slice::<_, Search>(searches)) {
                let best = &actions[search.first_slot as usize..][..search.actions as usize];
                let rounds = inquiries[*index].rounds + 1;
                if search.rounds_done != rounds || best.iter().any(|[.., mark]| *mark != rounds as f32) {
                    return Err(DeviceError::Failed("it left a search unfinished".into()));
                }
                inquiries[*index].settle(search, best);
            }
            Ok(())
        })?
    }
}
