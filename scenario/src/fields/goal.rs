//! The keys of a goal. Which of them apply depends on its `do`.

use super::drawn::Drawn;
use crate::cost::CostFields;
use mindseye_types::{Invalid, refuse_keys};
use serde::Deserialize;
use std::collections::BTreeMap;

/// What `do` can be without extensions.
pub const TASKS: [&str; 17] = [
    "find",
    "go_to",
    "follow",
    "queue",
    "use",
    "take",
    "consume",
    "tell",
    "flee",
    "wander",
    "wait",
    "until",
    "pursue",
    "give_birth",
    "die",
    "leave",
    "plan",
];

#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Goal {
    #[serde(rename = "do")]
    #[cfg_attr(feature = "schema", schemars(extend("examples" = TASKS)))]
    pub task: Option<String>,
    pub sequence: Option<Vec<Goal>>,
    pub all: Option<Vec<Goal>>,
    pub first_of: Option<Vec<Goal>>,

    pub what: Option<String>,
    pub recall: Option<bool>,
    pub nearest: Option<bool>,
    pub at: Option<[f32; 2]>,
    pub by: Option<[f32; 2]>,
    pub inside: Option<bool>,
    pub within: Option<f32>,
    pub patience: Option<f32>,
    pub seconds: Option<Drawn>,
    pub distance: Option<f32>,
    pub removes: Option<bool>,
    pub error: Option<f32>,
    pub reliability: Option<f32>,
    pub condition: Option<String>,
    pub name: Option<String>,
    pub to: Option<String>,
    pub tilted: Option<f32>,
    pub surfaces: Option<bool>,
    pub running: Option<Vec<CostFields>>,
    pub terminal: Option<Vec<CostFields>>,
    pub costs: Option<Vec<Term>>,
    pub unless: Option<Vec<Term>>,
    pub guides: Option<Vec<Term>>,
    pub effort: Option<f32>,
    pub judge: Option<String>,

    pub pace: Option<Drawn>,
    pub satisfies: Option<f32>,
    pub changes: Option<BTreeMap<String, f32>>,
    pub event: Option<String>,
}

impl Goal {
    /// Compiling a goal takes out the keys that it uses. This refuses the first that is left.
    pub fn refuse_unused_keys(&self, task: &str) -> Result<(), Invalid> {
        let task = format_args!("`{task}`");
        refuse_keys!(self, task; what, recall, nearest, at, by, inside, within, patience, seconds, distance, removes, error);
        refuse_keys!(self, task; reliability, condition, name, pace, satisfies, changes, event);
        refuse_keys!(self, task; to, tilted, surfaces, running, terminal, costs, unless, guides, effort, judge);
        Ok(())
    }
}

/// The value of a key that `task` cannot do without.
pub fn required<T>(key: &str, value: Option<T>, task: &str) -> Result<T, Invalid> {
    value.ok_or_else(|| Invalid::new(key, format!("is missing; `{task}` needs it")))
}

/// A condition on an imagined world.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Term {
    pub what: Option<String>,
    pub near: Option<String>,
    pub touching: Option<String>,
    pub seen_by: Option<String>,
    pub within: Option<f32>,
    pub surfaces: Option<bool>,
    pub field_of_view: Option<f32>,
    pub tilted: Option<f32>,
    pub weight: Option<f32>,
}
