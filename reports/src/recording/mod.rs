//! What `run --out` writes: tables that grow tick by tick, and pictures and a report at the end.

mod digest;
mod floor_map;
mod moment;
mod overview;
mod report;
mod tables;

pub use moment::{Details, Ending, Event, Exposure, Floor, Footprint, Kind, Moment, Onlooker, Setup, Target};

use crate::error::Error;
use crate::folder::Folder;
use digest::Digest;
use floor_map::Surveyor;
use image::RgbImage;
use std::io::Write;
use tables::{Events, PedPy, Trajectories};

/// The report shows the maps of this many targets.
const MAX_MAPS_IN_REPORT: usize = 12;

/// A run's files while they are being written.
pub struct Recording {
    trajectories: Trajectories,
    events: Events,
    pedpy: Option<PedPy>,
    folder: Folder,
    digest: Digest,
    /// Drawn once a third of the agents have gone, in case that none is left to draw at the end; and again if twice as many
    /// have come since.
    earlier_overview: Option<RgbImage>,
    agents_in_overview: usize,
    /// The ticks between two rows of one agent.
    every: u64,
}

impl Recording {
    /// Starts with this moment. Positions are written `every` so many ticks.
    pub fn start(mut folder: Folder, moment: &Moment<'_>, every: u64) -> Result<Self, Error> {
        let mut trajectories = Trajectories::start(&mut folder)?;
        let events = Events::start(&mut folder)?;
        trajectories.add(moment)?;
        let digest = Digest::new(moment);
        Ok(Self {
            trajectories,
            events,
            pedpy: None,
            folder,
            digest,
            earlier_overview: None,
            agents_in_overview: 0,
            every,
        })
    }

    /// Also writes pedpy.txt, from this moment on.
    pub fn start_pedpy(&mut self, moment: &Moment<'_>) -> Result<(), Error> {
        let pedpy = self.pedpy.insert(PedPy::start(&mut self.folder, moment.setup, self.every)?);
        pedpy.add(moment)
    }

    /// Adds the next tick. `details` is called only if a picture of it is to be kept.
    pub fn add<'a>(&mut self, moment: &Moment<'_>, details: impl FnOnce() -> Details<'a>) -> Result<(), Error> {
        self.events.add(moment)?;
        self.digest.add(moment);
        let Digest { agents, max_agents, .. } = self.digest;
        if 3 * agents < 2 * max_agents && max_agents > 2 * self.agents_in_overview {
            self.agents_in_overview = max_agents;
            self.earlier_overview = Some(overview::draw(moment, &details())?);
        }
        if let Some(pedpy) = &mut self.pedpy {
            pedpy.add(moment)?;
        }
        if moment.tick.is_multiple_of(self.every) {
            self.trajectories.add(moment)?;
        }
        Ok(())
    }

    /// Draws the last moment, and gives all files their names.
    pub fn finish(mut self, moment: &Moment<'_>, ending: &Ending<'_>) -> Result<(), Error> {
        let maps = self.write_targets(moment, ending)?;
        if let Some(pedpy) = self.pedpy {
            pedpy.finish()?;
        }
        self.trajectories.finish()?;
        self.events.finish()?;

        let is_deserted = 10 * self.digest.agents < self.digest.max_agents;
        let overview = match self.earlier_overview {
            Some(earlier) if is_deserted => earlier,
            _ => overview::draw(moment, &ending.details)?,
        };
        self.folder.write_png("overview.png", &overview)?;
        let page = report::page(moment, ending, &self.digest, &overview, &maps);
        self.folder.write("report.html", |file| file.write_all(page.as_bytes()))?;
        self.folder.commit()
    }

    /// Writes noticed.csv and a map for each target, and gives the maps that the report shows.
    fn write_targets(&mut self, moment: &Moment<'_>, ending: &Ending<'_>) -> Result<Vec<RgbImage>, Error> {
        let mut shown = Vec::new();
        if ending.targets.is_empty() {
            return Ok(shown);
        }
        tables::write_noticed(&mut self.folder, moment, &ending.exposures)?;
        let Some(eye) = ending.sample_eye else { return Ok(shown) };
        let mut surveyor = Surveyor::new(moment, ending, eye)?;
        for target in &ending.targets {
            let map = surveyor.draw(target)?;
            self.folder.write_png(format!("target-{}.png", target.id), &map)?;
            if shown.len() < MAX_MAPS_IN_REPORT {
                shown.push(map);
            }
        }
        Ok(shown)
    }
}
