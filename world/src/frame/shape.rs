//! A shape as files give it: a name, and the sizes that go with that name.

use crate::error::FileError;
use crate::mesh::{Mesh, MeshPart};
use crate::world::World;
use mindseye_types::{Invalid, MeshId, Shape, check, refuse_keys};
use serde::Deserialize;
use std::path::{Path, PathBuf};

/// A mesh's `scale` in a file.
#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected `scale` to be one number, or [x, y, z]")]
pub enum Scale {
    /// One factor for all axes.
    Even(f32),
    /// A factor for each.
    PerAxis([f32; 3]),
}

impl Scale {
    /// The factor along each axis.
    pub fn per_axis(self) -> [f32; 3] {
        match self {
            Self::Even(factor) => [factor; 3],
            Self::PerAxis(factors) => factors,
        }
    }
}

/// The keys that may stand beside `shape`, in a frame file or a scenario.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "the fields are the keys that docs/frame-file.md describes")]
pub struct ShapeFields {
    pub half_extents: Option<[f32; 3]>,
    pub radius: Option<f32>,
    pub half_height: Option<f32>,
    pub radii: Option<[f32; 3]>,
    pub file: Option<PathBuf>,
    pub vertices: Option<Vec<[f64; 3]>>,
    pub triangles: Option<Vec<[u32; 3]>>,
    pub scale: Option<[f32; 3]>,
    pub heights: Option<Vec<Vec<f32>>>,
    pub size: Option<[f32; 2]>,
}

impl ShapeFields {
    /// The shapes.
    pub const NAMES: [&str; 8] = ["box", "sphere", "capsule", "cylinder", "ellipsoid", "plane", "mesh", "height_field"];

    /// The shape called `name`. Every key that it needs must be there, and no other.
    pub fn build(
        mut self,
        name: &str,
        world: &mut World,
        load: impl FnOnce(&mut World, &Path) -> Result<MeshId, FileError>,
    ) -> Result<Shape, Invalid> {
        macro_rules! take {
            ($key:ident) => {
                self.$key
                    .take()
                    .ok_or_else(|| Invalid::new(stringify!($key), format!("is missing; a {name} needs it")))?
            };
        }
        let mut instance = |mesh| Shape::Mesh { mesh, scale: self.scale.take().unwrap_or([1.0; 3]) };
        let shape = match name.trim().to_lowercase().as_str() {
            "box" => Shape::Box { half_extents: take!(half_extents) },
            "sphere" => Shape::Sphere { radius: take!(radius) },
            "capsule" => Shape::Capsule { radius: take!(radius), half_height: take!(half_height) },
            "cylinder" => Shape::Cylinder { radius: take!(radius), half_height: take!(half_height) },
            "ellipsoid" => Shape::Ellipsoid { radii: take!(radii) },
            "plane" => Shape::Plane,
            "height_field" => instance(world.add_mesh(Mesh::height_field(&take!(heights), take!(size))?)),
            "mesh" if self.vertices.is_some() => {
                instance(world.add_mesh(Mesh::new(&[MeshPart::new(&take!(vertices), &take!(triangles))])?))
            }
            "mesh" => {
                let unusable = |error| Invalid::new("file", format!("cannot be used: {error}"));
                instance(load(world, &take!(file)).map_err(unusable)?)
            }
            _ => return Err(Invalid::new("shape", format!("is `{name}`; {}", check::suggestion(name, Self::NAMES)))),
        };
        self.refuse_all(&format!("this {name}"))?;
        shape.validate()?;
        Ok(shape)
    }

    /// Fails if any key is there, saying that it does not apply to `what`.
    pub fn refuse_all(&self, what: &str) -> Result<(), Invalid> {
        refuse_keys!(self, what; half_extents, radius, half_height, radii);
        refuse_keys!(self, what; file, vertices, triangles, scale, heights, size);
        Ok(())
    }
}
