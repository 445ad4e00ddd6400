//! One simulation, from its loading to the next.

use crate::coloring::{Coloring, Colorist};
use crate::noticing::Noticing;
use crate::snapshot::{AgentSnapshot, Chosen, LatestEvent, Marked, RunInfo, Snapshot};
use crate::source::Source;
use mindseye::perception::Perception;
use mindseye::staging::{Opening, scene_builder};
use mindseye::{Device, Error, Faculty, Scenario, Simulation};
use mindseye_render::{Paint, SceneBuilder};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

/// The weight of the newest tick in the times per stage.
const SMOOTHING: f32 = 0.1;
/// Of those who notice the chosen thing, this many get a ring.
const MAX_NOTICERS: usize = 200;

pub struct Session {
    simulation: Simulation,
    run: Arc<RunInfo>,
    scenes: SceneBuilder,
    noticing: Noticing,
    colorist: Colorist,
    /// The agent whose mind is shown, and the thing that was last clicked on.
    selected: Option<u32>,
    chosen: Option<u32>,
    latest_event: Option<LatestEvent>,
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
        let mut title = scenario.name().into_owned();
        title.extend(settings.iter().map(|(name, value)| format!(", {name}={value}")));
        title.extend(scenario.lacking().map(|faculty| format!(", without {faculty}")));
        let levels = simulation.agents().flat_map(|agent| agent.needs().chain(agent.feelings()));
        let run = RunInfo {
            name: scenario.name().into(),
            title,
            description: scenario.description().into(),
            parameters: scenario.parameters().into(),
            levels: levels.map(|(name, _)| name).collect::<BTreeSet<_>>().into_iter().map(String::from).collect(),
            tick_seconds: (1.0 / scenario.ticks_per_second()) as f32,
            opening: Opening::of(&simulation),
        };
        let timer = |(name, _): (&str, _)| StageTimer { name: name.into(), total: Duration::ZERO, milliseconds: 0.0 };
        let stages = simulation.stage_times().map(timer).collect();
        Ok(Self {
            scenes: scene_builder(&simulation),
            noticing: Noticing::default(),
            colorist: Colorist::default(),
            selected: run.opening.agent(&simulation),
            chosen: None,
            latest_event: None,
            simulation,
            run: run.into(),
            stages,
        })
    }

    pub fn tick_seconds(&self) -> f32 {
        self.run.tick_seconds
    }

    pub fn select(&mut self, agent: u32) {
        self.selected = Some(agent);
    }

    /// Chooses the first of the `rows` under a click that is no scenery, and selects it if it is an agent.
    pub fn choose(&mut self, rows: &[usize]) {
        let roles = rows.iter().filter_map(|row| self.simulation.world().roles().get(*row));
        let mut ids = roles.filter(|role| !role.scenery).map(|role| role.id);
        self.chosen = ids.next();
        self.selected = self.chosen.filter(|id| self.simulation.agent(*id).is_some()).or(self.selected);
    }

    pub fn tick(&mut self) -> Result<(), Error> {
        self.simulation.tick()?;
        let simulation = &self.simulation;
        self.noticing.update(simulation);
        if let Some(event) = simulation.events().last() {
            let name = event.name.into();
            self.latest_event = Some(LatestEvent {
                name,
                time: simulation.time(),
                agent: event.agent,
                position: event.position.into(),
            });
        }
        // An entrance may not have brought anyone at first.
        self.selected = self.selected.or_else(|| self.run.opening.agent(simulation));
        // The first few ticks get their plain mean.
        let weight = SMOOTHING.max(1.0 / self.simulation.ticks() as f32);
        for (stage, (_, total)) in self.stages.iter_mut().zip(self.simulation.stage_times()) {
            let milliseconds = 1e3 * (total - stage.total).as_secs_f32();
            stage.milliseconds += weight * (milliseconds - stage.milliseconds);
            stage.total = total;
        }
        Ok(())
    }

    fn chosen(&self, id: u32) -> Chosen {
        let simulation = &self.simulation;
        let noticers = || self.noticing.noticers(id).filter(|agent| simulation.agent(*agent).is_some());
        let first_few = noticers().take(MAX_NOTICERS).map(|agent| Marked::of(simulation, agent));
        Chosen { thing: Marked::of(simulation, id), count: noticers().count(), noticers: first_few.collect() }
    }

    pub fn snapshot(
        &mut self,
        pace: Option<f32>,
        coloring: &Coloring,
        perception: &mut Perception,
    ) -> Result<Snapshot, Error> {
        let simulation = &self.simulation;
        let (colors, legend) = self.colorist.paint(coloring, simulation, &self.noticing, self.chosen.or(self.selected));
        let paint: Paint<'_> = &|row| colors[row];
        let selected = match self.selected.and_then(|id| simulation.agent(id)) {
            Some(agent) => Some(AgentSnapshot::of(simulation, agent, perception)?),
            None => None,
        };
        Ok(Snapshot {
            run: self.run.clone(),
            scene: self.scenes.scene(
                simulation.world(),
                simulation.time(),
                Some(paint).filter(|_| !colors.is_empty()),
                None,
            ),
            legend,
            time: simulation.time(),
            pace,
            agents: simulation.agents().count(),
            latest_event: self.latest_event.clone(),
            chosen: self.chosen.map(|id| self.chosen(id)),
            events: simulation.event_counts().map(|(name, count)| (name.into(), count)).collect(),
            stages: self.stages.iter().map(|stage| (stage.name.clone(), stage.milliseconds)).collect(),
            selected,
        })
    }
}
