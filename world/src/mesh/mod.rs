//! Triangle meshes, each with its own bounding hierarchy.

pub mod clusters;
mod file;
mod gltf;
mod height_field;
mod hierarchy;
pub mod layout;
mod obj;
mod part;
mod reshaping;
mod side_file;

pub use file::{MeshFile, side_files};
pub(crate) use height_field::height_field;
pub use part::{MeshPart, transform};

use crate::error::FileError;
use crate::material::Material;
use clusters::Clusters;
use glam::{DVec3, Vec3};
use layout::{Node, Shading, Triangle, pack, pack_normal};
use mindseye_types::{Invalid, check};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

/// About what a triangle takes while the hierarchy is being built.
const BUILDING_BYTES: u64 = 330;

const WHITE: [u8; 3] = [255; 3];

/// Triangles made ready for rays. A world stores a mesh once, however many entities use it.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
pub struct Mesh {
    /// These six are those of [`layout::Arrays`].
    centre: DVec3,
    nodes: Vec<Node>,
    triangles: Vec<Triangle>,
    shadings: Vec<Shading>,
    materials: Vec<Material>,
    is_white: bool,
    /// Each triangle's vertices, which are counted through all parts.
    indices: Arc<[[u32; 3]]>,
    vertex_count: usize,
    /// The vertices of each part that came with normals. One that is flat so far needs no shadings until it bends.
    smooth_vertices: Vec<Range<usize>>,
    /// For each vertex, the first that has its place and its normal. They are found when the mesh first changes.
    welds: Option<Arc<[u32]>>,
    notes: Vec<String>,
    /// They are made when a view first needs them, so a GPU never pays for them.
    #[cfg_attr(feature = "snapshot", serde(skip))]
    clusters: OnceLock<Clusters>,
}

impl Mesh {
    /// The most triangles in a mesh.
    pub const MOST_TRIANGLES: usize = part::MAX_TRIANGLES;

    /// Reads a `.gltf`, `.glb` or `.obj` file, with the textures and materials that it names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        MeshFile::read(path.as_ref())?.build()
    }

    /// A terrain of `size` metres along X and Z about the origin. `heights` has a row along X for each step in Z.
    pub fn height_field(heights: &[impl AsRef<[f32]>], size: [f32; 2]) -> Result<Self, Invalid> {
        Self::new(&[height_field(heights, size)?])
    }

    /// A mesh from vertex and index arrays. Where two parts are flush, the smaller one is seen.
    pub fn new(parts: &[MeshPart]) -> Result<Self, Invalid> {
        parts.iter().try_for_each(MeshPart::validate)?;
        let count = parts.iter().map(|part| part.triangles.len()).sum();
        check::that(count > 0, "triangles", "is empty: there is nothing to see")?;
        check::between("triangles", count, 1, Self::MOST_TRIANGLES)?;
        mindseye_types::memory::check("triangles", count as u64 * BUILDING_BYTES)?;
        let used =
            parts.iter().flat_map(|part| part.triangles.as_flattened().iter().map(|at| part.vertices[*at as usize]));
        let mut mesh = Self { centre: centre_of(used), ..Self::default() };
        let is_shaded = parts.iter().any(needs_shadings);
        let mut indices = Vec::with_capacity(count);
        for (part, first_rank) in parts.iter().zip(first_ranks(parts)) {
            mesh.add_triangles(part, first_rank);
            if is_shaded {
                mesh.add_shadings(part);
            }
            indices.extend(part.triangles.iter().map(|triangle| triangle.map(|at| at + mesh.vertex_count as u32)));
            if !part.normals.is_empty() {
                mesh.smooth_vertices.push(mesh.vertex_count..mesh.vertex_count + part.vertices.len());
            }
            mesh.vertex_count += part.vertices.len();
        }
        mesh.is_white = mesh.triangles.iter().all(|triangle| triangle.color == pack(WHITE));

        let (nodes, order) = hierarchy::build(&mesh.triangles);
        let order = || order.iter().map(|index| *index as usize);
        mesh.nodes = nodes;
        mesh.triangles = order().map(|index| mesh.triangles[index]).collect();
        mesh.shadings = order().filter_map(|index| mesh.shadings.get(index).copied()).collect();
        mesh.indices = order().map(|index| indices[index]).collect();
        Ok(mesh)
    }

    fn add_triangles(&mut self, part: &MeshPart, first_rank: u32) {
        let is_one_sided = part.material.cull_back_faces.into();
        for (rank, triangle) in (first_rank..).zip(&part.triangles) {
            let [a, b, c] = triangle.map(|vertex| self.relative(part.vertices[vertex as usize]));
            let color = pack(part.colors.get(triangle[0] as usize).copied().unwrap_or(WHITE));
            self.triangles.push(Triangle { a, rank, b, is_one_sided, c, color });
        }
    }

    fn add_shadings(&mut self, part: &MeshPart) {
        let color = |vertex: usize| {
            let opacity = part.opacities.get(vertex).copied().unwrap_or(255);
            pack(part.colors.get(vertex).copied().unwrap_or(WHITE)) | u32::from(opacity) << 24
        };
        let normal = |vertex: usize| part.normals.get(vertex).map_or(0, |normal| pack_normal((*normal).into()));
        for vertices in part.triangles.iter().map(|triangle| triangle.map(|vertex| vertex as usize)) {
            let colors = vertices.map(color);
            self.shadings.push(Shading {
                colors,
                material: self.materials.len() as u32,
                normals: vertices.map(normal),
                blends_linearly: (part.blends_linearly && colors != [colors[0]; 3]).into(),
                uvs: vertices.map(|vertex| part.uvs.get(vertex).copied().unwrap_or_default()),
                has_uvs: part.has_uvs().into(),
                unused: 0,
            });
        }
        let texture = part.texture.clone().or_else(|| part.material.texture.clone());
        self.materials.push(Material { texture, ..part.material.clone() });
    }

    fn relative(&self, vertex: [f64; 3]) -> [f32; 3] {
        (DVec3::from(vertex) - self.centre).as_vec3().into()
    }

    /// The number of triangles.
    pub fn triangle_count(&self) -> usize {
        self.triangles.len()
    }

    /// What its file has that is not shown, in a sentence each.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

