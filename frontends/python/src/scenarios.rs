//! Scenarios and sweeps.

use crate::boundary::{Result, settings};
use crate::device::Device;
use mindseye::sweep::{self, Measures, Run};
use mindseye::{Faculty, Invalid};
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::OnceLock;

#[pyclass(frozen)]
pub struct Scenario(pub mindseye::Scenario);

#[pymethods]
impl Scenario {
    /// An `earlier_demo`, as a name and TOML, wins over today's of that name.
    #[new]
    fn new(
        py: Python<'_>,
        path: PathBuf,
        parameters: Vec<(String, String)>,
        without: Vec<String>,
        earlier_demo: Option<(String, String)>,
    ) -> Result<Self> {
        let parameters: Vec<(&str, &str)> = parameters.iter().map(|(name, value)| (&name[..], &value[..])).collect();
        let without: Vec<Faculty> =
            without.iter().map(|name| name.parse()).collect::<std::result::Result<_, Invalid>>()?;
        let mut demos: Vec<(&str, &str)> = earlier_demo.iter().map(|(name, toml)| (&name[..], &toml[..])).collect();
        for demo in mindseye_demos::sources() {
            demos.push(demo);
        }
        Ok(Self(py.detach(|| mindseye::Scenario::find(path, demos, &parameters)?.without(&without))?))
    }

    fn notices(&self) -> Vec<String> {
        self.0.notices().to_vec()
    }

    fn files(&self) -> Vec<PathBuf> {
        self.0.files().map(Into::into).collect()
    }

    /// Gives a run's measures, or else why it failed. `run` is JSON from [`Sweep::pending`].
    fn measure(
        &self,
        py: Python<'_>,
        run: &str,
        seconds: Option<f64>,
        device: &Device,
    ) -> Result<(Measures, Option<String>)> {
        let run = settings("run", run)?;
        let device = device.0.get()?;
        let signal = OnceLock::new();
        let stop = || Python::attach(|py| py.check_signals()).map_err(|error| signal.set(error)).is_err();
        let result = py.detach(|| sweep::measure(&self.0, &run, seconds, device, stop));
        if let Some(signal) = signal.into_inner() {
            return Err(signal.into());
        }
        Ok(match result {
            Ok(measures) => (measures.unwrap_or_default(), None),
            Err(error) => (Vec::new(), Some(error.to_string())),
        })
    }
}

#[pyclass]
pub struct Sweep(Option<sweep::Sweep>);

#[pymethods]
impl Sweep {
    #[new]
    fn new(
        folder: PathBuf,
        scenario: &Scenario,
        varied: Vec<(String, Vec<String>)>,
        seeds: (u64, u64),
        seconds: Option<f64>,
    ) -> Result<Self> {
        Ok(Self(Some(sweep::Sweep::open(folder, &scenario.0, varied, seeds.0..seeds.1, seconds)?)))
    }

    /// The name and TOML of the earlier release's demo with which a folder's sweep began, if it did.
    #[staticmethod]
    fn earlier_demo(folder: PathBuf) -> Option<(&'static str, &'static str)> {
        mindseye_demos::earlier_sources().find(|(_, toml)| sweep::began_with(&folder, toml))
    }

    fn pending(&self) -> Vec<String> {
        self.0.iter().flat_map(sweep::Sweep::pending).map(|run| serde_json::json!(run).to_string()).collect()
    }

    fn record(&mut self, run: &str, measures: Measures, error: Option<String>) -> Result<()> {
        let run: Run = settings("run", run)?;
        if let Some(sweep) = &mut self.0 {
            sweep.record(run, error.map_or(Ok(measures), Err))?;
        }
        Ok(())
    }

    /// Writes the tables and the plot, and lets go of the folder.
    fn close(&mut self) -> Result<()> {
        if let Some(sweep) = self.0.take() {
            sweep.write()?;
        }
        Ok(())
    }
}
