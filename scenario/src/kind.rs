//! A kind, compiled: how its things look, move, sense and think.

use crate::draws::Draws;
use crate::extensions::NamedSense;
use crate::fields::kind::{Channel, Ears, Sound};
use crate::imagination::ImaginationSpec;
use crate::quest::Quest;
use glam::{Quat, Vec3};
use mindseye_imagination::{Finish, Flocking, Gait, Material, SolidMesh};
use mindseye_mind::{AgentSpec, Amount};
use mindseye_motion::Solid;
use mindseye_types::Shape;
use mindseye_world::{Camera, Entity, Figure, Focus};

/// Smoke leaves a walker at least this share of its speed, so that it still gets out.
const MIN_SHARE_IN_SMOKE: f32 = 0.1;

#[derive(Clone, Copy, Debug)]
pub struct Walker {
    /// In clear air.
    pub speed: Amount,
    /// The share of its speed that it loses for each unit of extinction.
    pub smoke_slowing: f32,
    pub turn_degrees: f32,
    pub time_gap: f32,
}

impl Walker {
    /// The share of its speed that it keeps at an extinction per metre.
    pub fn share_in_smoke(&self, extinction: f32) -> f32 {
        (1.0 - self.smoke_slowing * extinction).max(MIN_SHARE_IN_SMOKE)
    }
}

/// What moves a thing.
#[derive(Clone, Debug)]
pub enum Body {
    Fixed,
    Walker(Walker),
    /// With whether it flees from each kind.
    Flyer(Flocking, Vec<bool>),
    /// With a gait, it can be driven.
    Rigid(Option<Gait>),
    /// A recording or a path moves it.
    Replayed,
}

/// What perceiving a thing teaches: of the one it points to, or, if it has a mind, of the one it is heading for.
#[derive(Clone, Debug)]
pub struct Shows {
    /// By kind.
    pub what: Vec<bool>,
    pub by: Channel,
    /// How often it gets across, per second of being perceived.
    pub rate: f32,
    pub event: Option<u16>,
}

/// An event for whenever a thing comes near to another.
#[derive(Clone, Debug)]
pub struct Encounter {
    /// By kind.
    pub with: Vec<bool>,
    /// Between their surfaces.
    pub within: f32,
    /// The other must move at least this fast.
    pub above_speed: f32,
    /// Whether the other is taken out of the world.
    pub removes: bool,
    pub event: u16,
}

/// The line before a counter.
#[derive(Clone, Copy, Debug)]
pub struct Queue {
    pub servers: usize,
    /// One that is drawn is drawn anew for each customer.
    pub seconds: Amount,
    /// Between two who stand in line.
    pub spacing: f32,
    /// How far the line goes before it folds back.
    pub length: f32,
}

/// The call by which a flyer passes its fright on. Times are in ticks from being startled.
#[derive(Clone, Copy, Debug)]
pub struct Alarm {
    pub range: f32,
    pub calls_at: u64,
    pub flees_until: u64,
    /// No call startles it again before this, so a wave cannot turn back.
    pub rests_until: u64,
    /// How often a call is passed on.
    pub relays: u32,
}

#[derive(Clone, Debug)]
pub struct Appearance {
    /// Without its id and pose. Where the radius is drawn, it has a typical one.
    pub entity: Entity,
    /// What eyes see in place of the entity's shape.
    pub looks: Option<Shape>,
    /// What people are shown in place of the shape, and the colours that they are shown, if there are any.
    pub figure: Figure,
    pub view_colors: Vec<[u8; 3]>,
    /// Each thing gets one of these at random.
    pub colors: Vec<[u8; 3]>,
    /// Whether moving things run into it.
    pub solid: bool,
    /// What they run into, if it is a solid mesh or height field.
    pub mesh: Option<SolidMesh>,
}

impl Appearance {
    pub fn solid_at(&self, position: Vec3, rotation: Quat) -> Option<Solid> {
        Solid::new(self.entity.shape, position, rotation)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Eyes {
    /// Ticks between looks.
    pub every: u64,
    /// From the body's centre, in its frame.
    pub offset: Vec3,
    pub camera: Camera,
    pub focus: Focus,
}

#[derive(Clone, Debug)]
pub struct Kind {
    pub name: String,
    /// `None` for a kind that is only inherited from.
    pub appearance: Option<Appearance>,
    pub body: Body,
    /// For a rigid body without a gait.
    pub material: Material,
    /// For a fixed thing.
    pub finish: Finish,
    pub eyes: Option<Eyes>,
    pub ears: Option<Ears>,
    pub sound: Option<Sound>,
    pub knows_all: bool,
    /// Whether each eye's awareness of its things is followed.
    pub is_target: bool,
    pub shows: Vec<Shows>,
    pub encounters: Vec<Encounter>,
    pub queue: Option<Queue>,
    pub alarm: Option<Alarm>,
    /// A programmer's own senses.
    pub senses: Vec<NamedSense>,
    /// What each thing draws before it is placed.
    pub draws: Draws,
    /// The traits that it draws with its place: each one's index and range.
    pub traits: Vec<(usize, [f32; 2])>,
    /// Whether it knows of the things of each kind from the start, and whether it plans routes round them. Empty for none.
    pub knows: Vec<bool>,
    pub obstacles: Vec<bool>,
    /// For a kind with a mind: whether perceiving a thing of each kind gives it that thing's true centre and heading.
    pub locates: Vec<bool>,
    /// `None` for a kind without a mind.
    pub spec: Option<AgentSpec>,
    /// Ticks between thoughts.
    pub thinks_every: u64,
    /// Seconds from coming into the world to the first thought.
    pub reaction_delay: Amount,
    pub quests: Vec<Quest>,
    pub imagination: ImaginationSpec,
}

impl Kind {
    /// Half its size along its own axes; nothing for a kind without a solid shape.
    pub fn half_size(&self) -> Option<glam::Vec3A> {
        Some(self.appearance.as_ref()?.solid_at(Vec3::ZERO, Quat::IDENTITY)?.reach())
    }

    /// Whether moving things run into it.
    pub fn is_solid(&self) -> bool {
        self.appearance.as_ref().is_some_and(|appearance| appearance.solid)
    }

    pub fn is_plane(&self) -> bool {
        self.appearance.as_ref().is_some_and(|appearance| appearance.entity.shape == Shape::Plane)
    }

    /// What moving things run into, if it is a solid mesh or height field.
    pub fn solid_mesh(&self) -> Option<&SolidMesh> {
        self.appearance.as_ref()?.mesh.as_ref()
    }

    /// How many controls a caller drives it by: forward and left, and for a rigid body also up. 0 if it cannot be driven.
    pub fn controls(&self) -> usize {
        match self.body {
            Body::Walker(_) => 2,
            Body::Rigid(Some(_)) => 3,
            _ => 0,
        }
    }

    /// Whether its things move or sense of their own accord.
    pub fn is_agent(&self) -> bool {
        self.spec.is_some() || self.eyes.is_some() || !matches!(self.body, Body::Fixed | Body::Rigid(None))
    }
}
