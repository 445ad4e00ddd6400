//! CSV files as people save them: with commas, semicolons or tabs, decimal commas, a title, and empty rows.

mod number;

use crate::error::FileError;
use crate::remarks::Remarks;
use crate::text;
use mindseye_types::check;
use number::{Decimal, Reading};
use std::cell::{Cell, OnceCell};
use std::fmt::Display;
use std::path::{Path, PathBuf};

/// In the order in which they are tried.
const DELIMITERS: [u8; 3] = *b",;\t";
/// The words with which spreadsheets and statistics programs label a row that sums up the others.
const SUMMARIES: &str = "total totals subtotal sum average avg mean median minimum maximum count std stdev summe gesamt \
    ergebnis gesamtergebnis mittelwert durchschnitt moyenne somme promedio suma media média totale totaal gemiddelde";

/// A table whose header has been found.
pub struct Table<'a> {
    path: PathBuf,
    source: String,
    header: Header,
    remarks: &'a Remarks,
    /// It is looked for only when a number could be read in two ways.
    decimal: OnceCell<Result<Decimal, FileError>>,
}

struct Header {
    delimiter: u8,
    columns: Vec<Column>,
    /// The number of rows above it.
    index: usize,
}

struct Column {
    name: String,
    key: String,
    is_used: Cell<bool>,
}

/// What a column is known by, so that `Heading Degrees` is `heading_degrees`.
fn key(name: &str) -> String {
    name.to_lowercase().replace(['_', '-', ' ', '(', ')', '[', ']'], "")
}

/// A row that is not empty.
pub struct Row<'a> {
    table: &'a Table<'a>,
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
            let column = |name: &str| Column { name: name.into(), key: key(name), is_used: Cell::new(false) };
            let header = Self { delimiter, columns: cells.ok()?.iter().map(column).collect(), index };
            required.iter().all(|name| header.named(name).next().is_some()).then_some(header)
        })
    }

    fn named(&self, name: &str) -> impl Iterator<Item = usize> {
        let key = key(name);
        (0..self.columns.len()).filter(move |index| self.columns[*index].key == key)
    }
}

impl<'a> Table<'a> {
    /// The header is the first row that has all of `required`, in any letter case. Gives their columns too.
    pub fn load<const N: usize>(
        path: &Path,
        required: [&str; N],
        remarks: &'a Remarks,
    ) -> Result<(Self, [usize; N]), FileError> {
        Self::parse(path, text::read(path)?, required, remarks)
    }

    /// As [`load`](Self::load), for a file that has been read.
    pub fn parse<const N: usize>(
        path: &Path,
        source: String,
        required: [&str; N],
        remarks: &'a Remarks,
    ) -> Result<(Self, [usize; N]), FileError> {
        let Some(header) = DELIMITERS.iter().find_map(|delimiter| Header::find(&source, *delimiter, &required)) else {
            let names = required.join("`, `");
            return Err(FileError::new(path, format_args!("has no header row with the columns `{names}`")));
        };
        let table = Self { path: path.into(), source, header, remarks, decimal: OnceCell::new() };
        let mut columns = [0; N];
        for (column, name) in columns.iter_mut().zip(required) {
            *column = table.column(name)?.expect("the header has it");
        }
        Ok((table, columns))
    }

    /// Whether it has a column of this name.
    pub fn has(&self, name: &str) -> bool {
        self.header.named(name).next().is_some()
    }

    /// The index of a column, which then counts as used.
    pub fn column(&self, name: &str) -> Result<Option<usize>, FileError> {
        let mut all = self.header.named(name);
        let first = all.next();
        if all.next().is_some() {
            self.remarks.doubt(FileError::new(&self.path, format_args!("has two columns named `{name}`")))?;
        }
        Ok(first.inspect(|index| self.header.columns[*index].is_used.set(true)))
    }

