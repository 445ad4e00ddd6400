//! The buffers, materials and textures that a mesh file names.

use crate::error::FileError;
use std::path::Path;

/// Reads a file that a mesh file names. A device or a pipe under that name would never end.
pub fn read_side_file(path: &Path) -> Result<Vec<u8>, FileError> {
    if path.exists() && !path.is_file() {
        return Err(FileError::new(path, "is not a file"));
    }
    std::fs::read(path).map_err(|error| FileError::new(path, error))
}

/// Decodes a texture's PNG or JPEG, whatever its name claims.
pub fn decode(bytes: &[u8]) -> Result<image::RgbaImage, String> {
    crate::picture::decode(bytes).map(|(picture, _)| picture.into_rgba8()).map_err(|error| error.to_string())
}
