//! A shape as files give it: a name, and the sizes that go with that name.

use super::loader::Loader;
use crate::mesh::{Mesh, MeshPart, height_field};
use crate::world::World;
use mindseye_types::{Invalid, Shape, check, refuse_keys};
use serde::Deserialize;
use std::path::PathBuf;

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
    pub uvs: Option<Vec<[f32; 2]>>,
    pub normals: Option<Vec<[f32; 3]>>,
    pub smooth: Option<bool>,
    pub scale: Option<[f32; 3]>,
    pub heights: Option<Vec<Vec<f32>>>,
    pub size: Option<[f32; 2]>,
}

impl ShapeFields {
    /// The shapes.
    pub const NAMES: [&str; 8] = ["box", "sphere", "capsule", "cylinder", "ellipsoid", "plane", "mesh", "height_field"];

    /// The shape called `name`. Every key that it needs must be there, and no other.
    pub fn build(mut self, name: &str, world: &mut World, loader: &mut Loader<'_>) -> Result<Shape, Invalid> {
        macro_rules! take {
            ($key:ident) => {
                self.$key
                    .take()
                    .ok_or_else(|| Invalid::new(stringify!($key), format!("is missing; a {name} needs it")))?
            };
        }
        let mut instance = |mesh| Shape::Mesh { mesh, scale: self.scale.take().unwrap_or([1.0; 3]) };
        let mut from_arrays = |mut part: MeshPart| {
            part.uvs = self.uvs.take().unwrap_or_default();
            part.normals = self.normals.take().unwrap_or_default();
            let problem = format_args!("must have one row for each of the {} vertices", part.vertices.len());
            check::that(part.uvs.is_empty() || part.uvs.len() == part.vertices.len(), "uvs", problem)?;
            let is_smoothed = self.smooth.take().unwrap_or(false) && part.normals.is_empty();
            Mesh::new(&[if is_smoothed { part.smooth()? } else { part }])
        };
        let shape = match name.trim().to_lowercase().as_str() {
            "box" => Shape::Box { half_extents: take!(half_extents) },
            "sphere" => Shape::Sphere { radius: take!(radius) },
            "capsule" => Shape::Capsule { radius: take!(radius), half_height: take!(half_height) },
            "cylinder" => Shape::Cylinder { radius: take!(radius), half_height: take!(half_height) },
            "ellipsoid" => Shape::Ellipsoid { radii: take!(radii) },
            "plane" => Shape::Plane,
            "height_field" => instance(world.add_mesh(from_arrays(height_field(&take!(heights), take!(size))?)?)),
            "mesh" if self.vertices.is_some() => {
                instance(world.add_mesh(from_arrays(MeshPart::new(&take!(vertices), &take!(triangles)))?))
            }
            "mesh" => instance(loader.mesh(&take!(file), world)?),
            _ => return Err(Invalid::new("shape", format!("is `{name}`; {}", check::suggestion(name, Self::NAMES)))),
        };
        self.refuse_all(&format!("this {name}"))?;
        shape.validate()?;
        Ok(shape)
    }

    /// Fails if any key is there, saying that it does not apply to `what`.
    pub fn refuse_all(&self, what: &str) -> Result<(), Invalid> {
        refuse_keys!(self, what; half_extents, radius, half_height, radii);
        refuse_keys!(self, what; file, vertices, triangles, uvs, normals, smooth, scale, heights, size);
        Ok(())
    }
}
