//! What holds of any scene.

use crate::common::*;
use crate::reference;
use glam::{Quat, Vec3};
use mindseye_perception::*;
use proptest::prelude::*;
use std::cell::Cell;

/// Primitives from a hair to a house in size, on a tilted plane, and eyes that look every way among them.
fn scattered(seed: u64, camera: Camera) -> (Vec<Entity>, Vec<Eye>) {
    let mut random = random(seed);
    let tilt = Quat::from_rotation_z(random.between(-0.3, 0.3));
    let mut entities = vec![Entity::new(1, Shape::Plane).at([0.0, -3.0, 0.0]).turned(tilt.into()).as_scenery()];
    let mut eyes = Vec::new();
    for id in 2..400 {
        let sizes = [0; 3].map(|_| 0.01 + 3.0 * random.unit().powi(4));
        let shape = any_shape(&mut random, sizes);
        let position = Vec3::new(30.0, 2.0, 30.0) * Vec3::from(any_vector(&mut random));
        let mut entity = Entity::new(id, shape).at(position.into()).turned(any_rotation(&mut random));
        entity.velocity[0] = random.between(-1.0, 1.0);
        entities.push(entity.colored(any_color(&mut random)));
        let rotation =
            if id % 200 == 0 { Quat::from_rotation_y(random.angle()).into() } else { any_rotation(&mut random) };
        if id % 100 == 0 {
            eyes.push(Eye::new(id, camera).at(position.into()).turned(rotation).owned_by(id));
        }
    }
    (entities, eyes)
}

/// Holds both backends' ids to the reference, and their sightings to each other. Gives how many sightings it compared.
fn assert_backends_agree(world: &World, eyes: &[Eye]) -> usize {
    let expected: Vec<u32> = eyes.iter().flat_map(|eye| reference::view(world, &[], eye)).map(|hit| hit.id).collect();
    let request = Request::new(Outputs::ID | Outputs::SIGHTINGS);
    let [on_gpu, on_cpu] = [gpu(), cpu()].map(|device| look(&mut Perception::new(device), world, eyes, &request));
    for looks in [&on_gpu, &on_cpu] {
        let ids = looks.batches()[0].id();
        assert_eq!(ids.len(), expected.len());
        let wrong = ids.iter().zip(&expected).filter(|(a, b)| a != b).count();
        assert!(wrong <= 2, "{wrong} pixels differ");
    }
    let mut compared = 0;
    for (a, b) in on_gpu.iter().zip(on_cpu.iter()).filter(|(a, b)| a.id() == b.id()) {
        assert_eq!(a.sightings().len(), b.sightings().len());
        for (a, b) in a.sightings().iter().zip(b.sightings()) {
            assert!((a.salience - b.salience).abs() < 0.02, "{a:?} {b:?}");
            // Two that are nearly as salient may change places.
            if a.id == b.id {
                assert_eq!((a.pixels, a.bounds), (b.pixels, b.bounds));
                assert!(Vec3::from(a.position).distance(b.position.into()) < 0.01, "{a:?} {b:?}");
                compared += 1;
            }
        }
    }
    compared
}

#[test]
fn culling_loses_nothing_and_the_backends_agree() {
    let compared = Cell::new(0);
    proptest!(fixed_cases(), |(seed: u64, side in prop::sample::select(vec![23, 64]), fov in 20.0..160.0_f32, far in 5.0..60.0_f32)| {
        let mut camera = Camera::pinhole(side, side, fov);
        camera.far = far;
        let (entities, eyes) = scattered(seed, camera);
        compared.update(|count| count + assert_backends_agree(&world_of(entities), &eyes));
    });
    assert!(compared.get() > 50, "only {} sightings were compared", compared.get());
}

#[test]
fn no_eyes_no_entities_and_everything_on_one_spot_all_work() {
    let heap = world_of((1..=3000).map(|id| ball(id, 0.5, [0.0, 0.0, -4.0]).colored(RED)));
    let request = Request::new(Outputs::ALL);
    on_every_backend(|perception| {
        assert!(look(perception, &heap, &[], &request).is_empty());
        let nothing = look(perception, &World::new(), &[eye()], &request);
        assert!(nothing.eye(0).id() == [0; 4096] && nothing.eye(0).sightings().is_empty());
        let looks = look(perception, &heap, &[eye(), eye().at([0.0, 0.0, -4.0])], &request);
        assert_eq!([ids(looks.eye(0)), ids(looks.eye(1))], [vec![1], vec![]]);
    });
}
