//! Short-term and long-term memory (Irvine, 5.2), indexed by place (the AVA paper, 4).

mod long_term;
mod recall;

use crate::Thought;
use glam::Vec3;
use long_term::LongTerm;
use mindseye_types::Percept;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Attention that returns after a longer break than this is a rehearsal; anything sooner is the same look.
const GLANCE_SECONDS: f64 = 1.0;

/// How a kind remembers.
#[derive(Clone, Debug)]
pub struct MemorySettings {
    /// The objects that short-term memory holds.
    pub short_term: usize,
    /// How long it holds one that is not accessed.
    pub short_term_seconds: f32,
    /// How often an object must be attended to or recalled, the first time included, to enter long-term memory.
    pub rehearsals: u32,
    /// The seconds of disuse in which a perfect link falls to 37%.
    pub time_constant: f32,
    /// Without forgetting, a recall finds the nearest match by place.
    pub forgets: bool,
    /// The bytes that long-term memory may take.
    pub budget: Option<usize>,
    /// The side of the square that one localisation pointer stands for.
    pub region: f32,
    /// Each kind's features, sorted: the identifiers by which chunks are linked. Objects refer to them, and so share them.
    pub features: Arc<[Vec<u32>]>,
}

impl Default for MemorySettings {
    fn default() -> Self {
        Self {
            short_term: 4,
            short_term_seconds: 60.0,
            rehearsals: 5,
            time_constant: 600.0,
            forgets: true,
            budget: Some(8192),
            region: 10.0,
            features: Arc::default(),
        }
    }
}

impl MemorySettings {
    fn features_of(&self, thing: &Percept) -> &[u32] {
        self.features.get(thing.kind.index()).map_or(&[], Vec::as_slice)
    }

    fn are_alike(&self, a: &Percept, b: &Percept) -> bool {
        self.features_of(a).iter().any(|feature| self.features_of(b).binary_search(feature).is_ok())
    }
}

/// Where an object is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Store {
    /// In short-term memory alone.
    ShortTerm,
    /// In long-term memory, perhaps with a copy in short-term memory.
    LongTerm,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Slot {
    thought: Thought,
    rehearsals: u32,
}

/// An agent's memory of objects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    short_term: Vec<Slot>,
    long_term: LongTerm,
}

impl Memory {
    /// The objects in short-term memory.
    pub fn short_term(&self) -> impl Iterator<Item = &Thought> {
        self.short_term.iter().map(|slot| &slot.thought)
    }

    /// The distinct features that the objects in short-term memory refer to.
    pub fn short_term_features(&self, settings: &MemorySettings) -> std::collections::BTreeSet<u32> {
        self.short_term().flat_map(|thought| settings.features_of(&thought.percept)).copied().collect()
    }

    fn only_short_term(&self) -> impl Iterator<Item = &Thought> {
        self.short_term().filter(|thought| self.long_term.key_of(thought.percept.source).is_none())
    }

    /// Every object once, whether or not a recall would find it. This is for inspection; a mind has no such list.
    pub fn objects(&self) -> impl Iterator<Item = (&Thought, Store)> {
        let long_term = self.long_term.objects().map(|thought| (thought, Store::LongTerm));
        long_term.chain(self.only_short_term().map(|thought| (thought, Store::ShortTerm)))
    }

    /// Whether either store has an object.
    pub fn knows(&self, source: u32) -> bool {
        self.long_term.key_of(source).is_some() || self.short_term().any(|thought| thought.percept.source == source)
    }

    /// The objects within `radius` of a point, through the quad-graph.
    pub fn within(&self, point: Vec3, radius: f32, mut visit: impl FnMut(&Percept)) {
        self.long_term.within(point, radius, &mut visit);
        self.only_short_term().map(|it| &it.percept).filter(|it| it.position.distance(point) <= radius).for_each(visit);
    }

    /// The nearest object that `accept` takes, through the quad-graph.
    pub fn nearest(&self, point: Vec3, accept: impl Fn(&Percept) -> bool) -> Option<Percept> {
        let candidates =
            self.only_short_term().map(|it| it.percept).filter(&accept).chain(self.long_term.nearest(point, &accept));
        candidates.min_by(|a, b| a.position.distance(point).total_cmp(&b.position.distance(point)))
    }

