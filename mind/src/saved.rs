//! A mind as checkpoints hold it.
//!
//! These types are a file format, and nothing thinks with them. Their fields are stored by name, so a new one needs only
//! `#[serde(default)]`; none may be renamed. Kinds, traits, needs and plans are named as the scenario names them.
#![expect(missing_docs, reason = "each field is that of the live type with the same name")]

use glam::{I64Vec2, Vec2, Vec3};
use mindseye_types::{self as live, KindId, Senses, Traits, check};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Each plan's key is the table that it is written in and its name, as in `needs.hunger` or `plans.gather`; so is each motive's.
pub type Key = String;

#[derive(Serialize, Deserialize)]
pub struct Mind {
    /// The needs' intensities and the concepts' activations.
    pub variables: BTreeMap<String, f32>,
    pub traits: BTreeMap<String, f32>,
    pub sensory: Vec<Trace>,
    pub working: Vec<Trace>,
    pub short_term: Vec<Slot>,
    pub long_term: LongTerm,
    pub carried: Vec<Percept>,
    pub intention: Option<Intention>,
    pub instinct: Option<Intention>,
    pub course: Option<f32>,
    pub last_thought: f64,
    pub last_position: Vec3,
}

#[derive(Serialize, Deserialize)]
pub struct Percept {
    pub source: u32,
    pub kind: String,
    pub position: Vec3,
    pub heading: f32,
    pub traits: BTreeMap<String, f32>,
    /// These two are sums of 1 for sight, 2 for hearing, 4 for being told and 8 for any other way.
    pub senses: u8,
    pub known: u8,
}

#[derive(Serialize, Deserialize)]
pub struct Trace {
    pub percept: Percept,
    pub time: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Slot {
    pub trace: Trace,
    pub rehearsals: u32,
}

#[derive(Serialize, Deserialize)]
pub struct LongTerm {
    /// By key.
    pub chunks: Vec<Option<Chunk>>,
    pub free: Vec<u32>,
    pub places: Places,
    pub last_stored: u32,
    pub region: [i32; 2],
    pub pointer: u32,
    pub cursors: [u32; 2],
    pub evicted: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Chunk {
    pub content: Content,
    pub links: Vec<Link>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Root,
    Place([i32; 2]),
    Object(Trace),
}

#[derive(Serialize, Deserialize)]
pub struct Link {
    pub to: u32,
    pub strength: f32,
    pub touched: f32,
    pub followed: f32,
}

/// What it takes to build a quad-graph again that is searched in the same order.
#[derive(Serialize, Deserialize)]
pub struct Places {
    pub corner: I64Vec2,
    pub level: u32,
    /// Keys and their positions. Those of one column go from the bottom up.
    pub entries: Vec<(u32, Vec3)>,
}

#[derive(Serialize, Deserialize)]
pub struct Intention {
    pub motive: Key,
    pub plan: Key,
    /// In the order in which the plan is written, each group after its goals.
    pub nodes: Vec<Node>,
    pub leader: Option<usize>,
    pub suspended: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Node {
    pub status: Status,
    pub has_begun: bool,
    pub target: Option<Percept>,
    pub seconds: f32,
    pub mark: Option<f32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Vec2>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Open,
    Done,
    Failed,
}

/// A `pursue` goal: its plan, and how many others come before it there.
#[derive(Clone, Serialize, Deserialize)]
pub struct Quest {
    pub plan: Key,
    pub number: usize,
}

/// Why something saved cannot be used.
pub type Misfit = String;

/// Passes if `holds`; otherwise `what` is out of range.
pub fn require(holds: bool, what: &str) -> Result<(), Misfit> {
    if holds { Ok(()) } else { Err(format!("{what} is out of range")) }
}

/// Whether the engine can compute with a position or a velocity.
pub fn is_in_range(vector: Vec3) -> bool {
    vector.abs().cmple(Vec3::splat(check::LARGEST)).all()
}

/// The index of a saved name among the scenario's names for one `sort` of thing.
pub fn index_of<'a>(sort: &str, name: &str, known: impl IntoIterator<Item = &'a String>) -> Result<usize, Misfit> {
    known.into_iter().position(|known| known == name).ok_or_else(|| format!("its scenario has no {sort} `{name}`"))
}

/// What a scenario calls the things that a running simulation knows by index.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub kinds: &'a [String],
    pub traits: &'a [String],
    /// Ids go from 1 to this.
    pub things: usize,
}

impl Names<'_> {
    pub fn check_id(&self, id: u32) -> Result<u32, Misfit> {
        require((1..=self.things).contains(&(id as usize)), "an id").map(|()| id)
    }

    pub fn save_traits(&self, traits: Traits) -> BTreeMap<String, f32> {
        let named = self.traits.iter().enumerate();
        named.filter_map(|(index, name)| traits.get(index).map(|value| (name.clone(), value))).collect()
    }

    pub fn restore_traits(&self, saved: &BTreeMap<String, f32>) -> Result<Traits, Misfit> {
        let mut traits = Traits::default();
        for (name, value) in saved {
            traits.set(index_of("trait", name, self.traits)?, *value);
        }
        Ok(traits)
    }

    pub fn save_percept(&self, percept: &live::Percept) -> Percept {
        Percept {
            source: percept.source,
            kind: self.kinds[percept.kind.index()].clone(),
            position: percept.position,
            heading: percept.heading,
            traits: self.save_traits(percept.traits),
            senses: percept.senses.bits(),
            known: percept.known.bits(),
        }
    }

    pub fn restore_percept(&self, saved: &Percept) -> Result<live::Percept, Misfit> {
        require(is_in_range(saved.position) && saved.heading.is_finite(), "a percept's pose")?;
        Ok(live::Percept {
            source: self.check_id(saved.source)?,
            kind: KindId(index_of("kind", &saved.kind, self.kinds)? as u16),
            position: saved.position,
            heading: saved.heading,
            traits: self.restore_traits(&saved.traits)?,
            senses: Senses::from_bits(saved.senses),
            known: Senses::from_bits(saved.known),
        })
    }

    pub(crate) fn save_trace(&self, trace: &crate::trace::Trace) -> Trace {
        Trace { percept: self.save_percept(&trace.percept), time: trace.time }
    }

    pub(crate) fn restore_trace(&self, saved: &Trace) -> Result<crate::trace::Trace, Misfit> {
        require(saved.time.is_finite(), "a percept's time")?;
        Ok(crate::trace::Trace { percept: self.restore_percept(&saved.percept)?, time: saved.time })
    }
}
