//! A scenario's `[plan]`, from WKT, GeoJSON, a picture or JuPedSim's file.

use super::{Chart, Floor, Region, bitmap, replay};
use geo::line_intersection::{LineIntersection, line_intersection};
use geo::orient::{Direction, Orient};
use geo::{
    Area, BoundingRect, Contains, CoordsIter, Geometry, Line, MapCoords, MultiPolygon, Polygon, RemoveRepeatedPoints,
};
use glam::DVec2;
use mindseye_types::{Invalid, check};
use mindseye_world::{FileError, text};
use serde::Deserialize;
use std::path::{Path, PathBuf};
use wkt::TryFromWkt;

const MOST_CORNERS: usize = 10_000;
/// A plan that is wider than this, or narrower than that, and names no unit is taken for a mistake.
const WIDEST: f64 = 2000.0;
const NARROWEST: f64 = 0.5;
/// A plan that lies within this of its own origin keeps that as the world's.
const NEAR: f64 = 500.0;

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
enum Unit {
    M,
    Cm,
    Mm,
    Ft,
    In,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", schemars(rename = "FloorPlan"))]
pub struct Fields {
    pub file: Option<PathBuf>,
    wkt: Option<String>,
    unit: Option<Unit>,
    metres_per_pixel: Option<f64>,
    origin: Option<[f64; 2]>,
    height: Option<f32>,
}

/// Gives the polygons, or else what is wrong as the end of a sentence.
pub fn parse_wkt(text: &str) -> Result<MultiPolygon, String> {
    let text = text
        .trim()
        .split_once(';')
        .filter(|(start, _)| start.to_uppercase().starts_with("SRID="))
        .map_or(text, |(_, rest)| rest);
    let (mut depth, mut start, mut all) = (0, 0, Vec::new());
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
    if corners > MOST_CORNERS {
        return Err(format!("has {corners} corners; the limit is {MOST_CORNERS}, so simplify it"));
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

fn parse_geojson(path: &Path) -> Result<MultiPolygon, FileError> {
    let source = text::read(path)?;
    if let Some((offset, cause)) = mindseye_world::json::syntax_error(&source) {
        return Err(FileError::new(path, format_args!("is not GeoJSON: {cause}")).quoting(&source, offset));
    }
    let json: geojson::GeoJson =
        serde_json::from_str(&source).map_err(|error| FileError::new(path, format_args!("is not GeoJSON: {error}")))?;
    let all = geo::GeometryCollection::try_from(&json).map_err(|error| FileError::new(path, error))?;
    polygons(all.0).map_err(|cause| FileError::new(path, cause))
}

impl Fields {
    fn read(&self, folder: &Path) -> Result<MultiPolygon, Invalid> {
        let extension =
            self.file.as_ref().and_then(|file| file.extension()).map(|it| it.to_string_lossy().to_lowercase());
        let is_picture = matches!(extension.as_deref(), Some("png" | "jpg" | "jpeg"));
        if is_picture {
            mindseye_types::refuse_keys!(self, "a picture"; unit);
        } else {
            mindseye_types::refuse_keys!(self, "a plan that is no picture"; metres_per_pixel, origin);
        }
        let path = match (&self.file, &self.wkt) {
            (Some(file), None) => folder.join(file),
            (None, Some(wkt)) => return parse_wkt(wkt).map_err(|cause| Invalid::new("wkt", cause)),
            _ => return Err(Invalid::new("file", "or `wkt` must be given, and not both")),
        };
        let from_wkt = |wkt: String| parse_wkt(&wkt).map_err(|cause| FileError::new(&path, cause));
        let area = match extension.as_deref() {
            _ if is_picture => {
                let scale = self
                    .metres_per_pixel
                    .ok_or_else(|| Invalid::new("metres_per_pixel", "is missing; a picture needs it"))?;
                check::between("metres_per_pixel", scale, 1e-4, 10.0)?;
                let [x, y] = self.origin.unwrap_or_default();
                bitmap::trace(&path, MOST_CORNERS)
                    .map(|area| area.map_coords(|at| (x + at.x * scale, y + at.y * scale).into()))
            }
            Some("geojson" | "json") => parse_geojson(&path),
            Some("sqlite" | "db") => replay::geometry(&path).and_then(from_wkt),
            _ => text::read(&path).and_then(from_wkt),
        };
        area.map_err(|error| Invalid::new("file", format!("cannot be used: {error}")))
    }

    pub fn compile(&self, folder: &Path) -> Result<(Floor, Chart), Invalid> {
        let (area, field) = (self.read(folder)?, if self.file.is_some() { "file" } else { "wkt" });
        let bounds = area.bounding_rect().ok_or_else(|| Invalid::new(field, "has no walkable area"))?;
        let (size, width, depth) = (bounds.width().max(bounds.height()), bounds.width(), bounds.height());
        if self.unit.is_none() && self.metres_per_pixel.is_none() {
            let problem = format_args!(
                "spans {width} × {depth}, so it looks to be in millimetres; say `unit = \"mm\"`, or else `unit = \"m\"`"
            );
            check::that(size <= WIDEST, field, problem)?;
            let problem =
                format_args!("spans {width:.6} × {depth:.6}, so it looks to be in degrees; project it to metres first");
            check::that(size >= NARROWEST, field, problem)?;
        }
        let metres_per_unit = match self.unit.unwrap_or(Unit::M) {
            Unit::M => 1.0,
            Unit::Cm => 0.01,
            Unit::Mm => 0.001,
            Unit::Ft => 0.3048,
            Unit::In => 0.0254,
        };
        check::that(size * metres_per_unit <= 2e4, field, "is more than 20 km across")?;
        let middle = DVec2::from(bounds.center().x_y()) * metres_per_unit;
        let chart =
            Chart { origin: if middle.length() > NEAR { middle.round() } else { DVec2::ZERO }, metres_per_unit };
        let height = self.height.unwrap_or(3.0);
        check::positive("height", &[height])?;
        // Rooms that touch or overlap become one area, with no wall between them.
        let Region(rooms) = Region::new(&area.orient(Direction::Default), chart);
        let joined = if rooms.0.len() > 1 { geo::unary_union(&rooms).orient(Direction::Default) } else { rooms };
        Ok((Floor::new(Region(joined), height), chart))
    }
}
