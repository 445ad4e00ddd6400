//! A figure, and the checks that stand behind it.

use mindseye::perception::SimdLimit;
use mindseye::{Backend, Device, DeviceOptions, Error};
use serde::Serialize;
use std::collections::BTreeMap;

/// How fast a workload ran, in its unit per second.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Measurement {
    /// The median over the rounds.
    pub per_second: f64,
    /// The lower and the upper quartile.
    pub quartiles: [f64; 2],
    /// The timed rounds, which follow one that warms up.
    pub rounds: usize,
    /// The work in a round.
    pub per_round: f64,
    /// Further figures, named with their units.
    #[serde(flatten)]
    pub figures: BTreeMap<&'static str, f64>,
    /// Each kernel's milliseconds in one round, from timestamps on the GPU.
    pub stage_ms: Vec<(&'static str, f64)>,
    /// What was compared before the figure was given.
    pub checks: Vec<Check>,
}

/// A comparison that passed.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    /// The end of a sentence that starts with "`held` of `all`".
    pub what: &'static str,
    /// See `what`.
    pub held: u64,
    /// See `what`.
    pub all: u64,
}

impl Measurement {
    /// Fails unless there are `comparisons`, and at least `min_share` of them hold.
    pub(crate) fn require(
        &mut self,
        what: &'static str,
        min_share: f64,
        comparisons: impl IntoIterator<Item = bool>,
    ) -> Result<(), Error> {
        let mut held = 0;
        let mut all = 0;
        for holds in comparisons {
            held += u64::from(holds);
            all += 1;
        }
        if all == 0 {
            return Err(Error::Failed(format!("nothing shows that {what}, so there is no figure")));
        }
        if (held as f64) < min_share * all as f64 {
            return Err(Error::Failed(format!(
                "the results are wrong, so there is no figure: only {held} of {all} {what}"
            )));
        }
        self.checks.push(Check { what, held, all });
        Ok(())
    }
}

/// The CPU path at its narrowest, to check other paths against.
pub fn plain_device() -> Result<Device, Error> {
    let mut options = DeviceOptions::default();
    options.backend = Backend::Cpu;
    options.simd = SimdLimit::Baseline;
    Ok(Device::open(&options)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_needs_its_share_of_at_least_one_comparison() {
        let mut measurement = Measurement::default();
        assert!(measurement.require("agree", 0.0, []).is_err());
        assert!(measurement.require("agree", 0.6, [true, false]).is_err());
        measurement.require("agree", 0.5, [true, false]).unwrap();
        assert!(matches!(measurement.checks[..], [Check { held: 1, all: 2, .. }]));
    }
}
