//! All minds. They think in parallel, give intents, and are told what came of those.

use crate::bodies::{Bodies, Outcome};
use crate::clock::Clock;
use crate::error::Error;
use crate::percepts;
use crate::things::{Things, row_of};
use glam::Vec3;
use mindseye_mind::{EventRecord, Headway, Mind, Situation};
use mindseye_motion::WalkerState;
use mindseye_types::{Act, Intent, Percept, Purpose, Senses};
use rayon::prelude::*;

/// An event of this tick.
#[derive(Clone, Copy, Debug)]
pub struct AgentEvent {
    pub agent: usize,
    pub position: Vec3,
    pub record: EventRecord,
}

fn headway(state: &WalkerState) -> Headway {
    match state.nearest {
        Some((end, _)) if state.is_cut_off => Headway::CutOff(end),
        _ if state.detour.is_some() => Headway::OnDetour,
        _ => Headway::OnRoute,
    }
}

/// A row's mind, with what waits for it and what it has just put out.
pub struct Thinker {
    pub row: usize,
    pub mind: Mind,
    /// The percepts since its last thought; of one source and sense, only the latest.
    pub inbox: Vec<Percept>,
    /// The tick at which its reaction delay ends, until it has.
    pub first_thought: Option<u64>,
    intent: Option<Intent>,
    events: Vec<EventRecord>,
}

impl Thinker {
    pub fn new(row: usize, mind: Mind, inbox: Vec<Percept>) -> Self {
        Self { row, mind, inbox, first_thought: None, intent: None, events: Vec::new() }
    }

    /// A new mind, with what its kind knows from the start. That is among `known`.
    fn newborn(things: &Things, row: usize, known: &[usize], clock: Clock) -> Self {
        let mut random = clock.random(row, Purpose::Temperament);
        let mind = Mind::new(things.spec(row), things.traits[row], clock.time(), &mut random);
        let mut thinker = Self::new(row, mind, Vec::new());
        let delay = clock.rate.ticks(things.kind(row).reaction_delay.of(things.drawn(row)).into());
        thinker.first_thought = (delay > 0).then_some(clock.tick + delay);
        thinker.learn_of(things, known.iter().copied());
        thinker
    }

    /// Tells it of those rows that its kind `knows`.
    pub fn learn_of(&mut self, things: &Things, rows: impl Iterator<Item = usize>) {
        let knows = &things.kind(self.row).knows;
        if knows.contains(&true) {
            for other in rows.filter(|other| *other != self.row && things.is_among(*other, knows)) {
                if things.present[other] {
                    self.mind.tell(things.spec(self.row), percepts::hearsay(things, self.row, other));
                }
            }
        }
    }

    fn receive(&mut self, percepts: impl Iterator<Item = Percept>) {
        for percept in percepts {
            self.inbox.retain(|earlier| earlier.source != percept.source || earlier.senses != percept.senses);
            self.inbox.push(percept);
        }
    }

    fn think(&mut self, bodies: &Bodies, clock: Clock) -> Result<(), Error> {
        let row = self.row;
        let things = bodies.things();
        if !things.present[row] {
            return Ok(());
        }
        // The first thought does not wait for a turn, so that a delay is kept to the tick.
        let has_reacted = self.first_thought.take_if(|tick| *tick <= clock.tick).is_some();
        if !has_reacted && !clock.is_turn(row, things.kind(row).thinks_every) {
            return Ok(());
        }
        if self.first_thought.is_some() {
            // Otherwise all that it has sensed during the delay would reach it at once, as if it were new.
            self.inbox.clear();
            return Ok(());
        }
        percepts::add_other_senses(bodies, row, &mut self.inbox)?;
        for id in percepts::seen_to_be_gone(bodies, row, &self.mind) {
            if !self.inbox.iter().any(|percept| percept.source == id) {
                self.mind.drop_belief(id);
            }
        }
        let now = Situation {
            time: clock.time(),
            position: things.positions[row],
            heading: things.heading(row),
            blocked: things.blocked[row],
            radius: things.radius(row),
            headway: things.walking.get(row).map(headway).unwrap_or_default(),
        };
        let mut random = clock.random(row, Purpose::Think);
        let drawn = things.drawn(row);
        self.intent = Some(self.mind.think(things.spec(row), drawn, &self.inbox, now, &mut random, &mut self.events));
        self.inbox.clear();
        Ok(())
    }

