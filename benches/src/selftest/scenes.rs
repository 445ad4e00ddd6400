//! Worlds that have some of everything, for eyes to look at.

use super::finishes::{self, any_color};
use glam::{Quat, Vec3};
use mindseye::Invalid;
use mindseye::perception::{
    Camera, EVERY_WORLD, Entity, Eye, Light, Mesh, MeshId, MeshPart, Shape, Texture, World, Wrap,
};
use mindseye_types::{Purpose, Stream};
use std::f32::consts::TAU;

/// The tag of the bodies that eyes are asked about.
pub const TARGET: &str = "target";

/// The bodies' centres lie within this of the scene's origin.
const HALF_SIZE: Vec3 = Vec3::new(9.0, 2.0, 9.0);

/// Numbers that are the same on every machine.
pub fn random(seed: usize) -> Stream {
    Stream::new(seed as u64, 0, 0, Purpose::Spawn)
}

/// A point in a box about the origin.
pub fn point_within(half_size: Vec3, random: &mut Stream) -> Vec3 {
    half_size.to_array().map(|half| random.between(-half, half)).into()
}

/// Tumbled bodies of every shape and surface, some of two parts, in thin smoke over a checkered ground.
#[derive(Clone, Copy)]
pub struct Scene {
    /// In each world.
    pub bodies: u32,
    /// They share the ground, and their bodies have the same ids.
    pub worlds: u32,
    pub has_meshes: bool,
    /// Materials and lamps of every kind, and smooth and textured meshes.
    pub has_materials: bool,
    /// Its mesh has had new vertices.
    pub is_reshaped: bool,
    pub moves: bool,
    pub origin: Vec3,
}

impl Scene {
    pub const STILL: Self = Self {
        bodies: 70,
        worlds: 1,
        has_meshes: false,
        has_materials: false,
        is_reshaped: false,
        moves: false,
        origin: Vec3::ZERO,
    };
    pub const MOVING: Self = Self { moves: true, ..Self::STILL };

    pub fn world(&self) -> Result<World, Invalid> {
        let mut random = random(self.bodies as usize);
        let mut world = World::new();
        let mut light = Light::default();
        light.extinction = 0.02;
        world.set_light(light)?;
        let mesh = if self.has_meshes { Some(world.add_mesh(ripples(self.has_materials, &mut random)?)) } else { None };

        if let Some(mesh) = mesh.filter(|_| self.is_reshaped) {
            let bent = |[x, y, z]: [f64; 3]| [x, y + 0.4 * z * z, z];
            let vertices: Vec<_> =
                [-1.0, -0.3, 0.4].into_iter().flat_map(|left| sheet(left).vertices).map(bent).collect();
            world.set_vertices(mesh, &vertices, &[])?;
        }

        let ground = Entity::new(u32::MAX, Shape::Plane).at((self.origin - Vec3::Y * HALF_SIZE.y).into());
        world.add(ground.checkered([60, 90, 60], 3.1).as_scenery().in_world(EVERY_WORLD))?;
        for index in 0..self.worlds {
            for id in 1..=self.bodies {
                let body = self.body(id, mesh, &mut random).in_world(index);
                let beside = Vec3::from(body.position) + point_within(Vec3::splat(0.8), &mut random);
                world.add(body)?;
                if id % 4 == 0 {
                    let part = self.body(self.bodies + id, mesh, &mut random).at(beside.into());
                    world.add(part.part_of(id).in_world(index))?;
                }
            }
        }
        if self.has_materials {
            finishes::dress(&mut world, &mut random)?;
        }
        Ok(world)
    }

