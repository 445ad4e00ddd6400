//! All minds. They think in parallel, give intents, and are told what came of those.

use crate::bodies::{Bodies, Outcome};
use crate::clock::Clock;
use crate::error::Error;
use crate::things::{AgentEvent, Things, row_of};
use crate::{groups, percepts};
use mindseye_mind::{EventRecord, Headway, Mind, Situation};
use mindseye_motion::WalkerState;
use mindseye_perception::Look;
use mindseye_shaders::Device;
use mindseye_types::{Act, Intent, Movement, Percept, Purpose, Senses, Spread, prefetch};
use rayon::prelude::*;

fn headway(state: &WalkerState) -> Headway {
    match state.nearest {
        Some((end, _)) if state.is_cut_off => Headway::CutOff(end),
        _ if state.detour.is_some() || state.retreat.is_some() => Headway::OnDetour,
        _ => Headway::OnRoute,
    }
}

/// An inbox that has grown past this many percepts is given back after its thought.
const USUAL_INBOX: usize = 64;

/// What all who think in one tick have before them.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    pub bodies: &'a Bodies,
    /// Adds what a row hears.
    pub hear: &'a (dyn Fn(usize, &mut Vec<Percept>) + Sync),
    pub clock: Clock,
}

/// A row's mind, with what waits for it.
pub struct Thinker {
    pub row: usize,
    pub mind: Mind,
    /// The percepts since its last thought; of one source and sense, only the latest.
    pub inbox: Vec<Percept>,
    /// The tick at which its reaction delay ends, until it has.
    pub first_thought: Option<u64>,
}

impl Thinker {
    pub fn new(row: usize, mind: Mind, inbox: Vec<Percept>) -> Self {
        Self { row, mind, inbox, first_thought: None }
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

    /// No two of `percepts` may have the same source and sense.
    fn receive(&mut self, percepts: impl Iterator<Item = Percept>) {
        let mut earlier = self.inbox.len();
        percepts.for_each(|percept| {
            let is_outdated = |old: &Percept| old.source == percept.source && old.senses == percept.senses;
            if let Some(index) = self.inbox[..earlier].iter().position(is_outdated) {
                self.inbox.remove(index);
                earlier -= 1;
            }
            self.inbox.push(percept);
        });
    }

    fn has_turn(&self, things: &Things, clock: Clock) -> bool {
        clock.is_turn(self.row, things.kind(self.row).thinks_every)
    }

    /// `None` unless it is its turn.
    fn think(&mut self, turn: Turn<'_>, events: &mut Vec<EventRecord>) -> Result<Option<Intent>, Error> {
        let Turn { bodies, hear, clock } = turn;
        let row = self.row;
        let things = bodies.things();
        if !things.present[row] || things.commands.contains_key(&row) {
            return Ok(None);
        }
        // The first thought does not wait for a turn, so that a delay is kept to the tick.
        let has_reacted = self.first_thought.take_if(|tick| *tick <= clock.tick).is_some();
        if !has_reacted && !self.has_turn(things, clock) {
            return Ok(None);
        }
        if self.first_thought.is_some() {
            // Otherwise all that it has sensed during the delay would reach it at once, as if it were new.
            self.inbox.clear();
            return Ok(None);
        }
        hear(row, &mut self.inbox);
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
            place_in_queue: self.mind.queue(things.spec(row)).and_then(|counter| bodies.place_in_queue(row, counter)),
            escort: groups::escort(things, row),
        };
        let mut random = clock.random(row, Purpose::Think);
        let intent = self.mind.think(things.spec(row), things.drawn(row), &self.inbox, now, &mut random, events);
        self.inbox.clear();
        self.inbox.shrink_to(USUAL_INBOX);
        Ok(Some(intent))
    }
}

/// How many thinkers one thread takes at a time.
const SHARE: usize = 64;

/// What a share of the thinkers has put out in this tick, beside movements. Most have nothing.
#[derive(Default)]
struct Output {
    acts: Vec<(usize, Act)>,
    events: Vec<AgentEvent>,
    error: Option<Error>,
}

