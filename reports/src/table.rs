//! CSV files.

use crate::error::Error;
use crate::folder::{Folder, OpenFile};
use std::borrow::Cow;
use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

/// A user's text as a cell. A spreadsheet would run what starts like a formula, so that gets an apostrophe.
pub fn text(cell: &str) -> Cow<'_, str> {
    let is_formula = cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{cell}").into() } else { cell.into() }
}

pub struct Table {
    writer: csv::Writer<BufWriter<File>>,
    path: PathBuf,
}

impl Table {
    /// `header` has the columns' names, with commas between them.
    pub fn start(folder: &mut Folder, name: impl AsRef<Path>, header: &str) -> Result<Self, Error> {
        Self::with_columns(folder, name, header.split(','))
    }

    pub fn with_columns<'a>(
        folder: &mut Folder,
        name: impl AsRef<Path>,
        columns: impl Iterator<Item = &'a str>,
    ) -> Result<Self, Error> {
        let mut table = Self::within(folder.open(name)?);
        table.row(columns.map(text).collect::<Vec<_>>())?;
        Ok(table)
    }

    /// Adds rows to a file that has its header.
    pub fn within(OpenFile { writer, path }: OpenFile) -> Self {
        Self { writer: csv::WriterBuilder::new().has_headers(false).from_writer(writer), path }
    }

    /// Takes the cells as a tuple; arrays in it are spread over columns.
    pub fn row(&mut self, cells: impl serde::Serialize) -> Result<(), Error> {
        self.writer.serialize(cells).map_err(std::io::Error::from).map_err(Error::writing(&self.path))
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        self.writer.flush().map_err(Error::writing(&self.path))
    }

    pub fn finish(mut self) -> Result<(), Error> {
        self.flush()
    }
}
