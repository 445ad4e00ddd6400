//! The sketch tier: an actor and balls among fixed shapes, thousands of playouts at a time.
//!
//! [`Sketch::new`] turns a trial into flat records. The shader or the SIMD lanes then play those out.

mod bounds;
mod in_lanes;
mod on_gpu;
mod records;

pub use in_lanes::play_in_lanes;
pub use on_gpu::{Buffers, Chunk, play_on_gpu};
pub use records::Sketch;
