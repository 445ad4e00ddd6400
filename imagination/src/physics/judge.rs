//! How one moment of a rehearsal stands against its goal.

use super::gaps::Pair;
use super::playout::Progress;
use crate::condition::{Pairs, Test};
use crate::cost::Measure;
use crate::goal::{Goal, Judgement, Role};
use crate::groups::Groups;
use crate::played::JUDGED_MET;
use crate::rehearsal::Rehearsal;
use glam::{Vec3A, Vec3Swizzles};
use mindseye_motion::{Drive, level_facing};
use mindseye_shaders::sketch::{BROKEN, DEEPEST_FALLOFF, Ending, FOULED, HEADING_SPEED, NOBODY};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The playout's ending, with this moment taken in.
pub fn judge(goal: &Goal, world: &Rehearsal, progress: &Progress, is_last: bool) -> Ending {
    let mut ending = Ending { position: world.actor().position, ..progress.ending };
    let mut distance = 0.0;
    for term in &goal.terms {
        let (Measure::Holds(test), Role::Aim | Role::Foul | Role::Guide) = (term.measure, term.role) else { continue };
        let Measurement { gap, witness } = measure(world, test);
        match term.role {
            Role::Aim => {
                distance = gap.max(0.0);
                ending.reached = witness.map_or(NOBODY, |thing| thing as u32);
            }
            Role::Foul if witness.is_some() || held_between_steps(world, progress, test) => ending.reached = FOULED,
            Role::Guide if gap.is_finite() => distance += term.weight * gap.max(0.0),
            _ => {}
        }
    }
    ending.closest = ending.closest.min(distance);

    let mut closures_cost = 0.0;
    match goal.judge.as_ref().map(|closure| catch_unwind(AssertUnwindSafe(|| closure.0(world)))) {
        Some(Ok(Judgement::Costs(per_second @ 0.0..=f32::MAX))) => closures_cost = per_second,
        Some(Ok(Judgement::Met)) if ending.reached == NOBODY => ending.reached = JUDGED_MET,
        None | Some(Ok(Judgement::Met)) => {}
        Some(Ok(Judgement::Failed)) => ending.reached = FOULED,
        Some(Ok(Judgement::Costs(_)) | Err(_)) => ending.reached = BROKEN,
    }

    let is_over = is_last || ending.reached != NOBODY;
    let step_ahead = if is_over { 0.0 } else { world.cast.step_seconds };
    let step_behind = if ending.steps == 0 { 0.0 } else { world.cast.step_seconds };
    for term in &goal.terms {
        let factor = match term.role {
            Role::Cost => step_ahead,
            Role::Running => step_behind,
            Role::Terminal => f32::from(is_over),
            Role::Aim | Role::Foul | Role::Guide => 0.0,
        };
        if factor > 0.0 {
            ending.cost += term.weight * factor * value_of(world, progress, term.measure);
        }
    }
    let action = progress.action.unwrap_or_default();
    let strain = action.controls()[0].abs().max(action.jumps().into());
    ending.cost += closures_cost * step_ahead + goal.effort * strain * step_behind;
    ending
}

fn value_of(world: &Rehearsal, progress: &Progress, what: Measure) -> f32 {
    let actor = &world.balls[world.cast.actor];
    let controls = Vec3A::from(progress.action.unwrap_or_default().controls());
    match what {
        Measure::Holds(test) => measure(world, test).witness.is_some().into(),
        Measure::Distance(pairs) => {
            Some(measure_nearness(world, pairs, 0.0).gap).filter(|gap| gap.is_finite()).unwrap_or(0.0)
        }
        Measure::Clearance { pairs, falloff } => {
            (-measure_nearness(world, pairs, 0.0).gap / falloff).min(DEEPEST_FALLOFF).exp()
        }
        Measure::ToPoint(point) => actor.position.distance(point.into()),
        Measure::Speed(wanted) if world.cast.gait.drive == Drive::Flyer => (actor.velocity.length() - wanted).powi(2),
        Measure::Speed(wanted) => (actor.velocity.xz().length() - wanted).powi(2),
        Measure::Effort => controls.length_squared(),
        Measure::Smoothness => {
            let earlier = progress.earlier_action.map_or(controls, |action| action.controls().into());
            controls.distance_squared(earlier) / world.cast.step_seconds
        }
    }
}

struct Measurement {
    /// The least distance, or the tilt that is lacking. Infinite where no thing has the labels.
    gap: f32,
    /// The thing that best meets the test, if any does.
    witness: Option<usize>,
}

fn measure(world: &Rehearsal, test: Test) -> Measurement {
    match test {
        Test::Near { pairs, within } => measure_nearness(world, pairs, within),
        Test::Tilted { what, degrees } => measure_tilt(world, what, degrees.to_radians()),
    }
}

/// Each thing of `what` comes before its thing of `to`.
fn all_of(world: &Rehearsal, pairs: Pairs) -> impl Iterator<Item = Pair<'_>> {
    let with = move |other| world.cast.members(pairs.what).map(move |thing| Pair { world, things: [thing, other] });
    world.cast.members(pairs.to).flat_map(with).filter(|pair| pair.things[0] != pair.things[1])
}

fn measure_nearness(world: &Rehearsal, pairs: Pairs, within: f32) -> Measurement {
    let mut found = Measurement { gap: f32::INFINITY, witness: None };
    let mut witness_gap = within;
    all_of(world, pairs).for_each(|pair| {
        let [thing, other] = pair.things;
        let gap =
            if pairs.surfaces { pair.gap() } else { world.balls[thing].position.distance(world.balls[other].position) };
        found.gap = found.gap.min(gap);
        if gap < witness_gap && (pairs.sight.is_none() || sees(world, other, thing, pairs.min_cosine())) {
            found.witness = Some(thing);
            witness_gap = gap;
        }
    });
    found
}

fn sees(world: &Rehearsal, watcher: usize, thing: usize, min_cosine: f32) -> bool {
    let offset = (world.balls[thing].position - world.balls[watcher].position).xz();
    let velocity = world.balls[watcher].velocity.xz();
    let looks_ahead = watcher != world.cast.actor && velocity.length() > HEADING_SPEED;
    let facing = if looks_ahead { velocity.normalize() } else { level_facing(world.rotations[watcher]) };
    facing.dot(offset) >= min_cosine * offset.length() && world.surroundings().is_clear(&world.balls, thing, watcher)
}

fn held_between_steps(world: &Rehearsal, progress: &Progress, test: Test) -> bool {
    let Test::Near { pairs, within } = test else { return false };
    let earlier = &progress.earlier_poses;
    pairs.are_swept() && !earlier.is_empty() && all_of(world, pairs).any(|pair| pair.met_on_the_way(earlier, within))
}

fn measure_tilt(world: &Rehearsal, what: Groups, radians: f32) -> Measurement {
    let tilt = |index: usize| (world.rotations[index] * Vec3A::Y).y.clamp(-1.0, 1.0).acos();
    let lacking = world.cast.members(what).map(|index| (index, radians - tilt(index)));
    match lacking.min_by(|(_, a), (_, b)| a.total_cmp(b)) {
        Some((index, lacking)) => Measurement { gap: lacking.max(0.0), witness: (lacking < 0.0).then_some(index) },
        None => Measurement { gap: f32::INFINITY, witness: None },
    }
}
