//! The velocity that each walker would like, given those around it.
//!
//! It takes the direction in which it gets nearest to its goal before it would run into anything, with others going on as
//! they are (Moussaïd, Helbing and Theraulaz, 2011). Its speed falls with the density ahead, and keeps a time gap.

use super::course::Course;
use super::surroundings::{Outlines, Surroundings, free_distance};
use super::walker::{Walker, Wish};
use crate::outline::Outline;
use glam::Vec2;
use smallvec::SmallVec;
use std::sync::LazyLock;

/// Nothing further ahead than this is taken into account.
const HORIZON: f32 = 2.0;
/// Directions are compared by how near they get to a goal that is at most this far away.
const MAX_GOAL_DISTANCE: f32 = 8.0;
/// The directions that are tried, in degrees to the right of its course. The first is the course itself.
const FAN_DEGREES: [f32; FAN] = [0., 5., -6., 11., -13., 18., -21., 27., -31., 38., -44., 52., -60., 68., -82., 85.];
const FAN: usize = 16;
/// A swerve takes about this many seconds to build up, and to die down.
const SWERVE_SECONDS: f32 = 0.25;
/// A direction is worth this share less for each radian that it is from the present one, so that walkers do not dither.
const RELUCTANCE: f32 = 0.15;
/// A direction to the left is worth this share less, so that two who meet head on agree on a side.
const KEEP_RIGHT: f32 = 0.03;
/// One who strides ahead is expected to slow to this share of its speed. Followers then step out of its track and use the
/// width of a corridor, where they would else keep to the shortest way in single file. It is fitted to the corridor's experiments.
const CAUTION: f32 = 0.5;
/// Another strides if it goes one's own way at this share of one's free speed. In a slower queue there is no room to gain.
const STRIDING: f32 = 0.6;
/// Walkers aim to pass each other with this much room, and stop this far short of the one ahead.
const PERSONAL_SPACE: f32 = 0.05;
/// One with the right of way does not slow below this for those who must give way.
const EDGING_SPEED: f32 = 0.5;
/// Those ahead count towards the density up to this far away.
const DENSITY_RADIUS: f32 = 1.5;
/// Kladek's formula, with the constants of Weidmann (1993): people per square metre.
const KLADEK_GAMMA: f32 = 1.913;
const JAM_DENSITY: f32 = 5.4;
/// What the weighted count of those ahead is multiplied by. It is fitted to the corridor's experiments.
const DENSITY_SCALE: f32 = 1.1;
/// Density alone never stops a walker, or a crowd could not dissolve.
const MIN_DENSITY_FACTOR: f32 = 0.2;
/// A walker that is this near to an obstacle ahead says that it is blocked.
const BLOCKED_WITHIN: f32 = 0.2;
/// An overlap deeper than this is no rounding: the two started that way.
const OVERLAPPING: f32 = 0.01;

static FAN_DIRECTIONS: LazyLock<[[f32; FAN]; 2]> =
    LazyLock::new(|| [f32::cos, f32::sin].map(|part| FAN_DEGREES.map(|degrees| part(degrees.to_radians()))));

/// What a walker would like to do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Steering {
    pub velocity: Vec2,
    /// The new [`WalkerState::swerve`](super::WalkerState::swerve).
    pub swerve: f32,
    /// Whether it could touch another walker in this step.
    pub is_crowded: bool,
    pub faces_obstacle: bool,
}

/// Another walker, in the frame of one's own course: x is ahead, and y to the right.
struct Neighbour {
    offset: Vec2,
    /// What it is expected to go on with.
    velocity: Vec2,
    /// The distance between the centres at which the two touch.
    touching: f32,
    /// Whether one edges past it.
    yields: bool,
    /// Whether one has it make room, and does not steer round it.
    is_asked: bool,
}

/// What one walker has before it.
struct View<'a> {
    walker: &'a Walker,
    course: Course,
    obstacles: &'a Outlines,
    neighbours: SmallVec<[Neighbour; 32]>,
    /// People per square metre.
    density: f32,
    /// The sum of the directions away from those that it overlaps.
    parting: Vec2,
    is_crowded: bool,
}

fn has_right_of_way(surroundings: &Surroundings<'_>, courses: &[Course], index: usize, other: usize) -> bool {
    let claim = |index: usize| (courses[index].precedence(), surroundings.rank(index));
    claim(index) < claim(other)
}

/// Whether a walker edges into the room of another. It queues behind one who is going the same way to somewhere else.
fn edges_past(surroundings: &Surroundings<'_>, courses: &[Course], index: usize, other: usize) -> bool {
    let course = &courses[index];
    if surroundings.walkers[other].wish.is_none() {
        return course.insists || course.is_stalled || course.is_on_detour;
    }
    has_right_of_way(surroundings, courses, index, other)
        && (course.is_stalled
            || course.direction.dot(courses[other].direction) < 0.5
            || course.end == courses[other].end)
}

