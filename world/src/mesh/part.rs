//! What a mesh is made from.

use crate::material::Material;
use crate::texture::Texture;
use glam::{DMat3, DMat4, DVec3, Vec3};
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
    /// Three indices into `vertices` each, anticlockwise as seen from the front. Both sides are seen, unless the material
    /// says otherwise.
    pub triangles: Vec<[u32; 3]>,
    /// One per vertex, or none for white.
    pub colors: Vec<[u8; 3]>,
    /// One per vertex, or none for opaque. They multiply the material's.
    pub opacities: Vec<u8>,
    /// Whether the colours blend over a triangle as amounts of light, as in glTF, and not as the numbers that they are.
    pub blends_linearly: bool,
    /// One per vertex, at any length, or none for flat triangles.
    pub normals: Vec<[f32; 3]>,
    /// One per vertex where there is a texture. (0, 0) is its top left corner.
    pub uvs: Vec<[f32; 2]>,
    /// A picture that multiplies the colours, in place of the material's.
    pub texture: Option<Arc<Texture>>,
    /// How it takes light.
    pub material: Material,
}

impl MeshPart {
    /// White triangles.
    pub fn new(vertices: &[[impl Into<f64> + Copy; 3]], triangles: &[[u32; 3]]) -> Self {
        let vertices = vertices.iter().map(|vertex| vertex.map(Into::into)).collect();
        Self { vertices, triangles: triangles.into(), ..Self::default() }
    }

    /// Gives each vertex the mean normal of the triangles that share it, by their areas.
    pub fn smooth(mut self) -> Result<Self, Invalid> {
        self.validate()?;
        let mut sums = vec![DVec3::ZERO; self.vertices.len()];
        for triangle in &self.triangles {
            let normal = self.normal_of(*triangle);
            triangle.iter().for_each(|vertex| sums[*vertex as usize] += normal);
        }
        self.normals = sums.iter().map(|sum| sum.normalize_or_zero().as_vec3().into()).collect();
        Ok(self)
    }

    /// Its length is twice the triangle's area.
    pub(super) fn normal_of(&self, triangle: [u32; 3]) -> DVec3 {
        let [a, b, c] = triangle.map(|vertex| DVec3::from(self.vertices[vertex as usize]));
        (b - a).cross(c - a)
    }

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        let count = self.vertices.len();
        check_vertices(&self.vertices)?;
        let is_out_of_range = |corners: &[u32; 3]| corners.iter().any(|corner| *corner as usize >= count);
        if let Some(index) = self.triangles.iter().position(is_out_of_range) {
            let problem = format!("is {:?}, but there are only {count} vertices", self.triangles[index]);
            return Err(Invalid::new(format!("triangles[{index}]"), problem));
        }
        let per_vertex = format_args!("must have one row for each of the {count} vertices");
        let lengths = [self.colors.len(), self.opacities.len(), self.normals.len()];
        for (field, length) in ["colors", "opacities", "normals"].into_iter().zip(lengths) {
            check::that(length == 0 || length == count, field, per_vertex)?;
        }
        check::that(self.texture.is_none() || self.has_uvs(), "uvs", per_vertex)?;
        check::finite("uvs", self.uvs.as_flattened())?;
        check::finite("normals", self.normals.as_flattened())?;
        self.material.validate().map_err(|error| error.within("material"))
    }

    pub(super) fn has_uvs(&self) -> bool {
        self.uvs.len() == self.vertices.len()
    }
}

pub(super) fn check_vertices(vertices: &[[f64; 3]]) -> Result<(), Invalid> {
    let rounded = |vertex: &[f64; 3]| vertex.map(|coordinate| coordinate as f32);
    match vertices.iter().position(|vertex| !check::are_finite(&rounded(vertex))) {
        Some(index) => check::finite(&format!("vertices[{index}]"), &rounded(&vertices[index])),
        None => Ok(()),
    }
}

/// Moves a part's vertices and turns its normals. The fronts of its triangles stay their fronts, even in a mirror.
pub fn transform(part: &mut MeshPart, placement: DMat4) {
    for vertex in &mut part.vertices {
        *vertex = (placement * DVec3::from(*vertex).extend(1.0)).truncate().into();
    }
    for normal in &mut part.normals {
        *normal = turned_normal(placement, *normal);
    }
    if DMat3::from_mat4(placement).determinant() < 0.0 {
        part.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
}

/// By the matrix of cofactors, which exists even where the inverse does not.
pub(super) fn turned_normal(placement: DMat4, normal: [f32; 3]) -> [f32; 3] {
    let linear = DMat3::from_mat4(placement);
    let DMat3 { x_axis, y_axis, z_axis } = linear;
    let cofactors = DMat3::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis));
    (cofactors * Vec3::from(normal).as_dvec3() * linear.determinant().signum()).normalize_or_zero().as_vec3().into()
}
