//! Which map belongs to which picture, and to which rows of the table.

use super::fixations::{Fixation, Fixations};
use super::map::{is_array, size_of_file};
use super::metrics::Viewing;
use crate::error::Error;
use crate::listing::{self, Listing};
use mindseye_types::check;
use mindseye_world::FileError;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The blur of fixations, as a share of a picture's longer side: about a degree on the screens of the usual data sets.
const USUAL_SIGMA: f64 = 0.03;

/// One picture.
pub struct Entry {
    pub name: String,
    pub picture: Option<PathBuf>,
    /// One for each model.
    pub maps: Vec<PathBuf>,
}

/// Some models' maps of the same pictures.
pub struct Entries {
    pub(crate) models: Vec<String>,
    pub(crate) all: Vec<Entry>,
    pub(crate) notices: Vec<String>,
}

/// What could not be scored.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct LeftOut {
    pictures_without_fixations: usize,
    pictures_without_maps: usize,
    points_off_the_picture: usize,
    blinks: usize,
}

/// What a picture is known by, however a table or a folder writes it.
fn key(name: &str) -> String {
    let name = name.rsplit(['/', '\\']).next().unwrap_or(name).to_lowercase();
    let endings = [".npy", ".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff"];
    endings.iter().fold(&name[..], |name, ending| name.strip_suffix(ending).unwrap_or(name)).into()
}

fn by_key(files: Vec<PathBuf>) -> Result<BTreeMap<String, PathBuf>, FileError> {
    let mut found = BTreeMap::new();
    for path in files {
        if let Some(other) = found.insert(key(&listing::name_of(&path)), path.clone()) {
            return Err(FileError::new(&path, format_args!("is of the same picture as {}", other.display())));
        }
    }
    Ok(found)
}

/// Its arrays; or, if it has none, its pictures.
fn maps_in(folder: &Path) -> Result<BTreeMap<String, PathBuf>, FileError> {
    let files = listing::sorted_entries(folder).map_err(|error| FileError::new(folder, error))?;
    let has_arrays = files.iter().any(|path| is_array(path));
    let is_map = |path: &PathBuf| {
        if has_arrays { is_array(path) && !listing::is_hidden(path) } else { listing::is_picture(path) }
    };
    let maps = by_key(files.into_iter().filter(is_map).collect())?;
    if maps.is_empty() { Err(FileError::new(folder, "has no .npy, PNG or JPEG files")) } else { Ok(maps) }
}

fn note(notices: &mut Vec<String>, what: &str, examples: impl IntoIterator<Item = impl std::fmt::Display>) -> usize {
    let examples: Vec<_> = examples.into_iter().collect();
    notices.extend(examples.first().map(|first| format!("left out {what}: {}, such as {first}", examples.len())));
    examples.len()
}

impl Entries {
    /// The pictures of which every model has a map. `models` are names and folders.
    pub fn in_folders(models: &[(String, PathBuf)], pictures: Option<&Path>) -> Result<Self, Error> {
        check::that(!models.is_empty(), "maps", "is empty")?;
        let maps: Vec<_> = models.iter().map(|(_, folder)| maps_in(folder)).collect::<Result<_, _>>()?;
        let pictures = pictures.map(|folder| by_key(Listing::of(&[folder.into()])?.pictures)).transpose()?;
        let mut all = Vec::new();
        let mut incomplete = Vec::new();
        for name in maps.iter().flat_map(BTreeMap::keys).collect::<BTreeSet<_>>() {
            let own: Option<Vec<PathBuf>> = maps.iter().map(|maps| maps.get(name).cloned()).collect();
            let picture = pictures.as_ref().map(|pictures| pictures.get(name).cloned());
            match own.filter(|_| picture != Some(None)) {
                Some(maps) => {
                    let name = maps[0].file_stem().unwrap_or_default().to_string_lossy().into();
                    all.push(Entry { name, picture: picture.flatten(), maps });
                }
                None => incomplete.push(name),
            }
        }
        let mut notices = Vec::new();
        note(&mut notices, "pictures that some of the folders lack", incomplete);
        let mut names: Vec<String> = Vec::new();
        for (number, (name, _)) in (1..).zip(models) {
            names.push(if names.contains(name) { format!("{name}-{number}") } else { name.clone() });
        }
        Ok(Self { models: names, all, notices })
    }

    /// Drops the pictures that nobody looked at, and gives the fixations of the others.
    pub(super) fn viewings(
        &mut self,
        fixations: Fixations,
        sigma: Option<f64>,
    ) -> Result<(Vec<Viewing>, LeftOut), Error> {
        // A path as it was given tells apart pictures that have one stem.
        let numbered = || self.all.iter().enumerate();
        let paths: BTreeMap<&Path, usize> =
            numbered().filter_map(|(at, it)| Some((it.picture.as_deref()?, at))).collect();
        let keys: BTreeMap<String, usize> = numbered().map(|(at, entry)| (key(&entry.name), at)).collect();
        let mut points = vec![Vec::new(); self.all.len()];
        let mut unknown = Vec::new();
        for (name, own) in &fixations.on {
            match paths.get(Path::new(name)).or_else(|| keys.get(&key(name))) {
                Some(entry) => points[*entry].extend(own),
                None => unknown.push(name),
            }
        }

        let mut viewings = Vec::new();
        let mut outside = Vec::new();
        let mut unseen = Vec::new();
        for (entry, mut fixations) in std::mem::take(&mut self.all).into_iter().zip(points) {
            let size @ [width, height] = entry.size()?;
            let is_outside =
                |it: &mut Fixation| !(0.0..=width as f64).contains(&it.x) || !(0.0..=height as f64).contains(&it.y);
            let describe = |it: Fixation| format!("({}, {}) on {}, which is {width}×{height}", it.x, it.y, entry.name);
            outside.extend(fixations.extract_if(.., is_outside).map(describe));
            if fixations.is_empty() {
                unseen.push(entry.name);
                continue;
            }
            viewings.push(Viewing { size, fixations, sigma: sigma.unwrap_or(USUAL_SIGMA * width.max(height) as f64) });
            self.all.push(entry);
        }
        let scored: usize = viewings.iter().map(|viewing| viewing.fixations.len()).sum();
        let notices = &mut self.notices;
        notices.extend_from_slice(&fixations.notices);
        let left_out = LeftOut {
            pictures_without_fixations: note(notices, "pictures without fixations", unseen),
            pictures_without_maps: note(notices, "pictures that are only in the table", unknown),
            points_off_the_picture: note(notices, "points off the picture", outside),
            blinks: fixations.blinks,
        };
        if left_out.blinks > 0 {
            notices.push(format!("left out rows without a place, as in a blink: {}", left_out.blinks));
        }
        if left_out.points_off_the_picture > scored / 4 {
            notices.push(
                "so many points are off that the maps may not have their pictures' size; name the `pictures`".into(),
            );
        }
        if scored == 0 {
            let cause = format!("has no fixation on any of the pictures; {}", notices.join("; "));
            return Err(FileError::new(&fixations.path, cause).into());
        }
        Ok((viewings, left_out))
    }
}

impl Entry {
    /// The picture's. Without one, all its maps must agree.
    fn size(&self) -> Result<[usize; 2], FileError> {
        let size = size_of_file(self.picture.as_ref().unwrap_or(&self.maps[0]))?;
        for map in self.maps.iter().skip(1).filter(|_| self.picture.is_none()) {
            if size_of_file(map)? != size {
                let cause = format!("has another size than {}; name the `pictures`", self.maps[0].display());
                return Err(FileError::new(map, cause));
            }
        }
        Ok(size)
    }
}
