//! The keys of a scenario file. docs/scenarios.md says what each means.

use super::mind_fields;
use mindseye_imagination::{Flocking, Gait};
use mindseye_mind::Value;
use mindseye_perception::{Awareness, Camera, Checker, Focus, Light, Model, Request};
use mindseye_world::{Color, Scale};
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Root {
    #[serde(rename = "version")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<u32>"))]
    _version: Option<IgnoredAny>,
    #[serde(rename = "parameters")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<BTreeMap<String, Parameter>>"))]
    _parameters: Option<IgnoredAny>,
    #[serde(default)]
    pub description: String,
    pub seconds: Option<f64>,
    pub plan: Option<crate::floor::Fields>,
    pub ticks_per_second: Option<f64>,
    pub gravity: Option<f32>,
    #[serde(default)]
    pub light: Light,
    #[serde(default)]
    pub sight: Sight,
    #[serde(default)]
    pub hearing: Hearing,
    #[serde(default)]
    pub kinds: BTreeMap<String, Kind>,
    #[serde(default)]
    pub spawn: Vec<super::spawns::Fields>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    pub default: Value,
    pub least: Option<f64>,
    pub most: Option<f64>,
    pub choices: Option<Vec<Value>>,
    #[serde(default)]
    pub help: String,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Sight {
    pub model: Model,
    pub sightings: usize,
    pub threshold: f32,
    pub noticed_at: f32,
    pub rise_seconds: f32,
    pub decay_seconds: f32,
    pub half_angle_degrees: f32,
}

impl Default for Sight {
    fn default() -> Self {
        let Awareness { rise_seconds, decay_seconds, half_angle_degrees, .. } = Awareness::default();
        let (model, threshold) = (Model::Contrast, Request::DEFAULT_THRESHOLD);
        Self { model, sightings: 8, threshold, noticed_at: 0.5, rise_seconds, decay_seconds, half_angle_degrees }
    }
}

/// A kind that states its own `shape` inherits none of these.
pub const SIZES: [&str; 8] = ["half_extents", "radius", "half_height", "radii", "file", "scale", "heights", "size"];
/// A kind that states one of these inherits neither of the others.
pub const BODIES: [&str; 3] = ["walker", "flyer", "rigid"];

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Kind {
    // These two are read earlier, into the taxonomy.
    #[serde(rename = "is")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    _is: Option<IgnoredAny>,
    #[serde(rename = "attributes")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<BTreeMap<String, Value>>"))]
    _attributes: Option<IgnoredAny>,

    #[cfg_attr(feature = "schema", schemars(extend("enum" = mindseye_world::ShapeFields::NAMES)))]
    pub shape: Option<String>,
    pub half_extents: Option<[f32; 3]>,
    pub radius: Option<f32>,
    pub half_height: Option<f32>,
    pub radii: Option<[f32; 3]>,
    pub file: Option<PathBuf>,
    pub scale: Option<Scale>,
    pub heights: Option<Vec<Vec<f32>>>,
    pub size: Option<[f32; 2]>,

    pub color: Option<Color>,
    pub colors: Option<Vec<Color>>,
    pub checker: Option<Checker>,
    pub glow: Option<f32>,
    pub light: Option<f32>,
    pub scenery: Option<bool>,
    pub glass: Option<bool>,
    pub solid: Option<bool>,
    pub target: Option<bool>,
    #[serde(default)]
    pub shows: Vec<Shows>,

    pub walker: Option<Walker>,
    pub flyer: Option<Flocking>,
    pub flees: Option<String>,
    pub rigid: Option<Rigid>,

    pub eyes: Option<Eyes>,
    pub ears: Option<Ears>,
    pub sound: Option<Sound>,
    pub knows_all: Option<bool>,
    #[serde(default)]
    pub senses: Vec<String>,

    #[serde(default)]
    pub traits: BTreeMap<String, mind_fields::Spread>,
    #[serde(default)]
    pub mind: mind_fields::Mind,
    #[serde(default)]
    pub memory: mind_fields::Memory,
    #[serde(default)]
    pub needs: BTreeMap<String, mind_fields::Need>,
    #[serde(default)]
    pub instincts: BTreeMap<String, mind_fields::Instinct>,
    #[serde(default)]
    pub desires: BTreeMap<String, mind_fields::Desire>,
    #[serde(default)]
    pub plans: BTreeMap<String, mind_fields::Plan>,
    #[serde(default)]
    pub concepts: BTreeMap<String, mind_fields::Concept>,
    #[serde(default)]
    pub imagination: super::imagining::Fields,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Walker {
    pub speed: f32,
    pub turn_degrees: f32,
    pub time_gap: f32,
}

impl Default for Walker {
    fn default() -> Self {
        Self { speed: 1.33, turn_degrees: 270.0, time_gap: 0.6 }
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

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Hearing {
    pub conveys: Vec<String>,
    pub through_walls: Option<f32>,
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
