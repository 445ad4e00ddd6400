//! Makes one area of polygons that touch or overlap.
//!
//! A union joins only edges that coincide exactly, which turned or rounded coordinates never do. So corners that lie close
//! together are first welded into one, and a corner that lies close to an edge becomes a corner of that edge too.

use super::edges::is_near;
use geo::bool_ops::FillRule;
use geo::orient::{Direction, Orient};
use geo::{BooleanOps, Coord, Line, LineString, MapCoords, MultiPolygon, Point, Polygon, Vector2DOps};
use rstar::primitives::GeomWithData;
use rstar::{AABB, RTree};
use std::collections::BTreeMap;

/// What comes this close, in metres, touches. Rounding to millimetres can part a corner from its edge by 1.4 mm.
pub const TOUCHING: f64 = 0.002;
/// A union rounds its corners by less than this, in metres.
const ROUNDING: f64 = 1e-4;

/// One area, with no edge between its parts.
pub struct Joined {
    pub polygons: MultiPolygon,
    /// The edges that one polygon runs along twice. Those with the area on both sides are walls without width.
    pub doubled: Vec<Line>,
}

pub fn join(rooms: &MultiPolygon) -> Joined {
    let mut corners = Corners::default();
    let mut rooms: Vec<Room> = rooms.orient(Direction::Default).iter().map(|room| corners.weld(room)).collect();
    for ring in rooms.iter_mut().flat_map(|room| &mut room.rings) {
        *ring = corners.split_edges(ring);
    }
    let doubled = rooms.iter().flat_map(Room::doubled_edges).map(|ends| corners.line(ends)).collect();

    let parts: Vec<Polygon> = rooms.iter().flat_map(|room| corners.fill(room)).collect();
    let mut visits = vec![0_u32; corners.places.len()];
    for corner in rooms.iter().flat_map(|room| &room.rings).flatten() {
        visits[*corner] += 1;
    }
    // A plain polygon keeps its walls in the order in which they were drawn, and so their ids.
    if let ([room], [part]) = (&rooms[..], &parts[..])
        && visits.iter().all(|visits| *visits <= 1)
        && room.rings.len() == 1 + part.interiors().len()
    {
        return Joined { polygons: Polygon::new(corners.ring(&room.rings[0]), corners.holes(room)).into(), doubled };
    }
    let union = corners.undo_rounding(&geo::unary_union(&parts));
    Joined { polygons: corners.without_joints(&union, &visits), doubled }
}

/// A polygon's shell and then its holes, as indices of corners, without closing points.
struct Room {
    rings: Vec<Vec<usize>>,
}

fn edges_of(ring: &[usize]) -> impl Iterator<Item = [usize; 2]> {
    (0..ring.len()).map(|index| [ring[index], ring[(index + 1) % ring.len()]])
}

impl Room {
    fn doubled_edges(&self) -> impl Iterator<Item = [usize; 2]> {
        let mut counts = BTreeMap::new();
        for [start, end] in self.rings.iter().flat_map(|ring| edges_of(ring)) {
            *counts.entry([start.min(end), start.max(end)]).or_insert(0) += 1;
        }
        counts.into_iter().filter(|(_, count)| *count > 1).map(|(ends, _)| ends)
    }
}

/// The corners of all rooms. No two of them touch.
#[derive(Default)]
struct Corners {
    places: Vec<Coord>,
    by_place: RTree<GeomWithData<Point, usize>>,
}

impl Corners {
    fn find(&self, place: Coord, distance: f64) -> Option<usize> {
        let (nearest, distance_squared) = self.by_place.nearest_neighbor_with_distance_2(place.into())?;
        (distance_squared <= distance * distance).then_some(nearest.data)
    }

    fn find_or_add(&mut self, place: Coord) -> usize {
        self.find(place, TOUCHING).unwrap_or_else(|| {
            self.by_place.insert(GeomWithData::new(place.into(), self.places.len()));
            self.places.push(place);
            self.places.len() - 1
        })
    }

