//! Both saliency models, and sightings, against the reference. Each stage is fed what the stage before it gave.

use crate::common::*;
use crate::reference::{self, Map};
use glam::{DVec3, Vec3};
use mindseye_perception::*;

pub fn assert_close(got: &[f32], expected: &[f64]) {
    assert_eq!(got.len(), expected.len());
    let worst = got.iter().zip(expected).map(|(got, expected)| (f64::from(*got) - expected).abs()).fold(0.0, f64::max);
    assert!(worst <= SALIENCY_TOLERANCE && got.iter().all(|value| value.is_finite()), "off by {worst}");
}

/// Holds a look's lists to its own images. `salience` gives a body's from the pixels that show it.
fn assert_sightings_match(eye: &Eye, look: Look<'_>, salience: impl Fn(&[usize]) -> f64) {
    let mut bodies = std::collections::BTreeMap::<u32, Vec<usize>>::new();
    for (pixel, id) in look.id().iter().enumerate().filter(|(_, id)| ![0, u32::MAX].contains(id)) {
        bodies.entry(*id).or_default().push(pixel);
    }
    let visible = look.visible().iter().map(|seen| (seen.id, seen.pixels as usize));
    assert!(visible.eq(bodies.iter().map(|(id, pixels)| (*id, pixels.len()))));
    let mut ranked: Vec<f64> =
        bodies.values().map(|pixels| salience(pixels)).filter(|salience| *salience >= 0.1).collect();
    ranked.sort_by(|a, b| b.total_cmp(a));
    ranked.truncate(8);
    assert_close(&look.sightings().iter().map(|sighting| sighting.salience).collect::<Vec<_>>(), &ranked);
    for sighting in look.sightings() {
        let pixels = &bodies[&sighting.id];
        let width = eye.camera.width as usize;
        assert_close(&[sighting.salience], &[salience(pixels)]);
        let columns = pixels.iter().map(|pixel| pixel % width);
        let rows = pixels.iter().map(|pixel| pixel / width);
        let bounds =
            [columns.clone().min(), rows.clone().min(), columns.max(), rows.max()].map(|edge| edge.unwrap() as u32);
        assert_eq!((sighting.pixels as usize, sighting.bounds), (pixels.len(), bounds));
        let offset =
            pixels.iter().map(|pixel| reference::ray(eye, *pixel) * f64::from(look.depth()[*pixel])).sum::<DVec3>()
                / pixels.len() as f64;
        assert!(Vec3::from(sighting.position).distance(Vec3::from(eye.position) + offset.as_vec3()) < 1e-3);
        assert!((f64::from(sighting.distance) - offset.length()).abs() < 1e-3);
    }
}

#[test]
fn contrast_and_its_sightings_match_the_reference() {
    for cells in GRIDS {
        assert_contrast_matches(cells);
    }
}

/// With a pixel per cell.
fn assert_contrast_matches(cells: u32) {
    let (world, mut eyes) = tumbled(20, Camera::pinhole(cells, cells, 90.0), [0.0; 3]);
    eyes[1].focus.red = 3.0;
    eyes[1].focus.dark = 0.0;
    eyes[2].focus.motion = 0.25;
    eyes[3].camera = Camera::panoramic(cells, cells, 360.0, 120.0);
    on_every_backend(|perception| {
        let looks = look(perception, &world, &eyes, &Request::new(Outputs::ALL).cells(cells));
        assert!(looks.iter().any(|look| look.sightings().len() == 8));
        for (eye, look) in eyes.iter().zip(looks.iter()) {
            let response =
                reference::contrast(look.color(), &reference::change_from_flow(look.color(), look.motion()), eye.focus);
            assert_close(look.saliency(), &reference::smooth_map(&response).0);
            assert_sightings_match(eye, look, |pixels| {
                let peak = pixels.iter().map(|p| response.0[*p]).fold(0.0, f64::max);
                reference::salience(peak, pixels.len() as f64 / response.0.len() as f64)
            });
        }
        let lean = crate::common::look(perception, &world, &eyes, &Request::new(Outputs::SIGHTINGS).cells(cells));
        assert!(
            lean.iter().zip(looks.iter()).all(|(a, b)| a.sightings() == b.sightings()),
            "other outputs change no sighting"
        );
    });
}

#[test]
fn a_view_of_another_size_is_judged_on_the_grid_of_cells() {
    let on_the_default = [(192, 64, 64), (21, 30, 64), (256, 128, 64), (128, 16, 64)];
    let on_smaller = [(64, 64, 32), (21, 50, 32), (128, 8, 16), (45, 30, 16)];
    for (width, height, side) in on_the_default.into_iter().chain(on_smaller) {
        let (mut world, eyes) = tumbled(21, Camera::pinhole(width, height, 60.0), [0.0; 3]);
        world.set_velocities(0, &[[0.0; 3]; 64], &[[0.0; 3]; 64]).unwrap();
        on_every_backend(|perception| {
            let looks = look(perception, &world, &eyes[..1], &Request::new(Outputs::ALL).cells(side));
            let cells = reference::pool(looks.eye(0).color(), width as usize, side as usize);
            let still = Map::new(side as i32, |_, _| 0.0);
            let map = reference::smooth_map(&reference::contrast(&cells, &still, Focus::default()));
            assert!(map.0.iter().any(|value| *value > 0.1), "something should stand out");
            assert_close(looks.eye(0).saliency(), &reference::stretch(&map, width, height));
        });
    }
}

