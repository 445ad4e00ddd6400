//! The files in which users bring floor plans and recorded trajectories.

mod bitmap;
mod jupedsim;
mod polygons;
mod reading;
mod replay;
mod stairs;
mod track;

pub use polygons::parse_wkt;
pub use reading::Fields;
pub use replay::Replay;
pub use track::{Pose, heading_along};
