//! `mindseye explain`

use crate::common::{Report, progress};
use crate::start::Start;
use mindseye::{Error, Invalid};
use serde_json::json;

#[derive(clap::Args)]
pub struct Arguments {
    /// A TOML file, or the name of a demo.
    scenario: std::path::PathBuf,
    /// The agent's id, as in trajectories.csv.
    #[arg(long, value_name = "ID")]
    agent: u32,
    /// The ticks to run first.
    #[arg(long, value_name = "N")]
    tick: u64,
    #[command(flatten)]
    start: Start,
}

pub fn run(Arguments { scenario, agent: id, tick, start }: Arguments) -> Result<Report, Error> {
    let mut simulation = start.simulation(&scenario)?;
    progress(tick, "ticks").wrap_iter(0..tick).try_for_each(|_| simulation.tick())?;
    let Some((agent, explanation)) = simulation.agent(id).and_then(|agent| Some((agent, agent.explain()?))) else {
        let others = simulation.agents().filter(|agent| agent.explain().is_some()).take(5);
        let others: Vec<String> = others.map(|agent| format!("{} ({})", agent.id(), agent.kind())).collect();
        let hint = if others.is_empty() { "there is none".into() } else { format!("try {}", others.join(", ")) };
        return Err(
            Invalid::new("--agent", format!("is {id}, which is no agent with a mind at tick {tick}; {hint}")).into()
        );
    };
    let (time, [x, y, z]) = (simulation.time(), agent.position());
    let text = format!("{} {id} at ({x:.1}, {y:.1}, {z:.1}), tick {tick}, {time:.1} s\n{explanation}", agent.kind());
    let mut json = json!({"agent": id, "kind": agent.kind(), "tick": tick, "time": time, "position": [x, y, z], "motive": agent.motive()});
    explanation.sections.into_iter().for_each(|(title, lines)| json[title.replace(' ', "_")] = lines.into());
    Ok(Report { text, json })
}
