//! `mindseye explain`

use crate::options::Start;
use crate::printing::{Printout, progress};
use mindseye::{Error, Invalid, Simulation};
use mindseye_types::check;
use serde_json::json;
use std::path::PathBuf;

/// How far back the story of an event goes.
const STORY_SECONDS: f64 = 4.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// A TOML file, or the name of a demo.
    scenario: PathBuf,
    /// The agent's id, as in trajectories.csv.
    #[arg(long, value_name = "ID", required_unless_present = "event")]
    agent: Option<u32>,
    /// The ticks to run first.
    #[arg(long, value_name = "N", required_unless_present = "event")]
    tick: Option<u64>,
    /// Stop at the first such event: from --tick on, and of --agent, where those are given.
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    #[command(flatten)]
    start: Start,
}

pub fn run(Arguments { scenario, agent, tick, event, start }: Arguments) -> Result<Printout, Error> {
    let mut simulation = start.simulation(&scenario)?;
    if let Some(event) = &event {
        let names = || simulation.event_counts().map(|(name, _)| name);
        let problem = format_args!("is `{event}`; {}", check::suggestion(event, names()));
        check::that(names().any(|name| check::same(name, event)), "--event", problem)?;
    }
    run_to(&mut simulation, tick.unwrap_or(0))?;
    let id = match &event {
        Some(event) => run_to_event(&mut simulation, event, agent)?,
        None => agent.expect("it is required without an event"),
    };

    let agent = simulation.agent(id).ok_or_else(|| no_mind(&simulation, id))?;
    let explanation = agent.explain().ok_or_else(|| no_mind(&simulation, id))?;
    let kind = agent.kind();
    let tick = simulation.ticks();
    let time = simulation.time();
    let [x, y, z] = agent.position();
    let mut text = format!("{kind} {id} at ({x:.1}, {y:.1}, {z:.1}), tick {tick}, {time:.1} s\n{explanation}");
    let mut json = json!({
        "agent": id, "kind": kind, "tick": tick, "time": time, "position": [x, y, z], "motive": agent.motive(),
    });
    for (title, lines) in explanation.sections {
        json[title.replace(' ', "_")] = lines.into();
    }

    let mut own_events = simulation.events().filter(|event| event.agent == id);
    if let Some((name, other)) = own_events.find_map(|event| Some((event.name, simulation.agent(event.target?)?))) {
        let story = story(&simulation, id, other.id())?;
        text += &format!("{name} with {} {}\n  {}\n", other.kind(), other.id(), story.join("\n  "));
        json["event"] = json!({"name": name, "target": other.id(), "story": story});
    }
    Ok(Printout { text, json })
}

fn run_to(simulation: &mut Simulation, tick: u64) -> Result<(), Error> {
    progress(tick, "ticks").wrap_iter(0..tick).try_for_each(|_| simulation.tick())
}

/// Gives the id of the agent whose event it is.
fn run_to_event(simulation: &mut Simulation, name: &str, agent: Option<u32>) -> Result<u32, Error> {
    let seconds = simulation.scenario().seconds();
    loop {
        let mut events = simulation.events().filter(|event| check::same(event.name, name));
        if let Some(event) = events.find(|event| agent.is_none_or(|id| id == event.agent)) {
            return Ok(event.agent);
        }
        drop(events);
        let problem = format_args!("is `{name}`, which does not happen there within the scenario's {seconds} s");
        check::that(simulation.time() < seconds, "--event", problem)?;
        simulation.tick()?;
    }
}

/// What an agent has made of another thing in the last seconds, with a line for each change. The run is done again, since
/// only its end tells which two to watch.
fn story(ended: &Simulation, id: u32, other: u32) -> Result<Vec<String>, Error> {
    let mut simulation = Simulation::new(ended.scenario().clone(), ended.device(), ended.seed())?;
    let ticks = (STORY_SECONDS * ended.scenario().ticks_per_second()) as u64;
    run_to(&mut simulation, ended.ticks().saturating_sub(ticks))?;
    let mut lines = Vec::new();
    let mut last = None;
    while simulation.ticks() < ended.ticks() {
        simulation.tick()?;
        let account = simulation.agent(id).and_then(|agent| agent.account_of(other));
        if let Some(words) = account.as_ref().filter(|_| account != last) {
            lines.push(format!("{:.1} s before, it {words}", ended.time() - simulation.time()));
        }
        last = account;
    }
    Ok(lines)
}

fn no_mind(simulation: &Simulation, id: u32) -> Invalid {
    let others = simulation.agents().filter(|agent| agent.explain().is_some()).take(5);
    let others: Vec<String> = others.map(|agent| format!("{} ({})", agent.id(), agent.kind())).collect();
    let hint = if others.is_empty() { "there is none".into() } else { format!("try {}", others.join(", ")) };
    Invalid::new("--agent", format!("is {id}, which is no agent with a mind at tick {}; {hint}", simulation.ticks()))
}
