//! Who saw and noticed which target.

use crate::Simulation;
use crate::bodies::{Columns, id_of, row_of};
use crate::perception::Look;
use crate::scenario::Scenario;
use glam::Vec3;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Record {
    first_visible: u64,
    /// The tick, where the agent was, and how far from the target.
    noticed: Option<(u64, Vec3, f32)>,
    ticks_in_view: u64,
}

/// By the rows of the agent and of the target.
#[derive(Default, Serialize, Deserialize)]
pub struct Exposures(BTreeMap<(usize, usize), Record>);

impl Exposures {
    /// Takes in a look from `eye`.
    pub fn add(&mut self, scenario: &Scenario, state: &Columns, (row, eye): (usize, Vec3), look: &Look<'_>, tick: u64) {
        let every = state.kind(scenario, row).eyes.map_or(1, |eyes| eyes.every);
        for target in look.targets().iter().filter(|target| target.pixels > 0.0) {
            let new = Record { first_visible: tick, noticed: None, ticks_in_view: 0 };
            let record = self.0.entry((row, row_of(target.id))).or_insert(new);
            record.ticks_in_view += every;
            if target.awareness >= scenario.noticed_at {
                record.noticed.get_or_insert((tick, eye, eye.distance(state.positions[row_of(target.id)])));
            }
        }
    }
}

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
        self.bodies.state.rows(&self.scenario, |kind| kind.is_target).into_iter().map(id_of).collect()
    }

    /// One for each target and each agent that has looked at all, whether or not it saw that target; by agent.
    pub fn exposures(&self) -> impl Iterator<Item = Exposure> {
        let (targets, rate) = (self.targets(), self.scenario.rate);
        let exposure = move |row: usize, target: u32| {
            let record = self.senses.exposures.0.get(&(row, row_of(target)));
            let noticed = record.and_then(|record| record.noticed);
            Exposure {
                agent: id_of(row),
                first_visible: record.map(|record| rate.seconds(record.first_visible)),
                first_noticed: noticed.map(|(tick, ..)| rate.seconds(tick)),
                noticed_from: noticed.map(|(_, eye, _)| eye.into()),
                distance: noticed.map(|(.., distance)| distance),
                dwell: rate.seconds(record.map_or(0, |record| record.ticks_in_view)),
                target,
            }
        };
        let lookers = (0..self.senses.has_looked.len()).filter(|row| self.senses.has_looked[*row]);
        lookers.flat_map(move |row| {
            targets.clone().into_iter().filter(move |id| *id != id_of(row)).map(move |id| exposure(row, id))
        })
    }
}
