//! The goals that walk somewhere: to a place, into an area, after someone, along a queue, and beside a group's leader.

use crate::goal::Destination;
use crate::intention::NodeState;
use crate::mind::Mind;
use crate::situation::{Escort, Headway};
use crate::thinking::{Step, Thinking};
use glam::{Vec2, Vec3, Vec3Swizzles};
use mindseye_types::{Movement, Percept, Route, Way, heading_of};

/// An agent that has arrived may be jostled this much further away before it has to walk back.
const ARRIVAL_SLACK: f32 = 0.3;
/// A walk must get this much nearer to count as making progress.
const PROGRESS: f32 = 0.1;
/// One who is inside an area, and gets no nearer to its spot for so many seconds, stays where it is.
const SETTLING_SECONDS: f32 = 2.0;
/// A follower gives up this long after it has last had its target in mind.
const LOST_SECONDS: f32 = 10.0;
/// A follower has its full pace from this far beyond its distance, and never less than this share of it.
const CLOSING_UP: f32 = 1.0;
const MIN_FOLLOWING_PACE: f32 = 0.3;
/// How near one comes to a place in a queue.
const IN_LINE: f32 = 0.15;

/// How to walk to a place.
#[derive(Clone, Copy)]
pub struct Walk {
    pub within: f32,
    pub patience: f32,
    pub pace: f32,
}

pub fn heading_along(direction: Vec2) -> f32 {
    heading_of(Vec3::new(direction.x, 0.0, direction.y))
}

pub fn place_of(thing: Percept) -> Vec2 {
    thing.position.xz()
}

/// The footprint of a thing that an agent walks into.
struct Area {
    centre: Vec2,
    /// Its X axis.
    axis: Vec2,
    half: Vec2,
}

impl Area {
    fn of(thing: Percept, thinking: &Thinking<'_>) -> Self {
        let half = thinking.spec.half_sizes.get(thing.kind.index()).copied().flatten().unwrap_or_default();
        Self { centre: place_of(thing), axis: Vec2::from_angle(-thing.heading), half }
    }

    fn contains(&self, point: Vec2) -> bool {
        let offset = point - self.centre;
        Vec2::new(self.axis.dot(offset), self.axis.perp_dot(offset)).abs().cmple(self.half).all()
    }

    /// A random place at which the agent's whole body is inside.
    fn spot(&self, thinking: &mut Thinking<'_>) -> Vec2 {
        let room = (self.half - thinking.now.radius).max(Vec2::ZERO);
        let local = room.to_array().map(|half| thinking.random.between(-half, half));
        self.centre + self.axis.rotate(local.into())
    }
}

/// `None` without a target, or before it has chosen a place.
fn end_of(to: Destination, node: &NodeState) -> Option<Vec2> {
    match to {
        Destination::Target => node.target.map(place_of),
        Destination::At(place) => Some(place),
        Destination::Inside | Destination::By(_) => node.place,
    }
}

fn is_inside(to: Destination, node: &NodeState, thinking: &Thinking<'_>) -> bool {
    let here = thinking.now.position.xz();
    to == Destination::Inside && node.target.is_some_and(|target| Area::of(target, thinking).contains(here))
}

/// Whether one who has completed a `go_to` is still there.
pub fn has_arrived(to: Destination, within: f32, node: &NodeState, thinking: &Thinking<'_>) -> bool {
    end_of(to, node).is_some_and(|end| thinking.now.distance_to(end) <= within + ARRIVAL_SLACK)
        || is_inside(to, node, thinking)
}

fn movement_along(way: Way, here: Vec2, end: Vec2, within: f32, pace: f32) -> Movement {
    // Where it knows of no way, it heads straight for the end.
    let rest = if way.length.is_finite() { (way.length - here.distance(way.next)).max(0.0) } else { 0.0 };
    let route = Route { next: way.next, rest, end, within };
    Movement::GoTo { heading: heading_along(way.next - here), pace, route }
}

