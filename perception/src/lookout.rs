//! Looking from a game's loop: on a thread of its own, and within a budget of time.

use crate::plan::Ration;
use crate::{Device, DeviceError, Error, Eye, Look, Looks, Perception, Request, World};
use mindseye_shaders::DeviceExt;
use mindseye_types::check;
use rustc_hash::FxHashMap;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// The share of a budget that a round aims at. The rest is for rounds that turn out dearer than the last.
const AIM: f64 = 0.85;
/// The weight of the newest round in the estimates of cost.
const SMOOTHING: f64 = 0.2;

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
    /// The newest round, and the one before.
    rounds: [Round; 2],
}

fn stopped() -> Error {
    DeviceError::Failed("the lookout's thread has stopped".into()).into()
}

impl Lookout {
    /// Without a budget, every eye looks in every round.
    pub fn new(device: &Device, budget: Option<Duration>) -> Result<Self, Error> {
        let ((jobs, inbox), (outbox, results)) = (channel(), channel());
        let (perception, looked_at) = (Perception::new(device), FxHashMap::default());
        let mut worker = Worker { perception, budget, looked_at, rounds: 0, per_view: None, per_finish: 0.0 };
        // Within the device's pool, a view starts without waking another thread.
        let device = device.clone();
        let work = move || inbox.into_iter().for_each(|job| _ = outbox.send(device.install(|| worker.serve(job))));
        let thread = std::thread::Builder::new().name("mindseye-lookout".into()).spawn(work);
        let thread = thread.map_err(|error| DeviceError::Failed(format!("a thread did not start: {error}")))?;
        Ok(Self { jobs: Some(jobs), results, thread: Some(thread), is_busy: false, rounds: Default::default() })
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
        let (world, request, round) = (world.clone(), request.clone().at(time), std::mem::take(&mut self.rounds[1]));
        let job = Job { world, eyes: eyes.into(), priorities: priorities.into(), request, time, round };
        self.jobs.as_ref().and_then(|jobs| jobs.send(job).ok()).ok_or_else(stopped)?;
        self.is_busy = true;
        Ok(true)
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
        self.rounds[1] = std::mem::replace(&mut self.rounds[0], result?);
        Ok(&self.rounds[0])
    }
}

/// The thread may be inside the GPU's driver, which must not outlive the process's own shutdown.
impl Drop for Lookout {
    fn drop(&mut self) {
        self.jobs = None;
        _ = self.thread.take().map(JoinHandle::join);
    }
}

struct Worker {
    perception: Perception,
    budget: Option<Duration>,
    /// By world and id: when each eye last looked, or else first came; and the last round that it was in.
    looked_at: FxHashMap<(u32, u32), (f64, u64)>,
    rounds: u64,
    /// The seconds that a view adds to a round, and that a round runs on past its deadline.
    per_view: Option<f64>,
    per_finish: f64,
}

impl Worker {
    fn serve(&mut self, Job { world, eyes, priorities, request, time, mut round }: Job) -> Result<Round, Error> {
        let (start, key) = (Instant::now(), |eye: &Eye| (eye.world, eye.id));
        let waits = self.waits(&eyes, time)?;
        // Among those that have not waited at all, priority alone decides.
        let urgency = |index: usize| priorities.get(index).unwrap_or(&1.0) * (waits[index].max(0.0) as f32 + 1e-6);
        let mut order: Vec<u64> =
            (0..eyes.len()).map(|index| u64::from(!urgency(index).to_bits()) << 32 | index as u64).collect();
        order.sort_unstable();
        round.order = order.into_iter().map(|key| key as u32 as usize).collect();
        let sorted: Vec<Eye> = round.order.iter().map(|index| eyes[*index]).collect();

        let ration = self.ration(start);
        if let Err(error) = self.perception.submit_rationed(&world, &sorted, &request, ration) {
            // That error counts eyes in the order of urgency, which the caller does not know.
            self.perception.submit_rationed(&world, &eyes, &request, Ration { most_views: Some(0), deadline: None })?;
            return self.perception.collect(&mut round.looks).and(Err(error));
        }
        let planned = Instant::now();
        self.perception.collect(&mut round.looks)?;
        let served = (0..sorted.len()).filter(|index| !round.looks.is_deferred(*index));
        let views = served.map(|index| self.looked_at.insert(key(&sorted[index]), (time, self.rounds))).count()
            - round.looks.skipped();
        drop(world);
        (round.cost, round.oldest) = (start.elapsed(), waits.into_iter().fold(0.0, f64::max));
        if views > 0 {
            let per_view = if self.perception.device.gpu().is_some() { round.cost } else { planned.elapsed() }
                .as_secs_f64()
                / views as f64;
            self.per_view = Some(self.per_view.map_or(per_view, |known| known + SMOOTHING * (per_view - known)));
        }
        let overrun = ration.deadline.and_then(|deadline| Instant::now().checked_duration_since(deadline));
        self.per_finish += SMOOTHING * (overrun.unwrap_or_default().as_secs_f64() - self.per_finish);
        Ok(round)
    }

    /// The CPU path can stop between two views. A GPU has to be given the right number beforehand.
    fn ration(&self, start: Instant) -> Ration {
        let Some(budget) = self.budget else { return Ration::default() };
        let seconds = AIM * budget.as_secs_f64().min(3600.0);
        let spare = if self.perception.device.gpu().is_some() { 1.0 } else { 1.5 };
        let most_views = self.per_view.map_or(16.0, |per_view| spare * seconds / per_view) as usize;
        Ration {
            most_views: Some(most_views.max(1)),
            deadline: Some(start + Duration::from_secs_f64((seconds - self.per_finish).max(0.0))),
        }
    }

    /// How long each eye has gone without a look. Eyes that are gone are forgotten.
    fn waits(&mut self, eyes: &[Eye], time: f64) -> Result<Vec<f64>, Error> {
        self.rounds += 1;
        let mut waits = Vec::with_capacity(eyes.len());
        for (index, eye) in eyes.iter().enumerate() {
            let (looked_at, round) = self.looked_at.entry((eye.world, eye.id)).or_insert((time, 0));
            let problem = format_args!("is {}, but eyes must each have an id of their own within their world", eye.id);
            check::that(std::mem::replace(round, self.rounds) != self.rounds, "id", problem)
                .map_err(|error| error.within(format_args!("eyes[{index}]")))?;
            waits.push(time - *looked_at);
        }
        if self.looked_at.len() > eyes.len() {
            for ((world, id), _) in self.looked_at.extract_if(|_, (_, round)| *round != self.rounds) {
                self.perception.reset_eye(world, id);
            }
        }
        Ok(waits)
    }
}
