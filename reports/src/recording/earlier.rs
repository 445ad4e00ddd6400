//! What an earlier run has left in the folder: rows to go on from, and files that would pass for this run's.

use super::floor_map;
use super::moment::{Moment, id_of};
use super::progress::Progress;
use super::tables::{EVENTS, Kept, Layout, Mark, NOTICED, NOTICED_HEADER, PEDPY, PedPy, TRAJECTORIES};
use crate::folder::Folder;
use mindseye_world::FileError;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

/// The earlier part of a run, up to the moment at which it is taken up.
pub struct Earlier {
    pub trajectories: Kept,
    pub mark: Mark,
    pub events: Kept,
    pub pedpy: Option<Kept>,
    /// Whether the trajectories go on past that moment.
    pub has_later_rows: bool,
}

/// A table's rows up to some tick or frame.
struct Rows {
    kept: Kept,
    count: u64,
    last: csv::StringRecord,
    has_later: bool,
}

/// `None` unless the file starts with the `preamble` and the layout's header.
fn rows_until(path: PathBuf, layout: &Layout, preamble: &str, end: u64) -> Option<Rows> {
    let header = format!("{preamble}{}\n", layout.header);
    let mut file = File::open(&path).ok()?;
    let mut start = vec![0; header.len()];
    file.read_exact(&mut start).ok().filter(|()| start == header.as_bytes())?;

    let mut reader = csv::ReaderBuilder::new().delimiter(layout.delimiter).has_headers(false).from_reader(file);
    let kept = Kept { path, bytes: header.len() as u64 };
    let mut rows = Rows { kept, count: 0, last: csv::StringRecord::new(), has_later: false };
    let width = layout.header.trim_start_matches("# ").split(char::from(layout.delimiter)).count();
    let mut row = csv::StringRecord::new();
    // A kill may have cut the last row short.
    while reader.read_record(&mut row).unwrap_or(false) && row.len() == width && !rows.has_later {
        rows.has_later = row[layout.clock].parse::<u64>().ok()? > end;
        if !rows.has_later {
            rows.kept.bytes = header.len() as u64 + reader.position().byte();
            rows.count += 1;
            std::mem::swap(&mut rows.last, &mut row);
        }
    }
    Some(rows)
}

fn mark_of(rows: &Rows) -> Mark {
    let last = || {
        let coordinate = |column: usize| rows.last.get(column)?.parse().ok();
        let position = [coordinate(4)?, coordinate(5)?, coordinate(6)?];
        Some((rows.last[0].parse().ok()?, rows.last[2].parse().ok()?, position))
    };
    Mark { rows: rows.count, last: last() }
}

/// The endings of the temporary names under which killed runs have left their tables.
fn partial_endings(folder: &Path) -> Vec<String> {
    let ending = |entry: std::fs::DirEntry| {
        let ending = entry.file_name().to_str()?.strip_prefix(TRAJECTORIES.name)?.to_owned();
        ending.strip_prefix('.')?.strip_suffix(".partial")?.parse::<u32>().ok()?;
        Some(ending)
    };
    std::fs::read_dir(folder).into_iter().flatten().flatten().filter_map(ending).collect()
}

/// Whether trajectories that end at `mark` lead up to the moment, judged by the moment alone.
fn leads_up_to(mark: Mark, moment: &Moment<'_>, every: u64) -> bool {
    let Some((tick, id, position)) = mark.last else { return false };
    match moment.agents().last() {
        Some(row) if tick == moment.tick => (id, position) == (id_of(row), moment.positions[row].into()),
        Some(_) => moment.tick - tick < every && !moment.tick.is_multiple_of(every),
        None => tick < moment.tick,
    }
}

impl Earlier {
    /// `None` if the folder has no rows. It is an error if it has some that do not lead up to the moment.
    pub fn find(
        folder: &Path,
        moment: &Moment<'_>,
        every: u64,
        progress: Option<&Progress>,
    ) -> Result<Option<Self>, FileError> {
        let read = |ending: &str| {
            let rows = |layout: &Layout, preamble: &str, end| {
                rows_until(folder.join(format!("{}{ending}", layout.name)), layout, preamble, end)
            };
            let trajectories = rows(&TRAJECTORIES, "", moment.tick)?;
            let mark = mark_of(&trajectories);
            let is_this_run = match progress {
                Some(progress) if progress.mark == mark => true,
                Some(_) => mark.last.is_some_and(|(tick, ..)| tick == moment.tick) && leads_up_to(mark, moment, every),
                None => leads_up_to(mark, moment, every),
            };
            is_this_run.then_some(())?;
            Some(Self {
                trajectories: trajectories.kept,
                mark,
                events: rows(&EVENTS, "", moment.tick)?.kept,
                pedpy: rows(&PEDPY, &PedPy::preamble(moment.setup, every), moment.tick / every).map(|rows| rows.kept),
                has_later_rows: trajectories.has_later,
            })
        };
        let path = folder.join(TRAJECTORIES.name);
        match partial_endings(folder).iter().map(String::as_str).chain([""]).find_map(read) {
            None if path.exists() => {
                let tick = moment.tick;
                let cause = format!(
                    "does not lead up to the checkpoint's tick {tick}: it is of another run, has been edited, or has a gap; choose another folder"
                );
                Err(FileError::new(path, cause))
            }
            Some(Self { pedpy: None, trajectories, .. }) if trajectories.path == path && has_pedpy(folder) => {
                Err(FileError::new(folder.join(PEDPY.name), "has another frame rate; give the same `every` as before"))
            }
            found => Ok(found),
        }
    }
}

fn first_lines(path: &Path) -> impl Iterator<Item = String> {
    File::open(path).into_iter().flat_map(|file| BufReader::new(file.take(1000)).lines().map_while(Result::ok))
}

/// Whether a run has written pedpy.txt there.
fn has_pedpy(folder: &Path) -> bool {
    let header = first_lines(&folder.join(PEDPY.name)).nth(1);
    folder.join(TRAJECTORIES.name).exists() && header.is_some_and(|line| line == PEDPY.header)
}

/// Has the commit remove those of an earlier run's files that this one does not write. They are known by their contents.
pub fn retire_leftovers(folder: &mut Folder) {
    let root = folder.path().to_owned();
    let noticed = root.join(NOTICED);
    if first_lines(&noticed).next().is_some_and(|line| line == NOTICED_HEADER) {
        let rows = csv::Reader::from_path(&noticed).into_iter().flat_map(csv::Reader::into_records).flatten();
        let targets: BTreeSet<u32> = rows.filter_map(|row| row[1].parse().ok()).collect();
        targets.into_iter().for_each(|id| folder.retire(root.join(floor_map::file_name(id))));
        folder.retire(noticed);
    }
    if has_pedpy(&root) {
        folder.retire(root.join(PEDPY.name));
    }
    for ending in partial_endings(&root) {
        for layout in [TRAJECTORIES, EVENTS, PEDPY] {
            folder.retire(root.join(format!("{}{ending}", layout.name)));
        }
    }
}