    fn body(&self, id: u32, mesh: Option<MeshId>, random: &mut Stream) -> Entity {
        // More bodies are smaller, so that eyes see about as far among them.
        let scale = (Self::STILL.bodies as f32 / self.bodies as f32).sqrt();
        let size: [f32; 3] = std::array::from_fn(|_| scale * random.between(0.25, 0.9));
        let shape = match (random.below(7), mesh) {
            (0, _) => Shape::Sphere { radius: size[0] },
            (1, _) => Shape::Capsule { radius: size[0], half_height: size[1] },
            (2, _) => Shape::Cylinder { radius: size[0], half_height: size[1] },
            (3, _) => Shape::Ellipsoid { radii: size },
            (4 | 5, Some(mesh)) => Shape::Mesh { mesh, scale: size.map(|side| 2.0 * side) },
            _ => Shape::Box { half_extents: size },
        };
        let mut body = Entity::new(id, shape)
            .at((self.origin + point_within(HALF_SIZE, random)).into())
            .turned(Quat::from_scaled_axis(point_within(Vec3::splat(3.0), random)).into())
            .colored(any_color(random));
        match random.below(12) {
            0 | 1 => body = body.checkered(any_color(random), 0.37),
            2 => body = body.glowing(0.4),
            3 => body.surface.light = Some(0.5),
            4 => body = body.as_scenery(),
            5 => body = body.as_glass(),
            _ => body = body.tagged(TARGET),
        }
        if self.moves && id.is_multiple_of(3) {
            body.velocity = point_within(Vec3::splat(1.5), random).into();
            body.angular_velocity = point_within(Vec3::ONE, random).into();
        }
        body
    }

    /// Eyes that stand in a ring and look roughly inwards, each in the next world, and each owned by a body.
    pub fn eyes(&self, count: u32, camera: Camera) -> Vec<Eye> {
        let mut random = random(count as usize);
        let eye = |id: u32| {
            let inwards = Quat::from_rotation_y(TAU * id as f32 / count as f32);
            let askew = Quat::from_scaled_axis(point_within(Vec3::splat(0.15), &mut random));
            let position = self.origin + inwards * Vec3::Z * random.between(5.0, 9.0);
            let eye = Eye::new(id, camera).at(position.into()).turned((inwards * askew).into());
            eye.in_world(id % self.worlds).owned_by(1 + id % self.bodies)
        };
        (0..count).map(eye).collect()
    }
}

/// Three rippled sheets side by side: one smooth with coloured vertices, and two with a texture that wraps in every way.
/// Without `has_materials`, each has just one colour.
fn ripples(has_materials: bool, random: &mut Stream) -> Result<Mesh, Invalid> {
    if !has_materials {
        return Mesh::new(&[-1.0, -0.3, 0.4].map(|left| {
            let mut plain = sheet(left);
            plain.colors = vec![any_color(random); plain.vertices.len()];
            plain
        }));
    }
    let mut colored = sheet(-1.0).smooth()?;
    colored.blends_linearly = true;
    colored.colors = colored.vertices.iter().map(|_| any_color(random)).collect();
    let mut parts = vec![colored];
    for (left, wrap) in [(-0.3, [Wrap::Repeat, Wrap::Mirror]), (0.4, [Wrap::Clamp, Wrap::Repeat])] {
        let texels: Vec<[u8; 3]> = (0..13 * 22).map(|_| any_color(random)).collect();
        let mut textured = sheet(left);
        textured.uvs = textured.vertices.iter().map(|[x, _, z]| [1.7 * *x as f32, 1.3 * *z as f32]).collect();
        textured.texture = Some(Texture::new(13, 22, texels.as_flattened(), wrap)?.into());
        parts.push(textured);
    }
    Mesh::new(&parts)
}

/// 0.6 m along X from `left`, and 2 m along Z.
fn sheet(left: f32) -> MeshPart {
    const SQUARES: u32 = 11;
    let mut vertices = Vec::new();
    let mut triangles = Vec::new();
    for row in 0..=SQUARES {
        for column in 0..=SQUARES {
            let x = left + 0.6 * column as f32 / SQUARES as f32;
            let z = 2.0 * row as f32 / SQUARES as f32 - 1.0;
            let corner = vertices.len() as u32;
            vertices.push([x, 0.3 * (4.0 * x.hypot(z)).cos(), z]);
            if row < SQUARES && column < SQUARES {
                let below = corner + SQUARES + 1;
                triangles.extend([[corner, corner + 1, below], [corner + 1, below + 1, below]]);
            }
        }
    }
    MeshPart::new(&vertices, &triangles)
}
