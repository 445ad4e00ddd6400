//! Areas, and how a plan's coordinates map onto the world.

use super::edges::Edges;
use super::joining::{Joined, TOUCHING, join};
use geo::orient::{Direction, Orient};
use geo::{BoundingRect, Coord, Line, LinesIter, MapCoords, MultiPolygon, Vector2DOps};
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
#[derive(Debug)]
pub struct Region {
    /// In local coordinates, with the inside on the left of each ring.
    pub(super) polygons: MultiPolygon,
    /// Walls without width, which have the inside on both sides.
    pub(super) partitions: Vec<Line>,
    /// Those of the rings, and each partition in both directions.
    pub(super) edges: Edges,
}

impl Region {
    /// From the plan's own units.
    pub fn new(area: &MultiPolygon, transform: PlanTransform) -> Self {
        let to_local = |at: Coord| DVec2::from(at.x_y()) * transform.metres_per_unit - transform.origin;
        Self::of(area.map_coords(|at| to_local(at).to_array().into()).orient(Direction::Default), Vec::new())
    }

    fn of(polygons: MultiPolygon, partitions: Vec<Line>) -> Self {
        let both_ways = partitions.iter().flat_map(|wall| [*wall, Line::new(wall.end, wall.start)]);
        let edges = polygons.lines_iter().chain(both_ways).collect();
        Self { polygons, partitions, edges }
    }

    /// Parts that touch or overlap become one, with no edge between them. An edge that one part has twice is a partition.
    #[must_use]
    pub fn joined(&self) -> Self {
        let Joined { polygons, mut doubled } = join(&self.polygons);
        let outline: Edges = polygons.lines_iter().collect();
        doubled.retain(|edge| {
            let length = edge.delta().magnitude();
            let middle = (edge.start + edge.end) / 2.0;
            let aside = edge.delta().left() * (TOUCHING / 2.0 / length);
            length > 2.0 * TOUCHING && outline.enclose(middle + aside) && outline.enclose(middle - aside)
        });
        Self::of(polygons, doubled)
    }

    /// Whether it has no area at all.
    pub fn is_empty(&self) -> bool {
        self.polygons.0.is_empty()
    }

    /// Whether a point lies inside.
    pub fn contains(&self, point: Vec2) -> bool {
        self.edges.enclose(coord(flip(point)))
    }

    /// Whether any of it lies within `distance` of a point.
    pub(super) fn comes_within(&self, point: Vec2, distance: f32) -> bool {
        self.edges.come_within(coord(flip(point)), distance.into()) || self.contains(point)
    }

    /// The minimum and the maximum X and Z.
    pub fn bounds(&self) -> [Vec2; 2] {
        let Some(rect) = self.polygons.bounding_rect() else { return [Vec2::ZERO; 2] };
        let [a, b] = [rect.min(), rect.max()].map(|at| flip(local(at)));
        [a.min(b), a.max(b)]
    }

    /// The rings' corners, with the inside on the left.
    pub(super) fn rings(&self) -> impl Iterator<Item = Vec<Vec2>> {
        let rings =
            self.polygons.iter().flat_map(|polygon| [polygon.exterior()].into_iter().chain(polygon.interiors()));
        rings.map(|ring| {
            let mut corners: Vec<Vec2> = ring.coords().copied().map(local).collect();
            corners.dedup_by(|a, b| a.distance(*b) < 1e-3);
            corners.pop();
            corners
        })
    }
}

pub(super) fn local(at: Coord) -> Vec2 {
    Vec2::new(at.x as f32, at.y as f32)
}

pub(super) fn coord(point: Vec2) -> Coord {
    point.as_dvec2().to_array().into()
}
