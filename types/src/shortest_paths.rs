//! Dijkstra's algorithm, for routes through floor plans and round remembered obstacles.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A graph whose edges have lengths that are not negative, and are the same both ways.
pub trait Graph {
    /// The nodes that an edge may join to `node`, each with that edge's length.
    fn neighbours(&self, node: usize) -> impl Iterator<Item = (usize, f32)>;

    /// Whether an edge can be used. It is asked only of edges that would shorten a path, so it may be slow.
    fn is_open(&self, _from: usize, _to: usize) -> bool {
        true
    }
}

/// The shortest path from each node to one destination.
#[derive(Clone, Debug)]
pub struct ShortestPaths {
    /// By node; infinite where there is no path.
    pub lengths: Vec<f32>,
    /// By node: the next one on its path. A node that goes straight to the destination has itself.
    pub next: Vec<u32>,
}

impl ShortestPaths {
    /// `direct` has each node's own distance to the destination, or infinity. The search ends early once it has settled `until`.
    pub fn new(graph: &impl Graph, direct: Vec<f32>, until: Option<usize>) -> Self {
        let mut paths = Self { next: (0..direct.len() as u32).collect(), lengths: direct };
        // The bits of a float that is not negative have its order.
        let entry = |node: usize, length: f32| Reverse((length.to_bits(), node));
        let starts = paths.lengths.iter().enumerate().filter(|(_, length)| length.is_finite());
        let mut frontier: BinaryHeap<_> = starts.map(|(node, length)| entry(node, *length)).collect();
        while let Some(Reverse((bits, node))) = frontier.pop() {
            if Some(node) == until {
                break;
            }
            let length = f32::from_bits(bits);
            if length > paths.lengths[node] {
                continue;
            }
            for (neighbour, edge) in graph.neighbours(node) {
                if length + edge < paths.lengths[neighbour] && graph.is_open(node, neighbour) {
                    paths.lengths[neighbour] = length + edge;
                    paths.next[neighbour] = node as u32;
                    frontier.push(entry(neighbour, length + edge));
                }
            }
        }
        paths
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Purpose, Stream};

    struct Matrix(Vec<Vec<f32>>);

    impl Graph for Matrix {
        fn neighbours(&self, node: usize) -> impl Iterator<Item = (usize, f32)> {
            self.0[node].iter().copied().enumerate()
        }
    }

    #[test]
    fn agrees_with_bellman_and_ford() {
        const NODES: usize = 12;
        for seed in 0..50 {
            let edge = |a: usize, b: usize| {
                let mut random = Stream::new(seed, a.min(b) as u64, a.max(b) as u64, Purpose::Spawn);
                if random.unit() < 0.25 { random.below(9) as f32 } else { f32::INFINITY }
            };
            let graph = Matrix((0..NODES).map(|a| (0..NODES).map(|b| edge(a, b)).collect()).collect());
            let mut expected = vec![f32::INFINITY; NODES];
            expected[0] = 0.0;
            let paths = ShortestPaths::new(&graph, expected.clone(), None);
            for step in 0..NODES.pow(3) {
                let from = step % NODES;
                let to = step / NODES % NODES;
                expected[to] = expected[to].min(expected[from] + edge(from, to));
            }
            assert_eq!(paths.lengths, expected);
            for node in (1..NODES).filter(|node| expected[*node].is_finite()) {
                let next = paths.next[node] as usize;
                assert_eq!(expected[node], expected[next] + edge(node, next));
            }
        }
    }
}
