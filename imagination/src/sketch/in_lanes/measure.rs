//! The distances between a term's things, in sixteen playouts.

use super::worlds::Worlds;
use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;
use mindseye_motion::Solid;
use mindseye_motion::lanes::separation;
use mindseye_shaders::lanes::{Floats, Mask, Words};
use mindseye_shaders::sketch::{NOBODY, NOWHERE, Term};

/// An upright line, grown by a radius: a centre, a ball or a standing capsule. Most pairs are two of these.
#[derive(Clone, Copy)]
struct Rod {
    half_height: f32,
    radius: f32,
}

impl Rod {
    #[inline(always)]
    fn of(shape: &Solid, term: &Term) -> Option<Self> {
        if term.surfaces == 0 {
            return Some(Self { half_height: 0.0, radius: 0.0 });
        }
        let is_rod = shape.half.x == 0.0 && (shape.half.y == 0.0 || shape.is_upright());
        is_rod.then_some(Self { half_height: shape.half.y, radius: shape.rounding })
    }
}

/// The least distance between a term's things, or [`NOWHERE`].
#[inline(always)]
pub fn least_gap<S: Simd>(simd: S, worlds: &Worlds<'_, S>, term: &Term) -> Floats<S> {
    let sketch = worlds.sketch;
    let mut gap = Floats::splat(simd, NOWHERE);
    // Rods whose radii add up alike are compared by their squares, so that a crowd takes one root.
    let mut radii = None;
    let mut min_squared = gap;
    for other in sketch.layout.members_in(term.to).iter().map(|other| *other as usize) {
        let there = worlds.position_of(simd, other);
        let other_rod = Rod::of(&sketch.shapes[other], term);
        for thing in sketch.layout.members_in(term.what).iter().map(|thing| *thing as usize) {
            if thing == other {
                continue;
            }
            let Some((rod, other_rod)) = Rod::of(&sketch.shapes[thing], term).zip(other_rod) else {
                gap = gap.min(gap_between(simd, worlds, term, thing, other));
                continue;
            };
            let mut offset = worlds.position_of(simd, thing) - there;
            offset.y = (offset.y.abs() - (rod.half_height + other_rod.half_height)).max(0.0);
            let squared = offset.dot(offset);
            if radii == Some(rod.radius + other_rod.radius) {
                min_squared = min_squared.min(squared);
                continue;
            }
            if let Some(earlier) = radii.replace(rod.radius + other_rod.radius) {
                gap = gap.min(min_squared.sqrt() - earlier);
            }
            min_squared = squared;
        }
    }
    match radii {
        Some(radii) => gap.min(min_squared.sqrt() - radii),
        None => gap,
    }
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
