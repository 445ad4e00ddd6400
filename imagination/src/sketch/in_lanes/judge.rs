//! How sixteen playouts stand against their goal.

use super::measure::{least_gap, witness};
use super::sweep::held_between_steps;
use super::worlds::Worlds;
use fearless_simd::{Simd, prelude::*};
use mindseye_shaders::lanes::{Floats, Mask, Vectors, Words, fade};
use mindseye_shaders::sketch::{
    AIM, BROKEN, CLEARANCE, COST, DEEPEST_FALLOFF, DISTANCE, EFFORT, Ending, FLYER, FOUL, FOULED, GUIDE, HOLDS,
    JUMP_THRESHOLD, LARGEST, NOBODY, NOWHERE, RUNNING, SPEED, TERMINAL, TO_POINT, Term,
};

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

    /// Judges the worlds' moment, and gives the lanes whose playouts end with it.
    #[inline(always)]
    pub fn take_in(&mut self, simd: S, worlds: &Worlds<'_, S>) -> Mask<S> {
        let mut sound = self.open;
        for ball in &worlds.balls {
            let Vectors { x, y, z } = ball.position.abs();
            sound &= x.simd_le(LARGEST) & y.simd_le(LARGEST) & z.simd_le(LARGEST);
        }
        let is_last = self.last_steps.simd_eq(worlds.moment);
        let moment = judge(simd, worlds, sound, is_last);
        self.reached = sound.select(moment.reached, self.open.select(Words::splat(simd, BROKEN), self.reached));
        self.steps = sound.select(Words::splat(simd, worlds.moment), self.steps);
        self.position = worlds.balls[0].position.or_else(sound, self.position);
        self.closest = sound.select(self.closest.min(moment.distance), self.closest);
        self.cost = sound.select(self.cost + moment.cost, self.cost);
        let ended = self.open & (is_last | self.reached.simd_ne(NOBODY));
        self.open &= !ended;
        ended
    }

    #[inline(always)]
    pub fn are_all_over(&self) -> bool {
        !self.open.any_true()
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
    cost: Floats<S>,
    /// As in [`Ending`].
    reached: Words<S>,
}

/// What it gives outside of `lanes` is of no use.
#[inline(always)]
fn judge<S: Simd>(simd: S, worlds: &Worlds<'_, S>, lanes: Mask<S>, is_last: Mask<S>) -> Moment<S> {
    let job = &worlds.sketch.job;
    let zero = Floats::splat(simd, 0.0);
    let mut moment = Moment { distance: zero, cost: zero, reached: Words::splat(simd, NOBODY) };
    let mut gap = zero;
    let mut measured = NOBODY;
    for term in &worlds.sketch.layout.terms {
        let is_over = is_last | moment.reached.simd_ne(NOBODY);
        if (term.role == TERMINAL && !(lanes & is_over).any_true()) || (term.role == RUNNING && worlds.moment == 0) {
            continue;
        }
        if term.measure <= CLEARANCE && term.pairs != measured {
            gap = least_gap(simd, worlds, term);
            measured = term.pairs;
        }
        let mut holds = lanes & gap.simd_lt(term.size);
        if term.measure == HOLDS && (term.role == AIM || term.in_sight != 0) && holds.any_true() {
            let found = witness(simd, worlds, term, holds);
            holds = found.simd_ne(NOBODY);
            moment.reached = if term.role == AIM { found } else { moment.reached };
        }
        match term.role {
            AIM => moment.distance = gap.max(0.0),
            FOUL => {
                let may_have_held = lanes & !holds & gap.simd_lt(term.size + job.max_closing);
                if term.surfaces != 0 && term.in_sight == 0 && worlds.moment != 0 && may_have_held.any_true() {
                    holds |= held_between_steps(simd, worlds, term, may_have_held);
                }
                moment.reached = holds.select(Words::splat(simd, FOULED), moment.reached);
            }
            role => {
                let value = value_of(simd, worlds, term, gap, holds) * term.weight;
                match role {
                    GUIDE => moment.distance += value,
                    COST => moment.cost += is_over.select(zero, value * job.step_seconds),
                    RUNNING => moment.cost += value * job.step_seconds,
                    _ => moment.cost += is_over.select(value, zero),
                }
            }
        }
    }
    if worlds.moment != 0 && job.effort != 0.0 {
        let strain = worlds.action.z.simd_gt(JUMP_THRESHOLD).select(zero + 1.0, worlds.action.x.abs());
        moment.cost += strain * (job.effort * job.step_seconds);
    }
    moment
}

/// `gap` is the least between the term's things, where it has any.
#[inline(always)]
fn value_of<S: Simd>(simd: S, worlds: &Worlds<'_, S>, term: &Term, gap: Floats<S>, holds: Mask<S>) -> Floats<S> {
    let job = &worlds.sketch.job;
    let zero = Floats::splat(simd, 0.0);
    let actor = &worlds.balls[0];
    match term.measure {
        HOLDS => holds.select(zero + 1.0, zero),
        DISTANCE => gap.simd_lt(NOWHERE).select(gap.max(0.0), zero),
        CLEARANCE => fade((gap.min(LARGEST) * term.size.recip()).max(-DEEPEST_FALLOFF).min(60.0)),
        TO_POINT => {
            let offset = actor.position - Vectors::splat(simd, term.point.into());
            offset.dot(offset).sqrt()
        }
        SPEED => {
            let velocity = Vectors { y: actor.velocity.y * f32::from(job.drive == FLYER), ..actor.velocity };
            let excess = velocity.dot(velocity).sqrt() - term.size;
            excess * excess
        }
        EFFORT => worlds.action.dot(worlds.action),
        _ if worlds.moment <= 1 && job.has_last_action == 0 => zero,
        _ => {
            let change = worlds.action - worlds.earlier_action;
            change.dot(change) * job.step_seconds.recip()
        }
    }
}
