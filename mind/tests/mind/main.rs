//! The mind against its papers.

mod frames;
mod memory;
mod quad_graph;
mod reasoning;
