//! One step of all walkers.

use super::contact::{Negotiation, Turn};
use super::course::{self, Course};
use super::half_planes::{self, HalfPlane};
use super::steering::{self, Steering};
use super::surroundings::{Surroundings, Terrain};
use super::walker::{Stride, Walker, WalkerState};
use crate::outline::Outline;
use glam::Vec2;
use mindseye_world::{Disc, Grid};
use rayon::prelude::*;

/// Fewer walkers than this are not worth handing to another thread.
const MIN_PER_THREAD: usize = 256;
/// A walker that makes less than this share of its speed along its course is blocked.
const STALLING: f32 = 0.3;

/// Steps many walkers. It keeps nothing but scratch memory, and gives the same bits on any number of threads.
#[derive(Default)]
pub struct Crowd {
    discs: Vec<Disc>,
    grid: Grid,
    courses: Vec<Course>,
    steerings: Vec<Steering>,
    /// The walkers that could touch another, in the order of their right of way.
    crowded: Vec<usize>,
    turns: Vec<Turn>,
    moves: Vec<Vec2>,
    strides: Vec<Stride>,
}

impl Crowd {
    /// What `seconds` do to each walker. `states` has one for each.
    pub fn step(
        &mut self,
        walkers: &[Walker],
        states: &mut [WalkerState],
        terrain: Terrain<'_>,
        seconds: f32,
    ) -> &[Stride] {
        let Self { discs, grid, courses, steerings, crowded, turns, moves, strides } = self;
        let disc =
            |Walker { outline, .. }: &Walker| Disc { centre: outline.centre, radius: outline.outer_radius(), world: 0 };
        discs.clear();
        discs.extend(walkers.iter().map(disc));
        grid.rebuild(discs);
        let max_step = walkers.iter().map(|walker| walker.max_step(seconds)).fold(0.0, f32::max);
        let surroundings = &Surroundings { walkers, grid, terrain, seconds, max_step };

        let each = states.par_iter_mut().enumerate().with_min_len(MIN_PER_THREAD);
        each.map(|(index, state)| course::set(surroundings, index, state)).collect_into_vec(courses);
        let each = states.par_iter_mut().enumerate().with_min_len(MIN_PER_THREAD);
        each.map(|(index, state)| steer(surroundings, courses, index, state)).collect_into_vec(steerings);

        moves.clear();
        moves.extend(steerings.iter().map(|steering| steering.velocity * seconds));
        turns.clear();
        turns.resize(walkers.len(), Turn::Waiting);
        crowded.clear();
        crowded.extend((0..walkers.len()).filter(|index| steerings[*index].is_crowded));
        crowded.sort_by(|a, b| courses[*a].remaining.total_cmp(&courses[*b].remaining));
        let mut negotiation = Negotiation { surroundings, courses, turns, moves };
        crowded.iter().for_each(|index| negotiation.take_turn(*index));

        let each = states.par_iter_mut().enumerate().with_min_len(MIN_PER_THREAD);
        each.map(|(index, state)| {
            stride(&walkers[index], &courses[index], &steerings[index], moves[index], state, seconds)
        })
        .collect_into_vec(strides);
        for index in (0..walkers.len()).filter(|index| !walkers[*index].outline.is_disc()) {
            fit_turn(surroundings, index, strides);
        }
        strides
    }
}

/// One who can touch nobody needs no turn in the negotiation, and keeps out of obstacles here.
fn steer(surroundings: &Surroundings<'_>, courses: &[Course], index: usize, state: &mut WalkerState) -> Steering {
    let walker = &surroundings.walkers[index];
    let Some(wish) = &walker.wish else { return Steering::default() };
    let (mut steering, obstacles) = steering::steer(surroundings, courses, index, wish, &mut state.swerve);
    if !steering.is_crowded && !obstacles.is_empty() {
        let seconds = surroundings.seconds;
        let reach = walker.max_step(seconds);
        let walls = half_planes::outside(&walker.outline, &obstacles, reach);
        steering.velocity = half_planes::nearest_or_no_worse(steering.velocity * seconds, &walls, reach) / seconds;
    }
    steering
}

fn stride(
    walker: &Walker,
    course: &Course,
    steering: &Steering,
    exact: Vec2,
    state: &mut WalkerState,
    seconds: f32,
) -> Stride {
    let Some(wish) = walker.wish else { return Stride { movement: exact, forward: walker.forward, blocked: false } };
    let here = walker.outline.centre;
    let movement = (here + (exact + state.remainder)) - here;
    state.remainder += exact - movement;

    // A body with corners faces where it goes, as a vehicle does. A round one steps aside without turning.
    let wanted = if walker.outline.is_disc() {
        course.direction
    } else {
        course.direction.rotate(Vec2::from_angle(state.swerve))
    };
    let max_turn = (wish.turn_rate * seconds).min(std::f32::consts::PI);
    // The chord is shorter than the arc, and much cheaper.
    let is_small_turn = walker.forward.distance(wanted) < max_turn.min(1.0) * 0.95;
    let forward = if is_small_turn { wanted } else { walker.forward.rotate_towards(wanted, max_turn).normalize() };
    let blocked = steering.faces_obstacle || exact.dot(course.direction) < STALLING * wish.speed * seconds;
    Stride { movement, forward, blocked }
}

/// A body with corners turns only as far as it has room to, shifting off what its corners would enter.
fn fit_turn(surroundings: &Surroundings<'_>, index: usize, strides: &mut [Stride]) {
    let walker = &surroundings.walkers[index];
    let Stride { movement, forward: wanted, .. } = strides[index];
    if wanted == walker.forward {
        return;
    }
    let reach = walker.max_step(surroundings.seconds);
    let range = 2.0 * walker.outline.outer_radius() + 2.0 * (reach + surroundings.max_step);
    let mut others = surroundings.obstacles(walker, range);
    surroundings.neighbours(index, range, |other_index, other| {
        // Those after it have yet to be told whether they may turn.
        let forward = if other_index < index { strides[other_index].forward } else { other.forward };
        others.push(Outline { axis: forward.perp(), ..other.outline.shifted(strides[other_index].movement) });
    });
    let moved = walker.outline.shifted(movement);
    let angle = walker.forward.angle_to(wanted);
    for share in [1.0, 0.25, 0.06] {
        let forward = Vec2::from_angle(share * angle).rotate(walker.forward);
        let turned = Outline { axis: forward.perp(), ..moved };
        let keep_off = |other: &Outline| {
            let gap = turned.gap_to(other);
            HalfPlane { normal: gap.normal, min: moved.gap_to(other).distance.min(0.0) - gap.distance }
        };
        let planes: Vec<HalfPlane> = others.iter().map(keep_off).collect();
        if let Some(shift) = half_planes::nearest_allowed(Vec2::ZERO, &planes, reach / 2.0) {
            strides[index].movement += shift;
            strides[index].forward = forward;
            return;
        }
    }
    strides[index].forward = walker.forward;
}
