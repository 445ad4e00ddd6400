//! `mindseye run`

use crate::common::{DeviceArguments, Report, counted, grouped, progress};
use mindseye::output::{Folder, Recording};
use mindseye::{Error, FileError, Scenario, Simulation};
use mindseye_types::check;
use serde_json::{Map, Value, json};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    start: Start,
    /// Run this many ticks, in place of the scenario's duration.
    #[arg(long, value_name = "N", conflicts_with = "seconds")]
    ticks: Option<u64>,
    /// Run this many simulated seconds.
    #[arg(long, value_name = "S")]
    seconds: Option<f64>,
    /// Write trajectories.csv, events.csv and overview.png to this folder.
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// What it takes to start a simulation.
#[derive(clap::Args)]
pub struct Start {
    /// A TOML file, or the name of a demo.
    scenario: PathBuf,
    /// Override a parameter that the scenario declares.
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
    /// The same seed gives the same run.
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    device: DeviceArguments,
}

impl Start {
    pub fn simulation(self) -> Result<Simulation, Error> {
        let settings: Vec<(&str, &str)> =
            self.set.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        Simulation::new(load(&self.scenario, &settings)?, &self.device.open()?, self.seed)
    }
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.trim().into(), value.into()))
        .ok_or("it must have the form NAME=VALUE")
}

/// A file wins over a demo of the same name.
fn load(path: &Path, settings: &[(&str, &str)]) -> Result<Scenario, Error> {
    let name = path.to_string_lossy();
    match mindseye_demos::find(&name) {
        Some(demo) if !path.is_file() => Scenario::parse(demo.source(), demo.name(), settings),
        None if !path.exists() && path.extension().is_none() => {
            let demos = check::suggestion(&name, mindseye_demos::all().iter().map(|demo| demo.name()));
            Err(FileError::new(path, format_args!("there is no such file, and no such demo; {demos}")).into())
        }
        _ => Scenario::load(path, settings),
    }
}

pub fn run(arguments: Arguments) -> Result<Report, Error> {
    check::between("--seconds", arguments.seconds.unwrap_or(0.0), 0.0, 1e9)?;
    let (input, seed) = (arguments.start.scenario.clone(), arguments.start.seed);
    let mut simulation = arguments.start.simulation()?;
    let seconds = arguments.seconds.unwrap_or(simulation.scenario().seconds());
    let ticks = arguments.ticks.unwrap_or((seconds * simulation.scenario().ticks_per_second()).round() as u64);
    let record = |out: &PathBuf| Recording::start(Folder::create(out, &[&input])?, &simulation);
    let mut recording = arguments.out.as_ref().map(record).transpose()?;
    let (agents, bar, mut writing) = (simulation.agents().count(), progress(ticks, "ticks"), Duration::ZERO);
    for _ in 0..ticks {
        simulation.tick()?;
        let start = Instant::now();
        recording.as_mut().map_or(Ok(()), |recording| recording.add(&simulation))?;
        writing += start.elapsed();
        bar.inc(1);
    }
    recording.map_or(Ok(()), |recording| recording.finish(&simulation))?;
    Ok(report(&simulation, agents, seed, arguments.out.as_deref().map(|out| (out, writing))))
}

fn report(simulation: &Simulation, agents: usize, seed: u64, out: Option<(&Path, Duration)>) -> Report {
    let stages = simulation.stage_times().chain(out.map(|(_, writing)| ("record", writing)));
    let stages: Vec<(&str, f64)> = stages.map(|(name, time)| (name, time.as_secs_f64())).collect();
    let (ticks, total, hash) =
        (simulation.ticks(), stages.iter().map(|(_, time)| time).sum::<f64>(), simulation.state_hash());
    let mut lines = vec![format!(
        "{}, {}: {:.1} simulated s in {total:.2} s",
        counted(agents, "agent"),
        counted(ticks as usize, "tick"),
        simulation.time()
    )];
    let counts = simulation.event_counts().chain(simulation.tallies().filter(|(_, count)| *count > 0));
    lines.extend(counts.map(|(name, count)| format!("  {name:<20} {:>12}", grouped(count as f64))));
    lines.push("time per stage".into());
    lines.extend(stages.iter().map(|(name, time)| {
        format!(
            "  {name:<20} {:>9.3} ms/tick {:>4.0}%",
            1e3 * time / ticks.max(1) as f64,
            100.0 * time / total.max(1e-12)
        )
    }));
    lines.push(format!("state hash {hash:016x}"));
    lines.extend(
        out.map(|(out, _)| format!("wrote trajectories.csv, events.csv and overview.png to {}", out.display())),
    );

    fn table<'a>(pairs: impl IntoIterator<Item = (&'a str, impl Into<Value>)>) -> Map<String, Value> {
        pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect()
    }
    let json = json!({
        "ticks": ticks,
        "seconds": simulation.time(),
        "agents": agents,
        "seed": seed,
        "backend": simulation.device().backend().to_string(),
        "state_hash": format!("{hash:016x}"),
        "events": table(simulation.event_counts()),
        "counts": table(simulation.tallies()),
        "stage_seconds": table(stages),
    });
    Report { text: lines.join("\n"), json }
}
