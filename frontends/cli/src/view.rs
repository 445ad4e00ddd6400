//! `mindseye view`

use crate::common::Report;
use crate::start::Start;
use mindseye::Error;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A TOML file, which is loaded again whenever it changes, or the name of a demo.
    #[arg(default_value = "plaza")]
    scenario: PathBuf,
    #[command(flatten)]
    start: Start,
}

#[cfg(feature = "viewer")]
pub fn run(Arguments { scenario, start }: Arguments) -> Result<Report, Error> {
    // A mistake is better told here than in a window.
    start.scenario(&scenario)?;
    mindseye_viewer::open(scenario, start.set, start.seed, start.device.open()?)?;
    Ok(Report { text: String::new(), json: serde_json::json!({}) })
}

#[cfg(not(feature = "viewer"))]
pub fn run(Arguments { scenario, .. }: Arguments) -> Result<Report, Error> {
    let instead = format!("`mindseye run {} --out DIR` writes a report to open in a browser", scenario.display());
    Err(Error::Failed(format!("this build has no viewer; {instead}")))
}
