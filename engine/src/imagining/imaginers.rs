//! All agents' questions to the imagination, and its answers.

use super::imaginer::Imaginer;
use super::observer::Observer;
use crate::clock::Clock;
use crate::error::Error;
use crate::minds::Minds;
use crate::nearby::Nearby;
use crate::things::Things;
use mindseye_imagination::{Action, Answer, Imagination, Pending, Question};
use mindseye_shaders::{Device, DeviceExt};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// Who asked a question, and when.
struct Ticket {
    index: usize,
    tick: u64,
}

/// Questions whose answers are due at one tick.
struct Batch {
    due: u64,
    tickets: Vec<Ticket>,
    answers: Pending,
}

pub struct Imaginers {
    /// The rows that have quests, in order, and one imaginer for each.
    pub rows: Vec<usize>,
    pub all: Vec<Imaginer>,
    device: Device,
    imagination: Imagination,
    batches: Vec<Batch>,
    /// Those of this tick, until they are taken.
    answers: Vec<(Ticket, Answer)>,
    nearby: Nearby,
    /// All sequences screened so far.
    pub playouts: u64,
    /// The things that images had no room for.
    pub left_out: u64,
    /// The sequences of actions that the world overtook.
    pub dropped: u64,
}

fn has_turn(things: &Things, row: usize, clock: Clock) -> bool {
    clock.is_turn(row, things.kind(row).imagination.every)
}

impl Imaginers {
    pub fn new(things: &Things, device: &Device) -> Self {
        let rows = things.rows(|kind| !kind.quests.is_empty());
        Self {
            all: rows.iter().copied().map(Imaginer::new).collect(),
            rows,
            device: device.clone(),
            imagination: Imagination::new(device),
            batches: Vec::new(),
            answers: Vec::new(),
            nearby: Nearby::default(),
            playouts: 0,
            left_out: 0,
            dropped: 0,
        }
    }

    pub fn of(&self, row: usize) -> Option<&Imaginer> {
        self.rows.binary_search(&row).ok().map(|index| &self.all[index])
    }

    /// What a row's playouts have it do now.
    pub fn action(&self, row: usize) -> Option<Action> {
        self.of(row)?.actions.front().copied()
    }

    /// A row that has come into the world has learned nothing yet.
    pub fn welcome(&mut self, row: usize) {
        if let Ok(index) = self.rows.binary_search(&row) {
            self.all[index] = Imaginer::new(row);
        }
    }

    /// Waits for the answers that are due in this tick.
    pub fn wait_for_answers(&mut self, clock: Clock) -> Result<(), Error> {
        for batch in self.batches.extract_if(.., |batch| batch.due == clock.tick) {
            self.answers.extend(batch.tickets.into_iter().zip(batch.answers.wait()?));
        }
        Ok(())
    }

    /// Moves those whose turn it is on to their next action, and hands out the answers.
    pub fn take_answers(&mut self, things: &Things, clock: Clock) {
        for imaginer in self.all.iter_mut().filter(|imaginer| has_turn(things, imaginer.row, clock)) {
            imaginer.finish_action();
        }
        for (ticket, answer) in self.answers.drain(..) {
            let imaginer = &mut self.all[ticket.index];
            let Some(asked) = imaginer.asked.take_if(|asked| asked.tick == ticket.tick) else { continue };
            self.playouts += answer.playouts as u64;
            // An answer is of no use to an agent that has since turned to something else.
            let is_wanted = things.quest(imaginer.row) == Some(asked.quest);
            imaginer.answer = is_wanted.then_some(answer);
            imaginer.actions = imaginer.answer.iter().flat_map(|answer| &answer.actions).copied().collect();
        }
    }

    /// Asks the next question of each pursuer whose turn it is, and that waits for no answer.
    pub fn ask(&mut self, things: &Things, minds: &Minds, clock: Clock) -> Result<(), Error> {
        let mut askers = Vec::new();
        for (index, imaginer) in self.all.iter_mut().enumerate() {
            match (things.quest(imaginer.row), has_turn(things, imaginer.row, clock)) {
                (None, true) => imaginer.rest(),
                (None, false) => imaginer.actions.clear(),
                (Some(quest), true) if imaginer.asked.is_none() => askers.push((index, imaginer, quest)),
                (Some(_), _) => {}
            }
        }
        if askers.is_empty() {
            return Ok(());
        }
        self.nearby.rebuild(things);
        let reconsider = |(index, imaginer, quest): (usize, &mut Imaginer, u16)| {
            let observer = Observer {
                things,
                nearby: &self.nearby,
                agent: imaginer.row,
                time: clock.time(),
                range: f32::INFINITY,
            };
            let mind = minds.of(imaginer.row).expect("only minds have quests");
            imaginer.reconsider(observer, mind, quest, clock.tick).map(|is_dropped| (index, is_dropped))
        };
        let asked: Vec<_> = self.device.install(|| askers.into_par_iter().map(reconsider).collect::<Result<_, _>>())?;
        for (index, is_dropped) in &asked {
            self.dropped += u64::from(*is_dropped);
            self.left_out += self.all[*index].model.left_out as u64;
        }
        self.submit(things, clock.seed, asked.into_iter().map(|(index, _)| index))
    }

    /// Sends off the questions that these imaginers have asked; those that are due together share a batch.
    pub fn submit(&mut self, things: &Things, seed: u64, indices: impl Iterator<Item = usize>) -> Result<(), Error> {
        let mut by_due_tick: BTreeMap<u64, Vec<(Ticket, Question)>> = BTreeMap::new();
        for index in indices {
            let imaginer = &self.all[index];
            let Some(asked) = &imaginer.asked else { continue };
            let spec = &things.kind(imaginer.row).imagination;
            let batch = by_due_tick.entry(asked.tick + spec.latency as u64 * spec.every).or_default();
            batch.push((Ticket { index, tick: asked.tick }, imaginer.question(asked, things, seed)));
        }
        for (due, batch) in by_due_tick {
            let (tickets, questions) = batch.into_iter().unzip();
            self.batches.push(Batch { due, tickets, answers: self.imagination.ask(questions)? });
        }
        Ok(())
    }
}
