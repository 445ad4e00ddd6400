//! What a report keeps of a run. However long that is, this stays within a fixed size, by getting coarser.

use crate::Simulation;
use crate::bodies::row_of;
use glam::{IVec2, Vec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

const MOST_FRAMES: usize = 300;
const MOST_SHOWN: usize = 3000;
const MOST_BINS: usize = 100;
/// The density map has at most this many cells a side.
const MOST_CELLS: i32 = 200;

/// How many agent-ticks were spent in each square of the ground.
pub struct Density {
    pub side: f32,
    pub counts: FxHashMap<IVec2, u64>,
    pub bounds: Option<(IVec2, IVec2)>,
}

impl Density {
    fn add(&mut self, point: Vec2) {
        let cell = (point / self.side).floor().as_ivec2();
        let (least, most) = self.bounds.map_or((cell, cell), |(least, most)| (least.min(cell), most.max(cell)));
        if most.saturating_sub(least).max_element() < MOST_CELLS && cell.as_vec2().abs().max_element() < 1e9 {
            self.bounds = Some((least, most));
            *self.counts.entry(cell).or_default() += 1;
            return;
        }
        for (cell, count) in std::mem::take(&mut self.counts) {
            *self.counts.entry(cell >> 1).or_default() += count;
        }
        (self.side, self.bounds) = (2.0 * self.side, self.bounds.map(|(least, most)| (least >> 1, most >> 1)));
        self.add(point);
    }
}

pub struct Digest {
    pub first_tick: u64,
    pub ticks: u64,
    /// The rows that the animation shows, out of how many agents' rows.
    pub shown: Vec<usize>,
    pub agents: usize,
    /// The agents that are in the world, and the most that ever were at once.
    pub present: usize,
    pub most_agents: usize,
    /// Their X and Z every so many ticks; NaN while one is out of the world.
    pub frames: Vec<Vec<Vec2>>,
    pub frame_ticks: u64,
    pub density: Density,
    /// By bin of so many ticks, and then by event.
    pub events: Vec<Vec<u64>>,
    pub bin_ticks: u64,
    /// By row: the looks in which it was a sighting or, for a target, in awareness.
    pub noticed: Vec<u64>,
}

impl Digest {
    pub fn new(simulation: &Simulation) -> Self {
        let (scenario, state) = (simulation.scenario(), &simulation.bodies.state);
        let moving = state.rows(scenario, |kind| kind.is_agent() || !matches!(kind.body, crate::scenario::Body::Fixed));
        // Each kind is thinned by itself, so that one hawk among many birds is still shown.
        let kinds: Vec<Vec<usize>> = (0..scenario.kinds.len())
            .map(|kind| moving.iter().copied().filter(|row| state.kinds[*row].index() == kind).collect())
            .collect();
        let share = MOST_SHOWN / kinds.iter().filter(|rows| rows.len() > 100).count().max(1);
        let mut shown: Vec<Vec<usize>> = kinds
            .iter()
            .map(|rows| rows.iter().copied().step_by(rows.len().div_ceil(share).max(1)).collect())
            .collect();
        shown.sort_by_key(|rows| std::cmp::Reverse(rows.len()));
        let mut digest = Self {
            first_tick: simulation.ticks(),
            ticks: 0,
            shown: shown.concat(),
            agents: moving.len(),
            present: 0,
            most_agents: 0,
            frames: Vec::new(),
            frame_ticks: 1,
            density: Density { side: 0.25, counts: FxHashMap::default(), bounds: None },
            events: Vec::new(),
            bin_ticks: 1,
            noticed: vec![0; state.kinds.len()],
        };
        digest.add_positions(simulation);
        digest
    }

    fn add_positions(&mut self, simulation: &Simulation) {
        self.present =
            simulation.agents().inspect(|agent| self.density.add(glam::Vec3::from(agent.position()).xz())).count();
        self.most_agents = self.most_agents.max(self.present);
        if self.ticks.is_multiple_of(self.frame_ticks) {
            let state = &simulation.bodies.state;
            let place = |row: &usize| if state.present[*row] { state.positions[*row].xz() } else { Vec2::NAN };
            self.frames.push(self.shown.iter().map(place).collect());
        }
        if self.frames.len() > MOST_FRAMES {
            (self.frames, self.frame_ticks) = (self.frames.drain(..).step_by(2).collect(), 2 * self.frame_ticks);
        }
    }

    /// Takes in the tick that has just run.
    pub fn add(&mut self, simulation: &Simulation) {
        if self.ticks / self.bin_ticks == MOST_BINS as u64 {
            let sum = |pair: &[Vec<u64>]| pair[0].iter().zip(&pair[1]).map(|(a, b)| a + b).collect();
            (self.events, self.bin_ticks) = (self.events.chunks(2).map(sum).collect(), 2 * self.bin_ticks);
        }
        let bin = (self.ticks / self.bin_ticks) as usize;
        self.events.resize(bin + 1, vec![0; simulation.scenario().events.len()]);
        simulation.minds.happenings.iter().for_each(|it| self.events[bin][usize::from(it.report.event)] += 1);
        let sightings = simulation.sightings().flat_map(|(_, sightings)| sightings).map(|it| row_of(it.id));
        sightings
            .filter(|row| !simulation.bodies.state.kind(simulation.scenario(), *row).is_target)
            .for_each(|row| self.noticed[row] += 1);
        let aware = simulation.senses.looks.iter().take(simulation.senses.eyes.len()).flat_map(|look| look.targets());
        aware
            .filter(|it| it.pixels > 0.0 && it.awareness >= simulation.scenario().noticed_at)
            .for_each(|it| self.noticed[row_of(it.id)] += 1);
        self.ticks += 1;
        self.add_positions(simulation);
    }
}
