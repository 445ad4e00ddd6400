//! What `run --out` writes.

use super::{Folder, Table, overview, text};
use crate::{Error, Simulation};

/// Streams a run's trajectories and events to a folder, and adds a picture at the end.
pub struct Recording {
    trajectories: Table,
    events: Table,
    folder: Folder,
}

impl Recording {
    /// Starts with the simulation's present state.
    pub fn start(mut folder: Folder, simulation: &Simulation) -> Result<Self, Error> {
        let trajectories = Table::start(&mut folder, "trajectories.csv", "tick,time,id,kind,x,y,z,heading")?;
        let events = Table::start(&mut folder, "events.csv", "tick,time,agent,event,target,x,y,z")?;
        let mut recording = Self { trajectories, events, folder };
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
        self.add_positions(simulation)
    }

    /// Draws the last state, and gives all files their names.
    pub fn finish(mut self, simulation: &Simulation) -> Result<(), Error> {
        self.trajectories.finish()?;
        self.events.finish()?;
        self.folder.write_png("overview.png", &overview::draw(simulation)?)?;
        self.folder.commit()
    }
}
