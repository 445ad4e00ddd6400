//! The shortest way round remembered obstacles, through the corners of their footprints.

use crate::{Mind, Nature};
use glam::{Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};
use std::sync::Arc;

/// Routes take account of the obstacles nearest to the straight line, up to this many.
const MOST_OBSTACLES: usize = 12;
/// Corners lie this far outside a footprint.
const MARGIN: f32 = 0.15;

/// A building that an agent knows by heart. From two places it gives the point to head for and the length of the way, if there is one.
#[derive(Clone)]
pub struct Map(pub Arc<Wayfinder>);

type Wayfinder = dyn Fn(Vec2, Vec2) -> Option<(Vec2, f32)> + Send + Sync;

impl std::fmt::Debug for Map {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Map")
    }
}

impl Nature {
    /// The way by its map, or else the straight one. It is infinitely long where the map has none.
    pub fn way(&self, from: Vec2, to: Vec2) -> (Vec2, f32) {
        self.map.as_ref().map_or((to, from.distance(to)), |map| map.0(from, to).unwrap_or((to, f32::INFINITY)))
    }
}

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
        let (depth, axis) = (self.half - local.abs(), (self.half - local.abs()).min_position());
        if depth.min_element() <= 0.0 {
            return point;
        }
        local[axis] = (self.half[axis] + 0.01).copysign(local[axis]);
        self.centre + self.axis.rotate(local)
    }

    fn blocks(&self, from: Vec2, to: Vec2) -> bool {
        let (from, to) = (self.local(from), self.local(to));
        let (middle, reach) = (from.midpoint(to), (to - from) / 2.0);
        middle.abs().cmplt(self.half + reach.abs()).all()
            && middle.perp_dot(reach).abs() < self.half.dot(reach.abs().yx())
    }
}

/// The first corner of the shortest way, and the way's length. `None` where there is no way.
fn shortest(from: Vec2, to: Vec2, obstacles: &[Footprint]) -> Option<(Vec2, f32)> {
    // Dijkstra's algorithm runs from the end, so that each point knows its next.
    let points: Vec<Vec2> = [from, to].into_iter().chain(obstacles.iter().flat_map(|it| it.corners())).collect();
    let (mut best, mut open): (_, Vec<usize>) = (vec![(f32::INFINITY, 1); points.len()], (0..points.len()).collect());
    best[1].0 = 0.0;
    loop {
        let nearest = open.swap_remove((0..open.len()).min_by(|a, b| best[open[*a]].0.total_cmp(&best[open[*b]].0))?);
        if nearest == 0 || best[nearest].0.is_infinite() {
            return best[0].0.is_finite().then(|| (points[best[0].1], best[0].0));
        }
        for other in &open {
            let length = best[nearest].0 + points[nearest].distance(points[*other]);
            if length < best[*other].0 && !obstacles.iter().any(|it| it.blocks(points[nearest], points[*other])) {
                best[*other] = (length, nearest);
            }
        }
    }
}

impl Mind {
    /// The point to head for, and the length of the way to `end`.
    pub(crate) fn route(&self, nature: &Nature, position: Vec3, end: Vec2, target: Option<u32>) -> (Vec2, f32) {
        let (turning, length) = nature.way(position.xz(), end);
        let (next, to_turning) = self.route_round_things(nature, position, turning, target);
        (next, to_turning + (length - position.xz().distance(turning)))
    }

    fn route_round_things(&self, nature: &Nature, position: Vec3, end: Vec2, target: Option<u32>) -> (Vec2, f32) {
        let (start, mut obstacles) = (position.xz(), Vec::new());
        let straight = (end, start.distance(end));
        let Some(largest) = nature.footprints.iter().flatten().map(|half| half.length()).reduce(f32::max) else {
            return straight;
        };
        let middle = start.midpoint(end);
        self.memory.within(Vec3::new(middle.x, position.y, middle.y), straight.1 + 3.0 * largest, |thing| {
            let half = nature.footprint(thing).filter(|_| Some(thing.source) != target);
            obstacles.extend(half.map(|half| Footprint {
                centre: thing.position.xz(),
                axis: Vec2::from_angle(-thing.heading),
                half,
            }));
        });
        let [from, to] = [start, end].map(|point| obstacles.iter().fold(point, |point, it| it.outside(point)));
        if !obstacles.iter().any(|it| it.blocks(from, to)) {
            return straight;
        }
        let detour = |it: &Footprint| it.centre.distance(from) + it.centre.distance(to) - 2.0 * it.half.length();
        obstacles.sort_by(|a, b| detour(a).total_cmp(&detour(b)));
        obstacles.truncate(MOST_OBSTACLES);
        shortest(from, to, &obstacles).unwrap_or(straight)
    }
}
