//! Runs of one scenario over seeds and parameter values, which can be interrupted and taken up again.
//!
//! A [`Sweep`] only keeps the books. Any executor may take its [`pending`](Sweep::pending) runs, work each out with
//! [`measure`], and [`record`](Sweep::record) the results in any order.

mod measures;
mod plot;
mod tables;

pub use measures::measure;

use crate::output::{Folder, failed};
use crate::{Error, FileError, Invalid, Scenario};
use mindseye_types::check;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

const JOURNAL: &str = "runs.jsonl";

/// One run of a sweep.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// The names and values of the parameters that are varied.
    pub settings: Vec<(String, String)>,
    /// Its seed.
    pub seed: u64,
}

/// The name and value of each thing that was measured in a run.
pub type Measures = Vec<(String, f64)>;

/// What all runs in one folder must have in common. It is the journal's first line.
#[derive(PartialEq, Serialize, Deserialize)]
struct Terms {
    version: u32,
    /// Of the scenario and the files that it names.
    checksum: String,
    fixed: Vec<(String, String)>,
    seconds: Option<f64>,
}

/// The runs that are wanted, and the results so far.
pub struct Sweep {
    folder: PathBuf,
    inputs: Vec<PathBuf>,
    name: String,
    varied: Vec<(String, Vec<String>)>,
    runs: Vec<Run>,
    results: BTreeMap<Run, Result<Measures, String>>,
    journal: File,
}

impl Sweep {
    /// The most runs in a sweep.
    pub const MOST_RUNS: usize = 1_000_000;

    /// Starts a sweep in a folder, or takes up the one that is there. It has a run for each seed and each combination of the
    /// `varied` values; all other parameters are as in `scenario`. `seconds` is what will be given to [`measure`].
    pub fn open(
        folder: impl AsRef<Path>,
        scenario: &Scenario,
        varied: Vec<(String, Vec<String>)>,
        seeds: std::ops::Range<u64>,
        seconds: Option<f64>,
    ) -> Result<Self, Error> {
        check::between("seconds", seconds.unwrap_or(0.0), 0.0, 1e9)?;
        let (varied, folder) = (scenario.settle(varied)?, folder.as_ref());
        let count = varied.iter().fold(seeds.end.saturating_sub(seeds.start), |count, (_, values)| {
            count.saturating_mul(values.len() as u64)
        });
        let (problem, allowed) = (
            format!("times the values come to {count} runs, not 1 to {}", Self::MOST_RUNS),
            1..=Self::MOST_RUNS as u64,
        );
        check::that(allowed.contains(&count), "seeds", problem)?;
        let combinations = varied.iter().fold(vec![Vec::new()], |so_far, (name, values)| {
            so_far
                .iter()
                .flat_map(|start| {
                    values.iter().map(move |value| [&start[..], &[(name.clone(), value.clone())]].concat())
                })
                .collect()
        });
        let runs = combinations
            .into_iter()
            .flat_map(|settings| seeds.clone().map(move |seed| Run { settings: settings.clone(), seed }))
            .collect();

        let fixed = scenario.parameters().iter().filter(|it| !varied.iter().any(|(name, _)| name == it.name()));
        let contents = postcard::to_stdvec(&(&scenario.source, crate::checkpoint::checksums(scenario)?))
            .expect("it is plain data");
        let checksum = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&contents));
        let terms =
            Terms { version: 1, checksum, fixed: fixed.map(|it| (it.name().into(), it.value())).collect(), seconds };
        std::fs::create_dir_all(folder).map_err(failed(folder))?;
        let (journal, results) = open_journal(&folder.join(JOURNAL), &terms)?;
        let (inputs, name) = (scenario.files().map(Path::to_owned).collect(), scenario.name().into());
        Ok(Self { folder: folder.into(), inputs, name, varied, runs, results, journal })
    }

    /// All runs, each with its measures or its error; `None` for one that has not been done.
    pub fn runs(&self) -> impl ExactSizeIterator<Item = (&Run, Option<&Result<Measures, String>>)> {
        self.runs.iter().map(|run| (run, self.results.get(run)))
    }

    /// The runs that have not been done, or have failed. The first seed of every combination comes first.
    pub fn pending(&self) -> Vec<Run> {
        let mut pending: Vec<Run> =
            self.runs().filter(|(_, result)| !matches!(result, Some(Ok(_)))).map(|(run, _)| run.clone()).collect();
        pending.sort_by_key(|run| run.seed);
        pending
    }

    /// Keeps a run's measures, or why it failed. It is on disk when this returns.
    pub fn record(&mut self, run: Run, result: Result<Measures, String>) -> Result<(), Error> {
        check::that(result.iter().flatten().all(|(_, value)| value.is_finite()), "measures", "must be finite")?;
        // A cell has no room for the quoted line.
        let result = result.map_err(|error| error.lines().next().unwrap_or_default().to_owned());
        append(&mut self.journal, &(&run, &result)).map_err(failed(&self.folder.join(JOURNAL)))?;
        self.results.insert(run, result);
        Ok(())
    }

    /// Writes sweep.csv, summary.csv and sweep.svg from the runs that are done, and gives the summary as text.
    pub fn write(&self) -> Result<String, Error> {
        let (mut folder, summary) = (Folder::create(&self.folder, &self.inputs)?, tables::Summary::of(self));
        tables::write_runs(&mut folder, self, &summary)?;
        summary.write(&mut folder, self)?;
        let picture = plot::draw(self, &summary)
            .map_err(|error| Error::Failed(format!("the plot could not be drawn: {error}")))?;
        folder.write("sweep.svg", |file| file.write_all(picture.as_bytes()))?;
        folder.commit().map(|()| summary.in_words())
    }
}

