//! Events for things that come near each other, or touch.

use crate::things::{AgentEvent, POINT_RADIUS, Pair, Things, id_of};
use glam::Vec3Swizzles;
use mindseye_mind::EventRecord;
use mindseye_motion::SolidMesh;
use mindseye_scenario::Encounter;
use mindseye_shaders::{Device, DeviceExt};
use mindseye_world::{Disc, Grid};
use rayon::prelude::*;
use std::collections::BTreeSet;

/// Bodies are kept from overlapping, so those this near are touching.
const TOUCHING: f32 = 0.005;
/// Two must part by this much more before they can meet again.
const PARTED: f32 = 0.25;

pub struct Encounters {
    /// The rows whose kind has any.
    rows: Vec<usize>,
    /// The rows that they may meet, those of them that are present, and their places.
    others: Vec<usize>,
    present: Vec<usize>,
    grid: Grid,
}

fn outer_radius(things: &Things, row: usize) -> f32 {
    let of_mesh = || things.kind(row).solid_mesh().map_or(POINT_RADIUS, SolidMesh::outer_radius);
    things.solid(row).map_or_else(of_mesh, |solid| solid.outer_radius())
}

impl Encounters {
    pub fn new(things: &Things) -> Self {
        let kinds = &things.scenario.kinds;
        let is_met = |other: usize| kinds.iter().flat_map(|kind| &kind.encounters).any(|it| it.with[other]);
        let met: Vec<bool> = (0..kinds.len()).map(is_met).collect();
        Self {
            rows: things.rows(|kind| !kind.encounters.is_empty()),
            others: (0..things.count()).filter(|row| things.is_among(*row, &met)).collect(),
            present: Vec::new(),
            grid: Grid::default(),
        }
    }

    /// Adds an event for each pair that was not near in the tick before, and gives the rows that are to be removed.
    /// Of two who would remove one thing, the first does.
    pub fn find(&mut self, device: &Device, things: &mut Things, events: &mut Vec<AgentEvent>) -> BTreeSet<usize> {
        let mut removed = BTreeSet::new();
        if self.rows.is_empty() {
            return removed;
        }
        self.present.clear();
        self.present.extend(self.others.iter().filter(|row| things.present[**row]));
        let disc =
            |row: &usize| Disc { centre: things.positions[*row].xz(), radius: outer_radius(things, *row), world: 0 };
        self.grid.rebuild_on(device, &self.present.iter().map(disc).collect::<Vec<_>>());

        let each = self.rows.par_iter().with_min_len(512).flat_map_iter(|row| self.pairs(things, *row));
        let mut pairs: Vec<Pair> = device.install(|| each.collect());
        pairs.sort_unstable();
        for pair in pairs.iter().filter(|pair| !things.encounters.contains(pair)) {
            let Encounter { event, removes, .. } = things.kind(pair.row).encounters[pair.encounter];
            if removes && (removed.contains(&pair.row) || !removed.insert(pair.other)) {
                continue;
            }
            let record = EventRecord { event, target: Some(id_of(pair.other)) };
            events.push(AgentEvent { agent: pair.row, position: things.positions[pair.row], record });
        }
        pairs.retain(|pair| !removed.contains(&pair.row) && !removed.contains(&pair.other));
        things.encounters = pairs.into_iter().collect();
        removed
    }

    fn pairs(&self, things: &Things, row: usize) -> Vec<Pair> {
        let mut pairs = Vec::new();
        if !things.present[row] {
            return pairs;
        }
        for (index, encounter) in things.kind(row).encounters.iter().enumerate() {
            let within = encounter.within + TOUCHING;
            let reach = outer_radius(things, row) + within + PARTED;
            self.grid.near(0, things.positions[row].xz(), reach, |slot| {
                let other = self.present[slot];
                if other == row || !things.is_among(other, &encounter.with) {
                    return;
                }
                // The gap from the centre is much cheaper, and rules out most.
                if things.gap(other, things.positions[row]) > reach + POINT_RADIUS {
                    return;
                }
                let pair = Pair { row, encounter: index, other };
                let gap = things.gap_between(row, other);
                let begins = gap <= within && things.velocities[other].length() >= encounter.above_speed;
                if begins || gap <= within + PARTED && things.encounters.contains(&pair) {
                    pairs.push(pair);
                }
            });
        }
        pairs
    }
}
