//! The way in: playouts on demand, and planning beside the caller's own work.

use crate::error::Error;
use crate::outcome::Outcome;
use crate::planner::{self, Answer, Deliberation, Question};
use crate::playouts::Playouts;
use crate::sketch::Sketch;
use crate::tiers::Tiers;
use crossbeam_channel::{Receiver, Sender, bounded, unbounded};
use mindseye_shaders::Device;
use std::sync::Arc;
use std::thread::JoinHandle;

/// Runs playouts. Results depend on the backend, but not on the number of threads or on what else is in a batch.
pub struct Imagination {
    tiers: Arc<Tiers>,
    /// Started by the first question.
    planner: Option<Planner>,
}

impl Imagination {
    /// Imagination on a device.
    pub fn new(device: &Device) -> Self {
        Self { tiers: Tiers::new(device).into(), planner: None }
    }

    /// Plays each image out in the sketch tier if that can express it, or else in physics, and gives an outcome per sequence.
    pub fn play(&self, batch: &[Playouts]) -> Result<Vec<Vec<Outcome>>, Error> {
        self.tiers.play(batch)
    }

    /// Plays everything out in the sketch tier, and gives an outcome per sequence.
    pub fn sketch(&self, batch: &[Playouts]) -> Result<Vec<Vec<Outcome>>, Error> {
        self.tiers.sketch(&batch.iter().map(Sketch::new).collect::<Result<Vec<_>, _>>()?)
    }

    /// Plays everything out in the physics tier, and gives an outcome per sequence.
    pub fn physics(&self, batch: &[Playouts]) -> Result<Vec<Vec<Outcome>>, Error> {
        self.tiers.physics(batch)
    }

    /// Starts to look for plans, as one batch, and returns at once.
    pub fn ask(&mut self, questions: Vec<Question>) -> Result<Pending, Error> {
        mindseye_shaders::process::claim()?;
        let mut deliberations = Vec::with_capacity(questions.len());
        for (index, question) in questions.into_iter().enumerate() {
            let checked = Deliberation::new(question).map_err(|error| error.within(format_args!("questions[{index}]")));
            deliberations.push(checked?);
        }
        let planner = match &self.planner {
            Some(planner) => planner,
            None => self.planner.insert(Planner::start(self.tiers.clone())?),
        };
        let (reply, pending) = bounded(1);
        planner.requests.send(Request { deliberations, reply }).map_err(|_| stopped())?;
        Ok(Pending(pending))
    }
}

/// The planner may be inside the GPU's driver, which must not outlive the process's own shutdown.
impl Drop for Imagination {
    fn drop(&mut self) {
        if let Some(Planner { requests, thread }) = self.planner.take() {
            drop(requests);
            _ = thread.join();
        }
    }
}

type Reply = Result<Vec<Answer>, Error>;

struct Request {
    deliberations: Vec<Deliberation>,
    reply: Sender<Reply>,
}

/// A thread that answers requests in their order, until their sender is dropped.
struct Planner {
    requests: Sender<Request>,
    thread: JoinHandle<()>,
}

impl Planner {
    fn start(tiers: Arc<Tiers>) -> Result<Self, Error> {
        let (requests, inbox) = unbounded();
        let work = move || {
            for Request { deliberations, reply } in inbox {
                _ = reply.send(planner::answer(&tiers, deliberations));
            }
        };
        let thread = std::thread::Builder::new().name("mindseye-planner".into()).spawn(work);
        Ok(Self { requests, thread: thread.map_err(|error| Error::Worker(error.to_string()))? })
    }
}

fn stopped() -> Error {
    Error::Worker("the planner has stopped".into())
}

/// Answers that are being worked on.
#[derive(Debug)]
pub struct Pending(Receiver<Reply>);

impl Pending {
    /// Waits for one answer per question.
    pub fn wait(self) -> Result<Vec<Answer>, Error> {
        self.0.recv().map_err(|_| stopped())?
    }
}
