//! The shortest way round remembered obstacles, through the corners of their footprints and within the walls.

use crate::mind::Mind;
use crate::situation::Situation;
use crate::spec::{AgentSpec, Wayfinder};
use glam::{Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};
use mindseye_types::{Graph, ShortestPaths, Way};
use std::sync::Arc;

/// Routes take account of the obstacles nearest to the straight line, up to this many.
const MAX_OBSTACLES: usize = 12;
/// Corners lie this far outside a footprint.
const MARGIN: f32 = 0.05;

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

/// Points that are joined wherever no footprint and no wall lies between them.
struct VisibilityGraph<'a> {
    points: Vec<Vec2>,
    obstacles: &'a [Footprint],
    spec: &'a AgentSpec,
    radius: f32,
}

impl Graph for VisibilityGraph<'_> {
    fn neighbours(&self, node: usize) -> impl Iterator<Item = (usize, f32)> {
        self.points.iter().map(move |point| self.points[node].distance(*point)).enumerate()
    }

    fn is_open(&self, from: usize, to: usize) -> bool {
        let is_within_walls =
            |wayfinder: &Arc<dyn Wayfinder>| wayfinder.is_clear(self.radius, self.points[to], self.points[from]);
        !self.obstacles.iter().any(|obstacle| obstacle.blocks(self.points[from], self.points[to]))
            && self.spec.wayfinder.as_ref().is_none_or(is_within_walls)
    }
}

impl VisibilityGraph<'_> {
    /// From its first point to its second. `None` where there is no way.
    fn shortest(&self) -> Option<Way> {
        const START: usize = 0;
        const END: usize = 1;
        let mut direct = vec![f32::INFINITY; self.points.len()];
        direct[END] = 0.0;
        let paths = ShortestPaths::new(self, direct, Some(START));
        let length = paths.lengths[START];
        length.is_finite().then(|| Way { next: self.points[paths.next[START] as usize], length })
    }
}

impl Mind {
    /// The way to `end`, round all remembered obstacles but the `target`. What this misses, a walker finds a detour round.
    pub(crate) fn route(&self, spec: &AgentSpec, now: Situation, end: Vec2, target: Option<u32>) -> Way {
        let planned = spec.way(now.radius, now.position.xz(), end);
        match self.route_round_things(spec, now, planned.next, target) {
            Some(way) => Way { length: way.length + (planned.length - now.distance_to(planned.next)), ..way },
            None => planned,
        }
    }

    /// `None` where nothing is in the way, or there is no way round it.
    fn route_round_things(&self, spec: &AgentSpec, now: Situation, end: Vec2, target: Option<u32>) -> Option<Way> {
        let largest = spec.footprints.iter().flatten().map(|half| (*half + now.radius).length()).reduce(f32::max)?;
        let start = now.position.xz();
        let middle = start.midpoint(end);
        let mut obstacles = Vec::new();
        self.memory.within(
            Vec3::new(middle.x, now.position.y, middle.y),
            start.distance(end) + 3.0 * largest,
            |thing| {
                if let Some(half) = spec.footprint(thing).filter(|_| Some(thing.source) != target) {
                    let axis = Vec2::from_angle(-thing.heading);
                    obstacles.push(Footprint { centre: thing.position.xz(), axis, half: half + now.radius });
                }
            },
        );
        let [from, to] =
            [start, end].map(|point| obstacles.iter().fold(point, |point, obstacle| obstacle.outside(point)));
        if !obstacles.iter().any(|obstacle| obstacle.blocks(from, to)) {
            return None;
        }
        let detour = |obstacle: &Footprint| {
            obstacle.centre.distance(from) + obstacle.centre.distance(to) - 2.0 * obstacle.half.length()
        };
        obstacles.sort_by(|a, b| detour(a).total_cmp(&detour(b)));
        obstacles.truncate(MAX_OBSTACLES);
        let points = [from, to].into_iter().chain(obstacles.iter().flat_map(|obstacle| obstacle.corners())).collect();
        VisibilityGraph { points, obstacles: &obstacles, spec, radius: now.radius }.shortest()
    }
}
