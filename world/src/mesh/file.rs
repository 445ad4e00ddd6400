//! Mesh files of either format.

use super::part::MeshPart;
use super::{Mesh, gltf, obj};
use crate::error::FileError;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// What a mesh file holds.
pub struct MeshFile {
    path: PathBuf,
    /// They have not been validated.
    pub parts: Vec<MeshPart>,
    /// What is left out.
    notes: BTreeSet<String>,
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl MeshFile {
    /// Reads it, with the files that it names.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let mut notes = BTreeSet::new();
        let parts = match extension(path).as_str() {
            "gltf" | "glb" => gltf::read(path, &mut notes)?,
            "obj" => obj::read(path, &mut notes)?,
            _ => return Err(FileError::new(path, "a mesh file must end in .gltf, .glb or .obj")),
        };
        Ok(Self { path: path.into(), parts, notes })
    }

    /// Makes its parts ready for rays.
    pub fn build(self) -> Result<Mesh, FileError> {
        let with_notes = |error| {
            let notes: String = self.notes.iter().map(|note| format!("; {note}")).collect();
            FileError::new(&self.path, format_args!("{error}{notes}"))
        };
        let mesh = Mesh::new(&self.parts).map_err(with_notes)?;
        let notes = self.notes.iter().map(|note| format!("{}: {note}", self.path.display())).collect();
        Ok(Mesh { notes, ..mesh })
    }
}

/// The further files that a mesh file names and that exist, relative to its folder. Any other file has none.
pub fn side_files(path: &Path) -> Vec<PathBuf> {
    let mut names = match extension(path).as_str() {
        "gltf" | "glb" => gltf::side_files(path),
        "obj" => obj::side_files(path),
        _ => Vec::new(),
    };
    names.retain(|name| path.with_file_name(name).is_file());
    names
}
