//! Meshes against brute force, and their colours.

use crate::common::*;
use mindseye_perception::*;
use mindseye_types::MeshIndex;

/// A bumpy sheet of 2 × `side`² triangles, 2 m wide, with rings of vertices thrown up into spikes.
fn crumpled(side: u32, seed: u64) -> MeshPart {
    let mut random = random(seed);
    let mut vertices = Vec::new();
    let mut triangles = Vec::new();
    for (x, z) in (0..=side).flat_map(|z| (0..=side).map(move |x| (x, z))) {
        let [u, v] = [x, z].map(|index| 2.0 * index as f32 / side as f32 - 1.0);
        let wall = if x % 40 == 17 && z % 50 > 10 { 0.1 } else { 0.0 };
        vertices.push([u, 0.04 * (9.0 * u).sin() * (7.0 * v).cos() + wall + random.between(0.0, 0.7) / side as f32, v]);
        let here = z * (side + 1) + x;
        if x > 0 && z > 0 {
            triangles.extend([[here, here - 1, here - side - 1], [here - 1, here - side - 1, here - side - 2]]);
        }
    }
    MeshPart::new(&vertices, &triangles)
}

fn with_mesh(part: &MeshPart, place: impl FnOnce(Entity) -> Entity) -> World {
    let mut world = World::new();
    let mesh = world.add_mesh(Mesh::new(std::slice::from_ref(part)).unwrap());
    world.add(place(Entity::new(5, Shape::Mesh { mesh, scale: [1.0; 3] }))).unwrap();
    world
}

#[test]
fn scaled_and_turned_instances_match_brute_force() {
    let (mut world, eyes) = tumbled(13, Camera::pinhole(40, 30, 90.0), [0.0; 3]);
    let mut parts = [crumpled(6, 1), crumpled(11, 2)];
    for vertex in &mut parts[1].vertices {
        vertex[0] += 0.7;
    }
    let meshes = parts.each_ref().map(|part| world.add_mesh(Mesh::new(std::slice::from_ref(part)).unwrap()));
    let mut random = random(3);
    for n in (0..64).step_by(2) {
        let shape = Shape::Mesh { mesh: meshes[n / 2 % 2], scale: [0; 3].map(|_| random.between(0.4, 2.0)) };
        world.edit(0, tumbled_id(n as u32), |entity| entity.shape = shape).unwrap();
    }
    let hits = assert_views_match(&world, &parts, &eyes);
    let is_mesh = |id| world.row(0, id).is_some_and(|row| matches!(world.entity(row).shape, Shape::Mesh { .. }));
    assert!(share(hits.iter().map(|hit| is_mesh(hit.id))) > 0.05, "meshes should be in view");
}

/// Slivers across the line of sight, each farther and larger than the last, so that the hierarchy is one long chain. A ray
/// goes to its very end first, and most have to come a long way back: with 44, more levels than a word has bits.
fn funnel(count: u32) -> MeshPart {
    let mut vertices = Vec::new();
    for number in 0..count {
        let size = 1.5_f32.powf(number as f32 - count as f32 / 2.0);
        let slant = 0.9 * number as f32 / count as f32;
        vertices.extend([[-1.0, -1.0], [1.0, 1.0], [1.0, 0.9 - 2.0 * slant]].map(|[x, y]| [x * size, y * size, -size]));
    }
    // A mirror image of the last keeps the mesh's centre at the small end, where precision is needed.
    vertices.extend(vertices.clone().into_iter().map(|[x, y, z]| [x, y, -z]).skip(3 * count as usize - 3));
    let triangles: Vec<[u32; 3]> = (0..=count).map(|number| [0, 1, 2].map(|corner| 3 * number + corner)).collect();
    MeshPart::new(&vertices, &triangles)
}

#[test]
fn a_deep_hierarchy_matches_brute_force() {
    let part = funnel(44);
    let eye = Eye::new(0, Camera::pinhole(31, 24, 80.0).range(1e-4, 1e4));
    assert_views_match(&with_mesh(&part, |entity| entity), &[part], &[eye]);
}

#[test]
fn a_level_of_200_000_triangles_matches_brute_force() {
    let level = crumpled(317, 4);
    assert!(level.triangles.len() > 200_000);
    let mut world = with_mesh(&level, |entity| entity);
    world.edit(0, 5, |entity| entity.shape = Shape::Mesh { mesh: MeshId::from_index(0), scale: [40.0; 3] }).unwrap();
    let camera = Camera::pinhole(32, 16, 60.0).range(0.05, 100.0);
    let eyes = [
        Eye::new(0, camera).at([3.0, 2.5, 35.0]).turned([-0.1, 0.0, 0.0, 1.0]),
        Eye::new(1, camera).at([-9.0, 9.0, 0.0]).turned([-0.2, 0.6, 0.2, 0.7]),
    ];
    assert_views_match(&world, &[level], &eyes);
}

