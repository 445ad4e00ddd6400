//! From the keys of a scenario's kinds to [`Kind`](crate::kind::Kind)s, in which every name is an index.
//!
//! Checkpoints refer to kinds, plans, quests, events, traits and model candidates by those indices. Each is given out in
//! the order in which this module meets the thing, so that order is a part of the checkpoint format.

mod agent_spec;
mod appearance;
mod body;
mod conditions;
mod draws;
mod imagination;
mod kinds;
mod meetings;
mod models;
mod names;
mod numbering;
mod plans;
mod quests;
mod relations;
mod senses;
mod tasks;

pub use kinds::Kinds;
pub use names::Vocabulary;
pub use numbering::Events;
pub use relations::relate;
pub use senses::{check_conveyed, sight};
