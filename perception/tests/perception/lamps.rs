//! Lamps, shadows and skies, against closed forms.

use crate::common::*;
use crate::frames::*;
use glam::Vec3;
use mindseye_perception::*;
use serde_json::{Value, json};

const SIDE: usize = 9;

/// Holds each pixel of a white wall, 2 m ahead, to what `expected` makes of the point that it shows.
fn assert_wall(light: Value, material: Value, expected: impl Fn(Vec3) -> Vec3) {
    let frame = frame(
        json!({"camera": square(SIDE as u32), "light": light, "entities": [board(1, 2.0, json!({"material": material}))]}),
    );
    on_every_view(&frame, |looks| {
        for (pixel, color) in looks.eye(0).color().iter().enumerate() {
            let [x, y] = slopes(pixel, SIDE);
            assert_color(*color, (255.0 * expected(2.0 * Vec3::new(x, y, -1.0))).into());
        }
    });
}

#[test]
fn lamps_of_every_kind_add_up() {
    let bulb = Vec3::new(0.5, 1.0, -1.0);
    let lamps = json!([
        {"direction": [0, -3, -4], "diffuse": [0.5, 0, 0], "ambient": 0.1},
        {"position": bulb, "diffuse": [0, 2, 0], "attenuation": [1, 0.5, 2]},
        {"position": [0, 0, 1], "direction": [0, 0, -1], "diffuse": [0, 0, 0.8], "cutoff_degrees": 25, "exponent": 6},
    ]);
    assert_wall(json!({"ambient": 0, "lamps": lamps}), json!({}), |point| {
        let distance = bulb.distance(point);
        let cosine = 3.0 / Vec3::Z.distance(point);
        let spot = if cosine > 25_f32.to_radians().cos() { 0.8 * cosine.powi(7) } else { 0.0 };
        0.1 + Vec3::new(0.5 * 0.8, 2.0 / distance / (1.0 + 0.5 * distance + 2.0 * distance * distance), spot)
    });
}

#[test]
fn a_highlight_follows_blinn_and_phong() {
    let light = json!({"ambient": 0, "lamps": [{"direction": [-1, 0, -2], "diffuse": 0, "specular": [1, 0.5, 0]}]});
    assert_wall(light, json!({"specular": 0.9, "shininess": 20}), |point| {
        let halfway = (Vec3::new(1.0, 0.0, 2.0).normalize() - point.normalize()).normalize();
        0.9 * halfway.z.powi(20) * Vec3::new(1.0, 0.5, 0.0)
    });
}

#[test]
fn the_fixed_pipeline_cuts_light_off_before_the_texture_and_lights_meshes_at_their_corners() {
    for (is_fixed, shown) in [(false, 0.8), (true, 0.4)] {
        assert_wall(json!({"ambient": 2, "fixed_pipeline": is_fixed}), json!({"pixels": [["#666666"]]}), |_| {
            Vec3::splat(shown)
        });
        let vertices = [[-4, 0, -3], [4, 0, -3], [0, 4, -3]];
        let mesh =
            json!({"id": 1, "shape": "mesh", "vertices": vertices, "triangles": [[0, 1, 2]], "position": [0, 0, 0]});
        let light = json!({"ambient": 0, "fixed_pipeline": is_fixed, "lamps": [{"position": [0, 0, 0]}]});
        let frame =
            frame(json!({"camera": square(1), "light": light, "entities": [mesh], "eyes": [{"position": [0, 1, 0]}]}));
        let facing = if is_fixed { 3.0 / 5.0 } else { 3.0 / 10_f32.sqrt() };
        on_every_view(&frame, |looks| assert_color(looks.eye(0).color()[0], [255.0 * facing; 3]));
    }
}

