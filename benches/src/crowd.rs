//! The whole tick.

use crate::{Measurement, Timer, require};
use mindseye::{Error, Scenario, Simulation};

pub fn crowd(timer: &Timer<'_>, agents: usize, seed: u64) -> Result<Measurement, Error> {
    let demo = mindseye_demos::find("plaza").expect("the plaza is a demo");
    let scenario = Scenario::parse(demo.source(), demo.name(), &[("agents", &agents.to_string()), ("every", "0")])?;
    let mut simulation = Simulation::new(scenario, timer.device, seed)?;
    let starts: Vec<[f32; 3]> = simulation.agents().map(|agent| agent.position()).collect();
    let measurement = timer.time(|| simulation.tick().map(|()| agents as f64))?;
    let looks = simulation.tallies().find(|(name, _)| *name == "looks").map(|(_, count)| count);
    require("counts of looks equal the agent-ticks", 1.0, [looks == Some(simulation.ticks() * agents as u64)])?;
    require("agents have moved", 0.5, simulation.agents().zip(starts).map(|(agent, start)| agent.position() != start))?;
    Ok(measurement)
}