    /// As [`column`](Self::column). If there is none, it refuses a column that looks like a try at that name.
    pub fn column_or_near_miss(&self, name: &str) -> Result<Option<usize>, FileError> {
        let found = self.column(name)?;
        let first_word = name.split('_').next().unwrap_or(name);
        let is_near = |column: &&Column| {
            column.key.starts_with(first_word) || strsim::osa_distance(&column.key, &key(name)) <= name.len() / 4
        };
        if let Some(near) = self.unused().find(is_near).filter(|_| found.is_none()) {
            let cause =
                format!("has a column `{}`; rename it `{name}` if that is what it holds, or else remove it", near.name);
            self.remarks.doubt(FileError::new(&self.path, cause))?;
        }
        Ok(found)
    }

    fn unused(&self) -> impl Iterator<Item = &Column> {
        self.header.columns.iter().filter(|column| !column.is_used.get() && !column.key.is_empty())
    }

    /// Leaves a note that names the columns which nobody has asked for.
    pub fn note_unused_columns(&self) {
        let names: Vec<&str> = self.unused().map(|column| column.name.as_str()).collect();
        if !names.is_empty() {
            let note = format!("these columns are not used: `{}`", names.join("`, `"));
            self.remarks.note(FileError::new(&self.path, note));
        }
    }

    /// The decimal mark that the table's other numbers show, if they agree on one.
    fn shown_decimal(&self) -> Option<Decimal> {
        let mut shown = None;
        for cells in records(&self.source, self.header.delimiter).skip(self.header.index + 1).flatten() {
            for cell in &cells {
                if let Reading::Only(decimal, _) = Reading::of(cell)
                    && *shown.get_or_insert(decimal) != decimal
                {
                    return None;
                }
            }
        }
        shown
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

/// Whether a row's label is one such as `Average`, `Sum:` or `Grand Total`.
fn is_summary(label: &str) -> bool {
    let word = label.trim_end_matches([':', ' ']).rsplit(' ').next().unwrap_or_default();
    word.starts_with(char::is_alphabetic) && SUMMARIES.split_whitespace().any(|summary| check::same(summary, word))
}

impl Row<'_> {
    /// Refuses a row that would be misread.
    fn validate(&self) -> Result<(), FileError> {
        let width = self.table.header.columns.len();
        if self.cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            let cause = format!(
                "has more cells than the header's {width}; a number with a comma needs quotes, or semicolons between the cells"
            );
            return Err(self.fault(width, cause));
        }
        if let Some(column) = self.cells.iter().position(|cell| !cell.is_empty())
            && is_summary(self.text(column))
        {
            let cause = "is a row of totals or averages, which would be read as data; remove it";
            self.table.remarks.doubt(self.fault(column, cause))?;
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
        match Reading::of(cell) {
            Reading::Plain(number) | Reading::Only(_, number) => Ok(number),
            Reading::Either { point, comma } => {
                let decimal = self.table.decimal.get_or_init(|| self.settle_decimal(column, [point, comma]));
                Ok(if decimal.clone()? == Decimal::Point { point } else { comma })
            }
            Reading::NoNumber if cell.is_empty() => Err(self.fault(column, format_args!("is empty, and needs {what}"))),
            Reading::NoNumber => Err(self.fault(column, format_args!("`{cell}` is not {what}"))),
        }
    }

    /// Finds the table's decimal mark, at the first cell that has two `readings`.
    fn settle_decimal(&self, column: usize, readings: [f64; 2]) -> Result<Decimal, FileError> {
        if let Some(shown) = self.table.shown_decimal() {
            return Ok(shown);
        }
        let cell = self.text(column);
        let own = if cell.contains(',') { Decimal::Comma } else { Decimal::Point };
        let [small, large] = if own == Decimal::Point { readings } else { [readings[1], readings[0]] };
        let ambiguous = |ending: &str| {
            self.fault(column, format_args!("`{cell}` is ambiguous: it could be {small} or {large}; {ending}"))
        };
        match (self.table.header.delimiter, own) {
            // These are the pairs in which spreadsheets save.
            (b',', Decimal::Point) | (b';', Decimal::Comma) => {}
            // Programs write this far more often than spreadsheets group by points.
            (b'\t', Decimal::Point) => self.table.remarks.note(ambiguous("points are read as decimal points")),
            _ => {
                let advice = "save the table without thousands separators, or with other than three decimals";
                self.table.remarks.doubt(ambiguous(advice))?;
            }
        }
        Ok(own)
    }
}
