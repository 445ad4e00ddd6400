//! Terrain from a table of heights.

use super::part::MeshPart;
use mindseye_types::{Invalid, check};

/// See [`Mesh::height_field`](super::Mesh::height_field).
pub fn height_field(heights: &[impl AsRef<[f32]>], size: [f32; 2]) -> Result<MeshPart, Invalid> {
    check::positive("size", &size)?;
    let rows = heights.len();
    let columns = heights.first().map_or(0, |row| row.as_ref().len());
    check::that(rows >= 2 && columns >= 2, "heights", "needs at least two rows of two values")?;
    let along = |index: usize, count: usize, size: f32| (index as f64 / (count - 1) as f64 - 0.5) * f64::from(size);
    let mut part = MeshPart::default();
    for (z, row) in heights.iter().map(AsRef::as_ref).enumerate() {
        let field = format!("heights[{z}]");
        let problem = format_args!("has {} values, but the first row has {columns}", row.len());
        check::that(row.len() == columns, &field, problem)?;
        check::finite(&field, row)?;
        for (x, height) in row.iter().enumerate() {
            part.vertices.push([along(x, columns, size[0]), f64::from(*height), along(z, rows, size[1])]);
            if x > 0 && z > 0 {
                let here = (z * columns + x) as u32;
                let above = here - columns as u32;
                part.triangles.extend([[above - 1, here - 1, here], [above - 1, here, above]]);
            }
        }
    }
    Ok(part)
}
