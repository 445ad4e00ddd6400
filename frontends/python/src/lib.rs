//! `mindseye._native`. It takes arrays that are already contiguous and of the right type; the Python beside it sees to that.

mod eyes;
mod playouts;
mod scenarios;
mod world;

use mindseye::{Backend, DeviceOptions, Error, Invalid};
use mindseye_shaders::process::Bound;
use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// Any error of ours or of Python's, so that `?` works on both.
struct Failure(PyErr);

type Outcome<T> = Result<T, Failure>;

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(match error {
            _ if error.is_bad_input() => PyValueError::new_err(error.to_string()),
            Error::Write { .. } => PyOSError::new_err(error.to_string()),
            _ => PyRuntimeError::new_err(error.to_string()),
        })
    }
}

macro_rules! ours {
    ($($source:ty),*) => {
        $(impl From<$source> for Failure {
            fn from(error: $source) -> Self {
                Error::from(error).into()
            }
        })*
    };
}

ours!(Invalid, mindseye::perception::DeviceError, mindseye::perception::Error, mindseye::imagination::Error);

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

/// A flat array as rows.
fn rows<'a, T: numpy::Element + bytemuck::Pod, R: bytemuck::Pod>(
    array: &'a numpy::PyReadonlyArrayDyn<'_, T>,
) -> Outcome<&'a [R]> {
    let values = array.as_slice().map_err(PyErr::from)?;
    Ok(bytemuck::try_cast_slice(values).map_err(|_| PyValueError::new_err("an array has the wrong shape"))?)
}

fn rows_mut<'a, T: numpy::Element + bytemuck::Pod, R: bytemuck::Pod>(
    array: &'a mut Option<numpy::PyReadwriteArrayDyn<'_, T>>,
) -> Outcome<&'a mut [R]> {
    let Some(array) = array else { return Ok(&mut []) };
    let values = array.as_slice_mut().map_err(PyErr::from)?;
    Ok(bytemuck::try_cast_slice_mut(values).map_err(|_| PyValueError::new_err("an array has the wrong shape"))?)
}

/// Reads settings that Python wrote as JSON, with errors that name the argument.
fn settings<T: serde::de::DeserializeOwned>(name: &str, json: &str) -> Result<T, Invalid> {
    mindseye_world::json::read(json, name)
}

#[pyclass(frozen)]
struct Device(Bound<mindseye::Device>);

#[pymethods]
impl Device {
    #[new]
    fn new(py: Python<'_>, backend: &str, threads: Option<usize>, adapter: Option<String>) -> Outcome<Self> {
        let mut options = DeviceOptions::default();
        let known = [Backend::Auto, Backend::Gpu, Backend::Cpu]
            .into_iter()
            .find(|it| it.to_string().eq_ignore_ascii_case(backend));
        options.backend =
            known.ok_or_else(|| Invalid::new("backend", format!("is `{backend}`; expected `auto`, `gpu` or `cpu`")))?;
        (options.threads, options.adapter) = (threads, adapter);
        Ok(Self(Bound::new(py.detach(|| mindseye::Device::open(&options))?)))
    }
}

#[pyfunction]
fn demos() -> Vec<(&'static str, &'static str)> {
    mindseye_demos::sources().collect()
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        Device, demos, eyes::Eyes, eyes::saliency, playouts::Imagination, scenarios::Scenario, scenarios::Simulation,
        scenarios::Sweep, world::World,
    };
}
