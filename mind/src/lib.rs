//! Attention, memory, feelings, needs, instincts and plans for Mindseye's agents.
//!
//! A [`Mind`] takes percepts and gives an intent; it cannot read the true world. All agents of a kind share one
//! [`AgentSpec`]. docs/mind.md maps the four papers that it follows onto these files.

// What a kind's author wrote, compiled.
mod condition;
mod goal;
mod plan;
mod spec;
mod taxonomy;

// What one agent holds.
mod intention;
mod memory;
mod mind;
mod quad_graph;
mod trace;

// What it does with that.
mod attention;
mod cycle;
mod execution;
mod explain;
mod feelings;
mod motives;
mod route;
pub mod saved;
mod saving;
mod situation;
mod tasks;
mod thinking;
mod walks;

pub use condition::{AgentState, Formula, Operator, Query, Rule};
pub use explain::{PlanStep, StepStatus, Topic};
pub use goal::{Amount, CustomAction, Destination, Goal, Progress, Search, Task};
pub use memory::{Memory, MemorySettings, Store};
pub use mind::Mind;
pub use plan::{Node, Pattern, Plan, Proposition};
pub use quad_graph::QuadGraph;
pub use situation::{Escort, EventRecord, Headway, Situation};
pub use spec::{AgentSpec, Concept, Desire, Drive, Instinct, Need, Relevance, Squash, Wayfinder};
pub use taxonomy::{KindFrame, Taxonomy, Value};
pub use trace::Trace;
