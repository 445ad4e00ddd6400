//! Looking from a game's loop: on a thread of its own, and within a budget of time.

use crate::error::Error;
use crate::looks::{Look, Looks};
use crate::pass::{Budget, EyeKey};
use crate::perception::Perception;
use crate::request::Request;
use mindseye_shaders::{Device, DeviceError, DeviceExt};
use mindseye_types::check;
use mindseye_world::{Eye, World};
use rustc_hash::FxHashMap;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// The share of a budget that a round aims at. The rest is for rounds that turn out dearer than the last.
const PLANNED_SHARE: f64 = 0.85;
/// The weight of the newest round in the estimates of cost.
const SMOOTHING: f64 = 0.2;
/// The views of a round while nothing is known of their cost.
const FIRST_VIEWS: usize = 16;
/// A longer budget counts as this, so that its deadline can be represented.
const MAX_BUDGET_SECONDS: f64 = 3600.0;

/// The eyes that were served from one submission.
#[derive(Debug, Default)]
pub struct Round {
    looks: Looks,
    /// For each look, the index of its eye in the submission.
    order: Vec<usize>,
    cost: Duration,
    oldest: f64,
}

impl Round {
    /// Each eye that looked, by its index in the submission; the most urgent first. The others keep what they last saw.
    pub fn looks(&self) -> impl Iterator<Item = (usize, Look<'_>)> {
        let served = (0..self.order.len()).filter(|index| !self.looks.is_deferred(*index));
        served.map(|index| (self.order[index], self.looks.eye(index)))
    }

    /// The wall-clock time that it took, away from the caller's thread.
    pub fn cost(&self) -> Duration {
        self.cost
    }

    /// The most seconds, on the caller's clock, that any eye had gone without a look when this round began.
    pub fn oldest_look(&self) -> f64 {
        self.oldest
    }
}

struct Job {
    world: World,
    eyes: Vec<Eye>,
    priorities: Vec<f32>,
    request: Request,
    time: f64,
    /// An earlier round, whose memory is used again.
    round: Round,
    /// The worlds whose eyes forget before it.
    resets: Vec<u32>,
}

/// Perception that never blocks its caller. [`submit`](Self::submit) a frame, and [`poll`](Self::poll) in a later one.
///
/// With a budget, a round serves eyes in the order of priority times the time since their last look, until the time is spent,
/// and always at least one. So which eyes look depends on the machine. `DeviceOptions::threads` caps the threads that work.
pub struct Lookout {
    jobs: Option<Sender<Job>>,
    results: Receiver<Result<Round, Error>>,
    thread: Option<JoinHandle<()>>,
    is_busy: bool,
    newest: Round,
    /// The round before, whose memory the next one takes.
    spare: Round,
    resets: Vec<u32>,
}

fn stopped() -> Error {
    DeviceError::Failed("the lookout's thread has stopped".into()).into()
}

impl Lookout {
    /// Without a budget, every eye looks in every round.
    pub fn new(device: &Device, budget: Option<Duration>) -> Result<Self, Error> {
        let (jobs, inbox) = channel();
        let (outbox, results) = channel();
        let mut worker = Worker::new(device, budget);
        // Within the device's pool, a view starts without waking another thread.
        let device = device.clone();
        let work = move || {
            for job in inbox {
                _ = outbox.send(device.install(|| worker.serve(job)));
            }
        };
        let thread = std::thread::Builder::new().name("mindseye-lookout".into()).spawn(work);
        let thread = thread.map_err(|error| DeviceError::Failed(format!("a thread did not start: {error}")))?;
        Ok(Self {
            jobs: Some(jobs),
            results,
            thread: Some(thread),
            is_busy: false,
            newest: Round::default(),
            spare: Round::default(),
            resets: Vec::new(),
        })
    }

