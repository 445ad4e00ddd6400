//! Runs of one scenario over seeds and parameter values, which can be interrupted and taken up again.
//!
//! A [`Sweep`] only keeps the books. Any executor may take its [`pending`](Sweep::pending) runs, work each out with
//! [`measure`], and [`record`](Sweep::record) the results in any order.
//!
//! ```
//! use mindseye::sweep::{Sweep, measure};
//! use mindseye::{Backend, Device, Scenario};
//!
//! let scenario = Scenario::parse(mindseye_demos::find("plaza").unwrap().source(), "plaza", &[])?;
//! let device = Device::new(Backend::Cpu)?;
//! let folder = tempfile::tempdir()?;
//! let varied = vec![("agents".into(), vec!["2".into(), "4".into()])];
//! let seconds = Some(0.5);
//!
//! let mut sweep = Sweep::open(&folder, &scenario, varied, 1..4, seconds)?;
//! for run in sweep.pending() {
//!     if let Some(measures) = measure(&scenario, &run, seconds, &device, || false)? {
//!         sweep.record(run, Ok(measures))?;
//!     }
//! }
//! assert_eq!(sweep.counts().done, 6);
//! println!("{}", sweep.write()?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod journal;
mod measures;
mod runs;

pub use journal::began_with;
pub use measures::measure;
pub use runs::{Measures, Run};

use crate::error::Error;
use crate::scenario::Scenario;
use journal::{Journal, Terms};
use mindseye_reports::{self as reports, sweep::VariedParameter};
use mindseye_types::check;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// The runs that are wanted, and the results so far.
pub struct Sweep {
    folder: PathBuf,
    /// The scenario's name and files.
    name: String,
    inputs: Vec<PathBuf>,
    varied: Vec<VariedParameter>,
    runs: Vec<Run>,
    journal: Journal,
}

/// How far a sweep has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// The runs that are wanted.
    pub runs: usize,
    /// Those that have their measures.
    pub done: usize,
    /// Those whose last attempt failed.
    pub failed: usize,
}

impl Sweep {
    /// Starts a sweep in a folder, or takes up the one that is there. It has a run for each seed and each combination of
    /// values, and at most a million.
    ///
    /// `varied` has the parameters' names, each with its values; all other parameters are as in `scenario`.
    /// `seconds` is what will be given to [`measure`].
    pub fn open(
        folder: impl AsRef<Path>,
        scenario: &Scenario,
        varied: Vec<(String, Vec<String>)>,
        seeds: Range<u64>,
        seconds: Option<f64>,
    ) -> Result<Self, Error> {
        let folder = folder.as_ref();
        check::between("seconds", seconds.unwrap_or(0.0), 0.0, 1e9)?;
        let varied = runs::check_varied(scenario, varied)?;
        let runs = runs::all(&varied, seeds)?;
        let journal = Journal::open(folder, &Terms::new(scenario, &varied, seconds))?;
        let inputs = scenario.files().map(Path::to_owned).collect();
        Ok(Self { folder: folder.into(), name: scenario.name().into(), inputs, varied, runs, journal })
    }

    /// How many runs there are, and how many are done or have failed.
    pub fn counts(&self) -> Counts {
        let outcomes = || self.runs.iter().filter_map(|run| self.journal.outcome(run));
        Counts {
            runs: self.runs.len(),
            done: outcomes().filter(|outcome| outcome.is_ok()).count(),
            failed: outcomes().filter(|outcome| outcome.is_err()).count(),
        }
    }

    /// The runs that have not been done, or have failed. The first seed of every combination comes first.
    pub fn pending(&self) -> Vec<Run> {
        let is_done = |run: &Run| matches!(self.journal.outcome(run), Some(Ok(_)));
        let mut pending: Vec<Run> = self.runs.iter().filter(|run| !is_done(run)).cloned().collect();
        pending.sort_by_key(|run| run.seed);
        pending
    }

    /// Keeps a run's measures, or why it failed. It is on disk when this returns.
    pub fn record(&mut self, run: Run, outcome: Result<Measures, String>) -> Result<(), Error> {
        if let Ok(measures) = &outcome {
            check::that(measures.iter().all(|(_, value)| value.is_finite()), "measures", "must be finite")?;
        }
        // A cell has no room for the quoted line.
        let outcome = outcome.map_err(|error| error.lines().next().unwrap_or_default().to_owned());
        self.journal.add(run, outcome)
    }

    /// Writes sweep.csv and summary.csv from the runs that are done, and gives the summary as text.
    /// With the default feature `plots`, it also writes sweep.svg.
    pub fn write(&self) -> Result<String, Error> {
        let runs = self.runs.iter().map(|run| reports::sweep::Run {
            settings: &run.settings,
            seed: run.seed,
            outcome: self.journal.outcome(run),
        });
        let results = reports::sweep::Results { name: &self.name, varied: &self.varied, runs: runs.collect() };
        let folder = reports::Folder::create(&self.folder, &self.inputs)?;
        Ok(reports::sweep::write(folder, &results)?)
    }
}
