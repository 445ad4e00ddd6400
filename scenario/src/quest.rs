//! A `pursue` goal, compiled for playouts and for the true world.

use mindseye_imagination::{Condition, Goal, Groups};

/// How near two things must be.
#[derive(Clone, Copy, Debug)]
pub struct Nearness {
    pub within: f32,
    /// Whether that is between surfaces, not centres.
    pub surfaces: bool,
}

impl Nearness {
    pub(crate) fn condition(self, what: Groups, to: Groups) -> Condition {
        let near = Condition::near(what, to, self.within);
        if self.surfaces { near.between_surfaces() } else { near }
    }
}

/// What completes a quest. Tables are by kind.
#[derive(Clone, Debug)]
pub enum Aim {
    /// The agent comes within this distance of a thing.
    Reach(Nearness),
    /// A thing comes within this distance of one of these.
    Bring(Vec<bool>, Nearness),
    /// A thing leans by more than so many degrees.
    Topple(f32),
}

/// What a `pursue` goal is after.
#[derive(Clone, Debug)]
pub struct Quest {
    /// Whether each kind will do.
    pub what: Vec<bool>,
    pub aim: Aim,
    pub goal: Goal,
    pub removes: bool,
}
