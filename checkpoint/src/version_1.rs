//! The types that version 1 was written from, frozen. It is postcard, which has no names: only the order of fields and
//! variants counts, and none may be added, moved or changed. Nothing but the conversion uses them.

use crate::container::{Container, unreadable};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

fn read<T: DeserializeOwned>(file: &Container<'_>, name: &str) -> Result<T, String> {
    postcard::from_bytes(file.section(name)?).map_err(|error| unreadable(name, error))
}

pub fn origin(file: &Container<'_>) -> Result<Origin, String> {
    read(file, "origin")
}

pub fn state(file: &Container<'_>) -> Result<State, String> {
    Ok(State {
        columns: read(file, "bodies")?,
        imaginers: read(file, "imagination")?,
        thinkers: read(file, "minds")?,
        counts: read(file, "counts")?,
        exposures: read(file, "exposures")?,
        eyes: read(file, "eyes")?,
    })
}

/// The sections but for the origin and Rapier's.
pub struct State {
    pub columns: Columns,
    pub imaginers: Vec<Imaginer>,
    pub thinkers: Vec<Thinker>,
    pub counts: Counts,
    pub exposures: Exposures,
    pub eyes: Histories,
}

pub type Vector = [f32; 3];
/// For each trait in the order of their names: 0 if it is absent, or else 1 more than its value in 250ths.
pub type Traits = [u8; 8];
/// A sum of 1 to run, 2 to jump, 4 to turn left and 8 to turn right.
pub type Action = u8;

/// The section `origin`.
#[derive(Deserialize)]
pub struct Origin {
    pub path: String,
    pub source: String,
    pub settings: Vec<(String, String)>,
    pub checksums: Vec<u64>,
    pub seed: u64,
    pub ticks: u64,
}

/// The section `counts`.
#[derive(Deserialize)]
pub struct Counts {
    pub events: Vec<u64>,
    pub looks: u64,
    pub playouts: u64,
    pub left_out: u64,
    pub dropped: u64,
    pub births_without_room: u64,
    pub evicted_before: u64,
}

/// The section `bodies`.
#[derive(Deserialize)]
pub struct Columns {
    pub kinds: Vec<u16>,
    /// It follows from the scenario.
    pub _spawns: Vec<usize>,
    pub traits: Vec<Traits>,
    pub colors: Vec<[u8; 3]>,
    pub positions: Vec<Vector>,
    pub rotations: Vec<[f32; 4]>,
    pub velocities: Vec<Vector>,
    pub angular_velocities: Vec<Vector>,
    pub orders: Vec<Orders>,
    pub blocked: Vec<bool>,
    pub present: Vec<bool>,
    /// Ticks and rows.
    pub returning: Vec<(u64, usize)>,
    pub alarms: BTreeMap<usize, Vector>,
    pub flockings: BTreeMap<usize, Flocking>,
}

#[derive(Deserialize)]
pub struct Orders {
    pub movement: Movement,
    /// It repeats the first of the imaginer's `plan`.
    pub _action: Action,
}

#[derive(Deserialize)]
pub enum Movement {
    Stand,
    Go { heading: f32, pace: f32 },
    Imagine { quest: u16 },
}

#[derive(Serialize, Deserialize)]
pub struct Flocking {
    speed: f32,
    flee_speed: f32,
    agility: f32,
    neighbour_radius: f32,
    separation_radius: f32,
    cohesion: f32,
    alignment: f32,
    separation: f32,
    view_distance: f32,
    home: Vector,
    home_radius: f32,
    circling: f32,
}

/// The section `minds` is a list of these.
#[derive(Deserialize)]
pub struct Thinker {
    pub row: usize,
    pub mind: Mind,
    pub inbox: Vec<Percept>,
}

#[derive(Deserialize)]
pub struct Percept {
    pub source: u32,
    pub kind: u16,
    pub position: Vector,
    pub heading: f32,
    pub traits: Traits,
    pub senses: u8,
    pub known: u8,
}

#[derive(Deserialize)]
pub struct Thought {
    pub percept: Percept,
    pub time: f64,
}

#[derive(Deserialize)]
pub struct Mind {
    pub variables: Vec<f32>,
    pub traits: Traits,
    pub sensory: Vec<Thought>,
    pub working: Vec<Thought>,
    pub short_term: Vec<Slot>,
    pub long_term: LongTerm,
    pub carried: Vec<Percept>,
    pub intention: Option<Intention>,
    pub instinct: Option<Intention>,
    pub course: Option<f32>,
    pub last_thought: f64,
    pub last_position: Vector,
}

#[derive(Deserialize)]
pub struct Slot {
    pub thought: Thought,
    pub rehearsals: u32,
}