    fn take_events(&mut self, position: Vec3) -> impl Iterator<Item = AgentEvent> {
        let agent = self.row;
        self.events.drain(..).map(move |record| AgentEvent { agent, position, record })
    }
}

/// The rows that any kind `knows`.
fn known_rows(things: &Things) -> Vec<usize> {
    let knowers: Vec<&[bool]> =
        things.scenario.kinds.iter().map(|kind| &kind.knows[..]).filter(|knows| knows.contains(&true)).collect();
    if knowers.is_empty() {
        return Vec::new();
    }
    (0..things.count()).filter(|row| knowers.iter().any(|knows| things.is_among(*row, knows))).collect()
}

#[derive(Default)]
pub struct Minds {
    /// By row.
    pub thinkers: Vec<Thinker>,
    /// Those of this tick.
    pub events: Vec<AgentEvent>,
    /// How many of them came before its thoughts.
    events_before_thoughts: usize,
    intents: Vec<(usize, Intent)>,
    /// The births that found no spare row.
    pub births_without_room: u64,
    /// What the memories of the dead had evicted.
    pub evicted_before: u64,
}

impl Minds {
    pub fn new(things: &Things, clock: Clock) -> Self {
        let rows = things.rows(|kind| kind.spec.is_some());
        let known = known_rows(things);
        Self::with_thinkers(rows.into_iter().map(|row| Thinker::newborn(things, row, &known, clock)).collect())
    }

    pub fn with_thinkers(thinkers: Vec<Thinker>) -> Self {
        Self { thinkers, ..Self::default() }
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
        let living = self.thinkers.iter().map(|thinker| u64::from(thinker.mind.memory().evicted()));
        self.evicted_before + living.sum::<u64>()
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

    /// Gives a row that has come into the world a new mind.
    pub fn welcome(&mut self, things: &Things, row: usize, clock: Clock) {
        if let Some(index) = self.index(row) {
            self.evicted_before += u64::from(self.thinkers[index].mind.memory().evicted());
            self.thinkers[index] = Thinker::newborn(things, row, &known_rows(things), clock);
        }
    }

    /// Lets the agents whose turn it is think, and gives their rows and intents in order.
    pub fn think(&mut self, bodies: &Bodies, clock: Clock) -> Result<&[(usize, Intent)], Error> {
        self.thinkers.par_iter_mut().with_min_len(64).try_for_each(|thinker| thinker.think(bodies, clock))?;
        self.events_before_thoughts = self.events.len();
        self.intents.clear();
        for thinker in &mut self.thinkers {
            if let Some(intent) = thinker.intent.take() {
                self.intents.push((thinker.row, intent));
                self.events.extend(thinker.take_events(bodies.things().positions[thinker.row]));
            }
        }
        Ok(&self.intents)
    }

    /// Tells those who have just thought what came of their acts. An act's events follow those of its thought.
    pub fn settle_intents(&mut self, things: &Things, outcomes: &[Outcome]) {
        self.settle(things, outcomes);
        self.events[self.events_before_thoughts..].sort_by_key(|event| event.agent);
    }

    /// Tells agents what came of their acts.
    pub fn settle(&mut self, things: &Things, outcomes: &[Outcome]) {
        for outcome in outcomes {
            match outcome.act {
                Act::Tell { target, news: Some(news), .. } if outcome.worked => {
                    self.pass_on(things, row_of(target), news)
                }
                Act::GiveBirth if !outcome.worked => self.births_without_room += 1,
                _ => {}
            }
            let index = self.index(outcome.agent).expect("only minds act");
            let thinker = &mut self.thinkers[index];
            thinker.mind.settle(things.spec(outcome.agent), outcome.worked, outcome.other, &mut thinker.events);
            self.events.extend(thinker.take_events(outcome.position));
        }
    }

    /// Hearsay does not replace what the listener remembers for itself.
    fn pass_on(&mut self, things: &Things, listener: usize, news: Percept) {
        if let Some(mind) = self.of_mut(listener).filter(|mind| !mind.memory().knows(news.source)) {
            mind.tell(things.spec(listener), Percept { senses: Senses::TOLD, ..news });
        }
    }
}
