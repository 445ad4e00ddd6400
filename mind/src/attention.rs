//! The sensory store, the attentional filter, and the pull of a need (Vieira et al., 4.7; Irvine, 5.2.2.3).

use crate::condition::{AgentState, Formula, falloff};
use crate::goal::Search;
use crate::mind::Mind;
use crate::situation::Situation;
use crate::spec::AgentSpec;
use crate::trace::Trace;
use glam::Vec3;
use mindseye_types::{Percept, Senses};
use smallvec::SmallVec;

/// What is not attended to within this time is lost.
const SENSORY_SECONDS: f64 = 0.25;
/// Of the things that it has not seen or attended to, the sensory store keeps so many past a thought.
const SENSORY_CAPACITY: usize = 64;
/// What the current plan looks for gets this much attention, and what the agent keeps clear of half of it.
const SOUGHT: f32 = 1.0;

type Traces = SmallVec<[Trace; 8]>;

/// A trace's claim to a place in working memory. The lowest wins: the most interesting, and of equals the newer, then the
/// nearer. It is one integer, so that ranking needs no branch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Claim(u128);

impl Claim {
    const NONE: Self = Self(u128::MAX);

    fn new(index: usize, trace: &Trace, interest: f32, now: Situation) -> Self {
        let age = (now.time - trace.time) as f32;
        let distance = trace.percept.position.distance_squared(now.position);
        // Floats that are not negative are ordered as their bits are.
        let words = [!interest.to_bits(), age.to_bits(), distance.to_bits(), index as u32];
        Self(words.into_iter().fold(0, |bits, word| bits << 32 | u128::from(word)))
    }

    fn index(self) -> usize {
        self.0 as u32 as usize
    }

    fn interest(self) -> f32 {
        f32::from_bits(!((self.0 >> 96) as u32))
    }
}

/// How much a thing matters at all: equation 1, and whether one of the agent's `searches` is for it.
fn interest(spec: &AgentSpec, searches: &[&Search], agent: &AgentState<'_>, thing: &Percept) -> f32 {
    let is_sought = searches.iter().any(|search| search.what.is_true_of(agent, thing));
    let overall: f32 = spec.needs.iter().map(|need| need.score(agent, thing).abs()).sum();
    overall + SOUGHT * (f32::from(is_sought) + 0.5 * f32::from(spec.is_wary_of(thing)))
}

/// Where a source is in a store that is sorted by source.
fn find(sorted: &[Trace], source: u32) -> Option<usize> {
    sorted.binary_search_by_key(&source, |trace| trace.percept.source).ok()
}

impl Mind {
    /// Keeps the sensory store sorted by source.
    pub(crate) fn sense(&mut self, percepts: &[Percept], time: f64) {
        self.sensory.retain(|trace| time - trace.time <= SENSORY_SECONDS);
        let known = self.sensory.len();
        for percept in percepts {
            match find(&self.sensory[..known], percept.source) {
                Some(index) => self.sensory[index].merge(*percept, time),
                None => self.sensory.push(Trace { percept: *percept, time }),
            }
        }
        if self.sensory.len() > known {
            self.sensory.sort_by_key(|trace| trace.percept.source);
            self.sensory.dedup_by(|later, kept| {
                let is_same = later.percept.source == kept.percept.source;
                if is_same {
                    kept.merge(later.percept, later.time);
                }
                is_same
            });
        }
    }

    /// A thought takes in all that is sensed, but only the nearest things linger. Otherwise a crowd in which each hears or knows
    /// everyone would need memory for every pair.
    pub(crate) fn let_the_distant_fade(&mut self, position: Vec3) {
        if self.sensory.len() <= SENSORY_CAPACITY {
            return;
        }
        let remoteness =
            |trace: &Trace| (trace.percept.position.distance_squared(position).to_bits(), trace.percept.source);
        let mut all: Vec<_> = self.sensory.iter().map(remoteness).collect();
        let (_, &mut first_too_far, _) = all.select_nth_unstable(SENSORY_CAPACITY);
        let lingers = |trace: &&Trace| {
            remoteness(trace) < first_too_far
                || trace.percept.senses.any_of(Senses::SIGHT)
                || self.working.iter().any(|attended| attended.percept.source == trace.percept.source)
        };
        let mut kept: Vec<Trace> = self.sensory.iter().filter(lingers).copied().collect();
        kept.shrink_to_fit();
        self.sensory = kept;
    }

    /// What it saw of a thing before, it still knows when it only hears it. Gives the traces that are still fresh in mind,
    /// and whose sources it does not sense.
    pub(crate) fn recognise(&mut self, spec: &AgentSpec, time: f64) -> Traces {
        let mut retained = Traces::new();
        let mut recognised: SmallVec<[usize; 16]> = SmallVec::new();
        for earlier in self.working.iter().chain(self.memory.short_term()) {
            let source = earlier.percept.source;
            match find(&self.sensory, source) {
                Some(index) if !recognised.contains(&index) => {
                    let percept = &mut self.sensory[index].percept;
                    percept.known = percept.known | earlier.percept.known;
                    recognised.push(index);
                }
                None if time - earlier.time <= f64::from(spec.retention)
                    && !retained.iter().any(|trace| trace.percept.source == source) =>
                {
                    retained.push(*earlier);
                }
                _ => {}
            }
        }
        retained
    }

    /// Keeps the most relevant of what is perceived or `retained`.
    pub(crate) fn attend(&mut self, spec: &AgentSpec, retained: &[Trace], now: Situation) {
        let searches: SmallVec<[&Search; 4]> =
            self.current_run().into_iter().flat_map(|run| spec.plans[run.plan].searches()).collect();
        let Self { variables, traits, sensory, working, carried, memory, .. } = self;
        let agent = AgentState {
            variables,
            traits: *traits,
            position: now.position,
            time: Some(now.time as f32),
            sensory,
            working,
            carried,
        };
        let places = spec.attention.min(sensory.len() + retained.len());
        let mut best: SmallVec<[Claim; 8]> = SmallVec::from_elem(Claim::NONE, places);
        let rules = spec.needs.iter().flat_map(|need| &need.relevance).flat_map(|rule| [&rule.of, &rule.score]);
        let goes_by_kind = rules.chain(searches.iter().map(|search| &search.what)).all(Formula::goes_by_kind);
        // Things of one kind have ids in a row, so that in a crowd most are as interesting as the one before.
        let mut last_kind = None;
        let mut last_interest = 0.0;
        for (index, trace) in sensory.iter().chain(retained).enumerate() {
            let kind = Some((trace.percept.kind, trace.percept.known));
            if !goes_by_kind || kind != last_kind {
                last_kind = kind;
                last_interest = interest(spec, &searches, &agent, &trace.percept);
            }
            let mut claim = Claim::new(index, trace, last_interest, now);
            for place in best.as_mut_slice() {
                (*place, claim) = (claim.min(*place), claim.max(*place));
            }
        }
        working.clear();
        working.reserve_exact(places);
        for claim in best {
            let trace = sensory.get(claim.index()).unwrap_or_else(|| &retained[claim.index() - sensory.len()]);
            working.push(*trace);
            // A free place in working memory goes to anything, but only what matters is worth remembering.
            if claim.interest() > 0.0 && trace.time == now.time {
                memory.attend(&spec.memory, trace.percept, now.time);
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
