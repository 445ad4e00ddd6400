//! The baseline that imagines no alternatives.

use crate::goal::Test;
use crate::playouts::Premise;
use crate::{Action, Model, Rehearsal, Turn};
use glam::{Quat, Vec3A, Vec3Swizzles};
use mindseye_motion::Arena;

/// The committed actions, and enough more to last until the next answer. It allows for its latency by dead reckoning.
pub fn head_for_the_nearest(premise: &Premise, committed: &[Action]) -> Vec<Action> {
    let (mut image, timing) = (crate::MentalImage::clone(&premise.image), premise.timing);
    let ((actor, gait), gravity) = (image.actor(), image.gravity);
    let others = image.things.iter_mut().filter(|thing| !thing.is_actor() && thing.model != Model::Fixed);
    others.for_each(|thing| thing.model = Model::Drift);
    let velocity = |index: usize| premise.image.things[index].velocity;
    let mut world = Rehearsal::start(&image.into(), velocity, timing.step_seconds, Arena::default());
    let (what, within) = match premise.goal.aim() {
        Test::Near { what, within, .. } => (what, within),
        Test::Tilted { what, .. } => (what, 0.0),
    };

    let mut actions = committed.to_vec();
    world.act(committed, timing.steps_per_action);
    while actions.len() < (2 * committed.len()).clamp(1, (premise.steps / timing.steps_per_action) as usize) {
        let here = world.balls[actor].position;
        let ways = world.members(what).filter(|index| *index != actor).map(|index| world.balls[index].position - here);
        let action =
            ways.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).map_or(Action::REST, |way| {
                let facing = (Quat::from_array(world.actor().rotation) * Vec3A::NEG_Z).xz();
                let to_the_left = way.xz().perp_dot(facing).atan2(way.xz().dot(facing));
                let is_ahead = to_the_left.abs() <= gait.turn_degrees.to_radians() * timing.action_seconds() / 2.0;
                let turn = if is_ahead {
                    Turn::Straight
                } else if to_the_left > 0.0 {
                    Turn::Left
                } else {
                    Turn::Right
                };
                let to_the_apex = gait.speed * gait.jump_speed / gravity.max(1e-3);
                Action::new(true, turn, way.y > within / 2.0 && way.xz().length() < to_the_apex + within)
            });
        world.act(&[action], timing.steps_per_action);
        actions.push(action);
    }
    actions
}
