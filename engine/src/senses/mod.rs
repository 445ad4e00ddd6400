//! From bodies to eyes and ears, and from what those report to minds.

mod ears;
mod exposures;
mod eyes;
mod signs;

pub use ears::Ears;
pub use exposures::{ExposureRecord, Noticing};
pub use eyes::{Eyes, noticed};
pub use signs::Signs;
