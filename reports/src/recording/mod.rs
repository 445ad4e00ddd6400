//! What `run --out` writes: tables that grow tick by tick, and pictures and a report at the end.

mod digest;
mod earlier;
mod floor_map;
mod moment;
mod overview;
mod progress;
mod report;
mod tables;

pub use moment::{Details, Ending, Event, Exposure, Floor, Footprint, Kind, Moment, Onlooker, Setup, Target};
pub use progress::Progress;

use crate::drawing::to_png;
use crate::error::Error;
use crate::folder::Folder;
use digest::Digest;
use earlier::Earlier;
use floor_map::Surveyor;
use mindseye_types::check;
use std::io::Write;
use std::ops::ControlFlow;
use tables::{EVENTS, Events, Mark, NOTICED, PedPy, TRAJECTORIES, Trajectories};

const OVERVIEW: &str = "overview.png";
const REPORT: &str = "report.html";
/// The report shows the maps of this many targets.
const MAX_MAPS_IN_REPORT: usize = 12;

/// Where a recording starts.
#[derive(Clone, Copy)]
pub enum Start<'a> {
    /// In place of what the folder has.
    Anew,
    /// At a checkpoint, which may have come with a recording's progress. The folder's rows up to there are kept.
    Resumed(Option<&'a Progress>),
}

/// A run's files while they are being written.
pub struct Recording {
    trajectories: Trajectories,
    events: Events,
    pedpy: Option<PedPy>,
    folder: Folder,
    progress: Progress,
    /// Those that the report shows, as PNG, once all have been drawn.
    maps: Option<Vec<Vec<u8>>>,
    /// What the user should know.
    pub notices: Vec<String>,
}

impl Recording {
    /// Starts with this moment. Positions are written `every` so many ticks; by default as before, or else at each.
    pub fn start(folder: Folder, moment: &Moment<'_>, every: Option<u64>, start: Start<'_>) -> Result<Self, Error> {
        let mut folder = folder.claim(&[TRAJECTORIES.name, EVENTS.name, OVERVIEW, REPORT])?;
        if moment.setup.kinds.iter().any(|kind| kind.is_target) {
            folder.check(NOTICED)?;
            moment
                .rows(|kind| kind.is_target)
                .try_for_each(|row| folder.check(floor_map::file_name(moment::id_of(row))).map(drop))?;
        }
        let (earlier, saved) = match start {
            Start::Anew => (None, None),
            Start::Resumed(saved) => {
                let saved = saved.filter(|saved| saved.every > 0);
                let every = saved.map(|saved| saved.every).or(every).unwrap_or(1);
                let earlier = Earlier::find(folder.path(), moment, every, saved)?;
                let saved = saved.filter(|saved| earlier.as_ref().is_some_and(|earlier| earlier.mark == saved.mark));
                (earlier, saved)
            }
        };
        if let Some((every, saved)) = every.zip(saved) {
            let seconds = moment.setup.seconds(saved.every);
            check::that(
                every == saved.every,
                "every",
                format_args!("must stay {seconds}, as in the folder's rows so far"),
            )?;
        }
        let every = saved.map(|saved| saved.every).or(every).unwrap_or(1);
        let progress = saved.filter(|saved| saved.digest.fits(moment));
        let notices = earlier.iter().flat_map(|earlier| remarks_on(earlier, progress.is_some(), moment.tick)).collect();
        let progress = progress.cloned().unwrap_or_else(|| Progress {
            every,
            mark: Mark::default(),
            digest: Digest::new(moment),
            earlier_overview: None,
            agents_in_overview: 0,
        });

        earlier::retire_leftovers(&mut folder);
        let earlier = earlier.as_ref();
        let mark = earlier.map_or_else(Mark::default, |earlier| earlier.mark);
        let mut trajectories = Trajectories::start(&mut folder, earlier.map(|earlier| &earlier.trajectories), mark)?;
        if earlier.is_none() {
            trajectories.add(moment)?;
        }
        let events = Events::start(&mut folder, earlier.map(|earlier| &earlier.events))?;
        let kept = earlier.and_then(|earlier| earlier.pedpy.as_ref());
        let pedpy = kept.map(|kept| PedPy::start(&mut folder, moment.setup, every, Some(kept))).transpose()?;
        Ok(Self { trajectories, events, pedpy, folder, progress, maps: None, notices })
    }

