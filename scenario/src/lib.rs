//! Scenario files: read, checked, and compiled so that no name is looked up while they run.
//!
//! A [`Source`] and the values of its parameters give a [`Description`], which never changes. On the way:
//!
//! 1. `document` parses the TOML into a tree, and replaces its formulas by their values.
//! 2. `heritage` gives each kind in that tree its ancestors' keys.
//! 3. The tree is read into the types of `fields`.
//! 4. `compile` turns those into kinds, `floor` into a floor plan, and `spawns` into where things start.
#![expect(missing_docs, reason = "most fields are the keys of a scenario file, which docs/scenarios.md describes")]

mod compile;
mod cost;
mod description;
mod distribution;
mod document;
mod draws;
mod entrance;
mod environment;
mod expression;
mod extensions;
mod faculty;
mod fields;
mod floor;
mod heritage;
mod imagination;
mod kind;
mod parameters;
mod path;
mod places;
mod plan_cache;
mod quest;
mod rate;
#[cfg(all(test, feature = "schema"))]
mod schema;
mod source;
mod spawns;
mod view;

pub use cost::CostFields;
pub use description::{Description, Error};
pub use draws::{Draw, Draws};
pub use environment::Environment;
pub use extensions::{Action, Extensions, Noticed, Relevance, Sense, Step};
pub use faculty::Faculty;
pub use fields::imagination::{KernelWidths, Knowledge};
pub use fields::kind::Channel;
pub use floor::Pose;
pub use imagination::{Avoidance, ImaginationSpec};
pub use kind::{Alarm, Appearance, Body, Encounter, Kind, Queue, Walker};
pub use parameters::Parameter;
pub use places::Place;
pub use quest::{Aim, Nearness, Quest};
pub use rate::TickRate;
pub use source::{NamedFile, Source};
pub use spawns::{MAX_THINGS, Spawn};
pub use view::View;

/// The JSON Schemas of the files that users write, by name.
pub const SCHEMAS: [(&str, &str); 2] =
    [("scenario", include_str!("../schemas/scenario.json")), ("frame", include_str!("../schemas/frame.json"))];
