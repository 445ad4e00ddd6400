//! `mindseye explain`

use crate::options::Start;
use crate::printing::{Printout, progress};
use mindseye::{Error, Invalid, Simulation};
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A TOML file, or the name of a demo.
    scenario: PathBuf,
    /// The agent's id, as in trajectories.csv.
    #[arg(long, value_name = "ID")]
    agent: u32,
    /// The ticks to run first.
    #[arg(long, value_name = "N")]
    tick: u64,
    #[command(flatten)]
    start: Start,
}

pub fn run(Arguments { scenario, agent: id, tick, start }: Arguments) -> Result<Printout, Error> {
    let mut simulation = start.simulation(&scenario)?;
    for _ in progress(tick, "ticks").wrap_iter(0..tick) {
        simulation.tick()?;
    }
    let agent = simulation.agent(id).ok_or_else(|| no_mind(&simulation, id))?;
    let explanation = agent.explain().ok_or_else(|| no_mind(&simulation, id))?;

    let kind = agent.kind();
    let time = simulation.time();
    let [x, y, z] = agent.position();
    let text = format!("{kind} {id} at ({x:.1}, {y:.1}, {z:.1}), tick {tick}, {time:.1} s\n{explanation}");
    let mut json = json!({
        "agent": id,
        "kind": kind,
        "tick": tick,
        "time": time,
        "position": [x, y, z],
        "motive": agent.motive(),
    });
    for (title, lines) in explanation.sections {
        json[title.replace(' ', "_")] = lines.into();
    }
    Ok(Printout { text, json })
}

fn no_mind(simulation: &Simulation, id: u32) -> Invalid {
    let others = simulation.agents().filter(|agent| agent.explain().is_some()).take(5);
    let others: Vec<String> = others.map(|agent| format!("{} ({})", agent.id(), agent.kind())).collect();
    let hint = if others.is_empty() { "there is none".into() } else { format!("try {}", others.join(", ")) };
    Invalid::new("--agent", format!("is {id}, which is no agent with a mind at tick {}; {hint}", simulation.ticks()))
}
