//! The dispatches of the `learned` model.

use mindseye_shaders::Submission;
use mindseye_shaders::kernels::{self, Kernel, Variant};
use mindseye_shaders::network::{self, GROUP, LAYERS, TENSORS};
use mindseye_shaders::vision::{MAX_SIDE, TILE};

/// The instructions for one view: mostly multiplications.
pub const OPERATIONS: usize = 20_000_000;
/// The places that a workgroup of `layer` has.
const PLACES: usize = 64;

/// The words of one view's tensors.
pub fn words() -> usize {
    network::first_word(TENSORS.len())
}

/// Each kernel, with the workgroups that one view takes along the first two axes.
pub fn stages() -> impl Iterator<Item = (Kernel, [u32; 2])> {
    let layers = (0..LAYERS).map(|layer| {
        let result = TENSORS[layer + 1];
        let workgroups = [result.side * result.side / PLACES, result.channels / GROUP];
        (kernels::LAYER.compiled_for(Variant { layer, ..Variant::WHOLE }), workgroups.map(|count| count as u32))
    });
    std::iter::once((kernels::FEATURES, [MAX_SIDE / TILE; 2])).chain(layers)
}

/// Replaces the response of `contrast` by the network's.
pub fn dispatch(submission: &mut Submission<'_>, views: u32) {
    submission.dispatch(&kernels::SMOOTH, [views, 1, 1]);
    for (kernel, [x, y]) in stages() {
        submission.dispatch(&kernel, [x, y, views]);
    }
}
