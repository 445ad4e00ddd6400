//! What a station needs: entrances, queues, groups, movers on paths and encounters.

mod company;
mod entrances;
mod paths;
mod queues;

use crate::{device, start};
use mindseye::{Backend, Simulation};

const BODY: &str = "[kinds.body]\nshape = 'capsule'\nradius = 0.2\nhalf_height = 0.65\nwalker = {}\n";

/// Adds the kind `body`, a walker without a mind.
fn with_body(toml: &str) -> String {
    format!("{toml}\n{BODY}")
}

fn begin(toml: &str, seed: u64) -> Simulation {
    start(&with_body(toml), &[], &device(Backend::Cpu, 1), seed)
}
