//! The sensory store, the attentional filter, and the pull of a need (Vieira et al., 4.7; Irvine, 5.2.2.3).

use crate::condition::{AgentState, falloff};
use crate::mind::Mind;
use crate::situation::Situation;
use crate::spec::AgentSpec;
use crate::trace::Trace;
use glam::Vec3;
use mindseye_types::Percept;
use smallvec::SmallVec;

/// What is not attended to within this time is lost.
const SENSORY_SECONDS: f64 = 0.25;
/// What the current plan looks for gets this much attention, and what routes go round half of it.
const SOUGHT: f32 = 1.0;

/// A trace that competes for a place in working memory.
struct Candidate {
    trace: Trace,
    interest: f32,
    distance_squared: f32,
}

impl Mind {
    pub(crate) fn sense(&mut self, percepts: &[Percept], time: f64) {
        self.sensory.retain(|trace| time - trace.time <= SENSORY_SECONDS);
        // A mind that knows all has many percepts, so they are merged by sorting and not by search.
        self.sensory.extend(percepts.iter().map(|percept| Trace { percept: *percept, time }));
        self.sensory.sort_by_key(|trace| trace.percept.source);
        self.sensory.dedup_by(|later, kept| {
            let is_same = later.percept.source == kept.percept.source;
            if is_same {
                kept.merge(later.percept, later.time);
            }
            is_same
        });
        // What it saw of a thing before, it still knows when it only hears it.
        for Trace { percept, .. } in &mut self.sensory {
            let mut in_mind = self.working.iter().chain(self.memory.short_term());
            if let Some(earlier) = in_mind.find(|trace| trace.percept.source == percept.source) {
                percept.known = percept.known | earlier.percept.known;
            }
        }
    }

    /// How much a thing matters at all: equation 1, and whether the agent is looking for it.
    fn interest(&self, spec: &AgentSpec, agent: &AgentState<'_>, thing: &Percept) -> f32 {
        let is_sought = self
            .current_run()
            .is_some_and(|run| spec.plans[run.plan].searches().any(|search| search.what.is_true_of(agent, thing)));
        let overall: f32 = spec.needs.iter().map(|need| need.score(agent, thing).abs()).sum();
        overall + SOUGHT * (f32::from(is_sought) + 0.5 * f32::from(spec.footprint(thing).is_some()))
    }

    /// Keeps the most relevant of what is perceived or fresh in memory; of equals the newer, then the nearer.
    pub(crate) fn attend(&mut self, spec: &AgentSpec, now: Situation) {
        let is_fresh = |trace: &&Trace| now.time - trace.time <= f64::from(spec.retention);
        let retained = self.working.iter().chain(self.memory.short_term()).filter(is_fresh);
        let mut candidates: SmallVec<[Candidate; 16]> = SmallVec::new();
        for trace in self.sensory.iter().chain(retained) {
            let distance_squared = trace.percept.position.distance_squared(now.position);
            candidates.push(Candidate { trace: *trace, interest: 0.0, distance_squared });
        }
        // The sort is stable, so the first of each source is the newest.
        candidates.sort_by_key(|candidate| candidate.trace.percept.source);
        candidates.dedup_by_key(|candidate| candidate.trace.percept.source);
        let agent = self.state(now.position);
        for candidate in &mut candidates {
            candidate.interest = self.interest(spec, &agent, &candidate.trace.percept);
        }
        candidates.sort_by(|a, b| {
            (b.interest.total_cmp(&a.interest))
                .then(b.trace.time.total_cmp(&a.trace.time))
                .then(a.distance_squared.total_cmp(&b.distance_squared))
        });
        candidates.truncate(spec.attention);
        self.working.clear();
        self.working.reserve_exact(candidates.len());
        for Candidate { trace, interest, .. } in candidates {
            self.working.push(trace);
            // A free place in working memory goes to anything, but only what matters is worth remembering.
            if interest > 0.0 && trace.time == now.time {
                self.memory.attend(&spec.memory, trace.percept, now.time);
            }
        }
    }

    /// How relevant working memory is to a need (equation 3).
    fn relevance(&self, spec: &AgentSpec, need: usize, position: Vec3) -> f32 {
        let agent = self.state(position);
        let term = |Trace { percept, .. }: &Trace| match spec.needs[need].score(&agent, percept) {
            0.0 => 0.0,
            score => score * falloff(percept.position.distance(position)),
        };
        self.working.iter().map(term).fold(0.0, |sum, term| sum + term)
    }

    /// What its feelings multiply a need's priority by.
    pub(crate) fn need_bias(&self, spec: &AgentSpec, need: usize) -> f32 {
        self.bias(spec, |concept| concept.needs.get(need))
    }

    /// A need's priority for an agent at `position` (equation 2).
    pub fn priority(&self, spec: &AgentSpec, need: usize, position: Vec3) -> f32 {
        self.variables[need] * (1.0 + self.relevance(spec, need, position)) * self.need_bias(spec, need)
    }
}
