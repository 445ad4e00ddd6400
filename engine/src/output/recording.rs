//! What `run --out` writes.

use super::report::{self, Digest};
use super::{Folder, Table, overview, text};
use crate::{Error, Simulation};
use std::io::Write;

/// Streams a run's trajectories and events to a folder, and adds a report and a picture at the end.
pub struct Recording {
    trajectories: Table,
    events: Table,
    folder: Folder,
    digest: Digest,
    /// The ticks between two rows of one agent.
    every: u64,
}

impl Recording {
    /// Starts with the simulation's present state. Positions are written `every` so many seconds, or at each tick for 0.
    pub fn start(mut folder: Folder, simulation: &Simulation, every: f64) -> Result<Self, Error> {
        let every = simulation.scenario().rate.period("every", every)?;
        let trajectories = Table::start(&mut folder, "trajectories.csv", "tick,time,id,kind,x,y,z,heading")?;
        let events = Table::start(&mut folder, "events.csv", "tick,time,agent,event,target,x,y,z")?;
        let mut recording = Self { trajectories, events, folder, digest: Digest::new(simulation), every };
        recording.add_positions(simulation)?;
        Ok(recording)
    }

    fn add_positions(&mut self, simulation: &Simulation) -> Result<(), Error> {
        let when = (simulation.ticks(), simulation.time());
        simulation.agents().try_for_each(|agent| {
            self.trajectories.row((when, agent.id(), text(agent.kind()), agent.position(), agent.heading()))
        })
    }

    /// Adds the tick that has just run.
    pub fn add(&mut self, simulation: &Simulation) -> Result<(), Error> {
        for event in simulation.events() {
            self.events.row((
                simulation.ticks(),
                simulation.time(),
                event.agent,
                text(event.name),
                event.target,
                event.position,
            ))?;
        }
        self.digest.add(simulation);
        if simulation.ticks().is_multiple_of(self.every) { self.add_positions(simulation) } else { Ok(()) }
    }

    /// Draws the last state, and gives all files their names.
    pub fn finish(mut self, simulation: &Simulation) -> Result<(), Error> {
        self.trajectories.finish()?;
        self.events.finish()?;
        let overview = overview::draw(simulation)?;
        self.folder.write_png("overview.png", &overview)?;
        self.folder.write("report.html", |file| {
            file.write_all(report::page(simulation, &self.digest, &overview).as_bytes())
        })?;
        self.folder.commit()
    }
}
