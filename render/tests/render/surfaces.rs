//! Shapes, materials, light and air.

use crate::*;
use mindseye_perception::{
    Camera, Eye, Flash, Lamp, Material, Mesh, MeshPart, Outputs, Perception, Request, Texture, Wrap,
};
use std::sync::Arc;

fn quarters() -> Texture {
    Texture::new(2, 2, &[255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 0], [Wrap::Repeat; 2]).unwrap()
}

/// Each shape, turned and away from the origin, in one material. No sun shines, and the ambient light is off.
fn still_life(material: Material, lamps: Vec<Lamp>) -> World {
    let mut world = World::new();
    let mut lighting = Lighting::default();
    lighting.light.sun = 0.0;
    lighting.light.ambient = 0.0;
    lighting.lamps = lamps;
    world.set_lighting(0, lighting).unwrap();
    let mut sheet =
        MeshPart::new(&[[5.0, 0.0, 0.1], [6.0, 0.0, 0.1], [6.0, 1.0, 0.1], [5.0, 1.0, 0.3]], &[[0, 1, 2], [0, 2, 3]]);
    sheet.uvs = vec![[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
    let mesh = world.add_mesh(Mesh::new(&[sheet]).unwrap());
    let material = world.add_material(material).unwrap();
    let shapes = [
        Shape::Box { half_extents: [0.5, 0.4, 0.3] },
        Shape::Ellipsoid { radii: [0.6, 0.4, 0.5] },
        Shape::Capsule { radius: 0.3, half_height: 0.3 },
        Shape::Cylinder { radius: 0.4, half_height: 0.4 },
    ];
    let rotation = glam::Quat::from_euler(glam::EulerRot::YXZ, 0.6, 0.5, 0.2).into();
    for (id, shape) in (1..).zip(shapes) {
        let place = [1.3 * (id % 3) as f32 - 1.3, 1.4 * (id / 3) as f32 - 0.7, 0.0];
        world.add(Entity::new(id, shape).at(place).turned(rotation).made_of(material)).unwrap();
    }
    world.add(Entity::new(5, Shape::Mesh { mesh, scale: [1.0; 3] }).at([-4.2, 0.2, 0.0]).made_of(material)).unwrap();
    world
}

#[test]
fn shapes_materials_and_lamps_look_as_they_do_to_eyes() {
    let unlit = |texture: Texture, projected| {
        let mut material = Material::textured(texture);
        material.unlit = true;
        material.projected = projected;
        material.repeat = [2.0, 1.0];
        material
    };
    let mut shiny = Material::default();
    shiny.specular = 0.1;
    shiny.emission = [20, 0, 10];
    let mut screen = Material::default();
    screen.emission = [255; 3];
    screen.emission_texture = Some(Arc::new(quarters()));
    let cube = Texture::cube(&[quarters()]).unwrap();
    let materials = [unlit(quarters(), false), unlit(quarters(), true), unlit(cube, false), shiny, screen];
    let lamps = vec![Lamp::spot([1.0, 2.0, 4.0], [-0.2, -0.4, -1.0], 20.0)];
    for (number, material) in materials.into_iter().enumerate() {
        let lamps = if number == 3 { lamps.clone() } else { Vec::new() };
        let viewpoint = looking([0.0, 0.0, -1.0], 10.0, 10.0, 7.0);
        let mut studio = Studio::new(still_life(material, lamps), Figure::None, viewpoint);
        let eye = Eye::new(0, Camera::pinhole(SIDE, SIDE, 40.0))
            .at(viewpoint.position().into())
            .turned(viewpoint.rotation().into());
        let mut perception = Perception::new(&Device::new(Backend::Cpu).unwrap());
        let looks = perception.look(&studio.world, &[eye], &Request::new(Outputs::COLOR | Outputs::ID)).unwrap();
        let picture = studio.picture();
        for id in 1..=5 {
            let (colors, ids) = (looks.eye(0).color(), looks.eye(0).id());
            // Edges are smoothed in the picture alone, and the two sides filter textures each in their own way.
            let is_inside = |at: &usize| {
                let mut around = [at - 1, at + 1, at - SIDE as usize, at + SIDE as usize].into_iter();
                around.all(|other| ids[other] == id && difference(colors[other], colors[*at]) < 20)
            };
            let inside = (0..ids.len()).filter(|at| ids[*at] == id).filter(is_inside);
            let agree: Vec<bool> = inside.map(|at| difference(colors[at], picture.as_chunks().0[at]) < 25).collect();
            let share = agree.iter().filter(|agrees| **agrees).count() as f32 / agree.len() as f32;
            assert!(agree.len() > 300 && share > 0.97, "material {number} on shape {id}: {share} of {}", agree.len());
        }
    }
}

#[test]
fn a_pole_casts_the_shadow_that_the_suns_height_gives() {
    let mut world = world_of([Entity::new(1, Shape::Cylinder { radius: 0.3, half_height: 2.0 }).at([0.0, 2.0, 0.0])]);
    let mut lighting = Lighting::default();
    lighting.light.towards_sun = [-1.0, 1.0, 0.0];
    lighting.light.ambient = 0.5;
    world.set_lighting(0, lighting).unwrap();
    let mut studio = Studio::new(world, Figure::None, looking([1.0, 0.0, 0.0], 0.0, 70.0, 15.0));
    let [in_shadow, past_it, beside_it, at_its_foot] =
        [[4.0, 0.0], [4.6, 0.0], [3.0, 0.6], [0.0, 0.45]].map(|[x, z]| studio.color_at([x, 0.0, z])[1]);
    // Green is within 2% of untinted. The ambient light is 0.5, and the sun adds 0.35 × cos 45°.
    assert!(in_shadow.abs_diff(128) <= 4, "{in_shadow}");
    assert!(past_it.abs_diff(191) <= 4 && beside_it.abs_diff(191) <= 4, "{past_it} and {beside_it}");
    assert!(at_its_foot < 175, "{at_its_foot}");
}

#[test]
fn a_distant_chequer_is_its_mean_and_a_poster_is_seen_on_its_wall() {
    let mut world = World::new();
    let mut floor = Entity::new(1, Shape::Plane).colored([0; 3]).checkered([200; 3], 0.013).as_scenery();
    floor.surface.light = Some(1.0);
    world.add(floor).unwrap();
    for (id, half, color) in [(2, [3.0, 1.0, 0.1], [0, 0, 255]), (3, [0.5, 0.5, 0.1], [255, 0, 0])] {
        world.add(Entity::new(id, Shape::Box { half_extents: half }).at([0.0, 1.0, 0.0]).colored(color)).unwrap();
    }
    let mut studio = Studio::new(world, Figure::None, looking([0.0; 3], 25.0, 30.0, 20.0));
    for step in -4..=4 {
        let offset = 0.1 * step as f32;
        assert!(difference(studio.color_at([10.0 * offset, 0.0, 3.0]), [100; 3]) < 12);
        assert_eq!(studio.color_at([0.8 * offset, 1.0 + 0.8 * offset, 0.1])[2], 0);
    }
}

#[test]
fn a_sign_flashes_and_half_of_what_is_behind_glass_shows() {
    let mut sign = Material::default();
    sign.flash = Some(Flash::default());
    let mut studio = Studio::new(still_life(sign, vec![]), Figure::None, looking([0.0; 3], 0.0, 0.0, 7.0));
    for (time, expected) in [(0.2, [200; 3]), (0.7, [0; 3])] {
        studio.show(time);
        assert_eq!(studio.color_at([0.0, -0.7, 0.0]), expected);
    }
    let behind = studio.color_at([0.0, 0.0, 0.0]);
    let mut glass = Material::default();
    glass.opacity = 0.5;
    let mut studio = Studio::new(still_life(glass, vec![]), Figure::None, looking([0.0; 3], 0.0, 0.0, 7.0));
    assert!(difference(studio.color_at([0.0, -0.7, 0.0]), behind.map(|channel| channel / 2)) < 8);
}
