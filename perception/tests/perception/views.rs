//! Colour, depth and id of primitives, and the faults that other renderers have had.

use crate::common::*;
use crate::reference::{self, Hit};
use mindseye_perception::*;
use proptest::prelude::*;

#[test]
fn tumbled_primitives_match_the_reference_at_any_size() {
    let cameras = [
        Camera::pinhole(64, 64, 90.0),
        Camera::pinhole(48, 32, 75.0),
        Camera::pinhole(37, 91, 140.0),
        Camera::pinhole(201, 5, 3.0),
    ];
    for (seed, camera) in (1..).zip(cameras) {
        let (world, eyes) = tumbled(seed, camera.range(0.05, 9.0), [0.0; 3]);
        let hits = assert_views_match(&world, &[], &eyes);
        assert!(share(hits.iter().map(|hit| hit.flow.length() > 0.1)) > 0.01, "something that moves should be in view");
    }
}

#[test]
fn precision_holds_ten_kilometres_from_the_origin() {
    let (world, eyes) = tumbled(5, Camera::default(), [10_000.0, 500.0, -10_000.0]);
    assert_views_match(&world, &[], &eyes);
}

#[test]
fn panoramas_match_the_reference_across_their_seam() {
    for (seed, [fov_x, fov_y]) in (6..).zip([[360.0, 180.0], [300.0, 60.0], [50.0, 100.0]]) {
        let (world, eyes) = tumbled(seed, Camera::panoramic(97, 30, fov_x, fov_y).range(0.3, 6.0), [0.0; 3]);
        let hits = assert_views_match(&world, &[], &eyes);
        if fov_x == 360.0 {
            let is_cut = |row: &[Hit]| row[0].id == row[96].id && ![0, u32::MAX].contains(&row[0].id);
            assert!(hits.chunks(97).any(is_cut), "a body should lie across the seam");
        }
    }
}

#[test]
fn rays_along_the_axes_of_upright_shapes_hit_their_ends() {
    let radius = 0.5;
    let half_height = 1.0;
    let shapes = [
        (Shape::Capsule { radius, half_height }, 3.5),
        (Shape::Cylinder { radius, half_height }, 4.0),
        (Shape::Box { half_extents: [0.5, 1.0, 0.5] }, 4.0),
        (Shape::Plane, 5.0),
    ];
    // This turn takes Y to Z exactly, and the one pixel's ray is exactly −Z.
    let turn = [0.5; 4];
    let eye = Eye::new(0, Camera::pinhole(1, 1, 10.0));
    on_every_backend(|perception| {
        for (shape, depth) in shapes {
            let world = world_of([Entity::new(1, shape).at([0.0, 0.0, -5.0]).turned(turn)]);
            assert_eq!(look(perception, &world, &[eye], &images()).eye(0).depth(), [depth], "{shape:?}");
        }
    });
}

#[test]
fn a_flat_wall_has_one_depth_and_a_panorama_measures_along_the_ray() {
    let eyes = [eye(), Eye::new(1, Camera::panoramic(2, 1, 120.0, 1.0))];
    on_every_backend(|perception| {
        let looks = look(perception, &world_of([backdrop(GREY, 5.0)]), &eyes, &images());
        assert!(every(looks.eye(0).depth(), |depth| *depth == 5.0));
        assert!(every(looks.eye(1).depth(), |depth| (depth - 5.0 / 30_f32.to_radians().cos()).abs() < 1e-3));
    });
}

#[test]
fn of_two_identical_boxes_the_lower_id_wins_every_frame() {
    on_every_backend(|perception| {
        for order in [[3, u32::MAX], [u32::MAX, 3], [4, 3], [3, 4]] {
            let world = world_of(order.map(|id| block(id, [1.0; 3], [0.3, 0.2, -4.0]).turned([0.1, 0.7, 0.2, 0.6])));
            let looks = look(perception, &world, &[eye(); 8], &Request::new(Outputs::VISIBLE));
            assert!(looks.iter().all(|look| look.visible().iter().map(|seen| seen.id).eq([3])));
        }
    });
}

fn seen_ids(perception: &mut Perception, world: &World, eye: Eye) -> Vec<u32> {
    let mut ids = look(perception, world, &[eye], &images()).eye(0).id().to_vec();
    ids.sort_unstable();
    ids.dedup();
    ids
}

