//! How well saliency maps predict where people looked: what `mindseye score` does.

mod entries;
mod fixations;
mod map;
mod metrics;
#[cfg(feature = "plots")]
mod plot;
mod sheet;

pub use entries::Entries;
pub(crate) use entries::Entry;
pub use fixations::Fixations;

use crate::error::Error;
use crate::folder::Folder;
use crate::table::{Table, text};
use entries::LeftOut;
use map::Map;
use metrics::{Judge, METRICS, Values, Viewing};
use mindseye_shaders::{Device, DeviceExt};
use mindseye_types::{Estimate, check, memory};
use mindseye_world::FileError;
use rayon::prelude::*;
use serde_json::{Value, json};
use std::fmt;
use std::path::Path;

/// What is written.
pub const FILES: [&str; 3] = ["scores.csv", "scores.svg", "scores.cases.png"];
/// The last is there only if the table names viewers.
const BASELINES: [&str; 3] = ["centre_bias", "uniform", "other_viewers"];

/// The scores of some models, and of the baselines.
pub struct Scores {
    entries: Entries,
    viewings: Vec<Viewing>,
    /// By picture, and then for each model and each baseline.
    values: Vec<Vec<Values>>,
    left_out: LeftOut,
    /// What the user should know.
    pub notices: Vec<String>,
}

/// `sigma` is the blur of the fixations, in pixels. With `out`, the table, the plot and the sheet are written there.
pub fn score(
    device: &Device,
    mut entries: Entries,
    fixations: Fixations,
    sigma: Option<f64>,
    out: Option<&Path>,
) -> Result<Scores, Error> {
    sigma.map_or(Ok(()), |sigma| check::between("sigma", sigma, 0.1, 10_000.0))?;
    let files = entries.all.iter().flat_map(|entry| entry.maps.iter().chain(&entry.picture));
    let inputs: Vec<_> = files.chain([&fixations.path]).collect();
    let folder = out.map(|out| Folder::create(out, &inputs)?.claim(&FILES)).transpose()?;
    let has_viewers = fixations.has_viewers;
    let (viewings, left_out) = entries.viewings(fixations, sigma)?;

    // A thread holds about eight maps of its picture at once.
    let largest = viewings.iter().map(|viewing| viewing.size[0] * viewing.size[1]).max().unwrap_or(0);
    memory::check("maps", (8 * largest * size_of::<f64>() * device.threads().min(viewings.len())) as u64)?;
    let score_picture = |(index, entry): (usize, &Entry)| {
        let judge = Judge::new(&viewings, index);
        let size = viewings[index].size;
        let of_file = |path: &std::path::PathBuf| Ok(judge.score(&Map::read(path)?.resized(size)));
        let mut values = entry.maps.iter().map(of_file).collect::<Result<Vec<_>, FileError>>()?;
        values.extend([judge.score(&judge.centre), judge.score(&Map::from_fn(size, |_, _| 1.0))]);
        values.extend(has_viewers.then(|| judge.score_other_viewers()));
        Ok(values)
    };
    // Of several broken files, the first is named, whichever thread meets one first.
    let results: Vec<Result<_, FileError>> =
        device.install(|| entries.all.par_iter().enumerate().map(score_picture).collect());
    let values = results.into_iter().collect::<Result<_, _>>()?;
    let scores = Scores { notices: std::mem::take(&mut entries.notices), entries, viewings, values, left_out };
    if let Some(mut folder) = folder {
        scores.write_table(&mut folder)?;
        #[cfg(feature = "plots")]
        plot::write(&mut folder, &scores)?;
        sheet::write(&mut folder, &scores)?;
        folder.commit()?;
    }
    Ok(scores)
}

impl Scores {
    /// The models' and then the baselines'.
    fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.models.iter().map(String::as_str).chain(BASELINES).take(self.values[0].len())
    }

    /// The mean over pictures.
    fn estimate(&self, model: usize, metric: usize) -> Estimate {
        Estimate::of(self.values.iter().filter_map(|values| values[model][metric]))
    }

    fn write_table(&self, folder: &mut Folder) -> Result<(), Error> {
        let columns = ["image", "model", "fixations"].into_iter().chain(METRICS.map(|(key, _)| key));
        let mut table = Table::with_columns(folder, "scores.csv", columns)?;
        for ((entry, viewing), values) in self.entries.all.iter().zip(&self.viewings).zip(&self.values) {
            for (name, values) in self.names().zip(values) {
                table.row((text(&entry.name), text(name), viewing.fixations.len(), values))?;
            }
        }
        table.finish()
    }

    /// The first model's scores also stand at the top level. What is not a number is null.
    pub fn to_json(&self) -> Value {
        let summary = |model: usize| {
            let mut summary = json!({});
            for (metric, (key, _)) in METRICS.iter().enumerate() {
                let Estimate { mean, margin, .. } = self.estimate(model, metric);
                summary[key] = json!(mean);
                summary["intervals"][key] = json!(margin.is_finite().then_some([mean - margin, mean + margin]));
            }
            summary
        };
        let mut all = summary(0);
        for (model, name) in self.names().enumerate() {
            all[if model < self.entries.models.len() { "models" } else { "baselines" }][name] = summary(model);
        }
        all["images"] = json!(self.viewings.len());
        all["fixations"] = json!(self.viewings.iter().map(|viewing| viewing.fixations.len()).sum::<usize>());
        all["left_out"] = json!(self.left_out);
        all
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.names().map(|name| name.chars().count()).max().unwrap_or_default();
        writeln!(out, "means over {} pictures, with 95% intervals", self.viewings.len())?;
        writeln!(out, "{:width$}{}", "", METRICS.map(|(_, name)| format!("{name:>16}")).concat())?;
        for (model, name) in self.names().enumerate() {
            let cells: String = (0..METRICS.len())
                .map(|metric| format!("{:>16}", format!("{:.3}", self.estimate(model, metric))))
                .collect();
            let name = if model < self.entries.models.len() { name.into() } else { name.replace('_', " ") };
            writeln!(out, "{name:width$}{cells}")?;
        }
        Ok(())
    }
}
