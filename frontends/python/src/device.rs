//! Where the work runs.

use crate::boundary::Result;
use mindseye::{Backend, DeviceOptions, Invalid};
use mindseye_shaders::process::Bound;
use pyo3::prelude::*;

#[pyclass(frozen)]
pub struct Device(pub Bound<mindseye::Device>);

/// Python prints a logger's warnings unless told otherwise. One of `warnings` might be raised, with nobody here to pass it on.
fn log(notice: &str) {
    Python::attach(|py| {
        let logger = py.import("logging").and_then(|logging| logging.call_method1("getLogger", ("mindseye",)));
        if let Err(error) = logger.and_then(|logger| logger.call_method1("warning", (notice,))) {
            error.write_unraisable(py, None);
        }
    });
}

#[pymethods]
impl Device {
    #[new]
    #[pyo3(signature = (backend, threads, adapter, card = 0))]
    fn new(
        py: Python<'_>,
        backend: &str,
        threads: Option<usize>,
        adapter: Option<String>,
        card: usize,
    ) -> Result<Self> {
        let is_meant = |known: &Backend| known.to_string().eq_ignore_ascii_case(backend);
        let unknown = || Invalid::new("backend", format!("is `{backend}`; expected `auto`, `gpu` or `cpu`"));
        let mut options = DeviceOptions::default();
        options.backend = [Backend::Auto, Backend::Gpu, Backend::Cpu].into_iter().find(is_meant).ok_or_else(unknown)?;
        options.threads = threads;
        options.adapter = adapter;
        options.card = card;
        options.on_notice = Some(log);
        Ok(Self(Bound::new(py.detach(|| mindseye::Device::open(&options))?)))
    }
}
