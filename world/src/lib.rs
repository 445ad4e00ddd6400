//! Entities as columns, meshes, the spatial grid and the frame file.
//!
//! Users get its types through `mindseye-perception`. What only the other crates need of those types is in traits and
//! free functions, which that crate does not pass on.

mod camera;
mod color;
mod entity;
mod error;
mod eye;
mod frame;
mod grid;
pub mod json;
pub mod lenient;
mod light;
mod mesh;
pub mod picture;
mod revisions;
pub mod table;
pub mod text;
mod world;

pub use camera::{Camera, Lens};
pub use color::Color;
pub use entity::{Checker, EVERY_WORLD, Entity, Surface};
pub use error::FileError;
pub use eye::{Eye, Focus};
#[cfg(feature = "schema")]
pub use frame::frame_schema;
pub use frame::{Frame, Scale, ShapeFields, read_entity};
pub use grid::{Area, Cells, Disc, Grid, HalfPlane};
pub use light::Light;
pub use mesh::{Mesh, MeshLayout, MeshPart, Texture, TextureLayout, Wrap, layout, side_files};
pub use revisions::Revisions;
pub use world::{MotionColumns, Role, World, WorldExt};
