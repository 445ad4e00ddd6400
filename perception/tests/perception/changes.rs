//! A `Perception` copies only what has changed, and cuts its work by time. Neither may show in a result.

use crate::common::*;
use mindseye_perception::*;
use mindseye_shaders::DeviceExt;
use mindseye_types::Stream;

/// Everything about some looks, as text that can be compared.
fn results(looks: &Looks) -> Vec<String> {
    let images =
        |look: Look<'_>| format!("{:?}", (look.color(), look.depth(), look.id(), look.motion(), look.saliency()));
    looks
        .iter()
        .map(|look| format!("{} {:?}", images(look), (look.sightings(), look.visible(), look.targets())))
        .collect()
}

fn any_entity(random: &mut Stream, id: u32, world: u32) -> Entity {
    let position = any_vector(random).map(|metres| 6.0 * metres);
    Entity::new(id, any_shape(random, [0.3, 0.4, 0.2])).at(position).colored(any_color(random)).in_world(world)
}

/// One of every kind of change, to a few rows.
fn change(world: &mut World, random: &mut Stream, round: u32) {
    let row = random.below(world.len() - 3);
    let Role { world: number, id, .. } = world.roles()[row];
    let positions = [(); 3].map(|()| any_vector(random).map(|metres| 4.0 * metres));
    let rotations = [(); 3].map(|()| any_rotation(random));
    match round % 8 {
        0 => world.set_poses(row, &positions, &rotations).unwrap(),
        1 => world.set_velocities(row, &positions, &positions).unwrap(),
        2 => world.move_to(row, &positions, &rotations, 0.1).unwrap(),
        3 => world.edit(number, id, |entity| entity.glass = !entity.glass).unwrap(),
        4 => world.remove(number, id).unwrap(),
        5 => _ = world.add(any_entity(random, 1000 + round, number).part_of(id)).unwrap(),
        6 => world.edit(number, id, |entity| entity.surface.color = any_color(random)).unwrap(),
        // World 1 crosses the size from which it has a grid.
        _ => (0..2).for_each(|more| _ = world.add(any_entity(random, 2000 + 2 * round + more, 1)).unwrap()),
    }
}

#[test]
fn after_any_changes_a_look_is_that_of_a_new_perception() {
    let request = Request::new(Outputs::ALL).cells(16);
    let eyes = [0, 1, 2].map(|number| Eye::new(0, Camera::panoramic(48, 24, 360.0, 170.0)).in_world(number));
    for device in [gpu(), cpu()] {
        let random = &mut random(5);
        let mut world = World::new();
        for (number, count) in [(0, 290), (1, 62), (2, 5)] {
            (1..=count).for_each(|id| _ = world.add(any_entity(random, id, number)).unwrap());
        }
        let mut perception = Perception::new(device);
        let mut before = Vec::new();
        let mut differences = 0;
        for round in 0..32 {
            let used = results(&look(&mut perception, &world, &eyes, &request));
            let fresh = results(&look(&mut Perception::new(device), &world, &eyes, &request));
            assert!(used == fresh, "round {round} on {device}");
            differences += usize::from(std::mem::replace(&mut before, used) != before);
            change(&mut world, random, round);
        }
        assert!(differences > 20, "only {differences} changes were seen");
    }
}

#[test]
fn only_the_poses_go_up_when_things_move() {
    let device = Device::new(Backend::Gpu).unwrap();
    let random = &mut random(6);
    let mut world = world_of((1..=33).map(|id| any_entity(random, id, 0)));
    world.replicate(100).unwrap();
    let mut perception = Perception::new(&device);
    look(&mut perception, &world, &[eye()], &images());
    let positions: Vec<_> = (0..3300).map(|_| any_vector(random)).collect();
    world.set_poses(0, &positions, &vec![any_rotation(random); 3300]).unwrap();
    let before = device.traffic().uploaded;
    look(&mut perception, &world, &[eye()], &images());
    let uploaded = device.traffic().uploaded - before;
    assert!((3300 * 28..3300 * 28 + 500).contains(&uploaded), "{uploaded} bytes");
}

