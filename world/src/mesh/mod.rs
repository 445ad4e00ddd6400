//! Triangle meshes, each with its own bounding hierarchy.

mod gltf_file;
pub mod layout;
mod obj_file;
mod texture;

pub use texture::{Texture, Wrap};

use crate::FileError;
use glam::{DVec3, Vec2, Vec3};
use layout::{Corner, Mapping, Node};
use mindseye_types::{Invalid, check};
use std::path::Path;
use std::sync::Arc;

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

    fn validate(&self) -> Result<(), Invalid> {
        let count = self.vertices.len();
        for (index, vertex) in self.vertices.iter().enumerate() {
            check::finite("", &vertex.map(|x| x as f32))
                .or_else(|_| check::finite(&format!("vertices[{index}]"), &vertex.map(|x| x as f32)))?;
        }
        if let Some(index) = self.triangles.iter().position(|corners| corners.iter().any(|i| *i as usize >= count)) {
            let problem = format!("is {:?}, but there are only {count} vertices", self.triangles[index]);
            return Err(Invalid::new(format!("triangles[{index}]"), problem));
        }
        let per_vertex = format_args!("must have one row for each of the {count} vertices");
        check::that(self.colors.is_empty() || self.colors.len() == count, "colors", per_vertex)?;
        check::that(self.texture.is_none() || self.uvs.len() == count, "uvs", per_vertex)?;
        check::finite("uvs", self.uvs.as_flattened())
    }
}

/// Triangles made ready for rays. A world stores a mesh once, however many entities use it.
#[derive(Clone, Debug)]
pub struct Mesh {
    /// Corners are kept relative to this, so that precision holds for vertices far from their origin.
    centre: DVec3,
    nodes: Vec<Node>,
    triangles: Vec<[Corner; 3]>,
    /// One per triangle, or none if there are no textures.
    mappings: Vec<Mapping>,
    textures: Vec<Arc<Texture>>,
}

impl Mesh {
    /// The most triangles in a mesh.
    pub const MOST_TRIANGLES: usize = 1 << 24;

