//! Meshes, sizes, colours and materials that change between looks.

use crate::common::*;
use glam::Vec3;
use mindseye_perception::*;

/// A smooth sheet of 20 × 20 vertices that faces the origin, with waves of a height.
fn cloth(height: f64, shift: f64) -> MeshPart {
    let place = |index: u32| [f64::from(index % 20) / 5.0 - 2.0, f64::from(index / 20) / 5.0 - 2.0];
    let vertices: Vec<[f64; 3]> =
        (0..400).map(place).map(|[x, y]| [x + shift, y, height * (2.0 * x + y).sin() - 4.0]).collect();
    let corners = (0..380).filter(|index| index % 20 < 19);
    let triangles: Vec<[u32; 3]> = corners.flat_map(|at| [[at, at + 1, at + 21], [at, at + 21, at + 20]]).collect();
    MeshPart::new(&vertices, &triangles).smooth().unwrap()
}

fn world_with(part: MeshPart) -> (World, MeshId) {
    let mut world = World::new();
    let mesh = world.add_mesh(Mesh::new(&[part]).unwrap());
    world.add(Entity::new(1, Shape::Mesh { mesh, scale: [1.0; 3] })).unwrap();
    (world, mesh)
}

#[test]
fn a_refitted_mesh_looks_as_one_that_was_built_so() {
    on_every_backend(|perception| {
        let (mut world, mesh) = world_with(cloth(0.0, 0.0));
        let request = Request::new(Outputs::ALL);
        for (height, shift) in [(0.3, 0.0), (-0.9, 3.0)] {
            look(perception, &world, &[eye()], &request);
            world.set_vertices(mesh, &cloth(height, shift).vertices, &[]).unwrap();
            let refitted = look(perception, &world, &[eye()], &request);
            let built = look(&mut Perception::new(cpu()), &world_with(cloth(height, shift)).0, &[eye()], &request);
            let [refitted, built] = [refitted.eye(0), built.eye(0)];
            let is_same = |pixel: usize| {
                let turn = Vec3::from(refitted.normals()[pixel]).distance(built.normals()[pixel].into());
                (refitted.depth()[pixel] - built.depth()[pixel]).abs() < 1e-4 && turn < 0.01
            };
            assert!(built.id().contains(&1) && share((0..4096).map(is_same)) > SAME_ID);
        }
        assert_eq!(world.set_vertices(mesh, &[[0.0; 3]], &[]).unwrap_err().field(), "vertices");
    });
}

#[test]
fn columns_of_looks_and_changed_materials_show_in_the_next_look() {
    on_every_backend(|perception| {
        let capsule = Entity::new(1, Shape::Capsule { radius: 0.5, half_height: 0.5 }).at([0.0, 0.0, -5.0]);
        let mut world = flat(world_of([capsule]));
        let eye = Eye::new(0, Camera::orthographic(200, 200, 10.0));
        let mut seen = |world: &World| {
            let looks = look(perception, world, &[eye], &images());
            let area = looks.eye(0).id().iter().filter(|id| **id == 1).count() as f32 / 400.0;
            (area, looks.eye(0).color()[100 * 200 + 100])
        };
        let area = 1.0 + std::f32::consts::FRAC_PI_4;
        assert!((seen(&world).0 / area - 1.0).abs() < 0.02);
        world.set_scales(0, &[[3.0, 2.0, 1.0]]).unwrap();
        world.set_colors(0, &[RED]).unwrap();
        assert!((seen(&world).0 / area - 6.0).abs() < 0.05 && seen(&world).1 == RED);

        let mut material = Material::default();
        let id = world.add_material(material.clone()).unwrap();
        world.set_materials(0, &[Some(id)]).unwrap();
        assert_eq!(seen(&world).1, RED);
        material.emission = [0, 0, 100];
        world.set_material(id, material).unwrap();
        assert_eq!(seen(&world).1, [220, 30, 130]);
        world.set_visible(0, &[false]).unwrap();
        assert_eq!(seen(&world).0, 0.0);
    });
}
