//! A scenario's `[plan]`, from WKT, GeoJSON, a picture or JuPedSim's file.

use super::geojson::read_geojson;
use super::polygons::Drawing;
use super::wkt::parse_wkt;
use super::{bitmap, crs, jupedsim};
use crate::plan_cache::{Compiled, Key};
use crate::source::{NamedFile, Source};
use geo::{BoundingRect, MapCoords};
use glam::DVec2;
use mindseye_motion::{FloorPlan, PlanTransform, Region, TOUCHING};
use mindseye_types::{Invalid, check};
use mindseye_world::{FileError, text};
use serde::Deserialize;
use std::path::PathBuf;
use std::sync::Arc;

/// A plan that is wider than this, or narrower than that, and names no unit is taken for a mistake.
const WIDEST: f64 = 2000.0;
const NARROWEST: f64 = 0.5;
/// A plan that lies within this of its own origin keeps that as the world's.
const NEAR: f64 = 500.0;

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
enum Unit {
    M,
    Cm,
    Mm,
    Ft,
    In,
}

#[derive(Debug, Deserialize)]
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
    fn metres_per_unit(&self) -> f64 {
        match self.unit.unwrap_or(Unit::M) {
            Unit::M => 1.0,
            Unit::Cm => 0.01,
            Unit::Mm => 0.001,
            Unit::Ft => 0.3048,
            Unit::In => 0.0254,
        }
    }

    fn read(&self, source: &Source) -> Result<Drawing, Invalid> {
        let extension =
            self.file.as_ref().and_then(|file| file.extension()).map(|name| name.to_string_lossy().to_lowercase());
        let is_picture = matches!(extension.as_deref(), Some("png" | "jpg" | "jpeg"));
        if is_picture {
            mindseye_types::refuse_keys!(self, "a picture"; unit);
        } else {
            mindseye_types::refuse_keys!(self, "a plan that is no picture"; metres_per_pixel, origin);
        }
        let unit = self.metres_per_unit();
        let path = match (&self.file, &self.wkt) {
            (Some(file), None) => source.locate(file),
            (None, Some(wkt)) => return parse_wkt(wkt, unit).map_err(|fault| Invalid::new("wkt", fault.cause)),
            _ => return Err(Invalid::new("file", "or `wkt` must be given, and not both")),
        };
        let from_wkt = |wkt: String| {
            parse_wkt(&wkt, unit).map_err(|fault| match fault.offset {
                Some(offset) => FileError::new(&path, fault.cause).quoting(&wkt, offset),
                None => FileError::new(&path, fault.cause),
            })
        };
        let area = match extension.as_deref() {
            _ if is_picture => {
                let scale = self
                    .metres_per_pixel
                    .ok_or_else(|| Invalid::new("metres_per_pixel", "is missing; a picture needs it"))?;
                check::between("metres_per_pixel", scale, 1e-4, 10.0)?;
                let [x, y] = self.origin.unwrap_or_default();
                bitmap::trace(&path, x.hypot(y).min(NEAR) / scale)
                    .map(|area| area.map_coords(|at| (x + at.x * scale, y + at.y * scale).into()))
                    .map(|area| Drawing { area, systems: Vec::new() })
            }
            Some("geojson" | "json") => read_geojson(&path, unit),
            Some("sqlite" | "db") => {
                check::that(
                    unit == 1.0 || source.is_resumed,
                    "unit",
                    "does not apply to JuPedSim's files, which are in metres",
                )?;
                jupedsim::geometry(&path).and_then(from_wkt)
            }
            _ => text::read(&path).and_then(from_wkt),
        };
        area.map_err(|error| Invalid::new("file", format!("cannot be used: {error}")))
    }

    /// A plan that this source has compiled before is shared.
    pub fn compile(&self, source: &Source) -> Compiled {
        let file = self.file.as_ref().and_then(|name| NamedFile::read(name, source.locate(name)).ok());
        let key = Key { fields: format!("{self:?}"), checksum: file.map(|file| file.checksum()) };
        source.floor_plans.get_or_compile(key, || self.compile_anew(source))
    }

    fn compile_anew(&self, source: &Source) -> Compiled {
        let Drawing { area, systems } = self.read(source)?;
        let field = if self.file.is_some() { "file" } else { "wkt" };
        let unit = self.unit.map(|_| self.metres_per_unit());
        if let Some(fault) = systems.iter().find_map(|name| crs::fault(name, unit)).filter(|_| !source.is_resumed) {
            let name = self.file.as_ref().map(|file| format!("names {}, which ", file.display()));
            return Err(Invalid::new(field, name.unwrap_or_default() + &fault));
        }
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
        let metres_per_unit = self.metres_per_unit();
        check::that(size * metres_per_unit <= 2e4, field, "is more than 20 km across")?;
        let middle = DVec2::from(bounds.center().x_y()) * metres_per_unit;
        let transform = PlanTransform {
            origin: if middle.length() > NEAR { middle.round() } else { DVec2::ZERO },
            metres_per_unit,
        };
        let height = self.height.unwrap_or(3.0);
        check::positive("height", &[height])?;
        let rooms = Region::new(&area, transform);
        // A picture is traced as one area, and its pixels may be smaller than what counts as touching.
        let area = if self.metres_per_pixel.is_some() { rooms } else { rooms.joined() };
        check::that(!area.is_empty(), field, format_args!("has no walkable area that is wider than {TOUCHING} m"))?;
        Ok((Arc::new(FloorPlan::new(area, height)), transform))
    }
}
