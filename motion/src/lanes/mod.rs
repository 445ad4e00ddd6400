//! Boids and solids for sixteen bodies at a time. Each file is the twin of the one of its name in `wgsl/sketch/`.

mod boid;
mod solid;

pub use boid::{Balls, Neighbours, Spotted, level};
pub use solid::{Contacts, contact, hides};

/// The bodies, or the playouts, that share a vector.
pub const WIDTH: usize = 16;
