//! Long-term memory: one arena of chunks, held together by links (Irvine, 5.2.3 and 5.2.5).

use super::settings::MemorySettings;
use crate::quad_graph::QuadGraph;
use crate::trace::Trace;
use glam::{Vec3, Vec3Swizzles};
use mindseye_types::Percept;
use std::collections::BTreeMap;

pub const ROOT: u32 = 0;
/// No link decays below this, so that it can always be revived.
const WEAKEST: f32 = 0.05;
/// What touching a link adds to it.
const TOUCH: f32 = 0.2;
/// What a new link leaves of each of its siblings.
const SIBLING_SHARE: f32 = 0.98;
/// A chunk with fewer links than this is poorly linked.
const WELL_LINKED: usize = 3;
/// The pairs of chunks that one idle thought compares.
const BACKGROUND_STEPS: usize = 4;
/// What a chunk, with its share of the indices, and one end of a link count against a budget. They are fixed, so that
/// what an agent forgets does not depend on the platform or on the layout of a type.
const CHUNK_BYTES: usize = 120;
const LINK_BYTES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub to: u32,
    /// As of `touched`.
    pub strength: f32,
    pub touched: f32,
    pub followed: f32,
}

impl Link {
    /// Irvine's equation 2. It gives 1 for any link at t = 0, so it is used only to decay.
    pub fn strength(&self, settings: &MemorySettings, time: f64) -> f32 {
        let disuse = (time as f32 - self.touched).max(0.0) / settings.time_constant;
        (-disuse / self.strength).exp().min(self.strength).max(WEAKEST)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    Root,
    /// A localisation pointer, with its region's key.
    Place([i32; 2]),
    Object(Trace),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Chunk {
    pub content: Content,
    /// Every link has a twin that leads back.
    pub links: Vec<Link>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LongTerm {
    /// Empty until the first object comes.
    pub chunks: Vec<Option<Chunk>>,
    pub free: Vec<u32>,
    pub by_source: BTreeMap<u32, u32>,
    pub by_region: BTreeMap<[i32; 2], u32>,
    /// Over the objects.
    pub places: QuadGraph,
    pub last_stored: u32,
    /// The region that the agent is in, and the last localisation pointer that it had.
    pub region: [i32; 2],
    pub pointer: u32,
    /// The next pair for background linking.
    pub cursors: [u32; 2],
    pub links: usize,
    pub evicted: u32,
}

impl LongTerm {
    pub fn chunk(&self, key: u32) -> Option<&Chunk> {
        self.chunks.get(key as usize)?.as_ref()
    }

    pub fn links_of(&mut self, key: u32) -> &mut [Link] {
        self.chunks.get_mut(key as usize).and_then(Option::as_mut).map_or(&mut [], |chunk| &mut chunk.links)
    }

    pub fn object(&self, key: u32) -> Option<&Trace> {
        if let Content::Object(trace) = &self.chunk(key)?.content { Some(trace) } else { None }
    }

    pub fn objects(&self) -> impl Iterator<Item = &Trace> {
        self.by_source.values().filter_map(|key| self.object(*key))
    }

    pub fn key_of(&self, source: u32) -> Option<u32> {
        self.by_source.get(&source).copied()
    }

    pub fn within(&self, point: Vec3, radius: f32, mut visit: impl FnMut(&Percept)) {
        self.places.within(point, radius, |key| {
            if let Some(trace) = self.object(key) {
                visit(&trace.percept);
            }
        });
    }

    pub fn nearest(&self, point: Vec3, accept: impl Fn(&Percept) -> bool) -> Option<Percept> {
        let key = self.places.nearest(point, |key| self.object(key).is_some_and(|trace| accept(&trace.percept)))?;
        Some(self.object(key)?.percept)
    }

    pub fn bytes(&self) -> usize {
        (self.by_source.len() + self.by_region.len()) * CHUNK_BYTES + self.links * LINK_BYTES
    }

    pub fn is_connected(&self) -> bool {
        let mut reached = vec![false; self.chunks.len()];
        let mut waiting = vec![ROOT];
        while let Some(key) = waiting.pop() {
            if let Some(chunk) = self.chunk(key).filter(|_| !reached[key as usize]) {
                reached[key as usize] = true;
                waiting.extend(chunk.links.iter().map(|link| link.to));
            }
        }
        self.chunks.iter().zip(reached).all(|(chunk, reached)| chunk.is_some() == reached)
    }

    /// Strengthens all links of a chunk.
    pub fn touch(&mut self, settings: &MemorySettings, key: u32, time: f64) {
        for link in self.links_of(key) {
            link.strength = (link.strength(settings, time) + TOUCH).min(1.0);
            link.touched = time as f32;
        }
    }

    fn link(&mut self, a: u32, b: u32, time: f64) {
        if a == b || self.links_of(a).iter().any(|link| link.to == b) {
            return;
        }
        for (from, to) in [(a, b), (b, a)] {
            let links = &mut self.chunks[from as usize].as_mut().expect("only chunks that exist are linked").links;
            links.iter_mut().for_each(|sibling| sibling.strength = (sibling.strength * SIBLING_SHARE).max(WEAKEST));
            links.reserve_exact(1);
            links.push(Link { to, strength: 1.0, touched: time as f32, followed: time as f32 });
        }
        self.links += 2;
    }

    fn add(&mut self, content: Content) -> u32 {
        let key = self.free.pop().unwrap_or(self.chunks.len() as u32);
        self.chunks.resize_with(self.chunks.len().max(key as usize + 1), || None);
        self.chunks[key as usize] = Some(Chunk { content, links: Vec::new() });
        key
    }

    /// Coming back to a known region is a cue: it revives the links of that region's pointer.
    pub fn localise(&mut self, settings: &MemorySettings, position: Vec3, time: f64) {
        let region = (position.xz() / settings.region).floor().as_ivec2().to_array();
        let has_moved = std::mem::replace(&mut self.region, region) != region;
        if has_moved && let Some(pointer) = self.by_region.get(&region).copied() {
            self.pointer = pointer;
            self.touch(settings, pointer, time);
        }
    }

    /// The pointer of the agent's region. It is made when first needed, and linked to the one before.
    fn here(&mut self, time: f64) -> u32 {
        if self.chunks.is_empty() {
            self.add(Content::Root);
        }
        let pointer = self.by_region.get(&self.region).copied().unwrap_or_else(|| {
            let pointer = self.add(Content::Place(self.region));
            self.by_region.insert(self.region, pointer);
            self.link(self.pointer, pointer, time);
            pointer
        });
        self.pointer = pointer;
        pointer
    }

    /// Updates a known object, or adds a new one. `is_cue` revives a known one's links.
    pub fn store<'a>(
        &mut self,
        settings: &MemorySettings,
        trace: Trace,
        is_cue: bool,
        short_term: impl Iterator<Item = &'a Trace>,
    ) {
        let Trace { percept, time } = trace;
        if let Some(key) = self.key_of(percept.source) {
            self.places.remove(key);
            self.places.insert(key, percept.position);
            if let Some(Chunk { content: Content::Object(known), .. }) = &mut self.chunks[key as usize] {
                known.merge(percept, time);
            }
            if is_cue {
                self.touch(settings, key, time);
            }
            return;
        }
        let here = self.here(time);
        let key = self.add(Content::Object(trace));
        self.by_source.insert(percept.source, key);
        self.places.insert(key, percept.position);
        // It is linked to its place, to the first chunk like it within two links of the last stored, and to one in mind.
        let is_alike =
            |other: &u32| self.object(*other).is_some_and(|other| settings.are_alike(&other.percept, &percept));
        let neighbours = |key: u32| self.chunk(key).into_iter().flat_map(|chunk| &chunk.links).map(|link| link.to);
        let last = self.last_stored;
        let recent =
            [last].into_iter().chain(neighbours(last)).chain(neighbours(last).flat_map(neighbours)).find(is_alike);
        let in_mind = short_term.filter_map(|other| self.key_of(other.percept.source)).filter(is_alike).last();
        for other in [Some(here), recent, in_mind].into_iter().flatten() {
            self.link(key, other, time);
        }
        self.last_stored = key;
        if !settings.is_permanent(&percept) {
            self.keep_within_budget(settings, time);
        }
    }

    fn is_permanent(&self, settings: &MemorySettings, key: u32) -> bool {
        self.object(key).is_some_and(|trace| settings.is_permanent(&trace.percept))
    }

    /// Whether `extra` bytes more are within the budget. Permanent objects, and the pointers that they hang on, are free.
    fn has_room(&self, settings: &MemorySettings, extra: usize) -> bool {
        let Some(budget) = settings.budget else { return true };
        let holds_permanent = |key: &&u32| {
            self.chunk(**key).is_some_and(|chunk| chunk.links.iter().any(|link| self.is_permanent(settings, link.to)))
        };
        let free_bytes = || {
            let objects = self.by_source.values().filter(|key| self.is_permanent(settings, **key));
            let chunks =
                objects.chain(self.by_region.values().filter(holds_permanent)).filter_map(|key| self.chunk(*key));
            chunks.map(|chunk| CHUNK_BYTES + chunk.links.len() * LINK_BYTES).sum::<usize>()
        };
        let wanted = self.bytes() + extra;
        wanted <= budget || settings.permanent.contains(&true) && wanted - free_bytes() <= budget
    }

    /// A pointer that has no objects left goes first, and then the object that has been out of mind for longest.
    fn keep_within_budget(&mut self, settings: &MemorySettings, time: f64) {
        while !self.has_room(settings, 0) {
            let is_empty = |key: &&u32| {
                self.chunk(**key).is_some_and(|chunk| chunk.links.iter().all(|link| self.object(link.to).is_none()))
            };
            let age = |key: &&u32| self.object(**key).map_or(0.0, |trace| trace.time);
            let evictable = self.by_source.values().filter(|key| !self.is_permanent(settings, **key));
            let oldest = || evictable.min_by(|a, b| age(a).total_cmp(&age(b)));
            let Some(key) = self.by_region.values().find(is_empty).or_else(oldest).copied() else { return };
            self.remove(key, time);
            self.evicted += 1;
        }
    }

    /// Takes a chunk out, and links what that would orphan.
    pub fn remove(&mut self, key: u32, time: f64) {
        let Some(Chunk { content, links }) = self.chunks[key as usize].take() else { return };
        match content {
            Content::Object(trace) => {
                self.by_source.remove(&trace.percept.source);
                self.places.remove(key);
            }
            Content::Place(region) => _ = self.by_region.remove(&region),
            Content::Root => unreachable!("the root is never removed"),
        }
        for link in &links {
            if let Some(other) = &mut self.chunks[link.to as usize] {
                other.links.retain(|back| back.to != key);
            }
        }
        self.links -= 2 * links.len();
        self.free.push(key);
        // Every object hangs on a pointer, and pointers are removed only when they have no objects. So only the pointers'
        // own chain can break.
        if matches!(content, Content::Place(_)) {
            links.array_windows().for_each(|[a, b]| self.link(a.to, b.to, time));
        }
        for reference in [&mut self.last_stored, &mut self.pointer].into_iter().filter(|reference| **reference == key) {
            *reference = links.first().map_or(ROOT, |link| link.to);
        }
    }

    pub fn link_in_background(&mut self, settings: &MemorySettings, time: f64) {
        let count = self.chunks.len() as u32;
        for _ in 0..BACKGROUND_STEPS.min(self.by_source.len()) {
            let [key, other] = self.cursors;
            let needs_links = self.object(key).is_some() && self.links_of(key).len() < WELL_LINKED;
            let are_alike = self
                .object(key)
                .zip(self.object(other))
                .is_some_and(|(a, b)| settings.are_alike(&a.percept, &b.percept));
            if needs_links && are_alike && self.has_room(settings, 2 * LINK_BYTES) {
                self.link(key, other, time);
            }
            self.cursors = if needs_links && other + 1 < count { [key, other + 1] } else { [(key + 1) % count, 0] };
        }
    }
}
