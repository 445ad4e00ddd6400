//! A running simulation.

use crate::boundary::{Column, Result, rows};
use crate::device::Device;
use crate::eyes::{Arrays, Eyes};
use crate::scenarios::Scenario;
use mindseye::imagination::Action;
use mindseye::perception::Eye;
use mindseye::{Agent, Invalid, Remembered, bindings};
use mindseye_shaders::process::Bound;
use mindseye_types::check;
use numpy::{IntoPyArray, PyReadonlyArrayDyn as Array};
use pyo3::prelude::*;
use std::path::PathBuf;

/// An agent's eye as it stands.
pub fn eye_of(simulation: &mindseye::Simulation, agent: u32) -> Result<Eye> {
    let blind = || Invalid::new("agents", format!("has {agent}, which is no agent with eyes that is in the world"));
    Ok(simulation.agent(agent).and_then(|agent| agent.eye()).ok_or_else(blind)?)
}

#[pyclass]
pub struct Simulation(pub Bound<mindseye::Simulation>);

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

    fn pickle(&self, py: Python<'_>) -> Result<Vec<u8>> {
        let simulation = self.0.get()?;
        Ok(py.detach(|| bindings::pickle(simulation)))
    }

    #[staticmethod]
    fn unpickle(py: Python<'_>, bytes: &[u8], device: &Device) -> Result<Self> {
        let device = device.0.get()?;
        Ok(Self(Bound::new(py.detach(|| bindings::unpickle(bytes, device))?)))
    }

    fn fork(&self, py: Python<'_>) -> Result<Self> {
        let simulation = self.0.get()?;
        Ok(Self(Bound::new(py.detach(|| simulation.fork())?)))
    }

    fn reset(&mut self, py: Python<'_>, seed: Option<u64>) -> Result<()> {
        let simulation = self.0.get_mut()?;
        Ok(py.detach(|| simulation.reset(seed.unwrap_or(simulation.seed())))?)
    }

    /// Drives all of the agents, or none. Without `actions` they go back to their minds.
    fn drive(&mut self, agents: Vec<u32>, actions: Option<Array<'_, f32>>) -> Result<()> {
        let simulation = self.0.get_mut()?;
        agents.iter().try_for_each(|agent| bindings::check_drivable(simulation, *agent))?;
        let controls = actions.as_ref().map(rows).transpose()?;
        for (index, agent) in agents.into_iter().enumerate() {
            simulation.drive(agent, controls.map(|controls| Action::from_controls(controls[index])).transpose()?)?;
        }
        Ok(())
    }

    /// Eyes that ask for what the scenario's do.
    fn eyes(&self) -> Result<Eyes> {
        Ok(Eyes::like(self.0.get()?))
    }

    /// The height and the width that these agents' views share.
    fn view_shape(&self, agents: Vec<u32>) -> Result<(u32, u32)> {
        let cameras =
            agents.iter().map(|agent| Ok(eye_of(self.0.get()?, *agent)?.camera)).collect::<Result<Vec<_>>>()?;
        let problem = "have different cameras; look through one kind's at a time";
        check::that(cameras.iter().all(|camera| *camera == cameras[0]), "agents", problem)?;
        Ok(cameras.first().map_or((0, 0), |camera| (camera.height, camera.width)))
    }

    fn look(
        &self,
        py: Python<'_>,
        eyes: &mut Eyes,
        agents: Vec<u32>,
        in_eye_frame: bool,
        out: Arrays<'_>,
    ) -> Result<()> {
        let simulation = self.0.get()?;
        let views = agents.iter().map(|agent| eye_of(simulation, *agent)).collect::<Result<Vec<_>>>()?;
        eyes.look_through(py, simulation.world(), &views, &[], Some(simulation.time()), in_eye_frame, out)
    }

    fn ids_of<'py>(&self, py: Python<'py>, kind: &str) -> Result<Column<'py, u32>> {
        let simulation = self.0.get()?;
        let names = &bindings::description(simulation.scenario()).kind_names;
        let problem = format!("is `{kind}`; {}", check::suggestion(kind, names.iter().map(String::as_str)));
        check::that(names.iter().any(|name| check::same(name, kind)), "kind", problem)?;
        let agents = simulation.agents().filter(|agent| check::same(agent.kind(), kind));
        Ok(agents.map(|agent| agent.id()).collect::<Vec<_>>().into_pyarray(py))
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
