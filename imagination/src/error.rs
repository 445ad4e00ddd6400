//! What can go wrong.

use mindseye_shaders::DeviceError;
use mindseye_types::Invalid;

/// Why playouts gave no result.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument cannot be used.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// The GPU failed.
    #[error(transparent)]
    Device(#[from] DeviceError),
    /// A thread did not start, or did not finish its work.
    #[error("imagination failed: {0}")]
    Worker(String),
}
