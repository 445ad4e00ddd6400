//! The keys of a kind's `imagination`.

use mindseye_imagination::{Method, Risk, Search, Tuning};
use mindseye_world::lenient::Entries;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

/// What `model` can be without extensions.
pub const MODELS: [&str; 6] = ["boid", "constant_velocity", "pursuit", "learned", "rigid", "fixed"];

/// Where mental images come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Knowledge {
    All,
    Beliefs,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Imagination {
    pub every: f64,
    pub latency: Option<f64>,
    pub horizon: f64,
    pub shortest: Option<f64>,
    pub planner: Method,
    pub playouts: usize,
    pub rounds: usize,
    pub confirm: usize,
    pub spread: f32,
    pub temperature: Option<f32>,
    pub samples: usize,
    pub risk: Risk,
    pub nearest: usize,
    pub tolerance: f32,
    pub avoids: Option<String>,
    pub margin: f32,
    pub pace: f32,
    pub knowledge: Option<Knowledge>,
    pub uncertainty: f32,
    pub most_uncertainty: f32,
    pub evidence_seconds: f32,
    pub models: Entries<ModelFields>,
}

impl Default for Imagination {
    fn default() -> Self {
        let Search { method, playouts, rounds, confirm, .. } = Search::new(512, 1);
        let Tuning { spread, temperature, samples, risk, .. } = Tuning::default();
        Self {
            every: 0.5,
            latency: None,
            horizon: 8.0,
            shortest: None,
            planner: method,
            playouts,
            rounds,
            confirm,
            spread,
            temperature,
            samples,
            risk,
            nearest: 32,
            tolerance: 1.5,
            avoids: None,
            margin: 1.0,
            pace: 1.0,
            knowledge: None,
            uncertainty: 1.0,
            most_uncertainty: 10.0,
            evidence_seconds: 10.0,
            models: Entries::default(),
        }
    }
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ModelFields {
    pub of: String,
    #[cfg_attr(feature = "schema", schemars(extend("examples" = MODELS)))]
    pub model: String,
    pub heeds: Option<String>,
    #[serde(default)]
    pub with: Map<String, Json>,
}

/// The settings of a `learned` model.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KernelWidths {
    pub metres: f32,
    pub metres_per_second: f32,
}

impl Default for KernelWidths {
    fn default() -> Self {
        Self { metres: 30.0, metres_per_second: 8.0 }
    }
}
