//! Triangle meshes, each with its own bounding hierarchy.

mod gltf_file;
pub mod layout;
mod obj_file;
mod part;
mod texture;

pub use part::MeshPart;
pub use texture::{Texture, TextureLayout, Wrap};

use crate::error::FileError;
use glam::{DVec3, Vec2, Vec3};
use layout::{Corner, Mapping, Node};
use mindseye_types::{Invalid, check};
use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::builder::build_bvh2;
use obvhs::bvh2::node::Bvh2Node;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The further files that a mesh file names and that exist, relative to its folder. Any other file has none.
pub fn side_files(path: &Path) -> Vec<PathBuf> {
    let mut names = match path.extension().and_then(|name| name.to_str()).map(str::to_lowercase).as_deref() {
        Some("gltf" | "glb") => gltf_file::side_files(path),
        Some("obj") => obj_file::side_files(path),
        _ => Vec::new(),
    };
    names.retain(|name| path.with_file_name(name).is_file());
    names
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
    pub const MOST_TRIANGLES: usize = part::MAX_TRIANGLES;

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
        Self::new(&[part])
    }

    /// A mesh from vertex and index arrays.
    pub fn new(parts: &[MeshPart]) -> Result<Self, Invalid> {
        parts.iter().try_for_each(MeshPart::validate)?;
        let count = parts.iter().map(|part| part.triangles.len()).sum();
        check::that(count > 0, "triangles", "is empty: there is nothing to see")?;
        check::between("triangles", count, 1, Self::MOST_TRIANGLES)?;
        let has_textures = parts.iter().any(|part| part.texture.is_some());
        let centre = centre_of(parts);
        let mut mesh = Self { centre, nodes: vec![], triangles: vec![], mappings: vec![], textures: vec![] };
        for part in parts {
            mesh.add_part(part);
            if has_textures {
                mesh.mappings.resize(mesh.triangles.len(), Mapping::NONE);
            }
        }
        mesh.build_hierarchy();
        Ok(mesh)
    }

    /// Adds its triangles, and their mappings if it has a texture.
    fn add_part(&mut self, part: &MeshPart) {
        let texture = part.texture.as_ref().map(|texture| (self.texture_index(texture), texture));
        for triangle in &part.triangles {
            let vertices = triangle.map(|vertex| vertex as usize);
            let corners = vertices.map(|vertex| Corner {
                position: (DVec3::from(part.vertices[vertex]) - self.centre).as_vec3().into(),
                color: layout::pack(part.colors.get(vertex).copied().unwrap_or([255; 3])),
            });
            self.triangles.push(corners);
            if let Some((index, texture)) = texture {
                let uvs = vertices.map(|vertex| part.uvs[vertex]);
                let texels_per_unit = texels_per_unit(&corners, uvs, texture);
                self.mappings.push(Mapping { uvs, texture: index, texels_per_unit });
            }
        }
    }

    /// Adds the texture if it is new.
    fn texture_index(&mut self, texture: &Arc<Texture>) -> u32 {
        if let Some(index) = self.textures.iter().position(|known| Arc::ptr_eq(known, texture)) {
            return index as u32;
        }
        self.textures.push(texture.clone());
        self.textures.len() as u32 - 1
    }

    /// Builds the nodes, and puts the triangles in the order of the leaves.
    fn build_hierarchy(&mut self) {
        let bounds_of = |corners: &[Corner; 3]| Aabb::from_points(&corners.map(|corner| corner.position.into()));
        let bounds: Vec<Aabb> = self.triangles.iter().map(bounds_of).collect();
        let settings = BvhBuildParams { max_prims_per_leaf: 4, ..BvhBuildParams::medium_build() };
        let tree = build_bvh2(&bounds, settings, &mut Default::default());
        let convert = |node: &Bvh2Node| Node {
            min: node.aabb().min.into(),
            first: node.first_index,
            max: node.aabb().max.into(),
            count_and_parent: node.prim_count,
        };
        self.nodes = tree.nodes.iter().map(convert).collect();
        for (index, node) in (0_u32..).zip(&tree.nodes).filter(|(_, node)| !node.is_leaf()) {
            debug_assert!(Bvh2Node::is_left_sibling(node.first_index as usize));
            for child in &mut self.nodes[node.first_index as usize..][..2] {
                child.count_and_parent |= index << Node::COUNT_BITS;
            }
        }
        let order = || tree.primitive_indices.iter().map(|index| *index as usize);
        self.triangles = order().map(|index| self.triangles[index]).collect();
        self.mappings = order().filter_map(|index| self.mappings.get(index).copied()).collect();
    }

    /// The number of triangles.
    pub fn triangle_count(&self) -> usize {
        self.triangles.len()
    }
}

/// How the backends read a [`Mesh`].
pub trait MeshLayout {
    /// The arrays that rays are traced through.
    fn layout(&self) -> layout::Arrays<'_>;
}

impl MeshLayout for Mesh {
    #[inline]
    fn layout(&self) -> layout::Arrays<'_> {
        let Self { centre, nodes, triangles, mappings, textures } = self;
        layout::Arrays { centre: *centre, nodes, triangles, mappings, textures }
    }
}

/// The middle of the box around the vertices that triangles use.
fn centre_of(parts: &[MeshPart]) -> DVec3 {
    let mut min = DVec3::MAX;
    let mut max = DVec3::MIN;
    for part in parts {
        for &index in part.triangles.as_flattened() {
            let vertex = DVec3::from(part.vertices[index as usize]);
            min = min.min(vertex);
            max = max.max(vertex);
        }
    }
    (min + max) / 2.0
}

/// The root of the ratio of a triangle's area in its texture to that in space. The bounds keep a sliver's finite.
fn texels_per_unit(corners: &[Corner; 3], uvs: [[f32; 2]; 3], texture: &Texture) -> f32 {
    let [a, b, c] = corners.map(|corner| Vec3::from(corner.position));
    let [p, q, r] = uvs.map(Vec2::from);
    let [width, height] = texture.size();
    let area_in_texels = (q - p).perp_dot(r - p).abs() * (width * height) as f32;
    let area_in_space = (b - a).cross(c - a).length().max(1e-20);
    (area_in_texels / area_in_space).sqrt().min(1e12)
}
