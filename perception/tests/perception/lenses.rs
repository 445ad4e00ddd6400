//! Cameras, against OpenCV's formulas and plain geometry.

use crate::common::*;
use crate::frames::*;
use glam::{Vec2, Vec3};
use mindseye_perception::*;
use serde_json::{Value, json};

/// OpenCV's `projectPoints`, for a point with Y down and Z ahead.
fn opencv_pinhole(point: Vec3, [k1, k2, p1, p2, k3, k4, k5, k6]: [f32; 8]) -> Vec2 {
    let Vec2 { x, y } = point.truncate() / point.z;
    let r2 = x * x + y * y;
    let radial = (1.0 + k1 * r2 + k2 * r2 * r2 + k3 * r2.powi(3)) / (1.0 + k4 * r2 + k5 * r2 * r2 + k6 * r2.powi(3));
    Vec2::new(
        x * radial + 2.0 * p1 * x * y + p2 * (r2 + 2.0 * x * x),
        y * radial + p1 * (r2 + 2.0 * y * y) + 2.0 * p2 * x * y,
    )
}

/// `fisheye::projectPoints`, and beyond 90° too.
fn opencv_fisheye(point: Vec3, [k1, k2, k3, k4, ..]: [f32; 8]) -> Vec2 {
    let theta = point.angle_between(Vec3::Z);
    point.truncate().normalize()
        * theta
        * (1.0 + k1 * theta.powi(2) + k2 * theta.powi(4) + k3 * theta.powi(6) + k4 * theta.powi(8))
}

/// A bead is sighted, measured and seen to move where `pixel_of` has it. That counts from the first pixel's centre.
fn assert_projects(camera: &Value, beads: &[Vec3], radius: f32, pixel_of: impl Fn(Vec3) -> Vec2) {
    let velocity = Vec3::new(0.3, 0.5, -0.2);
    let bead = |(id, at): (u32, &Vec3)| json!({"id": id, "shape": "sphere", "radius": radius, "position": at, "velocity": velocity, "tags": ["bead"]});
    let frame = frame(json!({"camera": camera, "entities": (1..).zip(beads).map(bead).collect::<Vec<_>>()}));
    let width = frame.eyes[0].camera.width as usize;
    on_every_backend(|perception| {
        let looks =
            look(perception, &frame.world, &frame.eyes, &Request::new(Outputs::ALL).threshold(0.0).target_tag("bead"));
        let look = looks.eye(0);
        for (id, bead) in (1..).zip(beads) {
            let pixels: Vec<usize> = (0..look.id().len()).filter(|pixel| look.id()[*pixel] == id).collect();
            let count = pixels.len() as f32;
            let middle =
                pixels.iter().map(|pixel| Vec2::new((pixel % width) as f32, (pixel / width) as f32)).sum::<Vec2>()
                    / count;
            assert!(middle.distance(pixel_of(*bead)) < 0.4, "{middle} against {}", pixel_of(*bead));
            let sighting = look.sightings().iter().find(|sighting| sighting.id == id).unwrap();
            assert!(sighting.pixels == pixels.len() as u32 && bead.distance(sighting.position.into()) < radius);
            assert!((look.target(id).pixels / count - 1.0).abs() < 0.25 && look.target(id).unoccluded == 1.0);
            let flow = pixels.iter().map(|pixel| Vec2::from(look.motion()[*pixel])).sum::<Vec2>() / count;
            let expected = (pixel_of(*bead + 0.01 * velocity) - pixel_of(*bead)) / 0.01;
            assert!(flow.distance(expected) < 0.08 * expected.length(), "{flow} against {expected}");
            assert!(Vec2::from(look.camera().project((*bead).into()).unwrap()).distance(pixel_of(*bead) + 0.5) < 1e-2);
        }
    });
}

const BEADS: [Vec3; 3] = [Vec3::new(0.1, 0.2, -4.0), Vec3::new(-2.2, 1.3, -4.0), Vec3::new(2.6, -1.4, -5.0)];
const TO_OPENCV: Vec3 = Vec3::new(1.0, -1.0, -1.0);

#[test]
fn a_calibrated_pinhole_projects_as_opencv_does() {
    for distortion in
        [[0.0; 8], [-0.28, 0.07, 0.004, -0.003, 0.0, 0.0, 0.0, 0.0], [0.5, -0.1, 0.0, 0.0, 0.02, 0.9, 0.0, 0.01]]
    {
        let camera = json!({"width": 160, "height": 120, "focal_lengths": [110, 100], "principal_point": [85.5, 52], "distortion": distortion});
        let pixel_of =
            |point| opencv_pinhole(point * TO_OPENCV, distortion) * Vec2::new(110.0, 100.0) + Vec2::new(85.5, 52.0);
        assert_projects(&camera, &BEADS, 0.15, pixel_of);
    }
}

