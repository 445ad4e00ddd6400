//! The mind against its papers.

mod memory;
mod quad_graph;
mod reasoning;
mod taxonomy;
