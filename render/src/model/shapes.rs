//! Things that are drawn as eyes see them. A model has a radius of 1, and its thing's size stretches it.

use super::sculptor::Sculptor;
use super::{Model, Part, Vertex};
use glam::{Vec2, Vec3};
use mindseye_world::layout::{Shading, Triangle, unpack_normal};
use mindseye_world::{Material, Mesh, MeshLayout};
use std::f32::consts::{FRAC_PI_2, TAU};

/// The sides of a round shape, by level of detail.
const SIDES: [u32; 3] = [40, 16, 6];

/// A point of the outline that is turned about Y: its radius and height, and its normal's.
type Station = (Vec2, Vec2);

fn turned(outline: &[Station], sides: u32) -> Part {
    let mut part = Part { is_closed: true, ..Part::default() };
    for (point, normal) in outline {
        for side in 0..sides {
            let (sine, cosine) = (TAU * side as f32 / sides as f32).sin_cos();
            let spun = |flat: &Vec2| [flat.x * cosine, flat.y, -flat.x * sine];
            part.vertices.push(Vertex {
                position: spun(point),
                normal: spun(normal),
                color: [255; 4],
                ..Vertex::default()
            });
        }
    }
    for (lower, pair) in (0..).step_by(sides as usize).zip(outline.windows(2)) {
        // Two stations in one place make a crease.
        for side in (0..sides).filter(|_| pair[0].0 != pair[1].0) {
            let [a, b] = [side, (side + 1) % sides].map(|side| lower + side);
            part.indices.extend([a, b, b + sides, a, b + sides, a + sides]);
        }
    }
    part
}

impl Model {
    fn of_parts(levels: impl IntoIterator<Item = Part>) -> Self {
        let levels = levels.into_iter().map(|part| vec![part]).collect();
        Self { levels, half: Vec3::ONE, speck: Vec2::ONE, ..Self::default() }
    }

    pub fn cuboid() -> Self {
        let mut sculptor = Sculptor::new(0, Self::of_parts([]));
        sculptor.block([0.0; 3], [1.0; 3]);
        sculptor.finish()
    }

    /// Its two halves meet in a band without height, which the shader draws out for a capsule.
    pub fn sphere() -> Self {
        Self::of_parts(SIDES.map(|sides| {
            let bands = sides.div_ceil(4);
            let station = |half: f32, band: u32| {
                let normal = Vec2::from_angle(half * (FRAC_PI_2 * band as f32 / bands as f32).max(1e-6));
                (normal, normal)
            };
            let lower = (0..=bands).rev().map(|band| station(-1.0, band));
            turned(&lower.chain((0..=bands).map(|band| station(1.0, band))).collect::<Vec<_>>(), sides)
        }))
    }

    pub fn cylinder() -> Self {
        let [bottom, top] = [-1.0, 1.0].map(|y| Vec2::new(1.0, y));
        let outline = [
            (Vec2::NEG_Y, Vec2::NEG_Y),
            (bottom, Vec2::NEG_Y),
            (bottom, Vec2::X),
            (top, Vec2::X),
            (top, Vec2::Y),
            (Vec2::Y, Vec2::Y),
        ];
        Self::of_parts(SIDES.map(|sides| turned(&outline, sides)))
    }

    /// Rings that the shader keeps under the camera. One huge triangle would have depths too coarse for markings on it.
    pub fn plane() -> Self {
        let radii = (0..10).rev().map(|ring| 4.0_f32.powi(ring)).chain([0.0]);
        let outline: Vec<Station> = radii.map(|radius| (Vec2::X * radius, Vec2::Y)).collect();
        Self::of_parts([Part { is_closed: false, ..turned(&outline, 8) }])
    }

    /// It has one level, and a part for each material.
    pub fn mesh(mesh: &Mesh) -> Self {
        let mesh = mesh.layout();
        let part = |material: &Material| Part { material: material.clone(), ..Part::default() };
        let mut parts: Vec<Part> = mesh.materials.iter().map(part).collect();
        parts.resize_with(parts.len().max(1), Part::default);
        // Of triangles that are flush, the one drawn first is seen.
        let mut order: Vec<usize> = (0..mesh.triangles.len()).collect();
        order.sort_unstable_by_key(|index| mesh.triangles[*index].rank);
        for index in order {
            let shading = mesh.shadings.get(index);
            let part = &mut parts[shading.map_or(0, |shading| shading.material as usize)];
            part.has_uvs |= shading.is_some_and(|shading| shading.has_uvs != 0);
            for corner in 0..3 {
                part.indices.push(part.vertices.len() as u32);
                part.vertices.push(corner_of(&mesh.triangles[index], shading, corner));
            }
        }
        let half = Vec3::from(mesh.nodes[0].max).max(-Vec3::from(mesh.nodes[0].min));
        Self { levels: vec![parts], half, speck: Vec2::new(half.x.midpoint(half.z), half.y), ..Self::default() }
    }
}

fn corner_of(triangle: &Triangle, shading: Option<&Shading>, corner: usize) -> Vertex {
    let corners @ [a, b, c] = triangle.corners();
    let smooth = shading.map(|shading| shading.normals[corner]).filter(|normal| *normal != 0);
    Vertex {
        position: corners[corner].into(),
        normal: smooth.map_or((b - a).cross(c - a), unpack_normal).normalize_or(Vec3::Y).into(),
        uv: shading.map_or([0.0; 2], |shading| shading.uvs[corner]),
        color: shading.map_or(triangle.color | 0xff << 24, |shading| shading.colors[corner]).to_le_bytes(),
        ..Vertex::default()
    }
}