#[test]
fn a_fisheye_projects_as_opencv_does_and_sees_behind_itself() {
    let distortion = [-0.02, 0.003, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    let camera = json!({"lens": "fisheye", "width": 200, "height": 200, "focal_lengths": [48, 48], "distortion": distortion[..4]});
    let beads = [BEADS[1], Vec3::new(4.0, 1.0, 1.0), Vec3::new(0.1, -4.0, 0.1)];
    assert_projects(&camera, &beads, 0.3, |point| 48.0 * opencv_fisheye(point * TO_OPENCV, distortion) + 99.5);

    let camera = json!({"lens": "fisheye", "width": 9, "height": 9, "fov_y_degrees": 360});
    on_every_view(&frame(json!({"camera": camera, "light": {"sky": [9, 9, 9]}, "entities": []})), |looks| {
        assert_eq!(
            [0, 4].map(|pixel| looks.eye(0).color()[pixel]),
            [[0; 3], [9; 3]],
            "the corners are beyond the lens"
        );
    });
}

#[test]
fn an_orthographic_view_has_no_perspective() {
    let camera = json!({"lens": "orthographic", "width": 128, "height": 64, "view_height": 4});
    assert_projects(&camera, &BEADS, 0.25, |point| 16.0 * (point * TO_OPENCV).truncate() + Vec2::new(63.5, 31.5));
    let ramp = json!({"id": 1, "shape": "mesh", "vertices": [[-9, -9, -1], [9, -9, -19], [0, 9, -10]], "triangles": [[0, 1, 2]], "position": [0, 0, 0]});
    on_every_view(&frame(json!({"camera": camera, "entities": [ramp]})), |looks| {
        let expected = |pixel: usize| 10.0 + ((pixel % 128) as f32 - 63.5) / 16.0;
        assert!(every(looks.eye(0).depth().iter().enumerate().skip(32 * 128), |(at, depth)| (depth - expected(at))
            .abs()
            < 1e-4));
    });
}

#[test]
fn samples_give_the_share_of_a_pixel_that_is_covered() {
    // The board's edge is a third of the way across the only pixel, so its centre is in the sky.
    let board =
        json!({"id": 1, "shape": "box", "half_extents": [3, 9, 0.001], "position": [-4, 0, -3], "color": "#f0f0f0"});
    for (samples, grey) in [(1, 0), (2, 120), (3, 80), (4, 60)] {
        let camera = json!({"width": 1, "height": 1, "samples": samples});
        on_every_view(&frame(json!({"camera": camera, "entities": [board]})), |looks| {
            assert_eq!((looks.eye(0).color()[0], looks.eye(0).id()[0]), ([grey; 3], 0));
        });
    }
}

#[test]
fn a_lidar_gives_the_range_and_the_id_along_each_of_its_rays() {
    let mut random = random(4);
    let poles = [[0.0, 1.0, 0.0], [0.0, -2.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, -1.0]];
    let rays: Vec<[f32; 3]> = poles.into_iter().chain((0..596).map(|_| any_vector(&mut random))).collect();
    let walls = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
    let wall = |(id, side): (u32, Vec3)| json!({"id": id, "shape": "box", "half_extents": 4.0 - 3.0 * side.abs(), "position": 4.0 * side});
    let entities: Vec<Value> = (1..).zip(walls).map(wall).collect();
    let rows: Vec<_> = rays.chunks(60).collect();
    let eyes = json!([{"position": [0, 0, 0], "rays": rays}, {"position": [0, 0, 0], "rays": rows}]);
    on_every_view(&frame(json!({"entities": entities, "eyes": eyes})), |looks| {
        assert_eq!(looks.eye(1).camera().height, 10);
        for (look, (index, ray)) in looks.iter().flat_map(|look| rays.iter().enumerate().map(move |ray| (look, ray))) {
            let ray = Vec3::from(*ray).normalize();
            let along = ray.abs().max_element();
            assert!(
                (look.depth()[index] - 3.0 / along).abs() < 1e-4
                    && walls[look.id()[index] as usize - 1].dot(ray) == along
            );
        }
    });
}

#[test]
fn keys_of_another_lens_are_refused() {
    for (camera, message) in [
        (
            json!({"lens": "panoramic", "focal_lengths": [9, 9]}),
            "`camera.focal_lengths` needs the pinhole or the fisheye lens",
        ),
        (json!({"lens": "orthographic"}), "`camera.view_height` is missing"),
        (json!({"lens": "fisheye", "distortion": [0, 0, 0, 0, 1]}), "only four coefficients"),
        (json!({"distortion": [0, 0, 0, 0, 0, 0, 0, 0, 1]}), "only the first eight"),
        (json!({"lens": "rays"}), "the eye has no `rays`"),
        (json!({"samples": 9}), "`camera.samples` must be from 1 to 8"),
    ] {
        let error =
            Frame::parse(&json!({"camera": camera, "entities": [], "eyes": []}).to_string(), "f.json").unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}
