//! Whether walkers can get to what they know of, or may be shown.

use crate::FileError;
use crate::bodies::{Columns, id_of};
use crate::scenario::{Body, Scenario};
use glam::Vec3Swizzles;

/// A destination may lie this far into a wall.
const DEEPEST: f32 = 0.5;

/// Each such destination needs someone who can reach it, and each walker who knows of any needs one within reach.
pub fn check_ways(scenario: &Scenario, state: &Columns) -> Result<(), FileError> {
    let Some(floor) = &scenario.floor else { return Ok(()) };
    let walkers = state.rows(scenario, |kind| kind.nature.as_ref().is_some_and(|nature| nature.map.is_some()));
    let walkers: Vec<usize> = walkers.into_iter().filter(|row| state.present[*row]).collect();
    let has = |table: &[bool], kind: usize| table.get(kind) == Some(&true);
    let knows = |walker: &crate::scenario::Kind, kind: usize| has(&walker.knows, kind) && !has(&walker.avoids, kind);
    let is_destination = |row: &usize| {
        let (kind, all) = (state.kinds[*row].index(), &scenario.kinds);
        matches!(all[kind].body, Body::Fixed)
            && all.iter().any(|own| knows(own, kind) || own.shows.iter().any(|it| it.what[kind]))
    };
    let destinations: Vec<usize> = (0..state.kinds.len()).filter(is_destination).collect();
    let place = |row: usize| state.positions[row].xz();
    let reaches = |walker: usize, end: usize| {
        state
            .kind(scenario, walker)
            .nature
            .as_ref()
            .is_some_and(|nature| nature.way(place(walker), place(end)).1.is_finite())
    };
    let name = |row: usize| {
        format!("the `{}` {} at {}", state.kind(scenario, row).name, id_of(row), scenario.chart.name(place(row)))
    };
    let fault = |row: usize, problem: String| {
        Err(scenario.fault(&scenario.spawns[state.spawns[row]], format_args!("{} {problem}", name(row))))
    };
    for end in &destinations {
        let depth = floor.distance_outside(place(*end));
        if depth > DEEPEST {
            return fault(*end, format!("is unreachable: it lies {depth:.1} m outside the walkable area"));
        }
        if !walkers.is_empty() && !walkers.iter().any(|walker| reaches(*walker, *end)) {
            return fault(
                *end,
                "is unreachable: walls, or gaps narrower than a body, cut it off from every walker".into(),
            );
        }
    }
    for walker in walkers {
        let mut known =
            destinations.iter().filter(|end| knows(state.kind(scenario, walker), state.kinds[**end].index()));
        if let Some(first) = known.clone().next().filter(|_| !known.any(|end| reaches(walker, *end))) {
            return fault(
                walker,
                format!("is walled in: {} is unreachable from there, as is all else that it knows of", name(*first)),
            );
        }
    }
    Ok(())
}