/// The fields with an underscore follow from the chunks.
#[derive(Deserialize)]
pub struct LongTerm {
    pub chunks: Vec<Option<Chunk>>,
    pub free: Vec<u32>,
    pub by_source: BTreeMap<u32, u32>,
    pub _by_region: BTreeMap<[i32; 2], u32>,
    pub places: QuadGraph,
    pub last_stored: u32,
    pub region: [i32; 2],
    pub pointer: u32,
    pub cursors: [u32; 2],
    pub _links: usize,
    pub evicted: u32,
}

#[derive(Deserialize)]
pub struct Chunk {
    pub content: Content,
    pub links: Vec<Link>,
}

#[derive(Deserialize)]
pub enum Content {
    Root,
    Place([i32; 2]),
    Object(Thought),
}

#[derive(Deserialize)]
pub struct Link {
    pub to: u32,
    pub strength: f32,
    pub touched: f32,
    pub followed: f32,
}

/// The fields with an underscore follow from the square and the entries.
#[derive(Deserialize)]
pub struct QuadGraph {
    pub _root: Node,
    pub corner: [i64; 2],
    pub level: u32,
    pub _branches: Vec<[Node; 4]>,
    pub _spare_branches: Vec<u32>,
    pub entries: Vec<Entry>,
}

#[derive(Deserialize)]
pub enum Node {
    Empty,
    Branch { _index: u32 },
    Column { _lowest: u32 },
}

#[derive(Deserialize)]
pub struct Entry {
    pub position: Vector,
    pub above: Option<u32>,
}

#[derive(Deserialize)]
pub struct Intention {
    pub motive: Motive,
    pub plan: usize,
    pub stages: Vec<Stage>,
    pub leader: Option<usize>,
    pub suspended: Vec<usize>,
}

#[derive(Deserialize)]
pub enum Motive {
    Need(usize),
    Desire(usize),
    Concept(usize),
    Instinct(usize),
}

#[derive(Deserialize)]
pub struct Stage {
    pub status: Status,
    pub has_begun: bool,
    pub target: Option<Percept>,
    pub seconds: f32,
    pub mark: Option<f32>,
}

#[derive(Deserialize)]
pub enum Status {
    Open,
    Done,
    Failed,
}

/// The section `imagination` is a list of these.
#[derive(Deserialize)]
pub struct Imaginer {
    pub row: usize,
    pub plan: Vec<Action>,
    pub figures: Vec<Figure>,
    pub left_out: usize,
    pub done: Vec<Action>,
    pub experience: Experience,
    pub asked: Option<Asked>,
}

#[derive(Deserialize)]
pub struct Figure {
    pub row: usize,
    pub position: Vector,
    pub rotation: [f32; 4],
    pub velocity: Vector,
    pub angular_velocity: Vector,
    pub uncertainty: f32,
    pub perceived_at: f64,
    pub perceived_position: Vector,
    pub is_tracked: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Experience {
    deviations: BTreeMap<(u32, usize), Mean>,
    overall: BTreeMap<usize, Mean>,
    learned: BTreeMap<usize, Learned>,
}

#[derive(Serialize, Deserialize)]
struct Mean {
    value: f32,
    weight: f32,
}

#[derive(Serialize, Deserialize)]
struct Learned {
    metres: f32,
    metres_per_second: f32,
    centres: Vec<[f64; 6]>,
    weights: Vec<[f64; 3]>,
    inverse_kernel: Vec<Vec<f64>>,
    covariance: Vec<Vec<f64>>,
}

#[derive(Deserialize)]
pub struct Asked {
    pub tick: u64,
    pub quest: u16,
    pub current: Vec<Action>,
    pub spoken_for: Option<u32>,
}

/// The section `exposures`.
#[derive(Deserialize)]
pub struct Exposures {
    /// By the rows of the agent and of the target.
    pub records: BTreeMap<(usize, usize), Record>,
    pub has_looked: Vec<bool>,
}

#[derive(Deserialize)]
pub struct Record {
    pub first_visible: u64,
    /// The tick, the eye's position and its distance.
    pub noticed: Option<(u64, Vector, f32)>,
    pub ticks_in_view: u64,
}

/// The section `eyes`, by world and eye.
pub type Histories = Vec<((u32, u32), History)>;

#[derive(Serialize, Deserialize)]
pub struct History {
    time: Option<f64>,
    frame: Vec<u32>,
    aware: Vec<Aware>,
    gaze: Option<(u32, f64)>,
    inhibited: Vec<(u32, f64)>,
}

#[derive(Serialize, Deserialize)]
struct Aware {
    id: u32,
    level: f32,
    drive: Option<f32>,
    time: f64,
}
