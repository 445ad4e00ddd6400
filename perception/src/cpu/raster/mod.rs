//! A mesh through a pinhole, triangle by triangle.
//!
//! Rays that share an origin and pass through a lattice of pixels need not each walk the hierarchy. Boxes and triangles are
//! projected sixteen at a time, and most lie between the rays. The projection only rules out: whether a ray hits a triangle
//! is decided by the test that the walk uses, so both find the same.

mod project;
mod window;

pub use window::Window;

use super::hits::Span;
use super::intersect::Placed;
use super::mesh::{self, Facet, Search, Traversal};
use super::view::View;
use crate::lens::{Optics, Projection};
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3A;
use mindseye_shaders::lanes::{Floats, LANES, Mask, Vectors, Words, set_bits};
use mindseye_shaders::vision::{MESH, ONE_SIDED, Record};
use mindseye_world::MeshLayout;
use mindseye_world::clusters::{Cluster, Points, WIDTH};
use project::{Projector, load};

const _: () = assert!(WIDTH == LANES);

/// Whether a record can be rasterised.
#[inline(always)]
pub fn suits(optics: &Optics, record: &Record) -> bool {
    record.shape == MESH && optics.projection == Projection::Perspective && optics.table.is_none()
}

/// Does for the `wanted` blocks of a window what [`mesh::intersect`] does for one. Their spans' sense is 1.
#[simd]
pub fn draw<S: Simd>(
    simd: S,
    view: &View<'_>,
    placed: &Placed<'_>,
    window: Window,
    wanted: Mask<S>,
    searches: &mut [Search<S>; LANES],
    traversal: &mut Traversal,
) {
    let projector = Projector::new(simd, view.optics, placed, window, wanted, searches);
    let mesh = &view.scene.meshes[placed.record.detail as usize];
    let tree = mesh.clusters();
    let sidedness = if placed.record.flags & ONE_SIDED != 0 { Cluster::ONE_SIDED } else { 0 };
    let stack = &mut traversal.nodes;
    stack.push((tree.levels.len() - 1, 0));
    while let Some((height, node)) = stack.pop() {
        let level = &tree.levels[height];
        let may_show = projector.boxes(simd, &level.nodes[node]).to_bitmask();
        for child in set_bits(may_show & lanes_below(level.child_count - node * WIDTH)) {
            let child = node * WIDTH + child;
            if height > 0 {
                stack.push((height - 1, child));
                continue;
            }
            let cluster = &tree.clusters[child];
            let ranks = Words::load_array_ref(simd, &cluster.ranks) | sidedness;
            let (blocks, nearest) = projector.triangles(simd, &cluster.corners, ranks.simd_ge(Cluster::ONE_SIDED));
            let may_show = blocks.simd_ne(0).to_bitmask() & lanes_below(mesh.triangle_count() - child * WIDTH);
            if may_show == 0 {
                continue;
            }
            let planes = Planes::new(simd, placed.origin, &cluster.corners);
            for lane in set_bits(may_show) {
                let facet = Facet {
                    index: (child * WIDTH + lane) as u32,
                    rank: ranks[lane] & !Cluster::ONE_SIDED,
                    is_one_sided: ranks[lane] >= Cluster::ONE_SIDED,
                    normal: planes.normal.splat_lane(simd, lane),
                    height: Floats::splat(simd, planes.height[lane]),
                };
                for block in set_bits(u64::from(blocks[lane]) & projector.block_far.simd_ge(nearest[lane]).to_bitmask())
                {
                    let search = &mut searches[block];
                    search.meet(simd, &facet, planes.inside(simd, lane, search.rays));
                }
            }
        }
    }
}

/// The planes of sixteen triangles, and those through one origin and their edges, just as the walk finds them.
struct Planes<S: Simd> {
    edges: [Vectors<S>; 3],
    normal: Vectors<S>,
    height: Floats<S>,
}

impl<S: Simd> Planes<S> {
    #[inline(always)]
    fn new(simd: S, origin: Vec3A, corners: &[Points; 3]) -> Self {
        let origin = Vectors::splat(simd, origin);
        let [a, b, c] = [load(simd, &corners[0]), load(simd, &corners[1]), load(simd, &corners[2])];
        let mut edges = [a; 3];
        for (edge, (from, to)) in edges.iter_mut().zip([(b, c), (c, a), (a, b)]) {
            *edge = ((from - origin) + (to - origin)).scaled(Vec3A::splat(0.5)).cross(to - from);
        }
        let normal = (b - a).cross(c - a);
        let normal = normal * normal.x.abs().max(normal.y.abs()).max(normal.z.abs()).recip();
        Self { edges, normal, height: (a - origin).dot(normal) }
    }

    /// The rays that pass through one lane's triangle.
    #[inline(always)]
    fn inside(&self, simd: S, lane: usize, rays: Vectors<S>) -> Mask<S> {
        let [u, v, w] = &self.edges;
        mesh::inside([
            rays.dot(u.splat_lane(simd, lane)),
            rays.dot(v.splat_lane(simd, lane)),
            rays.dot(w.splat_lane(simd, lane)),
        ])
    }
}

/// A bit for each of the first lanes.
#[inline(always)]
fn lanes_below(count: usize) -> u64 {
    (1 << count.min(LANES)) - 1
}

/// Scratch for the blocks of a window.
#[inline(always)]
pub fn idle_searches<S: Simd>(simd: S) -> [Search<S>; LANES] {
    [Search::new(simd, Vectors::splat(simd, Vec3A::ZERO), Span::new(simd, 0.0, Floats::splat(simd, -1.0))); LANES]
}
