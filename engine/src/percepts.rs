//! All that a mind may learn of the true world passes through this file.

use crate::bodies::Bodies;
use crate::error::Error;
use crate::things::{Things, id_of, row_of};
use glam::{Quat, Vec3};
use mindseye_mind::Mind;
use mindseye_perception::{Eye, Focus};
use mindseye_types::{Percept, Senses, check};

/// An agent can tell that a place is empty up to this far away.
const PLAIN_VIEW: f32 = 8.0;
/// A thing whose surface is further than this from where it is believed to be is not there.
const MISPLACED: f32 = 1.0;
/// The most that an eye's focus may weigh a feature by.
const MAX_FOCUS: f32 = 100.0;

/// A row's eye as it stands, if its kind has eyes. Its mind's feelings steer the focus.
pub fn eye_of(things: &Things, row: usize, mind: Option<&Mind>) -> Option<Eye> {
    let eyes = things.kind(row).eyes.as_ref()?;
    let rotation = things.rotations[row];
    let position = things.positions[row] + rotation * eyes.offset;
    let mut eye = Eye::new(id_of(row), eyes.camera).at(position.into()).turned(rotation.into()).owned_by(id_of(row));
    eye.focus = eyes.focus;
    // A mind without feelings is not even read, since that would be a cache miss for each eye.
    if let Some(mind) = mind.filter(|_| !things.spec(row).concepts.is_empty()) {
        let weights = eyes.focus.weights();
        let factors = mind.focus(things.spec(row));
        eye.focus = Focus::from_weights(std::array::from_fn(|index| (weights[index] * factors[index]).min(MAX_FOCUS)));
    }
    Some(eye)
}

/// What an agent makes of the thing in `row`, which a sense has put at `position`.
///
/// Of the kinds that its `mind.locates` names, it gets the true centre and heading instead.
#[inline]
pub fn percept(things: &Things, agent: usize, row: usize, position: Vec3, sense: Senses) -> Percept {
    let mut percept = Percept::new(id_of(row), things.kinds[row], position, sense);
    percept.traits = things.traits[row];
    if things.is_among(row, &things.kind(agent).locates) {
        percept.position = things.positions[row];
        percept.heading = things.heading(row);
    }
    percept
}

/// What an agent has of a thing when it is told of it.
pub fn hearsay(things: &Things, agent: usize, row: usize) -> Percept {
    percept(things, agent, row, things.positions[row], Senses::TOLD)
}

/// Adds what the senses that need no device report: knowing everything but scenery, and a programmer's own.
pub fn add_other_senses(bodies: &Bodies, agent: usize, percepts: &mut Vec<Percept>) -> Result<(), Error> {
    let things = bodies.things();
    let kind = things.kind(agent);
    let mut add = |row: usize, position: Vec3| {
        if row != agent && things.present[row] {
            percepts.push(percept(things, agent, row, position, Senses::OTHER));
        }
    };
    if kind.knows_all {
        for (row, _) in bodies.world().roles().iter().enumerate().filter(|(_, role)| !role.scenery) {
            add(row, things.positions[row]);
        }
    }
    for named in &kind.senses {
        for (id, position) in named.sense.sense(bodies.world(), id_of(agent)) {
            let Some(row) = things.row(id).filter(|_| check::finite("", &position).is_ok()) else {
                let name = &named.name;
                return Err(Error::Failed(format!(
                    "the sense `{name}` gave the id {id} at {position:?}, which is no entity or no place"
                )));
            };
            add(row, position.into());
        }
    }
    Ok(())
}

/// The remembered things whose place is near, in plain view and empty. Sightings cannot tell: they leave out what is dull.
pub fn seen_to_be_gone(bodies: &Bodies, agent: usize, mind: &Mind) -> Vec<u32> {
    let things = bodies.things();
    let mut gone = Vec::new();
    let Some(eye) = eye_of(things, agent, None) else { return gone };
    mind.memory().within(eye.position.into(), PLAIN_VIEW.min(eye.camera.far), |belief| {
        let row = row_of(belief.source);
        let is_there = || things.present[row] && things.gap(row, belief.position) <= MISPLACED;
        let mut in_mind = mind.working_memory().iter().chain(mind.sensory_store());
        if !in_mind.any(|trace| trace.percept.source == belief.source)
            && !is_there()
            && is_in_field_of_view(&eye, belief.position)
            && bodies.is_in_plain_view(eye.position.into(), belief.position)
        {
            gone.push(belief.source);
        }
    });
    gone
}

pub fn is_in_field_of_view(eye: &Eye, point: Vec3) -> bool {
    let in_frame = Quat::from_array(eye.rotation).conjugate() * (point - Vec3::from(eye.position));
    let is_within = |coordinate: f32, side: u32| (0.0..=side as f32).contains(&coordinate);
    eye.camera
        .project(in_frame.into())
        .is_some_and(|[x, y]| is_within(x, eye.camera.width) && is_within(y, eye.camera.height))
}
