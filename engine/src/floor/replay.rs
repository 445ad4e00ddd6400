//! Trajectories that another program made: a CSV file, or JuPedSim's SQLite file.

use super::Chart;
use glam::{Vec2, Vec3};
use mindseye_types::heading_of;
use mindseye_world::{FileError, table::Table};
use rusqlite::{Connection, OpenFlags};
use rustc_hash::FxHashMap;
use std::path::Path;

/// Someone slower than this keeps facing as they did.
const STANDING: f32 = 0.1;
/// A recording that starts later than this is on another clock than the run's.
const LATEST_START: f64 = 86_400.0;

#[derive(Clone, Copy, Debug)]
struct Sample {
    time: f64,
    place: Vec2,
    /// NaN until it is known.
    heading: f32,
}

/// One person's samples, in the order of time.
#[derive(Debug)]
pub struct Track {
    /// What the file calls them.
    pub id: String,
    samples: Vec<Sample>,
}

#[derive(Debug, Default)]
pub struct Replay {
    /// In the order of their first rows.
    pub tracks: Vec<Track>,
    indices: FxHashMap<String, usize>,
}

fn heading(way: Vec2) -> f32 {
    heading_of(Vec3::new(way.x, 0.0, way.y))
}

fn open(path: &Path) -> Result<Connection, FileError> {
    std::fs::metadata(path).map_err(|error| FileError::new(path, error))?;
    Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(not_jupedsim(path))
}

fn not_jupedsim(path: &Path) -> impl Fn(rusqlite::Error) -> FileError {
    move |error| FileError::new(path, format_args!("is not a trajectory file of JuPedSim: {error}"))
}

/// The walkable area in JuPedSim's file, as WKT. Where that changed during the run, this is all that was ever walkable.
pub fn geometry(path: &Path) -> Result<String, FileError> {
    let read = |file: Connection| file.query_row("SELECT group_concat(wkt, ' ') FROM geometry", [], |row| row.get(0));
    read(open(path)?).map_err(not_jupedsim(path))
}

impl Replay {
    /// `frame_rate` is for a CSV file that counts frames.
    pub fn load(path: &Path, chart: Chart, frame_rate: Option<f64>) -> Result<Self, FileError> {
        let (mut replay, extension) = (Self::default(), path.extension().unwrap_or_default().to_ascii_lowercase());
        if extension == "sqlite" || extension == "db" {
            replay.read_sqlite(&open(path)?, chart, frame_rate).map_err(not_jupedsim(path))?;
        } else {
            replay.read_csv(path, chart, frame_rate)?;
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

    fn read_sqlite(&mut self, file: &Connection, chart: Chart, frame_rate: Option<f64>) -> rusqlite::Result<()> {
        let stated =
            || file.query_row("SELECT CAST(value AS REAL) FROM metadata WHERE key = 'fps'", [], |row| row.get(0));
        let frame_rate: f64 = frame_rate.map_or_else(stated, Ok)?;
        let select = |more: &str| {
            file.prepare(&format!("SELECT frame, id, pos_x, pos_y, {more} FROM trajectory_data ORDER BY frame, id"))
        };
        let mut statement = select("ori_x, ori_y").or_else(|_| select("0.0, 0.0"))?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let (frame, id, x, y, east, north): (f64, i64, f64, f64, f32, f32) = row.try_into()?;
            let heading = Vec2::new(east, -north).try_normalize().map_or(f32::NAN, heading);
            self.add(&id.to_string(), Sample { time: frame / frame_rate, place: chart.to_world([x, y]), heading });
        }
        Ok(())
    }

    fn read_csv(&mut self, path: &Path, chart: Chart, frame_rate: Option<f64>) -> Result<(), FileError> {
        let (table, [id, x, y]) = Table::load(path, ["id", "x", "y"])?;
        let clock = if frame_rate.is_some() { table.column("frame") } else { table.column("time") };
        let clock = clock.ok_or_else(|| {
            FileError::new(path, "needs a column `time`, or else a column `frame` and the spawn's `frame_rate`")
        })?;
        let facing = table.column("heading_degrees");
        for row in table.rows() {
            let row = row?;
            if row.text(id).is_empty() {
                return Err(row.fault(id, "has no id"));
            }
            let (time, place) =
                (row.number(clock, "a time")?, [row.number(x, "a coordinate")?, row.number(y, "a coordinate")?]);
            let heading = facing.map_or(Ok(f64::NAN), |column| row.number(column, "an angle"))?.to_radians() as f32;
            self.add(
                row.text(id),
                Sample { time: time / frame_rate.unwrap_or(1.0), place: chart.to_world(place), heading },
            );
        }
        Ok(())
    }

    /// When the last one leaves.
    pub fn end(&self) -> f64 {
        self.tracks.iter().filter_map(|track| track.samples.last()).map(|sample| sample.time).fold(0.0, f64::max)
    }
}

impl Track {
    /// Sorts the samples, and has those without a heading face where they go.
    fn finish(&mut self) -> Result<(), String> {
        if let Some(sample) =
            self.samples.iter().find(|it| !(it.time.is_finite() && it.place.abs().max_element() < 1e6))
        {
            return Err(format!("has {} a thousand kilometres or more from the plan at {} s", self.id, sample.time));
        }
        self.samples.sort_by(|a, b| a.time.total_cmp(&b.time));
        if let Some(pair) = self.samples.windows(2).find(|pair| pair[0].time == pair[1].time) {
            return Err(format!("has two rows for {} at {} s", self.id, pair[0].time));
        }
        let course = |pair: &[Sample]| {
            let way = pair[1].place - pair[0].place;
            (way.length() > STANDING * (pair[1].time - pair[0].time) as f32).then(|| heading(way))
        };
        let mut last = self.samples.windows(2).find_map(course).unwrap_or(0.0);
        for index in 0..self.samples.len() {
            let (given, ahead) = (self.samples[index].heading, self.samples.get(index..index + 2).and_then(course));
            last = if given.is_finite() { given } else { ahead.unwrap_or(last) };
            self.samples[index].heading = last;
        }
        Ok(())
    }

    pub fn start(&self) -> Vec2 {
        self.samples[0].place
    }

    /// The place, the velocity and the heading at a time; `None` before the first sample and after the last.
    pub fn at(&self, time: f64) -> Option<(Vec2, Vec2, f32)> {
        let before =
            self.samples[self.samples.partition_point(|sample| sample.time <= time + 1e-9).checked_sub(1)?..].iter();
        match before.take(2).collect::<Vec<_>>()[..] {
            [from, to] => {
                let (seconds, since) = ((to.time - from.time) as f32, (time - from.time) as f32);
                let (velocity, turn) =
                    ((to.place - from.place) / seconds, Vec2::from_angle(to.heading - from.heading).to_angle());
                Some((from.place + velocity * since, velocity, from.heading + turn * since / seconds))
            }
            [last] if time <= last.time + 1e-9 => Some((last.place, Vec2::ZERO, last.heading)),
            _ => None,
        }
    }
}
