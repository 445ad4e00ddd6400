//! A playout in mid-course.

use crate::rehearsal::Rehearsal;
use glam::{Quat, Vec3};
use mindseye_motion::Action;
use mindseye_shaders::sketch::Ending;

#[derive(Clone, Copy)]
pub struct Pose {
    pub position: Vec3,
    pub rotation: Quat,
}

impl Pose {
    pub fn of(world: &Rehearsal, thing: usize) -> Self {
        Self { position: world.balls[thing].position.into(), rotation: world.rotations[thing] }
    }
}

/// What a playout has besides its world.
#[derive(Clone)]
pub struct Progress {
    pub ending: Ending,
    /// Shaped (frames, stepped things).
    pub trace: Vec<[f32; 3]>,
    /// The actions of the last step, and of the one before.
    pub action: Option<Action>,
    pub earlier_action: Option<Action>,
    /// By thing, one step ago. It is empty unless a foul is looked for between steps.
    pub earlier_poses: Vec<Pose>,
}

pub struct Playout {
    pub world: Rehearsal,
    pub progress: Progress,
}