    /// Reads a `.gltf`, `.glb` or `.obj` file, with the textures and materials that it names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let parts = match path.extension().and_then(|name| name.to_str()).map(str::to_lowercase).as_deref() {
            Some("gltf" | "glb") => gltf_file::read(path)?,
            Some("obj") => obj_file::read(path)?,
            _ => return Err(FileError::new(path, "a mesh file must end in .gltf, .glb or .obj")),
        };
        Self::new(&parts).map_err(|error| FileError::new(path, error))
    }

    /// A terrain of `size` metres along X and Z about the origin. `heights` has a row along X for each step in Z.
    pub fn height_field(heights: &[impl AsRef<[f32]>], size: [f32; 2]) -> Result<Self, Invalid> {
        check::positive("size", &size)?;
        let (rows, columns) = (heights.len(), heights.first().map_or(0, |row| row.as_ref().len()));
        check::that(rows >= 2 && columns >= 2, "heights", "needs at least two rows of two values")?;
        let mut part = MeshPart::default();
        for (z, row) in heights.iter().map(AsRef::as_ref).enumerate() {
            let field = format!("heights[{z}]");
            let problem = format_args!("has {} values, but the first row has {columns}", row.len());
            check::that(row.len() == columns, &field, problem)?;
            check::finite(&field, row)?;
            let along =
                |index: usize, count: usize, size: f32| (index as f64 / (count - 1) as f64 - 0.5) * f64::from(size);
            for (x, height) in row.iter().enumerate() {
                part.vertices.push([along(x, columns, size[0]), f64::from(*height), along(z, rows, size[1])]);
                if x > 0 && z > 0 {
                    let (here, above) = ((z * columns + x) as u32, ((z - 1) * columns + x) as u32);
                    part.triangles.extend([[above - 1, here - 1, here], [above - 1, here, above]]);
                }
            }
        }
        Self::new(&[part])
    }

    /// A mesh from vertex and index arrays.
    pub fn new(parts: &[MeshPart]) -> Result<Self, Invalid> {
        parts.iter().try_for_each(MeshPart::validate)?;
        let count = parts.iter().map(|part| part.triangles.len()).sum();
        check::that(count > 0, "triangles", "is empty: there is nothing to see")?;
        check::between("triangles", count, 1, Self::MOST_TRIANGLES)?;
        let (least, most) = parts
            .iter()
            .flat_map(|part| part.triangles.as_flattened().iter().map(|i| DVec3::from(part.vertices[*i as usize])))
            .fold((DVec3::MAX, DVec3::MIN), |(least, most), vertex| (least.min(vertex), most.max(vertex)));
        let centre = (least + most) / 2.0;
        let textured = parts.iter().any(|part| part.texture.is_some());
        let mut mesh = Self { centre, nodes: vec![], triangles: vec![], mappings: vec![], textures: vec![] };
        for part in parts {
            let texture = part.texture.as_ref().map(|texture| (mesh.texture_index(texture), texture));
            for indices in part.triangles.iter().map(|indices| indices.map(|index| index as usize)) {
                let corners = indices.map(|index| Corner {
                    position: (DVec3::from(part.vertices[index]) - centre).as_vec3().into(),
                    color: layout::pack(part.colors.get(index).copied().unwrap_or([255; 3])),
                });
                mesh.triangles.push(corners);
                if let Some((index, texture)) = texture {
                    mesh.mappings.push(mapping(&corners, indices.map(|i| part.uvs[i]), index, texture));
                } else if textured {
                    mesh.mappings.push(Mapping::NONE);
                }
            }
        }
        mesh.build_hierarchy();
        Ok(mesh)
    }

    fn texture_index(&mut self, texture: &Arc<Texture>) -> u32 {
        let known = self.textures.iter().position(|known| Arc::ptr_eq(known, texture));
        known.unwrap_or_else(|| {
            self.textures.push(texture.clone());
            self.textures.len() - 1
        }) as u32
    }

    fn build_hierarchy(&mut self) {
        let bounds = |corners: &[Corner; 3]| obvhs::aabb::Aabb::from_points(&corners.map(|c| c.position.into()));
        let bounds: Vec<_> = self.triangles.iter().map(bounds).collect();
        let settings = obvhs::BvhBuildParams { max_prims_per_leaf: 4, ..obvhs::BvhBuildParams::medium_build() };
        let tree = obvhs::bvh2::builder::build_bvh2(&bounds, settings, &mut Default::default());
        let node = |node: &obvhs::bvh2::node::Bvh2Node| {
            let (least, most) = (node.aabb().min.into(), node.aabb().max.into());
            Node { least, first: node.first_index, most, count: node.prim_count }
        };
        self.nodes = tree.nodes.iter().map(node).collect();
        let order = || tree.primitive_indices.iter().map(|index| *index as usize);
        self.triangles = order().map(|index| self.triangles[index]).collect();
        self.mappings = order().filter_map(|index| self.mappings.get(index).copied()).collect();
    }

    /// The number of triangles.
    pub fn triangle_count(&self) -> usize {
        self.triangles.len()
    }

    /// The arrays that rays are traced through.
    #[doc(hidden)]
    pub fn layout(&self) -> layout::Arrays<'_> {
        let Self { centre, nodes, triangles, mappings, textures } = self;
        layout::Arrays { centre: *centre, nodes, triangles, mappings, textures }
    }
}

fn mapping(corners: &[Corner; 3], uvs: [[f32; 2]; 3], index: u32, texture: &Texture) -> Mapping {
    let [a, b, c] = corners.map(|corner| Vec3::from(corner.position));
    let [p, q, r] = uvs.map(Vec2::from);
    let [width, height] = texture.size();
    let texels = (q - p).perp_dot(r - p).abs() * (width * height) as f32;
    let texels_per_unit = (texels / (b - a).cross(c - a).length().max(1e-20)).sqrt().min(1e12);
    Mapping { uvs, texture: index, texels_per_unit }
}
