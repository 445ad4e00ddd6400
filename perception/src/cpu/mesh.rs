//! Sixteen rays through a mesh's hierarchy, as one packet.

use super::hits::{HUGE, Hits, Span, is_before, off_axis};
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3A;
use mindseye_shaders::lanes::{Floats, Line, Vectors, Words};
use mindseye_shaders::vision::{FLUSH, NONE, PADDING};
use mindseye_world::layout::{Arrays, Node};

const _: () = assert!(Node::COUNT_BITS == mindseye_shaders::vision::NODE_COUNT_BITS);

/// A traversal's scratch, and where its rays ended.
#[derive(Default)]
pub struct Traversal {
    stack: Vec<u32>,
    /// It is meaningful only for the rays that hit.
    pub triangle: Line<u32>,
}

/// Where sixteen rays start. From one point, most of the work on a triangle is done once for them all.
pub trait Origins<S: Simd>: Copy {
    fn by_lane(self, simd: S) -> Vectors<S>;

    fn first(self) -> Vec3A;

    /// The way from there to a point.
    fn to(self, simd: S, point: Vec3A) -> Vectors<S>;

    /// How far a point lies from there along a normal.
    fn height_of(self, simd: S, point: Vec3A, normal: Vec3A) -> Floats<S>;

    /// Which side of an edge the rays pass. Swapping its ends negates that exactly, so neighbours leave no gap.
    fn side(self, simd: S, rays: Vectors<S>, from: Vec3A, to: Vec3A) -> Floats<S>;
}

impl<S: Simd> Origins<S> for Vec3A {
    #[inline(always)]
    fn by_lane(self, simd: S) -> Vectors<S> {
        Vectors::splat(simd, self)
    }

    #[inline(always)]
    fn first(self) -> Vec3A {
        self
    }

    #[inline(always)]
    fn to(self, simd: S, point: Vec3A) -> Vectors<S> {
        Vectors::splat(simd, point - self)
    }

    #[inline(always)]
    fn height_of(self, simd: S, point: Vec3A, normal: Vec3A) -> Floats<S> {
        Floats::splat(simd, normal.dot(point - self))
    }

    #[inline(always)]
    fn side(self, _: S, rays: Vectors<S>, from: Vec3A, to: Vec3A) -> Floats<S> {
        rays.along(((from + to) * 0.5 - self).cross(to - from))
    }
}

impl<S: Simd> Origins<S> for Vectors<S> {
    #[inline(always)]
    fn by_lane(self, _: S) -> Self {
        self
    }

    #[inline(always)]
    fn first(self) -> Vec3A {
        self.lane(0).into()
    }

    #[inline(always)]
    fn to(self, simd: S, point: Vec3A) -> Self {
        Self::splat(simd, point) - self
    }

    #[inline(always)]
    fn height_of(self, simd: S, point: Vec3A, normal: Vec3A) -> Floats<S> {
        self.to(simd, point).along(normal)
    }

    #[inline(always)]
    fn side(self, simd: S, rays: Self, from: Vec3A, to: Vec3A) -> Floats<S> {
        rays.cross(self.to(simd, (from + to) * 0.5)).along(to - from)
    }
}

struct Packet<S: Simd, O> {
    origins: O,
    reciprocal: Vectors<S>,
    near: Floats<S>,
}

impl<S: Simd, O: Origins<S>> Packet<S, O> {
    #[inline(always)]
    fn meets(&self, simd: S, node: &Node, limit: Floats<S>) -> bool {
        // The depths at which the rays cross the planes through its two corners.
        let a = self.origins.to(simd, node.min.into()).times(self.reciprocal);
        let b = self.origins.to(simd, node.max.into()).times(self.reciprocal);
        let entry = a.x.min(b.x).max(a.y.min(b.y)).max(a.z.min(b.z).max(self.near));
        let exit = a.x.max(b.x).min(a.y.max(b.y)).min(a.z.max(b.z).min(limit));
        // The slack keeps rounding from opening cracks between flat neighbours, and lets what is flush through.
        entry.simd_le(exit * (1.0 + PADDING)).any_true()
    }

    #[inline(always)]
    fn distance_to(&self, node: &Node) -> f32 {
        ((Vec3A::from(node.min) + Vec3A::from(node.max)) * 0.5 - self.origins.first()).length_squared()
    }
}

/// With `is_one_sided`, every triangle is, whatever it says itself.
#[simd]
pub fn intersect<S: Simd, O: Origins<S>>(
    simd: S,
    mesh: &Arrays<'_>,
    is_one_sided: bool,
    origins: O,
    rays: Vectors<S>,
    span: &Span<S>,
    traversal: &mut Traversal,
) -> Hits<S> {
    let x = off_axis(simd, rays.x).recip();
    let y = off_axis(simd, rays.y).recip();
    let z = off_axis(simd, rays.z).recip();
    let packet = Packet { origins, reciprocal: Vectors { x, y, z }, near: span.near * (1.0 - 2.0 * FLUSH) };
    let mut hits = Hits { depth: Floats::splat(simd, HUGE), normal: Vectors::splat(simd, Vec3A::Y) };
    let mut limit = span.limit;
    let mut rank = Words::splat(simd, NONE);
    let mut next = packet.meets(simd, &mesh.nodes[0], limit).then_some(0);
    while let Some(node) = next.or_else(|| traversal.stack.pop()).map(|index| &mesh.nodes[index as usize]) {
        next = None;
        if node.count() == 0 {
            // Both children are tested at once, which halves the branches that cannot be guessed.
            let children = &mesh.nodes[node.first as usize..][..2];
            let meets_left = packet.meets(simd, &children[0], limit);
            let meets_right = packet.meets(simd, &children[1], limit);
            if meets_left & meets_right {
                let nearer = u32::from(packet.distance_to(&children[1]) < packet.distance_to(&children[0]));
                traversal.stack.push(node.first + 1 - nearer);
                next = Some(node.first + nearer);
            } else {
                next = (meets_left | meets_right).then_some(node.first + u32::from(meets_right));
            }
            continue;
        }
        for index in node.first..node.first + node.count() {
            let triangle = &mesh.triangles[index as usize];
            let [a, b, c] = triangle.corners().map(Vec3A::from);
            let u = origins.side(simd, rays, b, c);
            let v = origins.side(simd, rays, c, a);
            let w = origins.side(simd, rays, a, b);
            // The rays pass outside if those differ in sign, and see the triangle edge on if all are 0.
            let inside = u.min(v).min(w).simd_lt(0.0) ^ u.max(v).max(w).simd_gt(0.0);
            if !inside.any_true() {
                continue;
            }
            let normal = (b - a).cross(c - a);
            let slope = rays.along(normal);
            let depth = origins.height_of(simd, a, normal) / slope;
            let sense = if is_one_sided || triangle.is_one_sided != 0 { span.sense } else { 0.0 };
            let counts = inside & (slope * sense).simd_le(0.0) & depth.simd_ge(span.near_for(triangle.rank));
            let wins = counts & is_before(depth, limit, rank.simd_gt(triangle.rank));
            if wins.any_true() {
                hits.depth = wins.select(depth, hits.depth);
                limit = wins.select(depth, limit);
                rank = wins.select(Words::splat(simd, triangle.rank), rank);
                let towards_rays = Floats::splat(simd, normal.abs().max_element().recip()).copysign(-slope);
                hits.normal = (Vectors::splat(simd, normal) * towards_rays).or_else(wins, hits.normal);
                traversal.triangle.0 = wins.select(Words::splat(simd, index), traversal.triangle.load(simd)).to_array();
            }
        }
    }
    hits
}
