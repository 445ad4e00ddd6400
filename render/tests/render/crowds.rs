//! Ticks, picking, and what a crowd costs.

use crate::*;
use mindseye_perception::{Perception, resident_poses};

fn ball(id: u32, position: [f32; 3]) -> Entity {
    Entity::new(id, BALL).at(position).colored([0, 0, 200])
}

fn lattice(side: u32) -> World {
    let place =
        |index: u32| [(index % side) as f32 - side as f32 / 2.0, 0.5, (index / side) as f32 - side as f32 / 2.0];
    world_of((0..side * side).map(|index| ball(index + 1, place(index))))
}

#[test]
fn a_thing_moves_evenly_between_ticks_but_does_not_fly_to_where_it_was_put() {
    let mut studio =
        Studio::new(world_of([ball(1, [-4.0, 0.5, 0.0])]), Figure::None, looking([0.0; 3], 0.0, 30.0, 15.0));
    studio.carry([4.0, 0.5, 0.0], 1.0);
    for (time, x) in [(0.0, -4.0), (0.25, -2.0), (0.75, 2.0), (9.0, 4.0)] {
        studio.shot.time = time;
        assert_eq!([x - 0.7, x, x + 0.7].map(|x| studio.pick([x, 0.5, 0.0], 0)), [[0], [1], [0]], "at {time} s");
    }
    studio.carry([-4.0, 0.5, 0.0], 1.01);
    studio.shot.time = 1.005;
    assert_eq!(studio.pick([-4.0, 0.5, 0.0], 0), [1]);
}

#[test]
fn a_pick_gives_the_nearest_first_and_leaves_out_what_is_not_shown() {
    let things = [ball(1, [0.0, 0.5, 0.0]), ball(2, [1.5, 0.5, 0.0]), ball(3, [0.6, 0.5, 0.3]).as_glass()];
    let mut studio = Studio::new(world_of(things), Figure::None, looking([0.0; 3], 0.0, 30.0, 15.0));
    assert_eq!(studio.pick([0.6, 0.5, 0.0], 20), [0, 1, 2]);
    assert_eq!(studio.pick([0.9, 0.5, 0.0], 20), [0, 2, 1]);
    studio.shot.rider = Some(1);
    assert_eq!(studio.pick([0.6, 0.5, 0.0], 20), [0, 2]);
}

#[test]
fn draw_calls_and_a_frames_bytes_do_not_grow_with_the_crowd() {
    let [few, many] = [3, 100].map(|side| {
        let mut studio = Studio::new(lattice(side), Figure::Person, looking([0.0; 3], 0.0, 30.0, 200.0));
        let device = studio.renderer.device().clone();
        let start = device.traffic().uploaded;
        studio.show(0.1);
        let after_tick = device.traffic().uploaded;
        studio.picture();
        assert_eq!(after_tick - start, 28 * studio.world.len() as u64 + 16, "a tick sends only poses");
        (studio.renderer.effort().unwrap(), device.traffic().uploaded - after_tick)
    });
    assert_eq!((few.0.draw_calls, few.1), (many.0.draw_calls, many.1));
    assert!(many.1 < 512);
    assert!((10_000..100_000).contains(&many.0.triangles), "{:?}", many.0);
}

#[test]
fn what_is_smaller_than_a_pixel_darkens_the_sky_by_its_area() {
    let mut world = World::new();
    // They are 2 m apart, and so cover π / 16 of what is behind them.
    for index in 0..40_000 {
        let place = [2.0 * (index % 200) as f32 - 200.0, 2.0 * (index / 200) as f32 - 200.0, 0.0];
        world.add(Entity::new(index + 1, BALL).at(place).colored([0; 3])).unwrap();
    }
    let mut studio = Studio::new(world, Figure::None, looking([0.0; 3], 0.0, 0.0, 480.0));
    let brightness = |picture: RgbImage| picture.iter().map(|channel| f32::from(*channel)).sum::<f32>();
    let behind_them = brightness(studio.picture());
    studio.world.set_visible(0, &vec![false; 40_000]).unwrap();
    studio.show(0.1);
    let covered = 1.0 - behind_them / brightness(studio.picture());
    assert!((covered / (std::f32::consts::PI / 16.0) - 1.0).abs() < 0.15, "{covered}");
}

#[test]
fn poses_that_perception_has_on_the_device_are_not_sent_again() {
    let mut studio = Studio::new(lattice(10), Figure::None, looking([0.0; 3], 0.0, 40.0, 20.0));
    let device = studio.renderer.device().clone();
    let before = studio.picture();
    studio.world.set_poses(1, &[[0.0, 4.0, 0.0]], &[[0.0, 0.0, 0.0, 1.0]]).unwrap();
    let resident = resident_poses(&mut Perception::new(&device), &studio.world).unwrap();
    let start = device.traffic().uploaded;
    studio.renderer.show(&studio.builder.scene(&studio.world, 1.0, None, resident)).unwrap();
    assert!(device.traffic().uploaded - start < 100);
    studio.shot.time = 1.0;
    let from_device = studio.picture();
    studio.show(2.0);
    assert!(changes(&before, &from_device) > 100);
    assert_eq!(changes(&studio.picture(), &from_device), 0);
}

#[test]
fn a_world_without_things_is_all_sky() {
    let picture = Studio::new(World::new(), Figure::None, looking([0.0; 3], 0.0, -89.0, 10.0)).picture();
    assert!(difference(picture[(SIDE / 2, SIDE / 2)].0, [170, 195, 225]) < 10);
}