    /// The bytes that count against the budget.
    pub fn bytes(&self) -> usize {
        self.long_term.bytes()
    }

    /// How many chunks were dropped to keep within the budget.
    pub fn evicted(&self) -> u32 {
        self.long_term.evicted
    }

    /// Whether links lead from the root to every chunk.
    pub fn is_connected(&self) -> bool {
        self.long_term.is_connected()
    }

    /// Lets short-term objects expire, and moves the localisation pointer.
    pub fn pass_time(&mut self, settings: &MemorySettings, position: Vec3, time: f64) {
        self.short_term.retain(|slot| time - slot.thought.time <= f64::from(settings.short_term_seconds));
        self.long_term.localise(settings, position, time);
    }

    /// Takes in an object that is attended to. AVA's memory comparator: a known one is updated, and never stored twice.
    pub fn attend(&mut self, settings: &MemorySettings, percept: Percept, time: f64) {
        self.access(settings, percept, time, GLANCE_SECONDS);
    }

    fn access(&mut self, settings: &MemorySettings, percept: Percept, time: f64, same_look: f64) {
        let known = self.short_term.iter().position(|slot| slot.thought.percept.source == percept.source);
        let mut slot = known
            .map_or(Slot { thought: Thought { percept, time }, rehearsals: 0 }, |index| self.short_term.remove(index));
        let is_rehearsal = known.is_none() || time - slot.thought.time > same_look;
        slot.rehearsals = slot.rehearsals.saturating_add(is_rehearsal.into());
        slot.thought.merge(percept, time);
        if slot.rehearsals >= settings.rehearsals || self.long_term.key_of(percept.source).is_some() {
            self.long_term.store(
                settings,
                slot.thought,
                is_rehearsal,
                self.short_term.iter().map(|slot| &slot.thought),
            );
        }
        // The slots are in the order of their last access.
        self.short_term.push(slot);
        self.short_term.drain(..self.short_term.len().saturating_sub(settings.short_term));
    }

    /// Stores knowledge that needs no rehearsal.
    pub fn learn(&mut self, settings: &MemorySettings, percept: Percept, time: f64) {
        let thought = Thought { percept, time };
        self.short_term
            .iter_mut()
            .filter(|slot| slot.thought.percept.source == percept.source)
            .for_each(|slot| slot.thought = thought);
        self.long_term.store(settings, thought, true, self.short_term.iter().map(|slot| &slot.thought));
    }

    /// Drops a belief that turned out to be wrong.
    pub fn correct(&mut self, source: u32, time: f64) {
        self.short_term.retain(|slot| slot.thought.percept.source != source);
        self.long_term.key_of(source).into_iter().for_each(|key| self.long_term.remove(key, time));
    }

    /// Tries once to bring an object to mind. Short-term memory gives only what `accept` takes; long-term memory gives the
    /// first chunk that `rings_a_bell`, which may be the wrong one.
    pub fn recall(
        &mut self,
        settings: &MemorySettings,
        (position, time): (Vec3, f64),
        accept: impl Fn(&Percept) -> bool,
        rings_a_bell: impl Fn(&Percept) -> bool,
    ) -> Option<Percept> {
        let found = if settings.forgets {
            let in_mind = self.short_term().map(|thought| thought.percept).filter(&accept);
            in_mind.min_by(|a, b| a.position.distance(position).total_cmp(&b.position.distance(position))).or_else(
                || {
                    // What is in short-term memory has been thought of already, so a second try goes on to something else.
                    let context: Vec<u32> = self.short_term().map(|thought| thought.percept.source).collect();
                    self.long_term.search(settings, &context, position, time, |it| {
                        rings_a_bell(it) && !context.contains(&it.source)
                    })
                },
            )
        } else {
            self.nearest(position, accept)
        };
        found.inspect(|percept| self.access(settings, *percept, time, -1.0))
    }

    /// A few steps of linking poorly linked chunks to others like them, for when the agent is idle.
    pub fn link_in_background(&mut self, settings: &MemorySettings, time: f64) {
        self.long_term.link_in_background(settings, time);
    }

    /// The number of links between chunks.
    pub fn links(&self) -> usize {
        self.long_term.links / 2
    }
}
