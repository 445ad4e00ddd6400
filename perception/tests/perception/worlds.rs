//! Many worlds in a batch, bodies of many parts, and what goes to and from the GPU.

use crate::common::*;
use mindseye_perception::*;
use mindseye_shaders::DeviceExt;

#[test]
fn an_eye_sees_its_own_world_and_what_is_shared() {
    let world = world_of([
        ball(1, 1.0, [0.0, 0.0, -5.0]).in_world(1),
        ball(2, 1.0, [3.0, 0.0, -5.0]).in_world(EVERY_WORLD),
        ball(1, 1.0, [-3.0, 0.0, -5.0]).in_world(70_000),
    ]);
    on_every_backend(|perception| {
        let looks = look(perception, &world, &[0, 1, 70_000].map(|n| eye().in_world(n)), &Request::new(Outputs::ALL));
        let visible: Vec<Vec<u32>> =
            looks.iter().map(|look| look.visible().iter().map(|seen| seen.id).collect()).collect();
        assert_eq!(visible, [vec![2], vec![1, 2], vec![1, 2]]);
        assert_eq!([1, 2].map(|eye| looks.eye(eye).id()[32 * 64 + 32]), [1, 0]);
    });
}

/// `count` worlds that share a backdrop. In each, a ball has a place, a colour and a size of its own.
fn replicas(count: u32) -> World {
    let mut world = world_of([ball(1, 0.5, [0.0; 3]), backdrop(GREY, 9.0)]);
    world.replicate(count).unwrap();
    for number in 0..count {
        let varied = ball(1, 0.5 + (number % 3) as f32 / 10.0, [(number % 5) as f32 - 2.0, 0.0, -6.0]).in_world(number);
        world.edit(number, 1, |entity| *entity = varied.colored([250, number as u8 / 4, 20])).unwrap();
    }
    world
}

#[test]
fn four_thousand_worlds_of_eight_eyes_give_sightings() {
    let world = replicas(4096);
    assert_eq!(world.len(), 4096 + 1, "the scenery is stored once");
    let eyes: Vec<Eye> = (0..4096 * 8)
        .map(|n| Eye::new(n % 8, Camera::pinhole(16, 16, 70.0)).at([0.0, (n % 8) as f32 / 8.0, 0.0]).in_world(n / 8))
        .collect();
    for device in [gpu(), cpu()] {
        let looks = look(&mut Perception::new(device), &world, &eyes, &Request::new(Outputs::SIGHTINGS));
        for (eye, look) in eyes.iter().zip(looks.iter()) {
            assert_eq!(ids(look), [1]);
            assert!((look.sightings()[0].position[0] - ((eye.world % 5) as f32 - 2.0)).abs() < 0.5);
        }
    }
}

#[test]
fn the_gpu_works_in_chunks_and_moves_little_data() {
    let device = Device::new(Backend::Gpu).unwrap();
    let mut world = replicas(1500);
    let mut perception = Perception::new(&device);
    let request = Request::new(Outputs::SIGHTINGS);
    let eyes: Vec<Eye> = (0..1500).map(|number| Eye::new(0, Camera::pinhole(16, 16, 70.0)).in_world(number)).collect();
    look(&mut perception, &world, &eyes, &request);
    world.edit(1499, 1, |entity| entity.position[0] = 0.0).unwrap();
    let before = device.traffic();
    let looks = look(&mut perception, &world, &eyes, &request);
    let after = device.traffic();
    assert!(looks.iter().all(|look| ids(look) == [1]) && looks.eye(1499).sightings()[0].position[0].abs() < 0.1);
    assert_eq!(after.submissions - before.submissions, 1);
    assert_eq!(after.dispatches - before.dispatches, 1 + 2 * 6, "`place`, and two chunks of six stages");
    assert!(before.creations > 0);
    assert_eq!(after.creations, before.creations, "no buffer or pipeline is made in steady state");
    assert!((1500..=512 * 1500).contains(&(after.read_back - before.read_back)));
    let uploaded = after.uploaded - before.uploaded;
    assert!((1500..128 * 1500).contains(&uploaded), "the eyes go up, but not all the entities");
}

#[test]
fn a_profile_counts_the_shape_tests_that_geometry_calls_for() {
    let device = Device::new(Backend::Gpu).unwrap();
    let tests = |entity: Entity| {
        let work = || look(&mut Perception::new(&device), &world_of([entity]), &[eye()], &images());
        let profile = device.profile(work).1.unwrap();
        assert!(profile.pixels == 4096 && profile.view_bytes > 12 * 4096);
        profile.shape_tests
    };
    assert_eq!(tests(backdrop(GREY, 5.0)), 4096);
    // The ground leaves the range of 30 m at 1.6 / 30 × 32 = 1.7 rows below the horizon.
    assert_eq!(tests(Entity::new(1, Shape::Plane).at([0.0, -1.6, 0.0])), 30 * 64);
    // Its outline is 0.25 / cos 37° × 32 = 10 pixels wide and 8 high. The box around it would cover 14 by 10.
    assert!((80..=110).contains(&tests(ball(1, 1.0, [6.0, 0.0, -8.0]))));
}

