//! A sweep's results as tables.

use super::measures::BY_TARGET;
use super::{Measures, Sweep};
use crate::Error;
use crate::output::{Folder, Table, text};
use mindseye_types::Estimate;

type Settings = Vec<(String, String)>;

/// Each combination of values, with an estimate of each measure over its seeds.
pub struct Summary {
    pub measures: Vec<String>,
    pub combinations: Vec<(Settings, Vec<Estimate>)>,
}

fn value(measures: &Measures, name: &str) -> Option<f64> {
    let is_count =
        || name.rsplit_once(BY_TARGET).is_some_and(|(event, _)| measures.iter().any(|(own, _)| own == event));
    measures.iter().find(|(own, _)| own == name).map(|(_, value)| *value).or_else(|| is_count().then_some(0.0))
}

/// A number stays one, though it starts with a minus sign.
fn cell(value: &str) -> String {
    if value.parse::<f64>().is_ok() { value.into() } else { text(value).into() }
}

impl Summary {
    pub fn of(sweep: &Sweep) -> Self {
        let results = sweep.runs.iter().filter_map(|run| sweep.results.get(run)?.as_ref().ok());
        let mut measures: std::collections::BTreeSet<&String> =
            results.clone().flatten().map(|(name, _)| name).collect();
        // Where an event only ever has one kind of target, the count by kind says nothing new.
        measures.retain(|name| {
            name.rsplit_once(BY_TARGET)
                .is_none_or(|(event, _)| results.clone().any(|run| value(run, name) != value(run, event)))
        });
        let combination = |runs: &[super::Run]| {
            let done = || runs.iter().filter_map(|run| sweep.results.get(run)?.as_ref().ok());
            (
                runs[0].settings.clone(),
                measures.iter().map(|name| Estimate::of(done().filter_map(|it| value(it, name)))).collect(),
            )
        };
        let combinations = sweep.runs.chunk_by(|a, b| a.settings == b.settings).map(combination).collect();
        Self { measures: measures.into_iter().cloned().collect(), combinations }
    }

    pub fn write(&self, folder: &mut Folder, sweep: &Sweep) -> Result<(), Error> {
        let names =
            sweep.varied.iter().map(|(name, _)| name.as_str()).chain(["measure", "runs", "mean", "low", "high"]);
        let mut table = Table::with_columns(folder, "summary.csv", names)?;
        for (settings, estimates) in &self.combinations {
            for (name, Estimate { mean, margin, samples }) in self.measures.iter().zip(estimates) {
                let numbers = [*mean, mean - margin, mean + margin].map(|number| number.is_finite().then_some(number));
                table.row((
                    settings.iter().map(|(_, value)| cell(value)).collect::<Vec<_>>(),
                    text(name),
                    samples,
                    numbers,
                ))?;
            }
        }
        table.finish()
    }

    pub fn in_words(&self) -> String {
        let mut lines = Vec::new();
        for (settings, estimates) in &self.combinations {
            lines.push(settings.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(", "));
            lines
                .extend(self.measures.iter().zip(estimates).map(|(name, estimate)| format!("  {name:<32} {estimate}")));
        }
        lines.join("\n")
    }
}

/// A row for each run that has been done.
pub fn write_runs(folder: &mut Folder, sweep: &Sweep, summary: &Summary) -> Result<(), Error> {
    let (parameters, measures) =
        (sweep.varied.iter().map(|(name, _)| name.as_str()), summary.measures.iter().map(String::as_str));
    let mut table =
        Table::with_columns(folder, "sweep.csv", parameters.chain(["seed"]).chain(measures).chain(["error"]))?;
    for (run, result) in sweep.runs().filter_map(|(run, result)| Some((run, result?))) {
        let settings: Vec<String> = run.settings.iter().map(|(_, value)| cell(value)).collect();
        let values: Vec<Option<f64>> = summary.measures.iter().map(|name| value(result.as_ref().ok()?, name)).collect();
        table.row((settings, run.seed, values, result.as_ref().err().map(|error| text(error))))?;
    }
    table.finish()
}