#[test]
fn a_mesh_far_from_its_origin_looks_as_if_centred_and_moved() {
    let centred = crumpled(12, 5);
    let offset = [500_000.0, 0.0, -4_000_000.0];
    let mut distant = centred.clone();
    for vertex in &mut distant.vertices {
        *vertex = [0, 1, 2].map(|axis| vertex[axis] + f64::from(offset[axis]));
    }
    // Floats are a quarter of a metre apart out there, so the mesh's own middle must lie on one for a fair comparison.
    let eye = eye().at([offset[0], 0.5, offset[2] + 1.0]);
    on_every_backend(|perception| {
        let worlds = [with_mesh(&distant, |entity| entity), with_mesh(&centred, |entity| entity.at(offset))];
        let [one, other] = worlds.map(|world| look(perception, &world, &[eye], &images()));
        assert!(share(one.eye(0).id().iter().map(|id| *id == 5)) > 0.2);
        assert_eq!(one.eye(0).id(), other.eye(0).id());
        assert!(every(one.eye(0).depth().iter().zip(other.eye(0).depth()), |(a, b)| (a - b).abs() < 1e-5));
    });
}

/// A square that exactly fills a 90° view from the origin, top left corner first.
fn screen() -> MeshPart {
    MeshPart::new(
        &[[-2.0, 2.0, -2.0], [2.0, 2.0, -2.0], [2.0, -2.0, -2.0], [-2.0, -2.0, -2.0_f32]],
        &[[0, 1, 2], [0, 2, 3]],
    )
}

#[test]
fn a_triangle_is_shaded_from_both_sides_and_leaves_no_crack() {
    let front = screen();
    let mut back = screen();
    for corners in &mut back.triangles {
        corners.reverse();
    }
    // The default light on a face towards +Z: 0.7 + 0.35 / √6.
    let lit = (255.0 * (0.7 + 0.35 / 6_f64.sqrt())).round() as u8;
    on_every_backend(|perception| {
        for part in [&front, &back] {
            // The diagonal runs exactly through pixel centres.
            let looks = look(perception, &with_mesh(part, |entity| entity), &[eye()], &Request::new(Outputs::ALL));
            let view = looks.eye(0);
            assert!(view.id() == [5; 4096] && view.color() == [[lit; 3]; 4096]);
            assert!(every(view.normals(), |normal| normal[2] > 0.999));
        }
    });
}

fn colors_of(perception: &mut Perception, part: &MeshPart, side: u32) -> Vec<[u8; 3]> {
    let world = flat(with_mesh(part, |entity| entity));
    look(perception, &world, &[Eye::new(0, Camera::pinhole(side, side, 90.0))], &images()).eye(0).color().into()
}

#[test]
fn vertex_colours_are_interpolated() {
    let mut part = screen();
    part.colors = vec![[0, 0, 0], [160, 0, 0], [160, 80, 0], [0, 80, 0]];
    let expected: Vec<[u8; 3]> = (0..16).map(|pixel| [20 + 40 * (pixel % 4), 10 + 20 * (pixel / 4), 0]).collect();
    on_every_backend(|perception| assert_eq!(colors_of(perception, &part, 4), expected));
}

fn textured(texture: Texture, repeats: f32) -> MeshPart {
    let mut part = screen();
    part.uvs = vec![[0.0, 0.0], [repeats, 0.0], [repeats, repeats], [0.0, repeats]];
    part.texture = Some(texture.into());
    part
}

#[test]
fn a_texture_lies_top_left_first_and_wraps_as_it_says() {
    let texels = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [9, 9, 9]];
    on_every_backend(|perception| {
        for (wrap, order) in [(Wrap::Repeat, [0, 1, 0, 1]), (Wrap::Clamp, [0, 1, 1, 1]), (Wrap::Mirror, [0, 1, 1, 0])] {
            let part = textured(Texture::new(2, 2, texels.as_flattened(), [wrap, Wrap::Repeat]).unwrap(), 2.0);
            let expected: Vec<[u8; 3]> =
                (0..64).map(|pixel| texels[order[pixel % 8 / 2] + 2 * (pixel / 16 % 2)]).collect();
            assert_eq!(colors_of(perception, &part, 8), expected, "{wrap:?}");
        }
    });
}

#[test]
fn a_fine_texture_far_away_shows_its_mean() {
    let stripes: Vec<u8> = (0..64 * 64).flat_map(|texel| [if texel % 2 == 0 { 200 } else { 0 }; 3]).collect();
    let part = textured(Texture::new(64, 64, &stripes, [Wrap::Repeat; 2]).unwrap(), 1.0);
    on_every_backend(|perception| assert_eq!(colors_of(perception, &part, 7), [[100; 3]; 49]));
}

