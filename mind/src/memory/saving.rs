//! From a live memory to a saved one, and back. Indices are not saved, but built again.

use super::long_term::{Chunk, Content, Link, LongTerm, ROOT};
use super::stores::{Memory, Slot};
use crate::quad_graph::QuadGraph;
use crate::saved::{self, Misfit, Names, require};

impl Memory {
    pub(crate) fn save(&self, names: Names<'_>) -> (Vec<saved::Slot>, saved::LongTerm) {
        let save_slot = |slot: &Slot| saved::Slot { trace: names.save_trace(&slot.trace), rehearsals: slot.rehearsals };
        (self.short_term.iter().map(save_slot).collect(), self.long_term.save(names))
    }

    pub(crate) fn restore(
        slots: &[saved::Slot],
        long_term: &saved::LongTerm,
        names: Names<'_>,
    ) -> Result<Self, Misfit> {
        let restore_slot =
            |slot: &saved::Slot| Ok(Slot { trace: names.restore_trace(&slot.trace)?, rehearsals: slot.rehearsals });
        let short_term = slots.iter().map(restore_slot).collect::<Result<_, Misfit>>()?;
        Ok(Self { short_term, long_term: LongTerm::restore(long_term, names)? })
    }
}

impl Chunk {
    fn save(&self, names: Names<'_>) -> saved::Chunk {
        let content = match &self.content {
            Content::Root => saved::Content::Root,
            Content::Place(region) => saved::Content::Place(*region),
            Content::Object(trace) => saved::Content::Object(names.save_trace(trace)),
        };
        let save_link = |&Link { to, strength, touched, followed }| saved::Link { to, strength, touched, followed };
        saved::Chunk { content, links: self.links.iter().map(save_link).collect() }
    }

    fn restore(saved: &saved::Chunk, names: Names<'_>) -> Result<Self, Misfit> {
        let content = match &saved.content {
            saved::Content::Root => Content::Root,
            saved::Content::Place(region) => Content::Place(*region),
            saved::Content::Object(trace) => Content::Object(names.restore_trace(trace)?),
        };
        let restore_link = |&saved::Link { to, strength, touched, followed }| Link { to, strength, touched, followed };
        Ok(Self { content, links: saved.links.iter().map(restore_link).collect() })
    }
}

impl LongTerm {
    fn save(&self, names: Names<'_>) -> saved::LongTerm {
        saved::LongTerm {
            chunks: self.chunks.iter().map(|chunk| chunk.as_ref().map(|chunk| chunk.save(names))).collect(),
            free: self.free.clone(),
            places: self.places.save(),
            last_stored: self.last_stored,
            region: self.region,
            pointer: self.pointer,
            cursors: self.cursors,
            evicted: self.evicted,
        }
    }

    fn restore(saved: &saved::LongTerm, names: Names<'_>) -> Result<Self, Misfit> {
        let mut memory = Self {
            free: saved.free.clone(),
            last_stored: saved.last_stored,
            region: saved.region,
            pointer: saved.pointer,
            cursors: saved.cursors,
            evicted: saved.evicted,
            ..Self::default()
        };
        for (key, chunk) in (0..).zip(&saved.chunks) {
            let chunk = chunk.as_ref().map(|chunk| Chunk::restore(chunk, names)).transpose()?;
            let is_in_place = match chunk.as_ref().map(|chunk| chunk.content) {
                content if key == ROOT => content == Some(Content::Root),
                Some(Content::Root) => false,
                Some(Content::Place(region)) => memory.by_region.insert(region, key).is_none(),
                Some(Content::Object(trace)) => memory.by_source.insert(trace.percept.source, key).is_none(),
                None => true,
            };
            require(is_in_place, "a chunk of memory")?;
            memory.links += chunk.as_ref().map_or(0, |chunk| chunk.links.len());
            memory.chunks.push(chunk);
        }
        memory.check_keys(&saved.places)?;
        memory.places = QuadGraph::restore(&saved.places)?;
        Ok(memory)
    }

    /// Every key leads to what it should.
    fn check_keys(&self, places: &saved::Places) -> Result<(), Misfit> {
        let count = self.chunks.len() as u32;
        let links_between = |from: u32, to: u32| {
            self.chunk(from).map_or(0, |chunk| chunk.links.iter().filter(|link| link.to == to).count())
        };
        for key in 0..count {
            let mut links = self.chunk(key).into_iter().flat_map(|chunk| &chunk.links);
            require(links.all(|link| link.to != key && links_between(link.to, key) == 1), "a link in memory")?;
        }
        let sorted = |mut keys: Vec<u32>| {
            keys.sort_unstable();
            keys
        };
        let vacant = (0..count).filter(|key| self.chunk(*key).is_none());
        require(vacant.eq(sorted(self.free.clone())), "a free place in memory")?;
        let objects = (0..count).filter(|key| self.object(*key).is_some());
        require(objects.eq(sorted(places.entries.iter().map(|(key, _)| *key).collect())), "a remembered place")?;
        let exists = |key: u32| key == ROOT || self.chunk(key).is_some();
        let has_cursors = self.cursors.iter().all(|cursor| *cursor <= count);
        require(exists(self.last_stored) && exists(self.pointer) && has_cursors, "a pointer in memory")
    }
}
