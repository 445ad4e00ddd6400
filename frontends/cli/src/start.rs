//! What it takes to start a simulation.

use crate::common::DeviceArguments;
use mindseye::{Error, Scenario, Simulation};
use std::path::Path;

#[derive(clap::Args)]
pub struct Start {
    /// Override a parameter that the scenario declares.
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    pub set: Vec<(String, String)>,
    /// The same seed gives the same run.
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    #[command(flatten)]
    pub device: DeviceArguments,
}

pub fn setting(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.trim().into(), value.into()))
        .ok_or("it must have the form NAME=VALUE")
}

impl Start {
    /// A file wins over a demo of the same name.
    pub fn scenario(&self, path: &Path) -> Result<Scenario, Error> {
        let settings: Vec<(&str, &str)> =
            self.set.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        Scenario::find(path, mindseye_demos::sources(), &settings)
    }

    pub fn simulation(self, path: &Path) -> Result<Simulation, Error> {
        let (scenario, device) = (self.scenario(path)?, self.device.open()?);
        Simulation::new(scenario, &device, self.seed)
    }
}
