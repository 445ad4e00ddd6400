//! A sweep's results as tables, a plot and words.

#[cfg(feature = "plots")]
mod plot;
mod results;
mod summary;
mod tables;

pub use results::{Measures, Results, Run, VariedParameter, count_by_target};

use crate::error::Error;
use crate::folder::Folder;
use summary::Summary;

/// Writes sweep.csv, summary.csv and, with the feature `plots`, sweep.svg. Gives the summary in words.
pub fn write(mut folder: Folder, results: &Results<'_>) -> Result<String, Error> {
    let summary = Summary::of(results);
    tables::write_runs(&mut folder, results, &summary.measures)?;
    tables::write_summary(&mut folder, results, &summary)?;
    #[cfg(feature = "plots")]
    plot::write(&mut folder, results, &summary)?;
    folder.commit()?;
    Ok(summary.in_words())
}
