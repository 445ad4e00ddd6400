//! Where a run stands in time, and the random numbers that go with that.

use mindseye_scenario::TickRate;
use mindseye_types::{Purpose, Stream};

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub seed: u64,
    /// The tick that is running, or that will run next.
    pub tick: u64,
    pub rate: TickRate,
}

impl Clock {
    /// Simulated seconds since the start.
    pub fn time(self) -> f64 {
        self.rate.seconds(self.tick)
    }

    /// The length of a tick.
    pub fn step_seconds(self) -> f32 {
        self.rate.seconds(1) as f32
    }

    /// Whether a row does now what it does every so many ticks. Rows are spread evenly over the ticks.
    pub fn is_turn(self, row: usize, every: u64) -> bool {
        every == 1 || (self.tick + row as u64).is_multiple_of(every)
    }

    /// A row's own numbers for this tick.
    pub fn random(self, row: usize, purpose: Purpose) -> Stream {
        Stream::new(self.seed, row as u64, self.tick, purpose)
    }

    #[must_use]
    pub fn next(self) -> Self {
        Self { tick: self.tick + 1, ..self }
    }
}
