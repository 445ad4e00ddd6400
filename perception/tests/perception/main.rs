//! Perception on every backend, held to closed forms and to the plain reference in `reference.rs`.

mod attention;
mod common;
mod light;
mod meshes;
mod pictures;
mod reference;
mod saliency;
mod stimuli;
mod targets;
mod views;
mod worlds;
