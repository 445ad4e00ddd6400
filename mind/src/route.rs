//! The shortest way round remembered obstacles, through the corners of their footprints.

use crate::mind::Mind;
use crate::spec::AgentSpec;
use glam::{Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};
use mindseye_types::{Graph, ShortestPaths};

/// Routes take account of the obstacles nearest to the straight line, up to this many.
const MAX_OBSTACLES: usize = 12;
/// Corners lie this far outside a footprint.
const MARGIN: f32 = 0.15;

#[derive(Clone, Copy)]
struct Footprint {
    centre: Vec2,
    /// Its X axis.
    axis: Vec2,
    half: Vec2,
}

impl Footprint {
    fn local(&self, point: Vec2) -> Vec2 {
        Vec2::new(self.axis.x, -self.axis.y).rotate(point - self.centre)
    }

    fn corners(self) -> [Vec2; 4] {
        [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)]
            .map(|signs| self.centre + self.axis.rotate((self.half + MARGIN) * Vec2::from(signs)))
    }

    /// A point inside, such as a book on a shelf, is moved out through the nearest side.
    fn outside(&self, point: Vec2) -> Vec2 {
        let mut local = self.local(point);
        let depth = self.half - local.abs();
        let axis = depth.min_position();
        if depth.min_element() <= 0.0 {
            return point;
        }
        local[axis] = (self.half[axis] + 0.01).copysign(local[axis]);
        self.centre + self.axis.rotate(local)
    }

    fn blocks(&self, from: Vec2, to: Vec2) -> bool {
        let from = self.local(from);
        let to = self.local(to);
        let middle = from.midpoint(to);
        let reach = (to - from) / 2.0;
        middle.abs().cmplt(self.half + reach.abs()).all()
            && middle.perp_dot(reach).abs() < self.half.dot(reach.abs().yx())
    }
}

/// Points that are joined wherever no footprint lies between them.
struct VisibilityGraph<'a> {
    points: Vec<Vec2>,
    obstacles: &'a [Footprint],
}

impl Graph for VisibilityGraph<'_> {
    fn neighbours(&self, node: usize) -> impl Iterator<Item = (usize, f32)> {
        self.points.iter().map(move |point| self.points[node].distance(*point)).enumerate()
    }

    fn is_open(&self, from: usize, to: usize) -> bool {
        !self.obstacles.iter().any(|obstacle| obstacle.blocks(self.points[from], self.points[to]))
    }
}

/// The first corner of the shortest way, and the way's length. `None` where there is no way.
fn shortest(from: Vec2, to: Vec2, obstacles: &[Footprint]) -> Option<(Vec2, f32)> {
    const START: usize = 0;
    const END: usize = 1;
    let corners = obstacles.iter().flat_map(|obstacle| obstacle.corners());
    let graph = VisibilityGraph { points: [from, to].into_iter().chain(corners).collect(), obstacles };
    let mut direct = vec![f32::INFINITY; graph.points.len()];
    direct[END] = 0.0;
    let paths = ShortestPaths::new(&graph, direct, Some(START));
    paths.lengths[START].is_finite().then(|| (graph.points[paths.next[START] as usize], paths.lengths[START]))
}

impl Mind {
    /// The point to head for, and the length of the way to `end`.
    pub(crate) fn route(&self, spec: &AgentSpec, position: Vec3, end: Vec2, target: Option<u32>) -> (Vec2, f32) {
        let (turning, length) = spec.way(position.xz(), end);
        let (next, to_turning) = self.route_round_things(spec, position, turning, target);
        (next, to_turning + (length - position.xz().distance(turning)))
    }

    fn route_round_things(&self, spec: &AgentSpec, position: Vec3, end: Vec2, target: Option<u32>) -> (Vec2, f32) {
        let start = position.xz();
        let mut obstacles = Vec::new();
        let straight = (end, start.distance(end));
        let Some(largest) = spec.footprints.iter().flatten().map(|half| half.length()).reduce(f32::max) else {
            return straight;
        };
        let middle = start.midpoint(end);
        self.memory.within(Vec3::new(middle.x, position.y, middle.y), straight.1 + 3.0 * largest, |thing| {
            let half = spec.footprint(thing).filter(|_| Some(thing.source) != target);
            obstacles.extend(half.map(|half| Footprint {
                centre: thing.position.xz(),
                axis: Vec2::from_angle(-thing.heading),
                half,
            }));
        });
        let [from, to] =
            [start, end].map(|point| obstacles.iter().fold(point, |point, obstacle| obstacle.outside(point)));
        if !obstacles.iter().any(|obstacle| obstacle.blocks(from, to)) {
            return straight;
        }
        let detour = |obstacle: &Footprint| {
            obstacle.centre.distance(from) + obstacle.centre.distance(to) - 2.0 * obstacle.half.length()
        };
        obstacles.sort_by(|a, b| detour(a).total_cmp(&detour(b)));
        obstacles.truncate(MAX_OBSTACLES);
        shortest(from, to, &obstacles).unwrap_or(straight)
    }
}
