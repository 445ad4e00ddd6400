//! CSV files as people save them: with commas, semicolons or tabs, decimal commas, a title, and empty rows.

use crate::error::FileError;
use crate::text;
use std::fmt::Display;
use std::path::{Path, PathBuf};

/// In the order in which they are tried.
const DELIMITERS: [u8; 3] = *b",;\t";

/// A table whose header has been found.
pub struct Table {
    path: PathBuf,
    source: String,
    header: Header,
}

struct Header {
    delimiter: u8,
    /// In lower case.
    names: Vec<String>,
    /// The number of rows above it.
    index: usize,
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

impl Header {
    fn find(source: &str, delimiter: u8, required: &[&str]) -> Option<Self> {
        records(source, delimiter).enumerate().find_map(|(index, cells)| {
            let names = cells.ok()?.iter().map(str::to_lowercase).collect();
            let header = Self { delimiter, names, index };
            required.iter().all(|name| header.count(name) > 0).then_some(header)
        })
    }

    fn count(&self, name: &str) -> usize {
        self.names.iter().filter(|other| *other == name).count()
    }
}

impl Table {
    /// The header is the first row that has all of `required`, in any letter case. Gives their columns too.
    pub fn load<const N: usize>(path: &Path, required: [&str; N]) -> Result<(Self, [usize; N]), FileError> {
        let source = text::read(path)?;
        let Some(header) = DELIMITERS.iter().find_map(|delimiter| Header::find(&source, *delimiter, &required)) else {
            let names = required.join("`, `");
            return Err(FileError::new(path, format_args!("has no header row with the columns `{names}`")));
        };
        if let Some(name) = required.iter().find(|name| header.count(name) > 1) {
            return Err(FileError::new(path, format_args!("has two columns named `{name}`")));
        }
        let table = Self { path: path.into(), source, header };
        let columns = required.map(|name| table.column(name).expect("the header has it"));
        Ok((table, columns))
    }

    /// The index of a column, by its name in lower case.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.header.names.iter().position(|other| other == name)
    }

    /// The rows below the header.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row<'_>, FileError>> {
        let mut line = 1;
        let mut previous_offset = 0;
        let records = records(&self.source, self.header.delimiter).skip(self.header.index + 1);
        let filled = records.filter(|record| !record.as_ref().is_ok_and(|cells| cells.iter().all(str::is_empty)));
        filled.map(move |record| {
            let cells = record.map_err(|error| FileError::new(&self.path, error))?;
            // The reader counts the empty lines that it skipped as a part of the row.
            let start = cells.position().map_or(previous_offset, |position| position.byte() as usize);
            let offset = self.source.len() - self.source[start..].trim_start_matches(['\r', '\n']).len();
            line += self.source[previous_offset..offset].matches('\n').count();
            previous_offset = offset;

            let row = Row { table: self, cells, line, offset };
            row.validate()?;
            Ok(row)
        })
    }
}

impl Row<'_> {
    /// Refuses a row that would be misread.
    fn validate(&self) -> Result<(), FileError> {
        let width = self.table.header.names.len();
        if self.cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            let cause = format!("has more cells than the header's {width}; decimal commas need semicolons");
            return Err(self.fault(width, cause));
        }
        if self.text(0).eq_ignore_ascii_case("total") {
            return Err(self.fault(0, "is a row of totals, which would be read as data; remove it"));
        }
        Ok(())
    }

    /// An error that points at one of its cells.
    pub fn fault(&self, column: usize, cause: impl Display) -> FileError {
        let error = FileError::new(&self.table.path, cause);
        error.quoting(&self.table.source, self.offset_of(column)).at(self.line, column + 1)
    }

    /// Where a cell starts in the source, or else the last one of the row's first line.
    fn offset_of(&self, column: usize) -> usize {
        let line = self.table.source[self.offset..].bytes().take_while(|byte| *byte != b'\n');
        let mut is_quoted = false;
        let cell_starts = line.enumerate().filter_map(|(index, byte)| {
            is_quoted ^= byte == b'"';
            (byte == self.table.header.delimiter && !is_quoted).then_some(index + 1)
        });
        self.offset + cell_starts.take(column).last().unwrap_or(0)
    }

    /// Empty where the row is too short.
    pub fn text(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    /// A finite number. `what` names it in errors, as in "a number of pixels".
    pub fn number(&self, column: usize, what: &str) -> Result<f64, FileError> {
        let cell = self.text(column);
        let allows_decimal_commas = self.table.header.delimiter != b',';
        let parsed = if allows_decimal_commas { cell.replace(',', ".").parse::<f64>() } else { cell.parse() };
        match parsed {
            Ok(number) if number.is_finite() => Ok(number),
            _ if cell.is_empty() => Err(self.fault(column, format_args!("is empty, and needs {what}"))),
            _ => Err(self.fault(column, format_args!("`{cell}` is not {what}"))),
        }
    }
}
