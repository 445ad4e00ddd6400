//! What a report keeps of a run. However long that is, this stays within a fixed size, by getting coarser.

use super::moment::{Moment, row_of};
use glam::{IVec2, Vec2, Vec3Swizzles};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

const MAX_FRAMES: usize = 300;
/// The animation shares this many things among the kinds that have more than [`FEW`].
const MAX_ANIMATED: usize = 3000;
const FEW: usize = 100;
const MAX_BINS: u64 = 100;
/// Along a side of the density map.
const MAX_CELLS: i32 = 200;

#[derive(Clone, Serialize, Deserialize)]
pub struct Digest {
    pub first_tick: u64,
    /// The ticks since then.
    pub ticks: u64,
    /// The agents that are in the world, and the most that ever were at once.
    pub agents: usize,
    pub max_agents: usize,
    pub animation: Animation,
    pub density: Density,
    pub events: Histogram,
    /// By row: the looks in which it was a sighting or, for a target, in awareness.
    pub noticed: Vec<u64>,
}

impl Digest {
    pub fn new(moment: &Moment<'_>) -> Self {
        let mut digest = Self {
            first_tick: moment.tick,
            ticks: 0,
            agents: 0,
            max_agents: 0,
            animation: Animation::new(moment),
            density: Density { side: 0.25, counts: FxHashMap::default(), bounds: None },
            events: Histogram { bins: Vec::new(), ticks_per_bin: 1 },
            noticed: vec![0; moment.kinds.len()],
        };
        digest.add_positions(moment);
        digest
    }

    /// Whether a digest from a checkpoint can go on from this moment.
    pub fn fits(&self, moment: &Moment<'_>) -> bool {
        let Self { animation, density, events, .. } = self;
        let is_span = |ticks: u64| (1..=self.ticks.max(1)).contains(&ticks);
        let is_small =
            |[min, max]: [IVec2; 2]| min.cmple(max).all() && max.saturating_sub(min).max_element() < MAX_CELLS;
        self.first_tick.checked_add(self.ticks) == Some(moment.tick)
            && self.noticed.len() == moment.kinds.len()
            && self.agents.max(self.max_agents) <= moment.kinds.len()
            && is_span(animation.ticks_per_frame)
            && animation.rows.iter().all(|row| *row < moment.kinds.len())
            && animation.frames.iter().all(|frame| frame.len() == animation.rows.len())
            && (0.25..1e12).contains(&density.side)
            && density.bounds.is_none_or(is_small)
            && is_span(events.ticks_per_bin)
            && events.bins.len() as u64 == self.ticks.div_ceil(events.ticks_per_bin)
            && events.bins.len() as u64 <= MAX_BINS
            && events.bins.iter().all(|bin| bin.len() == moment.setup.events.len())
    }

    /// Takes in the next tick.
    pub fn add(&mut self, moment: &Moment<'_>) {
        self.events.add(moment, self.ticks);
        self.add_looks(moment);
        self.ticks += 1;
        self.add_positions(moment);
    }

    fn add_looks(&mut self, moment: &Moment<'_>) {
        for look in moment.each_look() {
            for sighting in look.sightings() {
                let row = row_of(sighting.id);
                if !moment.kind(row).is_target {
                    self.noticed[row] += 1;
                }
            }
            for target in look.targets() {
                if target.pixels > 0.0 && target.awareness >= moment.setup.noticed_at {
                    self.noticed[row_of(target.id)] += 1;
                }
            }
        }
    }

    fn add_positions(&mut self, moment: &Moment<'_>) {
        self.agents = 0;
        for row in moment.agents() {
            self.agents += 1;
            self.density.add(moment.positions[row].xz());
        }
        self.max_agents = self.max_agents.max(self.agents);
        self.animation.add(moment, self.ticks);
    }
}

/// Where a sample of the agents and moving things were.
#[derive(Clone, Serialize, Deserialize)]
pub struct Animation {
    /// The sample, with the most numerous kind first, so that the others are drawn over it.
    pub rows: Vec<usize>,
    /// How many things it was taken from.
    pub out_of: usize,
    /// Their X and Z; NaN while one is out of the world.
    pub frames: Vec<Vec<Vec2>>,
    pub ticks_per_frame: u64,
}

