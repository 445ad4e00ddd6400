//! Whether walkers can get to what they know of, or may be shown.

use crate::things::{Things, id_of};
use glam::Vec3Swizzles;
use mindseye_scenario::{Body, Kind};
use mindseye_world::FileError;

/// A destination may lie this far into a wall.
const MAX_DEPTH: f32 = 0.5;

/// Whether a kind knows of the thing in `row` from the start, and not just as something to go round.
fn knows(things: &Things, kind: &Kind, row: usize) -> bool {
    things.is_among(row, &kind.knows) && !things.is_among(row, &kind.obstacles)
}

fn is_destination(things: &Things, row: usize) -> bool {
    let leads_there =
        |kind: &Kind| knows(things, kind, row) || kind.shows.iter().any(|shows| things.is_among(row, &shows.what));
    matches!(things.kind(row).body, Body::Fixed) && things.scenario.kinds.iter().any(leads_there)
}

fn name(things: &Things, row: usize) -> String {
    let place = things.scenario.transform.name(things.positions[row].xz());
    format!("the `{}` {} at {place}", things.kind(row).name, id_of(row))
}

/// Each such destination needs someone who can reach it, and each walker who knows of any needs one within reach.
pub fn check(things: &Things) -> Result<(), FileError> {
    let Some(floor) = &things.scenario.floor else { return Ok(()) };
    let mut walkers = things.rows(|kind| kind.spec.as_ref().is_some_and(|spec| spec.wayfinder.is_some()));
    walkers.retain(|row| things.present[*row]);
    let destinations: Vec<usize> = (0..things.count()).filter(|row| is_destination(things, *row)).collect();
    let place = |row: usize| things.positions[row].xz();
    let reaches = |walker: usize, end: usize| things.way(walker, walker, end).length.is_finite();
    let fault = |row: usize, problem: &str| {
        Err(things.scenario.fault(things.spawn(row), format_args!("{} {problem}", name(things, row))))
    };
    for end in &destinations {
        let depth = floor.distance_outside(place(*end));
        if depth > MAX_DEPTH {
            return fault(*end, &format!("is unreachable: it lies {depth:.1} m outside the walkable area"));
        }
        if !walkers.is_empty() && !walkers.iter().any(|walker| reaches(*walker, *end)) {
            return fault(*end, "is unreachable: walls, or gaps narrower than a body, cut it off from every walker");
        }
    }
    for walker in walkers {
        let known = || destinations.iter().filter(|end| knows(things, things.kind(walker), **end));
        if let Some(first) = known().next()
            && !known().any(|end| reaches(walker, *end))
        {
            let first = name(things, *first);
            return fault(
                walker,
                &format!("is walled in: {first} is unreachable from there, as is all else that it knows of"),
            );
        }
    }
    Ok(())
}
