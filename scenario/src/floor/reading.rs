//! A scenario's `[plan]`, from WKT, GeoJSON, a picture or JuPedSim's file.

use super::polygons::{MAX_CORNERS, parse_wkt, read_geojson};
use super::{bitmap, jupedsim};
use crate::source::Source;
use geo::{BoundingRect, MapCoords, MultiPolygon};
use glam::DVec2;
use mindseye_motion::{FloorPlan, PlanTransform, Region};
use mindseye_types::{Invalid, check};
use mindseye_world::{FileError, text};
use serde::Deserialize;
use std::path::PathBuf;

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

impl Fields {
    fn read(&self, source: &Source) -> Result<MultiPolygon, Invalid> {
        let extension =
            self.file.as_ref().and_then(|file| file.extension()).map(|it| it.to_string_lossy().to_lowercase());
        let is_picture = matches!(extension.as_deref(), Some("png" | "jpg" | "jpeg"));
        if is_picture {
            mindseye_types::refuse_keys!(self, "a picture"; unit);
        } else {
            mindseye_types::refuse_keys!(self, "a plan that is no picture"; metres_per_pixel, origin);
        }
        let path = match (&self.file, &self.wkt) {
            (Some(file), None) => source.locate(file),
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
                bitmap::trace(&path, MAX_CORNERS)
                    .map(|area| area.map_coords(|at| (x + at.x * scale, y + at.y * scale).into()))
            }
            Some("geojson" | "json") => read_geojson(&path),
            Some("sqlite" | "db") => jupedsim::geometry(&path).and_then(from_wkt),
            _ => text::read(&path).and_then(from_wkt),
        };
        area.map_err(|error| Invalid::new("file", format!("cannot be used: {error}")))
    }

    pub fn compile(&self, source: &Source) -> Result<(FloorPlan, PlanTransform), Invalid> {
        let area = self.read(source)?;
        let field = if self.file.is_some() { "file" } else { "wkt" };
        let bounds = area.bounding_rect().ok_or_else(|| Invalid::new(field, "has no walkable area"))?;
        let width = bounds.width();
        let depth = bounds.height();
        let size = width.max(depth);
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
        let transform = PlanTransform {
            origin: if middle.length() > NEAR { middle.round() } else { DVec2::ZERO },
            metres_per_unit,
        };
        let height = self.height.unwrap_or(3.0);
        check::positive("height", &[height])?;
        Ok((FloorPlan::new(Region::new(&area, transform), height), transform))
    }
}
