//! The things near an agent, found without going through all of them.

use crate::things::{POINT_RADIUS, Things};
use glam::{Quat, Vec3, Vec3Swizzles};
use mindseye_motion::{Solid, SolidMesh};
use mindseye_scenario::{Body, Nearness, Spawn};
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
    pub fn rebuild(&mut self, things: &Things, fixed: bool) {
        let belongs = |row: &usize| things.present[*row] && matches!(things.kind(*row).body, Body::Fixed) == fixed;
        self.rows.clear();
        self.rows.extend((0..things.count()).filter(belongs));
        self.counts = vec![0; things.scenario.kinds.len()];
        for row in &self.rows {
            self.counts[things.kinds[*row].index()] += 1;
        }
        let radius = |spawn: &Spawn| {
            let of_mesh = things.scenario.kinds[spawn.kind.index()].solid_mesh().map_or(0.0, SolidMesh::outer_radius);
            Solid::new(spawn.shape, Vec3::ZERO, Quat::IDENTITY).map_or(of_mesh, |solid| solid.reach().length())
        };
        let radii: Vec<f32> = things.scenario.spawns.iter().map(radius).collect();
        let disc =
            |row: &usize| Disc { centre: things.positions[*row].xz(), radius: radii[things.spawns[*row]], world: 0 };
        self.grid.rebuild(&self.rows.iter().map(disc).collect::<Vec<_>>());
    }

    /// The `count` rows of the `wanted` kinds whose surfaces are nearest to an agent, within a `range` that may be
    /// infinite, and how many that leaves out.
    pub fn nearest(
        &self,
        things: &Things,
        agent: usize,
        count: usize,
        range: f32,
        wanted: impl Fn(usize) -> bool,
    ) -> (Vec<usize>, usize) {
        let includes_agent = wanted(things.kinds[agent].index()) && self.rows.binary_search(&agent).is_ok();
        let all: usize = (0..self.counts.len()).filter(|kind| wanted(*kind)).map(|kind| self.counts[kind]).sum();
        let others = all - usize::from(includes_agent);
        let here = things.positions[agent];
        let mut radius = 4.0_f32;
        let mut found = Vec::new();
        let mut is_exhausted = false;
        while found.len() < count.min(others) && !is_exhausted {
            radius = if range.is_finite() { range } else { 2.0 * radius };
            is_exhausted = radius >= range;
            found.clear();
            self.grid.near(0, here.xz(), radius, |index| {
                let row = self.rows[index];
                if row != agent && wanted(things.kinds[row].index()) {
                    let gap = things.gap(row, here);
                    if gap <= radius {
                        found.push((gap, row));
                    }
                }
            });
        }
        found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let left_out = if range.is_finite() { found.len() } else { others }.saturating_sub(count);
        (found.into_iter().take(count).map(|(_, row)| row).collect(), left_out)
    }
}

#[derive(Default)]
pub struct Nearby {
    pub fixed: Layer,
    pub moving: Layer,
}

impl Nearby {
    pub fn rebuild(&mut self, things: &Things) {
        self.fixed.rebuild(things, true);
        self.moving.rebuild(things, false);
    }

    /// The nearest other thing of some `kinds` that is near enough to `row`.
    pub fn within(&self, things: &Things, row: usize, nearness: Nearness, kinds: &[bool]) -> Option<usize> {
        let here = things.positions[row];
        let mut nearest = None;
        let mut reach = nearness.within;
        let own_size = things.solid(row).filter(|_| nearness.surfaces).map_or(0.0, |solid| solid.outer_radius());
        for layer in [&self.fixed, &self.moving] {
            layer.grid.near(0, here.xz(), nearness.within + own_size + 2.0 * POINT_RADIUS, |index| {
                let other = layer.rows[index];
                if other == row || !things.present[other] || !things.is_among(other, kinds) {
                    return;
                }
                let gap = if nearness.surfaces {
                    things.gap_between(row, other)
                } else {
                    things.positions[other].distance(here)
                };
                if gap < reach {
                    nearest = Some(other);
                    reach = gap;
                }
            });
        }
        nearest
    }
}
