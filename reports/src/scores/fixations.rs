//! Where people looked.

use mindseye_world::{FileError, Remarks, table::Table};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Any of these columns names who looked.
const VIEWER_COLUMNS: [&str; 4] = ["viewer", "subject", "observer", "participant"];
/// How eye trackers and statistics programs write a missing value.
const MISSING: [&str; 7] = ["", ".", "-", "na", "n/a", "#n/a", "nan"];

/// In pixels from the top left corner.
#[derive(Clone, Copy, Debug)]
pub struct Fixation {
    pub x: f64,
    pub y: f64,
    /// Viewers are numbered as they come.
    pub viewer: usize,
}

/// A table with the columns `image`, `x` and `y`.
#[derive(Clone, Debug)]
pub struct Fixations {
    pub(super) path: PathBuf,
    /// By the picture's name in the table.
    pub(super) on: BTreeMap<String, Vec<Fixation>>,
    /// The rows without a place.
    pub(super) blinks: usize,
    pub(super) has_viewers: bool,
    pub(super) notices: Vec<String>,
}

impl Fixations {
    /// Reads a CSV file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let remarks = Remarks::default();
        let (table, [image, x, y]) = Table::load(path, ["image", "x", "y"], &remarks)?;
        let names = VIEWER_COLUMNS.iter().flat_map(|name| [name.to_string(), format!("{name}_id")]);
        let viewer_column = names.map(|name| table.column(&name)).find_map(Result::transpose).transpose()?;
        table.note_unused_columns();
        let mut viewers = BTreeMap::new();
        let mut on = BTreeMap::<String, Vec<Fixation>>::new();
        let mut blinks = 0;
        for row in table.rows() {
            let row = row?;
            if row.text(image).is_empty() {
                return Err(row.fault(image, "names no image"));
            }
            if [x, y].iter().any(|column| MISSING.contains(&&*row.text(*column).to_lowercase())) {
                blinks += 1;
                continue;
            }
            let next = viewers.len();
            let viewer = *viewers.entry(viewer_column.map(|column| row.text(column).to_lowercase())).or_insert(next);
            let pixels = |column| row.number(column, "a number of pixels");
            on.entry(row.text(image).into()).or_default().push(Fixation { x: pixels(x)?, y: pixels(y)?, viewer });
        }
        Ok(Self { path: path.into(), on, blinks, has_viewers: viewers.len() > 1, notices: remarks.into_notes() })
    }
}
