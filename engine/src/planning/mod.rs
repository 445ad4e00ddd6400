//! Agents that act by playouts. Thinking takes simulated time: the world goes on, and a tick waits for a late answer.

mod imaginer;
mod nearby;
mod scene;

pub use imaginer::Imaginer;

use crate::Error;
use crate::bodies::{Bodies, Columns};
use crate::minds::Minds;
use crate::scenario::{Aim, Scenario};
use crate::simulation::is_turn;
use glam::Vec3;
use mindseye_imagination::{Action, Imagination, Pending};
use mindseye_perception::Device;
use mindseye_shaders::DeviceExt;
use mindseye_types::Movement;
use nearby::Nearby;
use rayon::prelude::*;
use scene::Setting;
use std::collections::BTreeMap;

/// Questions that were asked together.
struct Batch {
    due: u64,
    /// Each asker's index, and the tick at which it asked.
    members: Vec<(usize, u64)>,
    answers: Pending,
}

pub struct Planning {
    /// By row.
    pub imaginers: Vec<Imaginer>,
    device: Device,
    imagination: Imagination,
    batches: Vec<Batch>,
    nearby: Nearby,
    /// All sequences screened so far; the things that images had no room for; and the plans that the world overtook.
    pub playouts: u64,
    pub left_out: u64,
    pub dropped: u64,
}

fn quest_of(state: &Columns, row: usize) -> Option<u16> {
    if let Movement::Imagine { quest } = state.orders[row].movement { Some(quest) } else { None }
}

impl Planning {
    pub fn new(scenario: &Scenario, state: &Columns, device: &Device) -> Self {
        Self {
            imaginers: state.rows(scenario, |kind| !kind.quests.is_empty()).into_iter().map(Imaginer::new).collect(),
            device: device.clone(),
            imagination: Imagination::new(device),
            batches: Vec::new(),
            nearby: Nearby::default(),
            playouts: 0,
            left_out: 0,
            dropped: 0,
        }
    }

    fn index(&self, row: usize) -> Option<usize> {
        self.imaginers.binary_search_by_key(&row, |imaginer| imaginer.row).ok()
    }

    pub fn of(&self, row: usize) -> Option<&Imaginer> {
        self.index(row).map(|index| &self.imaginers[index])
    }

    /// Those that have come into the world have learned nothing yet.
    pub fn welcome(&mut self, arrivals: &[usize]) {
        for row in arrivals {
            self.index(*row).into_iter().for_each(|index| self.imaginers[index] = Imaginer::new(*row));
        }
    }

    /// Takes the answers that are due, asks the next questions, and gives each pursuer its action.
    pub fn advance(
        &mut self,
        scenario: &Scenario,
        state: &mut Columns,
        minds: &Minds,
        seed: u64,
        tick: u64,
    ) -> Result<(), Error> {
        let has_turn = |row: usize| is_turn(row, state.kind(scenario, row).imagining.every, tick);
        self.imaginers.iter_mut().filter(|imaginer| has_turn(imaginer.row)).for_each(Imaginer::finish_action);
        self.receive(state, tick)?;
        let mut asking = Vec::new();
        for (index, imaginer) in self.imaginers.iter_mut().enumerate() {
            match (quest_of(state, imaginer.row), has_turn(imaginer.row)) {
                (None, true) => imaginer.rest(),
                (None, false) => imaginer.plan.clear(),
                (Some(quest), true) if imaginer.asked.is_none() => asking.push((index, imaginer, quest)),
                (Some(_), _) => {}
            }
        }
        if !asking.is_empty() {
            self.nearby.rebuild(scenario, state);
            let (state, nearby, time) = (&*state, &self.nearby, scenario.rate.seconds(tick));
            let reconsider = |(index, imaginer, quest): (usize, &mut Imaginer, u16)| {
                let (agent, mind) = (imaginer.row, minds.of(imaginer.row).expect("only minds have quests"));
                let is_dropped =
                    imaginer.reconsider(Setting { scenario, state, nearby, agent, time }, mind, quest, tick)?;
                Ok::<_, Error>((index, is_dropped, imaginer.scene.left_out))
            };
            let asked: Vec<_> =
                self.device.install(|| asking.into_par_iter().map(reconsider).collect::<Result<_, _>>())?;
            self.dropped += asked.iter().filter(|(_, is_dropped, _)| *is_dropped).count() as u64;
            self.left_out += asked.iter().map(|(.., left_out)| *left_out as u64).sum::<u64>();
            self.submit(scenario, state, seed, asked.into_iter().map(|(index, ..)| index))?;
        }
        for imaginer in &self.imaginers {
            state.orders[imaginer.row].action = imaginer.plan.front().copied().unwrap_or(Action::REST);
        }
        Ok(())
    }

