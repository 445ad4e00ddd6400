//! `mindseye selftest`

use crate::options::DeviceArguments;
use crate::printing::{Printout, progress};
use mindseye::Error;
use mindseye_benches::selftest;
use serde_json::json;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    device: DeviceArguments,
}

/// A report that fails is the one that is needed most, so it is printed too, before the error.
pub fn run(arguments: Arguments, as_json: bool) -> Result<Printout, Error> {
    let bar = progress(1, "cases");
    let starting = |case: &str, index: usize, count: usize| {
        bar.set_length(count as u64);
        bar.set_position(index as u64);
        bar.set_message(case.to_owned());
    };
    let report = selftest::run(&arguments.device.options(), env!("MINDSEYE_COMMIT"), starting)?;
    bar.finish_and_clear();

    let printout = Printout { text: report.to_string(), json: json!(report) };
    if report.passed {
        return Ok(printout);
    }
    printout.print(as_json)?;
    let advice = "please report that with this output, and meanwhile use `--backend cpu` for other commands";
    Err(Error::Failed(format!("the self-test failed; {advice}")))
}
