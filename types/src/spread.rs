//! Loops that run on worker threads.
//!
//! Only the loop goes to the workers. What is serial stays on the calling thread, whose CPU time therefore says how far more
//! cores could help.

use rayon::iter::plumbing::{Producer, ProducerCallback};
use rayon::prelude::*;

/// Without optimisation, the frame of one function in SIMD takes up to 4 MB. Workers then have stacks for that, and do every loop.
pub const IS_UNOPTIMISED: bool = matches!(env!("OPT_LEVEL").as_bytes(), b"0");

/// Worker threads.
pub trait Workers: Sync {
    /// `None` if there are none.
    fn pool(&self) -> Option<&rayon::ThreadPool>;
}

/// No workers: the calling thread does everything.
pub struct ThisThread;

impl Workers for ThisThread {
    fn pool(&self) -> Option<&rayon::ThreadPool> {
        None
    }
}

/// Ways to run a parallel iterator. `grain` is the fewest items that are worth waking a thread for.
pub trait Spread: IndexedParallelIterator {
    /// Does `work` for each item. The calling thread does it itself if there are fewer than two grains.
    fn spread(self, workers: &impl Workers, grain: usize, work: impl Fn(Self::Item) + Sync + Send) {
        match workers.pool().filter(|_| IS_UNOPTIMISED || self.len() >= 2 * grain) {
            Some(pool) => pool.install(|| self.with_min_len(grain).for_each(work)),
            None => self.with_producer(InOrder(work)),
        }
    }

    /// Replaces the contents of `results` by the items, in their order.
    fn spread_into(self, workers: &impl Workers, grain: usize, results: &mut Vec<Self::Item>) {
        results.clear();
        match workers.pool().filter(|_| IS_UNOPTIMISED || self.len() >= 2 * grain) {
            Some(pool) => pool.install(|| self.with_min_len(grain).collect_into_vec(results)),
            None => self.with_producer(InOrder(|item| results.push(item))),
        }
    }
}

impl<I: IndexedParallelIterator> Spread for I {}

/// Runs a parallel iterator as a plain one. Rayon's own ways would start its global pool.
struct InOrder<F>(F);

impl<T, F: FnMut(T)> ProducerCallback<T> for InOrder<F> {
    type Output = ();

    fn callback<P: Producer<Item = T>>(self, producer: P) {
        producer.into_iter().for_each(self.0);
    }
}
