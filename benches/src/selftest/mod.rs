//! `mindseye selftest`: every kernel on one adapter, held to the CPU path.
//!
//! A case gives both backends the same work through the API that programs use, and compares what comes back. The report
//! fails if a kernel was never dispatched, so whoever adds a kernel must add a case to `cases`.

mod comparison;
mod controls;
mod finishes;
mod flocks;
mod pair;
mod pictures;
mod report;
mod runner;
mod scenes;
mod sketches;
mod table;
mod tolerances;
mod views;

pub use report::Report;

use mindseye::{DeviceOptions, Error};
use runner::Case;

fn cases() -> Vec<Case> {
    [views::cases(), pictures::cases(), flocks::cases(), sketches::cases(), controls::cases()]
        .into_iter()
        .flatten()
        .collect()
}

/// Runs all cases on the adapter that `options` name, or else on the most capable one, even if that is in software.
///
/// It fails only if it cannot start: a case that fails is a line of the report. `starting` is told each case's name, its
/// place, and the number of cases.
pub fn run(options: &DeviceOptions, commit: &str, starting: impl FnMut(&str, usize, usize)) -> Result<Report, Error> {
    runner::run(&cases(), options, commit, starting)
}