/// How the backends read a [`Mesh`].
pub trait MeshLayout {
    /// The arrays that rays are traced through.
    fn layout(&self) -> layout::Arrays<'_>;

    /// The same triangles, for rasterising.
    fn clusters(&self) -> &Clusters;
}

impl MeshLayout for Mesh {
    #[inline]
    fn layout(&self) -> layout::Arrays<'_> {
        let Self { centre, ref nodes, ref triangles, ref shadings, ref materials, is_white, .. } = *self;
        layout::Arrays { centre, nodes, triangles, shadings, materials, is_white }
    }

    #[inline]
    fn clusters(&self) -> &Clusters {
        self.clusters.get_or_init(|| Clusters::new(&self.triangles))
    }
}

/// The middle of the box around some vertices.
fn centre_of(vertices: impl Iterator<Item = [f64; 3]>) -> DVec3 {
    let grow = |(min, max): (DVec3, DVec3), vertex: [f64; 3]| (min.min(vertex.into()), max.max(vertex.into()));
    let (min, max) = vertices.fold((DVec3::MAX, DVec3::MIN), grow);
    (min + max) / 2.0
}

/// Whether anything varies over one of its triangles, or it has a material to speak of.
fn needs_shadings(part: &MeshPart) -> bool {
    let varies = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| part.colors.get(vertex as usize));
        let normals = triangle.iter().filter_map(|vertex| part.normals.get(*vertex as usize));
        let flat = || part.normal_of(*triangle).normalize_or_zero().as_vec3();
        a != b
            || a != c
            || normals.into_iter().any(|normal| Vec3::from(*normal).normalize_or_zero().distance(flat()) > 1e-3)
    };
    let is_clear = part.opacities.iter().any(|opacity| *opacity < 255);
    part.has_uvs() || is_clear || !part.material.is_plain() || part.triangles.iter().any(varies)
}

/// The rank of each part's first triangle. A poster is smaller than its wall, so the smallest part ranks first.
fn first_ranks(parts: &[MeshPart]) -> Vec<u32> {
    let area = |part: &MeshPart| part.triangles.iter().map(|triangle| part.normal_of(*triangle).length()).sum();
    let mut by_area: Vec<(usize, f64)> = parts.iter().map(area).enumerate().collect();
    by_area.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut ranks = vec![0; parts.len()];
    let mut next = 0;
    for (index, _) in by_area {
        ranks[index] = next;
        next += parts[index].triangles.len() as u32;
    }
    ranks
}
