//! Density, trails, and colours that stand for something.

use crate::*;

const PEBBLE: Shape = Shape::Sphere { radius: 0.05 };

#[test]
fn density_has_the_colour_of_its_agents_in_a_square_metre() {
    // The scale's middle and its top are (205, 55, 70) and (255, 250, 190), and cover 85% of the ground's white.
    for (density, expected) in [(0.4_f32, [212, 85, 98]), (4.0, [255, 251, 200])] {
        let spacing = density.sqrt().recip();
        let place = |index: u32| [spacing * ((index % 40) as f32 - 19.5), 0.05, spacing * ((index / 40) as f32 - 19.5)];
        let world = world_of((0..1600).map(|index| Entity::new(index + 1, PEBBLE).at(place(index))));
        let mut studio = Studio::new(world, Figure::None, looking([0.0; 3], 0.0, 89.0, 6.0));
        studio.shot.layers.density = true;
        let color = studio.color_at([0.0; 3]);
        assert!(difference(color, expected) < 10, "{color:?} for {density}");
    }
}

#[test]
fn a_trail_lies_where_its_agent_has_been_and_not_where_it_will_be() {
    let world = world_of([Entity::new(1, BALL).at([-4.0, 0.5, 0.0]).colored([0, 0, 255])]);
    let mut studio = Studio::new(world, Figure::None, looking([0.0; 3], 0.0, 89.0, 15.0));
    for tick in 1..=4 {
        studio.carry([2.0 * tick as f32 - 4.0, 0.5, 0.0], f64::from(tick) / 2.0);
    }
    studio.shot.time = 1.5;
    let reds = |studio: &mut Studio| [-4.5, -3.0, -1.0, 3.5].map(|x| studio.color_at([x, 0.0, 0.0])[0] < 150);
    assert_eq!(reds(&mut studio), [false; 4]);
    studio.shot.layers.trails = true;
    assert_eq!(reds(&mut studio), [false, true, true, false]);
}

#[test]
fn paint_takes_the_place_of_a_colour_until_it_is_taken_off() {
    let world = world_of([Entity::new(1, BALL).at([0.0, 0.5, 0.0]).colored([0, 0, 255])]);
    let mut studio = Studio::new(world, Figure::None, looking([0.0; 3], 0.0, 60.0, 5.0));
    let scene = studio.builder.scene(&studio.world, 0.0, Some(&|row| (row == 1).then_some([255, 0, 0])), None);
    studio.renderer.show(&scene).unwrap();
    assert!(matches!(studio.color_at([0.0, 0.5, 0.0]), [200..=255, 0, 0]));
    studio.show(0.0);
    assert!(matches!(studio.color_at([0.0, 0.5, 0.0]), [0, 0, 200..=255]));
}
