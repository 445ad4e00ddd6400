//! `mindseye sweep`

use crate::interruption::{self, is_interrupted};
use crate::options::{Start, setting};
use crate::printing::{Printout, counted, note, progress, say};
use mindseye::Error;
use mindseye::sweep::{Counts, Sweep, began_with, measure};
use mindseye_types::check;
use serde_json::json;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A TOML file, or the name of a demo.
    scenario: PathBuf,
    /// A parameter and the values to try; may be repeated.
    #[arg(long, value_name = "NAME=A,B,…", value_parser = setting)]
    vary: Vec<(String, String)>,
    /// Runs for each combination of values, from --seed on.
    #[arg(long, value_name = "N", default_value_t = 10)]
    seeds: u64,
    /// Simulated seconds in each run, in place of the scenario's duration.
    #[arg(long, value_name = "S")]
    seconds: Option<f64>,
    /// Write sweep.csv, summary.csv and sweep.svg to this folder. Runs that it already has are not done again.
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    start: Start,
}

pub fn run(Arguments { scenario, vary, seeds, seconds, out, start }: Arguments) -> Result<Printout, Error> {
    let mut varied = Vec::new();
    for (name, values) in vary {
        let is_set = start.set.iter().any(|(fixed, _)| check::same(fixed, &name));
        check::that(!is_set, &name, "is both set and varied")?;
        varied.push((name, values.split(',').map(String::from).collect()));
    }
    let earlier_demo = mindseye_demos::earlier_sources().find(|(_, toml)| began_with(&out, toml));
    if earlier_demo.is_some_and(|(name, _)| check::same(name, &scenario.to_string_lossy())) {
        note("this sweep began with an earlier release's demo, and goes on with that one");
    }
    let scenario = start.scenario_among(&scenario, earlier_demo.into_iter().chain(mindseye_demos::sources()))?;
    let device = start.device.open()?;
    let seeds = start.seed..start.seed.saturating_add(seeds);
    let mut sweep = Sweep::open(&out, &scenario, varied, seeds, seconds)?;
    let earlier = sweep.counts().done;

    let pending = sweep.pending();
    let bar = progress(pending.len() as u64, "runs");
    interruption::catch()?;
    for run in bar.wrap_iter(pending.into_iter()) {
        let attempt = AssertUnwindSafe(|| measure(&scenario, &run, seconds, &device, is_interrupted));
        let outcome = match catch_unwind(attempt) {
            Ok(Ok(Some(measures))) => Ok(measures),
            Ok(Ok(None)) => break,
            Ok(Err(error)) => Err(error.to_string()),
            Err(_) => Err("it panicked".into()),
        };
        if let Err(error) = &outcome {
            let settings: String = run.settings.iter().map(|(name, value)| format!(", {name}={value}")).collect();
            bar.suspend(|| say(format_args!("the run with seed {}{settings} failed: {error}", run.seed)));
        }
        sweep.record(run, outcome)?;
    }

    let summary = sweep.write()?;
    let Counts { runs, done, failed, .. } = sweep.counts();
    let tally =
        format!("{done} of {} are done, {earlier} of them earlier; wrote to {}", counted(runs, "run"), out.display());
    if failed > 0 {
        return Err(Error::Failed(format!("{} failed; {tally}", counted(failed, "run"))));
    }
    Ok(Printout { text: format!("{summary}\n{tally}"), json: json!({"runs": runs, "done": done, "earlier": earlier}) })
}
