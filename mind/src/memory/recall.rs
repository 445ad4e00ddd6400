//! Searching long-term memory by its links alone (Irvine, 5.2.4).

use super::MemorySettings;
use super::long_term::{LongTerm, ROOT};
use glam::Vec3;
use mindseye_types::Percept;

/// A search starts at strength 1, and loses a tenth for each link that it follows.
const MOST_LINKS: usize = 10;
/// A link weaker than this is touched, but not followed.
const FOLLOWABLE: f32 = 0.2;
/// A remembered object this near to the agent is a cue.
const CUE_RADIUS: f32 = 3.0;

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
            |key: &u32| self.object(*key).is_some_and(|it| it.percept.position.distance(position) <= CUE_RADIUS);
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
        let (mut key, mut reached) = (start, Vec::new());
        for followed in 0..=MOST_LINKS {
            reached.push(key);
            visited.extend((!visited.contains(&key)).then_some(key));
            if let Some(hit) = self.object(key).map(|thought| thought.percept).filter(&is_hit) {
                return Some(hit);
            }
            let links_from = |from: &u32| {
                self.chunk(*from)
                    .into_iter()
                    .flat_map(|chunk| chunk.links.iter().enumerate())
                    .zip(std::iter::repeat(*from))
            };
            let open = reached
                .iter()
                .flat_map(links_from)
                .filter(|((_, link), _)| !visited.contains(&link.to) && followed < MOST_LINKS);
            let ranked = open.map(|((index, link), from)| (link.strength(settings, time), link.followed, from, index));
            let (.., from, index) = ranked
                .filter(|(strength, ..)| *strength >= FOLLOWABLE)
                .min_by(|a, b| b.0.total_cmp(&a.0).then(a.1.total_cmp(&b.1)))?;
            let link = &mut self.links_of(from)[index];
            (key, link.followed) = (link.to, time as f32);
        }
        None
    }
}
