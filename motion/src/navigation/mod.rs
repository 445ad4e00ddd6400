//! Shortest ways for a disc among outlines.
//!
//! Obstacles are grown by the disc's radius, which leaves the free space of its centre. A shortest way turns only at that
//! space's corners. It is triangulated, so that what a point sees is found by spreading over neighbouring triangles
//! (Bungiu and others, 2014), in time that depends on what is seen and not on the size of the plan.

mod free_space;
mod mesh;
mod nav_graph;

pub use free_space::free_space;
pub use nav_graph::NavGraph;
