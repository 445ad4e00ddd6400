//! Pictures from arrays.

use crate::boundary::{Result, rows, settings};
use mindseye::perception;
use mindseye_world::snapshot;
use numpy::{PyReadonlyArrayDyn as Array, PyUntypedArrayMethods};
use pyo3::prelude::*;
use std::sync::Arc;

#[pyclass(frozen)]
pub struct Texture(pub Arc<perception::Texture>);

#[pymethods]
impl Texture {
    /// `faces` are shaped (faces, height, width, 4). There is one, unless it is a cube.
    #[new]
    fn new(py: Python<'_>, faces: Array<'_, u8>, is_cube: bool, wrap: &str, is_smooth: bool) -> Result<Self> {
        let wrap = settings("wrap", wrap)?;
        let [count, height, width, _] = faces.shape().try_into().unwrap_or_default();
        let [height, width] = [height, width].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
        let bytes: &[u8] = rows(&faces)?;
        let length = bytes.len() / count.max(1);
        let face = |index: usize| {
            perception::Texture::with_alpha(width, height, &bytes[index * length..][..length], [wrap; 2])
        };
        let texture = py.detach(|| match is_cube {
            true => perception::Texture::cube(&(0..count).map(face).collect::<std::result::Result<Vec<_>, _>>()?),
            false => face(0),
        })?;
        Ok(Self(Arc::new(texture.smooth(is_smooth))))
    }

    fn pickle(&self) -> Vec<u8> {
        snapshot::encode(&self.0)
    }

    #[staticmethod]
    fn unpickle(bytes: &[u8]) -> Result<Self> {
        Ok(Self(snapshot::decode(bytes)?))
    }
}