impl Mind {
    pub(crate) fn go_to(&self, to: Destination, walk: Walk, node: &mut NodeState, thinking: &mut Thinking<'_>) -> Step {
        node.place = match to {
            Destination::By(offset) => node.place.or(Some(thinking.now.position.xz() + offset)),
            Destination::Inside => {
                node.target.map(|target| node.place.unwrap_or_else(|| Area::of(target, thinking).spot(thinking)))
            }
            Destination::Target | Destination::At(_) => None,
        };
        match end_of(to, node) {
            None => Step::Failed,
            // Someone else may stand on its spot.
            Some(_) if node.has_lasted(SETTLING_SECONDS) && is_inside(to, node, thinking) => Step::Done,
            Some(end) => self.walk(end, walk, node, thinking),
        }
    }

    fn walk(&self, end: Vec2, walk: Walk, node: &mut NodeState, thinking: &Thinking<'_>) -> Step {
        let Thinking { spec, now, .. } = *thinking;
        let here = now.position.xz();
        let distance = now.distance_to(end);
        // A place beyond a wall is not reached by standing next to it.
        if distance <= walk.within && spec.way(now.radius, here, end).length <= walk.within + ARRIVAL_SLACK {
            return Step::Done;
        }
        let way = self.route(spec, now, end, node.target.map(|target| target.source));
        if node.mark.is_none_or(|nearest| way.length < nearest - PROGRESS) {
            node.mark = Some(way.length);
            node.seconds = 0.0;
        }
        match now.headway {
            Headway::CutOff(place) if place.distance(end) <= ARRIVAL_SLACK => return Step::Failed,
            // A detour leads away at first, which must not use up its patience.
            Headway::OnDetour => node.seconds = (node.seconds - thinking.seconds).max(0.0),
            _ => {}
        }
        if node.has_lasted(walk.patience) {
            return Step::Failed;
        }
        Step::moving(movement_along(way, here, end, walk.within, walk.pace), distance)
    }

    /// It goes to where it has last perceived the target, and has lost it if it finds nobody there.
    pub(crate) fn keep_near(
        &self,
        target: Percept,
        distance: f32,
        pace: f32,
        node: &mut NodeState,
        thinking: &Thinking<'_>,
    ) -> Step {
        let Thinking { spec, now, .. } = *thinking;
        let here = now.position.xz();
        let end = place_of(target);
        let is_in_mind = self.state(now.position).perceived().any(|thing| thing.source == target.source);
        let last_in_mind = node.mark.filter(|_| !is_in_mind).unwrap_or(node.seconds);
        node.mark = Some(last_in_mind);

        let beyond = now.distance_to(end) - distance;
        if !is_in_mind && (beyond <= 0.0 || node.seconds - last_in_mind > LOST_SECONDS) {
            return Step::Failed;
        }
        let movement = if beyond <= 0.0 {
            // It keeps facing the target, so as to see it move on.
            Movement::Go { heading: heading_along(end - here), pace: 0.0 }
        } else {
            let pace = pace * (beyond / CLOSING_UP).clamp(MIN_FOLLOWING_PACE, 1.0);
            movement_along(self.route(spec, now, end, Some(target.source)), here, end, distance, pace)
        };
        Step::moving(movement, now.distance_to(end))
    }

    /// The engine says where, from the thought after the first.
    pub(crate) fn stand_in_line(&self, pace: f32, node: &mut NodeState, thinking: &Thinking<'_>) -> Step {
        let is_walking = node.mark.is_some();
        let within = if is_walking { IN_LINE } else { IN_LINE + ARRIVAL_SLACK };
        let walk = Walk { within, patience: f32::INFINITY, pace };
        match thinking.now.place_in_queue.map_or(Step::Done, |place| self.walk(place, walk, node, thinking)) {
            Step::Done => {
                node.mark = None;
                Step::moving(Movement::Stand, IN_LINE)
            }
            step => step,
        }
    }

    pub(crate) fn escort(&self, escort: Escort, thinking: &Thinking<'_>) -> Movement {
        let Thinking { spec, now, .. } = *thinking;
        if escort.pace == 0.0 {
            return Movement::Stand;
        }
        let way = self.route(spec, now, escort.place, None);
        let way = Way { length: way.length + escort.onward, ..way };
        movement_along(way, now.position.xz(), escort.place, 0.0, escort.pace)
    }
}
