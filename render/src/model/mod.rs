//! The triangles that things are drawn with: plain shapes, users' meshes, and figures whose limbs swing.

mod animals;
mod people;
mod props;
mod sculptor;
mod shapes;

use crate::records::{Joint, LEVELS};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use mindseye_world::{Figure, Material};
use sculptor::Sculptor;

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub uv: [f32; 2],
    pub color: [u8; 4],
    /// What colours it, such as `COAT`.
    pub paint: u32,
    /// The joint that moves it, counted from 1, or 0.
    pub joint: u32,
}

/// Triangles of one material.
#[derive(Clone, Debug, Default)]
pub struct Part {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub material: Material,
    pub has_uvs: bool,
    /// Whether its inside can never be seen.
    pub is_closed: bool,
}

/// How a figure moves its limbs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gait {
    /// The metres that it goes in one cycle at its usual speed. For a bird, the seconds of a wingbeat.
    pub stride: f32,
    pub usual_speed: f32,
}

/// It faces −Z, and has its origin at its thing's centre.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The finest first. The last stands for any that are missing.
    pub levels: Vec<Vec<Part>>,
    pub joints: Vec<Joint>,
    pub gait: Gait,
    /// Half the width and the height of the blot that it is from afar.
    pub speck: Vec2,
    /// Half the size of what stands on the ground.
    pub half: Vec3,
}

impl Model {
    /// A figure in metres, for a thing whose shape has this half size.
    pub fn figure(figure: Figure, half: Vec3) -> Option<Self> {
        let sculpt = match figure {
            Figure::Person => people::person,
            Figure::Cyclist => people::cyclist,
            Figure::Bird => animals::bird,
            Figure::Animal => animals::hunter,
            Figure::Rabbit => animals::rabbit,
            Figure::Tram => props::tram,
            Figure::Stall => props::stall,
            Figure::Fire => props::fire,
            Figure::Grass => props::grass,
            Figure::None => return None,
        };
        let mut model = Self::default();
        for level in 0..LEVELS as usize {
            let mut sculptor = Sculptor::new(level, model);
            sculpt(&mut sculptor, half);
            model = sculptor.finish();
        }
        Some(model)
    }

    /// No vertex is further from its origin, however its limbs swing.
    pub fn radius(&self) -> f32 {
        let vertices = self.levels.iter().flatten().flat_map(|part| &part.vertices);
        let at_rest = vertices.map(|vertex| Vec3::from(vertex.position).length()).fold(0.0, f32::max);
        if self.joints.is_empty() { at_rest } else { 1.2 * at_rest }
    }
}
