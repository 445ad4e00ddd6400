//! Why a look failed.

use mindseye_shaders::DeviceError;
use mindseye_types::Invalid;

/// Why perception gave no result.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument cannot be used. Nothing has changed.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// The GPU failed.
    #[error(transparent)]
    Device(#[from] DeviceError),
    /// `submit` and `collect` did not alternate.
    #[error("{0}")]
    OutOfTurn(&'static str),
}
