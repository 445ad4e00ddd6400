//! What a recording is given. Things are listed by row, and a thing's id is its row plus one.

use glam::{Quat, Vec2, Vec3, Vec3A};
use mindseye_perception::{Device, Eye, Look, Looks, Request, World};
use mindseye_types::{KindId, heading_of};
use std::time::Duration;

pub(crate) fn id_of(row: usize) -> u32 {
    row as u32 + 1
}

pub(crate) fn row_of(id: u32) -> usize {
    id as usize - 1
}

/// What stays the same through a run.
#[derive(Clone, Debug)]
pub struct Setup {
    /// The scenario's name.
    pub name: String,
    /// What its author says of it.
    pub description: String,
    /// Each parameter's name and value.
    pub parameters: Vec<(String, String)>,
    /// The run's seed.
    pub seed: u64,
    /// The ticks in a simulated second.
    pub ticks_per_second: f64,
    /// By [`KindId`].
    pub kinds: Vec<Kind>,
    /// The names of all events that can happen.
    pub events: Vec<String>,
    /// The awareness at which a target has been noticed.
    pub noticed_at: f32,
}

impl Setup {
    pub(crate) fn seconds(&self, ticks: u64) -> f64 {
        ticks as f64 / self.ticks_per_second
    }
}

/// What the things of one kind have in common.
#[derive(Clone, Debug)]
pub struct Kind {
    /// Its name.
    pub name: String,
    /// Whether they move or sense of their own accord.
    pub is_agent: bool,
    /// Whether nothing ever moves them.
    pub is_fixed: bool,
    /// Whether each eye's awareness of them is followed.
    pub is_target: bool,
    /// Whether they can be sightings, as scenery and glass cannot.
    pub can_be_sighted: bool,
    /// Half their size along their own axes, if they have a solid shape.
    pub half_size: Option<Vec3A>,
}

/// One tick of a run. Its columns are borrowed, so it is cheap to make at every tick.
pub struct Moment<'a> {
    /// The run that it is a part of.
    pub setup: &'a Setup,
    /// The ticks so far.
    pub tick: u64,
    /// What eyes see, in the same rows.
    pub world: &'a World,
    /// Each thing's kind.
    pub kinds: &'a [KindId],
    /// Whether each thing is in the world.
    pub present: &'a [bool],
    /// If few can be: those rows, in order.
    pub few_live: Option<&'a [usize]>,
    /// Each thing's centre.
    pub positions: &'a [Vec3],
    /// Each thing's rotation.
    pub rotations: &'a [Quat],
    /// What happened in this tick.
    pub events: Vec<Event<'a>>,
    /// The looks of this tick, if anyone looked.
    pub looks: Option<&'a Looks>,
    /// From the world's X and Z to the coordinates of the user's floor plan.
    pub to_plan: Box<dyn Fn(Vec2) -> [f64; 2] + 'a>,
}

impl Moment<'_> {
    pub(crate) fn time(&self) -> f64 {
        self.setup.seconds(self.tick)
    }

    pub(crate) fn kind(&self, row: usize) -> &Kind {
        &self.setup.kinds[self.kinds[row].index()]
    }

    pub(crate) fn kind_name(&self, id: u32) -> &str {
        &self.kind(row_of(id)).name
    }

    pub(crate) fn heading(&self, row: usize) -> f32 {
        heading_of(self.rotations[row] * Vec3::NEG_Z)
    }

    /// The rows whose kind `accept` takes, whether or not they are in the world.
    pub(crate) fn rows(&self, accept: impl Fn(&Kind) -> bool) -> impl Iterator<Item = usize> {
        (0..self.kinds.len()).filter(move |row| accept(self.kind(*row)))
    }

    /// The rows of the agents that are in the world.
    pub(crate) fn agents(&self) -> impl Iterator<Item = usize> {
        let all = if self.few_live.is_some() { 0 } else { self.kinds.len() };
        let live = self.few_live.into_iter().flatten().copied().chain(0..all);
        live.filter(|row| self.present[*row] && self.kind(*row).is_agent)
    }

    pub(crate) fn each_look(&self) -> impl Iterator<Item = Look<'_>> {
        self.looks.into_iter().flat_map(Looks::iter)
    }
}

