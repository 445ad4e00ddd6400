//! The frame file: one moment of a world, in JSON.

mod color;
mod shape;

pub use color::{Color, color};
pub use shape::{Scale, ShapeFields};

use crate::{Camera, Checker, EVERY_WORLD, Entity, Eye, FileError, Focus, Light, Mesh, World, json, text};
use mindseye_types::{Invalid, MeshId, NO_ROTATION, check};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::Value;
use std::path::{Path, PathBuf};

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
    light: Light,
    entities: Vec<EntityFields>,
    eyes: Vec<EyeFields>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct EntityFields {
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
    scenery: Option<bool>,
    glass: Option<bool>,
    part_of: Option<u32>,
    world: Option<Value>,
    #[serde(default)]
    tags: Vec<String>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct EyeFields {
    position: [f32; 3],
    rotation: Option<[f32; 4]>,
    owner: Option<u32>,
    world: Option<u32>,
    #[cfg_attr(feature = "schema", schemars(with = "Option<Camera>"))]
    camera: Option<serde_json::Map<String, Value>>,
    #[serde(default)]
    focus: Focus,
}

const VERSION: u64 = 1;

fn check_version(version: Option<u64>) -> Result<(), Invalid> {
    let version = version.unwrap_or(VERSION);
    check::that(version == VERSION, "version", format_args!("is {version}; this release reads {VERSION}"))
}

/// A newer file has keys that this release lacks, and its version says why.
#[derive(Deserialize)]
struct Heading {
    version: Option<u64>,
}

impl Frame {
    /// Reads a frame file, and the meshes that it names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::parse(&text::read(path.as_ref())?, path)
    }

    /// Reads a frame from text. `path` names it in errors, and mesh files are relative to it.
    pub fn parse(json: &str, path: impl AsRef<Path>) -> Result<Self, FileError> {
        let (path, json) = (path.as_ref(), text::unmarked(json));
        let fields = json::read(json, "").map_err(|error| {
            json::read(json, "").ok().and_then(|Heading { version }| check_version(version).err()).unwrap_or(error)
        });
        fields.and_then(|fields| Self::build(fields, path.parent().unwrap_or(Path::new("")))).map_err(|error| {
            let (offset, cause) =
                json::syntax_error(json).unwrap_or_else(|| (json::locate(json, error.field()), error.to_string()));
            FileError::new(path, cause).quoting(json, offset)
        })
    }

    /// The JSON Schema of frame files.
    #[cfg(feature = "schema")]
    #[doc(hidden)]
    pub fn schema(generator: schemars::SchemaGenerator) -> schemars::Schema {
        generator.into_root_schema_for::<FrameFields>()
    }

    /// Reads one entity as a frame file has it, without adding it. If `mesh` is given, the entity is an instance of that.
    #[doc(hidden)]
    pub fn entity(json: &str, mesh: Option<MeshId>, world: &mut World) -> Result<Entity, Invalid> {
        let mut fields: EntityFields = json::read(json, "")?;
        // It is passed off as a file that has been loaded already.
        fields.file = mesh.map(|_| PathBuf::new()).or(fields.file);
        fields.build(world, Path::new(""), &mut mesh.map(|mesh| (PathBuf::new(), mesh)).into_iter().collect())
    }

    fn build(fields: FrameFields, folder: &Path) -> Result<Self, Invalid> {
        check_version(fields.version)?;
        fields.camera.validate().map_err(|error| error.within("camera"))?;
        let mut world = World::new();
        world.set_light(fields.light).map_err(|error| error.within("light"))?;

        let in_entity = |index: usize| move |error: Invalid| error.within(format_args!("entities[{index}]"));
        let mut files = FxHashMap::default();
        let mut waiting = Vec::new();
        for (index, fields) in fields.entities.into_iter().enumerate() {
            waiting.push((index, fields.build(&mut world, folder, &mut files).map_err(in_entity(index))?));
        }
        // A file may list a part before its whole, so parts wait until theirs is in.
        let mut added = FxHashSet::default();
        while !waiting.is_empty() {
            let mut later = Vec::new();
            let before = waiting.len();
            for (index, entity) in waiting {
                if entity.part_of.is_some_and(|whole| !added.contains(&(entity.world, whole))) {
                    later.push((index, entity));
                } else {
                    added.insert((entity.world, entity.id));
                    world.add(entity).map_err(in_entity(index))?;
                }
            }
            if later.len() == before {
                let (index, orphan) = later.remove(0);
                world.add(orphan).map_err(in_entity(index))?;
            }
            waiting = later;
        }

        let eye = |(index, eye): (usize, EyeFields)| {
            eye.build(index as u32, fields.camera, &world).map_err(|error| error.within(format_args!("eyes[{index}]")))
        };
        let eyes = fields.eyes.into_iter().enumerate().map(eye).collect::<Result<_, _>>()?;
        Ok(Self { world, eyes })
    }
}

