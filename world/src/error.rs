//! What is wrong with a user's file.

use crate::text;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

/// A long line is quoted for this many letters on each side of the fault.
const CONTEXT: usize = 60;

/// A file that cannot be used: which one, where in it, and why.
#[derive(Clone, Debug, thiserror::Error)]
pub struct FileError {
    path: PathBuf,
    line_and_column: Option<(usize, usize)>,
    /// The line before the fault, and from there on.
    quote: Option<Box<[String; 2]>>,
    cause: String,
}

impl FileError {
    /// A fault of the file at `path`.
    #[doc(hidden)]
    pub fn new(path: impl AsRef<Path>, cause: impl Display) -> Self {
        Self { path: path.as_ref().into(), line_and_column: None, quote: None, cause: cause.to_string() }
    }

    /// Says where the fault is; both count from 1.
    #[doc(hidden)]
    #[must_use]
    pub fn at(mut self, line: usize, column: usize) -> Self {
        self.line_and_column = Some((line, column));
        self
    }

    /// Places the fault at a byte offset of the file's text, and quotes that line.
    #[doc(hidden)]
    #[must_use]
    pub fn quoting(mut self, source: &str, offset: usize) -> Self {
        let (before, after) = source.split_at(source.floor_char_boundary(offset));
        let shown = |letters: &mut dyn Iterator<Item = char>| {
            let line = letters.take_while(|letter| !matches!(letter, '\r' | '\n')).take(CONTEXT + 1).enumerate();
            line.map(|(index, letter)| {
                if index == CONTEXT {
                    '…'
                } else if letter.is_control() {
                    ' '
                } else {
                    letter
                }
            })
            .collect::<String>()
        };
        self.quote = Some([shown(&mut before.chars().rev()).chars().rev().collect(), shown(&mut after.chars())].into());
        let (line, column) = text::line_and_column(source, offset);
        self.at(line, column)
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line and the column, from 1, if the fault has a place. In a table the column is the cell's.
    pub fn place(&self) -> Option<(usize, usize)> {
        self.line_and_column
    }
}

impl Display for FileError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, cause) = (self.path.display(), &self.cause);
        let Some((line, column)) = self.line_and_column else { return write!(out, "{path}: {cause}") };
        write!(out, "{path}:{line}:{column}: {cause}")?;
        let Some([before, after]) = self.quote.as_deref() else { return Ok(()) };
        // The cause may have quoted another file.
        if cause.contains('\n') {
            write!(out, "\nin {path}:")?;
        }
        write!(out, "\n{line:>5} | {before}{after}\n      | {}^", " ".repeat(before.chars().count()))
    }
}
