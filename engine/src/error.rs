//! Everything that can go wrong in a run.

use mindseye_imagination as imagination;
use mindseye_perception::{self as perception, FileError, Invalid};
use mindseye_shaders::DeviceError;
use std::path::PathBuf;

/// Why something could not be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An input file cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
    /// An argument cannot be used.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// The device did not open, or failed.
    #[error(transparent)]
    Device(DeviceError),
    /// An output file could not be written. What was there before is untouched.
    #[error("{} could not be written: {cause}", path.display())]
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// Why.
        cause: std::io::Error,
    },
    /// The simulation cannot go on.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    /// Whether the fault lies in what the user gave, and not in the machine or in Mindseye.
    pub fn is_bad_input(&self) -> bool {
        matches!(self, Self::File(_) | Self::Invalid(_))
    }
}

impl From<DeviceError> for Error {
    fn from(error: DeviceError) -> Self {
        match error {
            DeviceError::Invalid(invalid) => invalid.into(),
            other => Self::Device(other),
        }
    }
}

impl From<perception::Error> for Error {
    fn from(error: perception::Error) -> Self {
        match error {
            perception::Error::Invalid(invalid) => invalid.into(),
            perception::Error::Device(device) => device.into(),
            other => Self::Failed(other.to_string()),
        }
    }
}

impl From<imagination::Error> for Error {
    fn from(error: imagination::Error) -> Self {
        match error {
            imagination::Error::Invalid(invalid) => invalid.into(),
            imagination::Error::Device(device) => device.into(),
            other => Self::Failed(other.to_string()),
        }
    }
}

impl From<mindseye_scenario::Error> for Error {
    fn from(error: mindseye_scenario::Error) -> Self {
        match error {
            mindseye_scenario::Error::File(file) => file.into(),
            mindseye_scenario::Error::Setting(invalid) => invalid.into(),
        }
    }
}

impl From<mindseye_reports::Error> for Error {
    fn from(error: mindseye_reports::Error) -> Self {
        match error {
            mindseye_reports::Error::File(file) => file.into(),
            mindseye_reports::Error::Invalid(invalid) => invalid.into(),
            mindseye_reports::Error::Perception(perception) => perception.into(),
            mindseye_reports::Error::Write { path, cause } => Self::Write { path, cause },
            mindseye_reports::Error::Plot(_) => Self::Failed(error.to_string()),
        }
    }
}
