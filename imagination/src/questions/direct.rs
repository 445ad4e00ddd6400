//! The baseline that imagines no alternatives.

use crate::cast::Cast;
use crate::condition::Test;
use crate::models::Model;
use crate::premise::Premise;
use crate::rehearsal::Rehearsal;
use glam::Vec3Swizzles;
use mindseye_motion::{Action, Drive, head_for, level_facing};

/// The committed actions, and enough more to last until the next answer. It allows for its latency by dead reckoning.
pub fn head_for_the_nearest(premise: &Premise, committed: &[Action], longest: usize) -> Vec<Action> {
    let steps_per_action = premise.timing.steps_per_action;
    let length = (2 * committed.len()).clamp(1, longest);
    let mut world = dead_reckoning(premise);
    let mut actions = committed.to_vec();
    world.act(committed, steps_per_action);
    while actions.len() < length {
        let action = next_action(premise, &world);
        world.act(&[action], steps_per_action);
        actions.push(action);
    }
    actions
}

/// A world in which all that moves, but for the actor, keeps its velocity.
fn dead_reckoning(premise: &Premise) -> Rehearsal {
    let mut image = premise.cast.image.clone();
    for thing in &mut image.things {
        if !thing.is_actor() && thing.model != Model::Fixed {
            thing.model = Model::Drift;
        }
    }
    Rehearsal::of(Cast::new(image, premise.timing.step_seconds))
}

/// Runs at the nearest thing of the aim, and jumps if it is overhead and within a leap.
fn next_action(premise: &Premise, world: &Rehearsal) -> Action {
    let Cast { actor, gait, .. } = *premise.cast;
    let (what, within) = match premise.goal.aim() {
        Some(Test::Near { pairs, within }) => (pairs.what, within),
        Some(Test::Tilted { what, .. }) => (what, 0.0),
        None => return Action::REST,
    };
    let here = world.balls[actor].position;
    let offsets =
        premise.cast.members(what).filter(|index| *index != actor).map(|index| world.balls[index].position - here);
    let Some(offset) = offsets.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared())) else {
        return Action::REST;
    };

    let action = head_for(&gait, level_facing(world.rotations[actor]), offset, 1.0, premise.timing.action_seconds());
    if gait.drive != Drive::Walker {
        return action;
    }
    let to_the_apex = gait.speed * gait.jump_speed / premise.cast.image.gravity.max(1e-3);
    Action::new(true, action.turn(), offset.y > within / 2.0 && offset.xz().length() < to_the_apex + within)
}
