//! What is wrong with a user's file.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

/// A file that cannot be used: which one, where in it, and why.
#[derive(Clone, Debug, thiserror::Error)]
pub struct FileError {
    path: PathBuf,
    line_and_column: Option<(usize, usize)>,
    cause: String,
}

impl FileError {
    /// A fault of the file at `path`.
    pub fn new(path: impl AsRef<Path>, cause: impl Display) -> Self {
        Self { path: path.as_ref().into(), line_and_column: None, cause: cause.to_string() }
    }

    /// Says where the fault is; both count from 1.
    #[must_use]
    pub fn at(mut self, line: usize, column: usize) -> Self {
        self.line_and_column = Some((line, column));
        self
    }
}

impl Display for FileError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.path.display())?;
        if let Some((line, column)) = self.line_and_column {
            write!(out, ":{line}:{column}")?;
        }
        write!(out, ": {}", self.cause)
    }
}
