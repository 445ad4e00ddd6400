//! What a GPU's work costs, counted on request.

use std::time::Duration;

/// What [`DeviceExt::profile`](crate::DeviceExt::profile) found.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// Each kernel's time on the device, in the order of first use. Empty where the adapter has no timestamps.
    pub stages: Vec<(&'static str, Duration)>,
    /// The views that were rendered.
    pub views: u64,
    /// Their pixels.
    pub pixels: u64,
    /// The device memory that they took.
    pub view_bytes: u64,
    /// How often a pixel's ray was intersected with a shape.
    pub shape_tests: u64,
}

impl Profile {
    pub(crate) fn add_time(&mut self, kernel: &'static str, time: Duration) {
        match self.stages.iter_mut().find(|(name, _)| *name == kernel) {
            Some((_, total)) => *total += time,
            None => self.stages.push((kernel, time)),
        }
    }
}
