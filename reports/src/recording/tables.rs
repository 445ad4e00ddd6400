//! A run's tables.

use super::moment::{Exposure, Moment, Setup, id_of};
use crate::error::Error;
use crate::folder::{Folder, OpenFile};
use crate::table::{Table, text};
use glam::Vec3Swizzles;
use std::io::Write;

/// trajectories.csv
pub struct Trajectories(Table);

impl Trajectories {
    pub fn start(folder: &mut Folder) -> Result<Self, Error> {
        Table::start(folder, "trajectories.csv", "tick,time,id,kind,x,y,z,heading").map(Self)
    }

    pub fn add(&mut self, moment: &Moment<'_>) -> Result<(), Error> {
        let time = moment.time();
        for row in moment.agents() {
            let kind = text(&moment.kind(row).name);
            let position = moment.positions[row].to_array();
            self.0.row((moment.tick, time, id_of(row), kind, position, moment.heading(row)))?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<(), Error> {
        self.0.finish()
    }
}

/// events.csv
pub struct Events(Table);

impl Events {
    pub fn start(folder: &mut Folder) -> Result<Self, Error> {
        Table::start(folder, "events.csv", "tick,time,agent,event,target,x,y,z").map(Self)
    }

    pub fn add(&mut self, moment: &Moment<'_>) -> Result<(), Error> {
        for event in &moment.events {
            self.0.row((moment.tick, moment.time(), event.agent, text(event.name), event.target, event.position))?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<(), Error> {
        self.0.finish()
    }
}

/// pedpy.txt: the trajectories in plan coordinates, as PedPy loads them.
pub struct PedPy {
    file: OpenFile,
    ticks_per_frame: u64,
}

impl PedPy {
    pub fn start(folder: &mut Folder, setup: &Setup, ticks_per_frame: u64) -> Result<Self, Error> {
        let rate = setup.ticks_per_second / ticks_per_frame as f64;
        let mut file = folder.open("pedpy.txt")?;
        file.write(|file| writeln!(file, "# framerate: {rate}\n# id frame x/m y/m z/m"))?;
        Ok(Self { file, ticks_per_frame })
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

    pub fn finish(self) -> Result<(), Error> {
        self.file.finish()
    }
}

/// noticed.csv
pub fn write_noticed(folder: &mut Folder, moment: &Moment<'_>, exposures: &[Exposure<'_>]) -> Result<(), Error> {
    let header = "agent,target,first_visible,first_noticed,distance,dwell,x,y,target_kind,source_id";
    let mut table = Table::start(folder, "noticed.csv", header)?;
    for exposure in exposures {
        let Exposure { agent, target, first_visible, first_noticed, distance, dwell, .. } = *exposure;
        let place = exposure.noticed_from.map_or([None; 2], |eye| (moment.to_plan)(eye).map(Some));
        let kind = text(moment.kind_name(target));
        let source_id = exposure.source_id.map(text);
        table.row((agent, target, first_visible, first_noticed, distance, dwell, place, kind, source_id))?;
    }
    table.finish()
}