    /// Copies the world and the eyes, and starts a round. Gives false, and does nothing, until the last has been polled.
    ///
    /// Each eye needs an id of its own within its world. `priorities` has a positive number for each, or is empty. `time` is
    /// the game's clock in seconds, and also drives awareness.
    pub fn submit(
        &mut self,
        world: &World,
        eyes: &[Eye],
        priorities: &[f32],
        request: &Request,
        time: f64,
    ) -> Result<bool, Error> {
        mindseye_shaders::process::claim()?;
        let problem = format_args!("has {} values for {} eyes", priorities.len(), eyes.len());
        check::that(priorities.is_empty() || priorities.len() == eyes.len(), "priorities", problem)?;
        check::positive("priorities", priorities)?;
        check::that(time.is_finite(), "time", "must be finite")?;
        if self.is_busy {
            return Ok(false);
        }
        let job = Job {
            world: world.clone(),
            eyes: eyes.into(),
            priorities: priorities.into(),
            request: request.clone().at(time),
            time,
            round: std::mem::take(&mut self.spare),
            resets: std::mem::take(&mut self.resets),
        };
        self.jobs.as_ref().and_then(|jobs| jobs.send(job).ok()).ok_or_else(stopped)?;
        self.is_busy = true;
        Ok(true)
    }

    /// Has the eyes of a world forget their histories before the next round; see [`Perception::reset_world`].
    pub fn reset_world(&mut self, world: u32) {
        self.resets.push(world);
    }

    /// The round that was submitted, once; `None` while it is under way, or if there is none.
    pub fn poll(&mut self) -> Result<Option<&Round>, Error> {
        match self.results.try_recv() {
            Ok(result) => self.finish(result).map(Some),
            Err(TryRecvError::Empty) => Ok(None),
            Err(TryRecvError::Disconnected) => Err(stopped()),
        }
    }

    /// As [`poll`](Self::poll), but it blocks until the round is done.
    pub fn wait(&mut self) -> Result<&Round, Error> {
        mindseye_shaders::process::claim()?;
        if !self.is_busy {
            return Err(Error::OutOfTurn("no look has been submitted"));
        }
        self.finish(self.results.recv().map_err(|_| stopped())?)
    }

    fn finish(&mut self, result: Result<Round, Error>) -> Result<&Round, Error> {
        self.is_busy = false;
        self.spare = std::mem::replace(&mut self.newest, result?);
        Ok(&self.newest)
    }
}

/// The thread may be inside the GPU's driver, which must not outlive the process's own shutdown.
impl Drop for Lookout {
    fn drop(&mut self) {
        self.jobs = None;
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
    }
}

/// What the worker remembers of an eye.
struct Waiting {
    /// When it last looked, or else first came.
    since: f64,
    /// The last round that it was submitted for.
    round: u64,
}

struct Worker {
    perception: Perception,
    time_per_round: Option<Duration>,
    waiting: FxHashMap<EyeKey, Waiting>,
    rounds: u64,
    /// What a view adds to a round.
    seconds_per_view: Option<f64>,
    /// How long a round runs on past its deadline.
    overrun_seconds: f64,
}

impl Worker {
    fn new(device: &Device, time_per_round: Option<Duration>) -> Self {
        Self {
            perception: Perception::new(device),
            time_per_round,
            waiting: FxHashMap::default(),
            rounds: 0,
            seconds_per_view: None,
            overrun_seconds: 0.0,
        }
    }

