//! Entities as columns, meshes, the spatial grid and the frame file.

mod camera;
mod entity;
mod error;
mod frame;
mod grid;
pub mod json;
mod light;
mod mesh;
pub mod picture;
pub mod table;
pub mod text;
mod world;

pub use camera::{Camera, Eye, Focus, Lens};
pub use entity::{Checker, EVERY_WORLD, Entity, Surface};
pub use error::FileError;
pub use frame::{Color, Frame, Scale, ShapeFields};
pub use grid::{Area, Cells, Disc, Grid};
pub use light::Light;
pub use mesh::{Mesh, MeshPart, Texture, Wrap, layout};
pub use world::{Role, World};