#[test]
fn how_views_are_cut_changes_no_bit() {
    let (world, eyes) = tumbled(3, Camera::pinhole(20, 12, 80.0), [0.0; 3]);
    let mut eyes: Vec<Eye> = eyes.into_iter().cycle().take(9).collect();
    eyes[4].camera.width = 9;
    let request = Request::new(Outputs::ALL).cells(16).target(tumbled_id(1));
    let device = Device::new(Backend::Gpu).unwrap();
    let cut = |allowance: u64| {
        device.gpu().unwrap().fix_allowance(allowance);
        let before = device.traffic().submissions;
        let looks = look(&mut Perception::new(&device), &world, &eyes, &request);
        (results(&looks), device.traffic().submissions - before)
    };
    let [whole, some, singles] = [u64::MAX, 1_200_000, 1].map(cut);
    assert!(whole.1 == 1 && (2..9).contains(&some.1) && singles.1 == 9, "{:?}", [whole.1, some.1, singles.1]);
    assert!(whole.0 == some.0 && whole.0 == singles.0);
}

#[test]
fn the_frames_of_ava_stay_on_the_gpu_and_follow_their_eyes() {
    let request = Request::new(Outputs::SIGHTINGS).model(Model::Ava);
    let world_at = |round: u32| world_of([ball(1, 1.0, [round as f32 - 2.0, 0.0, -5.0]).colored([250; 3])]);
    let eye = |id: u32| Eye::new(id, Camera::default()).at([0.0, id as f32 / 4.0, 0.0]);
    // Eyes come, pause and change places. At the end the histories move to a new `Perception`.
    let rounds = [vec![0, 1, 2], vec![2, 0, 3], vec![1, 3, 4, 0], vec![0, 1, 2, 3, 4], vec![4, 2]];
    let run = |device: &Device| {
        let mut perception = Perception::new(device);
        let mut saliences = Vec::new();
        for (round, ids) in (0..).zip(&rounds) {
            if round == 4 {
                let histories = perception.histories();
                perception = Perception::new(device);
                perception.set_histories(histories);
            }
            let before = device.traffic();
            let eyes: Vec<Eye> = ids.iter().copied().map(eye).collect();
            let looks = look(&mut perception, &world_at(round), &eyes, &request);
            saliences.extend(looks.iter().map(|look| look.sightings()[0].salience));
            let after = device.traffic();
            let moved = after.uploaded - before.uploaded + after.read_back - before.read_back;
            assert!(round != 3 || moved < 4 * 64 * 64, "{moved} bytes moved, which is more than one frame");
        }
        saliences
    };
    let on_gpu = run(&Device::new(Backend::Gpu).unwrap());
    let on_cpu = run(cpu());
    assert!(on_gpu.iter().zip(&on_cpu).all(|(a, b)| (a - b).abs() < 0.01), "{on_gpu:?} and {on_cpu:?}");
    // Still white gives 1/4. The sky is nearly as bright, so the change adds little.
    let saw_motion = on_cpu[..9].iter().map(|salience| *salience > 0.27);
    let had_looked = [false, false, false, true, true, false, true, true, false];
    assert!(saw_motion.eq(had_looked), "only an eye that has looked before sees the ball move: {on_cpu:?}");
}

#[test]
fn edits_among_many_unseen_entities_show_as_in_a_fresh_look() {
    for backend in [Backend::Cpu, Backend::Gpu] {
        let device = Device::new(backend).unwrap();
        let mut random = Stream::new(1, 0, 0, mindseye_types::Purpose::Spawn);
        let mut world = World::new();
        for id in 1..=3000 {
            let mut entity = any_entity(&mut random, id, 0);
            entity.glass = id > 60;
            entity.part_of = (id % 3 == 0).then(|| id - 1);
            world.add(entity).unwrap();
        }
        let eyes = [Eye::new(0, Camera::default()).at([0.0, 0.0, 9.0])];
        let request = Request::new(Outputs::ALL);
        let mut perception = Perception::new(&device);
        for round in 0..12 {
            // A copy that was edited otherwise must not pass for this world's past.
            let mut copy = world.clone();
            for world in [&mut copy, &mut world] {
                for _ in 0..8 {
                    let like = any_entity(&mut random, 1, 0);
                    let change = |entity: &mut Entity| {
                        entity.glass = !entity.glass;
                        entity.position = like.position;
                        entity.velocity = like.position;
                        entity.shape = like.shape;
                    };
                    world.edit(0, 1 + random.below(150) as u32, change).unwrap();
                }
            }
            let shown = if round % 4 == 3 { &copy } else { &world };
            let fresh = Perception::new(&device).look(shown, &eyes, &request).unwrap();
            assert!(results(&perception.look(shown, &eyes, &request).unwrap()) == results(&fresh), "round {round}");
        }
    }
}
