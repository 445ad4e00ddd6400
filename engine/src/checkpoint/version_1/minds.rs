//! Converts the minds of version 1.

use crate::things::{Things, id_of};
use mindseye_checkpoint::saved::Thinker;
use mindseye_checkpoint::version_1 as types;
use mindseye_mind::AgentSpec;
use mindseye_mind::saved::{self, Misfit, require};
use mindseye_scenario::Kind;
use std::collections::BTreeMap;

/// What a stored index refers to.
pub fn at<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T, Misfit> {
    require(index < list.len(), what).map(|()| &list[index])
}

pub fn trait_value(stored: u8) -> Option<f32> {
    stored.checked_sub(1).map(|steps| f32::from(steps) / 250.0)
}

/// Turns indices into names.
#[derive(Clone, Copy)]
pub struct Converter<'a> {
    pub things: &'a Things,
}

impl<'a> Converter<'a> {
    pub fn kind(self, index: usize) -> Result<String, Misfit> {
        at(&self.things.scenario.kind_names, index, "a kind").cloned()
    }

    pub fn kind_of(self, row: usize) -> Result<&'a Kind, Misfit> {
        require(row < self.things.count(), "a row").map(|()| self.things.kind(row))
    }

    pub fn spec(self, row: usize) -> Result<&'a AgentSpec, Misfit> {
        self.kind_of(row)?.spec.as_ref().ok_or_else(|| "it has a mind for a thing without one".into())
    }

    fn traits(self, old: types::Traits) -> BTreeMap<String, f32> {
        let named = self.things.scenario.traits.iter().zip(old);
        named.filter_map(|(name, stored)| Some((name.clone(), trait_value(stored)?))).collect()
    }

    fn percept(self, old: &types::Percept) -> Result<saved::Percept, Misfit> {
        Ok(saved::Percept {
            source: old.source,
            kind: self.kind(old.kind.into())?,
            position: old.position.into(),
            heading: old.heading,
            traits: self.traits(old.traits),
            senses: old.senses,
            known: old.known,
        })
    }

    fn percepts(self, old: &[types::Percept]) -> Result<Vec<saved::Percept>, Misfit> {
        old.iter().map(|percept| self.percept(percept)).collect()
    }

    fn trace(self, old: &types::Thought) -> Result<saved::Trace, Misfit> {
        Ok(saved::Trace { percept: self.percept(&old.percept)?, time: old.time })
    }

    fn traces(self, old: &[types::Thought]) -> Result<Vec<saved::Trace>, Misfit> {
        old.iter().map(|thought| self.trace(thought)).collect()
    }

    fn chunk(self, old: &types::Chunk) -> Result<saved::Chunk, Misfit> {
        let content = match &old.content {
            types::Content::Root => saved::Content::Root,
            types::Content::Place(region) => saved::Content::Place(*region),
            types::Content::Object(thought) => saved::Content::Object(self.trace(thought)?),
        };
        let link = |&types::Link { to, strength, touched, followed }| saved::Link { to, strength, touched, followed };
        Ok(saved::Chunk { content, links: old.links.iter().map(link).collect() })
    }

    fn long_term(self, old: &types::LongTerm) -> Result<saved::LongTerm, Misfit> {
        let chunks = old.chunks.iter().map(|chunk| chunk.as_ref().map(|chunk| self.chunk(chunk)).transpose());
        Ok(saved::LongTerm {
            chunks: chunks.collect::<Result<_, _>>()?,
            free: old.free.clone(),
            places: places(old)?,
            last_stored: old.last_stored,
            region: old.region,
            pointer: old.pointer,
            cursors: old.cursors,
            evicted: old.evicted,
        })
    }

    fn node(self, old: &types::Stage) -> Result<saved::Node, Misfit> {
        Ok(saved::Node {
            status: match old.status {
                types::Status::Open => saved::Status::Open,
                types::Status::Done => saved::Status::Done,
                types::Status::Failed => saved::Status::Failed,
            },
            has_begun: old.has_begun,
            target: old.target.as_ref().map(|target| self.percept(target)).transpose()?,
            seconds: old.seconds,
            mark: old.mark,
            place: None,
        })
    }

    fn intention(self, old: &types::Intention, spec: &AgentSpec) -> Result<saved::Intention, Misfit> {
        let motive = match old.motive {
            types::Motive::Need(index) => format!("needs.{}", at(&spec.needs, index, "a need")?.name),
            types::Motive::Desire(index) => format!("desires.{}", at(&spec.desires, index, "a desire")?.name),
            types::Motive::Concept(index) => format!("concepts.{}", at(&spec.concepts, index, "a concept")?.name),
            types::Motive::Instinct(index) => format!("instincts.{}", at(&spec.instincts, index, "an instinct")?.name),
        };
        Ok(saved::Intention {
            motive,
            plan: spec.plan_key(old.plan).ok_or("a plan is out of range")?,
            nodes: old.stages.iter().map(|stage| self.node(stage)).collect::<Result<_, _>>()?,
            leader: old.leader,
            suspended: old.suspended.clone(),
        })
    }

    pub fn thinker(self, thinker: &types::Thinker) -> Result<Thinker, Misfit> {
        let spec = self.spec(thinker.row)?;
        let old = &thinker.mind;
        let slot = |slot: &types::Slot| {
            self.trace(&slot.thought).map(|trace| saved::Slot { trace, rehearsals: slot.rehearsals })
        };
        let intention = |old: &Option<types::Intention>| old.as_ref().map(|old| self.intention(old, spec)).transpose();
        let mind = saved::Mind {
            variables: spec.variable_names().cloned().zip(old.variables.iter().copied()).collect(),
            traits: self.traits(old.traits),
            sensory: self.traces(&old.sensory)?,
            working: self.traces(&old.working)?,
            short_term: old.short_term.iter().map(slot).collect::<Result<_, _>>()?,
            long_term: self.long_term(&old.long_term)?,
            carried: self.percepts(&old.carried)?,
            intention: intention(&old.intention)?,
            instinct: intention(&old.instinct)?,
            course: old.course,
            last_thought: old.last_thought,
            last_position: old.last_position.into(),
        };
        Ok(Thinker { id: id_of(thinker.row), mind, inbox: self.percepts(&thinker.inbox)?, first_thought: None })
    }
}

/// The more entries there are above one, the lower it is in its column.
fn places(old: &types::LongTerm) -> Result<saved::Places, Misfit> {
    let graph = &old.places;
    let above = |key: &u32| graph.entries.get(*key as usize)?.above;
    let mut keys: Vec<u32> = old.by_source.values().copied().collect();
    keys.sort_by_cached_key(|key| {
        std::cmp::Reverse(std::iter::successors(Some(*key), above).take(graph.entries.len()).count())
    });
    let entry =
        |key: u32| at(&graph.entries, key as usize, "a remembered place").map(|entry| (key, entry.position.into()));
    let entries = keys.into_iter().map(entry).collect::<Result<_, _>>()?;
    Ok(saved::Places { corner: graph.corner.into(), level: graph.level, entries })
}
