//! Alarm calls. A flyer that sees a threat startles its neighbours, and they theirs, so that a wave runs through the flock.

use crate::clock::Clock;
use crate::things::{Startle, Things};
use glam::Vec3Swizzles;
use mindseye_motion::Flyer;
use mindseye_scenario::Alarm;
use mindseye_shaders::{Device, DeviceExt};
use mindseye_world::Grid;
use rayon::prelude::*;

fn alarm_of(things: &Things, row: usize) -> Alarm {
    things.kind(row).alarm.expect("only flyers with a call are startled")
}

/// Startles those of `rows` who hear a call of their own kind in this tick.
pub fn pass_on(device: &Device, things: &mut Things, rows: &[usize], clock: Clock) {
    let mut startles = std::mem::take(&mut things.startles);
    startles.retain(|row, startle| clock.tick < startle.tick + alarm_of(things, *row).rests_until);
    let calls = |row: usize, startle: &Startle| {
        startle.relays > 0 && clock.tick == startle.tick + alarm_of(things, row).calls_at
    };
    let due: Vec<usize> = startles.iter().filter(|(row, startle)| calls(**row, startle)).map(|(row, _)| *row).collect();
    if !due.is_empty() {
        let mut callers = Vec::new();
        let mut grid = Grid::default();
        things.index(&due, &mut callers, &mut grid);
        let hear = |row: &usize| {
            let here = things.positions[*row];
            let range = alarm_of(things, *row).range;
            let mut first = None;
            grid.near(0, here.xz(), range, |index| {
                let caller = callers[index];
                if things.kinds[caller] == things.kinds[*row] && things.positions[caller].distance(here) <= range {
                    first = Some(first.map_or(caller, |earlier: usize| earlier.min(caller)));
                }
            });
            let call = startles[&first.filter(|_| things.present[*row] && !startles.contains_key(row))?];
            Some((*row, Startle { threat: call.threat, tick: clock.tick, relays: call.relays - 1 }))
        };
        let heard: Vec<_> = device.install(|| rows.par_iter().with_min_len(1024).filter_map(hear).collect());
        startles.extend(heard);
    }
    things.startles = startles;
}

/// Startles those who see a threat, and gives one to those whom a call has startled. `flyers` has one for each of `rows`.
pub fn exchange(things: &mut Things, rows: &[usize], flyers: &mut [Flyer], clock: Clock) {
    for (row, flyer) in rows.iter().zip(&*flyers) {
        if let Some(threat) = flyer.threat
            && let Some(alarm) = things.kind(*row).alarm
        {
            things.startles.entry(*row).or_insert(Startle { threat, tick: clock.tick, relays: alarm.relays });
        }
    }
    for (row, startle) in &things.startles {
        if clock.tick < startle.tick + alarm_of(things, *row).flees_until
            && let Ok(index) = rows.binary_search(row)
        {
            flyers[index].threat.get_or_insert(startle.threat);
        }
    }
}
