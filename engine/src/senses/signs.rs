//! Learning of one thing by perceiving another: a sign shows an exit, and so does someone who is heading there.

use super::percept;
use crate::bodies::{Columns, id_of, row_of};
use crate::minds::{Happening, Minds};
use crate::scenario::{Channel, Scenario};
use glam::Vec3Swizzles;
use mindseye_mind::Report;
use mindseye_types::{Purpose, Senses, Stream};
use rustc_hash::FxHashMap;

pub struct Signs {
    seed: u64,
    /// For each thing without a mind, and each of its kind's `shows`: the match that was nearest to it at the start.
    pointing: FxHashMap<(usize, usize), usize>,
}

impl Signs {
    pub fn new(scenario: &Scenario, state: &Columns, seed: u64) -> Self {
        let (mut pointing, guide) = (
            FxHashMap::default(),
            scenario.kinds.iter().find_map(|kind| kind.nature.as_ref().filter(|it| it.map.is_some())),
        );
        for row in state.rows(scenario, |kind| kind.nature.is_none()) {
            for (index, shows) in state.kind(scenario, row).shows.iter().enumerate() {
                let length = |other: usize| {
                    let [from, to] = [other, row].map(|row| state.positions[row].xz());
                    guide.map_or(from.distance(to), |nature| nature.way(from, to).1)
                };
                let matches =
                    (0..state.kinds.len()).filter(|other| *other != row && shows.what[state.kinds[*other].index()]);
                let nearest = matches.map(|other| (length(other), other)).min_by(|a, b| a.0.total_cmp(&b.0));
                pointing.extend(nearest.map(|(_, other)| ((row, index), other)));
            }
        }
        Self { seed, pointing }
    }

    /// An agent has perceived the thing in `source`, as it does every so many ticks.
    pub fn heed(
        &self,
        (scenario, state): (&Scenario, &Columns),
        minds: &mut Minds,
        [agent, source]: [usize; 2],
        by: Channel,
        tick: u64,
    ) {
        let kind = state.kind(scenario, agent);
        let every = if by == Channel::Sight { kind.eyes.map_or(1, |eyes| eyes.every) } else { kind.thinks_every };
        for (index, shows) in state.kind(scenario, source).shows.iter().enumerate().filter(|(_, shows)| shows.by == by)
        {
            let shown =
                minds.of(source).map_or(self.pointing.get(&(source, index)).copied(), |mind| mind.target().map(row_of));
            let Some(shown) = shown.filter(|row| *row != agent && shows.what[state.kinds[*row].index()]) else {
                continue;
            };
            let Some((mind, nature)) = minds.of_mut(agent).zip(kind.nature.as_ref()) else { return };
            let pair = Stream::new(self.seed, agent as u64, source as u64, Purpose::Heed).bits();
            let gets_across = || {
                Stream::new(pair, index as u64, tick, Purpose::Heed).unit()
                    >= (-shows.rate * scenario.rate.seconds(every) as f32).exp()
            };
            if !mind.memory().knows(id_of(shown)) && gets_across() {
                mind.tell(nature, percept(scenario, state, agent, shown, state.positions[shown], Senses::TOLD));
                let report = shows.event.map(|event| Report { event, target: Some(id_of(source)) });
                minds.happenings.extend(report.map(|report| Happening {
                    row: agent,
                    report,
                    position: state.positions[agent],
                }));
            }
        }
    }
}
