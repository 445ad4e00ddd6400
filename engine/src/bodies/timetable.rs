//! When the things of entrances and paths are due.

use crate::clock::Clock;
use crate::things::{Return, Things};
use mindseye_scenario::{Place, Spawn};
use mindseye_types::{Purpose, Stream};
use std::ops::Range;

/// Each spawn, with its rows but for the spare ones.
pub fn rows_by_spawn(things: &Things) -> impl Iterator<Item = (&Spawn, Range<usize>)> {
    things.scenario.spawns.iter().scan(0, |first, spawn| {
        let rows = *first..*first + spawn.count;
        *first = rows.end + spawn.spare;
        Some((spawn, rows))
    })
}

/// When each of a spawn's rows is due. An entrance brings none before the end of the first tick, which has its event.
pub fn times(spawn: &Spawn, rows: &Range<usize>, clock: Clock) -> Vec<f64> {
    let Some(entrance) = &spawn.entrance else { return vec![0.0; rows.len()] };
    let mut random = Stream::new(clock.seed, rows.start as u64, 0, Purpose::Enter);
    let times = entrance.times(rows.len(), spawn.group, &mut random);
    times.into_iter().map(|time| time.max(clock.rate.seconds(1))).collect()
}

/// Those on paths need no room, and keep their own times.
pub fn schedule(things: &mut Things, clock: Clock) {
    let mut entries = Vec::new();
    for (spawn, rows) in rows_by_spawn(things) {
        if spawn.entrance.is_some() && !matches!(spawn.place, Place::Path(_)) {
            // One is brought in at the end of a tick.
            let entry = |(time, row)| Return { tick: clock.rate.ticks(time) - 1, row };
            entries.extend(times(spawn, &rows, clock).into_iter().zip(rows).map(entry));
        }
    }
    things.returns = entries;
}
