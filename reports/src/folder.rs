//! An output folder whose files appear whole, or not at all.

use crate::error::Error;
use mindseye_types::Invalid;
use mindseye_world::FileError;
use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

const BUFFER_BYTES: usize = 1 << 16;

/// Files are written under temporary names, and take their own only at [`commit`](Self::commit).
/// If it is dropped before that, they are removed, and what the folder held before is untouched.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    /// The files' own names, not yet given.
    staged: Vec<PathBuf>,
    inputs: HashSet<PathBuf>,
}

/// A file of a [`Folder`] that is still being written.
pub(crate) struct OpenFile {
    pub writer: BufWriter<File>,
    /// The name that it will take, for errors.
    pub path: PathBuf,
}

impl OpenFile {
    pub fn write(&mut self, fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<(), Error> {
        fill(&mut self.writer).map_err(Error::writing(&self.path))
    }

    pub fn finish(mut self) -> Result<(), Error> {
        self.write(Write::flush)
    }
}

pub(crate) fn temporary(path: &Path) -> PathBuf {
    path.with_added_extension(format!("{}.partial", std::process::id()))
}

impl Folder {
    /// Makes the folder if need be. No file in it will replace one of `inputs`.
    pub fn create(path: impl AsRef<Path>, inputs: &[impl AsRef<Path>]) -> Result<Self, Error> {
        let path = path.as_ref();
        std::fs::create_dir_all(path).map_err(Error::writing(path))?;
        let inputs = inputs.iter().filter_map(|input| input.as_ref().canonicalize().ok()).collect();
        Ok(Self { path: path.into(), staged: Vec::new(), inputs })
    }

    /// The folder in which one file is to lie, and the file's name there.
    pub fn around<'a>(file: &'a Path, inputs: &[impl AsRef<Path>]) -> Result<(Self, &'a OsStr), Error> {
        let Some(name) = file.file_name().filter(|_| !file.is_dir()) else {
            return Err(FileError::new(file, "it is a folder, where a file's name is needed").into());
        };
        let folder = Self::create(file.parent().unwrap_or(Path::new("")), inputs)?;
        Ok((folder, name))
    }

    /// Starts a file that is written bit by bit.
    pub(crate) fn open(&mut self, name: impl AsRef<Path>) -> Result<OpenFile, Error> {
        let path = self.path.join(name);
        if path.canonicalize().is_ok_and(|existing| self.inputs.contains(&existing)) {
            let problem = format!("would overwrite the input {}; choose another place", path.display());
            return Err(Invalid::new("out", problem).into());
        }
        if let Some(parent) = path.parent() {
            std::fs::create_dir_all(parent).map_err(Error::writing(&path))?;
        }
        let file = File::create(temporary(&path)).map_err(Error::writing(&path))?;
        self.staged.push(path.clone());
        Ok(OpenFile { writer: BufWriter::with_capacity(BUFFER_BYTES, file), path })
    }

    /// Writes a whole file.
    pub fn write(
        &mut self,
        name: impl AsRef<Path>,
        fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), Error> {
        let mut file = self.open(name)?;
        file.write(fill)?;
        file.finish()
    }

    /// Writes a whole picture.
    pub fn write_png(&mut self, name: impl AsRef<Path>, picture: &image::RgbImage) -> Result<(), Error> {
        self.write(name, |file| picture.write_to(file, image::ImageFormat::Png).map_err(io::Error::other))
    }

    /// Gives all files their own names.
    pub fn commit(mut self) -> Result<(), Error> {
        while let Some(path) = self.staged.last() {
            std::fs::rename(temporary(path), path).map_err(Error::writing(path))?;
            self.staged.pop();
        }
        Ok(())
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        for path in &self.staged {
            _ = std::fs::remove_file(temporary(path));
        }
    }
}
