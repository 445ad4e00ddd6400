//! All minds: they think in parallel, and what they attempt is then tried against the true world in a fixed order.

use crate::Error;
use crate::bodies::{Bodies, Columns, id_of};
use crate::scenario::Scenario;
use crate::simulation::is_turn;
use glam::Vec3;
use mindseye_mind::{Mind, Nature, Report, Situation};
use mindseye_types::{Act, Intent, Movement, Percept, Purpose, Stream};
use rayon::prelude::*;
use serde::Serialize;

/// A goal that an agent completed in this tick.
#[derive(Clone, Copy, Debug)]
pub struct Happening {
    pub row: usize,
    pub report: Report,
    pub position: Vec3,
}

#[derive(Serialize)]
pub struct Thinker {
    pub row: usize,
    pub mind: Mind,
    /// The percepts since its last thought; of one source, only the latest.
    inbox: Vec<Percept>,
    #[serde(skip)]
    decided: Option<(Intent, Option<Report>)>,
}

#[derive(Serialize)]
pub struct Minds {
    /// By row.
    thinkers: Vec<Thinker>,
}

pub fn nature_of<'a>(scenario: &'a Scenario, state: &Columns, row: usize) -> &'a Nature {
    scenario.kinds[state.kinds[row].index()].nature.as_ref().expect("only kinds with needs think")
}

impl Minds {
    pub fn new(scenario: &Scenario, state: &Columns, seed: u64) -> Self {
        let thinker = |row: usize| {
            let nature = scenario.kinds[state.kinds[row].index()].nature.as_ref()?;
            let mind = Mind::new(nature, &mut Stream::new(seed, row as u64, 0, Purpose::Temperament));
            Some(Thinker { row, mind, inbox: Vec::new(), decided: None })
        };
        Self { thinkers: (0..state.kinds.len()).filter_map(thinker).collect() }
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

    pub fn receive(&mut self, row: usize, percepts: impl Iterator<Item = Percept>) {
        let Some(Thinker { inbox, .. }) = self.index(row).map(|index| &mut self.thinkers[index]) else { return };
        for percept in percepts {
            inbox.retain(|earlier| earlier.source != percept.source);
            inbox.push(percept);
        }
    }

    /// Lets the agents whose turn it is think, and carries out what they decide.
    pub fn think(
        &mut self,
        scenario: &Scenario,
        bodies: &mut Bodies,
        seed: u64,
        tick: u64,
        log: &mut Vec<Happening>,
    ) -> Result<(), Error> {
        let state = &bodies.state;
        self.thinkers.par_iter_mut().with_min_len(64).for_each(|Thinker { row, mind, inbox, decided }| {
            let (row, kind) = (*row, &scenario.kinds[state.kinds[*row].index()]);
            if state.present[row] && is_turn(row, kind.thinks_every, tick) {
                if kind.knows_all {
                    *inbox = everything(scenario, state, row);
                }
                let (position, heading, blocked) = (state.positions[row], state.heading(row), state.blocked[row]);
                let now = Situation { time: scenario.rate.seconds(tick), position, heading, blocked };
                let mut random = Stream::new(seed, row as u64, tick, Purpose::Think);
                *decided = Some(mind.think(nature_of(scenario, state, row), inbox, now, &mut random));
                inbox.clear();
            }
        });
        for Thinker { row, mind, decided, .. } in &mut self.thinkers {
            let (row, position) = (*row, bodies.state.positions[*row]);
            let Some((intent, report)) = decided.take().filter(|_| bodies.state.present[row]) else { continue };
            bodies.state.orders[row].movement = intent.movement;
            log.extend(report.map(|report| Happening { row, report, position }));
            match intent.act {
                Some(act) if is_within_reach(scenario, &bodies.state, row, act) => {
                    succeed(scenario, bodies, mind, row, act, tick, log)?
                }
                Some(_) => mind.fail(),
                None => {}
            }
        }
        Ok(())
    }

    /// Completes the `pursue` goals that the true world now meets.
    pub fn check_quests(
        &mut self,
        scenario: &Scenario,
        bodies: &mut Bodies,
        tick: u64,
        log: &mut Vec<Happening>,
    ) -> Result<(), Error> {
        for Thinker { row, mind, .. } in &mut self.thinkers {
            let (row, state) = (*row, &bodies.state);
            let Movement::Imagine { quest } = state.orders[row].movement else { continue };
            let quest = &scenario.kinds[state.kinds[row].index()].quests[usize::from(quest)];
            let sought = (0..state.kinds.len())
                .filter(|other| *other != row && state.present[*other] && quest.what[state.kinds[*other].index()]);
            let nearest = sought
                .map(|other| (other, state.positions[other].distance(state.positions[row])))
                .min_by(|a, b| a.1.total_cmp(&b.1));
            if let Some((other, _)) = nearest.filter(|(_, gap)| *gap < quest.within) {
                bodies.state.orders[row].movement = Movement::Stand;
                let act = Act { target: id_of(other), reach: quest.within, removes: quest.removes };
                succeed(scenario, bodies, mind, row, act, tick, log)?;
            }
        }
        Ok(())
    }
}

/// The sense of an agent that knows all: every thing but scenery, as it truly is.
fn everything(scenario: &Scenario, state: &Columns, own: usize) -> Vec<Percept> {
    let is_scenery =
        |row: usize| scenario.kinds[state.kinds[row].index()].look.as_ref().is_some_and(|look| look.entity.scenery);
    let rows = (0..state.kinds.len()).filter(|row| *row != own && state.present[*row] && !is_scenery(*row));
    rows.map(|row| Percept { source: id_of(row), kind: state.kinds[row], position: state.positions[row] }).collect()
}

fn is_within_reach(scenario: &Scenario, state: &Columns, row: usize, act: Act) -> bool {
    let (target, here) = (act.target as usize - 1, state.positions[row]);
    let gap = state
        .solid(&scenario.kinds, target)
        .map_or(state.positions[target].distance(here), |solid| solid.contact(here.into()).distance);
    state.present[target] && gap <= act.reach
}

fn succeed(
    scenario: &Scenario,
    bodies: &mut Bodies,
    mind: &mut Mind,
    row: usize,
    act: Act,
    tick: u64,
    log: &mut Vec<Happening>,
) -> Result<(), Error> {
    let report = mind.succeed(nature_of(scenario, &bodies.state, row), Some(act.target));
    log.extend(report.map(|report| Happening { row, report, position: bodies.state.positions[row] }));
    if act.removes { bodies.remove(scenario, act.target as usize - 1, tick) } else { Ok(()) }
}
