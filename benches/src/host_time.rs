//! The CPU time that the host spends beside a GPU. It caps a crowd however fast the card is, and can be measured without one.

use cpu_time::ThreadTime;
use mindseye::Device;
use mindseye_shaders::DeviceExt;
use std::time::Duration;

/// The CPU time of our own threads. A driver's threads, which on llvmpipe do all of the device's work, are left out.
#[derive(Clone, Copy, Debug)]
pub struct HostTime {
    /// The calling thread does what is serial.
    main: Duration,
    workers: Duration,
}

impl HostTime {
    pub fn so_far(device: &Device) -> Self {
        let this_thread = || ThreadTime::now().as_duration();
        let workers = device.install(|| rayon::broadcast(|_| this_thread()));
        Self { main: this_thread(), workers: workers.into_iter().sum() }
    }

    pub fn since(self, earlier: Self) -> Self {
        Self { main: self.main - earlier.main, workers: self.workers - earlier.workers }
    }

    /// Amdahl's law, for a device that takes no time.
    fn rounds_per_second(self, cores: u32) -> f64 {
        (self.main + self.workers / cores).as_secs_f64().recip()
    }
}

/// The figures of the median of some rounds, each of which had `items` eyes, agents or playouts.
pub fn figures(rounds: &[HostTime], items: usize) -> [(&'static str, f64); 4] {
    let median = |part: fn(&HostTime) -> Duration| {
        let mut times: Vec<Duration> = rounds.iter().map(part).collect();
        times.sort_unstable();
        times[times.len() / 2]
    };
    let time = HostTime { main: median(|time| time.main), workers: median(|time| time.workers) };
    let microseconds_each = |time: Duration| 1e6 * time.as_secs_f64() / items as f64;
    [
        ("main_thread_microseconds_each", microseconds_each(time.main)),
        ("all_threads_microseconds_each", microseconds_each(time.main + time.workers)),
        ("host_rounds_per_second_on_8_cores", time.rounds_per_second(8)),
        ("host_rounds_per_second_on_16_cores", time.rounds_per_second(16)),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_workers_time_is_shared_among_cores() {
        let round =
            |main, workers| HostTime { main: Duration::from_millis(main), workers: Duration::from_millis(workers) };
        let figures = figures(&[round(900, 9000), round(20, 640), round(10, 600)], 100_000);
        for ((name, got), expected) in figures.into_iter().zip([0.2, 6.6, 10.0, 1000.0 / 60.0]) {
            assert!((got - expected).abs() < 1e-9, "{name} is {got}");
        }
    }
}
