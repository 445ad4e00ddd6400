//! Whether two things met between two steps, by conservative advancement (Mirtich, 1996).
//!
//! Both are taken to have moved straight. From the start of the step, the gap cannot close faster than they approach along
//! the way that separates them, so the search can skip that far ahead.

use super::worlds::Worlds;
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use mindseye_motion::lanes::separation;
use mindseye_shaders::lanes::{Floats, Mask, Vectors};
use mindseye_shaders::sketch::{SWEEPS, Term};

/// Those of `lanes` in which a term held at some time in the last step.
#[simd]
pub fn held_between_steps<S: Simd>(simd: S, worlds: &Worlds<'_, S>, term: &Term, lanes: Mask<S>) -> Mask<S> {
    let sketch = worlds.sketch;
    let mut held = Mask::splat(simd, false);
    for other in sketch.layout.members_in(term.to) {
        for thing in sketch.layout.members_in(term.what).iter().filter(|thing| *thing != other) {
            let first = *thing.min(other) as usize;
            let second = *thing.max(other) as usize;
            let way = travelled(simd, worlds, first) - travelled(simd, worlds, second);
            let offset = worlds.solid_of(simd, first).centre - worlds.solid_of(simd, second).centre;
            let reach = sketch.shapes[first].outer_radius() + sketch.shapes[second].outer_radius() + term.size;
            // (a + b)² is at most 2a² + 2b², which spares two roots.
            let may_have = lanes & !held & offset.dot(offset).simd_lt((way.dot(way) + reach * reach) * 2.0);
            if may_have.any_true() {
                held |= met_on_the_way(simd, worlds, [first, second], way, term.size, may_have);
            }
        }
    }
    held
}

#[inline(always)]
fn travelled<S: Simd>(simd: S, worlds: &Worlds<'_, S>, thing: usize) -> Vectors<S> {
    if thing == 0 {
        return worlds.balls[0].position - worlds.earlier[0].position;
    }
    worlds.velocity_of(simd, thing) * Floats::splat(simd, worlds.sketch.job.step_seconds)
}

/// `way` is how the first moved as seen from the second. If the tries run out, they met.
#[inline(always)]
fn met_on_the_way<S: Simd>(
    simd: S,
    worlds: &Worlds<'_, S>,
    [first, second]: [usize; 2],
    way: Vectors<S>,
    within: f32,
    mut undecided: Mask<S>,
) -> Mask<S> {
    let zero = Floats::splat(simd, 0.0);
    let mut own = worlds.solid_of(simd, first);
    let other = worlds.solid_of(simd, second);
    let end = own.centre;
    let turning = if first == 0 { worlds.swing(simd) } else { zero };
    let mut met = Mask::splat(simd, false);
    let mut share = zero;
    for _ in 0..SWEEPS {
        own.centre = way.mul_add(share - 1.0, end);
        if first == 0 && !own.shape.round {
            own.facing =
                Some((worlds.facing - worlds.earlier_facing).mul_add(share, worlds.earlier_facing).normalized());
        }
        let touch = separation(simd, &own, &other);
        let room = touch.distance - within;
        let closing = turning - way.dot(touch.normal);
        met |= undecided & room.simd_lt(0.0);
        undecided &= room.simd_ge(0.0) & room.simd_lt(closing * (-share + 1.0));
        if !undecided.any_true() {
            break;
        }
        share = undecided.select(share + room / closing, share);
    }
    met | undecided
}
