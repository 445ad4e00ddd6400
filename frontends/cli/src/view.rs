//! `mindseye view`

use crate::options::Start;
use crate::printing::Printout;
use mindseye::Error;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A TOML file, which is loaded again whenever it changes, or the name of a demo.
    #[arg(default_value = "crossing")]
    scenario: PathBuf,
    #[command(flatten)]
    start: Start,
}

#[cfg(feature = "viewer")]
pub fn run(Arguments { scenario, start }: Arguments) -> Result<Printout, Error> {
    // A mistake is better told here than in a window.
    start.scenario(&scenario)?;
    let source = mindseye_viewer::Source { path: scenario, settings: start.set, seed: start.seed };
    mindseye_viewer::open_without(source, &start.without, start.device.open()?)?;
    Ok(Printout { text: String::new(), json: serde_json::json!({}) })
}

#[cfg(not(feature = "viewer"))]
pub fn run(Arguments { scenario, .. }: Arguments) -> Result<Printout, Error> {
    let instead = format!("`mindseye run {} --out DIR` writes a report to open in a browser", scenario.display());
    Err(Error::Failed(format!("this build has no viewer; {instead}")))
}
