//! How bodies move, in the real world and in imagined ones alike, so that a plan works as it was imagined.
//!
//! [`Flocking`], [`Gait`], [`Action`], [`Turn`] and [`Material`] are public API, through `mindseye-imagination`. What only
//! our own crates do with them is therefore a free function, not a method.

mod arena;
mod ball;
mod boid;
mod flock;
mod floor;
mod gait;
pub mod lanes;
mod material;
mod navigation;
mod obstacles;
mod outline;
mod overlap;
mod solid;
mod walking;

pub use arena::{Arena, BodySpec, Dynamics, Motion};
pub use ball::{Ball, MAX_SPEED, has_footing, level_direction, substeps};
pub use boid::{Flocking, boid_mover, steer_boid};
pub use flock::{Flock, Flyer};
pub use floor::{Edges, FloorPlan, PlanTransform, Region, TOUCHING, Zone};
pub use gait::{Action, Gait, Turn, action_bits, level_facing, turn_per_step};
pub use material::Material;
pub use navigation::NavGraph;
pub use obstacles::Obstacles;
pub use outline::{Outline, Span};
pub use solid::{Contact, Solid};
pub use walking::{Crowd, Detour, Retreat, Stride, Terrain, Walker, WalkerState, Wish};
