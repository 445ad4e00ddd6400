//! The whole tick.

use crate::{Measurement, Timer};
use mindseye::{Error, Scenario, Simulation};
use std::time::Instant;

pub fn crowd(timer: &Timer<'_>, agents: usize, seed: u64) -> Result<Measurement, Error> {
    let demo = mindseye_demos::find("plaza").expect("the plaza is a demo");
    let scenario = Scenario::parse(demo.source(), demo.name(), &[("agents", &agents.to_string()), ("every", "0")])?;
    let mut simulation = Simulation::new(scenario, timer.device, seed)?;
    let starts: Vec<[f32; 3]> = simulation.agents().map(|agent| agent.position()).collect();
    // Nothing moves in the first tick, so the next is the first to need memory for motion.
    simulation.tick()?;
    let mut rest = Vec::new();
    let mut measurement = timer.time(agents, || {
        let (start, before) = (Instant::now(), simulation.perception_time());
        simulation.tick()?;
        rest.push(start.elapsed() - (simulation.perception_time() - before));
        Ok(agents as f64)
    })?;
    rest.sort_unstable();
    measurement
        .figures
        .insert("microseconds_outside_perception_each", 1e6 * rest[rest.len() / 2].as_secs_f64() / agents as f64);
    let looks = simulation.tallies().find(|(name, _)| *name == "looks").map(|(_, count)| count);
    measurement.require(
        "counts of looks equal the agent-ticks",
        1.0,
        [looks == Some(simulation.ticks() * agents as u64)],
    )?;
    measurement.require(
        "agents have moved",
        0.5,
        simulation.agents().zip(starts).map(|(agent, start)| agent.position() != start),
    )?;
    Ok(measurement)
}