impl Animation {
    fn new(moment: &Moment<'_>) -> Self {
        let mut by_kind = vec![Vec::new(); moment.setup.kinds.len()];
        for row in moment.rows(|kind| kind.is_agent || !kind.is_fixed) {
            by_kind[moment.kinds[row].index()].push(row);
        }
        let out_of = by_kind.iter().map(Vec::len).sum();
        // Each kind is thinned by itself, so that one hawk among many birds is still shown.
        let share = MAX_ANIMATED / by_kind.iter().filter(|rows| rows.len() > FEW).count().max(1);
        for rows in &mut by_kind {
            *rows = rows.iter().copied().step_by(rows.len().div_ceil(share).max(1)).collect();
        }
        by_kind.sort_by_key(|rows| Reverse(rows.len()));
        Self { rows: by_kind.concat(), out_of, frames: Vec::new(), ticks_per_frame: 1 }
    }

    /// `ticks` have passed since the first frame.
    fn add(&mut self, moment: &Moment<'_>, ticks: u64) {
        if ticks.is_multiple_of(self.ticks_per_frame) {
            let place = |&row: &usize| if moment.present[row] { moment.positions[row].xz() } else { Vec2::NAN };
            self.frames.push(self.rows.iter().map(place).collect());
        }
        if self.frames.len() > MAX_FRAMES {
            self.frames = self.frames.drain(..).step_by(2).collect();
            self.ticks_per_frame *= 2;
        }
    }
}

/// How many agent-ticks were spent in each square of the ground.
#[derive(Clone, Serialize, Deserialize)]
pub struct Density {
    /// Of a square, in metres.
    pub side: f32,
    pub counts: FxHashMap<IVec2, u64>,
    /// The corners of the squares that have a count.
    pub bounds: Option<[IVec2; 2]>,
}

impl Density {
    fn add(&mut self, point: Vec2) {
        loop {
            let cell = (point / self.side).floor().as_ivec2();
            let [min, max] = self.bounds.map_or([cell; 2], |[min, max]| [min.min(cell), max.max(cell)]);
            let may_have_saturated = cell.as_vec2().abs().max_element() >= 1e9;
            if max.saturating_sub(min).max_element() < MAX_CELLS && !may_have_saturated {
                self.bounds = Some([min, max]);
                *self.counts.entry(cell).or_default() += 1;
                return;
            }
            self.coarsen();
        }
    }

    fn coarsen(&mut self) {
        for (cell, count) in std::mem::take(&mut self.counts) {
            *self.counts.entry(cell >> 1).or_default() += count;
        }
        self.side *= 2.0;
        self.bounds = self.bounds.map(|corners| corners.map(|corner| corner >> 1));
    }
}

/// How often each event happened, over time.
#[derive(Clone, Serialize, Deserialize)]
pub struct Histogram {
    /// Each has a count for each event.
    pub bins: Vec<Vec<u64>>,
    pub ticks_per_bin: u64,
}

impl Histogram {
    /// `ticks` have been added before.
    fn add(&mut self, moment: &Moment<'_>, ticks: u64) {
        if ticks / self.ticks_per_bin == MAX_BINS {
            let merge = |pair: &[Vec<u64>]| pair[0].iter().zip(&pair[1]).map(|(a, b)| a + b).collect();
            self.bins = self.bins.chunks(2).map(merge).collect();
            self.ticks_per_bin *= 2;
        }
        let names = &moment.setup.events;
        let bin = (ticks / self.ticks_per_bin) as usize;
        self.bins.resize_with(bin + 1, || vec![0; names.len()]);
        for event in &moment.events {
            let index = names.iter().position(|name| name == event.name).expect("the setup names all events");
            self.bins[bin][index] += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_density_map_gets_coarser_and_loses_no_count() {
        let mut density = Density { side: 0.25, counts: FxHashMap::default(), bounds: None };
        for x in [0.1, 0.3, -0.1, 700.0] {
            density.add(Vec2::new(x, 0.0));
        }
        assert_eq!(density.side, 4.0);
        assert_eq!(density.bounds, Some([IVec2::new(-1, 0), IVec2::new(175, 0)]));
        assert_eq!([-1, 0, 175].map(|x| density.counts[&IVec2::new(x, 0)]), [1, 2, 1]);
    }
}
