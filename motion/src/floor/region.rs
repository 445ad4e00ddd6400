//! Areas, and how a plan's coordinates map onto the world.

use geo::orient::{Direction, Orient};
use geo::{BoundingRect, Contains, MapCoords, MultiPolygon};
use glam::{DVec2, Vec2};

/// How plan coordinates map onto the world.
#[derive(Clone, Copy, Debug)]
pub struct PlanTransform {
    /// The plan's point, in metres, that is the world's origin. `f32` could not hold map coordinates.
    pub origin: DVec2,
    /// The length of the plan's own unit.
    pub metres_per_unit: f64,
}

impl Default for PlanTransform {
    fn default() -> Self {
        Self { origin: DVec2::ZERO, metres_per_unit: 1.0 }
    }
}

impl PlanTransform {
    /// The world's X and Z of a point in the plan's own units.
    pub fn to_world(self, point: [f64; 2]) -> Vec2 {
        flip((DVec2::from(point) * self.metres_per_unit - self.origin).as_vec2())
    }

    /// The plan coordinates of the world's X and Z, in metres and to a tenth of a millimetre.
    pub fn to_plan(self, point: Vec2) -> [f64; 2] {
        (((flip(point).as_dvec2() + self.origin) * 1e4).round() / 1e4 + 0.0).into()
    }

    /// A place in words, as the user would look for it in their file.
    pub fn name(self, point: Vec2) -> String {
        let [x, y] = self.to_plan(point).map(|metres| (metres / self.metres_per_unit * 1e3).round() / 1e3);
        format!("({x}, {y})")
    }
}

/// From local coordinates to the world's X and Z, and back.
pub fn flip(point: Vec2) -> Vec2 {
    Vec2::new(point.x, 0.0 - point.y)
}

/// An area in the world's X and Z.
#[derive(Clone, Debug)]
pub struct Region(MultiPolygon);

impl Region {
    /// From the plan's own units.
    pub fn new(area: &MultiPolygon, transform: PlanTransform) -> Self {
        Self(
            area.map_coords(|at| {
                (DVec2::new(at.x, at.y) * transform.metres_per_unit - transform.origin).to_array().into()
            }),
        )
    }

    /// Parts that touch or overlap become one, with no edge between them.
    pub(super) fn joined(self) -> Self {
        let parts = self.0.orient(Direction::Default);
        Self(if parts.0.len() > 1 { geo::unary_union(&parts).orient(Direction::Default) } else { parts })
    }

    /// Whether a point lies inside.
    pub fn contains(&self, point: Vec2) -> bool {
        self.0.contains(&geo::Point::from(flip(point).as_dvec2().to_array()))
    }

    /// The minimum and the maximum X and Z.
    pub fn bounds(&self) -> [Vec2; 2] {
        let corners =
            self.0.bounding_rect().map_or([Vec2::ZERO; 2], |rect| [rect.min(), rect.max()].map(|at| flip(local(at))));
        [corners[0].min(corners[1]), corners[0].max(corners[1])]
    }

    /// The rings' corners. The walkable side is on the left of each, once the area has been joined.
    pub(super) fn rings(&self) -> impl Iterator<Item = Vec<Vec2>> {
        let rings = self.0.iter().flat_map(|polygon| [polygon.exterior()].into_iter().chain(polygon.interiors()));
        rings.map(|ring| {
            let mut corners: Vec<Vec2> = ring.coords().copied().map(local).collect();
            corners.dedup_by(|a, b| a.distance(*b) < 1e-3);
            corners.pop();
            corners
        })
    }
}

fn local(at: geo::Coord) -> Vec2 {
    Vec2::new(at.x as f32, at.y as f32)
}
