//! Boids and solids for sixteen bodies at a time. They are the twins of `boid.wgsl` and `solid.wgsl`.

mod boid;
mod separation;
mod solid;

pub use boid::{Balls, Neighbours, Spotted, direction};
pub use separation::{Solids, separation};
pub use solid::{Contacts, hides, may_be_within, meets};

/// The bodies, or the playouts, that share a vector.
pub const WIDTH: usize = 16;
