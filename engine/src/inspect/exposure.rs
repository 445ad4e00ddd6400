//! Who saw and noticed which target.

use crate::simulation::Simulation;
use crate::things::id_of;

/// What one agent has had of one thing whose kind is a `target`. Times are in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Exposure {
    /// The agent's id.
    pub agent: u32,
    /// The target's id.
    pub target: u32,
    /// The first look that showed any of it.
    pub first_visible: Option<f64>,
    /// The first look at which the agent's awareness of it passed the scenario's `noticed_at`.
    pub first_noticed: Option<f64>,
    /// Where the agent's eye then was.
    pub noticed_from: Option<[f32; 3]>,
    /// How far that was from the target's centre.
    pub distance: Option<f32>,
    /// For how long it has been in view, in all.
    pub dwell: f64,
}

impl Simulation {
    /// The ids of the things whose kind is a `target`.
    pub fn targets(&self) -> Vec<u32> {
        self.bodies.things().rows(|kind| kind.is_target).into_iter().map(id_of).collect()
    }

    /// One for each target and each agent that has looked at all, whether or not it saw that target; by agent.
    pub fn exposures(&self) -> impl Iterator<Item = Exposure> {
        let targets = self.bodies.things().rows(|kind| kind.is_target);
        let lookers = (0..self.eyes.has_looked.len()).filter(|row| self.eyes.has_looked[*row]);
        lookers.flat_map(move |agent| {
            let others = targets.clone().into_iter().filter(move |target| *target != agent);
            others.map(move |target| self.exposure(agent, target))
        })
    }

    fn exposure(&self, agent: usize, target: usize) -> Exposure {
        let rate = self.clock.rate;
        let record = self.eyes.exposures.get(&(agent, target));
        let noticed = record.and_then(|record| record.noticed);
        Exposure {
            agent: id_of(agent),
            target: id_of(target),
            first_visible: record.map(|record| rate.seconds(record.first_visible)),
            first_noticed: noticed.map(|noticed| rate.seconds(noticed.tick)),
            noticed_from: noticed.map(|noticed| noticed.eye.into()),
            distance: noticed.map(|noticed| noticed.distance),
            dwell: rate.seconds(record.map_or(0, |record| record.ticks_in_view)),
        }
    }
}
