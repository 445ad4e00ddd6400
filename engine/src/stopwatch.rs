//! The wall-clock time of each stage of the tick.

use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub enum Stage {
    Sense,
    Think,
    Imagine,
    Act,
}

pub struct Stopwatch {
    /// By stage, with its name.
    pub totals: [(&'static str, Duration); 4],
    /// When the last stage ended.
    since: Instant,
}

impl Stopwatch {
    pub fn new() -> Self {
        Self { totals: ["sense", "think", "imagine", "act"].map(|name| (name, Duration::ZERO)), since: Instant::now() }
    }

    pub fn start(&mut self) {
        self.since = Instant::now();
    }

    /// Counts the time since the last stage ended towards `stage`.
    pub fn lap(&mut self, stage: Stage) {
        let now = Instant::now();
        self.totals[stage as usize].1 += now - self.since;
        self.since = now;
    }
}
