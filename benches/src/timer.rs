//! Timing rounds of work.

use crate::host_time::{self, HostTime};
use crate::measurement::Measurement;
use mindseye::{Device, Error};
use mindseye_shaders::DeviceExt;
use std::time::{Duration, Instant};

const MIN_ROUNDS: usize = 3;

pub struct Timer<'a> {
    pub device: &'a Device,
    pub min_duration: Duration,
}

impl Timer<'_> {
    /// `round` does the work once, and says how much that was. It has `items` eyes, agents or playouts.
    pub fn time(&self, items: usize, mut round: impl FnMut() -> Result<f64, Error>) -> Result<Measurement, Error> {
        let mut per_round = round()?;
        let start = Instant::now();
        let before = self.device.traffic();
        let mut rates = Vec::new();
        let mut host_times = Vec::new();
        while rates.len() < MIN_ROUNDS || start.elapsed() < self.min_duration {
            let host_before = HostTime::so_far(self.device);
            let start = Instant::now();
            per_round = round()?;
            rates.push(per_round / start.elapsed().as_secs_f64());
            host_times.push(HostTime::so_far(self.device).since(host_before));
        }
        let after = self.device.traffic();

        rates.sort_by(f64::total_cmp);
        let rounds = rates.len();
        let mut measurement = Measurement {
            per_second: rates[rounds / 2],
            quartiles: [rates[rounds / 4], rates[3 * rounds / 4]],
            rounds,
            per_round,
            ..Measurement::default()
        };
        if after.submissions > before.submissions {
            let each = |count: u64, items: usize| count as f64 / (rounds * items) as f64;
            measurement.figures.extend([
                ("bytes_uploaded_each", each(after.uploaded - before.uploaded, items)),
                ("bytes_read_back_each", each(after.read_back - before.read_back, items)),
                ("dispatches_per_round", each(after.dispatches - before.dispatches, 1)),
                ("submissions_per_round", each(after.submissions - before.submissions, 1)),
                ("creations_per_round", each(after.creations - before.creations, 1)),
            ]);
            measurement.figures.extend(host_time::figures(&host_times, items));
            self.add_profile(&mut measurement, round)?;
        }
        Ok(measurement)
    }

    /// Counting on the GPU takes time, so it has a round of its own.
    fn add_profile(
        &self,
        measurement: &mut Measurement,
        round: impl FnOnce() -> Result<f64, Error>,
    ) -> Result<(), Error> {
        let (result, profile) = self.device.profile(round);
        result?;
        let profile = profile.unwrap_or_default();
        if profile.views > 0 {
            measurement.figures.extend([
                ("shape_tests_per_pixel", profile.shape_tests as f64 / profile.pixels as f64),
                ("device_bytes_per_view", profile.view_bytes as f64 / profile.views as f64),
            ]);
        }
        for (kernel, time) in profile.stages {
            let stage = kernel.rsplit('/').next().unwrap_or(kernel);
            measurement.stage_ms.push((stage, 1e3 * time.as_secs_f64()));
        }
        Ok(())
    }
}
