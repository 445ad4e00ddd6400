//! Checked polygons, from WKT and GeoJSON. Errors are the end of a sentence about the file or the key.

use geo::line_intersection::{LineIntersection, line_intersection};
use geo::{Area, Contains, CoordsIter, Geometry, Line, MultiPolygon, Polygon, RemoveRepeatedPoints};
use mindseye_world::{FileError, text};
use std::path::Path;
use wkt::TryFromWkt;

pub const MAX_CORNERS: usize = 10_000;

pub fn parse_wkt(text: &str) -> Result<MultiPolygon, String> {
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
    polygons(all.iter().map(parse).collect::<Result<_, _>>()?)
}

fn check_nesting(depth: i32) -> Result<(), String> {
    if (0..16).contains(&depth) {
        Ok(())
    } else {
        Err("is not WKT: its brackets do not match, or nest too deep".into())
    }
}

fn polygons(mut geometries: Vec<Geometry>) -> Result<MultiPolygon, String> {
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
    let corners: usize = all.iter().map(CoordsIter::coords_count).sum();
    if corners > MAX_CORNERS {
        return Err(format!("has {corners} corners; the limit is {MAX_CORNERS}, so simplify it"));
    }
    all.iter()
        .map(|polygon| polygon.remove_repeated_points())
        .map(|polygon| check_polygon(&polygon).map(|()| polygon))
        .collect()
}

fn check_polygon(polygon: &Polygon) -> Result<(), String> {
    if let Some(at) = polygon.coords_iter().find(|at| !(at.x.abs() < 1e12 && at.y.abs() < 1e12)) {
        return Err(format!("has the corner ({}, {}), which is no place", at.x, at.y));
    }
    let edges: Vec<Line> =
        [polygon.exterior()].into_iter().chain(polygon.interiors()).flat_map(|ring| ring.lines()).collect();
    for (index, edge) in edges.iter().enumerate() {
        for other in &edges[..index] {
            if let Some(LineIntersection::SinglePoint { intersection: at, is_proper: true }) =
                line_intersection(*edge, *other)
            {
                return Err(format!("has a polygon that crosses itself at ({:.3}, {:.3})", at.x, at.y));
            }
        }
    }
    let shell = Polygon::new(polygon.exterior().clone(), Vec::new());
    let is_astray =
        |hole: &&geo::LineString| !hole.0.is_empty() && !shell.contains(&Polygon::new((*hole).clone(), Vec::new()));
    match (polygon.interiors().iter().find(is_astray), polygon.exterior().0.first()) {
        (_, Some(at)) if shell.unsigned_area() == 0.0 => {
            Err(format!("has a polygon at ({}, {}) that has no area, or crosses itself at a corner", at.x, at.y))
        }
        (Some(hole), _) => {
            Err(format!("has a hole at ({}, {}) that lies outside its polygon", hole.0[0].x, hole.0[0].y))
        }
        _ => Ok(()),
    }
}

pub fn read_geojson(path: &Path) -> Result<MultiPolygon, FileError> {
    let source = text::read(path)?;
    if let Some((offset, cause)) = mindseye_world::json::syntax_error(&source) {
        return Err(FileError::new(path, format_args!("is not GeoJSON: {cause}")).quoting(&source, offset));
    }
    let json: geojson::GeoJson =
        serde_json::from_str(&source).map_err(|error| FileError::new(path, format_args!("is not GeoJSON: {error}")))?;
    let all = geo::GeometryCollection::try_from(&json).map_err(|error| FileError::new(path, error))?;
    polygons(all.0).map_err(|cause| FileError::new(path, cause))
}
