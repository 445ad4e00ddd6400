//! Entities as columns, meshes, the spatial grid and the frame file.
//!
//! Users get its types through `mindseye-perception`. What only the other crates need of those types is in traits and
//! free functions, which that crate does not pass on.

mod camera;
mod color;
mod entity;
mod error;
mod eye;
mod figure;
mod frame;
mod grid;
pub mod json;
pub mod lenient;
mod light;
mod lighting;
mod material;
mod mesh;
pub mod picture;
mod remarks;
mod revisions;
#[cfg(feature = "snapshot")]
pub mod snapshot;
pub mod table;
pub mod text;
mod texture;
mod world;

pub use camera::{Camera, Lens, RaysFields, RaysId};
pub use color::Color;
pub use entity::{Checker, EVERY_WORLD, Entity, Surface};
pub use error::FileError;
pub use eye::{Eye, Focus};
pub use figure::Figure;
#[cfg(feature = "schema")]
pub use frame::frame_schema;
pub use frame::{Frame, LightFields, Loader, MaterialFields, Scale, ShapeFields, read_entity};
pub use grid::{Area, Cells, Disc, Grid, HalfPlane};
pub use light::Light;
pub use lighting::{Lamp, Lighting};
pub use material::{Flash, Material, MaterialId};
pub use mesh::{Mesh, MeshFile, MeshLayout, MeshPart, clusters, layout, side_files, transform};
pub use remarks::Remarks;
pub use revisions::{Revisions, are_few};
pub use texture::{MipLevel, Texels, Texture, TextureLayout, Wrap};
pub use world::{MotionColumns, Role, World, WorldExt};