impl Output {
    fn fill(&mut self, thinkers: &mut [Thinker], movements: &mut [Option<Movement>], turn: Turn<'_>) {
        let Turn { bodies, clock, .. } = turn;
        self.acts.clear();
        let mut records = Vec::new();
        for (index, movement) in movements.iter_mut().enumerate() {
            if let Some(next) = thinkers.get(index + 1).filter(|next| next.has_turn(bodies.things(), clock)) {
                prefetch::items(&next.inbox);
                next.mind.prefetch();
            }
            prefetch::items(thinkers.get(index + 2..index + 3).unwrap_or_default());
            let thinker = &mut thinkers[index];
            let agent = thinker.row;
            let intent = thinker.think(turn, &mut records).unwrap_or_else(|error| {
                self.error.get_or_insert(error);
                None
            });
            *movement = intent.map(|intent| intent.movement);
            self.acts.extend(intent.and_then(|intent| intent.act).map(|act| (agent, act)));
            let position = bodies.things().positions[agent];
            self.events.extend(records.drain(..).map(|record| AgentEvent { agent, position, record }));
        }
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
    /// In the order of their rows.
    pub thinkers: Vec<Thinker>,
    /// By row: its index among them.
    indices: Vec<Option<u32>>,
    /// Those of this tick.
    pub events: Vec<AgentEvent>,
    /// How many of them came before its thoughts.
    events_before_thoughts: usize,
    /// For each thinker: its new movement, if it has thought in this tick.
    movements: Vec<Option<Movement>>,
    outputs: Vec<Output>,
    /// The rows that any kind `knows`, once a newcomer has needed them.
    known: Option<Vec<usize>>,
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
        let mut indices = vec![None; thinkers.last().map_or(0, |last| last.row + 1)];
        for (index, thinker) in (0..).zip(&thinkers) {
            indices[thinker.row] = Some(index);
        }
        let outputs = thinkers.chunks(SHARE).map(|_| Output::default()).collect();
        Self { movements: vec![None; thinkers.len()], outputs, indices, thinkers, ..Self::default() }
    }

    fn index(&self, row: usize) -> Option<usize> {
        Some((*self.indices.get(row)?)? as usize)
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

    /// Gives every mind the percepts that `percepts_of` makes of its row's look, if it has one.
    pub fn receive_all<'a, I: Iterator<Item = Percept>>(
        &mut self,
        device: &Device,
        look_of: impl Fn(usize) -> Option<Look<'a>> + Sync,
        percepts_of: impl Fn(usize, Look<'a>) -> I + Sync,
    ) {
        self.thinkers.par_chunks_mut(SHARE).spread(device, 8, |thinkers| {
            for index in 0..thinkers.len() {
                if let Some(later) = thinkers.get(index + 3)
                    && let Some(look) = look_of(later.row)
                {
                    prefetch::items(look.sightings());
                    prefetch::room(&later.inbox);
                }
                let row = thinkers[index].row;
                if let Some(look) = look_of(row) {
                    thinkers[index].receive(percepts_of(row, look));
                }
            }
        });
    }

    /// Gives a row that has come into the world a new mind.
    pub fn welcome(&mut self, things: &Things, row: usize, clock: Clock) {
        if let Some(index) = self.index(row) {
            let known = self.known.get_or_insert_with(|| known_rows(things));
            self.evicted_before += u64::from(self.thinkers[index].mind.memory().evicted());
            self.thinkers[index] = Thinker::newborn(things, row, known, clock);
        }
    }

    /// Lets the agents whose turn it is think.
    pub fn think(&mut self, device: &Device, turn: Turn<'_>) -> Result<(), Error> {
        let shares = (self.thinkers.par_chunks_mut(SHARE), self.movements.par_chunks_mut(SHARE), &mut self.outputs);
        shares.into_par_iter().spread(device, 1, |(thinkers, movements, output)| {
            output.fill(thinkers, movements, turn);
        });
        self.events_before_thoughts = self.events.len();
        let mut first_error = None;
        for output in &mut self.outputs {
            self.events.append(&mut output.events);
            first_error = first_error.or(output.error.take());
        }
        first_error.map_or(Ok(()), Err)
    }

    /// How a row wants to move, if it has just thought.
    pub fn movement(&self, row: usize) -> Option<Movement> {
        self.movements[self.index(row)?]
    }

    /// What those who have just thought attempt, in the order of their rows.
    pub fn acts(&self) -> impl Iterator<Item = (usize, Act)> {
        self.outputs.iter().flat_map(|output| &output.acts).copied()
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
                Act::Die => self.hand_over(things, outcome.agent),
                _ => {}
            }
            let Outcome { agent, position, worked, other, .. } = *outcome;
            let mut records = Vec::new();
            self.of_mut(agent).expect("only minds act").settle(things.spec(agent), worked, other, &mut records);
            self.events.extend(records.into_iter().map(|record| AgentEvent { agent, position, record }));
        }
    }

    /// The next of a group goes on with the plan of a leader who has left, and so leaves by the same door.
    fn hand_over(&mut self, things: &Things, gone: usize) {
        let heir = groups::leader(things, gone).filter(|heir| *heir > gone).and_then(|heir| self.index(heir));
        if let Some((leader, heir)) = self.index(gone).zip(heir) {
            let [leader, heir] = self.thinkers.get_disjoint_mut([leader, heir]).expect("they are two");
            heir.mind.take_over_from(&leader.mind);
        }
    }

    /// Hearsay does not replace what the listener remembers for itself.
    fn pass_on(&mut self, things: &Things, listener: usize, news: Percept) {
        if let Some(mind) = self.of_mut(listener).filter(|mind| !mind.knows(things.spec(listener), news.source)) {
            mind.tell(things.spec(listener), Percept { senses: Senses::TOLD, ..news });
        }
    }
}
