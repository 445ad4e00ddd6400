//! JuPedSim's trajectory files, which are SQLite databases.

#[cfg(feature = "sqlite")]
pub use reader::{geometry, samples};
#[cfg(not(feature = "sqlite"))]
pub use refusal::{geometry, samples};

#[cfg(feature = "sqlite")]
mod reader {
    use crate::floor::track::{Sample, heading_along};
    use glam::Vec2;
    use mindseye_motion::PlanTransform;
    use mindseye_world::FileError;
    use rusqlite::{Connection, OpenFlags};
    use std::path::Path;

    fn read<T>(path: &Path, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, FileError> {
        std::fs::metadata(path).map_err(|error| FileError::new(path, error))?;
        let result = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).and_then(|file| read(&file));
        result.map_err(|error| FileError::new(path, format_args!("is not a trajectory file of JuPedSim: {error}")))
    }

    /// The walkable area, as WKT. Where that changed during the run, this is all that was ever walkable.
    pub fn geometry(path: &Path) -> Result<String, FileError> {
        read(path, |file| file.query_row("SELECT group_concat(wkt, ' ') FROM geometry", [], |row| row.get(0)))
    }

    /// Gives `add` each person's id and sample.
    pub fn samples(
        path: &Path,
        transform: PlanTransform,
        frame_rate: Option<f64>,
        mut add: impl FnMut(&str, Sample),
    ) -> Result<(), FileError> {
        read(path, |file| {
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
                let heading = Vec2::new(east, -north).try_normalize().map_or(f32::NAN, heading_along);
                add(&id.to_string(), Sample { time: frame / frame_rate, place: transform.to_world([x, y]), heading });
            }
            Ok(())
        })
    }
}

#[cfg(not(feature = "sqlite"))]
mod refusal {
    use crate::floor::track::Sample;
    use mindseye_motion::PlanTransform;
    use mindseye_world::FileError;
    use std::path::Path;

    pub fn geometry(path: &Path) -> Result<String, FileError> {
        Err(FileError::new(path, "is an SQLite file, and Mindseye was built without the feature `sqlite`"))
    }

    pub fn samples(
        path: &Path,
        _: PlanTransform,
        _: Option<f64>,
        _: impl FnMut(&str, Sample),
    ) -> Result<(), FileError> {
        geometry(path).map(drop)
    }
}
