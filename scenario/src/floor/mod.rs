//! The files in which users bring floor plans and recorded trajectories.

mod bitmap;
mod crs;
mod geojson;
mod jupedsim;
mod pedpy;
mod polygons;
mod poses;
mod reading;
mod replay;
mod stairs;
mod track;
mod wkt;

pub use poses::Placing;
pub use reading::Fields;
pub use replay::Replay;
pub use track::{Pose, heading_along};
pub use wkt::parse_wkt;