#[test]
fn thousands_of_eyes_in_one_call_see_what_they_see_in_small_ones() {
    let world = replicas(50);
    let request = Request::new(Outputs::SIGHTINGS).target(1);
    let camera = |n: u32| Camera::pinhole(if n.is_multiple_of(7) { 12 } else { 8 }, 8, 70.0);
    let mut eyes: Vec<Eye> =
        (0..4500).map(|n| Eye::new(n, camera(n)).at([n as f32 / 5000.0, 0.0, 0.0]).in_world(n % 50)).collect();
    let mut perception = Perception::new(cpu());
    let mut lists = |eyes: &[Eye]| {
        let looks = perception.look(&world, eyes, &request).unwrap();
        looks.iter().map(|look| (look.sightings().to_vec(), look.targets().to_vec())).collect::<Vec<_>>()
    };
    let all = lists(&eyes);
    assert!(all == eyes.chunks(1000).flat_map(lists).collect::<Vec<_>>() && !all[3000].1.is_empty());
    eyes[4400].owner = Some(9);
    eyes[2500].owner = Some(9);
    assert!(perception.look(&world, &eyes, &request).unwrap_err().to_string().contains("eyes[2500].owner"));
}

/// A figure whose root is out of view, behind the eye.
fn figure() -> World {
    world_of([
        ball(10, 0.3, [0.0, 0.0, 4.0]),
        block(11, [0.5, 0.5, 0.1], [-2.5, 0.0, -8.1]).colored(RED).part_of(10),
        block(12, [0.5, 0.5, 0.1], [1.5, 1.0, -8.1]).colored(GREY).part_of(11),
        backdrop([90; 3], 12.0),
    ])
}

#[test]
fn the_parts_of_a_body_keep_their_ids_and_make_one_sighting() {
    on_every_backend(|perception| {
        let looks =
            look(perception, &figure(), &[eye(), eye().owned_by(10), eye().owned_by(12)], &Request::new(Outputs::ALL));
        // At 8 m a metre is four pixels.
        let pixels_of = |id: u32| looks.eye(0).id().iter().filter(|shown| **shown == id).count();
        assert_eq!([10, 11, 12].map(pixels_of), [0, 16, 16]);
        let [sighting] = looks.eye(0).sightings() else { panic!("{:?}", looks.eye(0).sightings()) };
        assert_eq!((sighting.id, sighting.pixels, sighting.bounds), (10, 32, [20, 26, 39, 33]));
        assert!(sighting.position.iter().zip([-0.5, 0.5, -8.0]).all(|(got, expected)| (got - expected).abs() < 1e-3));
        assert_eq!(looks.eye(0).visible().iter().map(|seen| (seen.id, seen.pixels)).collect::<Vec<_>>(), [(10, 32)]);
        for eye in [1, 2] {
            assert!(looks.eye(eye).id() == [1000; 4096], "an eye sees no part of its owner");
        }
    });
}

#[test]
fn after_a_reset_an_eye_or_a_world_is_as_a_fresh_one() {
    let before = replicas(2);
    let mut world = replicas(2);
    for number in 0..2 {
        world.edit(number, 1, |entity| entity.position[1] = 0.5).unwrap();
    }
    let eyes = [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(number, id)| Eye::new(id, Camera::default()).in_world(number));
    let request = Request::new(Outputs::ALL).model(Model::Ava).target(1).inhibition(Inhibition::default());
    let results = |looks: Looks| {
        looks
            .iter()
            .map(|look| format!("{:?}", (look.saliency(), look.sightings(), look.targets())))
            .collect::<Vec<_>>()
    };
    on_every_backend(|perception| {
        let fresh = results(look(&mut Perception::new(perception.device()), &world, &eyes, &request.clone().at(1.0)));
        for time in [0.0, 0.5] {
            look(perception, &before, &eyes, &request.clone().at(time));
        }
        perception.reset_eye(0, 1);
        perception.reset_world(1);
        let used = results(look(perception, &world, &eyes, &request.clone().at(1.0)));
        assert_eq!(
            used.iter().zip(&fresh).map(|(used, fresh)| used == fresh).collect::<Vec<_>>(),
            [false, true, true, true]
        );
    });
}
