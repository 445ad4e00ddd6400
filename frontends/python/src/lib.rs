//! `mindseye._native`. It takes arrays that are already contiguous and of the right type; the Python beside it sees to that.

mod boundary;
mod columns;
mod copies;
mod device;
mod eyes;
mod image;
mod outcomes;
mod planning;
mod playouts;
mod saliency;
mod scenarios;
mod simulation;
mod texture;
mod things;
mod world;

use pyo3::prelude::*;

#[pyfunction]
fn demos() -> Vec<(&'static str, &'static str)> {
    mindseye_demos::sources().collect()
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        copies::Copies, demos, device::Device, eyes::Eyes, eyes::Lens, image::Image, image::Rollouts,
        planning::Planner, planning::Pool, playouts::Imagination, saliency::Saliency, saliency::score,
        scenarios::Scenario, scenarios::Sweep, simulation::Simulation, texture::Texture, world::World,
    };
}
