//! Moving sixteen bodies among the obstacles.
//!
//! A body is pushed out of the obstacle that it is deepest in, and then looked at again. So a floor lifts it before the edge
//! of the next tile is met, and flush tiles are one floor. A body that pushes cannot free is stuck, as between the jambs of
//! a door that is too narrow, and the actor then takes its step back.

use crate::sketch::records::Sketch;
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3A;
use mindseye_motion::Solid;
use mindseye_motion::lanes::{Balls, Contacts, Solids, may_be_within, meets, separation};
use mindseye_shaders::lanes::{Floats, Mask, Vectors};
use mindseye_shaders::sketch::{CONTACT_RANGE, FOOTING_GAP, FOOTING_SLOPE, PUSHES, SETTLED};

/// What travels.
pub struct Body<'a, S: Simd> {
    pub shape: &'a Solid,
    pub facing: Option<Vectors<S>>,
    /// How far its corners have gone by turning.
    pub swing: Floats<S>,
}

/// How a step's move ended.
pub struct Course<S: Simd> {
    pub has_footing: Mask<S>,
    /// The normal of the ground that pushed it last, or zero.
    pub support: Vectors<S>,
    pub is_stuck: Mask<S>,
}

/// The boxes that hold all within some reach of sixteen points.
struct Around<S: Simd> {
    min: Vectors<S>,
    max: Vectors<S>,
}

impl<S: Simd> Around<S> {
    #[inline(always)]
    fn new(simd: S, points: Vectors<S>, reach: f32) -> Self {
        let reach = Vectors::splat(simd, Vec3A::splat(reach));
        Self { min: points - reach, max: points + reach }
    }
}

/// Moves bodies for one step, sliding along what they meet. `None` if they end clear of all, and none got stuck.
#[inline(always)]
pub fn travel<S: Simd>(simd: S, sketch: &Sketch<'_>, body: &Body<'_, S>, balls: &mut Balls<S>) -> Option<Course<S>> {
    let seconds = Floats::splat(simd, sketch.job.step_seconds / sketch.job.substeps as f32);
    let reach = body.shape.outer_radius() + FOOTING_GAP;
    let mut course: Option<Course<S>> = None;
    for _ in 0..sketch.job.substeps {
        let start = balls.position;
        balls.position = balls.velocity.mul_add(seconds, start);
        let around = Around::new(simd, balls.position, reach);
        let mut is_near = Mask::splat(simd, false);
        for bounds in sketch.obstacle_bounds {
            is_near |= meets(bounds, around.min, around.max);
        }
        if is_near.any_true() || course.is_some() {
            let mut next = push_out(simd, sketch, body, start, balls);
            if let Some(earlier) = &course {
                next.is_stuck |= earlier.is_stuck;
            }
            course = Some(next);
        }
    }
    course
}

/// `start` is where the bodies were before this part of their move.
#[simd]
fn push_out<S: Simd>(
    simd: S,
    sketch: &Sketch<'_>,
    body: &Body<'_, S>,
    start: Vectors<S>,
    balls: &mut Balls<S>,
) -> Course<S> {
    let allowed_depth = sketch.job.allowed_depth;
    let none = Mask::splat(simd, false);
    let nowhere = Vectors::splat(simd, Vec3A::ZERO);
    let mut course = Course { has_footing: none, support: nowhere, is_stuck: none };
    let mut unsettled = !none;
    for push in 1..=PUSHES {
        let nearest =
            nearest_obstacles(simd, sketch, &Solids { shape: body.shape, centre: balls.position, facing: body.facing });
        course.has_footing |= unsettled & nearest.has_footing;
        let is_inside = unsettled & nearest.least.distance.simd_lt(0.0);
        if !is_inside.any_true() {
            break;
        }
        let normal = nearest.least.normal.or_else(is_inside, nowhere);
        let depth = is_inside.select(-nearest.least.distance, Floats::splat(simd, 0.0));
        let is_lifted = normal.y.simd_gt(FOOTING_SLOPE);
        if body.shape.rounding == 0.0 {
            // A flat bottom that has gone into a kerb from the side must not be lifted onto it.
            let sideways = normal.x.mul_add(normal.x, normal.z * normal.z).sqrt();
            let entered = body.swing.mul_add(sideways, (start - balls.position).dot(normal));
            course.is_stuck |= is_lifted & depth.simd_gt(entered + allowed_depth);
        }
        course.support = normal.or_else(is_lifted, course.support);
        balls.position = normal.mul_add(depth, balls.position);
        balls.velocity = normal.mul_add(-balls.velocity.dot(normal).min(0.0), balls.velocity);
        // A push that is shorter than the gap to the next obstacle cannot have led into that.
        unsettled &= depth.simd_gt(nearest.next_gap.max(SETTLED));
        if push == PUSHES {
            course.is_stuck |= unsettled & depth.simd_gt(allowed_depth);
        }
        if !unsettled.any_true() {
            break;
        }
    }
    course
}

/// How bodies stand among the obstacles.
struct Nearest<S: Simd> {
    least: Contacts<S>,
    next_gap: Floats<S>,
    has_footing: Mask<S>,
}

#[inline(always)]
fn nearest_obstacles<S: Simd>(simd: S, sketch: &Sketch<'_>, bodies: &Solids<'_, S>) -> Nearest<S> {
    let range = Floats::splat(simd, CONTACT_RANGE);
    let least = Contacts { distance: range, normal: Vectors::splat(simd, Vec3A::ZERO) };
    let mut nearest = Nearest { least, next_gap: range, has_footing: Mask::splat(simd, false) };
    let reach = bodies.shape.outer_radius() + CONTACT_RANGE;
    let around = Around::new(simd, bodies.centre, reach);
    for (obstacle, bounds) in sketch.obstacles.iter().zip(sketch.obstacle_bounds) {
        if !meets(bounds, around.min, around.max).any_true() {
            continue;
        }
        let is_near = may_be_within(simd, obstacle, bodies.centre, reach);
        if !is_near.any_true() {
            continue;
        }
        let placed = Solids { shape: obstacle, centre: Vectors::splat(simd, obstacle.centre), facing: None };
        let touch = separation(simd, bodies, &placed);
        let gap = is_near.select(touch.distance, range);
        nearest.has_footing |= gap.simd_lt(FOOTING_GAP) & touch.normal.y.simd_gt(FOOTING_SLOPE);
        nearest.next_gap = nearest.next_gap.min(gap.max(nearest.least.distance));
        nearest.least.normal = touch.normal.or_else(gap.simd_lt(nearest.least.distance), nearest.least.normal);
        nearest.least.distance = nearest.least.distance.min(gap);
    }
    nearest
}
