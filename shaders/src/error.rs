//! Why a device did not do its work.

use mindseye_types::Invalid;

/// Why a device could not be opened, or stopped working.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DeviceError {
    /// An option has a value that cannot be used.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// There is no adapter at all.
    #[error("no GPU adapter was found; install a Vulkan, Metal or DirectX 12 driver, or use the `cpu` backend")]
    NoAdapter,
    /// The process was forked from one that had used Mindseye.
    #[error(
        "this process was forked from one that had used Mindseye, whose threads and GPU do not survive that; start it with `spawn`"
    )]
    Forked,
    /// The device refused work, ran out of memory or was lost.
    #[error("the device failed: {0}")]
    Failed(String),
    /// Data that must be on the device all at once does not fit.
    #[error("{what} need {bytes} bytes on the device, which binds at most {limit}; use the `cpu` backend")]
    #[non_exhaustive]
    TooLarge {
        /// The data.
        what: &'static str,
        /// Its size.
        bytes: u64,
        /// The device's limit.
        limit: u64,
    },
}