#[test]
fn a_headlight_goes_with_each_eye_and_each_world_has_its_own_light() {
    let ball =
        json!({"id": 1, "shape": "sphere", "radius": 1, "position": [0, 0, 0], "color": "#ffffff", "world": "all"});
    let light = json!({"ambient": 0, "lamps": [{"headlight": true, "diffuse": 0.4}]});
    let eyes = json!([{"position": [0, 0, 3]}, {"position": [3, 0, 0], "rotation": [0, 1, 0, 1]}, {"position": [0, 0, 3], "world": 7}]);
    let lights = json!([{"world": 7, "light": {"ambient": 0.2}}]);
    on_every_view(
        &frame(json!({"camera": square(1), "light": light, "lights": lights, "entities": [ball], "eyes": eyes})),
        |looks| {
            assert_eq!([0, 1, 2].map(|eye| looks.eye(eye).color()[0][0]), [102, 102, 153]);
        },
    );
}

#[test]
fn what_is_out_of_sight_casts_its_shadow() {
    // The caster is the eye's own body, or is far behind it. More than 64 entities put the world in a grid.
    let half_width = 0.7;
    let quad = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]];
    for (light, distance, growth) in [
        (json!({"ambient": 0.2, "sun": 0.6, "towards_sun": [0, 0, 1], "shadows": true}), 400.0, 1.0),
        (json!({"ambient": 0.2, "lamps": [{"position": [0, 0, 6], "shadows": true}]}), 2.0, 2.0),
    ] {
        for mut caster in [
            json!({"shape": "box", "half_extents": [half_width, half_width, 0.001]}),
            json!({"shape": "mesh", "vertices": quad, "triangles": [[0, 1, 2], [0, 2, 3]], "scale": half_width}),
        ] {
            caster["id"] = json!(2);
            caster["position"] = json!([0, 0, distance]);
            let pebble =
                |id: u32| json!({"id": id, "shape": "sphere", "radius": 0.1, "position": [10 + id, -5, 6 * id]});
            let entities: Vec<Value> =
                [board(1, 2.0, json!({})), caster].into_iter().chain((3..80).map(pebble)).collect();
            let eyes = json!([{"position": [0, 0, 0], "owner": 2}]);
            on_every_view(
                &frame(json!({"camera": square(20), "light": light, "entities": entities, "eyes": eyes})),
                |looks| {
                    for (pixel, color) in looks.eye(0).color().iter().enumerate() {
                        let offset =
                            slopes(pixel, 20).map(|slope| 2.0 * slope.abs() / growth).into_iter().fold(0.0, f32::max);
                        assert!(
                            (offset - half_width).abs() < 0.01 || (*color == [51; 3]) == (offset < half_width),
                            "{pixel}"
                        );
                    }
                },
            );
        }
    }
}

#[test]
fn the_sky_goes_from_the_horizon_to_its_poles() {
    let light = json!({"sky": [0, 0, 200], "horizon": [100, 100, 100], "nadir": [0, 40, 0]});
    let camera = json!({"lens": "panoramic", "width": 3, "height": 3, "fov_y_degrees": 90});
    on_every_view(&frame(json!({"camera": camera, "light": light, "entities": []})), |looks| {
        // The rows are 30° apart, whose sine is a half.
        assert_eq!([0, 4, 8].map(|pixel| looks.eye(0).color()[pixel]), [[50, 50, 150], [100; 3], [50, 70, 50]]);
    });
}

#[test]
fn light_that_cannot_be_shown_is_refused_by_its_place() {
    let error =
        Frame::parse(r#"{"light": {"lamps": [{"diffuse": 1}]}, "entities": [], "eyes": []}"#, "f.json").unwrap_err();
    assert!(error.to_string().contains("f.json:1:22: `light.lamps[0].direction` or `position` is needed"), "{error}");
    let mut lighting = Lighting::default();
    lighting.lamps = vec![Lamp::headlight(); 32];
    assert_eq!(World::new().set_lighting(0, lighting).unwrap_err().field(), "lamps");
    assert!(flat(World::new()).lighting(3).lamps.is_empty());
}
