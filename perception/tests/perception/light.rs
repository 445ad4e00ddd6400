//! Sun, sky, glow, smoke, glass and patterns.

use crate::common::*;
use mindseye_perception::*;

fn middle_color(perception: &mut Perception, world: &World) -> [u8; 3] {
    look(perception, world, &[Eye::new(0, Camera::pinhole(1, 1, 1.0))], &images()).eye(0).color()[0]
}

#[test]
fn a_surface_shows_its_colour_times_its_light() {
    let mut light = Light::default();
    // The wall faces +Z, which is 60° from this sun.
    light.towards_sun = [0.0, 3_f32.sqrt(), 1.0];
    light.sun = 0.6;
    light.ambient = 0.2;
    light.sky = [1, 2, 3];
    on_every_backend(|perception| {
        let mut world = world_of([backdrop([200, 100, 40], 5.0)]);
        world.set_light(light).unwrap();
        assert_eq!(middle_color(perception, &world), [100, 50, 20]);
        world.edit(0, 1000, |wall| wall.surface.glow = 1.0).unwrap();
        assert_eq!(middle_color(perception, &world), [255, 150, 60]);
        world.edit(0, 1000, |wall| wall.surface.glow = 0.0).unwrap();
        world.edit(0, 1000, |wall| wall.surface.light = Some(0.1)).unwrap();
        assert_eq!(middle_color(perception, &world), [20, 10, 4]);
        world.edit(0, 1000, |wall| wall.glass = true).unwrap();
        assert_eq!(middle_color(perception, &world), light.sky, "glass does not block sight");
    });
}

#[test]
fn smoke_follows_beer_and_lambert() {
    let mut world = flat(world_of([backdrop([250, 0, 50], 5.0)]));
    let mut light = *world.light();
    // A quarter of the light is left after 5 m.
    light.extinction = 4_f32.ln() / 5.0;
    light.fog_color = [50, 100, 50];
    world.set_light(light).unwrap();
    on_every_backend(|perception| assert_eq!(middle_color(perception, &world), [100, 75, 50]));

    let (mut world, eyes) = tumbled(12, Camera::default().range(0.05, 7.0), [0.0; 3]);
    world.set_light(light).unwrap();
    let glowing = tumbled_id(26);
    world.edit(0, glowing, |entity| entity.surface.glow = 2.0).unwrap();
    let hits = assert_views_match(&world, &[], &eyes);
    assert!(share(hits.iter().map(|hit| hit.id == glowing)) > 1.0 - SAME_ID, "a wrong glow should be enough to fail");
}

#[test]
fn a_checker_alternates_in_squares_of_its_size() {
    // At 4 m, each pixel of an 8×8 view is a metre wide. The box's face and the plane lie exactly between two cubes.
    let wall = block(1, [8.0, 8.0, 2.0], [0.0, 0.0, -6.0]);
    let plane = Entity::new(1, Shape::Plane).at([0.0, 0.0, -4.0]).turned([0.5; 4]);
    on_every_backend(|perception| {
        for entity in [&wall, &plane] {
            let world = flat(world_of([entity.clone().colored(RED).checkered(GREY, 2.0)]));
            let looks = look(perception, &world, &[Eye::new(0, Camera::pinhole(8, 8, 90.0))], &images());
            let colors = looks.eye(0).color();
            assert!(colors.contains(&RED) && colors.contains(&GREY));
            assert!(
                (0..64).all(|pixel| (colors[pixel] == colors[0]) == (pixel % 8 / 2 + pixel / 16).is_multiple_of(2))
            );
        }
    });
}
