//! Textures, transparency, sides and flashes, against closed forms.

use crate::common::*;
use crate::frames::*;
use glam::{Quat, Vec3};
use mindseye_perception::*;
use serde_json::{Value, json};

const QUARTERS: [[u8; 3]; 4] = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0]];

fn quarters() -> Value {
    json!([QUARTERS[..2], QUARTERS[2..]])
}

/// An eye at a place that looks at the origin, upright.
fn facing_origin(position: Vec3, camera: Camera) -> Eye {
    Eye::new(0, camera)
        .at(position.into())
        .turned(glam::camera::rh::view::look_to_quat(-position.normalize(), Vec3::Y).inverse().into())
}

#[test]
fn each_side_of_a_box_bears_the_picture_upright() {
    let cube = json!({"id": 1, "shape": "box", "half_extents": [1, 1, 1], "position": [0, 0, 0], "color": "#ffffff", "material": {"pixels": quarters()}});
    let mut frame = frame(json!({"entities": [cube]}));
    frame.eyes = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z]
        .map(|side| facing_origin(2.0 * side, Camera::pinhole(4, 4, 90.0)))
        .into();
    on_every_view(&frame, |looks| {
        assert!(every(looks.iter(), |look| [0, 3, 12, 15].map(|at| look.color()[at]) == QUARTERS))
    });
}

#[test]
fn a_picture_is_wrapped_round_a_ball_a_drum_and_a_capsule() {
    // From +X, the picture's right edge is on the left, and its left edge on the right.
    for mut shape in [
        json!({"shape": "sphere", "radius": 1}),
        json!({"shape": "cylinder", "radius": 1, "half_height": 1}),
        json!({"shape": "capsule", "radius": 1, "half_height": 1}),
    ] {
        let keys = json!({"id": 1, "position": [0, 0, 0], "color": "#ffffff", "material": {"pixels": quarters()}});
        shape.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
        let mut frame = frame(json!({"entities": [shape]}));
        frame.eyes = vec![facing_origin(3.0 * Vec3::X, Camera::pinhole(2, 2, 10.0))];
        on_every_view(&frame, |looks| assert_eq!(looks.eye(0).color(), [1, 0, 3, 2].map(|at| QUARTERS[at])));
    }
}

#[test]
fn a_cube_shows_its_faces_in_opengls_order_on_a_ball_and_as_the_sky() {
    let colors: [[u8; 3]; 6] = std::array::from_fn(|face| [40 * face as u8, 200, 9]);
    let faces = colors.map(|color| Texture::new(1, 1, &color, [Wrap::Clamp; 2]).unwrap());
    let cube = std::sync::Arc::new(Texture::cube(&faces).unwrap());
    let mut world = flat(World::new());
    let material = world.add_material(Material::textured(cube.clone())).unwrap();
    world.add(ball(1, 1.0, [0.0; 3]).colored([255; 3]).made_of(material)).unwrap();
    let mut lighting = Lighting::from(*world.light());
    lighting.skybox = Some(cube);
    world.set_lighting(1, lighting).unwrap();
    let sides = [Vec3::X, Vec3::NEG_X, Vec3::new(0.1, 1.0, 0.0), Vec3::new(0.1, -1.0, 0.0), Vec3::Z, Vec3::NEG_Z];
    let camera = Camera::pinhole(1, 1, 1.0);
    let at_ball = sides.map(|side| facing_origin(3.0 * side, camera));
    let at_sky = sides.map(|side| facing_origin(-side, camera).in_world(1));
    on_every_backend(|perception| {
        let looks = look(perception, &world, &[at_ball, at_sky].concat(), &images());
        assert_eq!(looks.iter().map(|look| look.color()[0]).collect::<Vec<_>>(), [colors; 2].concat());
    });
}

#[test]
fn a_smooth_texture_blends_between_its_texels() {
    let material = json!({"pixels": [[[0, 0, 0], [200, 0, 0]]], "smooth": true, "wrap": "clamp"});
    let frame = frame(json!({"camera": square(8), "entities": [board(1, 2.0, json!({"material": material}))]}));
    let reds = [0, 0, 25, 75, 125, 175, 200, 200];
    on_every_view(&frame, |looks| assert_eq!(looks.eye(0).color()[..8], reds.map(|red| [red, 0, 0])));
}

#[test]
fn a_distant_chequer_is_an_even_grey_from_wherever_it_is_seen() {
    let material = json!({"pixels": [["#000000", "#c8c8c8"], ["#c8c8c8", "#000000"]], "repeat": [2, 2]});
    let floor = json!({"id": 1, "shape": "plane", "position": [0, 0, 0], "color": "#ffffff", "material": material});
    let eyes = [0.0, 0.07, 0.19].map(|step| json!({"position": [step, 1.0, step]}));
    on_every_view(&frame(json!({"entities": [floor], "eyes": eyes})), |looks| {
        for look in looks.iter() {
            // At 4 m a pixel is half a metre long, which is two squares.
            let distant = look.depth().iter().zip(look.color()).filter(|(depth, _)| **depth > 4.5);
            assert!(every(distant, |(_, color)| *color == [100; 3]));
            assert!(look.color()[63 * 64..].contains(&[200; 3]), "the near squares are sharp");
        }
    });
}