/// The offset to a disc that stands for another walker, and the distance at which that touches. Where either has corners, the
/// disc is placed where the two are nearest.
fn as_discs(walker: &Walker, other: &Walker) -> (Vec2, f32) {
    if walker.outline.is_disc() && other.outline.is_disc() {
        return (other.outline.centre - walker.outline.centre, walker.radius() + other.radius());
    }
    let gap = walker.outline.gap_to(&other.outline);
    let touching = 2.0 * walker.radius().min(other.radius());
    (-gap.normal * (gap.distance + touching).max(1e-3), touching)
}

impl<'a> View<'a> {
    fn new(
        surroundings: &'a Surroundings<'_>,
        courses: &[Course],
        index: usize,
        range: f32,
        obstacles: &'a Outlines,
    ) -> Self {
        let walker = &surroundings.walkers[index];
        let course = courses[index];
        let here = walker.outline.centre;
        let in_frame = |vector: Vec2| Vec2::new(course.direction.dot(vector), course.direction.perp_dot(vector));
        let density_radius = DENSITY_RADIUS.min(10.0 * walker.radius());
        let contact_range = walker.max_step(surroundings.seconds) + surroundings.max_step;
        let neighbours = SmallVec::new();
        let mut view =
            Self { walker, course, obstacles, neighbours, density: 0.0, parting: Vec2::ZERO, is_crowded: false };
        surroundings.neighbours(index, range, |other_index, other| {
            let (offset, touching) = as_discs(walker, other);
            if offset.length_squared() >= (range + touching).powi(2) {
                return;
            }
            let distance = offset.length();
            view.is_crowded |= distance - touching < contact_range;
            if distance < touching - OVERLAPPING {
                // Those on one spot each have a direction of their own.
                view.parting -= offset.normalize_or(Vec2::from_angle(surroundings.rank(index) as f32 * 2.4));
                return;
            }
            let offset = in_frame(offset);
            if offset.x < -touching || obstacles.iter().any(|wall| wall.parts(here, other.outline.centre)) {
                return;
            }
            let yields = edges_past(surroundings, courses, index, other_index);
            let is_oncomer = course.end != courses[other_index].end;
            let is_pressed = course.is_stalled || is_oncomer && distance < touching + PERSONAL_SPACE;
            let is_asked = yields && is_pressed && (other.wish.is_some() || course.insists);
            // A crowd that must let it through does not slow it further, or a contested door would hardly ever clear.
            if !(is_asked && is_oncomer) {
                view.density += (1.0 - (distance / density_radius).powi(2)).max(0.0) * offset.x.max(0.0) / distance;
            }
            view.neighbours.push(Neighbour { offset, velocity: in_frame(other.velocity), touching, yields, is_asked });
        });
        // Over the half disc ahead, those weights add up to half the radius squared.
        view.density *= DENSITY_SCALE * 2.0 / (DENSITY_RADIUS * DENSITY_RADIUS);
        view
    }

    /// See [`CAUTION`]. Before a corner or a door all must fall into line again, and against a stream a leader gives shelter.
    fn doubt_leaders(&mut self, free_speed: f32) {
        if self.course.to_next <= HORIZON || self.neighbours.iter().any(|neighbour| neighbour.velocity.x < 0.0) {
            return;
        }
        for neighbour in &mut self.neighbours {
            if neighbour.offset.x > neighbour.touching && neighbour.velocity.x > STRIDING * free_speed {
                neighbour.velocity.x *= CAUTION;
            }
        }
    }

    /// The share of its speed that the density leaves.
    fn density_factor(&self) -> f32 {
        if self.density < 0.1 {
            return 1.0;
        }
        (1.0 - (-KLADEK_GAMMA * (1.0 / self.density - 1.0 / JAM_DENSITY)).exp()).max(MIN_DENSITY_FACTOR)
    }

    /// For the first `N` directions of the fan, how far it gets at a speed before it would touch a neighbour.
    fn free_of_neighbours<const N: usize>(&self, speed: f32) -> [f32; N] {
        let [cos, sin] = &*FAN_DIRECTIONS;
        let mut free = [f32::INFINITY; N];
        // Steering round those who must make room could lead the first of a crowd into a corner, and hold up all.
        let heeded = self.neighbours.iter().filter(|neighbour| !neighbour.is_asked);
        for Neighbour { offset, velocity, touching, .. } in heeded {
            let excess = (offset.length_squared() - (touching + PERSONAL_SPACE).powi(2)).max(0.0);
            let drift = *velocity / speed;
            for index in 0..N {
                // The first root of |offset − t × closing| = touching.
                let closing = Vec2::new(cos[index], sin[index]) - drift;
                let approach = offset.dot(closing);
                let discriminant = approach * approach - closing.length_squared() * excess;
                let distance = excess / (approach + discriminant.max(0.0).sqrt());
                let is_hit = approach > 0.0 && discriminant > 0.0 && distance < free[index];
                free[index] = if is_hit { distance } else { free[index] };
            }
        }
        free
    }