    fn serve(&mut self, job: Job) -> Result<Round, Error> {
        let Job { world, eyes, priorities, request, time, mut round, resets } = job;
        resets.into_iter().for_each(|world| self.perception.reset_world(world));
        let start = Instant::now();
        let waits = self.waits(&eyes, time)?;
        round.order = by_urgency(&waits, &priorities);
        let sorted: Vec<Eye> = round.order.iter().map(|index| eyes[*index]).collect();

        let budget = self.budget(start);
        if let Err(error) = self.perception.submit_within(budget, &world, &sorted, &request) {
            // That error counts eyes in the order of urgency, which the caller does not know.
            let nothing = Budget { max_views: Some(0), deadline: None };
            self.perception.submit_within(nothing, &world, &eyes, &request)?;
            self.perception.collect(&mut round.looks)?;
            return Err(error);
        }
        let submitted = Instant::now();
        self.perception.collect(&mut round.looks)?;

        let mut served = 0;
        for (index, eye) in sorted.iter().enumerate() {
            if !round.looks.is_deferred(index) {
                self.waiting.insert((eye.world, eye.id), Waiting { since: time, round: self.rounds });
                served += 1;
            }
        }
        // Freeing the copy is a part of the round's cost.
        drop(world);
        round.cost = start.elapsed();
        round.oldest = waits.into_iter().fold(0.0, f64::max);
        // A GPU starts at the submission, and the CPU path only after it.
        let spent = if self.has_gpu() { round.cost } else { submitted.elapsed() };
        self.update_estimates(served - round.looks.skipped(), spent, budget);
        Ok(round)
    }

    fn has_gpu(&self) -> bool {
        self.perception.device.gpu().is_some()
    }

    fn update_estimates(&mut self, views: usize, spent: Duration, budget: Budget) {
        let smooth = |known: f64, newest: f64| known + SMOOTHING * (newest - known);
        if views > 0 {
            let newest = spent.as_secs_f64() / views as f64;
            self.seconds_per_view = Some(self.seconds_per_view.map_or(newest, |known| smooth(known, newest)));
        }
        let overrun = budget.deadline.map_or(Duration::ZERO, |deadline| deadline.elapsed());
        self.overrun_seconds = smooth(self.overrun_seconds, overrun.as_secs_f64());
    }

    /// The CPU path can stop between two views. A GPU has to be given the right number beforehand.
    fn budget(&self, start: Instant) -> Budget {
        let Some(time_per_round) = self.time_per_round else { return Budget::default() };
        let seconds = PLANNED_SHARE * time_per_round.as_secs_f64().min(MAX_BUDGET_SECONDS);
        let surplus = if self.has_gpu() { 1.0 } else { 1.5 };
        let max_views = self.seconds_per_view.map_or(FIRST_VIEWS, |per_view| (surplus * seconds / per_view) as usize);
        Budget {
            max_views: Some(max_views.max(1)),
            deadline: Some(start + Duration::from_secs_f64((seconds - self.overrun_seconds).max(0.0))),
        }
    }

    /// How long each eye has gone without a look. Eyes that are gone are forgotten.
    fn waits(&mut self, eyes: &[Eye], time: f64) -> Result<Vec<f64>, Error> {
        self.rounds += 1;
        let mut waits = Vec::with_capacity(eyes.len());
        for (index, eye) in eyes.iter().enumerate() {
            let waiting = self.waiting.entry((eye.world, eye.id)).or_insert(Waiting { since: time, round: 0 });
            let problem = format_args!("is {}, but eyes must each have an id of their own within their world", eye.id);
            check::that(waiting.round != self.rounds, "id", problem)
                .map_err(|error| error.within(format_args!("eyes[{index}]")))?;
            waiting.round = self.rounds;
            waits.push(time - waiting.since);
        }
        if self.waiting.len() > eyes.len() {
            for ((world, id), _) in self.waiting.extract_if(|_, waiting| waiting.round != self.rounds) {
                self.perception.reset_eye(world, id);
            }
        }
        Ok(waits)
    }
}

/// The indices of the eyes, by priority times wait, the highest first.
fn by_urgency(waits: &[f64], priorities: &[f32]) -> Vec<usize> {
    // Among those that have not waited at all, priority alone decides.
    let urgency = |index: usize| priorities.get(index).unwrap_or(&1.0) * (waits[index].max(0.0) as f32 + 1e-6);
    // Positive floats are ordered as their bits are, so one integer sorts by urgency and then by index.
    let key = |index: usize| u64::from(!urgency(index).to_bits()) << 32 | index as u64;
    let mut keys: Vec<u64> = (0..waits.len()).map(key).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| key as u32 as usize).collect()
}
