//! A catalogue on the device: its models, materials and lamps, and every draw that a frame can have.

use crate::catalogue::Catalogue;
use crate::materials::{Materials, is_bare};
use crate::model::Vertex;
use crate::pipelines::{Pipelines, Stage};
use crate::records::{self, ARGUMENT_BYTES, CASTS_SHADOW, CONTACTS, Draw, Joint, LEVELS, SPECKS, TRAILS, VIEWS};
use bytemuck::Pod;
use glam::Vec3;
use mindseye_shaders::wgpu::{self, BufferUsages as Usage};
use mindseye_shaders::{Buffer, DeviceError, Gpu};
use mindseye_world::{Lamp, Material};
use std::sync::Arc;

/// The draws of specks, contacts and trails come first, in this order.
pub const MARKS: [u32; 3] = [SPECKS, CONTACTS, TRAILS];

/// One part of one level of a group's model, in one view.
pub struct Batch {
    pub view: u32,
    /// Which list has its things, and where in that they start.
    pub list: u32,
    pub first: u32,
    /// Its index among the draws.
    pub draw: usize,
    pub stage: Stage,
    pub material: wgpu::BindGroup,
}

pub struct Library {
    pub catalogue: Arc<Catalogue>,
    pub vertices: Buffer,
    pub indices: Buffer,
    pub joints: Buffer,
    pub groups: Buffer,
    pub lamps: Buffer,
    pub draws: Vec<Draw>,
    pub draw_table: Buffer,
    /// How many things each list has of each group.
    pub counts: Buffer,
    pub arguments: Buffer,
    pub batches: Vec<Batch>,
    pub sky: wgpu::BindGroup,
}

fn filled<T: Pod>(gpu: &Gpu, what: &'static str, usage: Usage, items: &[T]) -> Result<Buffer, DeviceError> {
    let mut buffer = Buffer::storage_for(gpu, what, usage);
    buffer.write(gpu, items)?;
    Ok(buffer)
}

fn lamp(lamp: &Lamp) -> records::Lamp {
    let is_spot = lamp.position.is_some() && lamp.direction.is_some();
    records::Lamp {
        position: lamp.position.unwrap_or_default(),
        is_directional: lamp.position.is_none().into(),
        direction: Vec3::from(lamp.direction.unwrap_or_default()).normalize_or_zero().into(),
        min_cosine: if is_spot { lamp.cutoff_degrees.to_radians().cos() } else { -2.0 },
        diffuse: lamp.diffuse,
        exponent: if is_spot { lamp.exponent } else { 0.0 },
        specular: lamp.specular,
        is_headlight: lamp.headlight.into(),
        ambient: lamp.ambient,
        unused: 0,
        attenuation: Vec3::from(lamp.attenuation).extend(0.0).into(),
    }
}

impl Library {
    /// `trail_length` is the points of a trail.
    pub fn new(
        gpu: &Gpu,
        pipelines: &Pipelines,
        catalogue: &Arc<Catalogue>,
        trail_length: u32,
    ) -> Result<Self, DeviceError> {
        let group_count = catalogue.groups.len() as u32;
        let mut materials = Materials::new(gpu, &pipelines.material_layout);
        let mut vertices: Vec<Vertex> = Vec::new();
        let mut indices: Vec<u32> = Vec::new();
        let mut joints = vec![Joint::default()];
        let mark = |(list, elements)| Draw { list: list * group_count, elements, first_index: 0, is_pulled: 1 };
        let mut draws: Vec<Draw> = MARKS.into_iter().zip([3, 6, 6 * trail_length]).map(mark).collect();
        let mut batches = Vec::new();
        for (number, (group, model)) in (0..).zip(catalogue.groups.iter().zip(&catalogue.models)) {
            let first_joint = joints.len() as u32 - 1;
            let renumbered = |joint: u32| if joint == 0 { 0 } else { first_joint + joint };
            joints.extend(model.joints.iter().map(|joint| Joint { parent: renumbered(joint.parent), ..*joint }));
            let views = if group.flags & CASTS_SHADOW != 0 { VIEWS } else { 1 };
            for (level, parts) in (0..).zip(&model.levels) {
                for part in parts.iter().filter(|part| !part.indices.is_empty()) {
                    let first_index = indices.len() as u32;
                    indices.extend(part.indices.iter().map(|index| index + vertices.len() as u32));
                    vertices.extend(part.vertices.iter().map(|it| Vertex { joint: renumbered(it.joint), ..*it }));
                    let material = materials.bind(&part.material, part.has_uvs);
                    let stage = Stage::Surface {
                        is_bare: is_bare(&part.material) && part.vertices.iter().all(|vertex| vertex.color[3] == 255),
                        is_culled: part.is_closed || part.material.cull_back_faces,
                    };
                    for view in 0..views {
                        let list = view * LEVELS + level;
                        let material = material.clone();
                        batches.push(Batch { view, list, first: group.first, draw: draws.len(), stage, material });
                        let elements = part.indices.len() as u32;
                        draws.push(Draw { list: list * group_count + number, elements, first_index, is_pulled: 0 });
                    }
                }
            }
        }
        let lamps: Vec<records::Lamp> = catalogue.lighting.lamps.iter().map(lamp).collect();
        let mut sky = Material::default();
        sky.texture.clone_from(&catalogue.lighting.skybox);
        let plain = Usage::empty();
        Ok(Self {
            catalogue: catalogue.clone(),
            vertices: filled(gpu, "the models' vertices", Usage::VERTEX, &vertices)?,
            indices: filled(gpu, "the models' triangles", Usage::INDEX, &indices)?,
            joints: filled(gpu, "joints", plain, &joints)?,
            groups: filled(gpu, "groups", plain, &catalogue.groups)?,
            lamps: filled(gpu, "lamps", plain, &lamps)?,
            draw_table: filled(gpu, "draws", plain, &draws)?,
            counts: filled(gpu, "counts", plain, &vec![0_u32; (records::LISTS * group_count) as usize])?,
            arguments: filled(gpu, "arguments", Usage::INDIRECT, &vec![0_u8; ARGUMENT_BYTES * draws.len()])?,
            draws,
            batches,
            sky: materials.bind(&sky, false),
        })
    }
}