    fn weld(&mut self, polygon: &Polygon) -> Room {
        let mut rings = Vec::new();
        for ring in [polygon.exterior()].into_iter().chain(polygon.interiors()) {
            let mut ring: Vec<usize> = ring.coords().map(|place| self.find_or_add(*place)).collect();
            ring.dedup();
            ring.pop();
            rings.push(ring);
        }
        Room { rings }
    }

    /// The ring, through every corner that touches one of its edges.
    fn split_edges(&self, ring: &[usize]) -> Vec<usize> {
        let mut split = Vec::new();
        for ends in edges_of(ring) {
            let edge = self.line(ends);
            let margin = Coord { x: TOUCHING, y: TOUCHING };
            let bounds = geo::Rect::new(edge.start, edge.end);
            let bounds = AABB::from_corners(Point(bounds.min() - margin), Point(bounds.max() + margin));
            let near = self.by_place.locate_in_envelope(bounds).map(|corner| corner.data);
            let mut touching: Vec<usize> =
                near.filter(|corner| !ends.contains(corner) && is_near(edge, self.places[*corner], TOUCHING)).collect();
            let progress = |corner: &usize| edge.delta().dot_product(self.places[*corner] - edge.start);
            touching.sort_by(|a, b| progress(a).total_cmp(&progress(b)));
            split.push(ends[0]);
            split.extend(touching);
        }
        split
    }

    fn line(&self, [start, end]: [usize; 2]) -> Line {
        Line::new(self.places[start], self.places[end])
    }

    fn ring(&self, ring: &[usize]) -> LineString {
        ring.iter().map(|corner| self.places[*corner]).collect()
    }

    fn holes(&self, room: &Room) -> Vec<LineString> {
        room.rings[1..].iter().map(|ring| self.ring(ring)).collect()
    }

    /// What lies within a room's shell and in none of its holes, whichever way those wind.
    fn fill(&self, room: &Room) -> MultiPolygon {
        let shell = Polygon::new(self.ring(&room.rings[0]), Vec::new());
        let holes: MultiPolygon = self.holes(room).into_iter().map(|hole| Polygon::new(hole, Vec::new())).collect();
        self.undo_rounding(&shell.difference_with_fill_rule(&holes, FillRule::NonZero))
    }

    fn undo_rounding(&self, area: &MultiPolygon) -> MultiPolygon {
        let exact = |place: Coord| self.find(place, ROUNDING).map_or(place, |corner| self.places[corner]);
        area.map_coords(exact).orient(Direction::Default)
    }

    /// Where two rooms met, their wall may go straight on. `visits` counts the times that rooms passed each corner.
    fn without_joints(&self, area: &MultiPolygon, visits: &[u32]) -> MultiPolygon {
        let mut visits_now = vec![0_u32; self.places.len()];
        for edge in geo::LinesIter::lines_iter(area) {
            if let Some(corner) = self.find(edge.start, 0.0) {
                visits_now[corner] += 1;
            }
        }
        let is_joint =
            |place| self.find(place, 0.0).is_some_and(|corner| visits[corner] > 1 && visits_now[corner] == 1);
        let straightened = |polygon: &Polygon| {
            let holes = polygon.interiors().iter().map(|hole| straighten(hole, is_joint)).collect();
            Polygon::new(straighten(polygon.exterior(), is_joint), holes)
        };
        area.iter().map(straightened).collect()
    }
}

/// Leaves out the joints that touch the straight line between their neighbours.
fn straighten(ring: &LineString, is_joint: impl Fn(Coord) -> bool) -> LineString {
    let count = ring.0.len().saturating_sub(1);
    let corner = |index: usize| ring[index % count];
    let is_needless = |index: usize, from: usize| {
        let shortcut = Line::new(corner(from), corner(index + 1));
        is_joint(corner(index)) && (from + 1..=index).all(|passed| is_near(shortcut, corner(passed), TOUCHING))
    };
    let Some(first) = (count..2 * count).find(|index| !is_needless(*index, index - 1)) else { return ring.clone() };
    let mut kept = vec![first];
    for index in first + 1..first + count {
        if !is_needless(index, kept[kept.len() - 1]) {
            kept.push(index);
        }
    }
    if kept.len() < 3 { ring.clone() } else { kept.into_iter().map(corner).collect() }
}
