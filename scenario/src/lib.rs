//! Scenario files: read, checked, and compiled so that no name is looked up while they run.
//!
//! A [`Source`] and the values of its parameters give a [`Description`], which never changes.
#![expect(missing_docs, reason = "most fields are the keys of a scenario file, which docs/scenarios.md describes")]

mod agent_spec;
mod conditions;
mod description;
mod document;
mod expression;
mod extensions;
mod fields;
mod floor;
mod heritage;
mod imagining;
mod kind;
mod mind_fields;
mod parameters;
mod plans;
mod quests;
mod rate;
#[cfg(all(test, feature = "schema"))]
mod schema;
mod source;
mod spawns;

pub use description::{Description, Error};
pub use extensions::{Action, Extensions, Noticed, Relevance, Sense, Step};
pub use fields::{Channel, Walker};
pub use imagining::{ImaginationSpec, Knowledge};
pub use kind::{Appearance, Body, Kind};
pub use parameters::Parameter;
pub use quests::{Aim, Quest};
pub use rate::TickRate;
pub use source::{NamedFile, Source};
pub use spawns::{MAX_THINGS, Place, Spawn};

/// The JSON Schemas of the files that users write, by name.
pub const SCHEMAS: [(&str, &str); 2] =
    [("scenario", include_str!("../schemas/scenario.json")), ("frame", include_str!("../schemas/frame.json"))];
