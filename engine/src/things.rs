//! The true state of all things, as columns. A thing's row never changes, and its id is its row plus one.

use glam::{Quat, Vec3, Vec3Swizzles};
use mindseye_mind::saved::Names;
use mindseye_mind::{AgentSpec, EventRecord};
use mindseye_motion::{Action, Fixture, Flocking, PlacedMesh, Solid, WalkerState};
use mindseye_scenario::{Appearance, Body, Description, Kind, Spawn};
use mindseye_shaders::sketch::SKIN;
use mindseye_types::{KindId, Movement, Shape, Traits, Way, heading_of};
use mindseye_world::{Disc, Grid};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

/// The tag of the things whose kind is a `target`.
pub const TARGET_TAG: &str = "target";

/// A shape that bodies cannot touch counts as a ball of this radius.
pub const POINT_RADIUS: f32 = 0.1;

pub fn id_of(row: usize) -> u32 {
    row as u32 + 1
}

/// The row of an id that the engine gave out. A caller's id must be checked first.
pub fn row_of(id: u32) -> usize {
    id as usize - 1
}

/// A thing that is yet to enter, or that was removed and will come back.
#[derive(Clone, Copy, Debug)]
pub struct Return {
    pub tick: u64,
    pub row: usize,
}

/// An event of this tick.
#[derive(Clone, Copy, Debug)]
pub struct AgentEvent {
    pub agent: usize,
    pub position: Vec3,
    pub record: EventRecord,
}

/// Two things that have come near, and have not parted yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair {
    pub row: usize,
    /// Its index among the `encounters` of the row's kind.
    pub encounter: usize,
    pub other: usize,
}

/// The rows at one counter.
#[derive(Clone, Debug)]
pub struct Queue {
    /// From the head on.
    pub line: VecDeque<usize>,
    /// By server.
    pub services: Vec<Option<Service>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Service {
    pub customer: usize,
    /// The tick at which it ends. `None` while the customer walks up.
    pub until: Option<u64>,
}

/// A flyer's fright, which its call may pass on.
#[derive(Clone, Copy, Debug)]
pub struct Startle {
    pub threat: Vec3,
    pub tick: u64,
    /// How often it can still be passed on.
    pub relays: u32,
}

#[derive(Clone)]
pub struct Things {
    pub scenario: Arc<Description>,
    pub kinds: Vec<KindId>,
    /// The index of each row's spawn.
    pub spawns: Vec<usize>,
    pub traits: Vec<Traits>,
    /// The values that each has drawn, in the order of its kind's `draws`. It is empty if no kind draws any.
    pub drawn: Vec<Box<[f32]>>,
    pub colors: Vec<[u8; 3]>,
    pub positions: Vec<Vec3>,
    pub rotations: Vec<Quat>,
    pub velocities: Vec<Vec3>,
    pub angular_velocities: Vec<Vec3>,
    /// What its mind last told it to do.
    pub movements: Vec<Movement>,
    /// By row: the actions that the caller holds agents to. Their minds rest meanwhile.
    pub commands: BTreeMap<usize, Action>,
    /// Whether it ran into an obstacle, or made little way in the direction that it was told to go.
    pub blocked: Vec<bool>,
    /// It is empty if there are no walkers.
    pub walking: Vec<WalkerState>,
    /// A thing that was removed keeps its row, but is neither seen nor touched.
    pub present: Vec<bool>,
    /// While nearly all rows are of replayed people who are yet to come or have gone: the others, in order.
    pub few_live: Option<Vec<usize>>,
    pub returns: Vec<Return>,
    /// By kind: the flocking that has replaced the scenario's.
    pub flockings: BTreeMap<usize, Flocking>,
    pub encounters: BTreeSet<Pair>,
    /// These two are by row, and have only those where something is going on.
    pub queues: BTreeMap<usize, Queue>,
    pub startles: BTreeMap<usize, Startle>,
}

impl Things {
    /// A row for each thing that the scenario spawns. None is present yet.
    pub fn new(scenario: Arc<Description>) -> Self {
        let rows_of = |(index, spawn): (usize, &Spawn)| std::iter::repeat_n(index, spawn.count + spawn.spare);
        let spawns: Vec<usize> = scenario.spawns.iter().enumerate().flat_map(rows_of).collect();
        let count = spawns.len();
        let has_walkers = scenario.kinds.iter().any(|kind| matches!(kind.body, Body::Walker(_)));
        let has_draws = scenario.kinds.iter().any(|kind| !kind.draws.is_empty());
        Self {
            kinds: spawns.iter().map(|spawn| scenario.spawns[*spawn].kind).collect(),
            traits: vec![Traits::default(); count],
            drawn: vec![Box::default(); if has_draws { count } else { 0 }],
            colors: vec![[0; 3]; count],
            positions: vec![Vec3::ZERO; count],
            rotations: vec![Quat::IDENTITY; count],
            few_live: None,
            velocities: vec![Vec3::ZERO; count],
            angular_velocities: vec![Vec3::ZERO; count],
            movements: vec![Movement::Stand; count],
            commands: BTreeMap::new(),
            blocked: vec![false; count],
            walking: vec![WalkerState::default(); if has_walkers { count } else { 0 }],
            present: vec![false; count],
            returns: Vec::new(),
            flockings: BTreeMap::new(),
            encounters: BTreeSet::new(),
            queues: BTreeMap::new(),
            startles: BTreeMap::new(),
            spawns,
            scenario,
        }
    }

