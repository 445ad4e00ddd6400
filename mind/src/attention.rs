//! The sensory store, the attentional filter, and the pull of a need (Vieira et al., 4.7; Irvine, 5.2.2.3).

use crate::condition::falloff;
use crate::{Mind, Nature, Own, Situation};
use glam::Vec3;
use mindseye_types::{Percept, Senses};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// What is not attended to within this time is lost.
const SENSORY_SECONDS: f64 = 0.25;
/// What the current plan looks for gets this much attention, and what routes go round half of it.
const SOUGHT: f32 = 1.0;

/// A percept in one of the stores.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thought {
    /// What was perceived.
    pub percept: Percept,
    /// When it was last perceived or recalled.
    pub time: f64,
}

impl Thought {
    /// Takes in a percept of the same source. Of two at one moment, sight gives the place.
    pub(crate) fn merge(&mut self, percept: Percept, time: f64) {
        let old = self.percept;
        let at_once = time == self.time;
        self.percept = if at_once && old.senses.any_of(Senses::SIGHT) && !percept.senses.any_of(Senses::SIGHT) {
            old
        } else {
            percept
        };
        self.percept.known = old.known | percept.known;
        self.percept.senses = if at_once { old.senses | percept.senses } else { percept.senses };
        self.time = time;
    }
}

impl Mind {
    pub(crate) fn sense(&mut self, percepts: &[Percept], time: f64) {
        self.sensory.retain(|thought| time - thought.time <= SENSORY_SECONDS);
        // A mind that knows all has many percepts, so they are merged by sorting and not by search.
        let fresh = percepts.iter().map(|percept| Thought { percept: *percept, time });
        self.sensory.extend(fresh);
        self.sensory.sort_by_key(|thought| thought.percept.source);
        self.sensory.dedup_by(|later, kept| {
            let same = later.percept.source == kept.percept.source;
            same.then(|| kept.merge(later.percept, later.time)).is_some()
        });
        // What it saw of a thing before, it still knows when it only hears it.
        for Thought { percept, .. } in &mut self.sensory {
            let earlier =
                self.working.iter().chain(self.memory.short_term()).find(|it| it.percept.source == percept.source);
            percept.known = percept.known | earlier.map_or(percept.known, |it| it.percept.known);
        }
    }

    /// How much a thing matters at all: equation 1, and whether the agent is looking for it.
    fn interest(&self, nature: &Nature, own: &Own<'_>, thing: &Percept) -> f32 {
        let is_sought = self
            .current_run()
            .is_some_and(|run| nature.plans[run.plan].searches().any(|it| it.what.is_true_of(own, thing)));
        let overall: f32 = nature.needs.iter().map(|need| need.score(own, thing).abs()).sum();
        overall + SOUGHT * (f32::from(is_sought) + 0.5 * f32::from(nature.footprint(thing).is_some()))
    }

    /// Keeps the most relevant of what is perceived or fresh in memory; of equals the newer, then the nearer.
    pub(crate) fn attend(&mut self, nature: &Nature, now: Situation) {
        let own = self.own(now.position);
        let mut rivals: SmallVec<[(f32, f32, Thought); 16]> = SmallVec::new();
        let is_fresh = |thought: &&Thought| now.time - thought.time <= f64::from(nature.retention);
        for thought in self.sensory.iter().chain(self.working.iter().chain(self.memory.short_term()).filter(is_fresh)) {
            rivals.push((0.0, thought.percept.position.distance_squared(now.position), *thought));
        }
        // The sort is stable, so the first of each source is the newest.
        rivals.sort_by_key(|(.., thought)| thought.percept.source);
        rivals.dedup_by_key(|(.., thought)| thought.percept.source);
        rivals.iter_mut().for_each(|(interest, _, thought)| *interest = self.interest(nature, &own, &thought.percept));
        rivals.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.2.time.total_cmp(&a.2.time)).then(a.1.total_cmp(&b.1)));
        rivals.truncate(nature.attention);
        self.working = rivals.iter().map(|(.., thought)| *thought).collect();
        // A free place in working memory goes to anything, but only what matters is worth remembering.
        for (.., thought) in rivals.iter().filter(|(interest, _, thought)| *interest > 0.0 && thought.time == now.time)
        {
            self.memory.attend(&nature.memory, thought.percept, now.time);
        }
    }

    /// How relevant working memory is to a need (equation 3), and what the feelings multiply its priority by.
    pub(crate) fn pull(&self, nature: &Nature, need: usize, position: Vec3) -> (f32, f32) {
        let own = self.own(position);
        let relevance = |Thought { percept, .. }: &Thought| match nature.needs[need].score(&own, percept) {
            0.0 => 0.0,
            score => score * falloff(percept.position.distance(position)),
        };
        (
            self.working.iter().map(relevance).fold(0.0, |sum, term| sum + term),
            self.bias(nature, |concept| concept.needs.get(need)),
        )
    }

    /// A need's priority for an agent at `position` (equation 2).
    pub fn priority(&self, nature: &Nature, need: usize, position: Vec3) -> f32 {
        let (relevance, bias) = self.pull(nature, need, position);
        self.variables[need] * (1.0 + relevance) * bias
    }
}
