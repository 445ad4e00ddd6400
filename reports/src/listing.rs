//! Which pictures the user means, and what their results are called.

use mindseye_world::FileError;
use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

const EXTENSIONS: [&str; 3] = ["png", "jpg", "jpeg"];

/// The files that a list of files and folders stands for.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// A folder's pictures are sorted by name, with numbers in their order.
    pub pictures: Vec<PathBuf>,
    /// The folders' other entries.
    pub passed_over: Vec<PathBuf>,
}

impl Listing {
    /// Replaces each folder by its pictures.
    pub fn of(inputs: &[PathBuf]) -> Result<Self, FileError> {
        let mut listing = Self::default();
        for input in inputs {
            if !input.is_dir() {
                listing.pictures.push(input.clone());
                continue;
            }
            let entries = sorted_entries(input).map_err(|error| FileError::new(input, error))?;
            let (pictures, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(|path| is_picture(path));
            if pictures.is_empty() {
                return Err(FileError::new(input, "has no PNG or JPEG files"));
            }
            listing.pictures.extend(pictures);
            listing.passed_over.extend(others);
        }
        Ok(listing)
    }
}

pub fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut entries = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_cached_key(|path| (natural_key(&name_of(path)), path.clone()));
    Ok(entries)
}

pub fn is_hidden(path: &Path) -> bool {
    name_of(path).starts_with('.')
}

pub fn is_picture(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    path.is_file() && !is_hidden(path) && EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// Pads each run of digits, so that `frame2` comes before `frame10`.
fn natural_key(name: &str) -> String {
    let letters: Vec<char> = name.to_lowercase().chars().collect();
    let pad = |run: &[char]| {
        let text = String::from_iter(run);
        if run[0].is_ascii_digit() { format!("{text:0>20}") } else { text }
    };
    letters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(pad).collect()
}

/// Each picture's stem. One that an earlier picture has, in any letter case, gets a number, and a notice.
pub fn unique_stems(pictures: &[PathBuf], notices: &mut Vec<String>) -> Vec<String> {
    let mut stems: Vec<String> =
        pictures.iter().map(|path| path.file_stem().unwrap_or_default().to_string_lossy().into()).collect();
    let mut reserved: HashSet<String> = stems.iter().map(|stem| stem.to_lowercase()).collect();
    let mut seen = HashSet::new();
    for (stem, path) in stems.iter_mut().zip(pictures) {
        if seen.insert(stem.to_lowercase()) {
            continue;
        }
        let mut numbered = (2..).map(|number| format!("{stem}-{number}"));
        *stem = numbered.find(|stem| reserved.insert(stem.to_lowercase())).expect("the numbers do not run out");
        let path = path.display();
        notices.push(format!("{path} has the stem of an earlier picture, so its results are called {stem}"));
    }
    stems
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_stem_takes_a_number_that_no_picture_has() {
        let pictures = ["a/x.png", "b/X.jpg", "c/x.png", "x-2.png"].map(PathBuf::from);
        let mut notices = Vec::new();
        assert_eq!(unique_stems(&pictures, &mut notices), ["x", "X-3", "x-4", "x-2"]);
        assert_eq!(notices.len(), 2);
    }
}
