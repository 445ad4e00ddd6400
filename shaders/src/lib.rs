//! Mindseye's compute shaders, their Rust twins, the device that runs them, and the SIMD vectors of the CPU path.
//!
//! This crate is internal. The public crates export [`Device`] and what describes one, and nothing else of it.

mod adapter;
mod buffer;
mod cell_grid;
mod device;
mod error;
mod fallback;
mod gpu;
pub mod kernels;
pub mod lanes;
pub mod network;
mod options;
mod pacing;
pub mod process;
mod profile;
pub mod sketch;
mod submission;
mod timestamps;
mod twin;
pub mod vision;
mod warm_up;

pub use adapter::{Adapter, adapters};
pub use buffer::Buffer;
pub use device::{Device, DeviceExt};
pub use error::DeviceError;
pub use gpu::{Gpu, MAX_BINDING_BYTES, Traffic};
pub use options::{Backend, DeviceOptions, SimdLimit};
pub use pacing::{Piece, Work};
pub use profile::Profile;
pub use submission::{Readback, Recording, Submission};
pub use twin::Layout;
pub use wgpu;
