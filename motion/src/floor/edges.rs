//! The edges of polygons, indexed by place.

use geo::{Coord, Intersects, Line, Vector2DOps};
use rstar::{PointDistance, RTree, RTreeObject};

/// Edges that form closed rings, in any unit.
#[derive(Debug)]
pub struct Edges(RTree<Line>);

impl FromIterator<Line> for Edges {
    fn from_iter<I: IntoIterator<Item = Line>>(edges: I) -> Self {
        Self(RTree::bulk_load(edges.into_iter().collect()))
    }
}

/// Whether a point lies within `distance` of an edge.
pub fn is_near(edge: Line, point: Coord, distance: f64) -> bool {
    // The distance from its whole line is quicker to find, and rules out most points.
    side(edge, point).powi(2) <= distance * distance * edge.delta().magnitude_squared()
        && edge.distance_2(&point.into()) <= distance * distance
}

/// Positive on the left of an edge, and negative on its right.
fn side(edge: Line, point: Coord) -> f64 {
    edge.delta().wedge_product(point - edge.start)
}

impl Edges {
    /// Whether the rings wind round a point. One that lies on an edge is outside.
    pub fn enclose(&self, point: Coord) -> bool {
        let Some(ray) = self.shortest_way_out(point) else { return false };
        let is_left = |corner: Coord| side(ray, corner) > 0.0;
        let mut winding = 0;
        for edge in self.0.locate_in_envelope_intersecting(ray.envelope()) {
            if edge.intersects(&point) {
                return false;
            }
            let has_point_on_left = side(*edge, point) > 0.0;
            match (is_left(edge.start), is_left(edge.end)) {
                (false, true) if has_point_on_left => winding += 1,
                (true, false) if !has_point_on_left => winding -= 1,
                _ => {}
            }
        }
        winding != 0
    }

    /// The ray to the nearest side of the bounds, which tends to meet the fewest edges. `None` outside them.
    fn shortest_way_out(&self, point: Coord) -> Option<Line> {
        let bounds = self.0.root().envelope();
        let min = bounds.lower().0;
        let max = bounds.upper().0;
        if !(min.x < point.x && point.x < max.x && min.y < point.y && point.y < max.y) {
            return None;
        }
        let ends = [(min.x, point.y), (max.x, point.y), (point.x, min.y), (point.x, max.y)];
        let rays = ends.into_iter().map(|end| Line::new(point, end.into()));
        rays.min_by(|a, b| a.delta().magnitude_squared().total_cmp(&b.delta().magnitude_squared()))
    }

    /// Whether any comes within `distance` of a point.
    pub fn come_within(&self, point: Coord, distance: f64) -> bool {
        self.0.locate_within_distance(point.into(), distance * distance).next().is_some()
    }

    /// All of them, from the nearest to a point outwards.
    pub(super) fn nearest_first(&self, point: Coord) -> impl Iterator<Item = Line> {
        self.0.nearest_neighbor_iter(point.into()).copied()
    }

    /// A place where two cross. An edge that ends within `tolerance` of another only touches it.
    pub fn crossing(&self, tolerance: f64) -> Option<Coord> {
        let straddles = |a: Line, b: Line| side(b, a.start) * side(b, a.end) < 0.0;
        let ends_on = |a: Line, b: Line| is_near(b, a.start, tolerance) || is_near(b, a.end, tolerance);
        let mut pairs = self.0.intersection_candidates_with_other_tree(&self.0).map(|(a, b)| (*a, *b));
        let (a, b) = pairs.find(|&(a, b)| straddles(a, b) && straddles(b, a) && !ends_on(a, b) && !ends_on(b, a))?;
        Some(a.start + a.delta() * (side(b, a.start) / (side(b, a.start) - side(b, a.end))))
    }
}
