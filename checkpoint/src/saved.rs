//! A run as checkpoints hold it. A mind's own part is in `mindseye_mind::saved`.
//!
//! These types are a file format, and nothing runs on them. Their fields are stored by name and may not be renamed. A new
//! one needs `#[serde(default)]`, and a higher version of its section, so that an older release refuses what it would drop.
//! Things are named by id, and all else as the scenario names it.

use glam::{Quat, Vec2, Vec3};
use mindseye_mind::saved::{Mind, Misfit, Percept, Quest};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::collections::BTreeMap;

/// Turns one type into another that has the same field names. A few types of the public crates keep their fields private,
/// and show them only through serde.
pub fn recast<T: DeserializeOwned>(value: &impl Serialize) -> Result<T, Misfit> {
    let bytes = rmp_serde::to_vec_named(value).expect("it is plain data");
    rmp_serde::from_slice(&bytes).map_err(|error| error.to_string())
}

/// What it takes to load the scenario again.
#[derive(Serialize, Deserialize)]
pub struct Origin {
    pub path: String,
    pub source: String,
    pub settings: Vec<(String, String)>,
    /// The faculties that were taken away.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<String>,
    pub files: Vec<File>,
    pub seed: u64,
    pub ticks: u64,
}

/// A file that the scenario names.
#[derive(Clone, Serialize, Deserialize)]
pub struct File {
    /// As the scenario writes it. Version 1 did not keep it.
    pub name: Option<String>,
    /// The file itself, and then any that it names in turn, such as a mesh's textures.
    pub parts: Vec<FilePart>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct FilePart {
    /// Relative to the named file's folder. It is empty for that file itself.
    pub path: String,
    pub checksum: u64,
    /// Only if it is small.
    pub contents: Option<ByteBuf>,
}

/// All but the origin and the minds.
pub struct State {
    pub counts: Counts,
    pub things: Things,
    pub imaginers: Vec<Imaginer>,
    pub sight: Sight,
    /// In Rapier's own format.
    pub solver: Option<ByteBuf>,
}

/// Minds are by far the largest part, so they pass one at a time.
pub type Thinkers<'a> = Box<dyn Iterator<Item = Result<Thinker, Misfit>> + 'a>;

#[derive(Serialize, Deserialize)]
pub struct Counts {
    pub events: BTreeMap<String, u64>,
    pub looks: u64,
    pub playouts: u64,
    pub left_out_of_images: u64,
    pub plans_dropped: u64,
    pub births_without_room: u64,
    pub evicted_from_the_dead: u64,
}

/// Columns are in the order of ids.
#[derive(Serialize, Deserialize)]
pub struct Things {
    /// The kinds of the rows, as runs.
    pub kinds: Vec<(String, usize)>,
    /// A column for each trait.
    pub traits: BTreeMap<String, Vec<Option<f32>>>,
    /// By the path of each key that is drawn, as in `person.walker.speed`: a column for the things of that kind.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub drawn: BTreeMap<String, Vec<f32>>,
    pub colors: Vec<[u8; 3]>,
    pub positions: Vec<Vec3>,
    pub rotations: Vec<Quat>,
    pub velocities: Vec<Vec3>,
    pub angular_velocities: Vec<Vec3>,
    pub movements: Vec<Movement>,
    pub blocked: Vec<bool>,
    pub present: Vec<bool>,
    /// For the walkers that are under way.
    #[serde(default)]
    pub walking: Vec<Walking>,
    pub returns: Vec<Return>,
    /// By kind.
    pub flockings: BTreeMap<String, Flocking>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub encounters: Vec<Encounter>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub queues: Vec<Queue>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub startles: Vec<Startle>,
    /// The id and the controls of each agent that the caller drives.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<(u32, [f32; 3])>,
}

/// Two things that have come near, and have not parted yet.
#[derive(Serialize, Deserialize)]
pub struct Encounter {
    pub id: u32,
    pub other: u32,
    /// Among the `encounters` of the first one's kind.
    pub number: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Queue {
    pub id: u32,
    pub line: Vec<u32>,
    /// For each server: its customer, and the tick at which the service ends, once it has begun.
    pub services: Vec<Option<(u32, Option<u64>)>>,
}

#[derive(Serialize, Deserialize)]
pub struct Startle {
    pub id: u32,
    pub threat: Vec3,
    pub tick: u64,
    pub relays: u32,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Movement {
    Stand,
    Go { heading: f32, pace: f32 },
    GoTo { heading: f32, pace: f32, next: Vec2, rest: f32, end: Vec2, within: f32 },
    Imagine(Quest),
}

#[derive(Serialize, Deserialize)]
pub struct Walking {
    pub id: u32,
    pub swerve: f32,
    pub remainder: Vec2,
    pub nearest: Option<(Vec2, f32)>,
    pub stalled: f32,
    pub until_search: f32,
    /// Its points, the next one last, and the length of the route beyond them.
    pub detour: Option<(Vec<Vec2>, f32)>,
    /// Where it leads, and the seconds that are left.
    pub retreat: Option<(Vec2, f32)>,
    pub insists_until: Option<f32>,
    pub is_cut_off: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Return {
    pub id: u32,
    pub tick: u64,
}

/// The keys of a scenario's `flyer`.
pub type Flocking = BTreeMap<String, Setting>;

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Setting {
    Number(f32),
    Point([f32; 3]),
}

#[derive(Serialize, Deserialize)]
pub struct Thinker {
    pub id: u32,
    pub mind: Mind,
    pub inbox: Vec<Percept>,
    /// The tick at which its reaction delay ends, until it has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_thought: Option<u64>,
}

/// Those who pursue come first, and then those who avoid.
#[derive(Serialize, Deserialize)]
pub struct Imaginer {
    pub id: u32,
    pub actions: Vec<Action>,
    pub beliefs: Vec<Belief>,
    pub left_out: usize,
    pub done: Vec<Action>,
    pub experience: Vec<ModelRecord>,
    pub asked: Option<Asked>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Action {
    /// One of a walker's twelve.
    Plain {
        run: bool,
        turn: Turn,
        jump: bool,
    },
    Controls([f32; 3]),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Turn {
    Left,
    Straight,
    Right,
}

#[derive(Serialize, Deserialize)]
pub struct Belief {
    pub id: u32,
    pub position: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    pub uncertainty: f32,
    pub perceived_at: f64,
    pub perceived_position: Vec3,
    pub is_tracked: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Asked {
    pub tick: u64,
    pub quest: Quest,
    pub current: Vec<Action>,
    pub spoken_for: Option<u32>,
}

/// How well one of a kind's `imagination.models` has predicted the things of one kind.
#[derive(Serialize, Deserialize)]
pub struct ModelRecord {
    pub model: String,
    pub kind: String,
    pub overall: Option<Mean>,
    /// By id.
    pub deviations: Vec<(u32, Mean)>,
    pub learned: Option<Learned>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Mean {
    pub value: f32,
    pub weight: f32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Learned {
    pub metres: f32,
    pub metres_per_second: f32,
    pub centres: Vec<[f64; 6]>,
    pub weights: Vec<[f64; 3]>,
    pub inverse_kernel: Vec<Vec<f64>>,
    pub covariance: Vec<Vec<f64>>,
}

#[derive(Serialize, Deserialize)]
pub struct Sight {
    /// The ids of those who have looked at all.
    pub lookers: Vec<u32>,
    /// Flyers' ids, each with where it saw a threat.
    pub alarms: Vec<(u32, Vec3)>,
    pub exposures: Vec<Exposure>,
    /// By world and eye.
    pub histories: Vec<((u32, u32), History)>,
}

#[derive(Serialize, Deserialize)]
pub struct Exposure {
    pub agent: u32,
    pub target: u32,
    pub first_visible: u64,
    pub noticed: Option<Noticing>,
    pub ticks_in_view: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Noticing {
    pub tick: u64,
    pub eye: Vec3,
    pub distance: f32,
}

/// What an eye carries from one look to the next.
#[derive(Serialize, Deserialize)]
pub struct History {
    pub time: Option<f64>,
    pub frame: Vec<u32>,
    pub aware: Vec<Awareness>,
    pub gaze: Option<(u32, f64)>,
    pub inhibited: Vec<(u32, f64)>,
}

#[derive(Serialize, Deserialize)]
pub struct Awareness {
    pub id: u32,
    pub level: f32,
    pub drive: Option<f32>,
    pub time: f64,
}
