//! The keys of a kind.

use super::drawn::Drawn;
use super::imagination::Imagination;
use super::mind;
use mindseye_imagination::{Flocking, Gait};
use mindseye_perception::{Camera, Checker, Focus};
use mindseye_world::lenient::Entries;
use mindseye_world::{Color, Figure, MaterialFields, RaysFields, Scale};
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// A kind that states its own `shape` inherits none of these.
pub const SIZE_KEYS: [&str; 9] =
    ["half_extents", "radius", "half_height", "radii", "file", "scale", "heights", "size", "smooth"];
/// A kind that states one of these inherits neither of the others.
pub const BODY_KEYS: [&str; 3] = ["walker", "flyer", "rigid"];
/// Likewise.
pub const COLOR_KEYS: [&str; 2] = ["color", "colors"];

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Kind {
    // These two are read earlier, into the taxonomy.
    #[serde(rename = "is")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    _is: Option<IgnoredAny>,
    #[serde(rename = "attributes")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<BTreeMap<String, mindseye_mind::Value>>"))]
    _attributes: Option<IgnoredAny>,

    #[cfg_attr(feature = "schema", schemars(extend("enum" = mindseye_world::ShapeFields::NAMES)))]
    pub shape: Option<String>,
    pub half_extents: Option<[f32; 3]>,
    pub radius: Option<Drawn>,
    pub half_height: Option<f32>,
    pub radii: Option<[f32; 3]>,
    pub file: Option<PathBuf>,
    pub scale: Option<Scale>,
    pub heights: Option<Vec<Vec<f32>>>,
    pub size: Option<[f32; 2]>,
    pub smooth: Option<bool>,
    pub looks: Option<Looks>,
    pub figure: Option<Figure>,

    pub color: Option<Color>,
    pub colors: Option<Vec<Color>>,
    #[serde(default)]
    pub view_colors: Vec<Color>,
    pub checker: Option<Checker>,
    pub glow: Option<f32>,
    pub light: Option<f32>,
    pub material: Option<MaterialFields>,
    pub scenery: Option<bool>,
    pub glass: Option<bool>,
    pub solid: Option<bool>,
    pub friction: Option<f32>,
    pub bounce: Option<f32>,
    pub target: Option<bool>,
    #[serde(default)]
    pub shows: Vec<Shows>,
    #[serde(default)]
    pub encounters: Vec<Encounter>,
    pub queue: Option<Queue>,

    pub walker: Option<Walker>,
    pub flyer: Option<Flocking>,
    pub flees: Option<String>,
    pub alarm: Option<Alarm>,
    pub rigid: Option<Rigid>,

    pub eyes: Option<Eyes>,
    pub ears: Option<Ears>,
    pub sound: Option<Sound>,
    pub knows_all: Option<bool>,
    #[serde(default)]
    pub senses: Vec<String>,

    #[serde(default)]
    pub traits: BTreeMap<String, Drawn>,
    #[serde(default)]
    pub mind: mind::Mind,
    #[serde(default)]
    pub memory: mind::Memory,
    #[serde(default)]
    pub needs: Entries<mind::Need>,
    #[serde(default)]
    pub instincts: Entries<mind::Instinct>,
    #[serde(default)]
    pub desires: Entries<mind::Desire>,
    #[serde(default)]
    pub plans: Entries<mind::Plan>,
    #[serde(default)]
    pub concepts: Entries<mind::Concept>,
    #[serde(default)]
    pub imagination: Imagination,
}

impl Kind {
    /// The meshes and pictures that it names.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let meshes = self.file.iter().chain(self.looks.iter().map(|looks| &looks.file));
        meshes.chain(self.material.iter().flat_map(MaterialFields::files))
    }
}

/// A mesh that eyes see in place of the shape.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Looks {
    pub file: PathBuf,
    pub scale: Option<Scale>,
    pub turn_degrees: Option<f32>,
    pub offset: Option<[f32; 3]>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Walker {
    pub speed: Drawn,
    pub smoke_slowing: f32,
    pub turn_degrees: f32,
    pub time_gap: f32,
}

impl Default for Walker {
    fn default() -> Self {
        Self { speed: Drawn::Number(1.33), smoke_slowing: 0.0, turn_degrees: 270.0, time_gap: 0.6 }
    }
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Rigid {
    pub gait: Option<Gait>,
    pub density: Option<f32>,
    pub friction: Option<f32>,
    pub bounce: Option<f32>,
    pub damping: Option<f32>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Eyes {
    pub every: f64,
    pub offset: [f32; 3],
    pub camera: Camera,
    pub rays: Option<RaysFields>,
    pub focus: Focus,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Ears {
    pub nimbus: f32,
    pub threshold: f32,
}

impl Default for Ears {
    fn default() -> Self {
        Self { nimbus: 0.0, threshold: 0.1 }
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Sound {
    pub aura: f32,
    pub intensity: f32,
    pub above_speed: f32,
}

impl Default for Sound {
    fn default() -> Self {
        Self { aura: 10.0, intensity: 1.0, above_speed: 0.0 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    #[default]
    Sight,
    Hearing,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Shows {
    pub what: String,
    #[serde(default)]
    pub by: Channel,
    pub rate: Option<f32>,
    pub event: Option<String>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Encounter {
    pub with: String,
    #[serde(default)]
    pub within: f32,
    #[serde(default)]
    pub above_speed: f32,
    #[serde(default)]
    pub removes: bool,
    pub event: String,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Queue {
    pub servers: usize,
    pub seconds: Drawn,
    pub spacing: f32,
    pub length: f32,
}

impl Default for Queue {
    fn default() -> Self {
        Self { servers: 1, seconds: Drawn::Number(10.0), spacing: 0.7, length: 8.0 }
    }
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Alarm {
    pub range: f32,
    pub delay: f64,
    pub seconds: f64,
    pub rest: f64,
    pub relays: u32,
}

impl Default for Alarm {
    fn default() -> Self {
        Self { range: 2.0, delay: 0.1, seconds: 0.3, rest: 2.0, relays: 20 }
    }
}