/// Something that an agent did.
#[derive(Clone, Copy, Debug)]
pub struct Event<'a> {
    /// One of [`Setup::events`].
    pub name: &'a str,
    /// Who did it.
    pub agent: u32,
    /// What it was about.
    pub target: Option<u32>,
    /// Where the agent was.
    pub position: [f32; 3],
}

/// What it takes to draw pictures of a moment. That is done only once or twice in a run.
pub struct Details<'a> {
    /// Where to render.
    pub device: &'a Device,
    /// What the agents' eyes ask for.
    pub sight: &'a Request,
    /// The corners of the box that the world takes up, unless it is empty.
    pub bounds: Option<[[f32; 3]; 2]>,
    /// All agents that have eyes, by id.
    pub onlookers: Vec<Onlooker<'a>>,
    /// How often each event has happened.
    pub event_counts: Vec<(&'a str, u64)>,
}

/// An agent with eyes.
#[derive(Clone, Copy, Debug)]
pub struct Onlooker<'a> {
    /// Its id.
    pub id: u32,
    /// Its eye as it stands.
    pub eye: Eye,
    /// The name of the motive that it is serving.
    pub motive: Option<&'a str>,
    /// How many objects it remembers.
    pub memories: usize,
}

/// What is known once a run is over.
pub struct Ending<'a> {
    /// Of the last moment.
    pub details: Details<'a>,
    /// A digest of the last state.
    pub state_hash: u64,
    /// Counts of work done, by name.
    pub tallies: Vec<(&'a str, u64)>,
    /// The wall-clock time of each stage, by name.
    pub stage_times: Vec<(&'a str, Duration)>,
    /// The things whose kind is a target.
    pub targets: Vec<Target>,
    /// One for each target and each agent that has looked.
    pub exposures: Vec<Exposure<'a>>,
    /// The eye that maps of the targets are made for; `None` if nobody has looked.
    pub sample_eye: Option<Eye>,
    /// The floor plan, if there is one.
    pub floor: Option<Floor<'a>>,
    /// Of each fixed solid that is neither an agent nor the ground.
    pub footprints: Vec<Footprint>,
}

/// A solid as seen from above: a rectangle or a disc in the world's X and Z.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// The thing's id.
    pub id: u32,
    /// Its middle.
    pub centre: Vec2,
    /// Half its size along its own axes.
    pub half_size: Vec2,
    /// Half its size along the world's axes.
    pub reach: Vec2,
    /// Radians about +Y.
    pub heading: f32,
    /// Whether it is a disc.
    pub is_round: bool,
}

/// A thing of which it is recorded who noticed it.
#[derive(Clone, Debug)]
pub struct Target {
    /// Its id.
    pub id: u32,
    /// Its place in words, as the user would look for it in their file.
    pub place: String,
}

/// What one agent has had of one target. Times are in seconds.
#[derive(Clone, Copy, Debug)]
pub struct Exposure<'a> {
    /// The agent's id.
    pub agent: u32,
    /// The agent's id in the user's own table, if it was replayed from one.
    pub source_id: Option<&'a str>,
    /// The target's id.
    pub target: u32,
    /// The first look that showed any of it.
    pub first_visible: Option<f64>,
    /// The first look at which it was noticed.
    pub first_noticed: Option<f64>,
    /// The X and Z of the agent's eye at that look.
    pub noticed_from: Option<Vec2>,
    /// How far the eye then was from the target's centre.
    pub distance: Option<f32>,
    /// For how long it has been in view, in all.
    pub dwell: f64,
}

/// A floor plan, in the world's X and Z.
pub struct Floor<'a> {
    /// The corners of the box around it.
    pub bounds: [Vec2; 2],
    /// Each wall's ends.
    pub walls: Vec<[Vec2; 2]>,
    /// Whether a point can be walked on.
    pub contains: Box<dyn Fn(Vec2) -> bool + 'a>,
}
