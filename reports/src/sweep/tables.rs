//! sweep.csv and summary.csv.

use super::results::Results;
use super::summary::Summary;
use crate::error::Error;
use crate::folder::Folder;
use crate::table::{Table, text};
use mindseye_types::Estimate;
use std::borrow::Cow;

/// A row for each run that has been done.
pub fn write_runs(folder: &mut Folder, results: &Results<'_>, measures: &[&str]) -> Result<(), Error> {
    let columns = parameters(results).chain(["seed"]).chain(measures.iter().copied()).chain(["error"]);
    let mut table = Table::with_columns(folder, "sweep.csv", columns)?;
    for run in &results.runs {
        let Some(outcome) = run.outcome else { continue };
        let values: Vec<Option<f64>> = measures.iter().map(|measure| run.value(measure)).collect();
        let error = outcome.as_ref().err().map(|error| text(error));
        table.row((cells(run.settings), run.seed, values, error))?;
    }
    table.finish()
}

/// A row for each combination and measure.
pub fn write_summary(folder: &mut Folder, results: &Results<'_>, summary: &Summary<'_>) -> Result<(), Error> {
    let columns = parameters(results).chain(["measure", "runs", "mean", "low", "high"]);
    let mut table = Table::with_columns(folder, "summary.csv", columns)?;
    for combination in &summary.combinations {
        for (measure, &Estimate { mean, margin, samples }) in summary.measures.iter().zip(&combination.estimates) {
            let numbers = [mean, mean - margin, mean + margin].map(|number| number.is_finite().then_some(number));
            table.row((cells(combination.settings), text(measure), samples, numbers))?;
        }
    }
    table.finish()
}

fn parameters<'a>(results: &Results<'a>) -> impl Iterator<Item = &'a str> {
    results.varied.iter().map(|parameter| parameter.name.as_str())
}

/// The settings' values. A number stays one, though it starts with a minus sign.
fn cells(settings: &[(String, String)]) -> Vec<Cow<'_, str>> {
    settings.iter().map(|(_, value)| if value.parse::<f64>().is_ok() { value.into() } else { text(value) }).collect()
}
