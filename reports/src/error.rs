//! Why an output could not be made.

use mindseye_types::Invalid;
use mindseye_world::FileError;
use std::io;
use std::path::{Path, PathBuf};

/// Why an output could not be made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An input file, or an output's name, cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
    /// An argument cannot be used.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// A view or a saliency map could not be computed.
    #[error(transparent)]
    Perception(#[from] mindseye_perception::Error),
    /// An output file could not be written.
    #[error("{} could not be written: {cause}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// Why.
        cause: io::Error,
    },
    /// The plotting library failed.
    #[error("the plot could not be drawn: {0}")]
    Plot(String),
}

impl Error {
    /// For `map_err`: puts a failure down to the writing of `path`.
    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Write { path: path.into(), cause }
    }
}
