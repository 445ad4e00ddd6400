//! Rapier's arena, as checkpoints use it.

use glam::{Quat, Vec3};
use mindseye_motion::{Action, Arena, BodySpec, Dynamics, Finish, Fixture, Gait, Material, Motion, Scenery, Turn};
use mindseye_types::Shape;
use std::sync::Arc;

const RUNNER: usize = 0;
const BLOCK: usize = 1;

fn add(arena: &mut Arena, shape: Shape, dynamics: Dynamics, position: Vec3) {
    let motion = Motion { position, rotation: Quat::IDENTITY, velocity: Vec3::ZERO, angular_velocity: Vec3::ZERO };
    arena.add(&BodySpec { shape, dynamics, motion });
}

fn runner_and_block() -> Arena {
    let ball = Shape::Sphere { radius: 0.5 };
    let block = Shape::Box { half_extents: [0.5; 3] };
    let mut arena = Arena::default();
    let finish = Finish::default();
    let ground = Fixture { shape: Shape::Plane, mesh: None, position: Vec3::ZERO, rotation: Quat::IDENTITY, finish };
    arena.reset(&Arc::new(Scenery::new(vec![ground])), 9.81, 1.0 / 30.0);
    add(&mut arena, ball, Dynamics::Driven(Gait::default()), Vec3::new(0.0, 0.5, 0.0));
    add(&mut arena, block, Dynamics::Rigid(Material::default()), Vec3::new(-0.5, 0.5, -2.0));
    arena
}

fn run_to_the_left(arena: &mut Arena, steps: usize) {
    for _ in 0..steps {
        arena.drive(RUNNER, Action::new(true, Turn::Left, false));
        assert!(arena.step());
    }
}

#[test]
fn an_arena_that_was_saved_in_a_collision_goes_on_bit_for_bit() {
    let mut original = runner_and_block();
    run_to_the_left(&mut original, 6);
    assert!(original.motion(BLOCK).velocity.length() > 1.0, "the runner is pushing the block");

    let mut restored = runner_and_block();
    assert!(restored.restore(&original.save()));
    run_to_the_left(&mut original, 30);
    run_to_the_left(&mut restored, 30);
    assert_eq!(restored.motion(RUNNER), original.motion(RUNNER));
    assert_eq!(restored.motion(BLOCK), original.motion(BLOCK));
}

#[test]
fn what_another_rapier_saved_is_refused() {
    let mut arena = runner_and_block();
    let before = arena.save();
    let mut foreign = before.clone();
    // The version's length comes first, and then its first digit.
    foreign[1] = b'9';
    assert!(!arena.restore(&foreign));
    assert_eq!(arena.save(), before);
}
