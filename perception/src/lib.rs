//! Batched eyes, saliency and sightings for crowds, on a GPU or on SIMD.
//!
//! ```
//! use mindseye_perception::*;
//!
//! let mut world = World::new();
//! world.add(Entity::new(7, Shape::Sphere { radius: 0.5 }).at([0.0, 0.0, -5.0]).colored([220, 30, 30]))?;
//! let eyes = [Eye::new(0, Camera::pinhole(64, 64, 90.0))];
//!
//! let mut perception = Perception::new(&Device::new(Backend::Auto)?);
//! let looks = perception.look(&world, &eyes, &Request::new(Outputs::SIGHTINGS | Outputs::DEPTH))?;
//! assert_eq!(looks.eye(0).sightings()[0].id, 7);
//! assert!((looks.eye(0).depth()[32 * 64 + 32] - 4.5).abs() < 0.05);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cpu;
#[cfg(feature = "wgpu-30")]
mod destinations;
mod error;
mod gpu;
mod history;
mod lens;
mod lookout;
mod looks;
#[cfg(feature = "wgpu-30")]
mod on_host;
mod pass;
mod perception;
mod pictures;
mod prepare;
mod request;
mod resample;
mod scene;
mod stimuli;
mod targets;
mod weights;

pub use error::Error;
pub use history::Histories;
pub use lookout::{Lookout, Round};
pub use looks::{Images, Look, Looks, Sheets, Sighting, Target, Visible};
pub use perception::Perception;
pub use pictures::{Picture, Region, Saliency, SaliencyMap};
pub use request::{Awareness, Inhibition, Misses, Model, Outputs, Request};
pub use stimuli::{Link, Receptor, Stimuli, Stimulus, StimulusType};
#[cfg(feature = "wgpu-30")]
pub use {destinations::Destinations, mindseye_shaders::wgpu};
/// For the engine, and no part of the API.
#[doc(hidden)]
pub use {gpu::foresight::kernels_for, looks::draw_sightings, perception::resident_poses, stimuli::StimulusField};

pub use mindseye_shaders::{Adapter, Backend, Device, DeviceError, DeviceOptions, SimdLimit, Traffic, adapters};
pub use mindseye_types::{Invalid, MeshId, Shape};
pub use mindseye_world::{
    Camera, Checker, EVERY_WORLD, Entity, Eye, FileError, Flash, Focus, Frame, Lamp, Lens, Light, Lighting, Material,
    MaterialId, Mesh, MeshPart, RaysId, Role, Surface, Texture, World, Wrap,
};
