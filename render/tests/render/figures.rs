//! Figures, and how they move.

use crate::*;

const PERSON: Shape = Shape::Capsule { radius: 0.25, half_height: 0.625 };

/// Seen from its side, against the sky.
fn alone(shape: Shape, figure: Figure) -> Studio {
    let mut world = World::new();
    world.add(Entity::new(1, shape).at([0.0, 9.0, 0.0]).colored([200, 30, 30])).unwrap();
    Studio::new(world, figure, looking([0.0, 9.0, 0.0], 90.0, 0.0, 4.0))
}

/// Carries it forward with the camera, in ticks of a twentieth of a second, and gives a picture of each.
fn walk(studio: &mut Studio, speed: f32, ticks: usize) -> Vec<RgbImage> {
    let step = |_| {
        studio.shot.viewpoint.centre.z -= speed / 20.0;
        studio.carry(studio.shot.viewpoint.centre.into(), studio.shot.time + 0.05);
        studio.picture()
    };
    (0..ticks).map(step).collect()
}

#[test]
fn legs_repeat_with_each_stride_and_rest_when_their_owner_stands() {
    let mut studio = alone(PERSON, Figure::Person);
    let standing = studio.picture();
    walk(&mut studio, 1.3, 20);
    let pictures = walk(&mut studio, 1.3, 30);
    let repeat = (15..30).min_by_key(|tick| changes(&pictures[0], &pictures[*tick])).unwrap();
    // People's strides are about 1.4 m at this speed.
    let stride = 1.3 * repeat as f32 / 20.0;
    assert!((1.3..1.55).contains(&stride), "{stride} m");
    let [after_all, after_a_quarter] = [repeat, repeat / 4].map(|tick| changes(&pictures[0], &pictures[tick]));
    assert!(after_a_quarter > 200 && after_all < after_a_quarter / 5, "{after_all} and {after_a_quarter}");
    assert!(changes(&standing, &walk(&mut studio, 0.0, 30)[29]) < 10);
}

#[test]
fn every_figure_stands_within_its_things_height_at_every_distance() {
    use Figure::{Animal, Cyclist, Fire, Grass, Person, Rabbit, Stall, Tram};
    for figure in [Person, Cyclist, Animal, Rabbit, Tram, Stall, Fire, Grass] {
        for distance in [5.0, 20.0, 60.0] {
            let mut studio = alone(Shape::Box { half_extents: [0.5, 1.0, 1.0] }, figure);
            studio.shot.viewpoint.distance = distance;
            let shown = studio.picture();
            studio.shot.rider = Some(0);
            let sky = studio.picture();
            let rows = || {
                shown
                    .enumerate_pixels()
                    .filter(|(x, y, pixel)| difference(pixel.0, sky[(*x, *y)].0) > 15)
                    .map(|(_, y, _)| y)
            };
            let height = |y: u32| (SIDE as f32 / 2.0 - y as f32) * studio.shot.viewpoint.span() / SIDE as f32;
            let [top, bottom] = [rows().min().unwrap(), rows().max().unwrap() + 1].map(height);
            assert!(
                (0.5..1.6).contains(&top) && (-1.3..-0.6).contains(&bottom),
                "{figure:?} at {distance} m: {bottom} to {top}"
            );
        }
    }
}

#[test]
fn a_bird_flaps_and_lowers_the_wing_on_the_inside_of_its_turn() {
    for turn in [1.0_f32, -1.0] {
        let mut studio = alone(BALL, Figure::Bird);
        let mut pictures = Vec::new();
        for tick in 1..=30 {
            // At 10 m/s on a circle of 10 m, to its left or its right, with the camera behind it.
            let angle = turn * tick as f32 / 20.0;
            let place = [10.0 * turn * (angle.cos() - 1.0), 9.0, -10.0 * turn * angle.sin()];
            studio.world.set_poses(0, &[place], &[glam::Quat::from_rotation_y(angle).into()]).unwrap();
            studio.show(f64::from(tick) / 20.0);
            studio.shot.viewpoint = looking(place, angle.to_degrees(), 0.0, 4.0);
            pictures.push(studio.picture());
        }
        assert!(changes(&pictures[26], &pictures[29]) > 50);
        let red = pictures[20..].iter().flat_map(RgbImage::enumerate_pixels).filter(|(_, _, pixel)| pixel[2] < 100);
        let slope: i64 = red.map(|(x, y, _)| (i64::from(x) - 100) * (100 - i64::from(y))).sum();
        assert_eq!(slope.signum(), turn as i64);
    }
}
