//! How one moment of a rehearsal stands against its goal.

use crate::goal::{Judgement, Role, Test};
use crate::groups::Groups;
use crate::outcome::Verdict;
use crate::playouts::{Playouts, Progress};
use crate::rehearsal::Rehearsal;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Takes one moment into `progress`, and gives what a second of it costs.
pub fn judge(playouts: &Playouts, world: &Rehearsal, progress: &mut Progress) -> f32 {
    progress.position = world.actor().position;
    if playouts.trace_every.is_some_and(|every| progress.steps.is_multiple_of(every)) {
        progress.trace.extend(world.balls.iter().map(|ball| ball.position.to_array()));
    }
    let goal = &playouts.premise.goal;
    let mut distance = 0.0;
    let mut cost = 0.0;
    for term in &goal.terms {
        let Measurement { gap, witness } = measure(world, term.test);
        match term.role {
            Role::Aim => {
                distance = gap;
                progress.reached = witness;
                progress.verdict = if witness.is_some() { Verdict::Met } else { Verdict::Unmet };
            }
            Role::Foul if witness.is_some() => progress.verdict = Verdict::Failed,
            Role::Cost(per_second) if witness.is_some() => cost += per_second,
            Role::Guide(weight) if gap.is_finite() => distance += weight * gap,
            _ => {}
        }
    }
    progress.closest = progress.closest.min(distance);

    let Some(closure) = &goal.judge else { return cost };
    match catch_unwind(AssertUnwindSafe(|| closure.0(world))) {
        Ok(Judgement::Costs(per_second @ 0.0..=f32::MAX)) => cost += per_second,
        Ok(Judgement::Met) if progress.verdict == Verdict::Failed => {}
        Ok(Judgement::Met) => progress.verdict = Verdict::Met,
        Ok(Judgement::Failed) => progress.verdict = Verdict::Failed,
        Ok(Judgement::Costs(_)) | Err(_) => progress.verdict = Verdict::Invalid,
    }
    cost
}

struct Measurement {
    /// The least distance, or the tilt that is lacking. Infinite where no thing has the labels.
    gap: f32,
    /// The thing that best meets the test, if any does.
    witness: Option<usize>,
}

fn measure(world: &Rehearsal, test: Test) -> Measurement {
    match test {
        Test::Near { what, to, within, in_sight } => measure_nearness(world, what, to, within, in_sight),
        Test::Tilted { what, degrees } => measure_tilt(world, what, degrees.to_radians()),
    }
}

fn measure_nearness(world: &Rehearsal, what: Groups, to: Groups, within: f32, in_sight: bool) -> Measurement {
    let mut min_squared = f32::INFINITY;
    let mut witness = None;
    let mut witness_squared = within * within;
    for other in world.members(to) {
        for index in world.members(what).filter(|index| *index != other) {
            let here = world.balls[index].position;
            let there = world.balls[other].position;
            let squared = here.distance_squared(there);
            min_squared = min_squared.min(squared);
            if squared < witness_squared && (!in_sight || world.is_clear(here.into(), there.into())) {
                witness = Some(index);
                witness_squared = squared;
            }
        }
    }
    Measurement { gap: min_squared.sqrt(), witness }
}

fn measure_tilt(world: &Rehearsal, what: Groups, radians: f32) -> Measurement {
    let lacking = world.members(what).map(|index| (index, radians - world.tilt(index)));
    match lacking.min_by(|(_, a), (_, b)| a.total_cmp(b)) {
        Some((index, lacking)) => Measurement { gap: lacking.max(0.0), witness: (lacking < 0.0).then_some(index) },
        None => Measurement { gap: f32::INFINITY, witness: None },
    }
}
