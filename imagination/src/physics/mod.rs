//! The physics tier: rehearsals on worker threads that each keep one Rapier pipeline.

mod gaps;
mod job;
mod judge;
mod playout;

use crate::error::Error;
use crate::played::Played;
use crate::trial::Trial;
use job::Job;
use rayon::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Threads of their own, so that a tick's work never waits behind a long batch. They end when this is dropped.
pub struct Workers(rayon::ThreadPool);

impl Workers {
    pub fn start(threads: usize) -> Result<Self, Error> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .thread_name(|index| format!("mindseye-physics-{index}"));
        pool.build().map(Self).map_err(|error| Error::Worker(error.to_string()))
    }

    pub fn run(&self, trials: &[Trial<'_>]) -> Result<Vec<Played>, Error> {
        let run_all = || self.0.install(|| trials.par_iter().map(|trial| Job::new(trial).run()).collect());
        catch_unwind(AssertUnwindSafe(run_all)).map_err(|_| Error::Worker("a playout panicked".into()))
    }
}
