//! What the user should know of files that can be read.

use crate::error::FileError;
use std::cell::RefCell;

/// Gathers the notes on some files.
#[derive(Debug, Default)]
pub struct Remarks {
    notes: RefCell<Vec<String>>,
    excuses_doubts: bool,
}

impl Remarks {
    /// With `excuses_doubts`, doubts become notes. A checkpoint needs that: it must open if its run was ever started.
    pub fn new(excuses_doubts: bool) -> Self {
        Self { notes: RefCell::default(), excuses_doubts }
    }

    /// Keeps a note.
    pub fn note(&self, note: FileError) {
        self.notes.borrow_mut().push(note.to_string());
    }

    /// Refuses what can be read, but is likely to be misread.
    pub fn doubt(&self, doubt: FileError) -> Result<(), FileError> {
        if !self.excuses_doubts {
            return Err(doubt);
        }
        self.note(doubt);
        Ok(())
    }

    /// The notes, in the order in which they came.
    pub fn into_notes(self) -> Vec<String> {
        self.notes.into_inner()
    }
}