impl EntityFields {
    fn build(
        self,
        world: &mut World,
        folder: &Path,
        files: &mut FxHashMap<PathBuf, MeshId>,
    ) -> Result<Entity, Invalid> {
        let Self { shape, half_extents, radius, half_height, radii, file, vertices, triangles, heights, size, .. } =
            self;
        let scale = self.scale.map(Scale::per_axis);
        let sizes =
            ShapeFields { half_extents, radius, half_height, radii, file, vertices, triangles, scale, heights, size };
        let shape = sizes.build(&shape, world, |world, file| match files.get(file) {
            Some(known) => Ok(*known),
            None => Mesh::load(folder.join(file)).map(|mesh| *files.entry(file.into()).or_insert(world.add_mesh(mesh))),
        })?;
        let mut entity = Entity::new(self.id, shape).at(self.position).turned(self.rotation.unwrap_or(NO_ROTATION));
        entity.world = match self.world {
            None => 0,
            Some(Value::String(word)) if word.eq_ignore_ascii_case("all") => EVERY_WORLD,
            Some(number) => (json::read(&number.to_string(), "").ok().filter(|world| *world != EVERY_WORLD))
                .ok_or_else(|| {
                    Invalid::new("world", format!("must be a world's number or \"all\", but is {number}"))
                })?,
        };
        entity.velocity = self.velocity.unwrap_or_default();
        entity.angular_velocity = self.angular_velocity.unwrap_or_default();
        entity.surface.color = self.color.map_or(entity.surface.color, |color| color.0);
        entity.surface.checker = self.checker;
        entity.surface.glow = self.glow.unwrap_or_default();
        entity.surface.light = self.light;
        entity.scenery = self.scenery.unwrap_or_default();
        entity.glass = self.glass.unwrap_or_default();
        entity.part_of = self.part_of;
        entity.tags = self.tags;
        Ok(entity)
    }
}

impl EyeFields {
    fn build(self, id: u32, shared: Camera, world: &World) -> Result<Eye, Invalid> {
        let camera = self.camera.map_or(Ok(shared), |own| overlay(shared, own))?;
        let mut eye = Eye::new(id, camera).at(self.position).turned(self.rotation.unwrap_or(NO_ROTATION));
        (eye.owner, eye.world, eye.focus) = (self.owner, self.world.unwrap_or(0), self.focus);
        eye.validate(world)?;
        Ok(eye)
    }
}

/// An eye's own camera states only what differs from the file's.
fn overlay(shared: Camera, own: serde_json::Map<String, Value>) -> Result<Camera, Invalid> {
    let own: serde_json::Map<String, Value> = own.into_iter().map(|(key, value)| (key.to_lowercase(), value)).collect();
    let shared = if own.contains_key("lens") { Camera { fov_x_degrees: None, ..shared } } else { shared };
    let mut merged = serde_json::to_value(shared).expect("a camera is plain data");
    merged.as_object_mut().expect("a camera is a table").extend(own);
    json::read(&merged.to_string(), "camera")
}
