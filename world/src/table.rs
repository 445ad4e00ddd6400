//! CSV files as people save them: with commas, semicolons or tabs, decimal commas, a title, and empty rows.

use crate::{FileError, text};
use std::path::{Path, PathBuf};

/// A table whose header has been found.
pub struct Table {
    path: PathBuf,
    source: String,
    delimiter: u8,
    /// In lower case.
    header: Vec<String>,
    /// The rows up to and including the header.
    skipped: usize,
}

/// A row that is not empty.
pub struct Row<'a> {
    table: &'a Table,
    cells: csv::StringRecord,
    /// From 1.
    pub line: usize,
    /// Where it starts in the source.
    offset: usize,
}

fn records(source: &str, delimiter: u8) -> csv::StringRecordsIntoIter<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    builder.from_reader(source.as_bytes()).into_records()
}

impl Table {
    /// The header is the first row that has all of `required`, in any letter case. Gives their columns too.
    pub fn load<const N: usize>(path: &Path, required: [&str; N]) -> Result<(Self, [usize; N]), FileError> {
        let source = text::read(path)?;
        let find = |delimiter: u8| {
            let rows =
                records(&source, delimiter).map(|row| row.iter().flatten().map(str::to_lowercase).collect::<Vec<_>>());
            let mut rows = (1..).zip(rows);
            rows.find(|(_, row)| required.iter().all(|name| row.iter().any(|cell| cell == name)))
                .map(|found| (delimiter, found))
        };
        let no_header =
            || FileError::new(path, format_args!("has no header row with the columns `{}`", required.join("`, `")));
        let (delimiter, (skipped, header)) = b",;\t".iter().copied().find_map(find).ok_or_else(no_header)?;
        if let Some(name) = required.iter().find(|name| header.iter().filter(|cell| cell == *name).count() > 1) {
            return Err(FileError::new(path, format_args!("has two columns named `{name}`")));
        }
        let table = Self { path: path.into(), source, delimiter, header, skipped };
        let columns = required.map(|name| table.column(name).expect("the header has it"));
        Ok((table, columns))
    }

    /// The index of a column, by its name in lower case.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.header.iter().position(|own| own == name)
    }

    /// The rows below the header.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row<'_>, FileError>> {
        let (mut line, mut counted) = (1, 0);
        let rows = records(&self.source, self.delimiter).skip(self.skipped);
        rows.filter(|row| row.as_ref().map_or(true, |cells| cells.iter().any(|cell| !cell.is_empty()))).map(
            move |cells| {
                let cells = cells.map_err(|error| FileError::new(&self.path, error))?;
                // The reader counts the empty lines that it skipped as a part of the row.
                let start = cells.position().map_or(counted, |position| position.byte() as usize);
                let start = self.source.len() - self.source[start..].trim_start_matches(['\r', '\n']).len();
                (line, counted) = (line + self.source[counted..start].matches('\n').count(), start);
                let (row, width) = (Row { table: self, cells, line, offset: start }, self.header.len());
                if row.cells.iter().skip(width).any(|cell| !cell.is_empty()) {
                    return Err(row.fault(
                        width,
                        format_args!("has more cells than the header's {width}; decimal commas need semicolons"),
                    ));
                }
                if row.text(0).eq_ignore_ascii_case("total") {
                    return Err(row.fault(0, "is a row of totals, which would be read as data; remove it"));
                }
                Ok(row)
            },
        )
    }
}

impl Row<'_> {
    /// An error that points at one of its cells.
    pub fn fault(&self, column: usize, cause: impl std::fmt::Display) -> FileError {
        let (Table { path, source, delimiter, .. }, mut is_quoted) = (self.table, false);
        let bytes = (self.offset..).zip(source[self.offset..].bytes()).take_while(|(_, byte)| *byte != b'\n');
        let cell_starts = bytes.filter_map(|(offset, byte)| {
            is_quoted ^= byte == b'"';
            (byte == *delimiter && !is_quoted).then_some(offset + 1)
        });
        FileError::new(path, cause)
            .quoting(source, cell_starts.take(column).last().unwrap_or(self.offset))
            .at(self.line, column + 1)
    }

    /// Empty where the row is too short.
    pub fn text(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    /// A finite number. `what` names it in errors, as in "a number of pixels".
    pub fn number(&self, column: usize, what: &str) -> Result<f64, FileError> {
        let cell = self.text(column);
        let value = if self.table.delimiter == b',' { cell.parse::<f64>() } else { cell.replace(',', ".").parse() };
        value.ok().filter(|value| value.is_finite()).ok_or_else(|| match cell {
            "" => self.fault(column, format_args!("is empty, and needs {what}")),
            _ => self.fault(column, format_args!("`{cell}` is not {what}")),
        })
    }
}
