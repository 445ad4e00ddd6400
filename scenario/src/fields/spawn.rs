//! The keys of a `[[spawn]]`.

use crate::path;
use serde::Deserialize;
use std::path::PathBuf;

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected \"plan\", WKT, or two corners as [[x, y], [x, y]]")]
pub enum RegionField {
    Corners([[f64; 2]; 2]),
    Text(String),
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Spawn {
    pub kind: String,
    pub count: Option<usize>,
    pub spare: Option<usize>,
    pub position: Option<[f32; 3]>,
    pub area: Option<[[f32; 2]; 2]>,
    pub y: Option<f32>,
    pub at: Option<[f64; 2]>,
    pub region: Option<RegionField>,
    pub from: Option<PathBuf>,
    pub replay: Option<PathBuf>,
    pub frame_rate: Option<f64>,
    pub path: Option<path::Fields>,
    pub height: Option<f32>,
    pub heading_degrees: Option<f32>,
    pub rotation: Option<[f32; 4]>,
    pub velocity: Option<[f32; 3]>,
    pub returns_after: Option<f64>,
    pub rate: Option<f64>,
    pub timetable: Option<Vec<f64>>,
    pub event: Option<String>,
    pub group: Option<usize>,
    pub repeat: Option<Repeat>,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Repeat {
    pub times: usize,
    pub step: [f64; 2],
}
