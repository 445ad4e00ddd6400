//! Errors, arrays and settings, where they cross from one language to the other.

use mindseye::{Error, Invalid};
use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// Any error of ours or of Python's, so that `?` works on both.
pub struct Failure(PyErr);

pub type Result<T> = std::result::Result<T, Failure>;

pub type Column<'py, T> = Bound<'py, numpy::PyArray1<T>>;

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
pub fn rows<'a, T: numpy::Element + bytemuck::Pod, R: bytemuck::Pod>(
    array: &'a numpy::PyReadonlyArrayDyn<'_, T>,
) -> Result<&'a [R]> {
    let values = array.as_slice().map_err(PyErr::from)?;
    Ok(bytemuck::try_cast_slice(values).map_err(|_| PyValueError::new_err("an array has the wrong shape"))?)
}

pub fn rows_mut<'a, T: numpy::Element + bytemuck::Pod, R: bytemuck::Pod>(
    array: &'a mut Option<numpy::PyReadwriteArrayDyn<'_, T>>,
) -> Result<&'a mut [R]> {
    let Some(array) = array else { return Ok(&mut []) };
    let values = array.as_slice_mut().map_err(PyErr::from)?;
    Ok(bytemuck::try_cast_slice_mut(values).map_err(|_| PyValueError::new_err("an array has the wrong shape"))?)
}

/// Reads settings that Python wrote as JSON, with errors that name the argument.
pub fn settings<T: serde::de::DeserializeOwned>(name: &str, json: &str) -> std::result::Result<T, Invalid> {
    mindseye_world::json::read(json, name)
}
