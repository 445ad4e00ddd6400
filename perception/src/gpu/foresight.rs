//! Which kernels a look may dispatch, for a simulation to compile before its first tick.

use crate::request::{Outputs, Request};
use mindseye_shaders::kernels::{self, Kernel, Variant};
use mindseye_world::{Camera, World};

/// The kernels for such looks at this world, whether or not anything in it moves. The request must be valid.
pub fn kernels_for(world: &World, camera: &Camera, request: &Request) -> Vec<Kernel> {
    let grid = request.grid();
    let contrast = request.needs_contrast();
    let is_pooled = [camera.width, camera.height] != [grid.side() as u32; 2];
    let wants_flow = request.wants(Outputs::MOTION);
    let moving = Variant { meshes: !world.meshes().is_empty(), ..Variant::WHOLE };
    let stages = [
        (true, kernels::PLACE),
        (true, kernels::CULL),
        (!wants_flow, kernels::RENDER.compiled_for(Variant { motion: false, ..moving })),
        (wants_flow || contrast, kernels::RENDER.compiled_for(moving)),
        (request.keeps_frames(), kernels::AVA),
        (request.keeps_frames(), kernels::KEEP_FRAME),
        (contrast && is_pooled, kernels::POOL.on(grid)),
        (contrast, kernels::CONTRAST.on(grid)),
        (contrast && request.wants(Outputs::SALIENCY), kernels::SMOOTH.on(grid)),
        (request.needs_tallies() && (is_pooled || !contrast), kernels::TALLY.on(grid)),
        (request.needs_tallies(), kernels::RANK),
        (request.has_targets(), kernels::PROBE.compiled_for(moving).on(grid)),
    ];
    stages.into_iter().filter_map(|(is_used, kernel)| is_used.then_some(kernel)).collect()
}
