//! Whole simulations, from scenario text to behaviour.

mod alarms;
mod behaviour;
mod bodies;
mod checkpoints;
mod concourse;
mod crowds;
mod demos;
mod faculties;
mod faults;
mod floors;
mod foresight;
mod growth;
mod imagining;
mod individuals;
mod looks;
mod minds;
mod misreads;
mod plan_trees;
mod release_1;
mod robots;
mod scenarios;
mod society;
mod starts;
mod stored;
mod stored_checkpoints;
mod walking;

use glam::Vec2;
use mindseye::{Backend, Device, DeviceOptions, Scenario, Simulation};

fn device(backend: Backend, threads: usize) -> Device {
    let mut options = DeviceOptions::default();
    options.backend = backend;
    options.threads = Some(threads);
    Device::open(&options).unwrap()
}

fn start(toml: &str, settings: &[(&str, &str)], device: &Device, seed: u64) -> Simulation {
    let scenario = Scenario::parse(toml, "test.toml", settings).unwrap_or_else(|error| panic!("{error}"));
    Simulation::new(scenario, device, seed).unwrap()
}

fn run(simulation: &mut Simulation, seconds: f64) {
    for _ in 0..(seconds * simulation.scenario().ticks_per_second()).round() as u64 {
        simulation.tick().unwrap();
    }
}

fn count(simulation: &Simulation, event: &str) -> u64 {
    simulation.event_counts().find(|(name, _)| *name == event).unwrap().1
}

/// An event, with its time.
#[derive(Clone, Debug)]
struct Happening {
    time: f64,
    name: String,
    agent: u32,
    target: Option<u32>,
}

/// Runs for the scenario's own duration, and shows each tick to `watch`.
fn history(simulation: &mut Simulation, mut watch: impl FnMut(&Simulation)) -> Vec<Happening> {
    let mut all = Vec::new();
    while simulation.time() < simulation.scenario().seconds() - 1e-9 {
        simulation.tick().unwrap();
        let time = simulation.time();
        all.extend(simulation.events().map(|it| Happening {
            time,
            name: it.name.into(),
            agent: it.agent,
            target: it.target,
        }));
        watch(simulation);
    }
    all
}

fn times_of(history: &[Happening], event: &str) -> Vec<f64> {
    history.iter().filter(|it| it.name == event).map(|it| it.time).collect()
}

/// Where an agent is, in the coordinates of a plan that starts at the origin.
fn place(simulation: &Simulation, id: u32) -> Option<Vec2> {
    simulation.agent(id).map(|agent| Vec2::new(agent.position()[0], -agent.position()[2]))
}

#[track_caller]
fn assert_refused(toml: &str, words: &str) {
    let error = Scenario::parse(toml, "test.toml", &[]).expect_err("it is refused").to_string();
    assert!(error.starts_with("test.toml:") && error.contains(words), "{error}");
}

/// Unlike `replace`, it cannot leave a test with the scenario that it meant to change.
#[track_caller]
fn edited(toml: &str, from: &str, to: &str) -> String {
    assert!(toml.contains(from), "the scenario has no `{from}`");
    toml.replace(from, to)
}
