//! How sixteen playouts stand against their goal.

use super::sight::is_clear;
use crate::sketch::records::Sketch;
use fearless_simd::{Simd, prelude::*};
use mindseye_motion::lanes::Balls;
use mindseye_shaders::lanes::{Floats, Mask, Vectors, Words};
use mindseye_shaders::sketch::{AIM, BROKEN, Ending, FOUL, FOULED, GUIDE, LARGEST, NOBODY, NOWHERE, Term};

/// Sixteen [`Ending`]s in the making. That of a lane stops changing once its playout is over.
pub struct Scores<S: Simd> {
    /// The lanes whose playouts go on.
    open: Mask<S>,
    /// Where each lane's sequence runs out.
    last_steps: Words<S>,
    position: Vectors<S>,
    closest: Floats<S>,
    cost: Floats<S>,
    steps: Words<S>,
    reached: Words<S>,
}

impl<S: Simd> Scores<S> {
    #[inline(always)]
    pub fn new(simd: S, position: Vectors<S>, last_steps: Words<S>) -> Self {
        Self {
            open: Mask::splat(simd, true),
            last_steps,
            position,
            closest: Floats::splat(simd, NOWHERE),
            cost: Floats::splat(simd, 0.0),
            steps: Words::splat(simd, 0),
            reached: Words::splat(simd, NOBODY),
        }
    }

    /// Judges the moment before `step`, and charges for that step. Gives false once all playouts are over.
    #[inline(always)]
    pub fn take_in(&mut self, simd: S, sketch: &Sketch<'_>, balls: &[Balls<S>], step: u32) -> bool {
        let mut sound = self.open;
        for ball in balls {
            let Vectors { x, y, z } = ball.position.abs();
            sound &= x.simd_le(LARGEST) & y.simd_le(LARGEST) & z.simd_le(LARGEST);
        }
        let moment = judge(simd, sketch, balls);
        self.reached = sound.select(moment.reached, self.open.select(Words::splat(simd, BROKEN), self.reached));
        self.steps = sound.select(Words::splat(simd, step), self.steps);
        self.position = balls[0].position.or_else(sound, self.position);
        self.closest = sound.select(self.closest.min(moment.distance), self.closest);
        self.open &= self.reached.simd_eq(NOBODY) & self.last_steps.simd_ne(step);
        self.cost += self.open.select(moment.cost_per_second * sketch.job.step_seconds, Floats::splat(simd, 0.0));
        self.open.any_true()
    }

    #[inline(always)]
    pub fn ending(&self, lane: usize) -> Ending {
        Ending {
            position: self.position.lane(lane),
            closest: self.closest[lane],
            cost: self.cost[lane],
            steps: self.steps[lane],
            reached: self.reached[lane],
            ..Ending::default()
        }
    }
}

/// What a goal makes of one moment.
struct Moment<S: Simd> {
    /// From the aim, with the guides added.
    distance: Floats<S>,
    cost_per_second: Floats<S>,
    /// As in [`Ending`].
    reached: Words<S>,
}

#[inline(always)]
fn judge<S: Simd>(simd: S, sketch: &Sketch<'_>, balls: &[Balls<S>]) -> Moment<S> {
    let zero = Floats::splat(simd, 0.0);
    let mut moment = Moment { distance: zero, cost_per_second: zero, reached: Words::splat(simd, NOBODY) };
    for term in &sketch.terms {
        let Measurement { gap, witness } = measure(simd, sketch, balls, term);
        match term.role {
            AIM => {
                moment.distance = gap.unwrap_or(zero + NOWHERE);
                moment.reached = witness;
            }
            FOUL => moment.reached = witness.simd_ne(NOBODY).select(Words::splat(simd, FOULED), moment.reached),
            GUIDE => moment.distance += gap.unwrap_or(zero) * term.weight,
            _ => moment.cost_per_second += witness.simd_ne(NOBODY).select(zero + term.weight, zero),
        }
    }
    moment
}

struct Measurement<S: Simd> {
    /// The least distance between a term's movers, if it has any.
    gap: Option<Floats<S>>,
    /// The mover that best meets the term, or [`NOBODY`].
    witness: Words<S>,
}

#[inline(always)]
fn measure<S: Simd>(simd: S, sketch: &Sketch<'_>, balls: &[Balls<S>], term: &Term) -> Measurement<S> {
    let members = |groups: u32| (0..balls.len()).filter(move |index| sketch.movers[*index].groups & groups != 0);
    let mut has_pair = false;
    let mut min_squared = Floats::splat(simd, NOWHERE);
    let mut witness = Words::splat(simd, NOBODY);
    let mut witness_squared = Floats::splat(simd, term.within * term.within);
    for other in members(term.to) {
        for index in members(term.what).filter(|index| *index != other) {
            let offset = balls[index].position - balls[other].position;
            let squared = offset.dot(offset);
            has_pair = true;
            min_squared = min_squared.min(squared);
            let mut better = squared.simd_lt(witness_squared);
            if term.in_sight != 0 {
                better = is_clear(simd, sketch, better, balls[index].position, balls[other].position);
            }
            witness = better.select(Words::splat(simd, index as u32), witness);
            witness_squared = better.select(squared, witness_squared);
        }
    }
    Measurement { gap: has_pair.then_some(min_squared.sqrt()), witness }
}
