//! A mesh as both backends read it.

use crate::material::Material;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// A colour as one word, with red in the low byte.
pub fn pack([red, green, blue]: [u8; 3]) -> u32 {
    u32::from_le_bytes([red, green, blue, 0])
}

/// A box in a mesh's hierarchy. Node 0 is the root.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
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

/// What tracing needs of a triangle. Its corners are relative to the mesh's centre.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Triangle {
    /// The first corner.
    pub a: [f32; 3],
    /// Of triangles that are flush, the one of the lowest rank is seen.
    pub rank: u32,
    /// The second corner.
    pub b: [f32; 3],
    /// 1 if it is not seen from behind, and else 0.
    pub is_one_sided: u32,
    /// The third corner.
    pub c: [f32; 3],
    /// See [`pack`]. Where the mesh has [`Shading`]s, their colours count instead.
    pub color: u32,
}

impl Triangle {
    /// Its three corners.
    #[inline(always)]
    pub fn corners(&self) -> [Vec3; 3] {
        [self.a.into(), self.b.into(), self.c.into()]
    }
}

/// What varies over a triangle, corner by corner.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Shading {
    /// See [`pack`]. The high byte is the opacity.
    pub colors: [u32; 3],
    /// An index into the mesh's materials.
    pub material: u32,
    /// See [`pack_normal`]. They are 0 on a flat triangle.
    pub normals: [u32; 3],
    /// 1 if its colours blend as amounts of light, and 0 if they blend as they are.
    pub blends_linearly: u32,
    /// Where it lies in a texture.
    pub uvs: [[f32; 2]; 3],
    /// 0 if it has no `uvs`, and else 1.
    pub has_uvs: u32,
    /// It fills the record up to a cache line.
    pub unused: u32,
}

/// A direction in ten bits an axis, each of which counts from −1 at 1 to 1 at 1,023.
pub fn pack_normal(normal: Vec3) -> u32 {
    let steps = (normal.normalize_or_zero() * 511.0 + 512.5).as_uvec3();
    steps.x | steps.y << 10 | steps.z << 20
}

/// The reverse of [`pack_normal`], at any length.
pub fn unpack_normal(word: u32) -> Vec3 {
    (glam::UVec3::new(word, word >> 10, word >> 20) & 1023).as_vec3() - 512.0
}

/// A mesh's arrays.
#[derive(Clone, Copy, Debug)]
pub struct Arrays<'a> {
    /// The point, in the mesh's own space, that corners and nodes are relative to.
    pub centre: glam::DVec3,
    /// The hierarchy.
    pub nodes: &'a [Node],
    /// In the order of the leaves.
    pub triangles: &'a [Triangle],
    /// One per triangle; or none if each is flat, of one colour, and of the default material.
    pub shadings: &'a [Shading],
    /// Those that `shadings` name.
    pub materials: &'a [Material],
    /// Whether all triangles are white.
    pub is_white: bool,
}
