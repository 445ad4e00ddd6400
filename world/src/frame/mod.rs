//! The frame file: one moment of a world, in JSON.

mod entity;
mod eye;
mod light;
mod loader;
mod material;
mod shape;

pub use entity::read_entity;
pub use light::LightFields;
pub use loader::Loader;
pub use material::MaterialFields;
pub use shape::{Scale, ShapeFields};

use crate::camera::Camera;
use crate::entity::{EVERY_WORLD, Entity};
use crate::error::FileError;
use crate::eye::Eye;

use crate::world::World;
use crate::{json, text};
use entity::EntityFields;
use eye::EyeFields;
use mindseye_types::{Invalid, check};
use rustc_hash::FxHashSet;
use serde::Deserialize;
use std::path::Path;

const VERSION: u64 = 1;

/// A world and the eyes in it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Frame {
    /// The entities, meshes and light.
    pub world: World,
    /// The eyes, whose ids are their places in the file.
    pub eyes: Vec<Eye>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct FrameFields {
    /// For editors.
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    version: Option<u64>,
    #[serde(default)]
    camera: Camera,
    #[serde(default)]
    light: LightFields,
    #[serde(default)]
    lights: Vec<OwnLight>,
    entities: Vec<EntityFields>,
    eyes: Vec<EyeFields>,
}

/// How one world's light differs from the file's.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct OwnLight {
    world: u32,
    light: LightFields,
}

/// The JSON Schema of frame files.
#[cfg(feature = "schema")]
pub fn frame_schema(generator: schemars::SchemaGenerator) -> schemars::Schema {
    generator.into_root_schema_for::<FrameFields>()
}

impl Frame {
    /// Reads a frame file, and the meshes and pictures that it names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::parse(&text::read(path.as_ref())?, path)
    }

    /// Reads a frame from text. `path` names it in errors, and the files that it names are relative to it.
    pub fn parse(json: &str, path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let json = text::unmarked(json);
        let folder = path.parent().unwrap_or(Path::new(""));
        let frame = FrameFields::read(json).and_then(|fields| fields.build(folder));
        frame.map_err(|error| json::fault(path, json, &error))
    }
}

impl FrameFields {
    fn read(json: &str) -> Result<Self, Invalid> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<u64>,
        }
        let fields = json::read(json, "");
        // A newer file has keys that this release lacks, and its version says why.
        if fields.is_err()
            && let Ok(Versioned { version }) = json::read(json, "")
        {
            check_version(version)?;
        }
        fields
    }

    fn build(self, folder: &Path) -> Result<Frame, Invalid> {
        check_version(self.version)?;
        self.camera.validate().map_err(|error| error.within("camera"))?;
        let mut world = World::new();
        let locate = |name: &Path| folder.join(name);
        let mut loader = Loader::new(&locate);
        let shared = self.light.over(world.lighting(EVERY_WORLD), &mut loader);
        world.set_lighting(EVERY_WORLD, shared.map_err(|error| error.within("light"))?)?;
        for (index, own) in self.lights.iter().enumerate() {
            let lighting = own.light.over(world.lighting(own.world), &mut loader);
            world.set_lighting(
                own.world,
                lighting.map_err(|error| error.within(format_args!("lights[{index}].light")))?,
            )?;
        }

        let entities = build_entities(self.entities, &mut loader, &mut world)?;
        add_wholes_first(entities, &mut world)?;

        let mut eyes = Vec::new();
        for (index, fields) in self.eyes.into_iter().enumerate() {
            let eye = fields.build(index as u32, self.camera, &mut world);
            eyes.push(eye.map_err(|error| error.within(format_args!("eyes[{index}]")))?);
        }
        Ok(Frame { world, eyes })
    }
}

fn check_version(version: Option<u64>) -> Result<(), Invalid> {
    let version = version.unwrap_or(VERSION);
    check::that(version == VERSION, "version", format_args!("is {version}; this release reads {VERSION}"))
}

fn within_entity(error: Invalid, index: usize) -> Invalid {
    error.within(format_args!("entities[{index}]"))
}

/// Adds only their meshes and materials to `world`.
fn build_entities(all: Vec<EntityFields>, loader: &mut Loader<'_>, world: &mut World) -> Result<Vec<Entity>, Invalid> {
    let mut entities = Vec::with_capacity(all.len());
    for (index, fields) in all.into_iter().enumerate() {
        entities.push(fields.build(world, loader).map_err(|error| within_entity(error, index))?);
    }
    Ok(entities)
}

/// A file may list a part before its whole, so parts wait until theirs is in.
fn add_wholes_first(entities: Vec<Entity>, world: &mut World) -> Result<(), Invalid> {
    let mut added = FxHashSet::default();
    let mut waiting: Vec<(usize, Entity)> = entities.into_iter().enumerate().collect();
    while !waiting.is_empty() {
        let count = waiting.len();
        for (index, entity) in std::mem::take(&mut waiting) {
            if entity.part_of.is_some_and(|whole| !added.contains(&(entity.world, whole))) {
                waiting.push((index, entity));
            } else {
                added.insert((entity.world, entity.id));
                world.add(entity).map_err(|error| within_entity(error, index))?;
            }
        }
        if waiting.len() == count {
            // No whole is left to come. The world refuses the first orphan, and says why.
            let (index, orphan) = waiting.remove(0);
            world.add(orphan).map_err(|error| within_entity(error, index))?;
        }
    }
    Ok(())
}
