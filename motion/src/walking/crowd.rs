//! One step of all walkers.

use super::contact::{Negotiation, Turn, Vicinity};
use super::course::{self, Course};
use super::half_planes::{self, HalfPlane};
use super::steering::{self, Steering};
use super::surroundings::{Surroundings, Terrain};
use super::walker::{Stride, Walker, WalkerState};
use crate::outline::Outline;
use glam::Vec2;
use mindseye_shaders::Device;
use mindseye_types::Spread;
use mindseye_world::{Disc, Grid};
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

/// The fewest walkers that are worth handing to another thread: in a stage that searches, and in one that does not.
const SEARCHING_GRAIN: usize = 128;
const GRAIN: usize = 1024;
/// A walker that makes less than this share of its speed along its course is blocked.
const STALLING: f32 = 0.3;

/// Steps many walkers. It keeps nothing but scratch memory, and gives the same bits on any number of threads.
#[derive(Default)]
pub struct Crowd {
    grid: Grid,
    discs: Sorted<Disc>,
    courses: Sorted<Course>,
    /// These are in the grid's order, and so are `turns` and `moves`.
    walkers: Vec<Walker>,
    steerings: Vec<Steering>,
    /// The walkers that could touch another, in the order of their right of way.
    crowded: Vec<Claim>,
    vicinities: Vec<Vicinity>,
    turns: Vec<Turn>,
    moves: Vec<Vec2>,
    strides: Vec<Stride>,
}

/// A value for each walker, in the caller's order and in the grid's.
struct Sorted<T> {
    as_given: Vec<T>,
    by_cell: Vec<T>,
}

impl<T> Default for Sorted<T> {
    fn default() -> Self {
        Self { as_given: Vec::new(), by_cell: Vec::new() }
    }
}

fn sort_by_cell<T: Copy + Send + Sync>(device: &Device, grid: &Grid, as_given: &[T], by_cell: &mut Vec<T>) {
    grid.order().par_iter().map(|rank| as_given[*rank as usize]).spread_into(device, 2 * GRAIN, by_cell);
}

/// A walker's claim to the right of way. The lowest has it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    /// The bits of [`Course::precedence`], which is not negative.
    precedence: u32,
    rank: u32,
    index: u32,
    insists: bool,
}

impl Crowd {
    /// What `seconds` do to each walker. `states` has one for each.
    pub fn step(
        &mut self,
        device: &Device,
        walkers: &[Walker],
        states: &mut [&mut WalkerState],
        terrain: Terrain<'_>,
        seconds: f32,
    ) -> &[Stride] {
        let (max_step, has_corners) = self.index(device, walkers, seconds);
        sort_by_cell(device, &self.grid, walkers, &mut self.walkers);
        let Self { grid, discs, courses, walkers: by_cell, steerings, crowded, vicinities, turns, moves, strides } =
            self;
        let surroundings = &Surroundings { walkers: by_cell, discs: &discs.by_cell, grid, terrain, seconds, max_step };

        // Each stage goes through the walkers in the order of what it reads most.
        let each = (&mut *states, walkers, grid.slots()).into_par_iter();
        let each = each.map(|(state, walker, index)| course::set(surroundings, *index as usize, walker, state));
        each.spread_into(device, SEARCHING_GRAIN, &mut courses.as_given);
        sort_by_cell(device, grid, &courses.as_given, &mut courses.by_cell);
        let each = (0..walkers.len()).into_par_iter().map(|index| steer(surroundings, &courses.by_cell, index));
        each.spread_into(device, SEARCHING_GRAIN, steerings);

        moves.clear();
        moves.extend(steerings.iter().map(|steering| steering.velocity * seconds));
        turns.clear();
        turns.resize(walkers.len(), Turn::Waiting);
        crowded.clear();
        for index in (0..walkers.len()).filter(|index| steerings[*index].is_crowded) {
            let course = &courses.by_cell[index];
            crowded.push(Claim {
                precedence: course.precedence().to_bits(),
                rank: surroundings.rank(index),
                index: index as u32,
                insists: course.insists,
            });
        }
        crowded.sort_unstable();
        let each = crowded.par_iter().map(|claim| Vicinity::of(surroundings, claim.index as usize));
        each.spread_into(device, SEARCHING_GRAIN, vicinities);
        let mut negotiation = Negotiation { surroundings, turns, moves, first: 0 };
        for (vicinity, claim) in vicinities.iter().zip(&*crowded) {
            negotiation.take_turn(vicinity, claim.insists);
        }

        let each = (states, walkers, &courses.as_given, grid.slots()).into_par_iter();
        let each = each.map(|(state, walker, course, index)| {
            if let Turn::Wedged { by } = turns[*index as usize] {
                let is_jammed = turns[by as usize] == Turn::Jammed;
                course::consider_retreat(walker, course, &courses.by_cell[by as usize], is_jammed, state);
            }
            stride(walker, course, &steerings[*index as usize], moves[*index as usize], state, seconds)
        });
        each.spread_into(device, GRAIN, strides);
        if has_corners {
            for rank in (0..walkers.len()).filter(|rank| !walkers[*rank].outline.is_disc()) {
                fit_turn(surroundings, grid.slots()[rank] as usize, strides);
            }
        }
        strides
    }

