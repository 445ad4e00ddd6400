//! The saliency of ready pictures, and scores against human gaze.

use crate::boundary::{Result, rows, settings};
use crate::device::Device;
use crate::eyes::views_at_a_time;
use mindseye::perception::{self, Model, Picture};
use mindseye_reports::scores::{self, Fixations};
use mindseye_shaders::process::Bound;
use numpy::{PyReadonlyArrayDyn as Array, PyReadwriteArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use std::path::PathBuf;

#[pyclass]
pub struct Saliency {
    saliency: Bound<perception::Saliency>,
    model: Model,
}

#[pymethods]
impl Saliency {
    #[new]
    fn new(device: &Device, model: &str, cells: u32) -> Result<Self> {
        let saliency = perception::Saliency::new(device.0.get()?).cells(cells);
        Ok(Self { saliency: Bound::new(saliency), model: settings("model", model)? })
    }

    /// `images` are shaped (pictures, height, width, 3).
    fn analyse(
        &mut self,
        py: Python<'_>,
        images: Array<'_, u8>,
        sequence: bool,
        mut out: PyReadwriteArrayDyn<'_, f32>,
    ) -> Result<()> {
        let [height, width] =
            [1, 2].map(|axis| images.shape().get(axis).map_or(0, |side| u32::try_from(*side).unwrap_or(u32::MAX)));
        Picture::check_size(width, height).map_err(|error| error.within("images"))?;
        let pixels = width as usize * height as usize;
        let mut pictures = Vec::new();
        let mut previous = None;
        for rgb in rows(&images)?.chunks(3 * pixels) {
            let still = Picture::new(width, height, rgb)?;
            pictures.push(match previous {
                Some(previous) if sequence => still.after(previous)?,
                _ => still,
            });
            previous = Some(still);
        }

        let saliency = self.saliency.get_mut()?;
        let count = views_at_a_time(pixels);
        let maps = out.as_slice_mut().map_err(PyErr::from)?.chunks_mut(count * pixels);
        for (pictures, maps) in pictures.chunks(count).zip(maps) {
            py.detach(|| saliency.analyse_into(pictures, self.model, maps))?;
            py.check_signals()?;
        }
        Ok(())
    }
}

/// Gives what `mindseye score --json` prints, and its notes. `models` are names and folders.
#[pyfunction]
pub fn score(
    py: Python<'_>,
    device: &Device,
    models: Vec<(String, PathBuf)>,
    fixations: PathBuf,
    pictures: Option<PathBuf>,
    sigma: Option<f64>,
    out: Option<PathBuf>,
) -> Result<(String, Vec<String>)> {
    let device = device.0.get()?;
    let scores = py.detach(|| {
        let entries = scores::Entries::in_folders(&models, pictures.as_deref())?;
        scores::score(device, entries, Fixations::load(fixations)?, sigma, out.as_deref())
    });
    let scores = scores.map_err(mindseye::Error::from)?;
    Ok((scores.to_json().to_string(), scores.notices))
}
