//! The distances between a term's things, in sixteen playouts.

use super::worlds::Worlds;
use crate::sketch::records::Rod;
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use mindseye_motion::lanes::separation;
use mindseye_shaders::lanes::{Floats, Mask, Vectors, Words};
use mindseye_shaders::sketch::{NOBODY, NOWHERE, Term};

/// The least distance between a term's things, or [`NOWHERE`].
#[inline(always)]
pub fn least_gap<S: Simd>(simd: S, worlds: &Worlds<'_, S>, term: &Term) -> Floats<S> {
    let sketch = worlds.sketch;
    let what = sketch.layout.members_in(term.what);
    let to = sketch.layout.members_in(term.to);
    let (few, many) = if what.len() < to.len() { (what, to) } else { (to, what) };
    let rod =
        |thing: u32| if term.surfaces == 0 { Some(Rod::default()) } else { Rod::of(&sketch.shapes[thing as usize]) };
    let mut gap = Floats::splat(simd, NOWHERE);
    for &one in few {
        let mut rest = many;
        while let Some(&first) = rest.first() {
            let alike;
            (alike, rest) = rest.split_at(rest.partition_point(|thing| *thing < sketch.alike_until[first as usize]));
            if let Some((own, theirs)) = rod(one).zip(rod(first)) {
                // Rods that are alike are compared by their squares, so that a crowd takes one root.
                let squared = min_squared(simd, worlds, one, alike, own.half_height + theirs.half_height);
                gap = gap.min(squared.sqrt() - (own.radius + theirs.radius));
                continue;
            }
            for &other in alike.iter().filter(|other| **other != one) {
                gap = gap.min(gap_between(simd, worlds, term, one as usize, other as usize));
            }
        }
    }
    gap
}

/// The least squared distance from one upright line to others, which are all movers or all shared. `height` is two halves.
#[inline(always)]
fn min_squared<S: Simd>(simd: S, worlds: &Worlds<'_, S>, one: u32, others: &[u32], height: f32) -> Floats<S> {
    let here = worlds.position_of(simd, one as usize);
    let movers = worlds.balls.len();
    let mut least = Floats::splat(simd, f32::INFINITY);
    if (others[0] as usize) < movers {
        for other in others.iter().filter(|other| **other != one) {
            least = least.min(squared(worlds.balls[*other as usize].position - here, height));
        }
    } else {
        for other in others.iter().filter(|other| **other != one) {
            least = least.min(squared(Vectors::splat(simd, worlds.shared[*other as usize - movers]) - here, height));
        }
    }
    least
}

#[inline(always)]
fn squared<S: Simd>(mut offset: Vectors<S>, height: f32) -> Floats<S> {
    if height > 0.0 {
        offset.y = (offset.y.abs() - height).max(0.0);
    }
    offset.dot(offset)
}

#[simd]
fn gap_between<S: Simd>(simd: S, worlds: &Worlds<'_, S>, term: &Term, thing: usize, other: usize) -> Floats<S> {
    if term.surfaces != 0 {
        // Only the first of the two can be the actor, which turns.
        return separation(simd, &worlds.solid_of(simd, thing.min(other)), &worlds.solid_of(simd, thing.max(other)))
            .distance;
    }
    let offset = worlds.position_of(simd, thing) - worlds.position_of(simd, other);
    offset.dot(offset).sqrt()
}

/// In each of `lanes`, the thing that best meets a term, or [`NOBODY`].
#[simd]
pub fn witness<S: Simd>(simd: S, worlds: &Worlds<'_, S>, term: &Term, lanes: Mask<S>) -> Words<S> {
    let layout = worlds.sketch.layout;
    let mut witness = Words::splat(simd, NOBODY);
    let mut witness_gap = Floats::splat(simd, term.size);
    for other in layout.members_in(term.to).iter().map(|other| *other as usize) {
        for thing in layout.members_in(term.what).iter().map(|thing| *thing as usize).filter(|thing| *thing != other) {
            let gap = gap_between(simd, worlds, term, thing, other);
            let mut better = lanes & gap.simd_lt(witness_gap);
            if term.in_sight != 0 && better.any_true() {
                let offset = worlds.position_of(simd, thing) - worlds.position_of(simd, other);
                better = worlds.is_clear(
                    simd,
                    better & worlds.is_in_view(simd, other, offset, term.min_cosine),
                    thing,
                    other,
                );
            }
            witness = better.select(Words::splat(simd, thing as u32), witness);
            witness_gap = better.select(gap, witness_gap);
        }
    }
    witness
}
