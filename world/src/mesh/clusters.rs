//! A mesh's triangles in clusters of sixteen, under a tree with sixteen children to a node. The CPU path rasterises these.
//!
//! Both are implicit: cluster n has the triangles from 16n on, and a level's node n has the children from 16n on.

use super::layout::Triangle;
use glam::Vec3;

/// The triangles of a cluster, and the children of a node.
pub const WIDTH: usize = 16;

/// Sixteen points, with a cache line for each axis.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct Points(pub [[f32; WIDTH]; 3]);

impl Points {
    /// Lanes that are left over repeat the last item.
    fn of<T>(items: &[T], point: impl Fn(&T) -> Vec3) -> Self {
        let points: [Vec3; WIDTH] = std::array::from_fn(|lane| point(&items[lane.min(items.len() - 1)]));
        Self([0, 1, 2].map(|axis| points.map(|point| point[axis])))
    }
}

/// Sixteen triangles.
#[derive(Clone, Copy, Debug)]
pub struct Cluster {
    /// The first, second and third corner of each.
    pub corners: [Points; 3],
    /// Each one's [`Triangle::rank`], and above that a bit that is set if it is one-sided.
    pub ranks: [u32; WIDTH],
}

impl Cluster {
    /// That bit.
    pub const ONE_SIDED: u32 = 1 << 31;

    fn new(triangles: &[Triangle]) -> Self {
        let rank = |triangle: &Triangle| triangle.rank | (triangle.is_one_sided * Self::ONE_SIDED);
        Self {
            corners: [0, 1, 2].map(|corner| Points::of(triangles, |triangle| triangle.corners()[corner])),
            ranks: std::array::from_fn(|lane| triangles.get(lane).map_or(0, rank)),
        }
    }
}

/// The boxes around a node's children.
#[derive(Clone, Copy, Debug)]
pub struct Boxes {
    /// Their middles.
    pub centres: Points,
    /// Half of their sizes.
    pub half_extents: Points,
}

/// One level of the tree.
#[derive(Clone, Debug)]
pub struct Level {
    /// Its nodes.
    pub nodes: Vec<Boxes>,
    /// The children of them all.
    pub child_count: usize,
}

/// The clusters and their tree.
#[derive(Clone, Debug)]
pub struct Clusters {
    /// In the order of the triangles.
    pub clusters: Vec<Cluster>,
    /// From the level whose children are clusters, up to the root.
    pub levels: Vec<Level>,
}

impl Clusters {
    /// Neighbours in the list should be neighbours in space.
    pub(super) fn new(triangles: &[Triangle]) -> Self {
        let bounds_of = |cluster: &[Triangle]| around(cluster.iter().flat_map(Triangle::corners));
        let mut bounds: Vec<[Vec3; 2]> = triangles.chunks(WIDTH).map(bounds_of).collect();
        let mut levels = Vec::new();
        while levels.is_empty() || bounds.len() > 1 {
            let boxes_of = |children: &[[Vec3; 2]]| Boxes {
                centres: Points::of(children, |[min, max]| (min + max) * 0.5),
                half_extents: Points::of(children, |[min, max]| (max - min) * 0.5),
            };
            levels.push(Level { nodes: bounds.chunks(WIDTH).map(boxes_of).collect(), child_count: bounds.len() });
            bounds = bounds.chunks(WIDTH).map(|children| around(children.as_flattened().iter().copied())).collect();
        }
        Self { clusters: triangles.chunks(WIDTH).map(Cluster::new).collect(), levels }
    }
}

/// The lowest and the highest corner of the box around some points.
pub(super) fn around(points: impl Iterator<Item = Vec3>) -> [Vec3; 2] {
    points.fold([Vec3::MAX, Vec3::MIN], |[min, max], point| [min.min(point), max.max(point)])
}
