//! Floor plans: a walkable area, as the user drew it, and the routes through it.
//!
//! Within this module points are *local*: metres from the plan's origin, with y up the page. The world has Z = −y, so that
//! seen from above nothing is mirrored.

mod edges;
mod joining;
mod plan;
mod region;
mod routes;
mod zone;

pub use edges::Edges;
pub use joining::TOUCHING;
pub use plan::FloorPlan;
pub use region::{PlanTransform, Region};
pub use zone::Zone;
