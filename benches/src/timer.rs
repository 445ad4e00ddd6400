//! Timing rounds of work, and checking what they gave.

use mindseye::{Device, Error};
use mindseye_shaders::DeviceExt;
use serde::Serialize;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// How fast a workload ran, in its [`unit`](crate::Workload::unit) per second.
#[derive(Clone, Debug, Serialize)]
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
    /// Fails unless at least the share `least` of `checks` hold.
    pub(crate) fn require(
        &mut self,
        what: &'static str,
        least: f64,
        checks: impl IntoIterator<Item = bool>,
    ) -> Result<(), Error> {
        let (held, all) = checks.into_iter().fold((0, 0), |(held, all), check| (held + u64::from(check), all + 1));
        if (held as f64) < least * all as f64 {
            return Err(Error::Failed(format!(
                "the results are wrong, so there is no figure: only {held} of {all} {what}"
            )));
        }
        self.checks.push(Check { what, held, all });
        Ok(())
    }
}

pub struct Timer<'a> {
    pub device: &'a Device,
    pub least: Duration,
}

impl Timer<'_> {
    /// `round` does the work once, and says how much that was. It has `items` eyes, agents or playouts.
    pub fn time(&self, items: usize, mut round: impl FnMut() -> Result<f64, Error>) -> Result<Measurement, Error> {
        let mut per_round = round()?;
        let (start, before, mut rates) = (Instant::now(), self.device.traffic(), Vec::new());
        while rates.len() < 3 || start.elapsed() < self.least {
            let start = Instant::now();
            per_round = round()?;
            rates.push(per_round / start.elapsed().as_secs_f64());
        }
        rates.sort_by(f64::total_cmp);
        let (after, rounds) = (self.device.traffic(), rates.len());
        let (mut figures, mut stage_ms) = (BTreeMap::new(), Vec::new());
        if after.submissions > before.submissions {
            let each = |count: u64, items: usize| count as f64 / (rounds * items) as f64;
            figures.extend([
                ("bytes_uploaded_each", each(after.uploaded - before.uploaded, items)),
                ("bytes_read_back_each", each(after.read_back - before.read_back, items)),
                ("dispatches_per_round", each(after.dispatches - before.dispatches, 1)),
                ("submissions_per_round", each(after.submissions - before.submissions, 1)),
                ("creations_per_round", each(after.creations - before.creations, 1)),
            ]);
            // Counting takes time, so it has a round of its own.
            let (result, profile) = self.device.profile(round);
            let profile = result.map(|_| profile.unwrap_or_default())?;
            if profile.views > 0 {
                figures.insert("shape_tests_per_pixel", profile.shape_tests as f64 / profile.pixels as f64);
                figures.insert("device_bytes_per_view", profile.view_bytes as f64 / profile.views as f64);
            }
            let stage = |kernel: &'static str| kernel.rsplit('/').next().unwrap_or(kernel);
            stage_ms.extend(profile.stages.iter().map(|(kernel, time)| (stage(kernel), 1e3 * time.as_secs_f64())));
        }
        let quartiles = [rates[rounds / 4], rates[3 * rounds / 4]];
        Ok(Measurement {
            per_second: rates[rounds / 2],
            quartiles,
            rounds,
            per_round,
            figures,
            stage_ms,
            checks: Vec::new(),
        })
    }
}
