//! Searching long-term memory by its links alone (Irvine, 5.2.4).

use super::long_term::{LongTerm, ROOT};
use super::settings::MemorySettings;
use glam::Vec3;
use mindseye_types::Percept;

/// A search starts at strength 1, and loses a tenth for each link that it follows.
const MAX_LINKS: usize = 10;
/// A link weaker than this is touched, but not followed.
const FOLLOWABLE: f32 = 0.2;
/// A remembered object this near to the agent is a cue.
const CUE_RADIUS: f32 = 3.0;

/// A link that a walk could follow next.
struct Lead {
    from: u32,
    /// Among that chunk's links.
    index: usize,
    strength: f32,
    followed: f32,
}

impl LongTerm {
    /// The first object that `is_hit` takes. `context` has the sources in short-term memory.
    pub fn search(
        &mut self,
        settings: &MemorySettings,
        context: &[u32],
        position: Vec3,
        time: f64,
        is_hit: impl Fn(&Percept) -> bool,
    ) -> Option<Percept> {
        let is_near =
            |key: &u32| self.object(*key).is_some_and(|trace| trace.percept.position.distance(position) <= CUE_RADIUS);
        let cue = self.places.nearest(position, |_| true).filter(is_near);
        let in_mind = context.iter().rev().filter_map(|source| self.key_of(*source));
        let starts: Vec<u32> =
            cue.into_iter().chain([self.pointer]).chain(in_mind).chain([self.last_stored, ROOT]).collect();
        let mut visited = Vec::new();
        let found = starts.into_iter().find_map(|start| self.walk(settings, start, time, &mut visited, &is_hit));
        // Links are touched only afterwards, so that ranking them does not change them.
        visited.into_iter().for_each(|key| self.touch(settings, key, time));
        found
    }

    /// Follows the strongest link out of all that this walk has reached; of equals, the one followed longest ago.
    fn walk(
        &mut self,
        settings: &MemorySettings,
        start: u32,
        time: f64,
        visited: &mut Vec<u32>,
        is_hit: impl Fn(&Percept) -> bool,
    ) -> Option<Percept> {
        let mut key = start;
        let mut reached = Vec::new();
        loop {
            reached.push(key);
            if !visited.contains(&key) {
                visited.push(key);
            }
            let hit = self.object(key).map(|trace| trace.percept).filter(&is_hit);
            if hit.is_some() || reached.len() > MAX_LINKS {
                return hit;
            }
            let leads = reached.iter().flat_map(|from| self.leads(settings, *from, time, visited));
            let best =
                leads.min_by(|a, b| b.strength.total_cmp(&a.strength).then(a.followed.total_cmp(&b.followed)))?;
            let link = &mut self.links_of(best.from)[best.index];
            link.followed = time as f32;
            key = link.to;
        }
    }

    fn leads(&self, settings: &MemorySettings, from: u32, time: f64, visited: &[u32]) -> impl Iterator<Item = Lead> {
        let links = self.chunk(from).into_iter().flat_map(|chunk| chunk.links.iter().enumerate());
        links
            .filter(|(_, link)| !visited.contains(&link.to))
            .map(move |(index, link)| Lead {
                from,
                index,
                strength: link.strength(settings, time),
                followed: link.followed,
            })
            .filter(|lead| lead.strength >= FOLLOWABLE)
    }
}
