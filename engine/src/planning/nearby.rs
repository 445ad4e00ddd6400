//! The things near an agent, found without going through all of them.

use crate::bodies::Columns;
use crate::scenario::{Body, Scenario, Spawn};
use glam::{Quat, Vec3, Vec3Swizzles};
use mindseye_motion::Solid;
use mindseye_world::{Disc, Grid};

/// An index of either the fixed things or all others.
#[derive(Default)]
pub struct Layer {
    rows: Vec<usize>,
    grid: Grid,
    /// How many of each kind it holds.
    counts: Vec<usize>,
}

impl Layer {
    fn rebuild(&mut self, scenario: &Scenario, state: &Columns, fixed: bool) {
        let belongs =
            |row: &usize| state.present[*row] && matches!(state.kind(scenario, *row).body, Body::Fixed) == fixed;
        self.rows.clear();
        self.rows.extend((0..state.kinds.len()).filter(belongs));
        self.counts = vec![0; scenario.kinds.len()];
        self.rows.iter().for_each(|row| self.counts[state.kinds[*row].index()] += 1);
        let reach = |spawn: &Spawn| {
            Solid::new(spawn.shape, Vec3::ZERO, Quat::IDENTITY).map_or(0.0, |solid| solid.reach().length())
        };
        let radii: Vec<f32> = scenario.spawns.iter().map(reach).collect();
        let disc =
            |row: &usize| Disc { centre: state.positions[*row].xz(), radius: radii[state.spawns[*row]], world: 0 };
        self.grid.rebuild(&self.rows.iter().map(disc).collect::<Vec<_>>());
    }

    /// The `count` rows of the `wanted` kinds whose surfaces are nearest to an agent, and how many that leaves out.
    pub fn nearest(
        &self,
        (scenario, state): (&Scenario, &Columns),
        agent: usize,
        count: usize,
        wanted: impl Fn(usize) -> bool,
    ) -> (Vec<usize>, usize) {
        let is_among = wanted(state.kinds[agent].index()) && self.rows.binary_search(&agent).is_ok();
        let all = (0..self.counts.len()).filter(|kind| wanted(*kind)).map(|kind| self.counts[kind]).sum::<usize>()
            - usize::from(is_among);
        let (here, mut radius, mut found) = (state.positions[agent], 4.0_f32, Vec::new());
        while found.len() < count.min(all) && radius.is_finite() {
            radius *= 2.0;
            found.clear();
            self.grid.near(0, here.xz(), radius, |index| {
                let row = self.rows[index];
                if row != agent && wanted(state.kinds[row].index()) {
                    found.extend(Some((state.gap(scenario, row, here), row)).filter(|(gap, _)| *gap <= radius));
                }
            });
        }
        found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        (found.into_iter().take(count).map(|(_, row)| row).collect(), all.saturating_sub(count))
    }
}

/// The fixed things, and then the others.
#[derive(Default)]
pub struct Nearby(pub [Layer; 2]);

impl Nearby {
    pub fn rebuild(&mut self, scenario: &Scenario, state: &Columns) {
        self.0.iter_mut().zip([true, false]).for_each(|(layer, fixed)| layer.rebuild(scenario, state, fixed));
    }

    /// The nearest thing of the kinds `what`, other than `except`, whose centre is nearer than `within` to a point.
    pub fn within(&self, state: &Columns, point: Vec3, within: f32, what: &[bool], except: usize) -> Option<usize> {
        let mut best = (within, None);
        for layer in &self.0 {
            layer.grid.near(0, point.xz(), within, |index| {
                let (row, gap) = (layer.rows[index], state.positions[layer.rows[index]].distance(point));
                if gap < best.0 && row != except && state.present[row] && what[state.kinds[row].index()] {
                    best = (gap, Some(row));
                }
            });
        }
        best.1
    }
}