#[test]
fn panes_blend_from_front_to_back_and_the_first_solid_one_has_the_pixel() {
    let pane = |id, distance, color: &str, opacity: f32| {
        board(id, distance, json!({"color": color, "material": {"opacity": opacity}}))
    };
    let entities =
        [pane(3, 1.0, "#ff0000", 0.25), pane(1, 2.0, "#00ff00", 0.6), board(2, 3.0, json!({"color": "#0000ff"}))];
    on_every_view(&frame(json!({"camera": square(5), "entities": entities})), |looks| {
        let look = looks.eye(0);
        look.color().iter().for_each(|color| assert_color(*color, [0.25, 0.75 * 0.6, 0.75 * 0.4].map(|it| 255.0 * it)));
        assert!(look.id() == [1; 25] && every(look.depth(), |depth| (depth - 2.0).abs() < 1e-5));
    });
}

#[test]
fn a_cut_out_shows_the_wall_that_it_is_flush_with_and_is_measured_without_its_holes() {
    let texture = Texture::with_alpha(2, 1, &[255, 0, 0, 200, 255, 0, 0, 100], [Wrap::Clamp; 2]).unwrap();
    let mut material = Material::textured(texture);
    material.cut_out = true;
    let mut world = flat(world_of([backdrop(GREY, 4.0)]));
    let material = world.add_material(material).unwrap();
    world.add(block(1, [1.0, 1.0, 0.25], [0.0, 0.0, -4.25]).colored([255; 3]).made_of(material)).unwrap();
    on_every_backend(|perception| {
        let looks = look(perception, &world, &[eye()], &images().target(1));
        let look = looks.eye(0);
        assert_eq!(
            [30, 34].map(|x| (look.id()[32 * 64 + x], look.color()[32 * 64 + x])),
            [(1, [255, 0, 0]), (1000, GREY)]
        );
        assert_eq!((look.target(1).pixels, look.target(1).unoccluded), (8.0 * 16.0, 1.0));
    });
}

#[test]
fn back_faces_are_culled_only_where_asked() {
    let vertices = [[-9, -9, -2], [9, -9, -2], [0, 9, -2]];
    for (triangle, culls, id) in [([0, 1, 2], true, 1), ([0, 2, 1], true, 0), ([0, 2, 1], false, 1)] {
        let material = json!({"cull_back_faces": culls});
        let mesh = json!({"id": 1, "shape": "mesh", "vertices": vertices, "triangles": [triangle], "position": [0, 0, 0], "material": material});
        // This plane's top faces the eye if the triangle does.
        let turn = if triangle == [0, 1, 2] { 1 } else { -1 };
        let plane = json!({"id": 1, "shape": "plane", "position": [0, 0, -2], "rotation": [turn, 0, 0, 1], "material": material});
        for entity in [mesh, plane] {
            on_every_view(&frame(json!({"camera": square(1), "entities": [entity]})), |looks| {
                assert_eq!(looks.eye(0).id(), [id])
            });
        }
    }
}

#[test]
fn normals_blend_over_a_triangle() {
    let vertices = [[-2, 2, -2], [2, 2, -2], [2, -2, -2], [-2, -2, -2]];
    let normals = [[-1, 0, 1], [1, 0, 1], [1, 0, 1], [-1, 0, 1]];
    let mesh = json!({"id": 1, "shape": "mesh", "vertices": vertices, "normals": normals, "triangles": [[0, 1, 2], [0, 2, 3]], "position": [0, 0, 0]});
    on_every_view(&frame(json!({"camera": square(8), "entities": [mesh]})), |looks| {
        let expected = |pixel: usize| Vec3::new(slopes(pixel, 8)[0], 0.0, 1.0).normalize();
        assert!(every(looks.eye(0).normals().iter().enumerate(), |(pixel, it)| expected(pixel).distance((*it).into())
            < 3e-3));
    });
}

