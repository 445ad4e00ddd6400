//! `mindseye sweep`

use crate::common::{Report, counted, interruption, is_interrupted, progress, say};
use crate::start::Start;
use mindseye::Error;
use mindseye::sweep::{Sweep, measure};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A TOML file, or the name of a demo.
    scenario: PathBuf,
    /// A parameter and the values to try; may be repeated.
    #[arg(long, value_name = "NAME=A,B,…", value_parser = crate::start::setting)]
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

pub fn run(Arguments { scenario, vary, seeds, seconds, out, start }: Arguments) -> Result<Report, Error> {
    for (name, _) in &vary {
        mindseye_types::check::that(
            !start.set.iter().any(|(fixed, _)| mindseye_types::check::same(fixed, name)),
            name,
            "is both set and varied",
        )?;
    }
    let varied = vary.into_iter().map(|(name, values)| (name, values.split(',').map(String::from).collect())).collect();
    let (scenario, device) = (start.scenario(&scenario)?, start.device.open()?);
    let mut sweep = Sweep::open(&out, &scenario, varied, start.seed..start.seed.saturating_add(seeds), seconds)?;
    let (pending, all) = (sweep.pending(), sweep.runs().len());
    let (earlier, bar) = (all - pending.len(), progress(pending.len() as u64, "runs"));
    interruption()?;
    for run in bar.wrap_iter(pending.into_iter()) {
        let result = catch_unwind(AssertUnwindSafe(|| measure(&scenario, &run, seconds, &device, is_interrupted)));
        let result =
            result.map_err(|_| "it panicked".to_owned()).and_then(|result| result.map_err(|error| error.to_string()));
        let Some(result) = result.transpose() else { break };
        if let Err(error) = &result {
            let settings: String = run.settings.iter().map(|(name, value)| format!(", {name}={value}")).collect();
            bar.suspend(|| say(format_args!("the run with seed {}{settings} failed: {error}", run.seed)));
        }
        sweep.record(run, result)?;
    }
    let summary = sweep.write()?;
    let [done, failed] =
        [true, false].map(|ok| sweep.runs().filter(|(_, result)| result.is_some_and(|it| it.is_ok() == ok)).count());
    let tally =
        format!("{done} of {} are done, {earlier} of them earlier; wrote to {}", counted(all, "run"), out.display());
    if failed > 0 {
        return Err(Error::Failed(format!("{} failed; {tally}", counted(failed, "run"))));
    }
    Ok(Report {
        text: format!("{summary}\n{tally}"),
        json: serde_json::json!({"runs": all, "done": done, "earlier": earlier}),
    })
}