#[test]
fn the_backends_agree_on_sightings_and_targets_at_other_sizes() {
    for (camera, cells) in [
        (Camera::pinhole(130, 75, 70.0), 64),
        (Camera::pinhole(24, 32, 100.0), 64),
        (Camera::panoramic(128, 32, 360.0, 90.0), 64),
        (Camera::pinhole(32, 32, 90.0), 32),
        (Camera::pinhole(64, 64, 90.0), 32),
        (Camera::pinhole(40, 27, 90.0), 16),
    ] {
        let (world, eyes) = tumbled(22, camera, [0.0; 3]);
        let sightings = Request::new(Outputs::SIGHTINGS).cells(cells).threshold(0.0).most_sightings(64);
        let request = (0..64).map(tumbled_id).fold(sightings, Request::target);
        let expected = look(&mut Perception::new(&devices()[3]), &world, &eyes, &request);
        on_every_backend(|perception| {
            let looks = look(perception, &world, &eyes, &request);
            let pairs = || looks.iter().zip(expected.iter());
            let sightings = pairs().flat_map(|(got, expected)| {
                expected.sightings().iter().map(move |wanted| {
                    got.sightings()
                        .iter()
                        .any(|found| found.id == wanted.id && (found.salience - wanted.salience).abs() < 0.02)
                })
            });
            assert!(share(sightings) > 0.97);
            let targets = pairs().flat_map(|(got, expected)| {
                expected.targets().iter().map(move |wanted| (got.target(wanted.id), wanted))
            });
            let alike = |(a, b): (Target, &Target)| {
                (a.pixels - b.pixels).abs() < 0.03 * b.pixels
                    && (a.unoccluded - b.unoccluded).abs() < 0.03
                    && (a.salience - b.salience).abs() < 0.02
            };
            assert!(share(targets.map(alike)) > 0.97);
        });
    }
}

#[test]
fn salience_is_comparable_between_grids() {
    // Each covers whole pixels at every size: an eighth of the view's side.
    let sign = |id, x| block(id, [0.5, 0.5, 0.005], [x, 0.5, -4.005]);
    let world = flat(world_of([sign(1, -1.5).colored(RED), sign(2, 1.5).colored([150; 3]), backdrop(GREY, 4.1)]));
    on_every_backend(|perception| {
        let [fine, coarse @ ..] = GRIDS.map(|cells| {
            let eyes = [Eye::new(0, Camera::pinhole(cells, cells, 90.0))];
            let request = Request::new(Outputs::NONE).cells(cells).target(1).target(2);
            let looks = look(perception, &world, &eyes, &request);
            [1, 2].map(|id| looks.eye(0).target(id).salience)
        });
        assert!(fine[0] > fine[1] + 0.2, "{fine:?}");
        let pairs = coarse.iter().flat_map(|coarse| coarse.iter().zip(fine));
        assert!(every(pairs, |(coarse, fine)| (coarse - fine).abs() < 0.1), "{fine:?} and {coarse:?}");
    });
}

#[test]
fn other_numbers_of_cells_are_refused() {
    for cells in [0, 8, 48, 128] {
        let request = Request::new(Outputs::SIGHTINGS).cells(cells);
        let of_eyes = Perception::new(cpu()).look(&World::new(), &[eye()], &request).unwrap_err();
        let of_pictures = Saliency::new(cpu()).cells(cells).analyse(&[], Model::Contrast, &mut Vec::new()).unwrap_err();
        for error in [of_eyes, of_pictures] {
            assert_eq!(error.to_string(), format!("`cells` must be 16, 32 or 64, but is {cells}"));
        }
    }
}

#[test]
fn ava_and_its_sightings_match_the_reference_over_two_frames() {
    let (mut world, eyes) = tumbled(23, Camera::pinhole(45, 30, 90.0), [0.0; 3]);
    let first = world.clone();
    let moved: Vec<[f32; 3]> = world.positions().iter().map(|[x, y, z]| [x + 0.1, *y, *z]).collect();
    world.move_to(0, &moved, first.rotations(), 0.1).unwrap();
    let request = Request::new(Outputs::ALL).model(Model::Ava);
    on_every_backend(|perception| {
        let [one, two] = [&first, &world].map(|world| look(perception, world, &eyes, &request));
        assert!(one.eye(0).color() != two.eye(0).color(), "the second frame should have motion");
        for looks in [&one, &two] {
            assert!(looks.iter().any(|look| !look.sightings().is_empty()));
            for (index, eye) in eyes.iter().enumerate() {
                let frames = looks.eye(index).color().iter().zip(one.eye(index).color());
                let expected: Vec<f64> = frames.map(|(color, first)| reference::ava(*color, *first)).collect();
                assert_close(looks.eye(index).saliency(), &expected);
                assert_sightings_match(eye, looks.eye(index), |pixels| {
                    pixels.iter().map(|pixel| expected[*pixel]).fold(0.0, f64::max)
                });
            }
        }
    });
}
