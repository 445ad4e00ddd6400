//! The way in: playouts on demand, and planning beside the caller's own work.

use crate::physics::Workers;
use crate::planner::{self, Deliberation};
use crate::sketch::{self, Sketch};
use crate::{Answer, Outcome, Playouts, Question};
use crossbeam_channel::{Receiver, Sender, bounded, unbounded};
use mindseye_shaders::{Device, DeviceError, DeviceExt};
use mindseye_types::Invalid;
use rayon::prelude::*;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// Why playouts gave no result.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument cannot be used.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// The GPU failed.
    #[error(transparent)]
    Device(#[from] DeviceError),
    /// A thread did not start, or did not finish its work.
    #[error("imagination failed: {0}")]
    Worker(String),
}

/// Both tiers. Threads and buffers are made on first use.
pub struct Tiers {
    pub device: Device,
    buffers: Mutex<Option<sketch::Buffers>>,
    workers: OnceLock<std::io::Result<Workers>>,
}

impl Tiers {
    pub fn sketch(&self, sketches: &[Sketch<'_>]) -> Result<Vec<Vec<Outcome>>, Error> {
        mindseye_shaders::process::claim()?;
        let mut buffers = self.buffers.lock().unwrap_or_else(PoisonError::into_inner);
        let buffers = self.device.gpu().map(|gpu| buffers.get_or_insert_with(|| sketch::Buffers::new(gpu)));
        sketch::run(&self.device, buffers, sketches)
    }

    pub fn play(&self, batch: &[Playouts]) -> Result<Vec<Vec<Outcome>>, Error> {
        mindseye_shaders::process::claim()?;
        let sketches: Vec<_> = self.device.install(|| batch.par_iter().map(|it| Sketch::new(it).ok()).collect());
        let is_sketched: Vec<bool> = sketches.iter().map(Option::is_some).collect();
        let rest = batch.iter().zip(&is_sketched).filter(|(_, is_sketched)| !**is_sketched);
        let physics = self.physics(&rest.map(|(playouts, _)| playouts.clone()).collect::<Vec<_>>())?;
        let mut tiers =
            [physics, self.sketch(&sketches.into_iter().flatten().collect::<Vec<_>>())?].map(Vec::into_iter);
        Ok(is_sketched.into_iter().filter_map(|is_sketched| tiers[usize::from(is_sketched)].next()).collect())
    }

    pub fn physics(&self, batch: &[Playouts]) -> Result<Vec<Vec<Outcome>>, Error> {
        mindseye_shaders::process::claim()?;
        if batch.iter().all(|playouts| playouts.count() == 0) {
            return Ok(vec![Vec::new(); batch.len()]);
        }
        let workers = self.workers.get_or_init(|| Workers::start(self.device.threads()));
        workers.as_ref().map_err(|error| Error::Worker(error.to_string()))?.run(batch)
    }
}

type Reply = Result<Vec<Answer>, Error>;

/// Runs playouts. Results depend on the backend, but not on the number of threads or on what else is in a batch.
pub struct Imagination {
    tiers: Arc<Tiers>,
    planner: Option<Sender<(Vec<Deliberation>, Sender<Reply>)>>,
    thread: Option<std::thread::JoinHandle<()>>,
}

impl Imagination {
    /// Imagination on a device.
    pub fn new(device: &Device) -> Self {
        let tiers = Tiers { device: device.clone(), buffers: Mutex::default(), workers: OnceLock::new() };
        Self { tiers: tiers.into(), planner: None, thread: None }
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
        let check = |(index, question)| {
            Deliberation::new(question).map_err(|error| error.within(format_args!("questions[{index}]")))
        };
        let questions = questions.into_iter().enumerate().map(check).collect::<Result<_, _>>()?;
        let planner = match self.planner.take() {
            Some(planner) => planner,
            None => {
                let ((planner, inbox), tiers) = (unbounded::<(Vec<Deliberation>, Sender<Reply>)>(), self.tiers.clone());
                let work = move || {
                    inbox.iter().for_each(|(questions, reply)| _ = reply.send(planner::answer(&tiers, questions)))
                };
                let thread = std::thread::Builder::new().name("mindseye-planner".into()).spawn(work);
                self.thread = Some(thread.map_err(|error| Error::Worker(error.to_string()))?);
                planner
            }
        };
        let (reply, pending) = bounded(1);
        self.planner.insert(planner).send((questions, reply)).map_err(|_| stopped())?;
        Ok(Pending(pending))
    }
}

/// The planner may be inside the GPU's driver, which must not outlive the process's own shutdown.
impl Drop for Imagination {
    fn drop(&mut self) {
        self.planner = None;
        _ = self.thread.take().map(std::thread::JoinHandle::join);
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
