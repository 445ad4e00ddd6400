//! One simulation, from its loading to the next.

use crate::snapshot::{AgentSnapshot, Pace, RunInfo, Snapshot};
use crate::source::Source;
use glam::Vec3;
use mindseye::perception::Perception;
use mindseye::{Agent, Device, Error, Faculty, Scenario, Simulation};
use mindseye_reports::Viewpoint;
use std::sync::Arc;
use std::time::Duration;

/// The weight of the newest tick in the times per stage.
const SMOOTHING: f32 = 0.1;

pub struct Session {
    simulation: Simulation,
    run: Arc<RunInfo>,
    selected: Option<u32>,
    stages: Vec<StageTimer>,
}

struct StageTimer {
    name: String,
    total: Duration,
    /// Per tick, of late.
    milliseconds: f32,
}

impl Session {
    pub fn load(source: &Source, without: &[Faculty], device: &Device) -> Result<Self, Error> {
        let settings: Vec<(&str, &str)> = source.settings.iter().map(|(name, value)| (&name[..], &value[..])).collect();
        let scenario = Scenario::find(&source.path, mindseye_demos::sources(), &settings)?.without(without)?;
        let simulation = Simulation::new(scenario, device, source.seed)?;
        let scenario = simulation.scenario();
        let run = RunInfo {
            name: scenario.lacking().fold(scenario.name().into(), |name, faculty| format!("{name}, without {faculty}")),
            description: scenario.description().into(),
            parameters: scenario.parameters().into(),
            tick_seconds: (1.0 / scenario.ticks_per_second()) as f32,
            overview: Viewpoint::over(simulation.bounds()),
        };
        let selected = first_to_select(&simulation, run.overview.centre);
        let timer = |(name, _): (&str, _)| StageTimer { name: name.into(), total: Duration::ZERO, milliseconds: 0.0 };
        let stages = simulation.stage_times().map(timer).collect();
        Ok(Self { simulation, run: run.into(), selected, stages })
    }

    pub fn tick_seconds(&self) -> f32 {
        self.run.tick_seconds
    }

    pub fn select(&mut self, agent: u32) {
        self.selected = Some(agent);
    }

    pub fn tick(&mut self) -> Result<(), Error> {
        self.simulation.tick()?;
        // The first few ticks get their plain mean.
        let weight = SMOOTHING.max(1.0 / self.simulation.ticks() as f32);
        for (stage, (_, total)) in self.stages.iter_mut().zip(self.simulation.stage_times()) {
            let milliseconds = 1e3 * (total - stage.total).as_secs_f32();
            stage.milliseconds += weight * (milliseconds - stage.milliseconds);
            stage.total = total;
        }
        Ok(())
    }

    pub fn snapshot(&self, pace: Option<Pace>, perception: &mut Perception) -> Result<Snapshot, Error> {
        let simulation = &self.simulation;
        let selected = match self.selected.and_then(|id| simulation.agent(id)) {
            Some(agent) => Some(AgentSnapshot::of(simulation, agent, perception)?),
            None => None,
        };
        Ok(Snapshot {
            run: self.run.clone(),
            world: simulation.world().clone(),
            time: simulation.time(),
            pace,
            agents: simulation.agents().map(|agent| agent.id()).collect(),
            events: simulation.event_counts().map(|(name, count)| (name.into(), count)).collect(),
            stages: self.stages.iter().map(|stage| (stage.name.clone(), stage.milliseconds)).collect(),
            selected,
        })
    }
}

/// An agent that has needs if any has, and is near the middle.
fn first_to_select(simulation: &Simulation, middle: Vec3) -> Option<u32> {
    let rank = |agent: &Agent<'_>| {
        let lacks_needs = agent.needs().next().is_none();
        let metres = Vec3::from(agent.position()).distance(middle) as u32;
        (lacks_needs, metres)
    };
    simulation.agents().min_by_key(rank).map(|agent| agent.id())
}
