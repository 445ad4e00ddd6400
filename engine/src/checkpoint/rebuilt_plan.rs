//! A checkpoint whose floor plan now gives other walls than it did when it was saved.
//!
//! The plan's rows come last, so no other id changes. They are taken from the scenario, and the old walls are forgotten.

use super::saving;
use crate::things::{Things, id_of};
use glam::Vec3Swizzles;
use mindseye_checkpoint::saved::{self, State};
use mindseye_scenario::Body;
use std::ops::Range;

/// Gives the state the floor and the walls of `fresh`, if its own differ. Gives the ids that its walls had.
pub fn replace_walls(state: &mut State, fresh: &Things) -> Option<Range<u32>> {
    let floor = fresh.count() - fresh.scenario.floor.as_ref()?.outline().count() - 1;
    let old = &mut state.things;
    let is_unchanged = old.positions.get(floor..)? == &fresh.positions[floor..]
        && old.rotations.get(floor..)? == &fresh.rotations[floor..];
    let new = saving::things(fresh);
    let (_, old_walls) = old.kinds.last_mut().filter(|(kind, _)| *kind == fresh.kind(fresh.count() - 1).name)?;
    if is_unchanged || old.positions.len().checked_sub(*old_walls) != Some(floor + 1) {
        return None;
    }
    let gone = id_of(floor + 1)..id_of(old.positions.len());
    *old_walls = fresh.count() - floor - 1;
    replace_rows(old, &new, floor);
    step_out_of_walls(old, fresh);
    forget(state, &gone);
    Some(gone)
}

fn replace_rows(old: &mut saved::Things, new: &saved::Things, first: usize) {
    fn replace<T: Clone>(old: &mut Vec<T>, new: &[T], first: usize) {
        old.truncate(first);
        old.extend_from_slice(&new[first..]);
    }
    replace(&mut old.colors, &new.colors, first);
    replace(&mut old.positions, &new.positions, first);
    replace(&mut old.rotations, &new.rotations, first);
    replace(&mut old.velocities, &new.velocities, first);
    replace(&mut old.angular_velocities, &new.angular_velocities, first);
    replace(&mut old.movements, &new.movements, first);
    replace(&mut old.blocked, &new.blocked, first);
    replace(&mut old.present, &new.present, first);
    for (name, column) in &mut old.traits {
        if let Some(new) = new.traits.get(name) {
            replace(column, new, first);
        }
    }
}

/// A wall that has moved may have passed over a walker.
fn step_out_of_walls(things: &mut saved::Things, fresh: &Things) {
    let Some(floor) = &fresh.scenario.floor else { return };
    for row in fresh.rows(|kind| matches!(kind.body, Body::Walker(_))) {
        let position = &mut things.positions[row];
        if things.present.get(row) == Some(&true) && position.is_finite() {
            [position.x, position.z] = floor.nearest_walkable(position.xz()).into();
        }
    }
}

/// Minds are not part of the state, and forget as they are restored.
fn forget(state: &mut State, gone: &Range<u32>) {
    for imaginer in &mut state.imaginers {
        imaginer.beliefs.retain(|belief| !gone.contains(&belief.id));
        for record in &mut imaginer.experience {
            record.deviations.retain(|(id, _)| !gone.contains(id));
        }
        if let Some(asked) = &mut imaginer.asked {
            asked.spoken_for.take_if(|id| gone.contains(id));
        }
    }
    state.sight.exposures.retain(|exposure| !gone.contains(&exposure.target));
    for (_, history) in &mut state.sight.histories {
        history.aware.retain(|awareness| !gone.contains(&awareness.id));
        history.inhibited.retain(|(id, _)| !gone.contains(id));
        history.gaze.take_if(|(id, _)| gone.contains(id));
    }
    // Walkers' detours, and Rapier's state, have the old walls in them.
    state.things.walking.clear();
    state.solver = None;
}
