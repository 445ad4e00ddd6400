//! Sixteen rays through a mesh's hierarchy, as one packet.

use super::hits::{HUGE, Hits, off_axis};
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use glam::{Mat3A, Vec2, Vec3A};
use mindseye_shaders::lanes::{Floats, Line, Vectors, Words, rgb};
use mindseye_world::TextureLayout;
use mindseye_world::layout::{Arrays, Node};

const _: () = assert!(Node::COUNT_BITS == mindseye_shaders::vision::NODE_COUNT_BITS);

/// A traversal's scratch, and where its rays ended.
#[derive(Default)]
pub struct Traversal {
    stack: Vec<u32>,
    triangle: Line<u32>,
    /// Of the second and third corners.
    weights: [Line<f32>; 2],
}

struct Packet<S: Simd> {
    origin: Vec3A,
    reciprocal: Vectors<S>,
    near: f32,
}

impl<S: Simd> Packet<S> {
    #[inline(always)]
    fn meets(&self, node: &Node, limit: Floats<S>) -> bool {
        let min = Vec3A::from(node.min) - self.origin;
        let max = Vec3A::from(node.max) - self.origin;
        // The depths at which the rays cross the planes through its two corners.
        let Vectors { x, y, z } = self.reciprocal;
        let a = Vectors { x: x * min.x, y: y * min.y, z: z * min.z };
        let b = Vectors { x: x * max.x, y: y * max.y, z: z * max.z };
        let entry = a.x.min(b.x).max(a.y.min(b.y)).max(a.z.min(b.z).max(self.near));
        let exit = a.x.max(b.x).min(a.y.max(b.y)).min(a.z.max(b.z).min(limit));
        // The slack keeps rounding from opening cracks between flat neighbours.
        entry.simd_le(exit * 1.00001).any_true()
    }

    #[inline(always)]
    fn distance_to(&self, node: &Node) -> f32 {
        ((Vec3A::from(node.min) + Vec3A::from(node.max)) * 0.5 - self.origin).length_squared()
    }
}

#[simd]
pub fn intersect<S: Simd>(
    simd: S,
    mesh: &Arrays<'_>,
    origin: Vec3A,
    rays: Vectors<S>,
    near: f32,
    mut limit: Floats<S>,
    traversal: &mut Traversal,
) -> Hits<S> {
    let x = off_axis(simd, rays.x).recip();
    let y = off_axis(simd, rays.y).recip();
    let z = off_axis(simd, rays.z).recip();
    let packet = Packet { origin, reciprocal: Vectors { x, y, z }, near };
    let mut hits = Hits { depth: Floats::splat(simd, HUGE), normal: Vectors::splat(simd, Vec3A::Y) };
    traversal.stack.push(0);
    while let Some(node) = traversal.stack.pop().map(|index| &mesh.nodes[index as usize]) {
        if !packet.meets(node, limit) {
            continue;
        }
        if node.count() == 0 {
            let [left, right] = [0, 1].map(|child| packet.distance_to(&mesh.nodes[node.first as usize + child]));
            // The nearer child goes on top.
            traversal.stack.extend([node.first + u32::from(right >= left), node.first + u32::from(right < left)]);
        }
        for index in node.first..node.first + node.count() {
            let [a, b, c] = mesh.triangles[index as usize].map(|corner| Vec3A::from(corner.position));
            // Swapping an edge's ends negates its plane exactly, so neighbours leave no gap.
            let [u, v, w] = [(b, c), (c, a), (a, b)].map(|(from, to)| ((from + to) * 0.5 - origin).cross(to - from));
            let u = rays.along(u);
            let v = rays.along(v);
            let w = rays.along(w);
            let inside = u.min(v).min(w).simd_ge(0.0) | u.max(v).max(w).simd_le(0.0);
            if !inside.any_true() {
                continue;
            }
            let normal = (b - a).cross(c - a);
            let total = u + v + w;
            let offset = normal.dot(a - origin);
            let depth = Floats::splat(simd, offset) / rays.along(normal);
            let nearer = depth.simd_le(limit) & depth.simd_lt(hits.depth);
            let wins = inside & total.simd_ne(0.0) & depth.simd_ge(near) & nearer;
            if wins.any_true() {
                hits.depth = wins.select(depth, hits.depth);
                limit = limit.min(hits.depth);
                let facing = (normal * -offset.signum() / normal.abs().max_element()).normalize();
                hits.normal = Vectors::splat(simd, facing).or_else(wins, hits.normal);
                traversal.triangle.0 = wins.select(Words::splat(simd, index), traversal.triangle.load(simd)).to_array();
                for (weight, side) in traversal.weights.iter_mut().zip([v, w]) {
                    weight.0 = wins.select(side / total, weight.load(simd)).to_array();
                }
            }
        }
    }
    hits
}

impl Traversal {
    /// The mesh's own colour, from 0 to 1, where one ray ended. `footprint` is a pixel's width there, in its units.
    pub fn color(&self, mesh: &Arrays<'_>, lane: usize, footprint: f32) -> Vec3A {
        let triangle = self.triangle.0[lane] as usize;
        let [second, third] = self.weights.each_ref().map(|weight| weight.0[lane]);
        let weights = Vec3A::new(1.0 - second - third, second, third);
        let unit = |color: u32| rgb(color) / 255.0;
        let [a, b, c] = mesh.triangles[triangle].map(|corner| unit(corner.color));
        let color = Mat3A::from_cols(a, b, c) * weights;
        let Some(mapping) = mesh.mappings.get(triangle) else { return color };
        let Some(texture) = mesh.textures.get(mapping.texture as usize) else { return color };
        let [a, b, c] = mapping.uvs.map(Vec2::from);
        let uv = a * weights.x + b * weights.y + c * weights.z;
        color * unit(texture.sample(uv.into(), footprint * mapping.texels_per_unit))
    }
}
