//! `mindseye guidelines`

use crate::printing::{Printout, note, progress, say};
use clap::builder::PossibleValuesParser;
use mindseye::{Backend, Device, DeviceOptions, Error};
use mindseye_benches::guidelines::{self, TESTS, Test};
use mindseye_reports::Folder;
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// The tests to run [default: all].
    #[arg(value_name = "TEST", value_parser = PossibleValuesParser::new(TESTS.iter().map(|test| test.name)), ignore_case = true)]
    tests: Vec<String>,
    /// Also write the table, the plots and the scenarios to this folder.
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Runs of each scenario, from --seed on.
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=1000))]
    seeds: u32,
    /// The first seed.
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,
    /// Worker threads [default: one per core].
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
}

pub fn run(arguments: Arguments) -> Result<Printout, Error> {
    let is_named = |test: &Test| arguments.tests.iter().any(|name| name.eq_ignore_ascii_case(test.name));
    let tests: Vec<Test> = TESTS.iter().copied().filter(|test| arguments.tests.is_empty() || is_named(test)).collect();
    let first_seed = u64::from(arguments.seed);
    let seeds = first_seed..first_seed + u64::from(arguments.seeds);
    // Nobody in these scenarios has eyes, so a GPU would have nothing to do.
    let mut options = DeviceOptions::default();
    options.backend = Backend::Cpu;
    options.threads = arguments.threads;
    let device = Device::open(&options)?;
    let no_inputs: &[PathBuf] = &[];
    let folder = arguments
        .out
        .as_ref()
        .map(|out| Folder::create(out, no_inputs)?.claim(&["guidelines.md", "guidelines.json"]))
        .transpose()?;

    let bar = progress(tests.len() as u64, "tests");
    let announced = bar.wrap_iter(tests.into_iter()).inspect(|test| bar.set_message(test.name));
    let report = guidelines::run(announced, seeds, &device)?;
    match folder.zip(arguments.out) {
        Some((folder, out)) => {
            report.write(folder)?;
            say(format_args!("wrote {}", out.display()));
        }
        None => note("--out DIR also writes the plots and the scenarios"),
    }
    Ok(Printout { text: report.to_string(), json: json!(report) })
}
