//! Meshes that change: skins, cloth and soft bodies.

use super::layout::{Shading, Triangle, pack_normal};
use super::part::check_vertices;
use super::{Mesh, centre_of, hierarchy};
use crate::material::Material;
use bytemuck::Zeroable;
use glam::Vec3;
use mindseye_types::{Invalid, check};
use rustc_hash::FxHashMap;
use std::sync::Arc;

impl Mesh {
    /// The number of vertices, over all its parts.
    pub fn vertex_count(&self) -> usize {
        self.vertex_count
    }

    /// Moves every vertex. They are in the order of the parts, and so are `normals`. Those may be empty: smooth parts then get
    /// theirs from the new shape.
    ///
    /// The hierarchy is refitted and not rebuilt, which is quick. Rays get slower if neighbours move far apart.
    pub fn set_vertices(&mut self, vertices: &[[f64; 3]], normals: &[[f32; 3]]) -> Result<(), Invalid> {
        let problem = format_args!("must have one row for each of the mesh's {} vertices", self.vertex_count);
        check::that(vertices.len() == self.vertex_count, "vertices", problem)?;
        check::that(normals.is_empty() || normals.len() == self.vertex_count, "normals", problem)?;
        check_vertices(vertices)?;
        check::finite("normals", normals.as_flattened())?;
        if self.shadings.is_empty() && !(self.smooth_vertices.is_empty() && normals.is_empty()) {
            self.add_flat_shadings();
        }
        let welds = self.welds.take().unwrap_or_else(|| self.find_welds());

        self.centre = centre_of(self.indices.as_flattened().iter().map(|vertex| vertices[*vertex as usize]));
        for (index, corners) in self.indices.iter().enumerate() {
            let [a, b, c] = corners.map(|vertex| self.relative(vertices[vertex as usize]));
            self.triangles[index] = Triangle { a, b, c, ..self.triangles[index] };
        }
        hierarchy::refit(&mut self.nodes, &self.triangles);
        self.clusters.take();

        let packed: Vec<u32> = match normals {
            [] => self.smooth_normals(&welds),
            given => given.iter().map(|normal| pack_normal((*normal).into())).collect(),
        };
        for (shading, corners) in self.shadings.iter_mut().zip(&*self.indices) {
            if shading.normals[0] != 0 || !normals.is_empty() {
                shading.normals = corners.map(|vertex| packed[vertex as usize]);
            }
        }
        self.welds = Some(welds);
        Ok(())
    }

    /// Shadings that show it as it is, with normals on its smooth parts.
    fn add_flat_shadings(&mut self) {
        let shading = |(triangle, [vertex, ..]): (&Triangle, &[u32; 3])| {
            let [a, b, c] = triangle.corners();
            let part = self.smooth_vertices.partition_point(|vertices| vertices.end <= *vertex as usize);
            let is_smooth = self.smooth_vertices.get(part).is_some_and(|vertices| vertices.start <= *vertex as usize);
            let normal = if is_smooth { pack_normal((b - a).cross(c - a)) } else { 0 };
            Shading { colors: [triangle.color | 0xff << 24; 3], normals: [normal; 3], ..Shading::zeroed() }
        };
        self.shadings = self.triangles.iter().zip(&*self.indices).map(shading).collect();
        self.materials = vec![Material::default()];
    }

    /// A seam in a texture doubles vertices, and must not become a crease.
    fn find_welds(&self) -> Arc<[u32]> {
        let mut welds: Vec<u32> = (0..self.vertex_count as u32).collect();
        let mut firsts = FxHashMap::default();
        for ((triangle, shading), corners) in self.triangles.iter().zip(&self.shadings).zip(&*self.indices) {
            for ((place, normal), vertex) in triangle.corners().into_iter().zip(shading.normals).zip(corners) {
                let key = (place.to_array().map(f32::to_bits), normal);
                welds[*vertex as usize] = *firsts.entry(key).or_insert(*vertex);
            }
        }
        welds.into()
    }

    fn smooth_normals(&self, welds: &[u32]) -> Vec<u32> {
        let mut sums = vec![Vec3::ZERO; self.vertex_count];
        for (triangle, corners) in self.triangles.iter().zip(&*self.indices) {
            let [a, b, c] = triangle.corners();
            for vertex in corners {
                sums[welds[*vertex as usize] as usize] += (b - a).cross(c - a);
            }
        }
        welds.iter().map(|weld| pack_normal(sums[*weld as usize])).collect()
    }
}
