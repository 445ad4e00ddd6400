//! What a grid holds, and what it is asked about.

use glam::{BVec4A, Vec2, Vec4};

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

/// An area's cuts, a lane each, moved out by the reach of a layer's discs.
pub(super) struct Edges {
    pivot: Vec2,
    limits: Vec4,
    normal_z: Vec4,
    over_normal_x: Vec4,
    bounds_above: BVec4A,
    bounds_below: BVec4A,
    /// The rectangle's own bounds in X.
    min_x: f32,
    max_x: f32,
}

impl Edges {
    /// A cut whose normal has less than this along X bounds nothing there.
    const FLAT: f32 = 1e-20;

    #[inline]
    pub fn new<const CUTS: usize>(area: &Area<CUTS>, radius: f32) -> Self {
        const { assert!(CUTS <= 4) };
        let lanes = |part: fn(&HalfPlane) -> f32| {
            Vec4::from_array(std::array::from_fn(|lane| area.cuts.get(lane).map_or(0.0, part)))
        };
        let normal_x = lanes(|cut| cut.normal.x);
        let normal_z = lanes(|cut| cut.normal.y);
        Self {
            pivot: area.pivot,
            limits: lanes(|cut| cut.limit) + radius * (normal_x.abs() + normal_z.abs()),
            normal_z,
            over_normal_x: normal_x.recip(),
            bounds_above: normal_x.cmpgt(Vec4::splat(Self::FLAT)),
            bounds_below: normal_x.cmplt(Vec4::splat(-Self::FLAT)),
            min_x: area.min.x - radius,
            max_x: area.max.x + radius,
        }
    }

    /// The bounds in X on the centres of discs that reach into the area from the strip `min_z..=max_z`.
    #[inline]
    pub fn x_bounds(&self, min_z: f32, max_z: f32) -> Option<(f32, f32)> {
        // Each cut is solved for X on the side of the strip that leaves more room.
        let z_terms = (self.normal_z * (min_z - self.pivot.y)).min(self.normal_z * (max_z - self.pivot.y));
        let edges = self.pivot.x + (self.limits - z_terms) * self.over_normal_x;
        let min_x = Vec4::select(self.bounds_below, edges, Vec4::NEG_INFINITY).max(Vec4::splat(self.min_x));
        let max_x = Vec4::select(self.bounds_above, edges, Vec4::INFINITY).min(Vec4::splat(self.max_x));
        Some((min_x.max_element(), max_x.min_element())).filter(|(min_x, max_x)| min_x <= max_x)
    }
}
