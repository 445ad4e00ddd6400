//! The keys of a scenario file. docs/scenarios.md says what each means.

use mindseye_imagination::{Flocking, Gait};
use mindseye_mind::Value;
use mindseye_perception::{Camera, Checker, Focus, Light, Model, Request};
use mindseye_world::{Color, Scale};
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Root {
    #[serde(rename = "version")]
    _version: Option<IgnoredAny>,
    #[serde(rename = "parameters")]
    _parameters: Option<IgnoredAny>,
    #[serde(default)]
    pub description: String,
    pub seconds: f64,
    pub ticks_per_second: Option<f64>,
    pub gravity: Option<f32>,
    #[serde(default)]
    pub light: Light,
    #[serde(default)]
    pub sight: Sight,
    #[serde(default)]
    pub kinds: BTreeMap<String, Kind>,
    #[serde(default)]
    pub spawn: Vec<Spawn>,
}

#[derive(Deserialize)]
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
#[serde(default, deny_unknown_fields)]
pub struct Sight {
    pub model: Model,
    pub sightings: usize,
    pub threshold: f32,
}

impl Default for Sight {
    fn default() -> Self {
        Self { model: Model::Contrast, sightings: 8, threshold: Request::DEFAULT_THRESHOLD }
    }
}

/// A kind that states its own `shape` inherits none of these.
pub const SIZES: [&str; 8] = ["half_extents", "radius", "half_height", "radii", "file", "scale", "heights", "size"];
/// A kind that states one of these inherits neither of the others.
pub const BODIES: [&str; 3] = ["walker", "flyer", "rigid"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kind {
    // These two are read earlier, into the frames.
    #[serde(rename = "is")]
    _is: Option<IgnoredAny>,
    #[serde(rename = "attributes")]
    _attributes: Option<IgnoredAny>,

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

    pub walker: Option<Walker>,
    pub flyer: Option<Flocking>,
    pub flees: Option<String>,
    pub rigid: Option<Rigid>,

    pub eyes: Option<Eyes>,
    pub knows_all: Option<bool>,
    #[serde(default)]
    pub mind: Mind,
    #[serde(default)]
    pub needs: BTreeMap<String, Need>,
    #[serde(default)]
    pub imagination: Imagination,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Walker {
    pub speed: f32,
    pub turn_degrees: f32,
}

impl Default for Walker {
    fn default() -> Self {
        Self { speed: 1.33, turn_degrees: 270.0 }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rigid {
    pub gait: Option<Gait>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Eyes {
    pub every: f64,
    pub offset: [f32; 3],
    pub camera: Camera,
    pub focus: Focus,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mind {
    pub every: f64,
    pub attention: usize,
    pub retention: f32,
    pub memory: usize,
}

impl Default for Mind {
    fn default() -> Self {
        Self { every: 0.0, attention: 4, retention: 2.0, memory: 32 }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "expected a number, or [least, most]")]
pub enum Spread {
    Exactly(f32),
    Between([f32; 2]),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Need {
    pub intensity: Spread,
    #[serde(default)]
    pub rate: f32,
    #[serde(default)]
    pub relevance: Vec<Relevance>,
    pub goals: Vec<Goal>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Relevance {
    pub of: String,
    pub score: f32,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Goal {
    #[serde(rename = "do")]
    pub task: String,
    pub what: Option<String>,
    pub recall: Option<bool>,
    pub within: Option<f32>,
    pub patience: Option<f32>,
    pub seconds: Option<f32>,
    pub distance: Option<f32>,
    pub removes: Option<bool>,
    pub pace: Option<f32>,
    pub satisfies: Option<f32>,
    pub event: Option<String>,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Imagination {
    pub every: f64,
    pub latency: Option<f64>,
    pub horizon: f64,
    pub playouts: usize,
    pub confirm: usize,
    pub nearest: usize,
}

impl Default for Imagination {
    fn default() -> Self {
        Self { every: 0.5, latency: None, horizon: 8.0, playouts: 512, confirm: 4, nearest: 32 }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spawn {
    pub kind: String,
    pub count: Option<usize>,
    pub position: Option<[f32; 3]>,
    pub area: Option<[[f32; 2]; 2]>,
    pub y: Option<f32>,
    pub heading_degrees: Option<f32>,
    pub rotation: Option<[f32; 4]>,
    pub velocity: Option<[f32; 3]>,
    pub returns_after: Option<f64>,
}
