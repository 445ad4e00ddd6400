//! What draws an eye in rendered scenes, and how a mind steers that.

use crate::common::*;
use glam::Quat;
use mindseye_perception::*;

const GREEN: [u8; 3] = [40, 170, 60];

/// Fifteen green balls before a grey wall, with ids from 1.
fn look_alikes() -> World {
    let one = |n: u32| ball(n + 1, 0.45, [2.4 * (n % 5) as f32 - 4.8, 3.0 * (n / 5) as f32 - 3.0, -7.0]).colored(GREEN);
    world_of((0..15).map(one).chain([backdrop([200; 3], 10.0)]))
}

#[test]
fn the_one_odd_colour_or_the_one_mover_ranks_first() {
    on_every_backend(|perception| {
        for odd in [1, 7, 8, 15] {
            let mut colored = look_alikes();
            let mut moving = look_alikes();
            colored.edit(0, odd, |entity| entity.surface.color = [200, 50, 40]).unwrap();
            moving.edit(0, odd, |entity| entity.velocity = [1.3, 0.0, 0.0]).unwrap();
            assert_eq!([&colored, &moving].map(|world| noticed(perception, world)[0]), [odd; 2]);
        }
    });
}

#[test]
fn a_small_vivid_sign_beats_the_large_dull_wall_that_it_hangs_on() {
    let wall = block(1, [4.0, 3.0, 0.1], [0.0, 0.0, -8.0]).colored([165, 160, 150]);
    let world = world_of([wall, block(2, [0.33, 0.2, 0.02], [1.1, 0.9, -7.8]).colored(RED), backdrop(GREY, 10.0)]);
    on_every_backend(|perception| {
        for side in [32, 64, 100, 256] {
            let eye = Eye::new(0, Camera::pinhole(side, side, 90.0));
            let looks = look(perception, &world, &[eye], &Request::new(Outputs::SIGHTINGS).threshold(0.0));
            let [sign, wall] = looks.eye(0).sightings() else { panic!("both are in view") };
            assert!(sign.id == 2 && sign.salience > 3.0 * wall.salience, "at {side}: {sign:?} and {wall:?}");
        }
    });
}

#[test]
fn what_stands_out_is_noticed_and_what_does_not_is_not() {
    let red_ball = |position| ball(1, 1.0, position).colored(RED);
    let on_grey = |thing: Entity| world_of([thing, backdrop(GREY, 10.0)]);
    let dark_ball = ball(1, 0.6, [1.0, 1.0, -7.0]).colored([15; 3]);
    let striking = [
        ("cut by the left edge", on_grey(red_ball([-7.7, 0.0, -7.0]))),
        ("cut by a corner", on_grey(red_ball([7.0, -7.0, -7.0]))),
        ("from the top edge to the bottom", on_grey(block(1, [0.3, 20.0, 0.3], [1.0, 0.0, -7.0]).colored(RED))),
        ("dark on a light ground", world_of([dark_ball, backdrop([250; 3], 10.0)])),
        ("vivid and near", on_grey(block(1, [1.0; 3], [0.0, 0.0, -3.5]).colored(RED))),
    ];
    let overlooked = [
        ("coloured like its ground", on_grey(block(1, [0.6; 3], [0.0, 0.0, -7.0]).colored([124, 120, 118]))),
        ("scenery", on_grey(red_ball([0.0, 0.0, -7.0]).as_scenery())),
        ("behind the wall", on_grey(red_ball([0.0, 0.0, -13.0]))),
    ];
    on_every_backend(|perception| {
        for (name, world) in &striking {
            assert_eq!(noticed(perception, world), [1], "{name}");
        }
        for (name, world) in &overlooked {
            assert!(noticed(perception, world).is_empty(), "{name}");
        }
    });
}

#[test]
fn a_uniform_view_gives_a_finite_map_and_no_sightings() {
    let mut wall = backdrop(RED, 5.0);
    wall.scenery = false;
    on_every_backend(|perception| {
        for world in [World::new(), world_of([wall.clone()])] {
            let eyes = [eye(), Eye::new(1, Camera::pinhole(1, 1, 60.0))];
            for look in look(perception, &world, &eyes, &Request::new(Outputs::ALL)).iter() {
                assert!(look.sightings().is_empty());
                assert!(every(look.saliency(), |value| (0.0..1e-6).contains(value)));
            }
        }
    });
}

