//! The shortest ways through a plan for bodies of one size: a visibility graph over the corners that stick out.

use super::plan::{FloorPlan, nearest_on};
use super::region::flip;
use glam::Vec2;
use mindseye_types::{Graph, ShortestPaths};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::{Arc, PoisonError, RwLock};

/// NavGraph turn this much further from a corner than the body is wide…
const MARGIN: f32 = 0.08;
/// …and are open if they keep this share of its radius clear, so that one who has been jostled still sees the way.
const CLEARANCE: f32 = 0.9;
/// The distances of this many nodes are kept, over all destinations.
const MAX_CACHED: usize = 1 << 22;

struct Node {
    place: Vec2,
    /// The directions of the two walls that meet at its corner.
    walls: [Vec2; 2],
}

/// The length of the way from each node to one destination.
struct Field {
    end: Vec2,
    lengths: Vec<f32>,
}

/// Routes through a floor plan for bodies of one radius.
pub struct NavGraph {
    floor: Arc<FloorPlan>,
    radius: f32,
    nodes: Vec<Node>,
    /// The nodes that each node sees.
    links: Vec<Vec<u32>>,
    /// By the bits of the destination. A field follows from those alone, so the cache cannot change a run.
    fields: RwLock<FxHashMap<[u32; 2], Arc<Field>>>,
}

fn crosses([a, b]: [Vec2; 2], [c, d]: [Vec2; 2]) -> bool {
    let straddles =
        |from: Vec2, to: Vec2, p: Vec2, q: Vec2| (to - from).perp_dot(p - from) * (to - from).perp_dot(q - from) < 0.0;
    straddles(a, b, c, d) && straddles(c, d, a, b)
}

impl Graph for NavGraph {
    fn neighbours(&self, node: usize) -> impl Iterator<Item = (usize, f32)> {
        let others = self.links[node].iter().map(|other| *other as usize);
        others.map(move |other| (other, self.nodes[node].place.distance(self.nodes[other].place)))
    }
}

impl NavGraph {
    /// Links the corners of a plan.
    pub fn new(floor: Arc<FloorPlan>, radius: f32) -> Self {
        let mut nodes = Vec::new();
        let offset = radius + MARGIN;
        for ring in floor.area.rings().filter(|ring| ring.len() > 2) {
            for (index, corner) in ring.iter().enumerate() {
                let walls =
                    [ring.len() - 1, 1].map(|step| (ring[(index + step) % ring.len()] - *corner).normalize_or_zero());
                // The walkable side is on the left, so a corner that sticks out is a turn to the right.
                let turn = (-walls[0]).angle_to(walls[1]);
                let outwards = -walls[0].perp();
                let parts = if turn > -1e-3 {
                    0
                } else if turn > -1.6 {
                    1
                } else {
                    2
                };
                nodes.extend((0..parts).map(|part| {
                    let half = turn / (2 * parts) as f32;
                    let way_out = Vec2::from_angle(half * (2 * part + 1) as f32).rotate(outwards);
                    Node { place: *corner + way_out * offset / half.cos(), walls }
                }));
            }
        }
        let clear = CLEARANCE * radius;
        nodes.retain(|Node { place, .. }| {
            floor.all_walls_near([*place; 2], clear, |wall| nearest_on(wall, *place).distance(*place) >= clear)
                && floor.area.contains(flip(*place))
        });
        let mut ways = Self { floor, radius, nodes, links: Vec::new(), fields: RwLock::default() };
        let seen_from = |own: usize| {
            (0..ways.nodes.len()).filter(|other| ways.are_linked(own, *other)).map(|other| other as u32).collect()
        };
        ways.links = (0..ways.nodes.len()).into_par_iter().map(seen_from).collect();
        ways
    }

    /// A shortest way only grazes corners, which rules out most far pairs without a look at the walls.
    fn are_linked(&self, own: usize, other: usize) -> bool {
        let [a, b] = [own, other].map(|index| &self.nodes[index]);
        let (along, length) = (b.place - a.place).normalize_and_length();
        let grazes = |node: &Node| along.perp_dot(node.walls[0]) * along.perp_dot(node.walls[1]) > -0.1;
        own != other
            && (length < 12.0 * (self.radius + MARGIN) || grazes(a) && grazes(b))
            && self.is_clear([a.place, b.place])
    }

    /// An end that is itself nearer to a wall than a body could be does not close the way.
    fn is_clear(&self, way: [Vec2; 2]) -> bool {
        self.floor.all_walls_near(way, self.radius, |wall| {
            let gap = |segment: [Vec2; 2], points: [Vec2; 2]| {
                points.map(|point| nearest_on(segment, point).distance(point)).into_iter().fold(f32::MAX, f32::min)
            };
            !crosses(way, wall) && gap(way, wall) >= (CLEARANCE * self.radius).min(gap(wall, way)) - 1e-4
        })
    }

    fn field(&self, destination: Vec2) -> Field {
        let end = self.floor.inside(destination);
        let direct =
            |node: &Node| if self.is_clear([node.place, end]) { node.place.distance(end) } else { f32::INFINITY };
        Field { end, lengths: ShortestPaths::new(self, self.nodes.iter().map(direct).collect(), None).lengths }
    }

    fn cached_field(&self, destination: Vec2) -> Arc<Field> {
        let key = destination.to_array().map(f32::to_bits);
        let known = self.fields.read().unwrap_or_else(PoisonError::into_inner).get(&key).cloned();
        known.unwrap_or_else(|| {
            let field = Arc::new(self.field(destination));
            let mut fields = self.fields.write().unwrap_or_else(PoisonError::into_inner);
            if fields.len() * (self.nodes.len() + 32) > MAX_CACHED {
                fields.clear();
            }
            fields.insert(key, field.clone());
            field
        })
    }

    /// In the world's X and Z: the point to head for, and the length of the whole way. `None` where there is no way.
    pub fn between(&self, from: Vec2, to: Vec2) -> Option<(Vec2, f32)> {
        let from = flip(from);
        let to = flip(to);
        if self.is_clear([from, to]) {
            return Some((flip(to), from.distance(to)));
        }
        let field = self.cached_field(to);
        let nodes = self.nodes.iter().map(|node| node.place).zip(field.lengths.iter().copied());
        // Of two turning points in a line the further one comes first, or a walker would stop at the nearer.
        let by = |(place, rest): (Vec2, f32)| (0.999 * from.distance(place) + rest, place, rest);
        let mut options: Vec<_> =
            nodes.chain([(field.end, 0.0)]).filter(|(_, rest)| rest.is_finite()).map(by).collect();
        options.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (_, place, rest) = options
            .into_iter()
            .find(|(_, place, rest)| (*rest == 0.0 || from.distance(*place) > 0.02) && self.is_clear([from, *place]))?;
        Some((flip(place), from.distance(place) + rest))
    }
}
