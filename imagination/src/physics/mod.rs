//! The physics tier: rehearsals on worker threads that each keep one Rapier pipeline.

mod job;
mod judge;

use crate::error::Error;
use crate::outcome::Outcome;
use crate::playouts::Playouts;
use crossbeam_channel::{Receiver, Sender, unbounded};
use job::Job;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// Where an outcome goes in the caller's lists.
#[derive(Clone, Copy)]
struct Place {
    job: usize,
    sequence: usize,
}

/// One playout, for whichever worker is free.
struct Task {
    job: Arc<Job>,
    place: Place,
    /// `None` reports a panic that was not in a user's code.
    reply: Sender<(Place, Option<Outcome>)>,
}

/// The workers end when this is dropped.
pub struct Workers {
    tasks: Sender<Task>,
}

impl Workers {
    pub fn start(threads: usize) -> std::io::Result<Self> {
        let (tasks, inbox) = unbounded();
        for number in 0..threads {
            let inbox = inbox.clone();
            std::thread::Builder::new().name(format!("mindseye-physics-{number}")).spawn(move || work(inbox))?;
        }
        Ok(Self { tasks })
    }

    pub fn run(&self, batch: &[Playouts]) -> Result<Vec<Vec<Outcome>>, Error> {
        let (reply, replies) = unbounded();
        for (number, playouts) in batch.iter().enumerate() {
            let job = Arc::new(Job::new(playouts.clone()));
            for sequence in 0..playouts.count() {
                let task = Task { job: job.clone(), place: Place { job: number, sequence }, reply: reply.clone() };
                self.tasks.send(task).map_err(|_| Error::Worker("the physics workers have stopped".into()))?;
            }
        }
        drop(reply);
        let mut outcomes: Vec<_> = batch.iter().map(|playouts| vec![None; playouts.count()]).collect();
        for (place, outcome) in replies {
            outcomes[place.job][place.sequence] = outcome;
        }
        let complete: Option<_> = outcomes.into_iter().map(|outcomes| outcomes.into_iter().collect()).collect();
        complete.ok_or_else(|| Error::Worker("a playout panicked".into()))
    }
}

fn work(inbox: Receiver<Task>) {
    let mut scratch = None;
    for Task { job, place, reply } in inbox {
        let outcome = catch_unwind(AssertUnwindSafe(|| job.play(place.sequence, &mut scratch)));
        _ = reply.send((place, outcome.ok()));
    }
}
