//! The things that flyers flee from.

use crate::things::Things;
use glam::{Vec3, Vec3Swizzles};
use mindseye_scenario::{Body, Kind};
use mindseye_world::Grid;
use std::collections::BTreeMap;

/// For each flyer with eyes whose last look showed a threat: where that was.
pub type Alarms = BTreeMap<usize, Vec3>;

pub struct Threats {
    rows: Vec<usize>,
    present: Vec<usize>,
    grid: Grid,
}

impl Threats {
    pub fn new(things: &Things) -> Self {
        let kinds = &things.scenario.kinds;
        let flees_from = |flyer: &Kind, kind: usize| matches!(&flyer.body, Body::Flyer(_, flees) if flees[kind]);
        let feared: Vec<bool> =
            (0..kinds.len()).map(|kind| kinds.iter().any(|flyer| flees_from(flyer, kind))).collect();
        let rows = (0..things.count()).filter(|row| things.is_among(*row, &feared)).collect();
        Self { rows, present: Vec::new(), grid: Grid::default() }
    }

    pub fn update(&mut self, things: &Things) {
        things.index(&self.rows, &mut self.present, &mut self.grid);
    }

    /// The place of the nearest thing within `range` that a flyer flees from, and whose place `accept` takes.
    pub fn nearest(&self, things: &Things, row: usize, range: f32, accept: impl Fn(Vec3) -> bool) -> Option<Vec3> {
        let Body::Flyer(_, flees) = &things.kind(row).body else { return None };
        let here = things.positions[row];
        let mut nearest = None;
        let mut reach = range;
        self.grid.near(0, here.xz(), range, |index| {
            let other = self.present[index];
            let there = things.positions[other];
            if here.distance(there) < reach && other != row && things.is_among(other, flees) && accept(there) {
                nearest = Some(there);
                reach = here.distance(there);
            }
        });
        nearest
    }
}
