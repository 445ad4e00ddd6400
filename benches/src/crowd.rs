//! The whole tick.

use crate::measurement::Measurement;
use crate::timer::Timer;
use mindseye::{Error, Scenario, Simulation};
use std::time::Instant;

pub fn crowd(timer: &Timer<'_>, agents: usize, seed: u64) -> Result<Measurement, Error> {
    mindseye_types::check::that(agents > 0, "agents", "is 0, so there is nothing to time")?;
    let demo = mindseye_demos::find("plaza").expect("the plaza is a demo");
    let scenario = Scenario::parse(demo.source(), demo.name(), &[("agents", &agents.to_string()), ("every", "0")])?;
    let mut simulation = Simulation::new(scenario, timer.device, seed)?;
    let starts: Vec<[f32; 3]> = simulation.agents().map(|agent| agent.position()).collect();
    // Nothing moves in the first tick, so the next is the first to need memory for motion.
    simulation.tick()?;
    let mut outside_perception = Vec::new();
    let mut measurement = timer.time(agents, || {
        let start = Instant::now();
        let before = simulation.perception_time();
        simulation.tick()?;
        outside_perception.push(start.elapsed() - (simulation.perception_time() - before));
        Ok(agents as f64)
    })?;
    outside_perception.sort_unstable();
    let median = outside_perception[outside_perception.len() / 2];
    measurement.figures.insert("microseconds_outside_perception_each", 1e6 * median.as_secs_f64() / agents as f64);

    let agent_ticks = simulation.ticks() * agents as u64;
    let all_looked = simulation.tallies().any(|tally| tally == ("looks", agent_ticks));
    measurement.require("counts of looks equal the agent-ticks", 1.0, [all_looked])?;
    let moves = simulation.agents().zip(starts).map(|(agent, start)| agent.position() != start);
    measurement.require("agents have moved", 0.5, moves)?;
    Ok(measurement)
}