    pub fn count(&self) -> usize {
        self.kinds.len()
    }

    /// The row of an id that may be anything.
    pub fn row(&self, id: u32) -> Option<usize> {
        (id as usize).checked_sub(1).filter(|row| *row < self.count())
    }

    /// The rows whose kind `accept` takes.
    pub fn rows(&self, accept: impl Fn(&Kind) -> bool) -> Vec<usize> {
        let accepted: Vec<bool> = self.scenario.kinds.iter().map(accept).collect();
        (0..self.count()).filter(|row| self.is_among(*row, &accepted)).collect()
    }

    /// Whether a row is in the world, and moves or senses of its own accord.
    pub fn is_agent(&self, row: usize) -> bool {
        self.present[row] && self.kind(row).is_agent()
    }

    pub fn agents(&self) -> impl Iterator<Item = usize> {
        self.live_rows().filter(|row| self.is_agent(*row))
    }

    /// In order. All that are present are among them.
    pub fn live_rows(&self) -> impl Iterator<Item = usize> {
        let all = if self.few_live.is_some() { 0 } else { self.count() };
        self.few_live.iter().flatten().copied().chain(0..all)
    }

    /// Those that are in the world, and those that an entrance has yet to bring.
    pub fn count_agents(&self) -> usize {
        let enters = |due: &&Return| self.spawn(due.row).entrance.is_some() && self.kind(due.row).is_agent();
        self.agents().count() + self.returns.iter().filter(enters).count()
    }

    /// Whether a row's kind is in a set, given by kind. An empty table is an empty set.
    pub fn is_among(&self, row: usize, kinds: &[bool]) -> bool {
        kinds.get(self.kinds[row].index()) == Some(&true)
    }

    pub fn kind(&self, row: usize) -> &Kind {
        &self.scenario.kinds[self.kinds[row].index()]
    }

    /// Only for a row that has a mind.
    pub fn spec(&self, row: usize) -> &AgentSpec {
        self.kind(row).spec.as_ref().expect("only kinds with a mind think")
    }

    pub fn appearance(&self, row: usize) -> &Appearance {
        self.kind(row).appearance.as_ref().expect("only kinds with a shape are spawned")
    }

    pub fn spawn(&self, row: usize) -> &Spawn {
        &self.scenario.spawns[self.spawns[row]]
    }

    /// How many rows of its `[[spawn]]` come before a row.
    pub fn number_in_spawn(&self, row: usize) -> usize {
        row - self.spawns.partition_point(|spawn| *spawn < self.spawns[row])
    }

    /// How a kind flies now, if it is a flyer.
    pub fn flocking(&self, kind: usize) -> Option<&Flocking> {
        let Body::Flyer(flocking, _) = &self.scenario.kinds[kind].body else { return None };
        Some(self.flockings.get(&kind).unwrap_or(flocking))
    }

    pub fn drawn(&self, row: usize) -> &[f32] {
        self.drawn.get(row).map_or(&[], |values| values)
    }

    fn drawn_radius(&self, row: usize) -> Option<f32> {
        Some(self.drawn.get(row)?[self.kind(row).draws.radius?])
    }

    pub fn shape(&self, row: usize) -> Shape {
        let mut shape = self.spawn(row).shape;
        if let Some(drawn) = self.drawn_radius(row)
            && let Shape::Sphere { radius } | Shape::Capsule { radius, .. } | Shape::Cylinder { radius, .. } =
                &mut shape
        {
            *radius = drawn;
        }
        shape
    }

