//! Scenarios, running simulations, and sweeps.

use crate::{Device, Outcome, settings};
use mindseye::sweep::{self, Measures, Run};
use mindseye::{Agent, Invalid};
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
    #[new]
    fn new(py: Python<'_>, path: PathBuf, parameters: Vec<(String, String)>) -> Outcome<Self> {
        let parameters: Vec<(&str, &str)> = parameters.iter().map(|(name, value)| (&name[..], &value[..])).collect();
        Ok(Self(py.detach(|| mindseye::Scenario::find(path, mindseye_demos::sources(), &parameters))?))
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
    ) -> Outcome<(Measures, Option<String>)> {
        let (run, device, signal) = (settings("run", run)?, device.0.get()?, OnceLock::new());
        let stop = || Python::attach(|py| py.check_signals()).map_err(|error| signal.set(error)).is_err();
        let result = py.detach(|| sweep::measure(&self.0, &run, seconds, device, stop));
        signal.into_inner().map_or(Ok(()), Err)?;
        Ok(result.map_or_else(
            |error| (Vec::new(), Some(error.to_string())),
            |measures| (measures.unwrap_or_default(), None),
        ))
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
    ) -> Outcome<Self> {
        Ok(Self(Some(sweep::Sweep::open(folder, &scenario.0, varied, seeds.0..seeds.1, seconds)?)))
    }

    fn pending(&self) -> Vec<String> {
        self.0.iter().flat_map(sweep::Sweep::pending).map(|run| serde_json::json!(run).to_string()).collect()
    }

    fn record(&mut self, run: &str, measures: Measures, error: Option<String>) -> Outcome<()> {
        let run: Run = settings("run", run)?;
        Ok(self.0.as_mut().map_or(Ok(()), |sweep| sweep.record(run, error.map_or(Ok(measures), Err)))?)
    }

    /// Writes the tables and the plot, and lets go of the folder.
    fn close(&mut self) -> Outcome<()> {
        Ok(self.0.take().map_or(Ok(()), |sweep| sweep.write().map(drop))?)
    }
}

#[pyclass]
pub struct Simulation(Bound<mindseye::Simulation>);

/// The tick, the time, the name, the agent, the target and the place.
type Event = (u64, f64, String, u32, Option<u32>, [f32; 3]);

impl Simulation {
    fn agent(&self, id: u32) -> Outcome<Agent<'_>> {
        Ok(self
            .0
            .get()?
            .agent(id)
            .ok_or_else(|| Invalid::new("agent", format!("is {id}, which is no agent that is in the world")))?)
    }
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(py: Python<'_>, scenario: &Scenario, device: &Device, seed: u64) -> Outcome<Self> {
        let device = device.0.get()?;
        Ok(Self(Bound::new(py.detach(|| mindseye::Simulation::new(scenario.0.clone(), device, seed))?)))
    }

    #[staticmethod]
    fn resume(py: Python<'_>, path: PathBuf, device: &Device) -> Outcome<(Self, Vec<String>)> {
        let device = device.0.get()?;
        let simulation = py.detach(|| mindseye::Simulation::resume(path, device))?;
        let notices = simulation.notices().to_vec();
        Ok((Self(Bound::new(simulation)), notices))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Outcome<()> {
        let simulation = self.0.get()?;
        Ok(py.detach(|| simulation.save(path))?)
    }

    fn step(&mut self, py: Python<'_>, ticks: u64, keeps_events: bool) -> Outcome<Vec<Event>> {
        let (simulation, mut events) = (self.0.get_mut()?, Vec::new());
        for _ in 0..ticks {
            py.detach(|| simulation.tick())?;
            let (tick, time, own) =
                (simulation.ticks(), simulation.time(), simulation.events().filter(|_| keeps_events));
            events.extend(own.map(|it| (tick, time, it.name.into(), it.agent, it.target, it.position)));
            py.check_signals()?;
        }
        Ok(events)
    }

    /// The ticks so far, the ticks in a second, and the scenario's duration.
    fn clock(&self) -> Outcome<(u64, f64, f64)> {
        let simulation = self.0.get()?;
        Ok((simulation.ticks(), simulation.scenario().ticks_per_second(), simulation.scenario().seconds()))
    }

    fn summary(&self) -> Outcome<String> {
        Ok(serde_json::json!(self.0.get()?.summary()).to_string())
    }

    fn ids<'py>(&self, py: Python<'py>) -> Outcome<Column<'py, u32>> {
        Ok(self.0.get()?.agents().map(|agent| agent.id()).collect::<Vec<_>>().into_pyarray(py))
    }

    /// Four numbers for each agent: its position and its heading.
    fn poses<'py>(&self, py: Python<'py>) -> Outcome<Column<'py, f32>> {
        let poses = self.0.get()?.agents().flat_map(|agent| agent.position().into_iter().chain([agent.heading()]));
        Ok(poses.collect::<Vec<_>>().into_pyarray(py))
    }

    fn levels<'py>(&self, py: Python<'py>, name: &str) -> Outcome<Column<'py, f32>> {
        Ok(self
            .0
            .get()?
            .agents()
            .map(|agent| agent.level(name).unwrap_or(f32::NAN))
            .collect::<Vec<_>>()
            .into_pyarray(py))
    }

    fn kind_of(&self, id: u32) -> Outcome<String> {
        Ok(self
            .0
            .get()?
            .kind_of(id)
            .ok_or_else(|| Invalid::new("entity", format!("is {id}, which is no entity's id")))?
            .into())
    }

    /// As JSON.
    fn mind(&self, id: u32) -> Outcome<String> {
        let agent = self.agent(id)?;
        let memory = |it: mindseye::Remembered<'_>| serde_json::json!({"id": it.id, "kind": it.kind, "position": it.position, "time": it.time, "long_term": it.long_term});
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

    fn tell(&mut self, agent: u32, entity: u32, position: [f32; 3]) -> Outcome<()> {
        Ok(self.0.get_mut()?.tell(agent, entity, position)?)
    }

    fn set_need(&mut self, agent: u32, need: &str, intensity: f32) -> Outcome<()> {
        Ok(self.0.get_mut()?.set_need(agent, need, intensity)?)
    }
}
