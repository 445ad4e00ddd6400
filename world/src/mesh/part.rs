//! What a mesh is made from.

use super::texture::Texture;
use mindseye_types::{Invalid, check};
use std::sync::Arc;

/// The most triangles in a mesh.
pub const MAX_TRIANGLES: usize = 1 << 24;

/// Triangles that share one material.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MeshPart {
    /// In double precision, so that a mesh in map coordinates keeps its shape.
    pub vertices: Vec<[f64; 3]>,
    /// Three indices into `vertices` each. Both sides are seen, so their order does not matter.
    pub triangles: Vec<[u32; 3]>,
    /// One per vertex, or none for white.
    pub colors: Vec<[u8; 3]>,
    /// One per vertex where there is a texture. (0, 0) is its top left corner.
    pub uvs: Vec<[f32; 2]>,
    /// A picture that multiplies the colours.
    pub texture: Option<Arc<Texture>>,
}

impl MeshPart {
    /// White triangles.
    pub fn new(vertices: &[[impl Into<f64> + Copy; 3]], triangles: &[[u32; 3]]) -> Self {
        let vertices = vertices.iter().map(|vertex| vertex.map(Into::into)).collect();
        Self { vertices, triangles: triangles.into(), ..Self::default() }
    }

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        let count = self.vertices.len();
        for (index, vertex) in self.vertices.iter().enumerate() {
            let vertex = vertex.map(|coordinate| coordinate as f32);
            // The field's name is built only for a vertex that fails.
            if check::finite("", &vertex).is_err() {
                return check::finite(&format!("vertices[{index}]"), &vertex);
            }
        }
        let is_out_of_range = |corners: &[u32; 3]| corners.iter().any(|corner| *corner as usize >= count);
        if let Some(index) = self.triangles.iter().position(is_out_of_range) {
            let problem = format!("is {:?}, but there are only {count} vertices", self.triangles[index]);
            return Err(Invalid::new(format!("triangles[{index}]"), problem));
        }
        let per_vertex = format_args!("must have one row for each of the {count} vertices");
        check::that(self.colors.is_empty() || self.colors.len() == count, "colors", per_vertex)?;
        check::that(self.texture.is_none() || self.uvs.len() == count, "uvs", per_vertex)?;
        check::finite("uvs", self.uvs.as_flattened())
    }
}
