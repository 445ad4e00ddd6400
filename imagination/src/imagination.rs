//! The way in: playouts on demand, and planning beside the caller's own work.

use crate::batch::Batch;
use crate::controls::Controls;
use crate::error::Error;
use crate::outcome::Outcome;
use crate::playouts::Playouts;
use crate::questions::{self, Answer, Deliberation, Question};
use crate::rollouts::Rollouts;
use crate::start::Start;
use crate::tiers::{Tier, Tiers};
use crate::timing::check_trace;
use crate::trial::Trial;
use crossbeam_channel::{Receiver, Sender, bounded, unbounded};
use mindseye_shaders::Device;
use mindseye_types::check;
use std::sync::Arc;
use std::thread::JoinHandle;

/// The most playouts of a batch times the things that move in each, whose last motions are kept.
const MAX_PATHS: usize = 1 << 27;

/// Runs playouts. Results depend on the backend, but not on the number of threads or on what else is in a batch.
pub struct Imagination {
    pub(crate) tiers: Arc<Tiers>,
    /// Started by the first question.
    answerer: Option<Answerer>,
}

impl Imagination {
    /// Imagination on a device.
    pub fn new(device: &Device) -> Self {
        Self { tiers: Tiers::new(device).into(), answerer: None }
    }

    /// Plays each image out in the sketch tier if that can express it, or else in physics, and gives an outcome per sequence.
    pub fn play(&self, batch: &[Playouts]) -> Result<Vec<Vec<Outcome>>, Error> {
        questions::play(&self.tiers, batch, Tier::Auto)
    }

    /// Plays everything out in the sketch tier, and gives an outcome per sequence.
    pub fn sketch(&self, batch: &[Playouts]) -> Result<Vec<Vec<Outcome>>, Error> {
        questions::play(&self.tiers, batch, Tier::Sketch)
    }

    /// Plays everything out in the physics tier, and gives an outcome per sequence.
    pub fn physics(&self, batch: &[Playouts]) -> Result<Vec<Vec<Outcome>>, Error> {
        questions::play(&self.tiers, batch, Tier::Physics)
    }

    /// Plays controls out from each start of a batch. Under [`Backend::Auto`](crate::Backend::Auto), a batch that the CPU
    /// has done before a GPU could answer stays on the CPU.
    pub fn roll_out(&self, batch: &Batch, controls: Controls<'_>) -> Result<Rollouts, Error> {
        let premise = &batch.premise;
        let [_, playouts, actions, _] = controls.shape;
        controls.check_fit(batch.starts(), premise.cast.gait.drive)?;
        let steps = premise.timing.steps_for(playouts, actions)?;
        let paths = batch.starts() * playouts * (premise.cast.bodies.len() + premise.cast.movers.len());
        let problem = format_args!("give {paths} paths of things that move; the limit is {MAX_PATHS}");
        check::that(paths <= MAX_PATHS, "controls", problem)?;
        if let Some(every) = batch.trace_every {
            check_trace(batch.starts() * playouts * batch.things(), steps, every)?;
        }
        let starts: Vec<Start> =
            batch.situations.iter().map(|situation| Start::new(&premise.cast, situation.clone(), steps)).collect();
        let trial = |(index, start)| Trial {
            trace_every: batch.trace_every,
            keeps_motions: true,
            ..Trial::new(premise, start, controls.of_start(index))
        };
        let trials: Vec<Trial<'_>> = starts.iter().enumerate().map(trial).collect();
        let route = self.tiers.quickest_route(batch.tier, trials.iter().map(Trial::sketching_time).sum());
        let played = self.tiers.play(&trials, route, |_, played| played)?;
        Ok(Rollouts { premise: premise.clone(), starts, played })
    }

    /// Starts to look for plans, as one batch, and returns at once.
    pub fn ask(&mut self, questions: Vec<Question>) -> Result<Pending, Error> {
        mindseye_shaders::process::claim()?;
        let mut deliberations = Vec::with_capacity(questions.len());
        for (index, question) in questions.into_iter().enumerate() {
            let checked = Deliberation::new(question).map_err(|error| error.within(format_args!("questions[{index}]")));
            deliberations.push(checked?);
        }
        let answerer = match &self.answerer {
            Some(answerer) => answerer,
            None => self.answerer.insert(Answerer::start(self.tiers.clone())?),
        };
        let (reply, pending) = bounded(1);
        answerer.requests.send(Request { deliberations, reply }).map_err(|_| stopped())?;
        Ok(Pending(pending))
    }
}

/// Its thread may be inside the GPU's driver, which must not outlive the process's own shutdown.
impl Drop for Imagination {
    fn drop(&mut self) {
        if let Some(Answerer { requests, thread }) = self.answerer.take() {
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
struct Answerer {
    requests: Sender<Request>,
    thread: JoinHandle<()>,
}

impl Answerer {
    fn start(tiers: Arc<Tiers>) -> Result<Self, Error> {
        let (requests, inbox) = unbounded();
        let work = move || {
            for Request { deliberations, reply } in inbox {
                _ = reply.send(questions::answer(&tiers, deliberations));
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
