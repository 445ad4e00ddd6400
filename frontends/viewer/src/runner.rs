//! The thread that simulates.

use crate::coloring::Coloring;
use crate::latest::Latest;
use crate::session::Session;
use crate::snapshot::Snapshot;
use crate::source::Source;
use eframe::egui;
use mindseye::perception::Perception;
use mindseye::{Device, Error, Faculty};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SendError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// A fast simulation is shown no more often than this.
const MIN_SNAPSHOT_INTERVAL: Duration = Duration::from_millis(15);
/// The weight of the newest tick in the pace.
const SMOOTHING: f32 = 0.3;

pub enum Command {
    Load(Source, Vec<Faculty>),
    /// Simulated seconds per second; `None` pauses.
    Speed(Option<f32>),
    Step,
    Select(u32),
    /// The rows under a click, the nearest first.
    Choose(Vec<usize>),
    Color(Coloring),
}

/// How the last load went, or why the simulation stopped.
type Status = Result<(), String>;

/// The window's end of the thread. Dropping it stops the thread, and waits for it.
pub struct Runner {
    commands: Sender<Command>,
    snapshots: Latest<Arc<Snapshot>>,
    status: Latest<Status>,
    /// After `commands`, whose end tells it to stop.
    _thread: JoinOnDrop,
}

/// A thread that is inside a GPU's driver must not outlive the process's shutdown.
struct JoinOnDrop(Option<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        if let Some(thread) = self.0.take() {
            _ = thread.join();
        }
    }
}

impl Runner {
    /// The simulation runs on `device`, and `perception` renders the selected agent's view.
    pub fn spawn(device: Device, perception: Perception, window: egui::Context) -> std::io::Result<Self> {
        let (commands, inbox) = channel();
        let snapshots = Latest::new();
        let status = Latest::new();
        let worker = Worker {
            device,
            perception,
            window,
            snapshots: snapshots.clone(),
            status: status.clone(),
            session: None,
            coloring: Coloring::Own,
            clock: Clock::new(),
            last_snapshot: Instant::now(),
        };
        let thread = std::thread::Builder::new().name("mindseye-runner".into()).spawn(move || worker.run(&inbox))?;
        Ok(Self { commands, snapshots, status, _thread: JoinOnDrop(Some(thread)) })
    }

    /// Fails if the thread has panicked.
    pub fn send(&self, command: Command) -> Result<(), SendError<Command>> {
        self.commands.send(command)
    }

    pub fn take_snapshot(&self) -> Option<Arc<Snapshot>> {
        self.snapshots.take()
    }

    pub fn take_status(&self) -> Option<Status> {
        self.status.take()
    }
}

struct Worker {
    device: Device,
    perception: Perception,
    window: egui::Context,
    snapshots: Latest<Arc<Snapshot>>,
    status: Latest<Status>,
    session: Option<Session>,
    coloring: Coloring,
    clock: Clock,
    last_snapshot: Instant,
}

impl Worker {
    fn run(mut self, inbox: &Receiver<Command>) {
        loop {
            let is_running = self.session.is_some() && self.clock.speed.is_some();
            let received = if is_running {
                inbox.recv_timeout(self.clock.due.saturating_duration_since(Instant::now()))
            } else {
                inbox.recv().map_err(RecvTimeoutError::from)
            };
            let result = match received {
                Ok(command) => self.obey(command),
                Err(RecvTimeoutError::Timeout) => self.play_on(),
                Err(RecvTimeoutError::Disconnected) => return,
            };
            if let Err(error) = result {
                self.status.put(Err(error.to_string()));
                self.session = None;
            }
            self.window.request_repaint();
        }
    }

    fn obey(&mut self, command: Command) -> Result<(), Error> {
        match command {
            Command::Load(source, without) => self.load(&source, &without),
            Command::Speed(speed) => {
                self.clock.speed = speed;
                self.clock.restart();
            }
            Command::Step => self.tick()?,
            Command::Select(agent) => self.session.iter_mut().for_each(|session| session.select(agent)),
            Command::Choose(rows) => self.session.iter_mut().for_each(|session| session.choose(&rows)),
            Command::Color(coloring) => self.coloring = coloring,
        }
        self.publish()
    }

    fn play_on(&mut self) -> Result<(), Error> {
        self.tick()?;
        if self.last_snapshot.elapsed() >= MIN_SNAPSHOT_INTERVAL {
            self.publish()?;
        }
        Ok(())
    }

    /// If it fails, the earlier session goes on.
    fn load(&mut self, source: &Source, without: &[Faculty]) {
        match Session::load(source, without, &self.device) {
            Ok(session) => {
                self.session = Some(session);
                self.status.put(Ok(()));
            }
            Err(error) => self.status.put(Err(error.to_string())),
        }
        self.clock.restart();
    }

    fn tick(&mut self) -> Result<(), Error> {
        let Some(session) = &mut self.session else { return Ok(()) };
        session.tick()?;
        self.clock.advance(session.tick_seconds());
        Ok(())
    }

    fn publish(&mut self) -> Result<(), Error> {
        let Some(session) = &mut self.session else { return Ok(()) };
        let pace = self.clock.pace(session.tick_seconds());
        self.snapshots.put(session.snapshot(pace, &self.coloring, &mut self.perception)?.into());
        self.last_snapshot = Instant::now();
        Ok(())
    }
}

/// Paces ticks by the wall clock.
struct Clock {
    /// Simulated seconds per second; `None` while paused.
    speed: Option<f32>,
    /// When the next tick is to start.
    due: Instant,
    last_tick: Instant,
    /// From one tick to the next, of late. They are 0 until the first.
    wall_seconds: f32,
}

impl Clock {
    fn new() -> Self {
        let now = Instant::now();
        Self { speed: Some(1.0), due: now, last_tick: now, wall_seconds: 0.0 }
    }

    fn restart(&mut self) {
        self.due = Instant::now();
        self.last_tick = self.due;
    }

    /// Notes that a tick of so many simulated seconds has just ended.
    fn advance(&mut self, tick_seconds: f32) {
        let now = Instant::now();
        let period = tick_seconds / self.speed.unwrap_or(1.0);
        // A simulation that is behind does not try to catch up.
        self.due = (self.due + Duration::from_secs_f32(period)).max(now);

        let taken = (now - std::mem::replace(&mut self.last_tick, now)).as_secs_f32();
        self.wall_seconds = (self.wall_seconds + SMOOTHING * (taken - self.wall_seconds)).max(period);
    }

    /// The simulated seconds in a second, of late. `None` while paused.
    fn pace(&self, tick_seconds: f32) -> Option<f32> {
        self.speed.map(|speed| speed.min(tick_seconds / self.wall_seconds))
    }
}
