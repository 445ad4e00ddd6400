//! Whole simulations, from scenario text to behaviour.

mod behaviour;
mod bodies;
mod checkpoints;
mod crowds;
mod demos;
mod faults;
mod floors;
mod imagining;
mod individuals;
mod minds;
mod plan_trees;
mod release_1;
mod robots;
mod scenarios;
mod society;
mod starts;
mod stored;
mod stored_checkpoints;
mod walking;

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

/// Unlike `replace`, it cannot leave a test with the scenario that it meant to change.
#[track_caller]
fn edited(toml: &str, from: &str, to: &str) -> String {
    assert!(toml.contains(from), "the scenario has no `{from}`");
    toml.replace(from, to)
}
