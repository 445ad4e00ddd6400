//! Scenarios, running simulations, and sweeps.

use crate::boundary::{Result, settings};
use crate::device::Device;
use mindseye::sweep::{self, Measures, Run};
use mindseye::{Agent, Faculty, Invalid, Remembered};
use mindseye_shaders::process::Bound;
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::OnceLock;

type Column<'py, T> = pyo3::Bound<'py, PyArray1<T>>;

#[pyclass(frozen)]
pub struct Scenario(mindseye::Scenario);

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

#[pyclass]
pub struct Simulation(Bound<mindseye::Simulation>);

/// Python gets it as a dictionary.
#[derive(IntoPyObject)]
struct Event {
    tick: u64,
    time: f64,
    name: String,
    agent: u32,
    target: Option<u32>,
    position: [f32; 3],
}

#[pyclass(frozen, get_all)]
struct Clock {
    ticks: u64,
    ticks_per_second: f64,
    /// The scenario's own, in seconds.
    duration: f64,
}

impl Simulation {
    fn agent(&self, id: u32) -> Result<Agent<'_>> {
        let absent = || Invalid::new("agent", format!("is {id}, which is no agent that is in the world"));
        Ok(self.0.get()?.agent(id).ok_or_else(absent)?)
    }
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(py: Python<'_>, scenario: &Scenario, device: &Device, seed: u64) -> Result<Self> {
        let device = device.0.get()?;
        Ok(Self(Bound::new(py.detach(|| mindseye::Simulation::new(scenario.0.clone(), device, seed))?)))
    }

    #[staticmethod]
    fn resume(py: Python<'_>, path: PathBuf, device: &Device) -> Result<(Self, Vec<String>)> {
        let device = device.0.get()?;
        let simulation = py.detach(|| mindseye::Simulation::resume(path, device))?;
        let notices = simulation.notices().to_vec();
        Ok((Self(Bound::new(simulation)), notices))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        let simulation = self.0.get()?;
        Ok(py.detach(|| simulation.save(path))?)
    }

    fn step(&mut self, py: Python<'_>, ticks: u64, keeps_events: bool) -> Result<Vec<Event>> {
        let simulation = self.0.get_mut()?;
        let mut events = Vec::new();
        for _ in 0..ticks {
            py.detach(|| simulation.tick())?;
            if keeps_events {
                events.extend(simulation.events().map(|event| Event {
                    tick: simulation.ticks(),
                    time: simulation.time(),
                    name: event.name.into(),
                    agent: event.agent,
                    target: event.target,
                    position: event.position,
                }));
            }
            py.check_signals()?;
        }
        Ok(events)
    }

    fn clock(&self) -> Result<Clock> {
        let simulation = self.0.get()?;
        let scenario = simulation.scenario();
        Ok(Clock {
            ticks: simulation.ticks(),
            ticks_per_second: scenario.ticks_per_second(),
            duration: scenario.seconds(),
        })
    }

    fn summary(&self) -> Result<String> {
        Ok(serde_json::json!(self.0.get()?.summary()).to_string())
    }

    fn ids<'py>(&self, py: Python<'py>) -> Result<Column<'py, u32>> {
        Ok(self.0.get()?.agents().map(|agent| agent.id()).collect::<Vec<_>>().into_pyarray(py))
    }

    /// Four numbers for each agent: its position and its heading.
    fn poses<'py>(&self, py: Python<'py>) -> Result<Column<'py, f32>> {
        let poses = self.0.get()?.agents().flat_map(|agent| agent.position().into_iter().chain([agent.heading()]));
        Ok(poses.collect::<Vec<_>>().into_pyarray(py))
    }

    fn levels<'py>(&self, py: Python<'py>, name: &str) -> Result<Column<'py, f32>> {
        let levels = self.0.get()?.agents().map(|agent| agent.level(name).unwrap_or(f32::NAN));
        Ok(levels.collect::<Vec<_>>().into_pyarray(py))
    }

    fn kind_of(&self, id: u32) -> Result<String> {
        let unknown = || Invalid::new("entity", format!("is {id}, which is no entity's id"));
        Ok(self.0.get()?.kind_of(id).ok_or_else(unknown)?.into())
    }

    /// As JSON.
    fn mind(&self, id: u32) -> Result<String> {
        let agent = self.agent(id)?;
        let memory = |Remembered { id, kind, position, time, long_term, .. }: Remembered<'_>| {
            serde_json::json!({
                "id": id,
                "kind": kind,
                "position": position,
                "time": time,
                "long_term": long_term,
            })
        };
        let mind = serde_json::json!({
            "motive": agent.motive(),
            "target": agent.target(),
            "needs": agent.needs().collect::<Vec<_>>(),
            "feelings": agent.feelings().collect::<Vec<_>>(),
            "memories": agent.memories().map(memory).collect::<Vec<_>>(),
            "explanation": agent.explain().map(|explanation| explanation.to_string()).unwrap_or_default(),
        });
        Ok(mind.to_string())
    }

    fn tell(&mut self, agent: u32, entity: u32, position: [f32; 3]) -> Result<()> {
        Ok(self.0.get_mut()?.tell(agent, entity, position)?)
    }

    fn set_need(&mut self, agent: u32, need: &str, intensity: f32) -> Result<()> {
        Ok(self.0.get_mut()?.set_need(agent, need, intensity)?)
    }
}
