//! From OBJ's polygons, whose corners index three lists, to parts.

use crate::mesh::part::MeshPart;
use glam::DVec3;
use rustc_hash::FxHashMap;

/// Indices from 0.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Corner {
    pub vertex: usize,
    pub uv: Option<usize>,
    pub normal: Option<usize>,
}

pub struct Face {
    pub corners: Vec<Corner>,
    /// 0 for none.
    pub smoothing_group: u32,
    /// Where it stands in its file.
    pub offset: usize,
}

#[derive(Default)]
pub struct Lists {
    pub vertices: Vec<DVec3>,
    /// One per vertex.
    pub colors: Vec<[f64; 3]>,
    /// From the top left.
    pub uvs: Vec<[f32; 2]>,
    pub normals: Vec<DVec3>,
}

impl Lists {
    /// The list that a corner's index lies beyond, if any.
    pub fn overrun(&self, corner: &Corner) -> Option<(&'static str, usize, usize)> {
        let uses = [
            ("v", Some(corner.vertex), self.vertices.len()),
            ("vt", corner.uv, self.uvs.len()),
            ("vn", corner.normal, self.normals.len()),
        ];
        uses.into_iter().find_map(|(list, index, length)| Some((list, index.filter(|it| *it >= length)?, length)))
    }

    /// Newell's, whose length is twice the area.
    fn normal_of(&self, face: &Face) -> DVec3 {
        let first = self.vertices[face.corners[0].vertex];
        let arm = |corner: &Corner| self.vertices[corner.vertex] - first;
        face.corners.array_windows().map(|[from, to]| arm(from).cross(arm(to))).sum()
    }

    /// The normal of each vertex in each smoothing group.
    pub fn smooth_normals<'a>(&self, faces: impl Iterator<Item = &'a Face>) -> FxHashMap<(usize, u32), DVec3> {
        let mut sums = FxHashMap::default();
        for face in faces.filter(|face| face.smoothing_group != 0) {
            let normal = self.normal_of(face);
            for corner in &face.corners {
                *sums.entry((corner.vertex, face.smoothing_group)).or_default() += normal;
            }
        }
        sums
    }

    /// Three indices into its corners each. A convex face is a fan, and any other is cut by its ears.
    fn triangulate(&self, face: &Face, normal: DVec3) -> Vec<[usize; 3]> {
        let count = face.corners.len();
        let place = |index: usize| self.vertices[face.corners[index % count].vertex];
        let turn = |[a, b, c]: [usize; 3]| (place(b) - place(a)).cross(place(c) - place(b)).dot(normal);
        let is_convex = count == 3 || (0..count).all(|index| turn([index, index + 1, index + 2]) >= 0.0);
        let Some(unit) = normal.try_normalize().filter(|_| !is_convex) else {
            return (2..count).map(|last| [0, last - 1, last]).collect();
        };
        let (across, along) = unit.any_orthonormal_pair();
        let flat = (0..count).map(|index| [across, along].map(|axis| axis.dot(place(index) - place(0))));
        let mut indices: Vec<usize> = Vec::new();
        earcut::Earcut::new().earcut(flat, &[], &mut indices);
        let facing_front = |&[a, b, c]: &[usize; 3]| if turn([a, b, c]) < 0.0 { [a, c, b] } else { [a, b, c] };
        indices.as_chunks().0.iter().map(facing_front).collect()
    }

    /// `tint` multiplies the vertices' colours.
    pub fn part(&self, faces: &[Face], tint: [f64; 3], smooth_normals: &FxHashMap<(usize, u32), DVec3>) -> MeshPart {
        let corners = || faces.iter().flat_map(|face| &face.corners);
        let has_uvs = corners().any(|corner| corner.uv.is_some());
        let has_normals = corners().any(|it| it.normal.is_some()) || faces.iter().any(|face| face.smoothing_group != 0);
        let mut part = MeshPart::default();
        let mut known = FxHashMap::default();
        for face in faces {
            let flat = self.normal_of(face);
            let mut vertex_of = |corner: Corner| {
                let smooth = || smooth_normals.get(&(corner.vertex, face.smoothing_group));
                let normal = corner.normal.map(|index| &self.normals[index]).or_else(smooth).unwrap_or(&flat);
                let normal = has_normals.then(|| normal.normalize_or_zero().as_vec3().to_array());
                *known.entry((corner.vertex, corner.uv, normal.map(|it| it.map(f32::to_bits)))).or_insert_with(|| {
                    let color = self.colors[corner.vertex];
                    part.vertices.push(self.vertices[corner.vertex].into());
                    part.colors.push([0, 1, 2].map(|channel| (color[channel] * tint[channel] * 255.0).round() as u8));
                    part.uvs.extend(has_uvs.then(|| corner.uv.map_or([0.0, 1.0], |index| self.uvs[index])));
                    part.normals.extend(normal);
                    part.vertices.len() as u32 - 1
                })
            };
            let vertices: Vec<u32> = face.corners.iter().map(|corner| vertex_of(*corner)).collect();
            part.triangles.extend(self.triangulate(face, flat).iter().map(|triangle| triangle.map(|at| vertices[at])));
        }
        part
    }
}