    /// Also writes pedpy.txt, from this moment on, unless it is doing so already.
    pub fn start_pedpy(&mut self, moment: &Moment<'_>) -> Result<(), Error> {
        if self.pedpy.is_some() {
            return Ok(());
        }
        self.pedpy.insert(PedPy::start(&mut self.folder, moment.setup, self.progress.every, None)?).add(moment)
    }

    /// Adds the next tick. `details` is called only if a picture of it is to be kept.
    pub fn add<'a>(&mut self, moment: &Moment<'_>, details: impl FnOnce() -> Details<'a>) -> Result<(), Error> {
        let progress = &mut self.progress;
        self.events.add(moment)?;
        progress.digest.add(moment);
        let Digest { agents, max_agents, .. } = progress.digest;
        if 3 * agents < 2 * max_agents && max_agents > progress.agents_in_overview.saturating_mul(2) {
            progress.agents_in_overview = max_agents;
            progress.earlier_overview = Some(to_png(&overview::draw(moment, &details())?));
        }
        if let Some(pedpy) = &mut self.pedpy {
            pedpy.add(moment)?;
        }
        if moment.tick.is_multiple_of(progress.every) {
            self.trajectories.add(moment)?;
        }
        Ok(())
    }

    /// Hands all rows so far to the system, so that they outlast a kill. Gives what it takes to go on from them.
    pub fn flush(&mut self) -> Result<&Progress, Error> {
        self.trajectories.table.flush()?;
        self.events.0.flush()?;
        if let Some(pedpy) = &mut self.pedpy {
            pedpy.file.write(Write::flush)?;
        }
        self.progress.mark = self.trajectories.mark;
        Ok(&self.progress)
    }

    /// Writes noticed.csv and each target's map. `go_on` is told how many are done, and may stop after those of the report.
    pub fn write_targets(
        &mut self,
        moment: &Moment<'_>,
        ending: &Ending<'_>,
        mut go_on: impl FnMut(usize) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let shown = self.maps.insert(Vec::new());
        if ending.targets.is_empty() {
            return Ok(());
        }
        tables::write_noticed(&mut self.folder, moment, &ending.exposures)?;
        let Some(eye) = ending.sample_eye else { return Ok(()) };
        let mut surveyor = Surveyor::new(moment, ending, eye)?;
        for (done, target) in ending.targets.iter().enumerate() {
            if go_on(done).is_break() && done >= MAX_MAPS_IN_REPORT {
                self.notices.push(format!("only {done} of the {} targets have their maps", ending.targets.len()));
                break;
            }
            let map = to_png(&surveyor.draw(target)?);
            self.folder.write(floor_map::file_name(target.id), |file| file.write_all(&map))?;
            if done < MAX_MAPS_IN_REPORT {
                shown.push(map);
            }
        }
        Ok(())
    }

    /// Draws the last moment, and gives all files their names.
    pub fn finish(mut self, moment: &Moment<'_>, ending: &Ending<'_>) -> Result<(), Error> {
        if self.maps.is_none() {
            self.write_targets(moment, ending, |_| ControlFlow::Continue(()))?;
        }
        self.flush()?;
        let Self { mut folder, progress: Progress { digest, earlier_overview, .. }, maps, .. } = self;
        let is_deserted = 10 * digest.agents < digest.max_agents;
        let overview = match earlier_overview {
            Some(earlier) if is_deserted => earlier,
            _ => to_png(&overview::draw(moment, &ending.details)?),
        };
        folder.write(OVERVIEW, |file| file.write_all(&overview))?;
        let page = report::page(moment, ending, &digest, &overview, &maps.unwrap_or_default());
        folder.write(REPORT, |file| file.write_all(page.as_bytes()))?;
        // Windows renames no file that is open.
        drop((self.trajectories, self.events, self.pedpy));
        folder.commit()
    }
}

/// What the user should know of going on from earlier rows.
fn remarks_on(earlier: &Earlier, has_digest: bool, tick: u64) -> Vec<String> {
    let remarks = [
        earlier.has_later_rows.then(|| format!("the folder's rows after tick {tick} will be written anew")),
        (!has_digest).then(|| {
            format!("the checkpoint was saved without this folder's report, so the new one starts at tick {tick}")
        }),
    ];
    remarks.into_iter().flatten().collect()
}
