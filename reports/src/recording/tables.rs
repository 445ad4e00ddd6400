//! A run's tables.

use super::moment::{Exposure, Moment, Setup, id_of};
use crate::error::Error;
use crate::folder::{Folder, OpenFile};
use crate::table::{Table, text};
use glam::Vec3Swizzles;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;

/// A table that grows with the run.
pub struct Layout {
    pub name: &'static str,
    /// The last line before its rows.
    pub header: &'static str,
    pub delimiter: u8,
    /// The column that counts ticks or frames.
    pub clock: usize,
}

pub const TRAJECTORIES: Layout =
    Layout { name: "trajectories.csv", header: "tick,time,id,kind,x,y,z,heading", delimiter: b',', clock: 0 };
pub const EVENTS: Layout =
    Layout { name: "events.csv", header: "tick,time,agent,event,target,x,y,z", delimiter: b',', clock: 0 };
pub const PEDPY: Layout = Layout { name: "pedpy.txt", header: "# id frame x/m y/m z/m", delimiter: b' ', clock: 1 };
pub const NOTICED: &str = "noticed.csv";
pub const NOTICED_HEADER: &str = "agent,target,first_visible,first_noticed,distance,dwell,x,y,target_kind,source_id";

/// The start of an earlier file, up to the end of a row.
pub struct Kept {
    pub path: PathBuf,
    pub bytes: u64,
}

impl Layout {
    /// Starts the file with what is `kept`, or else with the `preamble` and the header.
    fn open(&self, folder: &mut Folder, preamble: &str, kept: Option<&Kept>) -> Result<OpenFile, Error> {
        let mut file = folder.open(self.name)?;
        file.write(|file| match kept {
            Some(Kept { path, bytes }) => io::copy(&mut File::open(path)?.take(*bytes), file).map(drop),
            None => writeln!(file, "{preamble}{}", self.header),
        })?;
        Ok(file)
    }
}

/// How far trajectories.csv has got. It tells one run's file from another's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub rows: u64,
    /// The last row's tick, id and position.
    pub last: Option<(u64, u32, [f32; 3])>,
}

/// trajectories.csv
pub struct Trajectories {
    pub table: Table,
    pub mark: Mark,
}

impl Trajectories {
    pub fn start(folder: &mut Folder, kept: Option<&Kept>, mark: Mark) -> Result<Self, Error> {
        Ok(Self { table: Table::within(TRAJECTORIES.open(folder, "", kept)?), mark })
    }

    pub fn add(&mut self, moment: &Moment<'_>) -> Result<(), Error> {
        let time = moment.time();
        for row in moment.agents() {
            let kind = text(&moment.kind(row).name);
            let position = moment.positions[row].to_array();
            self.table.row((moment.tick, time, id_of(row), kind, position, moment.heading(row)))?;
            self.mark = Mark { rows: self.mark.rows + 1, last: Some((moment.tick, id_of(row), position)) };
        }
        Ok(())
    }
}

/// events.csv
pub struct Events(pub Table);

impl Events {
    pub fn start(folder: &mut Folder, kept: Option<&Kept>) -> Result<Self, Error> {
        EVENTS.open(folder, "", kept).map(Table::within).map(Self)
    }

    pub fn add(&mut self, moment: &Moment<'_>) -> Result<(), Error> {
        for event in &moment.events {
            self.0.row((moment.tick, moment.time(), event.agent, text(event.name), event.target, event.position))?;
        }
        Ok(())
    }
}

/// pedpy.txt: the trajectories in plan coordinates, as PedPy loads them.
pub struct PedPy {
    pub file: OpenFile,
    ticks_per_frame: u64,
}

impl PedPy {
    /// The line above its header.
    pub fn preamble(setup: &Setup, ticks_per_frame: u64) -> String {
        format!("# framerate: {}\n", setup.ticks_per_second / ticks_per_frame as f64)
    }

    pub fn start(folder: &mut Folder, setup: &Setup, ticks_per_frame: u64, kept: Option<&Kept>) -> Result<Self, Error> {
        Ok(Self { file: PEDPY.open(folder, &Self::preamble(setup, ticks_per_frame), kept)?, ticks_per_frame })
    }

    /// Adds the moment if it falls on a frame.
    pub fn add(&mut self, moment: &Moment<'_>) -> Result<(), Error> {
        if !moment.tick.is_multiple_of(self.ticks_per_frame) {
            return Ok(());
        }
        let frame = moment.tick / self.ticks_per_frame;
        for row in moment.agents() {
            let position = moment.positions[row];
            let [x, y] = (moment.to_plan)(position.xz());
            self.file.write(|file| writeln!(file, "{} {frame} {x} {y} {}", id_of(row), position.y))?;
        }
        Ok(())
    }
}

/// noticed.csv
pub fn write_noticed(folder: &mut Folder, moment: &Moment<'_>, exposures: &[Exposure<'_>]) -> Result<(), Error> {
    let mut table = Table::start(folder, NOTICED, NOTICED_HEADER)?;
    for exposure in exposures {
        let Exposure { agent, target, first_visible, first_noticed, distance, dwell, .. } = *exposure;
        let place = exposure.noticed_from.map_or([None; 2], |eye| (moment.to_plan)(eye).map(Some));
        let kind = text(moment.kind_name(target));
        let source_id = exposure.source_id.map(text);
        table.row((agent, target, first_visible, first_noticed, distance, dwell, place, kind, source_id))?;
    }
    table.finish()
}
