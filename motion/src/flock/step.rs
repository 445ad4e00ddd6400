//! What both backends are given.

use mindseye_shaders::sketch::{Bird, Mover};
use mindseye_world::{Cells, Grid};

/// A flock that is sorted into its grid, about to take a step.
pub struct Step<'a> {
    pub grid: &'a Grid,
    pub cells: Cells<'a>,
    /// In the grid's order, as are the velocities that come back.
    pub birds: &'a [Bird],
    pub kinds: &'a [Mover],
    pub seconds: f32,
}
