//! The boxes around a mesh's triangles.

use super::clusters::around;
use super::layout::{Node, Triangle};
use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::builder::build_bvh2;
use obvhs::bvh2::node::Bvh2Node;

/// Gives the nodes, and the indices of the triangles in the order of the leaves.
pub fn build(triangles: &[Triangle]) -> (Vec<Node>, Vec<u32>) {
    let bounds_of = |triangle: &Triangle| Aabb::from_points(&[triangle.a, triangle.b, triangle.c].map(Into::into));
    let bounds: Vec<Aabb> = triangles.iter().map(bounds_of).collect();
    let settings = BvhBuildParams { max_prims_per_leaf: 4, ..BvhBuildParams::medium_build() };
    let tree = build_bvh2(&bounds, settings, &mut Default::default());
    let convert = |node: &Bvh2Node| Node {
        min: node.aabb().min.into(),
        first: node.first_index,
        max: node.aabb().max.into(),
        count_and_parent: node.prim_count,
    };
    let mut nodes: Vec<Node> = tree.nodes.iter().map(convert).collect();
    for (index, node) in (0_u32..).zip(&tree.nodes).filter(|(_, node)| !node.is_leaf()) {
        debug_assert!(Bvh2Node::is_left_sibling(node.first_index as usize));
        for child in &mut nodes[node.first_index as usize..][..2] {
            child.count_and_parent |= index << Node::COUNT_BITS;
        }
    }
    // Depth first, neighbours in the list are neighbours in space, which the clusters need.
    let mut order = Vec::with_capacity(triangles.len());
    let mut stack = vec![0];
    while let Some(node) = stack.pop().map(|index: u32| &mut nodes[index as usize]) {
        if node.count() == 0 {
            stack.extend([node.first + 1, node.first]);
        } else {
            let first = std::mem::replace(&mut node.first, order.len() as u32);
            order.extend(&tree.primitive_indices[first as usize..][..node.count() as usize]);
        }
    }
    (nodes, order)
}

/// Fits the boxes to triangles that have moved. The tree keeps its form.
pub fn refit(nodes: &mut [Node], triangles: &[Triangle]) {
    let mut parents_first = vec![0];
    let mut next = 0;
    while let Some(node) = parents_first.get(next).map(|index| nodes[*index]) {
        if node.count() == 0 {
            parents_first.extend([node.first as usize, node.first as usize + 1]);
        }
        next += 1;
    }
    for index in parents_first.into_iter().rev() {
        let first = nodes[index].first as usize;
        let [min, max] = match nodes[index].count() as usize {
            0 => around(nodes[first..][..2].iter().flat_map(|child| [child.min.into(), child.max.into()])),
            count => around(triangles[first..][..count].iter().flat_map(Triangle::corners)),
        };
        nodes[index].min = min.into();
        nodes[index].max = max.into();
    }
}
