//! From seconds to ticks, and back.

use mindseye_types::{Invalid, check};

/// The length of a tick.
#[derive(Clone, Copy, Debug)]
pub struct TickRate {
    pub ticks_per_second: f64,
}

impl TickRate {
    pub fn seconds(self, ticks: u64) -> f64 {
        ticks as f64 / self.ticks_per_second
    }

    /// The nearest whole number of ticks.
    pub fn ticks(self, seconds: f64) -> u64 {
        (seconds * self.ticks_per_second).round() as u64
    }

    /// The nearest whole number of ticks, and at least one.
    pub fn period(self, field: &str, seconds: f64) -> Result<u64, Invalid> {
        check::between(field, seconds, 0.0, 1e9)?;
        Ok(self.ticks(seconds).max(1))
    }
}