#[test]
fn an_eye_sees_out_of_any_primitive_that_it_is_in() {
    let radius = 1.0;
    let half_height = 1.0;
    let shapes = [
        Shape::Sphere { radius },
        Shape::Box { half_extents: [1.0; 3] },
        Shape::Capsule { radius, half_height },
        Shape::Cylinder { radius, half_height },
        Shape::Ellipsoid { radii: [1.0, 2.0, 3.0] },
    ];
    on_every_backend(|perception| {
        for shape in shapes {
            let world = world_of([Entity::new(1, shape).at([0.1, 0.4, -0.3]), ball(2, 1.0, [0.0, 0.0, -6.0])]);
            assert_eq!(seen_ids(perception, &world, eye()), [0, 2], "{shape:?}");
        }
    });
}

#[test]
fn only_hits_up_to_far_count() {
    let world = world_of([block(1, [0.5; 3], [-2.0, 0.0, -9.0]), block(2, [0.5; 3], [2.0, 0.0, -11.0])]);
    on_every_backend(|perception| {
        assert_eq!(seen_ids(perception, &world, Eye::new(0, Camera::default().range(0.05, 10.0))), [0, 1]);
        assert_eq!(
            seen_ids(perception, &world_of([backdrop(GREY, 8.0)]), Eye::new(0, Camera::default().range(1.0, 8.0))),
            [1000]
        );
    });
}

#[test]
fn nothing_is_stale_after_a_move_an_edit_or_a_removal() {
    on_every_backend(|perception| {
        let mut world = world_of([ball(1, 1.0, [0.0, 0.0, -5.0]), ball(2, 1.0, [3.0, 0.0, -5.0])]);
        let twin = world.clone();
        assert_eq!(seen_ids(perception, &world, eye()), [0, 1, 2]);
        world.edit(0, 1, |entity| entity.position[0] += 100.0).unwrap();
        assert_eq!(seen_ids(perception, &world, eye()), [0, 2]);
        assert_eq!(seen_ids(perception, &world, eye().at([100.0, 0.0, 0.0])), [0, 1]);
        assert_eq!(seen_ids(perception, &twin, eye()), [0, 1, 2], "another world, through the same perception");
        world.remove(0, 1).unwrap();
        world.add(ball(9, 1.0, [-3.0, 0.0, -5.0])).unwrap();
        assert_eq!(seen_ids(perception, &world, eye()), [0, 2, 9]);
        world.clear();
        assert_eq!(seen_ids(perception, &world, eye()), [0]);
        assert!(look(perception, &twin, &[], &Request::new(Outputs::ALL)).is_empty());
        assert_eq!(seen_ids(perception, &World::new(), eye()), [0]);
    });
}

#[test]
fn a_look_shows_the_world_as_it_was_when_submitted() {
    on_every_backend(|perception| {
        let mut world = world_of([ball(1, 1.0, [0.0, 0.0, -5.0])]);
        let mut looks = Looks::default();
        assert!(matches!(perception.collect(&mut looks), Err(Error::OutOfTurn(_))));
        perception.submit(&world, &[eye()], &images()).unwrap();
        world.clear();
        assert!(matches!(perception.submit(&world, &[eye()], &images()), Err(Error::OutOfTurn(_))));
        perception.collect(&mut looks).unwrap();
        assert!(looks.eye(0).id().contains(&1));
    });
}

#[test]
fn an_eye_sees_the_same_alone_and_in_any_batch() {
    let (world, eyes) = tumbled(9, Camera::pinhole(16, 12, 90.0), [0.0; 3]);
    let request = Request::new(Outputs::ALL);
    let everything = |look: Look<'_>| {
        format!("{:?}", (look.color(), look.depth(), look.id(), look.saliency(), look.sightings(), look.visible()))
    };
    on_every_backend(|perception| {
        let alone = look(perception, &world, &eyes[..1], &request);
        assert!(!alone.eye(0).sightings().is_empty());
        let alone = everything(alone.eye(0));
        for count in [2, 65, 1025] {
            let batch: Vec<Eye> = eyes.iter().cycle().skip(1).take(count - 1).chain(&eyes[..1]).copied().collect();
            assert!(
                everything(look(perception, &world, &batch, &request).eye(count - 1)) == alone,
                "in a batch of {count}"
            );
        }
    });
}

#[test]
fn eyes_of_different_cameras_share_a_call() {
    let (world, mut eyes) = tumbled(10, Camera::default(), [0.0; 3]);
    eyes[1].camera = Camera::panoramic(40, 10, 360.0, 90.0);
    eyes[4].camera = eyes[1].camera;
    eyes[2].camera = Camera::pinhole(7, 9, 30.0);
    assert_views_match(&world, &[], &eyes);
    let looks = look(&mut Perception::new(cpu()), &world, &eyes, &Request::new(Outputs::ID));
    assert_eq!(looks.batches().iter().map(Images::eyes).collect::<Vec<_>>(), [&[0, 3, 5][..], &[1, 4], &[2]]);
    assert!(looks.eye(0).color().is_empty() && looks.eye(0).sightings().is_empty(), "only ids were asked for");
}

