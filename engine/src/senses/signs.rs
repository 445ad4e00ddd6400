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

    /// Tells the agent of what the source shows, if that gets across.
    pub fn heed(&self, things: &Things, minds: &mut Minds, encounter: Perceived, clock: Clock) {
        let Perceived { agent, source, by } = encounter;
        let kind = things.kind(agent);
        let every = if by == Channel::Sight { kind.eyes.map_or(1, |eyes| eyes.every) } else { kind.thinks_every };
        for (index, shows) in things.kind(source).shows.iter().enumerate().filter(|(_, shows)| shows.by == by) {
            let shown = match minds.of(source) {
                Some(mind) => mind.target().map(row_of),
                None => self.pointing.get(&(source, index)).copied(),
            };
            let Some(shown) = shown.filter(|row| *row != agent && things.is_among(*row, &shows.what)) else { continue };
            let Some(mind) = minds.of_mut(agent) else { return };
            if mind.knows(things.spec(agent), id_of(shown)) {
                continue;
            }
            let pair = Stream::new(clock.seed, agent as u64, source as u64, Purpose::Heed).bits();
            let chance_of_missing = (-shows.rate * clock.rate.seconds(every) as f32).exp();
            if Stream::new(pair, index as u64, clock.tick, Purpose::Heed).unit() < chance_of_missing {
                continue;
            }
            mind.tell(things.spec(agent), percepts::hearsay(things, agent, shown));
            if let Some(event) = shows.event {
                let record = EventRecord { event, target: Some(id_of(source)) };
                minds.events.push(AgentEvent { agent, position: things.positions[agent], record });
            }
        }
    }
}
