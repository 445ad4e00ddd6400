//! The two stores, and what moves an object from one to the other.

use super::long_term::LongTerm;
use super::settings::MemorySettings;
use crate::trace::Trace;
use glam::Vec3;
use mindseye_types::{Percept, prefetch};

/// Attention that returns after a longer break than this is a rehearsal; anything sooner is the same look.
const GLANCE_SECONDS: f64 = 1.0;

/// Where an object is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Store {
    /// In short-term memory alone.
    ShortTerm,
    /// In long-term memory, perhaps with a copy in short-term memory.
    LongTerm,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    pub trace: Trace,
    pub rehearsals: u32,
}

/// An agent's memory of objects.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Memory {
    /// In the order of their last access.
    pub(super) short_term: Vec<Slot>,
    pub(super) long_term: LongTerm,
}

fn nearest_to(point: Vec3, things: impl Iterator<Item = Percept>) -> Option<Percept> {
    things.min_by(|a, b| a.position.distance(point).total_cmp(&b.position.distance(point)))
}

impl Memory {
    pub(crate) fn prefetch(&self) {
        prefetch::items(&self.short_term);
        prefetch::items(&self.long_term.chunks);
        self.long_term.places.prefetch();
    }

    /// The objects in short-term memory.
    pub fn short_term(&self) -> impl Iterator<Item = &Trace> {
        self.short_term.iter().map(|slot| &slot.trace)
    }

    /// The distinct features that the objects in short-term memory refer to.
    pub fn short_term_features(&self, settings: &MemorySettings) -> std::collections::BTreeSet<u32> {
        self.short_term().flat_map(|trace| settings.features_of(&trace.percept)).copied().collect()
    }

    fn only_short_term(&self) -> impl Iterator<Item = &Trace> {
        self.short_term().filter(|trace| self.long_term.key_of(trace.percept.source).is_none())
    }

    /// Every object once, whether or not a recall would find it. This is for inspection; a mind has no such list.
    pub fn objects(&self) -> impl Iterator<Item = (&Trace, Store)> {
        let long_term = self.long_term.objects().map(|trace| (trace, Store::LongTerm));
        long_term.chain(self.only_short_term().map(|trace| (trace, Store::ShortTerm)))
    }

    /// Whether either store has an object.
    pub fn knows(&self, source: u32) -> bool {
        self.long_term.key_of(source).is_some() || self.short_term().any(|trace| trace.percept.source == source)
    }

    /// The objects within `radius` of a point, through the quad-graph.
    pub fn within(&self, point: Vec3, radius: f32, mut visit: impl FnMut(&Percept)) {
        self.long_term.within(point, radius, &mut visit);
        let near = self.short_term().map(|trace| &trace.percept).filter(|it| it.position.distance(point) <= radius);
        near.filter(|thing| self.long_term.key_of(thing.source).is_none()).for_each(visit);
    }

    /// The nearest object that `accept` takes, through the quad-graph.
    pub fn nearest(&self, point: Vec3, accept: impl Fn(&Percept) -> bool) -> Option<Percept> {
        let in_mind = self.only_short_term().map(|trace| trace.percept).filter(&accept);
        nearest_to(point, in_mind.chain(self.long_term.nearest(point, &accept)))
    }

    /// The bytes of long-term memory. All count against the budget, but for those of permanent objects.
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
        self.short_term.retain(|slot| time - slot.trace.time <= f64::from(settings.short_term_seconds));
        self.long_term.localise(settings, position, time);
    }

    /// Takes in an object that is attended to. AVA's memory comparator: a known one is updated, and never stored twice.
    pub fn attend(&mut self, settings: &MemorySettings, percept: Percept, time: f64) {
        self.access(settings, percept, time, GLANCE_SECONDS);
    }

    fn access(&mut self, settings: &MemorySettings, percept: Percept, time: f64, same_look: f64) {
        if settings.is_absent {
            return;
        }
        let known = self.short_term.iter().position(|slot| slot.trace.percept.source == percept.source);
        let mut slot =
            known.map_or(Slot { trace: Trace { percept, time }, rehearsals: 0 }, |index| self.short_term.remove(index));
        let is_rehearsal = known.is_none() || time - slot.trace.time > same_look;
        slot.rehearsals = slot.rehearsals.saturating_add(is_rehearsal.into());
        slot.trace.merge(percept, time);
        if slot.rehearsals >= settings.rehearsals || self.long_term.key_of(percept.source).is_some() {
            self.long_term.store(settings, slot.trace, is_rehearsal, self.short_term.iter().map(|slot| &slot.trace));
        }
        self.short_term.push(slot);
        self.short_term.drain(..self.short_term.len().saturating_sub(settings.short_term));
    }

    /// Stores knowledge that needs no rehearsal.
    pub fn learn(&mut self, settings: &MemorySettings, percept: Percept, time: f64) {
        let trace = Trace { percept, time };
        if let Some(slot) = self.short_term.iter_mut().find(|slot| slot.trace.percept.source == percept.source) {
            slot.trace = trace;
        }
        self.long_term.store(settings, trace, true, self.short_term.iter().map(|slot| &slot.trace));
    }

    /// Drops a belief that turned out to be wrong.
    pub fn correct(&mut self, source: u32, time: f64) {
        self.short_term.retain(|slot| slot.trace.percept.source != source);
        if let Some(key) = self.long_term.key_of(source) {
            self.long_term.remove(key, time);
        }
    }

    /// Tries once to bring an object to mind. Short-term memory gives only what `accept` takes; long-term memory gives the
    /// first chunk that `rings_a_bell`, which may be the wrong one.
    pub fn recall(
        &mut self,
        settings: &MemorySettings,
        position: Vec3,
        time: f64,
        accept: impl Fn(&Percept) -> bool,
        rings_a_bell: impl Fn(&Percept) -> bool,
    ) -> Option<Percept> {
        let found = if settings.forgets {
            let in_mind = self.short_term().map(|trace| trace.percept).filter(&accept);
            nearest_to(position, in_mind).or_else(|| {
                // What is in short-term memory has been thought of already, so a second try goes on to something else.
                let context: Vec<u32> = self.short_term().map(|trace| trace.percept.source).collect();
                let is_hit = |thing: &Percept| rings_a_bell(thing) && !context.contains(&thing.source);
                self.long_term.search(settings, &context, position, time, is_hit)
            })
        } else {
            self.nearest(position, accept)
        };
        // However soon it comes, a recall is a rehearsal.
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
