//! The walkable area of a picture: what is light.

use geo::{CoordsIter, MultiPolygon, Polygon, Rect, Simplify};
use mindseye_world::FileError;
use std::path::Path;

/// Stairs of pixels within this of a straight line become that line. A wall one pixel thick stays a wall.
const TOLERANCE: f64 = 0.75;
const MAX_RUNS: usize = 200_000;

/// In pixels from the bottom left corner.
pub fn trace(path: &Path, max_corners: usize) -> Result<MultiPolygon, FileError> {
    let picture = mindseye_world::picture::read(path)?;
    let too_detailed =
        || FileError::new(path, "has too much detail for a plan; leave only the walls, without text or hatching");
    let mut runs: Vec<Polygon> = Vec::new();
    for (row, y) in picture.rows().zip((0..picture.height()).rev().map(f64::from)) {
        let is_light: Vec<bool> = row.map(|pixel| pixel.0.map(u32::from).iter().sum::<u32>() > 382).collect();
        let mut x = 0.0;
        for run in is_light.chunk_by(|a, b| a == b) {
            if run[0] {
                runs.push(Rect::new((x, y), (x + run.len() as f64, y + 1.0)).to_polygon());
            }
            x += run.len() as f64;
        }
        if runs.len() > MAX_RUNS {
            return Err(too_detailed());
        }
    }
    let simplify = |ring: &geo::LineString| {
        let simple = Polygon::new(ring.clone(), Vec::new()).simplify(TOLERANCE).into_inner().0;
        let area = |ring: &geo::LineString| geo::Area::unsigned_area(&Polygon::new(ring.clone(), Vec::new()));
        if (area(&simple) - area(ring)).abs() < 0.1 * area(ring) { simple } else { ring.clone() }
    };
    let simple = |polygon: Polygon| {
        Polygon::new(simplify(polygon.exterior()), polygon.interiors().iter().map(simplify).collect())
    };
    let area: MultiPolygon = geo::unary_union(&runs).into_iter().map(simple).collect();
    if area.coords_count() > max_corners { Err(too_detailed()) } else { Ok(area) }
}
