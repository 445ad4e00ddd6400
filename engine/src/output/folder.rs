//! An output folder whose files appear whole, or not at all.

use crate::{Error, Invalid};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// Files are written under temporary names, and take their own only at [`commit`](Self::commit).
/// If it is dropped before that, they are removed, and what the folder held before is untouched.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    /// The files' own names, not yet given.
    staged: Vec<PathBuf>,
    inputs: std::collections::HashSet<PathBuf>,
}

fn temporary(path: &Path) -> PathBuf {
    path.with_added_extension(format!("{}.partial", std::process::id()))
}

pub(crate) fn failed(path: &Path) -> impl Fn(io::Error) -> Error + use<> {
    let path = path.to_owned();
    move |cause| Error::Write { path: path.clone(), cause }
}

impl Folder {
    /// Makes the folder if need be. No file in it will replace one of `inputs`.
    pub fn create(path: impl AsRef<Path>, inputs: &[impl AsRef<Path>]) -> Result<Self, Error> {
        let path = path.as_ref();
        std::fs::create_dir_all(path).map_err(failed(path))?;
        let inputs = inputs.iter().filter_map(|input| input.as_ref().canonicalize().ok()).collect();
        Ok(Self { path: path.into(), staged: Vec::new(), inputs })
    }

    /// The folder in which one file is to lie, and the file's name there.
    pub(crate) fn around<'a>(
        file: &'a Path,
        inputs: &[impl AsRef<Path>],
    ) -> Result<(Self, &'a std::ffi::OsStr), Error> {
        let name = file.file_name().filter(|_| !file.is_dir());
        let name = name.ok_or_else(|| crate::FileError::new(file, "it is a folder, where a file's name is needed"))?;
        Ok((Self::create(file.parent().unwrap_or(Path::new("")), inputs)?, name))
    }

    /// Starts a file, and gives it with its own path, for errors.
    pub(crate) fn start(&mut self, name: impl AsRef<Path>) -> Result<(BufWriter<File>, PathBuf), Error> {
        let path = self.path.join(name);
        if path.canonicalize().is_ok_and(|existing| self.inputs.contains(&existing)) {
            return Err(Invalid::new(
                "out",
                format!("would overwrite the input {}; choose another place", path.display()),
            )
            .into());
        }
        path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(failed(&path))?;
        let file = File::create(temporary(&path)).map_err(failed(&path))?;
        self.staged.push(path.clone());
        Ok((BufWriter::with_capacity(1 << 16, file), path))
    }

    /// Writes a whole file.
    #[doc(hidden)]
    pub fn write(
        &mut self,
        name: impl AsRef<Path>,
        fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), Error> {
        let (mut file, path) = self.start(name)?;
        fill(&mut file).and_then(|()| file.flush()).map_err(failed(&path))
    }

    pub(crate) fn write_png(&mut self, name: impl AsRef<Path>, picture: &image::RgbImage) -> Result<(), Error> {
        self.write(name, |file| picture.write_to(file, image::ImageFormat::Png).map_err(io::Error::other))
    }

    /// Gives all files their own names.
    pub fn commit(mut self) -> Result<(), Error> {
        while let Some(path) = self.staged.last() {
            std::fs::rename(temporary(path), path).map_err(failed(path))?;
            self.staged.pop();
        }
        Ok(())
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        self.staged.iter().for_each(|path| _ = std::fs::remove_file(temporary(path)));
    }
}
