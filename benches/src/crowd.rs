//! The whole tick.

use crate::measurement::Measurement;
use crate::timer::Timer;
use mindseye::{Error, Scenario, Simulation};
use std::time::Instant;

/// By then most people in `crossing` have seen a vehicle twice, and ask questions.
const SETTLING_TICKS: usize = 8;
/// The playouts of one walker's question.
const MANOEUVRES: f64 = 32.0;

pub fn crowd(timer: &Timer<'_>, agents: usize, seed: u64) -> Result<Measurement, Error> {
    mindseye_types::check::that(agents > 0, "agents", "is 0, so there is nothing to time")?;
    // The plaza as it was first released, so that the figures of all releases can be compared.
    let (_, plaza) = mindseye_demos::earlier_sources().find(|(name, _)| *name == "plaza").expect("it has changed");
    let scenario = Scenario::parse(plaza, "plaza", &[("agents", &agents.to_string()), ("every", "0")])?;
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

/// The `crossing` demo as it is: eyes, saliency, memory, playouts and walking.
pub fn whole_loop(timer: &Timer<'_>, agents: usize, seed: u64) -> Result<Measurement, Error> {
    mindseye_types::check::that(agents > 0, "agents", "is 0, so there is nothing to time")?;
    let demo = mindseye_demos::find("crossing").expect("it is a demo");
    let scenario = Scenario::parse(demo.source(), demo.name(), &[("agents", &agents.to_string())])?;
    let mut simulation = Simulation::new(scenario, timer.device, seed)?;
    (0..SETTLING_TICKS).try_for_each(|_| simulation.tick())?;

    let before = Work::of(&simulation);
    let mut measurement = timer.time(agents, || simulation.tick().map(|()| agents as f64))?;
    let after = Work::of(&simulation);
    let looks = after.looks - before.looks;
    let questions = after.questions - before.questions;
    measurement.require("kinds of work were done", 1.0, [looks > 0.0, questions > 0.0])?;
    measurement.figures.insert("microseconds_a_look", 1e6 * (after.looking - before.looking) / looks);
    measurement.figures.insert("microseconds_a_question", 1e6 * (after.imagining - before.imagining) / questions);
    measurement.figures.insert("questions_a_look", questions / looks);
    Ok(measurement)
}

/// What a simulation has done so far, and the wall-clock seconds that this took.
struct Work {
    looks: f64,
    looking: f64,
    questions: f64,
    imagining: f64,
}

impl Work {
    fn of(simulation: &Simulation) -> Self {
        let tally =
            |wanted| simulation.tallies().find(|(name, _)| *name == wanted).map_or(0.0, |(_, count)| count as f64);
        let imagining = simulation.stage_times().find(|(name, _)| *name == "imagine");
        Self {
            looks: tally("looks"),
            looking: simulation.perception_time().as_secs_f64(),
            questions: tally("playouts") / MANOEUVRES,
            imagining: imagining.map_or(0.0, |(_, time)| time.as_secs_f64()),
        }
    }
}