/// Specks that all lie within 8×8 pixels of a view.
fn swarm(count: u32) -> (World, Eye) {
    let mut random = random(11);
    let speck = |id| {
        let depth = random.between(5.0, 25.0);
        ball(id, depth * 0.002, [random.between(0.0, 0.25) * depth, random.between(0.0, 0.25) * depth, -depth])
    };
    (world_of((1..=count).map(speck)), Eye::new(0, Camera::pinhole(16, 16, 28.0)))
}

#[test]
fn thousands_of_entities_in_one_tile_give_the_right_one_in_every_pixel() {
    let (world, eye) = swarm(9000);
    let expected: Vec<u32> = reference::view(&world, &[], &eye).iter().map(|hit| hit.id).collect();
    assert!(expected.iter().filter(|id| **id != 0).count() > 40);
    on_every_backend(|perception| {
        assert_eq!(look(perception, &world, &[eye], &Request::new(Outputs::ALL)).eye(0).id(), expected)
    });
}

/// Every ray passes through the bounds of every ball, which is more steps than llvmpipe allows one invocation.
#[test]
fn a_view_that_is_too_much_for_one_launch_is_still_right() {
    let mut world = world_of((1..=80_000).map(|id| ball(id, 3.0, [0.0; 3])));
    world.add(ball(100_000, 9.0, [0.0, 0.0, -15.0])).unwrap();
    on_every_backend(|perception| {
        let looks = perception.look(&world, &[Eye::new(0, Camera::pinhole(2, 2, 10.0))], &images()).unwrap();
        assert_eq!(looks.eye(0).id(), [100_000; 4]);
        if perception.device().adapter().is_some_and(|adapter| adapter.name.contains("llvmpipe")) {
            assert_eq!(looks.finished_on_cpu(), 1, "it should have been cut short");
        }
    });
}

#[test]
fn a_bad_eye_is_refused_by_the_name_of_its_field() {
    let world = world_of([ball(1, 1.0, [0.0, 0.0, -5.0])]);
    let cases = [
        (Eye::new(0, Camera::default().range(0.0, 10.0)), "eyes[1].camera.near"),
        (Eye::new(0, Camera::default().range(2.0, 1.0)), "eyes[1].camera.far"),
        (Eye::new(0, Camera::pinhole(64, 64, 180.0)), "eyes[1].camera.fov_y_degrees"),
        (Eye::new(0, Camera::pinhole(0, 64, 90.0)), "eyes[1].camera.width"),
        (Eye::new(0, Camera::pinhole(4096, 4096, 90.0)), "eyes[1].camera.width"),
        (Eye::new(0, Camera::panoramic(64, 64, 361.0, 90.0)), "eyes[1].camera.fov_x_degrees"),
        (eye().turned([0.0; 4]), "eyes[1].rotation"),
        (eye().at([f32::NAN, 0.0, 0.0]), "eyes[1].position"),
        (eye().owned_by(2), "eyes[1].owner"),
    ];
    on_every_backend(|perception| {
        for (bad, field) in cases {
            let Err(Error::Invalid(error)) = perception.look(&world, &[eye(), bad], &images()) else {
                panic!("{field} passed")
            };
            assert_eq!(error.field(), field);
        }
        assert_eq!(noticed(perception, &world), [1], "it works on after an error");
    });
}

fn assert_finite_and_alike_in_reverse(world: &World, eyes: &[Eye]) {
    let reversed = world_of((0..world.len()).rev().map(|row| world.entity(row)));
    on_every_backend(|perception| {
        let [one, other] = [world, &reversed].map(|world| look(perception, world, eyes, &Request::new(Outputs::ALL)));
        for (one, other) in one.iter().zip(other.iter()) {
            assert!(one.id() == other.id() && one.saliency() == other.saliency());
            assert_eq!(one.sightings(), other.sightings());
            assert!(every(one.saliency(), |value| (0.0..=1.0).contains(value)));
            for image in [one.depth(), one.normals().as_flattened(), one.motion().as_flattened()] {
                assert!(every(image, |value| value.is_finite()));
            }
        }
    });
}

proptest! {
    #![proptest_config(fixed_cases())]

    #[test]
    fn results_are_finite_and_ignore_the_order_of_entities(seed: u64, width in 1..80_u32, height in 1..80_u32, fov in 1.0..179.0_f32) {
        let (world, eyes) = tumbled(seed, Camera::pinhole(width, height, fov), [0.0; 3]);
        assert_finite_and_alike_in_reverse(&world, &eyes);
    }
}
