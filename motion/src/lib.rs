//! How bodies move, in the real world and in imagined ones alike, so that a plan works as it was imagined.
//!
//! [`Flocking`], [`Gait`], [`Action`], [`Material`], [`SolidMesh`] and their parts are public API, through
//! `mindseye-imagination`. What only our own crates do with them is therefore a free function, not a method.

mod action;
mod arena;
mod ball;
mod boid;
mod bounds;
mod colliders;
mod flock;
mod floor;
mod gait;
pub mod lanes;
mod material;
mod navigation;
mod obstacles;
mod outline;
mod overlap;
mod scenery;
mod seams;
mod separation;
mod solid;
mod solid_mesh;
mod walking;

pub use action::{Action, Turn, nearest_action};
pub use arena::{Arena, BodySpec, Dynamics, Motion, Part};
pub use ball::{Ball, MAX_SPEED, direction_of, substeps};
pub use boid::{Flocking, boid_mover, steer_boid};
pub use bounds::Bounds;
pub use flock::{Flock, Flyer};
pub use floor::{Edges, FloorPlan, PlanTransform, Region, TOUCHING, Zone};
pub use gait::{Drive, Gait, Limits, head_for, level_facing, upright};
pub use material::{Finish, Material};
pub use navigation::NavGraph;
pub use obstacles::Obstacles;
pub use outline::{Outline, Span};
pub use scenery::{Fixture, Scenery};
pub use solid::{Contact, Solid};
pub use solid_mesh::{PlacedMesh, SolidMesh};
pub use walking::{Crowd, Detour, Retreat, Stride, Terrain, Walker, WalkerState, Wish};
