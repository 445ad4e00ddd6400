//! Who saw and noticed which target.

use crate::clock::Clock;
use crate::things::{Things, row_of};
use glam::Vec3;
use mindseye_perception::{Eye, Look};
use std::collections::BTreeMap;

/// The look at which an agent's awareness of a target passed the scenario's `noticed_at`.
#[derive(Clone, Copy, Debug)]
pub struct Noticing {
    pub tick: u64,
    pub eye: Vec3,
    /// From the eye to the target's centre.
    pub distance: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct ExposureRecord {
    pub first_visible: u64,
    pub noticed: Option<Noticing>,
    pub ticks_in_view: u64,
}

/// By the rows of the agent and of the target.
pub type Exposures = BTreeMap<(usize, usize), ExposureRecord>;

/// Takes in one look.
pub fn add(exposures: &mut Exposures, things: &Things, eye: &Eye, look: &Look<'_>, clock: Clock) {
    let agent = row_of(eye.id);
    for target in look.targets().iter().filter(|target| target.pixels > 0.0) {
        let row = row_of(target.id);
        let new = ExposureRecord { first_visible: clock.tick, noticed: None, ticks_in_view: 0 };
        let record = exposures.entry((agent, row)).or_insert(new);
        record.ticks_in_view += things.kind(agent).eyes.map_or(1, |eyes| eyes.every);
        if record.noticed.is_none() && target.awareness >= things.scenario.noticed_at {
            let eye = Vec3::from(eye.position);
            record.noticed = Some(Noticing { tick: clock.tick, eye, distance: eye.distance(things.positions[row]) });
        }
    }
}
