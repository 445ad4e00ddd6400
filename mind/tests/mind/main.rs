//! The mind against its papers.

mod frames;
mod memory;
mod reasoning;
