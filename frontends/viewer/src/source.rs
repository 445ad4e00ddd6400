//! What to load, and whether its file has changed since.

use std::path::PathBuf;
use std::time::SystemTime;

/// All that it takes to start a run.
#[derive(Clone, Debug)]
pub struct Source {
    /// A scenario file, or a demo's name.
    pub path: PathBuf,
    /// Names and values for the scenario's parameters.
    pub settings: Vec<(String, String)>,
    /// The run's seed.
    pub seed: u64,
}

/// Tells one version of a file from another.
#[derive(Clone, Copy, PartialEq)]
pub struct FileVersion {
    modified: SystemTime,
    /// An editor can empty a file and fill it within one step of the clock.
    length: u64,
}

impl Source {
    /// `None` for a demo, or while the file is missing.
    pub(crate) fn file_version(&self) -> Option<FileVersion> {
        let file = self.path.metadata().ok().filter(std::fs::Metadata::is_file)?;
        Some(FileVersion { modified: file.modified().ok()?, length: file.len() })
    }

    pub(crate) fn with_setting(&self, name: &str, value: &str) -> Self {
        let mut changed = self.clone();
        changed.settings.retain(|(earlier, _)| earlier != name);
        changed.settings.push((name.into(), value.into()));
        changed
    }
}
