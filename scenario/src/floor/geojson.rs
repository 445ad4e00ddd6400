//! Floor plans in GeoJSON.

use super::polygons::{self, Drawing};
use mindseye_world::{FileError, text};
use serde_json::Value;
use std::path::Path;

pub fn read_geojson(path: &Path, metres_per_unit: f64) -> Result<Drawing, FileError> {
    let source = text::read(path)?;
    let refusal = |cause: &dyn std::fmt::Display| FileError::new(path, format_args!("is not GeoJSON: {cause}"));
    if let Some((offset, cause)) = mindseye_world::json::syntax_error(&source) {
        return Err(refusal(&cause).quoting(&source, offset));
    }
    let tree: Value = serde_json::from_str(&source).map_err(|error| refusal(&error))?;
    let mut systems = Vec::new();
    survey(&tree, &mut systems)
        .map_err(|position| refusal(&format_args!("the position {position} needs an x and a y")))?;
    let json: geojson::GeoJson = serde_json::from_str(&source).map_err(|error| refusal(&error))?;
    let all = geo::GeometryCollection::try_from(&json).map_err(|error| FileError::new(path, error))?;
    let area = polygons::checked(all.0, metres_per_unit).map_err(|cause| FileError::new(path, cause))?;
    Ok(Drawing { area, systems })
}

/// Gathers the names of all `crs`. Gives the first position that is too short, at which the conversion would panic.
fn survey<'a>(object: &'a Value, systems: &mut Vec<String>) -> Result<(), &'a Value> {
    let crs = &object["crs"]["properties"];
    let name = ["name", "code", "href"].iter().find_map(|key| crs.get(key));
    systems.extend(name.map(|name| name.as_str().map_or_else(|| name.to_string(), Into::into)));
    let depth = match object["type"].as_str() {
        Some("Point") => Some(0),
        Some("MultiPoint" | "LineString") => Some(1),
        Some("Polygon" | "MultiLineString") => Some(2),
        Some("MultiPolygon") => Some(3),
        _ => None,
    };
    if let Some(position) = depth.and_then(|depth| short_position(&object["coordinates"], depth)) {
        return Err(position);
    }
    let lists = ["features", "geometries"].into_iter().filter_map(|key| object[key].as_array());
    lists.flatten().chain(object.get("geometry")).try_for_each(|member| survey(member, systems))
}

/// Positions lie `depth` lists deep in `coordinates`.
fn short_position(coordinates: &Value, depth: u32) -> Option<&Value> {
    let items = coordinates.as_array()?;
    match depth {
        0 => (items.len() < 2).then_some(coordinates),
        _ => items.iter().find_map(|item| short_position(item, depth - 1)),
    }
}
