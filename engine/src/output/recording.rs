//! What `run --out` writes.

use super::failed;
use super::floor_map::Surveyor;
use super::report::{self, Digest};
use super::{Folder, Table, overview, text};
use crate::bodies::row_of;
use crate::{Error, Simulation};
use glam::{Vec3, Vec3Swizzles};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

/// Streams a run's trajectories and events to a folder, and adds a report and a picture at the end.
pub struct Recording {
    trajectories: Table,
    events: Table,
    pedpy: Option<(BufWriter<File>, PathBuf)>,
    folder: Folder,
    digest: Digest,
    /// Drawn once a third of the agents have gone, in case that none is left to draw at the end.
    earlier_overview: Option<image::RgbImage>,
    /// The ticks between two rows of one agent.
    every: u64,
}

impl Recording {
    /// Starts with the simulation's present state. Positions are written `every` so many seconds, or at each tick for 0.
    pub fn start(mut folder: Folder, simulation: &Simulation, every: f64) -> Result<Self, Error> {
        let every = simulation.scenario().rate.period("every", every)?;
        let trajectories = Table::start(&mut folder, "trajectories.csv", "tick,time,id,kind,x,y,z,heading")?;
        let events = Table::start(&mut folder, "events.csv", "tick,time,agent,event,target,x,y,z")?;
        let mut recording = Self {
            trajectories,
            events,
            pedpy: None,
            earlier_overview: None,
            folder,
            digest: Digest::new(simulation),
            every,
        };
        recording.add_positions(simulation)?;
        Ok(recording)
    }

    /// Also writes pedpy.txt, from the present state on: the trajectories in plan coordinates, as PedPy loads them.
    pub fn with_pedpy(mut self, simulation: &Simulation) -> Result<Self, Error> {
        let (mut file, path) = self.folder.start("pedpy.txt")?;
        let rate = simulation.scenario().ticks_per_second() / self.every as f64;
        writeln!(file, "# framerate: {rate}\n# id frame x/m y/m z/m").map_err(failed(&path))?;
        self.pedpy = Some((file, path));
        self.add_to_pedpy(simulation).map(|()| self)
    }

    fn add_to_pedpy(&mut self, simulation: &Simulation) -> Result<(), Error> {
        let Some((file, path)) = self.pedpy.as_mut().filter(|_| simulation.ticks().is_multiple_of(self.every)) else {
            return Ok(());
        };
        let mut rows = simulation.agents().map(|agent| (agent.id(), Vec3::from(agent.position())));
        let row = |(id, position): (u32, Vec3)| {
            let [x, y] = simulation.scenario().chart.to_plan(position.xz());
            writeln!(file, "{id} {} {x} {y} {}", simulation.ticks() / self.every, position.y)
        };
        rows.try_for_each(row).map_err(failed(path))
    }

    /// Writes noticed.csv and a map for each target, and gives the first few maps.
    fn add_targets(&mut self, simulation: &Simulation) -> Result<Vec<image::RgbImage>, Error> {
        let (scenario, state, targets) = (simulation.scenario(), &simulation.bodies.state, simulation.targets());
        if targets.is_empty() {
            return Ok(Vec::new());
        }
        let header = "agent,target,first_visible,first_noticed,distance,dwell,x,y,target_kind,source_id";
        let (mut table, exposures) =
            (Table::start(&mut self.folder, "noticed.csv", header)?, simulation.exposures().collect::<Vec<_>>());
        for it in &exposures {
            let place = it.noticed_from.map_or([None; 2], |eye| scenario.chart.to_plan(Vec3::from(eye).xz()).map(Some));
            let (spawn, number) = state.origin(row_of(it.agent));
            let source_id = scenario.spawns[spawn].replay().map(|replay| text(&replay.tracks[number].id));
            let kind = simulation.kind_of(it.target).map(text);
            table.row((
                it.agent,
                it.target,
                it.first_visible,
                it.first_noticed,
                it.distance,
                it.dwell,
                place,
                kind,
                source_id,
            ))?;
        }
        table.finish()?;
        let Some(mut surveyor) = Surveyor::new(simulation)? else { return Ok(Vec::new()) };
        let mut first = Vec::new();
        for target in targets {
            let map = surveyor.draw(target, &exposures)?;
            self.folder.write_png(format!("target-{target}.png"), &map)?;
            first.extend((first.len() < report::MOST_MAPS).then_some(map));
        }
        Ok(first)
    }

    fn add_positions(&mut self, simulation: &Simulation) -> Result<(), Error> {
        self.add_to_pedpy(simulation)?;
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
        if self.earlier_overview.is_none() && 3 * self.digest.present < 2 * self.digest.most_agents {
            self.earlier_overview = Some(overview::draw(simulation)?);
        }
        if simulation.ticks().is_multiple_of(self.every) { self.add_positions(simulation) } else { Ok(()) }
    }

    /// Draws the last state, and gives all files their names.
    pub fn finish(mut self, simulation: &Simulation) -> Result<(), Error> {
        let maps = self.add_targets(simulation)?;
        self.pedpy.map_or(Ok(()), |(mut file, path)| file.flush().map_err(failed(&path)))?;
        self.trajectories.finish()?;
        self.events.finish()?;
        let is_deserted = 10 * self.digest.present < self.digest.most_agents;
        let overview = self.earlier_overview.filter(|_| is_deserted).map_or_else(|| overview::draw(simulation), Ok)?;
        self.folder.write_png("overview.png", &overview)?;
        self.folder.write("report.html", |file| {
            file.write_all(report::page(simulation, &self.digest, &overview, &maps).as_bytes())
        })?;
        self.folder.commit()
    }
}
