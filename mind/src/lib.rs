//! Attention, needs, goals and memory for Mindseye's agents.
//!
//! A [`Mind`] takes percepts and gives an intent; it cannot read the true world. All agents of a kind share one
//! [`Nature`]. The reasoning cycle follows Vieira et al., and the memory by place follows the AVA paper.

mod attention;
mod frames;
mod goals;
mod memory;
mod mind;
mod nature;
mod quad_graph;

pub use attention::{Thought, priority};
pub use frames::{Frame, Frames, Value};
pub use goals::Report;
pub use memory::{Memory, Record};
pub use mind::{Mind, Situation};
pub use nature::{Goal, Nature, Need, Task};
pub use quad_graph::QuadGraph;
