//! Checks on the polygons of a plan. Errors are the end of a sentence about the file or the key.

use geo::{Area, Coord, CoordsIter, Geometry, LinesIter, MultiPolygon, Polygon, RemoveRepeatedPoints};
use mindseye_motion::{Edges, TOUCHING};

pub const MAX_CORNERS: usize = 10_000;

/// A ring's closing point is no corner of its own.
pub fn count_corners(polygons: &[Polygon]) -> usize {
    polygons.iter().map(|polygon| polygon.lines_iter().count()).sum()
}

/// What a file of geometries holds.
pub struct Drawing {
    pub area: MultiPolygon,
    /// The coordinate reference systems that it names.
    pub systems: Vec<String>,
}

pub fn not_an_area(at: Option<Coord>) -> String {
    let at = at.map(|at| format!(" at ({}, {})", at.x, at.y)).unwrap_or_default();
    format!("has a point or a line{at}; a walkable area is made of polygons")
}

pub fn checked(mut geometries: Vec<Geometry>, metres_per_unit: f64) -> Result<MultiPolygon, String> {
    let mut all = Vec::new();
    while let Some(geometry) = geometries.pop() {
        match geometry {
            Geometry::Polygon(polygon) => all.push(polygon),
            Geometry::MultiPolygon(polygons) => all.extend(polygons),
            Geometry::GeometryCollection(more) => geometries.extend(more),
            other => return Err(not_an_area(other.coords_iter().next())),
        }
    }
    let corners = count_corners(&all);
    if corners > MAX_CORNERS {
        return Err(format!("has {corners} corners; the limit is {MAX_CORNERS}, so simplify it"));
    }
    all.iter()
        .map(|polygon| polygon.remove_repeated_points())
        .map(|polygon| check_polygon(&polygon, TOUCHING / metres_per_unit).map(|()| polygon))
        .collect()
}

/// What comes within `tolerance` of an edge only touches it.
fn check_polygon(polygon: &Polygon, tolerance: f64) -> Result<(), String> {
    if let Some(at) = polygon.coords_iter().find(|at| !(at.x.abs() < 1e12 && at.y.abs() < 1e12)) {
        return Err(format!("has the corner ({}, {}), which is no place", at.x, at.y));
    }
    if let Some(at) = polygon.lines_iter().collect::<Edges>().crossing(tolerance) {
        return Err(format!("has a polygon that crosses itself at ({:.3}, {:.3})", at.x, at.y));
    }
    let shell = polygon.exterior();
    if let Some(at) = shell.0.first()
        && Polygon::new(shell.clone(), Vec::new()).unsigned_area() == 0.0
    {
        return Err(format!("has a polygon at ({}, {}) that has no area, or crosses itself at a corner", at.x, at.y));
    }
    let shell: Edges = shell.lines().collect();
    for hole in polygon.interiors() {
        let mut points = hole.lines().flat_map(|edge| [edge.start, (edge.start + edge.end) / 2.0]);
        if let Some(at) = points.find(|at| !shell.enclose(*at) && !shell.come_within(*at, tolerance)) {
            return Err(format!("has a hole at ({}, {}) that lies outside its polygon", at.x, at.y));
        }
    }
    Ok(())
}
