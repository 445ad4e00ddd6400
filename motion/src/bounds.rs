//! World-aligned boxes, which rule most solids out in a few comparisons.

use crate::solid::Solid;
use glam::Vec3A;

/// A world-aligned box.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// Its lowest corner.
    pub min: Vec3A,
    /// Its highest corner.
    pub max: Vec3A,
}

impl Bounds {
    /// One that holds all that a solid touches or [hides](Solid::hides), with room for rounding.
    pub fn of(solid: &Solid) -> Self {
        let reach = solid.axes.abs() * (solid.half + solid.rounding);
        let reach = reach + 1e-5 * (reach + solid.centre.abs());
        Self { min: solid.centre - reach, max: solid.centre + reach }
    }

    /// Whether it has a point in common with the box between two corners.
    #[inline]
    pub fn meets(&self, min: Vec3A, max: Vec3A) -> bool {
        (self.min.cmple(max) & self.max.cmpge(min)).all()
    }
}
