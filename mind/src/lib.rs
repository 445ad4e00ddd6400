//! Attention, memory, feelings, needs, instincts and plans for Mindseye's agents.
//!
//! A [`Mind`] takes percepts and gives an intent; it cannot read the true world. All agents of a kind share one
//! [`Nature`]. docs/mind.md maps the four papers that it follows onto these files.

mod attention;
mod condition;
mod explain;
mod feelings;
mod frames;
mod memory;
mod mind;
mod motives;
mod nature;
mod plan;
mod quad_graph;
mod route;
mod tasks;

pub use attention::Thought;
pub use condition::{Formula, Operator, Own, Query, Rule};
pub use feelings::{Concept, Squash};
pub use frames::{Frame, Frames, Value};
pub use memory::{Memory, MemorySettings, Store};
pub use mind::{Mind, Report, Situation};
pub use nature::{Desire, Drive, Instinct, Nature, Need, Relevance, State};
pub use plan::{Node, Pattern, Plan};
pub use quad_graph::QuadGraph;
pub use route::Map;
pub use tasks::{Custom, Goal, Progress, Search, Task};
