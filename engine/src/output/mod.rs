//! The files that the commands write. docs/command-line.md describes them.

#[cfg(feature = "films")]
mod film;
mod moments;

#[cfg(feature = "films")]
pub use film::{Film, FilmCamera, FilmOptions};

use crate::error::Error;
use crate::simulation::Simulation;
use mindseye_reports::{self as reports, recording::Start};
use std::ops::ControlFlow;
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
    ///
    /// If the simulation has just been resumed and the folder has its earlier rows, the files go on from those; 0 then means
    /// as often as before. The rows of any other run are refused in that case, and otherwise replaced.
    pub fn start(folder: Folder, simulation: &Simulation, every: f64) -> Result<Self, Error> {
        let ticks = simulation.clock.rate.period("every", every)?;
        let resumed = simulation.resumed.as_ref().filter(|resumed| resumed.tick == simulation.ticks());
        let start = resumed.map_or(Start::Anew, |resumed| Start::Resumed(resumed.recording.as_ref()));
        let setup = moments::setup(simulation);
        let moment = moments::moment(simulation, &setup);
        let files = reports::recording::Recording::start(folder.0, &moment, (every > 0.0).then_some(ticks), start)?;
        drop(moment);
        Ok(Self { setup, files })
    }

    /// What the user should know, since the last call.
    pub fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.files.notices)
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

    /// As [`Simulation::save`], with what it takes for the files and the report to go on as those of an unbroken run.
    pub fn save(&mut self, simulation: &Simulation, path: impl AsRef<Path>) -> Result<(), Error> {
        simulation.save_with(path.as_ref(), Some(self.files.flush()?))
    }

    /// Draws the targets' maps now, which [`finish`](Self::finish) otherwise does. `go_on` is told how many are done, and may
    /// stop it once the report has its own.
    pub fn draw_maps(
        &mut self,
        simulation: &Simulation,
        go_on: impl FnMut(usize) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        Ok(self.files.write_targets(&moments::moment(simulation, &self.setup), &moments::ending(simulation), go_on)?)
    }

    /// Draws the last state, and gives all files their names.
    pub fn finish(self, simulation: &Simulation) -> Result<(), Error> {
        Ok(self.files.finish(&moments::moment(simulation, &self.setup), &moments::ending(simulation))?)
    }
}
