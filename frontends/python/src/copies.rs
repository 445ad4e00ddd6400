//! Many runs of a scenario, as environments step them.

use crate::boundary::{Column, Result, rows, settings};
use crate::device::Device;
use crate::eyes::{Arrays, Eyes};
use crate::scenarios::Scenario;
use crate::simulation::eye_of;
use mindseye::imagination::Action;
use mindseye::{Invalid, bindings};
use mindseye_scenario::Environment;
use mindseye_shaders::process::Bound;
use mindseye_types::check;
use numpy::{IntoPyArray, PyReadonlyArrayDyn as Array};
use pyo3::prelude::*;
use serde_json::{Map, Value, json};

#[pyclass]
pub struct Copies {
    copies: Bound<bindings::Copies>,
    eyes: Eyes,
    /// Those that the learner drives. They are the same in every copy.
    agents: Vec<u32>,
    /// All that Python needs to know of the scenario, as JSON.
    #[pyo3(get)]
    facts: String,
}

/// The scenario's `[environment]`, with the keys that the caller has given in their place.
fn environment(scenario: &mindseye::Scenario, keys: &str) -> Result<Environment> {
    let description = bindings::description(scenario);
    let mut all = json!(description.environment);
    for (key, value) in settings::<Map<String, Value>>("", keys)? {
        all[key] = value;
    }
    Ok(settings::<Environment>("", &all.to_string())?.checked(&description.kinds, &description.events)?)
}

#[pymethods]
impl Copies {
    #[new]
    fn new(py: Python<'_>, scenario: &Scenario, device: &Device, count: usize, keys: &str) -> Result<Self> {
        let description = bindings::description(&scenario.0);
        let environment = environment(&scenario.0, keys)?;
        let unnamed = || Invalid::new("kind", "is needed, since the scenario's `[environment]` names none");
        let name = environment.kind.as_ref().ok_or_else(unnamed)?;
        let index_of = |name: &str| description.kind_names.iter().position(|known| known == name);
        let kind = &description.kinds[index_of(name).expect("it has been checked")];
        let camera = kind.eyes.ok_or_else(|| Invalid::new("kind", format!("is `{name}`, which has no eyes")))?.camera;

        check::between("copies", count, 1, mindseye::Scenario::MOST_THINGS)?;
        let device = device.0.get()?;
        let copies = py.detach(|| bindings::Copies::new(&scenario.0, device, &vec![1; count]))?;
        let first = &copies.simulations()[0];
        let agents: Vec<u32> = first.agents().filter(|agent| agent.kind() == name).map(|agent| agent.id()).collect();
        check::that(!agents.is_empty(), "kind", format_args!("is `{name}`, of which none is there at the start"))?;
        let facts = json!({
            "name": scenario.0.name(),
            "environment": environment,
            "agents": agents,
            "controls": kind.controls(),
            "view_shape": [camera.height, camera.width],
            "sightings": description.sightings,
            "ticks": description.rate.ticks(description.seconds),
            "ticks_per_second": description.rate.ticks_per_second,
            "events": description.events,
            "kinds": description.kind_names,
            "kind_of_each": (1..).map_while(|id| first.kind_of(id)).map(index_of).collect::<Vec<_>>(),
        });
        Ok(Self { eyes: Eyes::like(first), copies: Bound::new(copies), agents, facts: facts.to_string() })
    }

    fn reset(&mut self, py: Python<'_>, copies: Vec<usize>, seeds: Vec<u64>) -> Result<()> {
        let all = self.copies.get_mut()?;
        py.detach(|| copies.iter().zip(seeds).try_for_each(|(copy, seed)| all.reset(*copy, seed)))?;
        self.eyes.reset(copies.into_iter().map(|copy| copy as u32).collect())
    }

    /// `actions` are shaped (these copies, agents, 3). Gives the copy, the number, the agent and the target of each event, and
    /// whether each agent of these copies is still in the world.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        copies: Vec<usize>,
        actions: Array<'_, f32>,
    ) -> Result<(Column<'py, u32>, Column<'py, bool>)> {
        let all = self.copies.get_mut()?;
        for (copy, actions) in copies.iter().zip(rows(&actions)?.chunks(self.agents.len())) {
            for (agent, controls) in self.agents.iter().zip(actions) {
                if all.simulations()[*copy].agent(*agent).is_some() {
                    all.drive(*copy, *agent, Some(Action::from_controls(*controls)?))?;
                }
            }
        }
        py.detach(|| all.tick(&copies))?;

        let mut events = Vec::new();
        let mut present = Vec::new();
        for copy in copies {
            let simulation = &all.simulations()[copy];
            for event in simulation.events() {
                let number = simulation.event_counts().position(|(name, _)| name == event.name).unwrap_or_default();
                events.extend([copy as u32, number as u32, event.agent, event.target.unwrap_or(0)]);
            }
            present.extend(self.agents.iter().map(|agent| simulation.agent(*agent).is_some()));
        }
        Ok((events.into_pyarray(py), present.into_pyarray(py)))
    }

    /// `viewers` has a copy's number and an agent's id for each view.
    fn look(&mut self, py: Python<'_>, viewers: Array<'_, u32>, out: Arrays<'_>) -> Result<()> {
        let all = self.copies.get()?;
        let eye = |[copy, agent]: &[u32; 2]| Ok(eye_of(&all.simulations()[*copy as usize], *agent)?.in_world(*copy));
        let views = rows(&viewers)?.iter().map(eye).collect::<Result<Vec<_>>>()?;
        self.eyes.look_through(py, all.world(), &views, &[], Some(all.time()), true, out)
    }
}
