use mindseye_types::{NO_ROTATION, Shape};
use mindseye_world::{EVERY_WORLD, Entity, World, WorldExt};

fn ball(id: u32) -> Entity {
    Entity::new(id, Shape::Sphere { radius: 1.0 }).at([id as f32, 0.0, 0.0])
}

fn world_of(entities: impl IntoIterator<Item = Entity>) -> World {
    let mut world = World::new();
    for entity in entities {
        world.add(entity).unwrap();
    }
    world
}

#[test]
fn an_id_is_unique_within_its_world_and_among_shared_entities() {
    let mut world = world_of([ball(1), ball(1).in_world(1), ball(2).in_world(EVERY_WORLD)]);
    for clash in [ball(0), ball(1), ball(2).in_world(5), ball(1).in_world(EVERY_WORLD)] {
        assert_eq!(world.add(clash).unwrap_err().field(), "id");
    }
    world.remove(0, 1).unwrap();
    assert!(world.add(ball(1).in_world(EVERY_WORLD)).is_err(), "world 1 still has it");
    world.remove(1, 1).unwrap();
    assert_eq!(world.add(ball(1).in_world(EVERY_WORLD)), Ok(1));
}

#[test]
fn removing_a_whole_takes_its_parts_and_keeps_the_rest() {
    let mut world =
        world_of([ball(1), ball(2).part_of(1), ball(3), ball(4).part_of(2), ball(5).part_of(3), ball(6).part_of(1)]);
    world.remove(0, 6).unwrap();
    world.remove(0, 1).unwrap();
    assert_eq!(world.len(), 2);
    assert_eq!([3, 5].map(|id| world.entity(world.row(0, id).unwrap())), [ball(3), ball(5).part_of(3)]);
}

#[test]
fn a_refused_change_changes_nothing() {
    let mut world = world_of([ball(1), ball(2)]);
    let revision = world.revisions();
    let errors = [
        world.set_poses(0, &[[5.0; 3], [f32::INFINITY; 3]], &[NO_ROTATION; 2]),
        world.move_to(0, &[[5.0; 3]; 2], &[NO_ROTATION, [0.0; 4]], 0.1),
        world.set_poses(1, &[[5.0; 3]; 2], &[NO_ROTATION; 2]),
        world.set_velocities(0, &[[1.0; 3]], &[[f32::NAN; 3]]),
        world.edit(0, 1, |entity| {
            entity.position = [5.0; 3];
            entity.shape = Shape::Sphere { radius: -1.0 };
        }),
        world.edit(0, 1, |entity| entity.id = 3),
        world.replicate(0),
    ];
    let fields = ["positions[1]", "rotations[1]", "positions", "angular[0]", "radius", "id", "count"];
    assert_eq!(errors.map(|error| error.unwrap_err().field().to_owned()), fields);
    assert_eq!(world.revisions(), revision);
    assert_eq!([world.entity(0), world.entity(1)], [ball(1), ball(2)]);

    world.edit(0, 1, |entity| entity.glass = true).unwrap();
    assert_ne!(world.revisions(), revision, "an accepted change shows in the revision");
}

#[test]
fn moving_derives_both_velocities() {
    let mut world = world_of([ball(1)]);
    // A quarter turn about Y, written the long way round.
    world.move_to(0, &[[2.0, 0.0, -3.0]], &[[0.0, -1.0, 0.0, -1.0]], 0.5).unwrap();
    assert_eq!(world.velocities(), [[2.0, 0.0, -6.0]]);
    assert!((world.angular_velocities()[0][1] - std::f32::consts::PI).abs() < 1e-4);
}

#[test]
fn replicas_share_scenery_and_lie_in_runs() {
    let mut world =
        world_of([ball(1), ball(2).as_scenery(), ball(3).part_of(1).as_scenery(), ball(4).as_scenery().part_of(2)]);
    world.replicate(2).unwrap();
    let rows: Vec<_> = world.roles().iter().map(|role| (role.world, role.id)).collect();
    assert_eq!(rows, [(EVERY_WORLD, 2), (EVERY_WORLD, 4), (0, 1), (0, 3), (1, 1), (1, 3)]);
    assert!(world.replicate(2).is_err());
}
