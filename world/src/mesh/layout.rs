//! A mesh as both backends read it.

use super::texture::Texture;
use bytemuck::{Pod, Zeroable};
use std::sync::Arc;

/// A colour as one word, with red in the low byte.
pub fn pack([red, green, blue]: [u8; 3]) -> u32 {
    u32::from_le_bytes([red, green, blue, 0])
}

/// A box in a mesh's hierarchy. Node 0 is the root.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    /// The lowest corner.
    pub min: [f32; 3],
    /// A leaf's first triangle, or the first of two neighbouring children, which is odd.
    pub first: u32,
    /// The highest corner.
    pub max: [f32; 3],
    /// Its [`count`](Self::count), and above that the index of its parent, by which the shaders find their way back.
    pub count_and_parent: u32,
}

impl Node {
    /// The bits that are left beside the index of any node of the largest mesh.
    pub const COUNT_BITS: u32 = (2 * super::part::MAX_TRIANGLES as u32 - 1).leading_zeros();

    /// A leaf's number of triangles; 0 for any other node.
    #[inline(always)]
    pub fn count(&self) -> u32 {
        self.count_and_parent % (1 << Self::COUNT_BITS)
    }
}

/// A corner of a triangle.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Corner {
    /// Relative to the mesh's centre.
    pub position: [f32; 3],
    /// See [`pack`].
    pub color: u32,
}

/// Where a triangle lies in its texture.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Mapping {
    /// One per corner.
    pub uvs: [[f32; 2]; 3],
    /// An index into the mesh's textures, or `u32::MAX`.
    pub texture: u32,
    /// Texels along one unit of the mesh's own space; it picks the level of detail.
    pub texels_per_unit: f32,
}

impl Mapping {
    /// For a triangle without a texture.
    pub const NONE: Self = Self { uvs: [[0.0; 2]; 3], texture: u32::MAX, texels_per_unit: 0.0 };
}

/// A mesh's arrays.
#[derive(Clone, Copy, Debug)]
pub struct Arrays<'a> {
    /// The point, in the mesh's own space, that corners and nodes are relative to.
    pub centre: glam::DVec3,
    /// The hierarchy.
    pub nodes: &'a [Node],
    /// In the order of the leaves.
    pub triangles: &'a [[Corner; 3]],
    /// One per triangle, or none.
    pub mappings: &'a [Mapping],
    /// The pictures that `mappings` name.
    pub textures: &'a [Arc<Texture>],
}