    /// The angle of the best direction.
    fn best_swerve(&self, speed: f32, present: f32, free_of_obstacles: f32) -> f32 {
        let horizon = HORIZON.min(self.course.to_arrival);
        // What lies beyond the next corner of its course is not in its way.
        let free_of_obstacles = if free_of_obstacles < self.course.to_next { free_of_obstacles } else { f32::INFINITY };
        if self.free_of_neighbours::<1>(speed)[0].min(free_of_obstacles) >= horizon {
            return 0.0;
        }
        let [cos, sin] = &*FAN_DIRECTIONS;
        let goal = self.course.remaining.clamp(0.5, MAX_GOAL_DISTANCE);
        let free = self.free_of_neighbours::<FAN>(speed);
        let mut best_angle = 0.0;
        let mut best_worth = 0.0;
        for index in 0..FAN {
            let angle = FAN_DEGREES[index].to_radians();
            let preference = 1.0 - RELUCTANCE * (angle - present).abs() - if angle < 0.0 { KEEP_RIGHT } else { 0.0 };
            // By how much the squared distance to the goal falls.
            let worth = |free: f32| {
                let useful = if free >= horizon { goal * cos[index] } else { free.min(goal * cos[index]) };
                useful * (2.0 * goal * cos[index] - useful) * preference
            };
            // Obstacles can only make it worth less, so most directions need no look at them.
            if worth(free[index]) <= best_worth {
                continue;
            }
            let direction = self.course.direction.rotate(Vec2::new(cos[index], sin[index]));
            let unobstructed =
                if index == 0 { free_of_obstacles } else { free_distance(self.walker, direction, self.obstacles) };
            let worth = worth(free[index].min(unobstructed));
            if worth > best_worth {
                best_angle = angle;
                best_worth = worth;
            }
        }
        best_angle
    }

    /// The highest speed that keeps the time gap to all who are in its way, in a direction of its own frame.
    fn safe_speed(&self, direction: Vec2, time_gap: f32, edging_speed: f32) -> f32 {
        let mut safe = f32::INFINITY;
        for neighbour in &self.neighbours {
            let ahead = neighbour.offset.dot(direction);
            let slack = neighbour.touching.powi(2) - neighbour.offset.perp_dot(direction).powi(2);
            if ahead > 0.0 && slack > 0.0 {
                // One whom it would only brush slows it less, so that its speed does not leap as they come into its way.
                let squareness = slack.sqrt() / neighbour.touching;
                let gap = (ahead - slack.sqrt() - PERSONAL_SPACE).max(0.0);
                let speed = gap / (time_gap * squareness.sqrt());
                safe = safe.min(if neighbour.yields { speed.max(edging_speed) } else { speed });
            }
        }
        safe
    }
}

/// Also gives the obstacles near it.
pub fn steer(
    surroundings: &Surroundings<'_>,
    courses: &[Course],
    index: usize,
    wish: &Wish,
) -> (Steering, SmallVec<[Outline; 8]>) {
    let Surroundings { seconds, max_step, .. } = *surroundings;
    let walker = &surroundings.walkers[index];
    let time_gap = wish.time_gap.max(2.0 * seconds);
    let range = HORIZON.max(wish.speed * time_gap).max(2.0 * max_step);
    let obstacles = surroundings.obstacles(walker, range);
    let mut view = View::new(surroundings, courses, index, range, &obstacles);
    view.doubt_leaders(wish.speed);

    let speed = wish.speed * view.density_factor();
    let free_of_obstacles = free_distance(walker, view.course.direction, &obstacles);
    let present = view.course.swerve;
    let best = view.best_swerve(speed, present, free_of_obstacles);
    let swerve = present + (best - present) * (seconds / SWERVE_SECONDS).min(1.0);
    let swerve = if swerve.abs() < 1e-3 { 0.0 } else { swerve };
    let direction = if swerve == 0.0 { Vec2::X } else { Vec2::from_angle(swerve) };
    let edging_speed = EDGING_SPEED.min(walker.radius() / (2.0 * seconds));
    let speed = speed.min(view.safe_speed(direction, time_gap, edging_speed)).min(view.course.remaining / seconds);
    let velocity = match view.parting.try_normalize() {
        Some(away) => away * wish.speed,
        None => view.course.direction.rotate(direction) * speed,
    };
    let faces_obstacle = free_of_obstacles < BLOCKED_WITHIN.max(speed * seconds).min(view.course.to_next);
    let steering = Steering { velocity, swerve, is_crowded: view.is_crowded, faces_obstacle };
    drop(view);
    (steering, obstacles)
}