#[test]
fn gltfs_colours_blend_as_light() {
    let mut part = MeshPart::new(&[[-1.0, -1.0, -1.0], [1.0, -1.0, -1.0], [0.0, 1.0, -1.0_f32]], &[[0, 1, 2]]);
    part.colors = vec![[255, 0, 0], [255, 0, 0], [0, 255, 0]];
    part.blends_linearly = true;
    let mut world = flat(World::new());
    let mesh = world.add_mesh(Mesh::new(&[part]).unwrap());
    world.add(Entity::new(1, Shape::Mesh { mesh, scale: [1.0; 3] })).unwrap();
    // Half of the light is 187.5 in sRGB.
    on_every_backend(|perception| {
        let looks = look(perception, &world, &[Eye::new(0, Camera::pinhole(1, 1, 1.0))], &images());
        assert_color(looks.eye(0).color()[0], [187.5, 187.5, 0.0]);
    });
}

#[test]
fn emission_glow_and_unlit_surfaces_show_in_the_dark() {
    for (material, expected) in [
        (json!({"emission": [10, 20, 30]}), [10.0, 20.0, 30.0]),
        (json!({"glow": 0.5}), [100.0, 50.0, 0.0]),
        (json!({"unlit": true}), [200.0, 100.0, 0.0]),
    ] {
        let board = board(1, 2.0, json!({"color": [200, 100, 0], "material": material}));
        let frame = frame(json!({"camera": square(1), "light": {"ambient": 0}, "entities": [board]}));
        on_every_view(&frame, |looks| assert_color(looks.eye(0).color()[0], expected));
    }
}

#[test]
fn a_sign_flashes_with_the_time_and_stands_out_more_than_one_that_is_steady() {
    let sign = |id: u32, x: f32, material: Value| json!({"id": id, "shape": "box", "half_extents": [0.3, 0.3, 0.1], "position": [x, 0, -5], "color": [0, 100, 0], "material": material});
    let signs = [sign(1, -2.0, json!({"glow": 1})), sign(2, 2.0, json!({"flash": {"hertz": 2, "duty": 0.25}}))];
    let frame = frame(json!({"light": {"sky": [30, 30, 30]}, "entities": signs}));
    on_every_backend(|perception| {
        for (time, green) in [(0.0, 200), (0.1, 200), (0.2, 100), (0.55, 200), (1e6 + 0.4, 100)] {
            let looks = look(perception, &frame.world, &frame.eyes, &Request::new(Outputs::ALL).at(time));
            assert_eq!(looks.eye(0).color()[32 * 64 + 45], [0, green, 0], "at {time}");
            assert!(green == 100 || ids(looks.eye(0)) == [2, 1]);
        }
    });
}

#[test]
fn flush_surfaces_do_not_flicker() {
    let tilt = Quat::from_scaled_axis(Vec3::new(0.3, 0.5, -0.2));
    let place = |point: [f32; 3]| (tilt * Vec3::from(point)).to_array();
    let mat = block(1, [1.0, 0.05, 1.0], place([0.0, -0.05, -3.0])).turned(tilt.into()).colored(RED);
    let floor = block(2, [20.0, 0.5, 20.0], place([0.0, -0.5, 0.0])).turned(tilt.into()).colored(GREY);
    let sheet = |half: f32, color| {
        let corners =
            [[-half, 0.0, -3.0 - half], [half, 0.0, -3.0 - half], [half, 0.0, half - 3.0], [-half, 0.0, half - 3.0]];
        let mut part = MeshPart::new(&corners.map(place), &[[0, 1, 2], [0, 2, 3]]);
        part.colors = vec![color; 4];
        part
    };
    let mut in_one_mesh = World::new();
    let mesh = in_one_mesh.add_mesh(Mesh::new(&[sheet(20.0, GREY), sheet(1.0, RED)]).unwrap());
    in_one_mesh.add(Entity::new(1, Shape::Mesh { mesh, scale: [1.0; 3] })).unwrap();
    let heights = (0..6).map(|step| 1.6 + 0.013 * step as f32);
    let eyes: Vec<Eye> =
        heights.clone().map(|height| eye().at(place([0.0, height, 0.0])).turned(tilt.into())).collect();
    for world in [world_of([mat, floor]), in_one_mesh].map(flat) {
        on_every_backend(|perception| {
            for (look, height) in look(perception, &world, &eyes, &images()).iter().zip(heights.clone()) {
                let on_mat =
                    |[x, y]: [f32; 2]| (2.001..3.999).contains(&(height / -y)) && (x * height / y).abs() < 0.999;
                assert!(every((0..4096).filter(|pixel| on_mat(slopes(*pixel, 64))), |pixel| look.color()[pixel] == RED));
            }
        });
    }
}

#[test]
fn a_material_that_shows_nothing_new_changes_no_view() {
    for camera in [Camera::pinhole(50, 37, 90.0), Camera::panoramic(60, 24, 360.0, 150.0)] {
        let (mut world, eyes) = tumbled(5, camera, [0.0; 3]);
        let material = world.add_material(Material::default()).unwrap();
        world.set_materials(0, &vec![Some(material); world.len()]).unwrap();
        assert_views_match(&world, &[], &eyes);
    }
}
