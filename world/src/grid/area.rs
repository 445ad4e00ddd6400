//! What a grid holds, and what it is asked about.

use glam::Vec2;

/// A thing's footprint on the X–Z plane.
#[derive(Clone, Copy, Debug)]
pub struct Disc {
    /// X and Z.
    pub centre: Vec2,
    /// It lies within this of its centre along X and along Z.
    pub radius: f32,
    /// Its world, or [`EVERY_WORLD`](crate::EVERY_WORLD).
    pub world: u32,
}

/// The points for which `normal · (point − pivot) ≤ limit`, with the pivot of its [`Area`]. The default has them all.
#[derive(Clone, Copy, Debug, Default)]
pub struct HalfPlane {
    /// It points outward, and may have any length.
    pub normal: Vec2,
    /// How far the edge is from the pivot, times the normal's length.
    pub limit: f32,
}

/// A convex part of the X–Z plane: a rectangle, cut by half-planes. The `y` of a vector is the world's Z.
#[derive(Clone, Copy, Debug)]
pub struct Area<const CUTS: usize> {
    /// The rectangle's lowest corner.
    pub min: Vec2,
    /// Its highest corner.
    pub max: Vec2,
    /// Cuts are measured from here, so that they stay exact far from the origin.
    pub pivot: Vec2,
    /// The area lies in each of these.
    pub cuts: [HalfPlane; CUTS],
}

impl<const CUTS: usize> Area<CUTS> {
    /// The bounds in X on the centres of discs that reach into the area from the strip `min_z..=max_z`.
    #[inline]
    pub(super) fn x_bounds(&self, min_z: f32, max_z: f32, radius: f32) -> Option<(f32, f32)> {
        let mut min_x = self.min.x - radius;
        let mut max_x = self.max.x + radius;
        for HalfPlane { normal, limit } in self.cuts {
            // Moves the edge out by a disc's reach, and solves for X on the side of the strip that leaves more room.
            let widened = limit + radius * normal.abs().element_sum();
            let z_term = f32::min(normal.y * (min_z - self.pivot.y), normal.y * (max_z - self.pivot.y));
            let edge_x = self.pivot.x + (widened - z_term) / normal.x;
            if normal.x > 0.0 {
                max_x = max_x.min(edge_x);
            } else if normal.x < 0.0 {
                min_x = min_x.max(edge_x);
            }
        }
        (min_x <= max_x).then_some((min_x, max_x))
    }
}
