//! An output folder whose files appear whole, or not at all.

use crate::error::Error;
use mindseye_types::Invalid;
use mindseye_world::FileError;
use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{File, TryLockError};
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
    /// Files of an earlier command, which go once the new ones have their names.
    outdated: Vec<PathBuf>,
    /// A hidden file beside each name that was claimed. The system frees its lock even if the process is killed.
    locks: Vec<(PathBuf, File)>,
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
        Ok(Self { path: path.into(), staged: Vec::new(), inputs, outdated: Vec::new(), locks: Vec::new() })
    }

    /// The folder in which one file is to lie, and the file's name there.
    pub fn around<'a>(file: &'a Path, inputs: &[impl AsRef<Path>]) -> Result<(Self, &'a OsStr), Error> {
        let Some(name) = file.file_name().filter(|_| !file.is_dir()) else {
            return Err(FileError::new(file, "it is a folder, where a file's name is needed").into());
        };
        let folder = Self::create(file.parent().unwrap_or(Path::new("")), inputs)?;
        Ok((folder, name))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn has_staged(&self, name: &str) -> bool {
        self.staged.contains(&self.path.join(name))
    }

    fn is_input(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|existing| self.inputs.contains(&existing))
    }

    /// Refuses a name that a new file could not take.
    pub(crate) fn check(&self, name: impl AsRef<Path>) -> Result<PathBuf, Error> {
        let path = self.path.join(name);
        if self.is_input(&path) {
            let problem = format!("would overwrite the input {}; choose another place", path.display());
            return Err(Invalid::new("out", problem).into());
        }
        if path.is_dir() {
            return Err(Error::writing(&path)(io::ErrorKind::IsADirectory.into()));
        }
        Ok(path)
    }

    /// Makes sure, before any work, that these files can be written; and keeps other commands from writing them meanwhile.
    pub fn claim(mut self, names: &[impl AsRef<OsStr>]) -> Result<Self, Error> {
        for name in names.iter().map(AsRef::as_ref) {
            let path = self.check(name)?;
            let lock_path = path.with_file_name(format!(".{}.mindseye-lock", name.display()));
            let lock = File::create(&lock_path).map_err(Error::writing(&path))?;
            if let Err(TryLockError::WouldBlock) = lock.try_lock() {
                return Err(FileError::new(&path, "is already being written; choose another place").into());
            }
            self.locks.push((lock_path, lock));
        }
        Ok(self)
    }

    /// Has the commit remove a file that Mindseye wrote earlier, unless it is an input or is written anew.
    pub(crate) fn retire(&mut self, path: PathBuf) {
        if !self.is_input(&path) {
            self.outdated.push(path);
        }
    }

    /// Starts a file that is written bit by bit.
    pub(crate) fn open(&mut self, name: impl AsRef<Path>) -> Result<OpenFile, Error> {
        let path = self.check(name)?;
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
        let renewed: HashSet<PathBuf> = self.staged.iter().cloned().collect();
        while let Some(path) = self.staged.last() {
            std::fs::rename(temporary(path), path).map_err(Error::writing(path))?;
            self.staged.pop();
        }
        for path in self.outdated.iter().filter(|path| !renewed.contains(*path) && path.is_file()) {
            std::fs::remove_file(path).map_err(Error::writing(path))?;
        }
        Ok(())
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        for path in &self.staged {
            _ = std::fs::remove_file(temporary(path));
        }
        for (path, _) in &self.locks {
            _ = std::fs::remove_file(path);
        }
    }
}
