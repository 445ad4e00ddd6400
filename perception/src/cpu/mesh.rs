//! Sixteen rays through a mesh's hierarchy, as one packet.

use super::hits::{Hits, Span, is_before, off_axis};
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3A;
use mindseye_shaders::lanes::{Floats, Line, Mask, Vectors, Words};
use mindseye_shaders::vision::{FLUSH, NONE, PADDING};
use mindseye_world::layout::{Arrays, Node};

const _: () = assert!(Node::COUNT_BITS == mindseye_shaders::vision::NODE_COUNT_BITS);

/// A traversal's scratch, and where its rays ended.
#[derive(Default)]
pub struct Traversal {
    stack: Vec<u32>,
    /// The rasteriser's stack: a level of the clusters' tree, and a node of it.
    pub(super) nodes: Vec<(usize, usize)>,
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
    /// The origin is taken off first, or far from the mesh's centre the edge would be rounded to where the rasteriser does not look.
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
        Vectors::splat(simd, point - self).along(normal)
    }

    #[inline(always)]
    fn side(self, _: S, rays: Vectors<S>, from: Vec3A, to: Vec3A) -> Floats<S> {
        rays.along((((from - self) + (to - self)) * 0.5).cross(to - from))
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
        rays.cross((self.to(simd, from) + self.to(simd, to)).scaled(Vec3A::splat(0.5))).along(to - from)
    }
}

/// What a ray needs of a triangle that it passes through.
pub struct Facet<S: Simd> {
    pub index: u32,
    pub rank: u32,
    pub is_one_sided: bool,
    /// Its largest component is ±1.
    pub normal: Vectors<S>,
    /// From the rays' origins to its plane, along the normal.
    pub height: Floats<S>,
}

/// The rays that pass through a triangle, by the [side](Origins::side) on which they pass each edge. They pass outside if
/// those differ in sign, and see the triangle edge on if all are 0.
#[inline(always)]
pub fn inside<S: Simd>([u, v, w]: [Floats<S>; 3]) -> Mask<S> {
    u.min(v).min(w).simd_lt(0.0) ^ u.max(v).max(w).simd_gt(0.0)
}

/// Sixteen rays in a mesh's frame, and the nearest triangle that each has hit so far.
#[derive(Clone, Copy)]
pub struct Search<S: Simd> {
    pub rays: Vectors<S>,
    /// Its limit shrinks to the depth of each hit.
    pub span: Span<S>,
    /// `NONE` for a ray that has hit nothing. The last two then mean nothing.
    rank: Words<S>,
    triangle: Words<S>,
    normal: Vectors<S>,
}

impl<S: Simd> Search<S> {
    #[inline(always)]
    pub fn new(simd: S, rays: Vectors<S>, span: Span<S>) -> Self {
        let normal = Vectors::splat(simd, Vec3A::Y);
        Self { rays, span, rank: Words::splat(simd, NONE), triangle: Words::splat(simd, 0), normal }
    }

    /// Keeps the hits of the rays that are `inside` a triangle, where they are the nearest so far.
    #[inline(always)]
    pub fn meet(&mut self, simd: S, facet: &Facet<S>, inside: Mask<S>) {
        let slope = self.rays.dot(facet.normal);
        let depth = facet.height / slope;
        let sense = if facet.is_one_sided { self.span.sense } else { 0.0 };
        let counts = inside & (slope * sense).simd_le(0.0) & depth.simd_ge(self.span.near_for(facet.rank));
        let wins = counts & is_before(depth, self.span.limit, self.rank.simd_gt(facet.rank));
        self.span.limit = wins.select(depth, self.span.limit);
        self.rank = wins.select(Words::splat(simd, facet.rank), self.rank);
        self.triangle = wins.select(Words::splat(simd, facet.index), self.triangle);
        self.normal = facet.normal.or_else(wins, self.normal);
    }

    /// Leaves the triangles in `traversal`.
    #[inline(always)]
    pub fn hits(&self, simd: S, traversal: &mut Traversal) -> Hits<S> {
        traversal.triangle.0 = self.triangle.to_array();
        let towards_rays = Floats::splat(simd, 1.0).copysign(-self.rays.dot(self.normal));
        Hits::new(simd, self.span.limit, self.rank.simd_ne(NONE), self.normal * towards_rays)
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
    let mut search = Search::new(simd, rays, *span);
    let mut next = packet.meets(simd, &mesh.nodes[0], span.limit).then_some(0);
    while let Some(node) = next.or_else(|| traversal.stack.pop()).map(|index| &mesh.nodes[index as usize]) {
        next = None;
        if node.count() == 0 {
            // Both children are tested at once, which halves the branches that cannot be guessed.
            let children = &mesh.nodes[node.first as usize..][..2];
            let meets_left = packet.meets(simd, &children[0], search.span.limit);
            let meets_right = packet.meets(simd, &children[1], search.span.limit);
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
            let sides =
                [origins.side(simd, rays, b, c), origins.side(simd, rays, c, a), origins.side(simd, rays, a, b)];
            let inside = inside(sides);
            if inside.any_true() {
                let normal = (b - a).cross(c - a);
                let normal = normal * normal.abs().max_element().recip();
                let facet = Facet {
                    index,
                    rank: triangle.rank,
                    is_one_sided: is_one_sided || triangle.is_one_sided != 0,
                    normal: Vectors::splat(simd, normal),
                    height: origins.height_of(simd, a, normal),
                };
                search.meet(simd, &facet, inside);
            }
        }
    }
    search.hits(simd, traversal)
}
