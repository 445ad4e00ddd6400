//! A `pursue` goal, compiled for playouts and for the true world.

use mindseye_imagination::Goal;

/// What completes a quest. Tables are by kind.
#[derive(Clone, Debug)]
pub enum Aim {
    /// The agent comes within this distance of a thing.
    Reach(f32),
    /// A thing comes within this distance of one of these.
    Bring(Vec<bool>, f32),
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
