//! The keys at the top of a scenario file.

use super::kind::Kind;
use super::spawn::Spawn;
use crate::environment::Environment;
use crate::floor;
use mindseye_mind::Value;
use mindseye_perception::{Awareness, Model, Request};
use mindseye_world::LightFields;
use mindseye_world::lenient::Entries;
use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Root {
    // These three are read earlier, before any formula.
    #[serde(rename = "version")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<u32>"))]
    _version: Option<IgnoredAny>,
    #[serde(rename = "parameters")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<Entries<Parameter>>"))]
    _parameters: Option<IgnoredAny>,
    #[serde(rename = "derived")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<Entries<Value>>"))]
    _derived: Option<IgnoredAny>,
    #[serde(default)]
    pub description: String,
    pub seconds: Option<f64>,
    pub plan: Option<floor::Fields>,
    pub ticks_per_second: Option<f64>,
    pub gravity: Option<f32>,
    #[serde(default)]
    pub light: LightFields,
    #[serde(default)]
    pub view: View,
    #[serde(default)]
    pub sight: Sight,
    #[serde(default)]
    pub hearing: Hearing,
    #[serde(default)]
    pub environment: Environment,
    #[serde(default)]
    pub kinds: Entries<Kind>,
    #[serde(default)]
    pub spawn: Vec<Spawn>,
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
    #[cfg_attr(feature = "schema", schemars(extend("enum" = [16, 32, 64])))]
    pub cells: u32,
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
        Self {
            model: Model::Contrast,
            cells: Request::DEFAULT_CELLS,
            sightings: 8,
            threshold: Request::DEFAULT_THRESHOLD,
            noticed_at: 0.5,
            rise_seconds,
            decay_seconds,
            half_angle_degrees,
        }
    }
}

/// How the viewer and films open. Nothing in it changes a run.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct View {
    pub centre: Option<[f32; 3]>,
    pub distance: Option<f32>,
    pub yaw_degrees: Option<f32>,
    pub pitch_degrees: Option<f32>,
    pub select: Option<String>,
    pub follow: Option<bool>,
    pub light: LightFields,
}

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Hearing {
    pub conveys: Vec<String>,
    pub through_walls: Option<f32>,
}
