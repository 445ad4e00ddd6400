//! Which kernels a look may dispatch, for a simulation to compile before its first tick.

use crate::lens;
use crate::request::{Outputs, Request};
use crate::scene::Palette;
use mindseye_shaders::kernels::{self, Kernel, Variant};
use mindseye_world::{Camera, World};

/// The kernels for such looks at this world, whether or not anything in it moves. The request must be valid.
pub fn kernels_for(world: &World, camera: &Camera, request: &Request) -> Vec<Kernel> {
    let grid = request.grid();
    let contrast = request.needs_contrast();
    let is_learned = request.needs_network();
    let is_pooled = !lens::has_a_pixel_per_cell(camera, grid);
    let wants_flow = request.wants(Outputs::MOTION);
    let palette = Palette::new(world, 0.0, 0);
    let materials = palette.finishes.len() > 1 || !palette.is_plainly_lit() || !lens::is_plain(camera);
    let moving = Variant { meshes: materials || !world.meshes().is_empty(), materials, ..Variant::WHOLE };
    let stages = [
        (true, kernels::PLACE),
        (true, kernels::CULL),
        (!wants_flow, kernels::RENDER.compiled_for(Variant { motion: materials, ..moving })),
        (wants_flow || contrast, kernels::RENDER.compiled_for(moving)),
        (request.keeps_frames(), kernels::AVA),
        (request.keeps_frames(), kernels::KEEP_FRAME),
        (contrast && is_pooled, kernels::POOL.on(grid)),
        (contrast, kernels::CONTRAST.on(grid)),
        (is_learned || contrast && request.wants(Outputs::SALIENCY), kernels::SMOOTH.on(grid)),
        (request.needs_tallies() && (is_pooled || is_learned || !contrast), kernels::TALLY.on(grid)),
        (request.needs_tallies(), kernels::RANK),
        (request.has_targets(), kernels::PROBE.compiled_for(moving).on(grid)),
    ];
    let layers = super::network::stages().map(|(kernel, _)| (is_learned, kernel));
    stages.into_iter().chain(layers).filter_map(|(is_used, kernel)| is_used.then_some(kernel)).collect()
}
