//! An entity as a frame file gives it.

use super::loader::Loader;
use super::material::MaterialFields;
use super::shape::{Scale, ShapeFields};
use crate::color::Color;
use crate::entity::{Checker, EVERY_WORLD, Entity};

use crate::world::World;
use crate::{json, lenient};
use mindseye_types::{Invalid, MeshId, NO_ROTATION};
use serde::Deserialize;
use serde_json::Value;
use std::path::{Path, PathBuf};

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct EntityFields {
    id: u32,
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ShapeFields::NAMES)))]
    shape: String,
    half_extents: Option<[f32; 3]>,
    radius: Option<f32>,
    half_height: Option<f32>,
    radii: Option<[f32; 3]>,
    file: Option<PathBuf>,
    vertices: Option<Vec<[f64; 3]>>,
    triangles: Option<Vec<[u32; 3]>>,
    uvs: Option<Vec<[f32; 2]>>,
    normals: Option<Vec<[f32; 3]>>,
    smooth: Option<bool>,
    scale: Option<Scale>,
    heights: Option<Vec<Vec<f32>>>,
    size: Option<[f32; 2]>,
    position: [f32; 3],
    rotation: Option<[f32; 4]>,
    velocity: Option<[f32; 3]>,
    angular_velocity: Option<[f32; 3]>,
    color: Option<Color>,
    checker: Option<Checker>,
    glow: Option<f32>,
    light: Option<f32>,
    material: Option<MaterialFields>,
    scenery: Option<bool>,
    glass: Option<bool>,
    visible: Option<bool>,
    part_of: Option<u32>,
    world: Option<Value>,
    #[serde(default)]
    tags: Vec<String>,
}

/// Reads one entity as a frame file has it, without adding it. If `mesh` is given, the entity is an instance of that.
pub fn read_entity(json: &str, mesh: Option<MeshId>, world: &mut World) -> Result<Entity, Invalid> {
    let mut fields: EntityFields = json::read(json, "")?;
    let mut loader = Loader::new(&Path::to_path_buf);
    if let Some(mesh) = mesh {
        // The mesh takes the place of a file, which is never opened.
        fields.file = Some(PathBuf::new());
        loader.meshes.insert(PathBuf::new(), mesh);
    }
    fields.build(world, &mut loader)
}

impl EntityFields {
    /// Adds its mesh and its material to the world.
    pub fn build(self, world: &mut World, loader: &mut Loader<'_>) -> Result<Entity, Invalid> {
        let sizes = ShapeFields {
            half_extents: self.half_extents,
            radius: self.radius,
            half_height: self.half_height,
            radii: self.radii,
            file: self.file,
            vertices: self.vertices,
            triangles: self.triangles,
            uvs: self.uvs,
            normals: self.normals,
            smooth: self.smooth,
            scale: self.scale.map(Scale::per_axis),
            heights: self.heights,
            size: self.size,
        };
        let mut entity = Entity::new(self.id, sizes.build(&self.shape, world, loader)?);
        entity.world = self.world.as_ref().map_or(Ok(0), world_number)?;
        entity.position = self.position;
        entity.rotation = self.rotation.unwrap_or(NO_ROTATION);
        entity.velocity = self.velocity.unwrap_or_default();
        entity.angular_velocity = self.angular_velocity.unwrap_or_default();
        entity.surface.color = self.color.map_or(entity.surface.color, |color| color.0);
        entity.surface.checker = self.checker;
        entity.surface.glow = self.glow.unwrap_or_default();
        entity.surface.light = self.light;
        if let Some(fields) = &self.material {
            let material = fields.build(loader).map_err(|error| error.within("material"))?;
            entity.surface.material = Some(world.add_material(material)?);
        }
        entity.visible = self.visible.unwrap_or(true);
        entity.scenery = self.scenery.unwrap_or_default();
        entity.glass = self.glass.unwrap_or_default();
        entity.part_of = self.part_of;
        entity.tags = self.tags;
        Ok(entity)
    }
}

fn world_number(value: &Value) -> Result<u32, Invalid> {
    if value.as_str().is_some_and(|word| word.eq_ignore_ascii_case("all")) {
        return Ok(EVERY_WORLD);
    }
    match lenient::read(value, "world") {
        Ok(number) if number != EVERY_WORLD => Ok(number),
        _ => Err(Invalid::new("world", format!("must be a world's number or \"all\", but is {value}"))),
    }
}
