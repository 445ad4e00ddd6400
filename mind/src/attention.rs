//! The attentional filter, and the pull of a need (Vieira et al., 4.7).

use crate::{Nature, Need};
use glam::Vec3;
use mindseye_types::{KindId, Percept};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// A percept in working memory.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thought {
    /// What was perceived.
    pub percept: Percept,
    /// When it last was.
    pub time: f64,
}

pub type WorkingMemory = SmallVec<[Thought; 4]>;

/// How much a kind matters at all (equation 1).
pub fn overall_relevance(nature: &Nature, kind: KindId) -> f32 {
    nature.needs.iter().map(|need| need.relevance[kind.index()].abs()).sum()
}

/// Merges new percepts into working memory by source, and keeps the most relevant; of equals the newer, then the nearer.
pub fn attend(nature: &Nature, working: &mut WorkingMemory, percepts: &[Percept], position: Vec3, time: f64) {
    let mut rivals: SmallVec<[(f32, f32, Thought); 16]> = SmallVec::new();
    let fresh = percepts.iter().map(|percept| Thought { percept: *percept, time });
    let kept = working.drain(..).filter(|old| time - old.time <= f64::from(nature.retention));
    for thought in fresh.chain(kept) {
        rivals.push((
            overall_relevance(nature, thought.percept.kind),
            thought.percept.position.distance_squared(position),
            thought,
        ));
    }
    // The sort is stable, so the first of each source is the newest.
    rivals.sort_by_key(|(.., thought)| thought.percept.source);
    rivals.dedup_by_key(|(.., thought)| thought.percept.source);
    rivals.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.2.time.total_cmp(&a.2.time)).then(a.1.total_cmp(&b.1)));
    working.extend(rivals.into_iter().take(nature.attention).map(|(.., thought)| thought));
}

/// A need's pull on an agent at `position` (equations 2 and 3).
pub fn priority(need: &Need, intensity: f32, working: &[Thought], position: Vec3) -> f32 {
    let relevance = |Thought { percept, .. }: &Thought| match need.relevance[percept.kind.index()] {
        0.0 => 0.0,
        score => score / (1.0 + percept.position.distance(position).ln_1p()),
    };
    intensity * (1.0 + working.iter().map(relevance).sum::<f32>())
}
