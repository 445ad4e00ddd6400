//! The sketch tier: balls among fixed shapes, thousands of playouts at a time.
//!
//! [`Sketch::new`] turns playouts into flat records, once. The shader or the SIMD lanes then play those out.

mod bounds;
mod in_lanes;
mod movers;
mod on_gpu;
mod records;

pub use on_gpu::Buffers;
pub use records::Sketch;

use crate::outcome::Outcome;
use mindseye_shaders::{Device, DeviceError, DeviceExt};

/// `buffers` are the device's, if it has a GPU.
pub fn run(
    device: &Device,
    buffers: Option<&mut Buffers>,
    sketches: &[Sketch<'_>],
) -> Result<Vec<Vec<Outcome>>, DeviceError> {
    if let Some(buffers) = buffers
        && let Some(outcomes) = device.try_gpu(|gpu| on_gpu::run(gpu, buffers, sketches))?
    {
        return Ok(outcomes);
    }
    Ok(in_lanes::run(device, sketches))
}
