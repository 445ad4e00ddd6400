//! How a crowd walks. docs/walking.md describes the model, and holds it to people.
//!
//! A step has three stages. Each walker sets its `course`, which leaves its route for a `detour` where something that does
//! not move is in the way. It `steers` past others, and picks its speed. Then `contact` lets walkers move in the order of
//! their right of way, and has those who are in the way give way, so that nobody overlaps and the first always gets on.
//! One who is wedged, and holds up another, retreats along that other's way.

mod contact;
mod course;
mod crowd;
mod detour;
mod half_planes;
mod steering;
mod surroundings;
mod walker;

pub use crowd::Crowd;
pub use surroundings::Terrain;
pub use walker::{Detour, Retreat, Stride, Walker, WalkerState, Wish};
