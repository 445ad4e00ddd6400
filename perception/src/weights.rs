//! The weights of the `learned` model. `learned/train.py` makes them.

use mindseye_shaders::network::{self, GROUP, LAYERS};
use std::sync::LazyLock;

/// In the order that [`network`] gives.
pub static WEIGHTS: LazyLock<Vec<[f32; GROUP]>> = LazyLock::new(|| {
    let halves = include_bytes!("../learned/weights.bin").as_chunks().0;
    let vector = |halves: &[[u8; 2]; GROUP]| halves.map(|bytes| half::f16::from_le_bytes(bytes).to_f32());
    let weights: Vec<_> = halves.as_chunks().0.iter().map(vector).collect();
    assert_eq!(weights.len(), network::first_vector(LAYERS), "the weights are those of other layers");
    weights
});