    /// How far above its spawn's `height` a row's centre must be to rest on the floor with a radius of its own.
    pub fn lift(&self, row: usize) -> f32 {
        let spawn = self.spawn(row);
        if !spawn.rests || self.drawn_radius(row).is_none() {
            return 0.0;
        }
        let solid = Solid::new(self.shape(row), Vec3::ZERO, spawn.rotation.unwrap_or_default());
        solid.map_or(0.0, |solid| solid.reach().y - spawn.height)
    }

    /// Half the width of a thing that moves, which decides the gaps that it fits through.
    pub fn radius(&self, row: usize) -> f32 {
        match self.shape(row) {
            Shape::Box { half_extents } => half_extents[0],
            Shape::Sphere { radius } | Shape::Capsule { radius, .. } | Shape::Cylinder { radius, .. } => radius,
            _ => 0.0,
        }
    }

    /// The speed of a walker at a pace of 1, and 0 for any other body.
    pub fn walking_speed(&self, row: usize) -> f32 {
        let Body::Walker(gait) = &self.kind(row).body else { return 0.0 };
        gait.speed.of(self.drawn(row)) * gait.share_in_smoke(self.scenario.base_world.light().extinction)
    }

    /// The way that a row's mind would take between two rows.
    pub fn way(&self, agent: usize, from: usize, to: usize) -> Way {
        self.spec(agent).way(self.radius(agent), self.positions[from].xz(), self.positions[to].xz())
    }

    pub fn heading(&self, row: usize) -> f32 {
        heading_of(self.rotations[row] * Vec3::NEG_Z)
    }

    /// `None` for a thing without a solid shape.
    pub fn solid(&self, row: usize) -> Option<Solid> {
        Solid::new(self.shape(row), self.positions[row], self.rotations[row])
    }

    /// `None` unless it is a solid mesh.
    pub fn mesh(&self, row: usize) -> Option<PlacedMesh> {
        Some(PlacedMesh::new(self.kind(row).solid_mesh()?, self.positions[row], self.rotations[row].normalize()))
    }

    /// A solid thing as rigid bodies meet it.
    pub fn fixture(&self, row: usize) -> Fixture {
        Fixture {
            shape: self.shape(row),
            mesh: self.kind(row).solid_mesh().cloned(),
            position: self.positions[row],
            rotation: self.rotations[row].normalize(),
            finish: self.kind(row).finish,
        }
    }

    /// The distance from a point to a thing's surface, or to its centre if it has no solid shape.
    pub fn gap(&self, row: usize, point: Vec3) -> f32 {
        let contact = match self.solid(row) {
            Some(solid) => Some(solid.contact(point.into())),
            None => self.mesh(row).and_then(|mesh| mesh.contact(point.into(), f32::MAX)),
        };
        contact.map_or(self.positions[row].distance(point), |contact| contact.distance)
    }

    /// The distance between two things' surfaces, as playouts measure it. It is negative if they touch.
    pub fn gap_between(&self, row: usize, other: usize) -> f32 {
        let solid = |row: usize| {
            self.solid(row).unwrap_or(Solid { centre: self.positions[row].into(), ..Solid::ball(POINT_RADIUS) })
        };
        let gap = match (self.mesh(row), self.mesh(other)) {
            (Some(mesh), _) => mesh.gap(&solid(other)),
            (_, Some(mesh)) => mesh.gap(&solid(row)),
            _ => solid(row).gap(&solid(other)),
        };
        gap - SKIN * [row, other].iter().filter(|row| matches!(self.kind(**row).body, Body::Fixed)).count() as f32
    }

    /// The quest that a row is pursuing by playouts.
    pub fn quest(&self, row: usize) -> Option<u16> {
        if let Movement::Imagine { quest } = self.movements[row] { Some(quest) } else { None }
    }

    /// Lists those of `rows` that are present, and indexes their centres. The grid's indices are then into `present`.
    pub fn index(&self, rows: &[usize], present: &mut Vec<usize>, grid: &mut Grid) {
        present.clear();
        present.extend(rows.iter().filter(|row| self.present[**row]));
        let disc = |row: &usize| Disc { centre: self.positions[*row].xz(), radius: 0.0, world: 0 };
        grid.rebuild(&present.iter().map(disc).collect::<Vec<_>>());
    }

    pub fn names(&self) -> Names<'_> {
        Names { kinds: &self.scenario.kind_names, traits: &self.scenario.traits, things: self.count() }
    }
}
