//! What the Python package needs beyond the API.

pub use crate::copies::Copies;

use crate::error::Error;
use crate::scenario::Scenario;
use crate::simulation::Simulation;
use mindseye_scenario::{Description, Extensions};
use mindseye_shaders::Device;
use mindseye_types::Invalid;
use std::path::Path;

/// All that was compiled from a scenario.
pub fn description(scenario: &Scenario) -> &Description {
    &scenario.description
}

/// Refuses an agent that [`Simulation::drive`] would refuse.
pub fn check_drivable(simulation: &Simulation, agent: u32) -> Result<(), Invalid> {
    simulation.drivable_row(agent).map(drop)
}

/// A checkpoint in memory.
pub fn pickle(simulation: &Simulation) -> Vec<u8> {
    let mut bytes = Vec::new();
    simulation.write_checkpoint(&mut bytes, None).expect("it is written to memory");
    bytes
}

/// Undoes [`pickle`].
pub fn unpickle(bytes: &[u8], device: &Device) -> Result<Simulation, Error> {
    Simulation::read_checkpoint(bytes, Path::new("the pickle"), device, &Extensions::new())
}
