//! Finding a way round what a route did not know of.
//!
//! A detour joins the route again further on, so the way that is left always gets shorter. It is sought in a window round
//! the walker that doubles until it holds one, so the search costs about as much as the detour is long.

use super::surroundings::Surroundings;
use super::walker::Detour;
use crate::navigation::{NavGraph, free_space};
use crate::outline::Outline;
use geo::{BoundingRect, Distance, Euclidean, Point, Polygon};
use glam::Vec2;
use mindseye_types::Route;

/// How far ahead on its route a walker first tries to join it again.
const FIRST_REACH: f32 = 3.0;
/// It goes no further than this out of its way for those who stand, and no further than that for anything.
const MAX_REACH_PAST_PEOPLE: f32 = 48.0;
const MAX_REACH: f32 = 768.0;
/// The window is this much wider than the reach.
const BORDER: f32 = 2.0;
/// A detour may join the route this far beside it.
const JOINING_SLACK: f32 = 0.1;

/// What a detour must go round.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Avoiding {
    /// Fixed things, rigid bodies and those who stand.
    Everything,
    FixedThings,
}

/// Where a detour is to end.
struct Target {
    place: Vec2,
    within: f32,
    /// The length of the route from there.
    rest: f32,
    is_end: bool,
}

/// The point that lies `reach` along a path, or else the route's end.
fn target(start: Vec2, path: &[Vec2], route: &Route, reach: f32) -> Target {
    let legs = || std::iter::once(&start).chain(path).zip(path);
    let length: f32 = legs().map(|(from, to)| from.distance(*to)).sum();
    let mut left = reach;
    for (from, to) in legs().filter(|_| reach + route.within < length) {
        if left <= from.distance(*to) {
            return Target {
                place: from.move_towards(*to, left),
                within: JOINING_SLACK,
                rest: length - reach,
                is_end: false,
            };
        }
        left -= from.distance(*to);
    }
    Target { place: route.end, within: route.within, rest: 0.0, is_end: true }
}

fn distance(part: &Polygon, point: Vec2) -> f32 {
    Euclidean.distance(part, &Point::from(point.as_dvec2().to_array())) as f32
}

/// `None` where there is no way.
pub fn find(surroundings: &Surroundings<'_>, index: usize, route: &Route, avoiding: Avoiding) -> Option<Detour> {
    let walker = &surroundings.walkers[index];
    let here = walker.outline.centre;
    let planned = surroundings.terrain.floor.and_then(|floor| floor.routes(walker.radius()).path(here, route.end));
    let path = planned.unwrap_or_else(|| vec![route.end]);
    let max_reach = if avoiding == Avoiding::Everything { MAX_REACH_PAST_PEOPLE } else { MAX_REACH };
    for reach in std::iter::successors(Some(FIRST_REACH), |reach| Some(2.0 * reach)).take_while(|it| *it <= max_reach) {
        let target = target(here, &path, route, reach);
        let half_side = reach.max((target.place - here).abs().max_element()) + BORDER + walker.radius();
        let outlines = outlines(surroundings, index, half_side + walker.radius(), avoiding);
        let free = free_space([here - half_side, here + half_side], &outlines, walker.radius());
        let own = free.iter().min_by(|a, b| distance(a, here).total_cmp(&distance(b, here)))?;
        if distance(own, target.place) <= target.within {
            let mut points = NavGraph::new(&own.clone().into()).path(here, target.place)?;
            points.reverse();
            return Some(Detour { points, rest: target.rest });
        }
        // A larger window helps only where both sides reach the edge of this one.
        let is_open = |part: &Polygon| {
            let corners = part.bounding_rect().into_iter().flat_map(|bounds| [bounds.min(), bounds.max()]);
            corners
                .map(|at| Vec2::new(at.x as f32, at.y as f32))
                .any(|at| (at - here).abs().max_element() > half_side - 0.01)
        };
        let is_target_open = || free.iter().any(|part| distance(part, target.place) <= target.within && is_open(part));
        if target.is_end && !(is_open(own) && is_target_open()) {
            return None;
        }
    }
    None
}

fn outlines(surroundings: &Surroundings<'_>, index: usize, range: f32, avoiding: Avoiding) -> Vec<Outline> {
    let walker = &surroundings.walkers[index];
    let mut outlines = Vec::new();
    surroundings.terrain.fixed.outlines(walker.outline.centre, range, walker.span, |outline| outlines.push(outline));
    if avoiding == Avoiding::Everything {
        surroundings
            .terrain
            .loose
            .outlines(walker.outline.centre, range, walker.span, |outline| outlines.push(outline));
        // The window is a square.
        surroundings.add_unyielding(index, range * std::f32::consts::SQRT_2, &mut outlines);
    }
    outlines
}
