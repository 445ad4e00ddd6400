//! Trajectories that another program made: a CSV file, PedPy's text, or JuPedSim's SQLite file.

use super::poses::Placing;
use super::track::{Sample, Track};
use super::{jupedsim, pedpy};
use mindseye_world::{FileError, table::Table, text};
use rustc_hash::FxHashMap;
use std::path::Path;

/// A recording that starts later than this is on another clock than the run's.
const LATEST_START: f64 = 86_400.0;

#[derive(Debug, Default)]
pub struct Replay {
    /// In the order of their first rows.
    pub tracks: Vec<Track>,
    indices: FxHashMap<String, usize>,
}

impl Replay {
    /// `frame_rate` is for a file that counts frames.
    pub fn load(path: &Path, placing: Placing<'_>, frame_rate: Option<f64>) -> Result<Self, FileError> {
        let mut replay = Self::default();
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if extension == "sqlite" || extension == "db" {
            jupedsim::samples(path, placing.in_metres(), frame_rate, |id, sample| replay.add(id, sample))?;
        } else {
            let source = text::read(path)?;
            if pedpy::is_its_layout(&source) {
                pedpy::samples(path, &source, placing.transform, frame_rate, |id, sample| replay.add(id, sample))?;
            } else {
                replay.read_csv(path, source, placing, frame_rate)?;
            }
        }
        replay.tracks.iter_mut().try_for_each(Track::finish).map_err(|cause| FileError::new(path, cause))?;
        match replay.tracks.iter().map(|track| track.samples[0].time).reduce(f64::min) {
            None => Err(FileError::new(path, "has no positions")),
            Some(0.0..=LATEST_START) => Ok(replay),
            Some(start) => Err(FileError::new(
                path,
                format_args!("starts at {start} s; times must count from the start of the run"),
            )),
        }
    }

    fn add(&mut self, id: &str, sample: Sample) {
        let index = self.indices.get(id).copied().unwrap_or_else(|| {
            self.indices.insert(id.into(), self.tracks.len());
            self.tracks.push(Track { id: id.into(), samples: Vec::new() });
            self.tracks.len() - 1
        });
        self.tracks[index].samples.push(sample);
    }

    fn read_csv(
        &mut self,
        path: &Path,
        source: String,
        placing: Placing<'_>,
        frame_rate: Option<f64>,
    ) -> Result<(), FileError> {
        let (table, [id, x, y]) = Table::parse(path, source, ["id", "x", "y"], placing.remarks)?;
        let clock = table.column(if frame_rate.is_some() { "frame" } else { "time" })?.ok_or_else(|| {
            FileError::new(path, "needs a column `time`, or else a column `frame` and the spawn's `frame_rate`")
        })?;
        let poses = placing.columns(path, &table, [x, y])?;
        table.note_unused_columns();
        for row in table.rows() {
            let row = row?;
            if row.text(id).is_empty() {
                return Err(row.fault(id, "has no id"));
            }
            let time = row.number(clock, "a time")? / frame_rate.unwrap_or(1.0);
            if let Some((place, heading)) = poses.read(&row)? {
                self.add(row.text(id), Sample { time, place, heading: heading.unwrap_or(f32::NAN) });
            }
        }
        Ok(())
    }

    /// When the last one leaves.
    pub fn end(&self) -> f64 {
        self.tracks.iter().filter_map(|track| track.samples.last()).map(|sample| sample.time).fold(0.0, f64::max)
    }
}
