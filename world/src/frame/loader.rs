//! Reading the meshes and pictures that a frame file or a scenario names, each once.

use crate::error::FileError;
use crate::mesh::Mesh;
use crate::texture::{Texture, Wrap};
use crate::world::World;
use mindseye_types::{Invalid, MeshId};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The pictures of one texture, and how they are sampled.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct TextureFiles {
    pub names: Vec<PathBuf>,
    pub is_cube: bool,
    pub wrap: Wrap,
    pub is_smooth: bool,
}

/// Reads files for one world.
pub struct Loader<'a> {
    locate: &'a dyn Fn(&Path) -> PathBuf,
    pub(super) meshes: FxHashMap<PathBuf, MeshId>,
    textures: FxHashMap<TextureFiles, Arc<Texture>>,
}

pub(super) fn unusable(field: &str, error: &FileError) -> Invalid {
    Invalid::new(field, format!("cannot be used: {error}"))
}

impl<'a> Loader<'a> {
    /// `locate` says where the file of a name is.
    pub fn new(locate: &'a dyn Fn(&Path) -> PathBuf) -> Self {
        Self { locate, meshes: FxHashMap::default(), textures: FxHashMap::default() }
    }

    /// Where the file of a name is.
    pub fn locate(&self, name: &Path) -> PathBuf {
        (self.locate)(name)
    }

    pub(super) fn mesh(&mut self, name: &Path, world: &mut World) -> Result<MeshId, Invalid> {
        if !self.meshes.contains_key(name) {
            let mesh = Mesh::load(self.locate(name)).map_err(|error| unusable("file", &error))?;
            self.meshes.insert(name.into(), world.add_mesh(mesh));
        }
        Ok(self.meshes[name])
    }

    /// `field` is the key that names the pictures.
    pub(super) fn texture(&mut self, field: &str, files: TextureFiles) -> Result<Arc<Texture>, Invalid> {
        if let Some(known) = self.textures.get(&files) {
            return Ok(known.clone());
        }
        let load =
            |name: &PathBuf| Texture::load(self.locate(name), [files.wrap; 2]).map_err(|it| unusable(field, &it));
        let mut faces = files.names.iter().map(load).collect::<Result<Vec<_>, _>>()?;
        let texture = if files.is_cube { Texture::cube(&faces)? } else { faces.remove(0) };
        let texture = Arc::new(texture.smooth(files.is_smooth));
        self.textures.insert(files, texture.clone());
        Ok(texture)
    }
}
