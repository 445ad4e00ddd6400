//! The thread that simulates.

use crate::latest::Latest;
use crate::snapshot::{Portrait, Run, Snapshot};
use eframe::egui;
use glam::Vec3;
use mindseye::output::Vantage;
use mindseye::perception::Perception;
use mindseye::{Agent, Device, Error, Scenario, Simulation};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// A fast simulation is shown no more often than this.
const FRAME: Duration = Duration::from_millis(15);
/// The weight of the newest tick in the times that are shown.
const SMOOTHING: f32 = 0.1;

#[derive(Clone, Debug)]
pub struct Source {
    pub scenario: PathBuf,
    pub settings: Vec<(String, String)>,
    pub seed: u64,
}

pub enum Order {
    Load(Source),
    /// Simulated seconds per second; `None` pauses.
    Speed(Option<f32>),
    Step,
    Select(u32),
}

struct Session {
    simulation: Simulation,
    run: Arc<Run>,
    selected: Option<u32>,
    /// Each stage's total so far, and its milliseconds a tick.
    stages: Vec<(Duration, f32)>,
}

pub struct Runner {
    pub device: Device,
    /// On the CPU, for the selected agent's view.
    pub perception: Perception,
    pub snapshots: Latest<Arc<Snapshot>>,
    /// How the last load went, or why the simulation stopped.
    pub results: Latest<Result<(), String>>,
    pub window: egui::Context,
}

impl Runner {
    /// Ends when the window drops its end of `orders`.
    pub fn run(mut self, orders: &Receiver<Order>) {
        let (mut session, mut speed, mut tick_time) = (None::<Session>, Some(1.0), 0.0);
        let (mut due, mut ticked, mut shown) = (Instant::now(), Instant::now(), Instant::now());
        loop {
            let order = match speed.filter(|_| session.is_some()) {
                Some(_) => orders.recv_timeout(due.saturating_duration_since(Instant::now())),
                None => orders.recv().map_err(RecvTimeoutError::from),
            };
            let (is_tick, is_ordered) = (matches!(order, Ok(Order::Step) | Err(_)), order.is_ok());
            match order {
                Err(RecvTimeoutError::Disconnected) => return,
                Ok(Order::Load(source)) => {
                    let loaded = Session::load(&source, &self.device).map(|new| session = Some(new));
                    self.results.put(loaded.map_err(|error| error.to_string()));
                    (due, ticked) = (Instant::now(), Instant::now());
                }
                Ok(Order::Speed(new)) => (speed, due, ticked) = (new, Instant::now(), Instant::now()),
                Ok(Order::Select(id)) => session.iter_mut().for_each(|session| session.selected = Some(id)),
                Ok(Order::Step) | Err(RecvTimeoutError::Timeout) => {}
            }
            let mut result = Ok(());
            if let Some(session) = &mut session {
                if is_tick {
                    result = session.tick();
                    let period = session.run.tick_seconds / speed.unwrap_or(1.0);
                    // A simulation that is behind does not try to catch up.
                    due = (due + Duration::from_secs_f32(period)).max(Instant::now());
                    tick_time = (tick_time + 0.3 * (ticked.elapsed().as_secs_f32() - tick_time)).max(period);
                    ticked = Instant::now();
                }
                if result.is_ok() && (is_ordered || shown.elapsed() >= FRAME) {
                    let pace = speed.filter(|_| tick_time > 0.0).map(|_| (ticked, tick_time));
                    result = session.snapshot(pace, &mut self.perception).map(|it| self.snapshots.put(it.into()));
                    shown = Instant::now();
                }
            }
            if let Err(error) = result {
                self.results.put(Err(error.to_string()));
                session = None;
            }
            self.window.request_repaint();
        }
    }
}

impl Session {
    fn load(source: &Source, device: &Device) -> Result<Self, Error> {
        let settings: Vec<(&str, &str)> = source.settings.iter().map(|(name, value)| (&name[..], &value[..])).collect();
        let scenario = Scenario::find(&source.scenario, mindseye_demos::sources(), &settings)?;
        let simulation = Simulation::new(scenario, device, source.seed)?;
        let scenario = simulation.scenario();
        let run = Run {
            name: scenario.name().into(),
            description: scenario.description().into(),
            parameters: scenario.parameters().into(),
            tick_seconds: (1.0 / scenario.ticks_per_second()) as f32,
            vantage: Vantage::over(&simulation, f32::MAX),
        };
        // The one to start with has a mind if any has, and is near the middle.
        let rank = |agent: &Agent<'_>| {
            (agent.needs().count() == 0, Vec3::from(agent.position()).distance(run.vantage.centre) as u32)
        };
        let selected = simulation.agents().min_by_key(rank).map(|agent| agent.id());
        let stages = simulation.stage_times().map(|_| Default::default()).collect();
        Ok(Self { simulation, run: run.into(), selected, stages })
    }

    fn tick(&mut self) -> Result<(), Error> {
        self.simulation.tick()?;
        let weight = SMOOTHING.max(1.0 / self.simulation.ticks() as f32);
        for ((total, recent), (_, now)) in self.stages.iter_mut().zip(self.simulation.stage_times()) {
            *recent += weight * (1e3 * (now - std::mem::replace(total, now)).as_secs_f32() - *recent);
        }
        Ok(())
    }

    fn snapshot(&self, pace: Option<(Instant, f32)>, perception: &mut Perception) -> Result<Snapshot, Error> {
        let simulation = &self.simulation;
        let selected = self.selected.and_then(|id| simulation.agent(id));
        Ok(Snapshot {
            run: self.run.clone(),
            world: simulation.world().clone(),
            time: simulation.time(),
            agents: simulation.agents().map(|agent| agent.id()).collect(),
            events: simulation.event_counts().map(|(name, count)| (name.into(), count)).collect(),
            stages: simulation
                .stage_times()
                .zip(&self.stages)
                .map(|((name, _), (_, recent))| (name.into(), *recent))
                .collect(),
            portrait: selected.map(|agent| Portrait::of(simulation, agent, perception)).transpose()?,
            pace,
        })
    }
}