fn append(journal: &mut File, entry: &impl Serialize) -> std::io::Result<()> {
    journal.write_all((serde_json::to_string(entry)? + "\n").as_bytes())?;
    journal.sync_data()
}

type Results = BTreeMap<Run, Result<Measures, String>>;

fn open_journal(path: &Path, terms: &Terms) -> Result<(File, Results), Error> {
    let mut journal =
        File::options().read(true).write(true).create(true).truncate(false).open(path).map_err(failed(path))?;
    if let Err(std::fs::TryLockError::WouldBlock) = journal.try_lock() {
        return Err(FileError::new(path, "another sweep is writing to it").into());
    }
    let mut bytes = Vec::new();
    std::io::Read::read_to_end(&mut journal, &mut bytes).map_err(|error| FileError::new(path, error))?;
    // A line that a kill cut short is dropped, and its run is done again.
    bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1));
    let mut lines = (1..).zip(bytes.split_inclusive(|byte| *byte == b'\n'));
    let first = lines.next().map(|(_, line)| serde_json::from_slice::<Terms>(line).ok());
    if first.as_ref().is_some_and(|first| first.as_ref() != Some(terms)) {
        return Err(FileError::new(
            path,
            "is from a sweep with another scenario, duration or fixed parameters; choose another folder",
        )
        .into());
    }
    let entry = |(number, line)| {
        serde_json::from_slice(line).map_err(|error| FileError::new(path, "is damaged").at(number, error.column()))
    };
    let results = lines.map(entry).collect::<Result<_, _>>()?;
    let mut go_on = || {
        journal.set_len(bytes.len() as u64)?;
        std::io::Seek::seek(&mut journal, std::io::SeekFrom::End(0))?;
        if first.is_none() { append(&mut journal, terms) } else { Ok(()) }
    };
    go_on().map_err(failed(path))?;
    Ok((journal, results))
}

impl Scenario {
    /// The same scenario with further settings, which win over its own.
    pub fn with_settings(&self, settings: &[(String, String)]) -> Result<Self, Error> {
        let own = self.parameters().iter().filter(|it| !settings.iter().any(|(name, _)| check::same(name, it.name())));
        let all: Vec<(String, String)> =
            own.map(|it| (it.name().into(), it.value())).chain(settings.iter().cloned()).collect();
        let all: Vec<(&str, &str)> = all.iter().map(|(name, value)| (&name[..], &value[..])).collect();
        Self::parse_with(&self.source, &self.path, &all, &self.extensions)
    }

    /// Refuses names and values that it does not declare, and spells the others as it does.
    fn settle(&self, mut varied: Vec<(String, Vec<String>)>) -> Result<Vec<(String, Vec<String>)>, Invalid> {
        for index in 0..varied.len() {
            let (name, values) = varied[index].clone();
            let name = check::spelling(&name, self.parameters().iter().map(|it| it.name())).to_owned();
            check::that(!varied[..index].iter().any(|(earlier, _)| *earlier == name), &name, "is varied twice")?;
            let mut settled = Vec::new();
            for value in values {
                let value = self.spell(&name, &value)?;
                check::that(!settled.contains(&value), &name, format_args!("has the value {value} twice"))?;
                settled.push(value);
            }
            varied[index] = (name, settled);
        }
        Ok(varied)
    }
}
