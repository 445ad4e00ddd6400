//! The keys of a kind that make up its mind.

use super::drawn::Drawn;
use super::goal::Goal;
use mindseye_mind::{MemorySettings, Squash, Value};
use mindseye_types::{Invalid, check};
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Mind {
    pub every: f64,
    pub reaction_delay: Drawn,
    pub attention: usize,
    pub retention: f32,
    pub commitment: f32,
    pub knows: Option<String>,
    pub obstacles: Option<String>,
    pub locates: Option<String>,
}

impl Default for Mind {
    fn default() -> Self {
        Self {
            every: 0.0,
            reaction_delay: Drawn::Number(0.0),
            attention: 4,
            retention: 2.0,
            commitment: 0.05,
            knows: None,
            obstacles: None,
            locates: None,
        }
    }
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Memory {
    pub short_term: usize,
    pub short_term_seconds: f32,
    pub rehearsals: u32,
    pub time_constant: f32,
    pub forgets: bool,
    pub budget: Value,
    pub region: f32,
}

impl Default for Memory {
    fn default() -> Self {
        let MemorySettings {
            short_term, short_term_seconds, rehearsals, time_constant, forgets, budget, region, ..
        } = Default::default();
        let budget = Value::Number(budget.unwrap_or_default() as f64);
        Self { short_term, short_term_seconds, rehearsals, time_constant, forgets, budget, region }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a number, or [least, most]")]
pub enum Spread {
    Exactly(f32),
    Between([f32; 2]),
}

impl Spread {
    /// Its ends, which must lie within 0 and 1.
    pub fn range(self, field: &str) -> Result<[f32; 2], Invalid> {
        let [min, max] = match self {
            Self::Exactly(value) => [value; 2],
            Self::Between(range) => range,
        };
        check::between(field, min, 0.0, 1.0)?;
        check::between(field, max, min, 1.0)?;
        Ok([min, max])
    }
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Need {
    pub intensity: Spread,
    #[serde(default)]
    pub rate: f32,
    #[serde(default)]
    pub relevance: Vec<Relevance>,
    pub goals: Option<Vec<Goal>>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Relevance {
    pub of: String,
    pub score: Value,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Instinct {
    pub when: String,
    pub until: String,
    pub goals: Vec<Goal>,
    pub event: Option<String>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Desire {
    pub when: Option<String>,
    pub until: String,
    pub priority: Value,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Plan {
    pub requires: Option<String>,
    pub achieves: Option<String>,
    pub goals: Vec<Goal>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Concept {
    pub input: Option<Value>,
    pub from: BTreeMap<String, f32>,
    pub squash: Squash,
    pub needs: BTreeMap<String, f32>,
    pub focus: BTreeMap<String, f32>,
    pub threshold: Option<f32>,
    pub goals: Option<Vec<Goal>>,
}
