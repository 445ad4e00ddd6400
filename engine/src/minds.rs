//! All minds: they think in parallel, and what they attempt is then tried against the true world in a fixed order.

use crate::bodies::{Bodies, Columns, id_of, row_of};
use crate::scenario::Scenario;
use crate::simulation::is_turn;
use crate::{Error, senses};
use glam::Vec3;
use mindseye_mind::{Mind, Nature, Report, Situation};
use mindseye_types::{Act, Intent, Movement, Percept, Purpose, Senses, Stream};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// An event of this tick.
#[derive(Clone, Copy, Debug)]
pub struct Happening {
    pub row: usize,
    pub report: Report,
    pub position: Vec3,
}

#[derive(Default, Serialize, Deserialize)]
struct Thinker {
    row: usize,
    mind: Mind,
    /// The percepts since its last thought; of one source and sense, only the latest.
    inbox: Vec<Percept>,
    #[serde(skip)]
    intent: Option<Intent>,
    #[serde(skip)]
    reports: Vec<Report>,
}

#[derive(Serialize, Deserialize)]
pub struct Minds {
    /// By row.
    thinkers: Vec<Thinker>,
    #[serde(skip)]
    pub happenings: Vec<Happening>,
    /// The births that found no spare row, and what the memories of the dead had evicted.
    #[serde(skip)]
    pub births_without_room: u64,
    #[serde(skip)]
    pub evicted_before: u64,
}

pub fn nature_of<'a>(scenario: &'a Scenario, state: &Columns, row: usize) -> &'a Nature {
    state.kind(scenario, row).nature.as_ref().expect("only kinds with a mind think")
}

/// A new mind for a row, with what its kind knows from the start.
fn newborn(scenario: &Scenario, state: &Columns, row: usize, seed: u64, tick: u64) -> Thinker {
    let (nature, knows) = (nature_of(scenario, state, row), &state.kind(scenario, row).knows);
    let mut random = Stream::new(seed, row as u64, tick, Purpose::Temperament);
    let mut mind = Mind::new(nature, state.traits[row], scenario.rate.seconds(tick), &mut random);
    let others = if knows.is_empty() { 0..0 } else { 0..state.kinds.len() };
    for other in others.filter(|other| *other != row && state.present[*other] && knows[state.kinds[*other].index()]) {
        mind.tell(nature, senses::percept(scenario, state, row, other, state.positions[other], Senses::TOLD));
    }
    Thinker { row, mind, ..Thinker::default() }
}

impl Minds {
    pub fn new(scenario: &Scenario, state: &Columns, seed: u64) -> Self {
        let thinkers = state
            .rows(scenario, |kind| kind.nature.is_some())
            .into_iter()
            .map(|row| newborn(scenario, state, row, seed, 0));
        Self { thinkers: thinkers.collect(), happenings: Vec::new(), births_without_room: 0, evicted_before: 0 }
    }

