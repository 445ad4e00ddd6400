//! What is wrong with a user's file.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

/// A long line is quoted for this many letters on each side of the fault.
const QUOTED_LETTERS: usize = 60;

/// A file that cannot be used: which one, where in it, and why.
#[derive(Clone, Debug, thiserror::Error)]
pub struct FileError {
    path: PathBuf,
    line_and_column: Option<(usize, usize)>,
    quote: Option<Box<Quote>>,
    cause: String,
}

/// The line of a fault, split where the fault starts.
#[derive(Clone, Debug)]
struct Quote {
    before: String,
    after: String,
}

impl FileError {
    /// A fault of the file at `path`.
    pub fn new(path: impl AsRef<Path>, cause: impl Display) -> Self {
        Self { path: path.as_ref().into(), line_and_column: None, quote: None, cause: cause.to_string() }
    }

    /// Says where the fault is; both count from 1.
    #[must_use]
    pub fn at(mut self, line: usize, column: usize) -> Self {
        self.line_and_column = Some((line, column));
        self
    }

    /// Places the fault at a byte offset of the file's text, and quotes that line.
    #[must_use]
    pub fn quoting(mut self, source: &str, offset: usize) -> Self {
        let (before, after) = source.split_at(source.floor_char_boundary(offset));
        self.quote = Some(Box::new(Quote {
            before: excerpt(before.chars().rev()).chars().rev().collect(),
            after: excerpt(after.chars()),
        }));
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|letter| *letter != '\n').count() + 1;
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

/// The letters up to the first line break. Control characters become spaces, so that the caret stays aligned.
fn excerpt(letters: impl Iterator<Item = char>) -> String {
    let line = letters.take_while(|letter| !matches!(letter, '\r' | '\n'));
    let mut line = line.map(|letter| if letter.is_control() { ' ' } else { letter }).fuse();
    let mut excerpt: String = line.by_ref().take(QUOTED_LETTERS).collect();
    if line.next().is_some() {
        excerpt.push('…');
    }
    excerpt
}

impl Display for FileError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.display();
        let Some((line, column)) = self.line_and_column else { return write!(out, "{path}: {}", self.cause) };
        write!(out, "{path}:{line}:{column}: {}", self.cause)?;
        let Some(Quote { before, after }) = self.quote.as_deref() else { return Ok(()) };
        // The cause may have quoted another file.
        if self.cause.contains('\n') {
            write!(out, "\nin {path}:")?;
        }
        let indent = " ".repeat(before.chars().count());
        write!(out, "\n{line:>5} | {before}{after}\n      | {indent}^")
    }
}
