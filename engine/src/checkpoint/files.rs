//! Finding the files that a checkpoint's scenario names, after folders have moved.

use crate::error::Error;
use mindseye_checkpoint::saved::{File, Origin};
use mindseye_scenario::{Description, Source};
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64;

/// Copies are unpacked this many folders deep, so that a part such as `../textures/wall.png` stays within the copy.
const DEPTH: usize = 8;

/// The places where files may now be.
pub struct Found {
    places: Arc<Places>,
    pub notices: Vec<String>,
}

struct Places {
    checkpoint: PathBuf,
    /// Where the scenario lay.
    folder: PathBuf,
    files: Vec<File>,
    /// By name: where the checkpoint's copy of a file was unpacked. It lasts for as long as the scenario.
    copies: BTreeMap<PathBuf, (PathBuf, TempDir)>,
}

fn part_path(file: &Path, part: &str) -> PathBuf {
    if part.is_empty() { file.into() } else { file.with_file_name(part) }
}

fn is_at(file: &File, path: &Path) -> bool {
    file.parts.iter().all(|part| {
        let path = part_path(path, &part.path);
        path.is_file() && std::fs::read(path).is_ok_and(|bytes| xxh3_64(&bytes) == part.checksum)
    })
}

/// Writes the checkpoint's copy to a temporary folder. `None` if it has none, or if a part would lie outside that folder.
fn unpack(file: &File, name: &Path) -> std::io::Result<Option<(PathBuf, TempDir)>> {
    let stays_inside = |part: &str| {
        let steps = || Path::new(part).components();
        steps().filter(|step| *step == Component::ParentDir).count() <= DEPTH
            && !steps().any(|step| matches!(step, Component::RootDir | Component::Prefix(_)))
    };
    let is_whole = file.parts.iter().all(|part| part.contents.is_some() && stays_inside(&part.path));
    let Some(file_name) = name.file_name().filter(|_| is_whole) else { return Ok(None) };
    let folder = TempDir::with_prefix("mindseye-")?;
    let path = folder.path().join("copy/".repeat(DEPTH)).join(file_name);
    for part in &file.parts {
        let path = part_path(&path, &part.path);
        std::fs::create_dir_all(path.parent().unwrap_or(folder.path()))?;
        std::fs::write(path, part.contents.as_deref().map_or(&[][..], Vec::as_slice))?;
    }
    Ok(Some((path, folder)))
}

impl Places {
    /// An unchanged file: where it was, or at an end of its old path below the checkpoint's folder or one above that.
    fn search(&self, name: &Path) -> Option<PathBuf> {
        let old = self.folder.join(name);
        let steps: Vec<_> =
            old.components().filter(|step| !matches!(step, Component::RootDir | Component::Prefix(_))).collect();
        let ends = || (0..steps.len()).rev().map(|first| steps[first..].iter().collect::<PathBuf>());
        let moved = self.checkpoint.ancestors().skip(1).flat_map(|folder| ends().map(move |end| folder.join(end)));
        let wanted = || self.files.iter().filter(|file| file.name.as_ref().is_none_or(|own| Path::new(own) == name));
        std::iter::once(old.clone()).chain(moved).find(|path| wanted().any(|file| is_at(file, path)))
    }
}

/// Unpacks the files that are no longer to be found unchanged, where the checkpoint has copies.
pub fn find(checkpoint: &Path, origin: &Origin) -> Result<Found, Error> {
    let mut places = Places {
        checkpoint: std::path::absolute(checkpoint).unwrap_or_else(|_| checkpoint.into()),
        folder: Path::new(&origin.path).parent().unwrap_or(Path::new("")).into(),
        files: origin.files.clone(),
        copies: BTreeMap::new(),
    };
    let mut notices = Vec::new();
    for file in &origin.files {
        let Some(name) = file.name.as_ref().map(Path::new) else { continue };
        if places.copies.contains_key(name) || places.search(name).is_some() {
            continue;
        }
        let copy = unpack(file, name).map_err(|cause| Error::Write { path: std::env::temp_dir(), cause })?;
        let Some(copy) = copy else { continue };
        places.copies.insert(name.into(), copy);
        let old = places.folder.join(name);
        if old.exists() {
            notices.push(format!("{} has changed, so the run goes on with the checkpoint's copy", old.display()));
        }
    }
    Ok(Found { places: places.into(), notices })
}

impl Found {
    pub fn add_to(&self, source: Source) -> Source {
        let places = self.places.clone();
        source.with_moved_files(move |name| {
            places.copies.get(name).map(|(path, _)| path.clone()).or_else(|| places.search(name))
        })
    }
}

/// Refuses a scenario that had to make do with other files than the checkpoint was written with.
pub fn check_unchanged(scenario: &Description, origin: &Origin) -> Result<(), String> {
    for (index, file) in scenario.files.iter().enumerate() {
        let is_same = origin.files.get(index).is_some_and(|saved| {
            saved.parts.iter().zip(&file.parts).all(|(saved, part)| saved.checksum == part.checksum)
        });
        if !is_same {
            return Err(format!("{} has changed since it was written", file.path.display()));
        }
    }
    Ok(())
}
