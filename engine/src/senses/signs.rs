//! Learning of one thing by perceiving another: a sign shows an exit, and so does someone who is heading there.

use crate::clock::Clock;
use crate::minds::Minds;
use crate::percepts;
use crate::things::{AgentEvent, Things, id_of, row_of};
use glam::Vec3Swizzles;
use mindseye_mind::EventRecord;
use mindseye_scenario::Channel;
use mindseye_types::{Purpose, Stream};
use rustc_hash::FxHashMap;

pub struct Signs {
    /// For each thing without a mind, and each of its kind's `shows`: the match that was nearest to it at the start.
    pointing: FxHashMap<(usize, usize), usize>,
}

/// An agent has perceived something, as it does every so many ticks.
#[derive(Clone, Copy)]
pub struct Perceived {
    pub agent: usize,
    pub source: usize,
    pub by: Channel,
}

impl Signs {
    /// `things` are as they were spawned.
    pub fn new(things: &Things) -> Self {
        let guide = (0..things.count())
            .find(|row| things.kind(*row).spec.as_ref().is_some_and(|spec| spec.wayfinder.is_some()));
        let mut pointing = FxHashMap::default();
        for sign in things.rows(|kind| kind.spec.is_none()) {
            let length_from = |row: usize| match guide {
                Some(guide) => things.way(guide, row, sign).length,
                None => things.positions[row].xz().distance(things.positions[sign].xz()),
            };
            for (index, shows) in things.kind(sign).shows.iter().enumerate() {
                let matches = (0..things.count()).filter(|row| *row != sign && things.is_among(*row, &shows.what));
                if let Some((_, nearest)) =
                    matches.map(|row| (length_from(row), row)).min_by(|a, b| a.0.total_cmp(&b.0))
                {
                    pointing.insert((sign, index), nearest);
                }
            }
        }
        Self { pointing }
    }

    /// What the source shows by one of its kind's `shows`, if the agent perceives that and does not know of it yet.
    fn news(&self, things: &Things, minds: &Minds, encounter: Perceived, index: usize) -> Option<usize> {
        let Perceived { agent, source, by } = encounter;
        let shows = Some(&things.kind(source).shows[index]).filter(|shows| shows.by == by)?;
        let shown = match minds.of(source) {
            Some(mind) => row_of(mind.target()?),
            None => *self.pointing.get(&(source, index))?,
        };
        let is_shown = shown != agent && things.is_among(shown, &shows.what);
        (is_shown && !minds.of(agent)?.knows(things.spec(agent), id_of(shown))).then_some(shown)
    }

    /// Whether [`heed`](Self::heed) could tell the agent anything.
    pub fn has_news(&self, things: &Things, minds: &Minds, encounter: Perceived) -> bool {
        (0..things.kind(encounter.source).shows.len()).any(|index| self.news(things, minds, encounter, index).is_some())
    }

    /// Tells the agent of what the source shows, if that gets across.
    pub fn heed(&self, things: &Things, minds: &mut Minds, encounter: Perceived, clock: Clock) {
        let Perceived { agent, source, by } = encounter;
        let kind = things.kind(agent);
        let every = if by == Channel::Sight { kind.eyes.map_or(1, |eyes| eyes.every) } else { kind.thinks_every };
        for (index, shows) in things.kind(source).shows.iter().enumerate() {
            let Some(shown) = self.news(things, minds, encounter, index) else { continue };
            let pair = Stream::new(clock.seed, agent as u64, source as u64, Purpose::Heed).bits();
            let chance_of_missing = (-shows.rate * clock.rate.seconds(every) as f32).exp();
            if Stream::new(pair, index as u64, clock.tick, Purpose::Heed).unit() < chance_of_missing {
                continue;
            }
            minds
                .of_mut(agent)
                .expect("only a mind has news")
                .tell(things.spec(agent), percepts::hearsay(things, agent, shown));
            if let Some(event) = shows.event {
                let record = EventRecord { event, target: Some(id_of(source)) };
                minds.events.push(AgentEvent { agent, position: things.positions[agent], record });
            }
        }
    }
}
