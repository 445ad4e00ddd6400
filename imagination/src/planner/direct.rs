//! The baseline that imagines no alternatives.

use crate::goal::Test;
use crate::image::MentalImage;
use crate::models::Model;
use crate::playouts::Premise;
use crate::rehearsal::Rehearsal;
use glam::{Quat, Vec3A, Vec3Swizzles};
use mindseye_motion::{Action, Arena, Turn};

/// The committed actions, and enough more to last until the next answer. It allows for its latency by dead reckoning.
pub fn head_for_the_nearest(premise: &Premise, committed: &[Action]) -> Vec<Action> {
    let steps_per_action = premise.timing.steps_per_action;
    let length = (2 * committed.len()).clamp(1, (premise.steps / steps_per_action) as usize);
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
    let mut image = MentalImage::clone(&premise.image);
    for thing in &mut image.things {
        if !thing.is_actor() && thing.model != Model::Fixed {
            thing.model = Model::Drift;
        }
    }
    let velocity = |index: usize| premise.image.things[index].velocity;
    Rehearsal::start(&image.into(), velocity, premise.timing.step_seconds, Arena::default())
}

/// Runs at the nearest thing of the aim, and jumps if it is overhead and within a leap.
fn next_action(premise: &Premise, world: &Rehearsal) -> Action {
    let (actor, gait) = premise.image.actor();
    let (what, within) = match premise.goal.aim() {
        Test::Near { what, within, .. } => (what, within),
        Test::Tilted { what, .. } => (what, 0.0),
    };
    let here = world.balls[actor].position;
    let offsets = world.members(what).filter(|index| *index != actor).map(|index| world.balls[index].position - here);
    let Some(offset) = offsets.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared())) else {
        return Action::REST;
    };

    let facing = (Quat::from_array(world.actor().rotation) * Vec3A::NEG_Z).xz();
    let to_the_left = offset.xz().perp_dot(facing).atan2(offset.xz().dot(facing));
    let turn = if to_the_left.abs() <= gait.turn_degrees.to_radians() * premise.timing.action_seconds() / 2.0 {
        Turn::Straight
    } else if to_the_left > 0.0 {
        Turn::Left
    } else {
        Turn::Right
    };
    let to_the_apex = gait.speed * gait.jump_speed / premise.image.gravity.max(1e-3);
    Action::new(true, turn, offset.y > within / 2.0 && offset.xz().length() < to_the_apex + within)
}