    /// An answer is of no use to an agent that has since turned to something else.
    fn receive(&mut self, state: &Columns, tick: u64) -> Result<(), Error> {
        for Batch { members, answers, .. } in self.batches.extract_if(.., |batch| batch.due == tick) {
            for ((index, asked_at), answer) in members.into_iter().zip(answers.wait()?) {
                let imaginer = &mut self.imaginers[index];
                let Some(asked) = imaginer.asked.take_if(|asked| asked.tick == asked_at) else { continue };
                self.playouts += answer.playouts as u64;
                imaginer.answer = Some(answer).filter(|_| quest_of(state, imaginer.row) == Some(asked.quest));
                imaginer.plan = imaginer.answer.iter().flat_map(|answer| &answer.actions).copied().collect();
            }
        }
        Ok(())
    }

    /// Sends off the questions of these imaginers; those that are due together share a batch.
    pub fn submit(
        &mut self,
        scenario: &Scenario,
        state: &Columns,
        seed: u64,
        indices: impl Iterator<Item = usize>,
    ) -> Result<(), Error> {
        let mut batches: BTreeMap<u64, Vec<_>> = BTreeMap::new();
        for (index, imaginer) in indices.map(|index| (index, &self.imaginers[index])) {
            if let Some(((due, question), asked)) =
                imaginer.question(scenario, state, seed).zip(imaginer.asked.as_ref())
            {
                batches.entry(due).or_default().push(((index, asked.tick), question));
            }
        }
        for (due, batch) in batches {
            let (members, questions) = batch.into_iter().unzip();
            self.batches.push(Batch { due, members, answers: self.imagination.ask(questions)? });
        }
        Ok(())
    }

    /// Completes the `pursue` goals that the true world now meets.
    pub fn check_quests(
        &mut self,
        scenario: &Scenario,
        bodies: &mut Bodies,
        minds: &mut Minds,
        seed: u64,
        tick: u64,
    ) -> Result<(), Error> {
        if self.imaginers.iter().any(|imaginer| quest_of(&bodies.state, imaginer.row).is_some()) {
            self.nearby.rebuild(scenario, &bodies.state);
        }
        for row in self.imaginers.iter().map(|imaginer| imaginer.row) {
            let state = &bodies.state;
            let Some(quest) = quest_of(state, row).map(|quest| &state.kind(scenario, row).quests[usize::from(quest)])
            else {
                continue;
            };
            let mut sought =
                (0..state.kinds.len()).filter(|other| state.present[*other] && quest.what[state.kinds[*other].index()]);
            let met = match &quest.aim {
                Aim::Reach(within) => self.nearby.within(state, state.positions[row], *within, &quest.what, row),
                Aim::Bring(to, within) => sought
                    .find(|other| self.nearby.within(state, state.positions[*other], *within, to, *other).is_some()),
                Aim::Topple(degrees) => {
                    sought.find(|other| (state.rotations[*other] * Vec3::Y).y < degrees.to_radians().cos())
                }
            };
            if let Some(other) = met {
                minds.complete_quest(scenario, bodies, (row, other), quest.removes, seed, tick)?;
            }
        }
        Ok(())
    }
}