    /// The rows that have a mind.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.thinkers.iter().map(|thinker| thinker.row)
    }

    fn index(&self, row: usize) -> Option<usize> {
        self.thinkers.binary_search_by_key(&row, |thinker| thinker.row).ok()
    }

    pub fn of(&self, row: usize) -> Option<&Mind> {
        self.index(row).map(|index| &self.thinkers[index].mind)
    }

    pub fn of_mut(&mut self, row: usize) -> Option<&mut Mind> {
        self.index(row).map(|index| &mut self.thinkers[index].mind)
    }

    /// The chunks that all memories have dropped to keep within their budgets.
    pub fn evicted(&self) -> u64 {
        self.evicted_before
            + self.thinkers.iter().map(|thinker| u64::from(thinker.mind.memory().evicted())).sum::<u64>()
    }

    pub fn receive(&mut self, row: usize, percepts: impl Iterator<Item = Percept>) {
        if let Some(index) = self.index(row) {
            self.thinkers[index].receive(percepts);
        }
    }

    /// Gives every mind what `percepts_of` has for its row.
    pub fn receive_all<I: Iterator<Item = Percept>>(&mut self, percepts_of: impl Fn(usize) -> I + Sync) {
        self.thinkers.par_iter_mut().with_min_len(512).for_each(|thinker| thinker.receive(percepts_of(thinker.row)));
    }

    /// Gives those that have come into the world, by birth or by returning, new minds.
    pub fn welcome(&mut self, scenario: &Scenario, bodies: &mut Bodies, seed: u64, tick: u64) {
        for row in std::mem::take(&mut bodies.arrivals) {
            if let Some(index) = self.index(row) {
                let old =
                    std::mem::replace(&mut self.thinkers[index], newborn(scenario, &bodies.state, row, seed, tick));
                self.evicted_before += u64::from(old.mind.memory().evicted());
            }
        }
    }

    /// Lets the agents whose turn it is think, and carries out what they decide.
    pub fn think(&mut self, scenario: &Scenario, bodies: &mut Bodies, seed: u64, tick: u64) -> Result<(), Error> {
        self.thinkers
            .par_iter_mut()
            .with_min_len(64)
            .try_for_each(|thinker| thinker.think(scenario, bodies, seed, tick))?;
        for index in 0..self.thinkers.len() {
            let row = self.thinkers[index].row;
            if let Some(intent) = self.thinkers[index].intent.take().filter(|_| bodies.state.present[row]) {
                bodies.state.orders[row].movement = intent.movement;
                intent.act.map_or(Ok(()), |act| self.attempt(scenario, bodies, index, act, seed, tick))?;
            }
            self.log(index, &bodies.state);
        }
        Ok(())
    }

    fn log(&mut self, index: usize, state: &Columns) {
        let Thinker { row, reports, .. } = &mut self.thinkers[index];
        self.happenings.extend(reports.drain(..).map(|report| Happening {
            row: *row,
            report,
            position: state.positions[*row],
        }));
    }

    fn attempt(
        &mut self,
        scenario: &Scenario,
        bodies: &mut Bodies,
        index: usize,
        act: Act,
        seed: u64,
        tick: u64,
    ) -> Result<(), Error> {
        let (row, state) = (self.thinkers[index].row, &bodies.state);
        let reaches = |id: u32, reach: f32| {
            state.present[row_of(id)] && state.gap(scenario, row_of(id), state.positions[row]) <= reach
        };
        let (worked, other) = match act {
            Act::Use { target, reach, .. } | Act::Tell { target, reach, .. } if !reaches(target, reach) => {
                (false, Some(target))
            }
            Act::Use { target, removes, .. } => {
                removes.then(|| bodies.remove(scenario, row_of(target), tick)).transpose()?;
                (true, Some(target))
            }
            Act::Tell { target, news, .. } => {
                // Hearsay does not replace what the listener remembers for itself.
                let listener =
                    self.of_mut(row_of(target)).zip(news).filter(|(mind, news)| !mind.memory().knows(news.source));
                if let Some((mind, news)) = listener {
                    mind.tell(nature_of(scenario, state, row_of(target)), Percept { senses: Senses::TOLD, ..news });
                }
                (true, Some(target))
            }
            Act::GiveBirth => {
                let child = bodies.give_birth(scenario, row, seed, tick)?;
                self.births_without_room += u64::from(child.is_none());
                (child.is_some(), child.map(id_of))
            }
            Act::Die => bodies.remove(scenario, row, tick).map(|()| (true, None))?,
        };
        let Thinker { mind, reports, .. } = &mut self.thinkers[index];
        mind.settle(nature_of(scenario, &bodies.state, row), worked, other, reports);
        Ok(())
    }

    /// Tells an agent that its quest is met, and by which other row.
    pub fn complete_quest(
        &mut self,
        scenario: &Scenario,
        bodies: &mut Bodies,
        (row, other): (usize, usize),
        removes: bool,
        seed: u64,
        tick: u64,
    ) -> Result<(), Error> {
        let index = self.index(row).expect("only minds have quests");
        bodies.state.orders[row].movement = Movement::Stand;
        self.attempt(
            scenario,
            bodies,
            index,
            Act::Use { target: id_of(other), reach: f32::INFINITY, removes },
            seed,
            tick,
        )?;
        self.log(index, &bodies.state);
        Ok(())
    }
}

impl Thinker {
    fn receive(&mut self, percepts: impl Iterator<Item = Percept>) {
        for percept in percepts {
            self.inbox.retain(|earlier| (earlier.source, earlier.senses) != (percept.source, percept.senses));
            self.inbox.push(percept);
        }
    }

    fn think(&mut self, scenario: &Scenario, bodies: &Bodies, seed: u64, tick: u64) -> Result<(), Error> {
        let (row, state) = (self.row, &bodies.state);
        if !state.present[row] || !is_turn(row, state.kind(scenario, row).thinks_every, tick) {
            return Ok(());
        }
        senses::other_percepts(scenario, bodies, row, &mut self.inbox)?;
        let gone = senses::seen_to_be_gone(scenario, bodies, row, &self.mind);
        gone.into_iter()
            .filter(|id| !self.inbox.iter().any(|it| it.source == *id))
            .for_each(|id| self.mind.drop_belief(id));
        let (position, heading, blocked) = (state.positions[row], state.heading(row), state.blocked[row]);
        let (now, mut random) = (
            Situation { time: scenario.rate.seconds(tick), position, heading, blocked },
            Stream::new(seed, row as u64, tick, Purpose::Think),
        );
        self.intent =
            Some(self.mind.think(nature_of(scenario, state, row), &self.inbox, now, &mut random, &mut self.reports));
        self.inbox.clear();
        Ok(())
    }
}
