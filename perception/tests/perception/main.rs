//! Perception on every backend, held to closed forms and to the plain reference in `reference.rs`.

mod attention;
mod changes;
mod common;
#[cfg(feature = "wgpu-30")]
mod hosts;
mod light;
mod lookout;
mod meshes;
mod pictures;
mod properties;
mod reference;
mod saliency;
mod stimuli;
mod targets;
mod views;
mod worlds;
