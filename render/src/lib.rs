//! Draws a crowd for people to look at, in a window or without one. What agents see is `mindseye-perception`'s work.
//!
//! A [`SceneBuilder`] copies each tick of a world into a [`Scene`], and a [`Renderer`] draws any moment between the last two.
//! The device culls, chooses levels of detail and moves limbs, so the host's work for a frame does not grow with the crowd.

mod catalogue;
mod crowd;
mod frame;
mod library;
mod materials;
mod model;
mod passes;
mod pipelines;
mod records;
mod renderer;
mod scene;
mod targets;
mod viewpoint;

pub use catalogue::Costume;
pub use frame::{DENSITIES, Layers, Shot};
pub use renderer::{Effort, Renderer};
pub use scene::{Paint, Scene, SceneBuilder};
pub use viewpoint::Viewpoint;
