//! What Mindseye's stages say to each other.
//!
//! Units are metres and seconds. Space is right-handed with +Y up, and quaternions are `[x, y, z, w]`.

pub mod check;
mod estimate;
pub mod memory;
mod messages;
pub mod prefetch;
mod random;
mod shape;
mod shortest_paths;
mod spread;

pub use check::Invalid;
pub use estimate::Estimate;
pub use messages::{Act, Intent, KindId, Movement, Percept, Route, Senses, Traits, Way};
pub use random::{Purpose, Stream};
pub use shape::{MeshId, MeshIndex, Shape};
pub use shortest_paths::{Graph, ShortestPaths};
pub use spread::{IS_UNOPTIMISED, Spread, ThisThread, Workers};

/// The rotation that changes nothing.
pub const NO_ROTATION: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// The level direction that `heading` faces. Headings are radians about +Y, and 0 faces −Z as an eye does.
pub fn facing(heading: f32) -> glam::Vec3 {
    let (sin, cos) = heading.sin_cos();
    glam::Vec3::new(-sin, 0.0, -cos)
}

/// The heading that faces `direction`; the inverse of [`facing`].
pub fn heading_of(direction: glam::Vec3) -> f32 {
    // Adding zero turns −0 into 0, which is what people expect to read in a table.
    (-direction.x).atan2(-direction.z) + 0.0
}