#[test]
fn a_height_field_has_its_heights() {
    // A plane that rises by 1 m for every 4 m along X, and falls by 1 m for every 2 m along Z.
    let heights: Vec<Vec<f32>> =
        (0..3).map(|z| (0..5).map(|x| (x - 2) as f32 / 2.0 - (z - 1) as f32).collect()).collect();
    let mut world = World::new();
    let mesh = world.add_mesh(Mesh::height_field(&heights, [8.0, 4.0]).unwrap());
    world.add(Entity::new(1, Shape::Mesh { mesh, scale: [1.0; 3] })).unwrap();
    let down = |x: f32, z: f32| Eye::new(0, Camera::pinhole(1, 1, 1.0)).at([x, 10.0, z]).turned([-1.0, 0.0, 0.0, 1.0]);
    on_every_backend(|perception| {
        let looks = look(perception, &world, &[down(3.0, -1.5), down(-1.0, 1.0), down(4.1, 0.0)], &images());
        for (look, expected) in looks.iter().zip([8.5, 10.75, 0.0]) {
            assert!((look.depth()[0] - expected).abs() < 1e-4, "{:?} against {expected}", look.depth());
        }
    });
}

/// Triangles of all sizes from specks to fields, many of them slivers, all around the origin.
fn soup(seed: u64) -> MeshPart {
    let mut random = random(seed);
    let mut vertices = Vec::new();
    for _ in 0..5000 {
        let first = any_vector(&mut random).map(|at| 6.0 * at);
        vertices.push(first);
        for _ in 0..2 {
            let length = 0.01 * 600_f32.powf(random.between(0.0, 1.0).powi(2));
            let way = any_vector(&mut random);
            vertices.push([0, 1, 2].map(|axis| first[axis] + length * way[axis]));
        }
    }
    MeshPart::new(&vertices, &(0..5000).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect::<Vec<_>>())
}

/// A pinhole is rasterised. With a distortion, however slight, its rays walk the hierarchy.
#[test]
fn rasterising_finds_every_triangle_that_the_walk_does() {
    for seed in 0..8 {
        let mut random = random(seed);
        let mut part = soup(seed);
        part.material.cull_back_faces = seed % 2 == 1;
        let mut world = World::new();
        let mesh = world.add_mesh(Mesh::new(&[part]).unwrap());
        let shape = Shape::Mesh { mesh, scale: [0; 3].map(|_| random.between(0.3, 3.0)) };
        world.add(Entity::new(5, shape).turned(any_rotation(&mut random))).unwrap();
        let [width, height] = [[64, 64], [37, 21], [130, 3], [5, 90]][seed as usize / 2];
        let mut pinhole = Camera::pinhole(width, height, [4.0, 60.0, 150.0][seed as usize % 3]);
        pinhole.near = [0.001, 0.5][seed as usize / 4];
        pinhole.principal_point = Some([0.3 * width as f32, 0.6 * height as f32]);
        let mut distorted = pinhole;
        distorted.distortion[0] = 1e-20;
        let poses: Vec<_> = (0..6).map(|_| (any_vector(&mut random), any_rotation(&mut random))).collect();
        for device in devices().iter().filter(|device| device.backend() == Backend::Cpu) {
            let [rasterised, walked] = [pinhole, distorted].map(|camera| {
                let eyes: Vec<Eye> = poses.iter().map(|(at, turn)| Eye::new(0, camera).at(*at).turned(*turn)).collect();
                let looks = look(&mut Perception::new(device), &world, &eyes, &images());
                looks.iter().flat_map(|look| look.depth().to_vec()).collect::<Vec<f32>>()
            });
            assert!(share(walked.iter().map(|depth| *depth > 0.0)) > 0.02, "seed {seed}: too little is in view");
            // The two lenses round their rays differently, so one in thousands passes an edge on the other side.
            let agreement = share(rasterised.iter().zip(&walked).map(|(a, b)| (a - b).abs() <= 1e-3 * b));
            assert!(agreement > 0.9995, "seed {seed}: {agreement}");
        }
    }
}

#[test]
fn a_sheet_far_from_the_centre_of_its_mesh_has_no_holes() {
    let mut part = crumpled(60, 4);
    for vertex in &mut part.vertices {
        *vertex = [vertex[0] + 8000.0, 0.0, vertex[2]];
    }
    // One more triangle, as far away on the other side, keeps the centre at the origin.
    let first = part.vertices.len() as u32;
    part.vertices.extend([[-8001.0, 0.0, 0.0], [-8000.0, 0.0, 0.0], [-8000.0, 0.0, 1.0]]);
    part.triangles.push([first, first + 1, first + 2]);
    let world = with_mesh(&part, |entity| entity);
    let downwards = [-1.0, 0.01, 0.02, 1.0];
    let eyes = [Eye::new(0, Camera::pinhole(256, 256, 60.0)).at([8000.0, 1.0, 0.0]).turned(downwards)];
    on_every_backend(|perception| {
        let looks = look(perception, &world, &eyes, &images());
        assert_eq!(looks.eye(0).id().iter().filter(|id| **id == 0).count(), 0);
    });
}
