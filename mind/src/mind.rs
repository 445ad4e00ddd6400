//! One agent's reasoning cycle (Vieira et al., 4.7).

use crate::attention::{self, Thought, WorkingMemory};
use crate::goals::{Chain, Report};
use crate::{Memory, Nature};
use glam::Vec3;
use mindseye_types::{Intent, Percept, Stream};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// What an agent knows of itself when it thinks.
#[derive(Clone, Copy, Debug)]
pub struct Situation {
    /// Seconds since the start.
    pub time: f64,
    /// Where it is.
    pub position: Vec3,
    /// Where it faces.
    pub heading: f32,
    /// Whether its body made little way in the direction that it was told to go.
    pub blocked: bool,
}

/// All that one agent has on its mind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mind {
    pub(crate) intensities: SmallVec<[f32; 4]>,
    pub(crate) working: WorkingMemory,
    pub(crate) memory: Memory,
    pub(crate) chain: Chain,
    pub(crate) last_thought: f64,
}

impl Mind {
    /// A mind at time 0 that knows nothing.
    pub fn new(nature: &Nature, random: &mut Stream) -> Self {
        let intensities =
            nature.needs.iter().map(|need| random.between(need.intensity[0], need.intensity[1])).collect();
        Self {
            intensities,
            working: WorkingMemory::new(),
            memory: Memory::default(),
            chain: Chain::default(),
            last_thought: 0.0,
        }
    }

    /// Attends, remembers, picks a need, and takes one step along its goal chain.
    pub fn think(
        &mut self,
        nature: &Nature,
        percepts: &[Percept],
        now: Situation,
        random: &mut Stream,
    ) -> (Intent, Option<Report>) {
        let seconds = (now.time - std::mem::replace(&mut self.last_thought, now.time)) as f32;
        for (intensity, need) in self.intensities.iter_mut().zip(&nature.needs) {
            *intensity = (*intensity + need.rate * seconds).clamp(0.0, 1.0);
        }
        attention::attend(nature, &mut self.working, percepts, now.position, now.time);
        // A free place in working memory goes to anything, but only what matters to a need is worth remembering.
        for Thought { percept, .. } in self.working.iter().filter(|thought| thought.time == now.time) {
            if attention::overall_relevance(nature, percept.kind) > 0.0 {
                self.memory.store(*percept, now.time, nature.memory);
            }
        }
        let best = self.priorities(nature, now.position).enumerate().reduce(|a, b| if b.1 > a.1 { b } else { a });
        match best {
            Some((need, _)) => self.follow(nature, need, now, seconds, random),
            None => Default::default(),
        }
    }

    /// Each need's priority for an agent at `position`.
    pub fn priorities(&self, nature: &Nature, position: Vec3) -> impl Iterator<Item = f32> {
        let needs = nature.needs.iter().zip(&self.intensities);
        needs.map(move |(need, intensity)| attention::priority(need, *intensity, &self.working, position))
    }

    /// Gives it knowledge that it did not perceive.
    pub fn tell(&mut self, nature: &Nature, percept: Percept) {
        self.memory.store(percept, self.last_thought, nature.memory);
    }

    /// Each need's intensity.
    pub fn intensities(&self) -> &[f32] {
        &self.intensities
    }

    /// What it is attending to, the most relevant first.
    pub fn working_memory(&self) -> &[Thought] {
        &self.working
    }

    /// What it remembers.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }
}
