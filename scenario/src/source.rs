//! What a scenario is read from: its text, and the files that this names.

use crate::extensions::Extensions;
use crate::faculty::Faculty;
use crate::plan_cache::PlanCache;
use mindseye_world::{FileError, text};
use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

type Locate = dyn Fn(&Path) -> Option<PathBuf> + Send + Sync;

/// A scenario's text, and all that its names refer to.
#[derive(Clone)]
pub struct Source {
    pub toml: Arc<str>,
    /// Names it in errors. The files that it names are relative to this.
    pub path: PathBuf,
    pub extensions: Extensions,
    /// What every agent must do without.
    pub without: BTreeSet<Faculty>,
    /// Whether it comes from a checkpoint, whose files were accepted when its run was started.
    pub is_resumed: bool,
    moved: Option<Arc<Locate>>,
    pub(crate) floor_plans: PlanCache,
}

impl fmt::Debug for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Source")
            .field("path", &self.path)
            .field("extensions", &self.extensions)
            .finish_non_exhaustive()
    }
}

impl Source {
    pub fn new(toml: &str, path: &Path, extensions: &Extensions) -> Self {
        Self {
            toml: text::unmarked(toml).into(),
            path: path.into(),
            extensions: extensions.clone(),
            without: BTreeSet::new(),
            is_resumed: false,
            moved: None,
            floor_plans: PlanCache::default(),
        }
    }

    /// Has `moved` say where a named file now is. Where it gives `None`, the file is beside the scenario as usual.
    #[must_use]
    pub fn with_moved_files(mut self, moved: impl Fn(&Path) -> Option<PathBuf> + Send + Sync + 'static) -> Self {
        self.moved = Some(Arc::new(moved));
        self
    }

    /// Where to read a file that the scenario names.
    pub fn locate(&self, name: &Path) -> PathBuf {
        let beside = || self.path.parent().unwrap_or(Path::new("")).join(name);
        self.moved.as_ref().and_then(|moved| moved(name)).unwrap_or_else(beside)
    }
}

/// A file that a scenario names, as it was when the scenario was read.
#[derive(Clone, Debug)]
pub struct NamedFile {
    /// As the scenario writes it.
    pub name: PathBuf,
    /// Where it was read.
    pub path: PathBuf,
    /// The file itself, and then any that it names in turn, such as a mesh's textures.
    pub parts: Vec<FilePart>,
}

#[derive(Clone, Debug)]
pub struct FilePart {
    /// Relative to the named file's folder. It is empty for that file itself.
    pub path: PathBuf,
    /// XXH3 of its bytes.
    pub checksum: u64,
    /// Kept only if it is small.
    pub contents: Option<Arc<[u8]>>,
}

/// The most bytes that are kept of a file.
const SMALL: usize = 1 << 20;

impl FilePart {
    fn read(file: &Path, path: PathBuf) -> Result<Self, FileError> {
        let bytes = std::fs::read(file).map_err(|error| FileError::new(file, error))?;
        let checksum = xxhash_rust::xxh3::xxh3_64(&bytes);
        Ok(Self { path, checksum, contents: (bytes.len() <= SMALL).then(|| bytes.into()) })
    }
}

impl NamedFile {
    pub fn read(name: &Path, path: PathBuf) -> Result<Self, FileError> {
        let mut parts = vec![FilePart::read(&path, PathBuf::new())?];
        for side in mindseye_world::side_files(&path) {
            parts.push(FilePart::read(&path.with_file_name(&side), side)?);
        }
        Ok(Self { name: name.into(), path, parts })
    }

    /// Of the file itself.
    pub fn checksum(&self) -> u64 {
        self.parts[0].checksum
    }
}
