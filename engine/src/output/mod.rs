//! The files that the commands write. docs/command-line.md describes them.

#[cfg(feature = "films")]
mod film;
mod moments;

#[cfg(feature = "films")]
pub use film::{Film, FilmCamera, FilmOptions};

use crate::error::Error;
use crate::simulation::Simulation;
use mindseye_reports as reports;
use std::path::Path;

/// A folder whose files appear whole, or not at all.
///
/// Files are written under temporary names, and take their own only at [`commit`](Self::commit).
/// If it is dropped before that, they are removed, and what the folder held before is untouched.
#[derive(Debug)]
pub struct Folder(reports::Folder);

impl Folder {
    /// Makes the folder if need be. No file in it will replace one of `inputs`.
    pub fn create(path: impl AsRef<Path>, inputs: &[impl AsRef<Path>]) -> Result<Self, Error> {
        Ok(Self(reports::Folder::create(path, inputs)?))
    }

    /// Gives all files their own names.
    pub fn commit(self) -> Result<(), Error> {
        Ok(self.0.commit()?)
    }
}

/// Streams a run's trajectories and events to a folder, and adds a report and a picture at the end.
pub struct Recording {
    setup: reports::recording::Setup,
    files: reports::recording::Recording,
}

impl Recording {
    /// Starts with the simulation's present state. Positions are written `every` so many seconds, or at each tick for 0.
    pub fn start(folder: Folder, simulation: &Simulation, every: f64) -> Result<Self, Error> {
        let every = simulation.clock.rate.period("every", every)?;
        let setup = moments::setup(simulation);
        let files = reports::recording::Recording::start(folder.0, &moments::moment(simulation, &setup), every)?;
        Ok(Self { setup, files })
    }

    /// Also writes pedpy.txt, from the present state on: the trajectories in plan coordinates, as PedPy loads them.
    pub fn with_pedpy(mut self, simulation: &Simulation) -> Result<Self, Error> {
        self.files.start_pedpy(&moments::moment(simulation, &self.setup))?;
        Ok(self)
    }

    /// Adds the tick that has just run.
    pub fn add(&mut self, simulation: &Simulation) -> Result<(), Error> {
        Ok(self.files.add(&moments::moment(simulation, &self.setup), || moments::details(simulation))?)
    }

    /// Draws the last state, and gives all files their names.
    pub fn finish(self, simulation: &Simulation) -> Result<(), Error> {
        Ok(self.files.finish(&moments::moment(simulation, &self.setup), &moments::ending(simulation))?)
    }
}
