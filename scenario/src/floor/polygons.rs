//! Checked polygons, from WKT and GeoJSON. Errors are the end of a sentence about the file or the key.

use geo::{Area, CoordsIter, Geometry, LinesIter, MultiPolygon, Polygon, RemoveRepeatedPoints};
use mindseye_motion::{Edges, TOUCHING};
use mindseye_world::{FileError, text};
use std::path::Path;
use wkt::TryFromWkt;

pub const MAX_CORNERS: usize = 10_000;

/// A ring's closing point is no corner of its own.
pub fn count_corners(polygons: &[Polygon]) -> usize {
    polygons.iter().map(|polygon| polygon.lines_iter().count()).sum()
}

pub fn parse_wkt(text: &str, metres_per_unit: f64) -> Result<MultiPolygon, String> {
    let text = text
        .trim()
        .split_once(';')
        .filter(|(start, _)| start.to_uppercase().starts_with("SRID="))
        .map_or(text, |(_, rest)| rest);
    let mut depth = 0;
    let mut start = 0;
    let mut all = Vec::new();
    // A file may list several geometries, of which the parser would read only the first.
    for (at, letter) in text.char_indices() {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        check_nesting(depth)?;
        if letter == ')' && depth == 0 {
            all.push(&text[start..=at]);
            start = at + 1;
        }
    }
    all.extend(Some(&text[start..]).filter(|rest| !rest.trim().is_empty()));
    let parse = |part: &&str| Geometry::try_from_wkt_str(part.trim()).map_err(|error| format!("is not WKT: {error}"));
    polygons(all.iter().map(parse).collect::<Result<_, _>>()?, metres_per_unit)
}

fn check_nesting(depth: i32) -> Result<(), String> {
    if (0..16).contains(&depth) {
        Ok(())
    } else {
        Err("is not WKT: its brackets do not match, or nest too deep".into())
    }
}

fn polygons(mut geometries: Vec<Geometry>, metres_per_unit: f64) -> Result<MultiPolygon, String> {
    let mut all = Vec::new();
    while let Some(geometry) = geometries.pop() {
        match geometry {
            Geometry::Polygon(polygon) => all.push(polygon),
            Geometry::MultiPolygon(polygons) => all.extend(polygons),
            Geometry::GeometryCollection(more) => geometries.extend(more),
            other => {
                let at = other.coords_iter().next().map(|at| format!(" at ({}, {})", at.x, at.y)).unwrap_or_default();
                return Err(format!("has a point or a line{at}; a walkable area is made of polygons"));
            }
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

pub fn read_geojson(path: &Path, metres_per_unit: f64) -> Result<MultiPolygon, FileError> {
    let source = text::read(path)?;
    if let Some((offset, cause)) = mindseye_world::json::syntax_error(&source) {
        return Err(FileError::new(path, format_args!("is not GeoJSON: {cause}")).quoting(&source, offset));
    }
    let json: geojson::GeoJson =
        serde_json::from_str(&source).map_err(|error| FileError::new(path, format_args!("is not GeoJSON: {error}")))?;
    let all = geo::GeometryCollection::try_from(&json).map_err(|error| FileError::new(path, error))?;
    polygons(all.0, metres_per_unit).map_err(|cause| FileError::new(path, cause))
}