    /// Sorts the walkers by place. Gives the furthest that any can move, and whether any has corners.
    fn index(&mut self, device: &Device, walkers: &[Walker], seconds: f32) -> (f32, bool) {
        // Floats that are not negative are ordered as their bits are.
        let max_step = AtomicU32::new(0);
        let has_corners = AtomicBool::new(false);
        let disc = |walker: &Walker| {
            // Threads would contend for these if each walker wrote them.
            let step = walker.max_step(seconds).to_bits();
            if step > max_step.load(Relaxed) {
                max_step.fetch_max(step, Relaxed);
            }
            if !walker.outline.is_disc() && !has_corners.load(Relaxed) {
                has_corners.store(true, Relaxed);
            }
            Disc { centre: walker.outline.centre, radius: walker.outline.outer_radius(), world: 0 }
        };
        walkers.par_iter().map(disc).spread_into(device, 4 * GRAIN, &mut self.discs.as_given);
        self.grid.rebuild_on(device, &self.discs.as_given);
        sort_by_cell(device, &self.grid, &self.discs.as_given, &mut self.discs.by_cell);
        (f32::from_bits(max_step.into_inner()), has_corners.into_inner())
    }
}

/// One who can touch nobody needs no turn in the negotiation, and keeps out of obstacles here.
fn steer(surroundings: &Surroundings<'_>, courses: &[Course], index: usize) -> Steering {
    let walker = &surroundings.walkers[index];
    let Some(wish) = &walker.wish else { return Steering::default() };
    let (mut steering, obstacles) = steering::steer(surroundings, courses, index, wish);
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
    state.swerve = steering.swerve;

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
    let rank = surroundings.rank(index) as usize;
    let Stride { movement, forward: wanted, .. } = strides[rank];
    if wanted == walker.forward {
        return;
    }
    let reach = walker.max_step(surroundings.seconds);
    let range = 2.0 * walker.outline.outer_radius() + 2.0 * (reach + surroundings.max_step);
    let mut others = surroundings.obstacles(walker, range);
    surroundings.neighbours(index, range, |other_index, other| {
        let other_rank = surroundings.rank(other_index) as usize;
        // Those after it have yet to be told whether they may turn.
        let forward = if other_rank < rank { strides[other_rank].forward } else { other.forward };
        others.push(Outline { axis: forward.perp(), ..other.outline.shifted(strides[other_rank].movement) });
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
            strides[rank].movement += shift;
            strides[rank].forward = forward;
            return;
        }
    }
    strides[rank].forward = walker.forward;
}
