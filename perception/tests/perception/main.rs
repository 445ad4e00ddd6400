//! Perception on every backend, held to closed forms and to the plain reference in `reference.rs`.

mod attention;
mod changes;
mod common;
mod frames;
#[cfg(feature = "wgpu-30")]
mod hosts;
mod lamps;
mod lenses;
mod light;
mod lookout;
mod materials;
mod meshes;
mod pictures;
mod properties;
mod reference;
mod reshaping;
mod saliency;
mod stimuli;
mod targets;
mod views;
mod worlds;
