//! runs.jsonl: a line with the sweep's terms, and then a line for each run that has ended.
//!
//! Users keep these files, so neither their fields nor the checksum may change.

use super::runs::{Measures, Run};
use crate::error::Error;
use crate::scenario::Scenario;
use mindseye_reports::sweep::VariedParameter;
use mindseye_scenario::NamedFile;
use mindseye_world::FileError;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::xxh3_64;

const FILE_NAME: &str = "runs.jsonl";

/// A run's measures, or why it failed.
type Outcome = Result<Measures, String>;

/// What all runs in one folder must have in common.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Terms {
    version: u32,
    /// Of the scenario and the files that it names.
    checksum: String,
    /// The name and value of each parameter that is not varied.
    fixed: Vec<(String, String)>,
    seconds: Option<f64>,
    /// The faculties that were taken away.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    without: Vec<String>,
}

impl Terms {
    pub fn new(scenario: &Scenario, varied: &[VariedParameter], seconds: Option<f64>) -> Self {
        let mut fixed = Vec::new();
        for parameter in scenario.parameters() {
            if varied.iter().all(|varied| varied.name != parameter.name()) {
                fixed.push((parameter.name().into(), parameter.value()));
            }
        }
        let checksums: Vec<u64> = scenario.description.files.iter().map(NamedFile::checksum).collect();
        let checksum = checksum(&scenario.description.source.toml, &checksums);
        let without = scenario.lacking().map(|faculty| faculty.to_string()).collect();
        Self { version: 1, checksum, fixed, seconds, without }
    }
}

fn checksum(toml: &str, files: &[u64]) -> String {
    format!("{:016x}", xxh3_64(&postcard::to_stdvec(&(toml, files)).expect("it is plain data")))
}

/// Whether a folder has a sweep of the scenario with this text, which names no files.
pub fn began_with(folder: impl AsRef<Path>, toml: &str) -> bool {
    let Ok(file) = File::open(folder.as_ref().join(FILE_NAME)) else { return false };
    let terms = serde_json::Deserializer::from_reader(BufReader::new(file)).into_iter::<Terms>().next();
    matches!(terms, Some(Ok(terms)) if terms.checksum == checksum(toml, &[]))
}

/// Holds a lock on its file.
pub struct Journal {
    file: File,
    path: PathBuf,
    outcomes: BTreeMap<Run, Outcome>,
}

impl Journal {
    /// Starts a journal in a folder, or reads the one that is there, which must have the same terms.
    pub fn open(folder: &Path, terms: &Terms) -> Result<Self, Error> {
        std::fs::create_dir_all(folder).map_err(writing(folder))?;
        let path = folder.join(FILE_NAME);
        let mut file =
            File::options().read(true).write(true).create(true).truncate(false).open(&path).map_err(writing(&path))?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(FileError::new(&path, "another sweep is writing to it").into());
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(|error| FileError::new(&path, error))?;

        // A line that a kill cut short is dropped, and its run is done again.
        let length = bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        let outcomes = parse(&path, &bytes[..length], terms)?;
        file.set_len(length as u64).map_err(writing(&path))?;
        file.seek(SeekFrom::End(0)).map_err(writing(&path))?;
        if length == 0 {
            append(&mut file, terms).map_err(writing(&path))?;
        }
        Ok(Self { file, path, outcomes })
    }

    /// Of the run's last attempt, if there was one.
    pub fn outcome(&self, run: &Run) -> Option<&Outcome> {
        self.outcomes.get(run)
    }

    pub fn add(&mut self, run: Run, outcome: Outcome) -> Result<(), Error> {
        append(&mut self.file, &(&run, &outcome)).map_err(writing(&self.path))?;
        self.outcomes.insert(run, outcome);
        Ok(())
    }
}

fn writing(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Write { path: path.into(), cause }
}

fn parse(path: &Path, bytes: &[u8], terms: &Terms) -> Result<BTreeMap<Run, Outcome>, FileError> {
    let mut lines = bytes.split_inclusive(|byte| *byte == b'\n');
    if let Some(first) = lines.next()
        && !serde_json::from_slice(first).is_ok_and(|stored: Terms| stored == *terms)
    {
        let cause =
            "is from a sweep with another scenario, duration, faculties or fixed parameters; choose another folder";
        return Err(FileError::new(path, cause));
    }
    let entry = |(number, line)| {
        serde_json::from_slice(line).map_err(|error| FileError::new(path, "is damaged").at(number, error.column()))
    };
    (2..).zip(lines).map(entry).collect()
}

fn append(file: &mut File, entry: &impl Serialize) -> io::Result<()> {
    file.write_all((serde_json::to_string(entry)? + "\n").as_bytes())?;
    file.sync_data()
}
