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

/// A lone runner's flights are worked out without Rapier, and a far block gives them back to it.
#[test]
fn a_lone_runner_jumps_as_one_in_company_does() {
    let fixture =
        |shape, position| Fixture { shape, mesh: None, position, rotation: Quat::IDENTITY, finish: Finish::default() };
    let wall = fixture(Shape::Box { half_extents: [50.0, 5.0, 0.5] }, Vec3::new(0.0, 5.0, -12.0));
    let roof = fixture(Shape::Box { half_extents: [50.0, 0.5, 2.0] }, Vec3::new(0.0, 2.3, -10.0));
    let scenery = Arc::new(Scenery::new(vec![fixture(Shape::Plane, Vec3::ZERO), wall, roof]));
    for shape in [Shape::Sphere { radius: 0.5 }, Shape::Box { half_extents: [0.3, 0.5, 0.4] }] {
        let lone = || {
            let mut arena = Arena::default();
            arena.reset(&scenery, 9.81, 1.0 / 30.0);
            add(&mut arena, shape, Dynamics::Driven(Gait::default()), Vec3::Y * 0.5);
            arena
        };
        let mut arenas = [lone(), lone(), lone()];
        add(&mut arenas[1], shape, Dynamics::Rigid(Material::default()), Vec3::new(0.0, 0.5, 90.0));
        let mut highest = 0.0_f32;
        for step in 0..150 {
            if step == 9 {
                let saved = arenas[0].save();
                assert!(arenas[2].restore(&saved));
            }
            for arena in &mut arenas[..if step < 9 { 2 } else { 3 }] {
                arena.drive(RUNNER, Action::new(true, Turn::Straight, step % 50 == 3));
                assert!(arena.step());
            }
            let [alone, in_company] = [0, 1].map(|index| arenas[index].motion(RUNNER).position);
            assert!(alone.distance(in_company) < 2e-3, "step {step}: {alone} and {in_company}");
            highest = highest.max(alone.y);
        }
        assert!(highest > 1.5 && arenas[0].motion(RUNNER).position.z < -10.9);
        assert_eq!(arenas[2].motion(RUNNER), arenas[0].motion(RUNNER));
    }
}