#[test]
fn an_eye_that_walks_and_turns_through_a_still_scene_reports_no_motion() {
    on_every_backend(|perception| {
        let mut world = look_alikes();
        world.add(ball(99, 0.3, [0.0; 3])).unwrap();
        for step in 1..6 {
            let position = [0.2 * step as f32, 0.0, -0.3 * step as f32];
            let rotation = Quat::from_rotation_y(0.1 * step as f32).to_array();
            world.move_to(16, &[position], &[rotation], 0.1).unwrap();
            let mut eyes = [eye().at(position).turned(rotation).owned_by(99); 2];
            eyes[1].id = 1;
            eyes[1].focus.motion = 0.0;
            let looks = look(perception, &world, &eyes, &Request::new(Outputs::ALL).at(step.into()));
            assert!(!looks.eye(0).sightings().is_empty(), "the balls should be in view");
            assert!(every(looks.eye(0).motion(), |flow| *flow == [0.0; 2]));
            assert!(looks.eye(0).saliency() == looks.eye(1).saliency(), "as if it were blind to motion");
        }
    });
}

#[test]
fn velocities_derived_from_poses_are_seen_as_motion() {
    let mut world = world_of([block(1, [1.0, 1.0, 0.1], [-0.2, 0.0, -4.1])]);
    world.move_to(0, &[[0.0, 0.0, -4.1]], &[[0.0, 0.0, 0.0, -1.0]], 0.1).unwrap();
    on_every_backend(|perception| {
        // 2 m/s at 4 m, where a metre is eight pixels.
        let [right, down] =
            look(perception, &world, &[eye()], &Request::new(Outputs::MOTION)).eye(0).motion()[32 * 64 + 32];
        assert!((right - 16.0).abs() < 1e-3 && down.abs() < 1e-3);
    });
}

fn four_things() -> World {
    let at = |id: u32| ball(id, 0.5, [3.0 * id as f32 - 7.5, 0.0, -7.0]);
    let things = [
        at(1).colored([200, 60, 60]),
        at(2).colored([50, 70, 220]),
        at(3).colored([40, 190, 60]),
        at(4).colored([170; 3]).moving([0.0, 1.0, 0.0]),
    ];
    world_of(things.into_iter().chain([backdrop(GREY, 10.0)]))
}

#[test]
fn focus_decides_what_ranks_first() {
    let mut eyes = [eye(); 4];
    eyes[0].focus.red = 8.0;
    eyes[1].focus.blue = 8.0;
    eyes[2].focus.green = 8.0;
    eyes[3].focus.motion = 8.0;
    on_every_backend(|perception| {
        let looks = look(perception, &four_things(), &eyes, &Request::new(Outputs::SIGHTINGS));
        assert_eq!(looks.iter().map(|look| ids(look)[0]).collect::<Vec<_>>(), [1, 2, 3, 4]);
    });
}

#[test]
fn inhibition_of_return_moves_gaze_on_and_lets_it_come_back() {
    let world = four_things();
    on_every_backend(|perception| {
        let order = noticed(perception, &world);
        let request = Request::new(Outputs::SIGHTINGS).most_sightings(1).inhibition(Inhibition::default());
        let mut gaze_at = |time: f64| ids(look(perception, &world, &[eye()], &request.clone().at(time)).eye(0));
        let scan: Vec<u32> = (0..6).flat_map(|look| gaze_at(0.16 * f64::from(look))).collect();
        assert_eq!(scan, [0, 0, 1, 1, 2, 2].map(|rank| order[rank]), "each holds gaze for 0.3 s");
        assert_eq!(gaze_at(10.0), order[..1]);
    });
}

#[test]
fn misses_are_seeded_and_grow_with_distance() {
    // Two things that look alike, with their faces 10 m and 20 m away.
    let world = world_of([(1, 1.0), (2, -2.0)].map(|(id, scale): (u32, f32)| {
        block(id, [scale.abs(), scale.abs(), 0.01], [1.2 * scale, 0.0, -10.0 * scale.abs()]).colored(RED)
    }));
    let eyes: Vec<Eye> = (0..300).map(|id| Eye::new(id, Camera::pinhole(16, 16, 40.0))).collect();
    let outcomes = |device: &Device, seed: u64| {
        let request = Request::new(Outputs::SIGHTINGS).at(1.5).misses(seed, 20.0);
        let looks = look(&mut Perception::new(device), &world, &eyes, &request);
        [1, 2].map(|id| looks.iter().map(|look| ids(look).contains(&id)).collect::<Vec<_>>())
    };
    let [near, far] = outcomes(cpu(), 7);
    // 2^−¼ and 2^−1, within three standard errors.
    assert!((share(near.clone()) - 0.84).abs() < 0.065 && (share(far.clone()) - 0.5).abs() < 0.087);
    assert!(outcomes(gpu(), 7) == [near, far.clone()] && outcomes(cpu(), 8)[1] != far);
}
