//! What the bodies tell the minds.

use glam::Vec3;
use mindseye_types::Act;

/// What came of an act.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub agent: usize,
    /// Where the agent was.
    pub position: Vec3,
    pub act: Act,
    pub worked: bool,
    /// The id of its target, or of the child.
    pub other: Option<u32>,
}
