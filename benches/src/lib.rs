//! The workloads behind `mindseye bench`.
//!
//! Each one is timed from the caller's memory to the caller's memory, index updates and transfers included, and gives a
//! figure only after its results have been checked.

mod crowd;
mod frame;
mod playouts;
mod plaza;
mod sight;

pub use plaza::plaza;

use mindseye::perception::Frame;
use mindseye::{Device, Error};
use std::time::{Duration, Instant};

/// The usual number of people on the plaza.
pub const PLAZA_AGENTS: usize = 1024;

/// Something to time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Workload {
    /// Colour, depth and id views.
    Vision,
    /// Maps and objects from ready 64×64 images.
    Saliency,
    /// Poses in, sightings out.
    Perception,
    /// The cat and ten birds in the sketch tier.
    Sketch,
    /// The same in the physics tier.
    Physics,
    /// The plaza demo, with every agent looking and thinking at every tick.
    Crowd,
    /// Guards in a mesh level who watch for one player, within 2 ms a frame.
    Frame,
}

impl Workload {
    /// Every workload.
    pub const ALL: &[Self] =
        &[Self::Vision, Self::Saliency, Self::Perception, Self::Sketch, Self::Physics, Self::Crowd, Self::Frame];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vision => "vision",
            Self::Saliency => "saliency",
            Self::Perception => "perception",
            Self::Sketch => "sketch",
            Self::Physics => "physics",
            Self::Crowd => "crowd",
            Self::Frame => "frame",
        }
    }

    /// What it counts.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Vision | Self::Saliency | Self::Perception => "views",
            Self::Sketch | Self::Physics => "simulated s",
            Self::Crowd => "agent-ticks",
            Self::Frame => "answers",
        }
    }

    /// Whether it looks at a frame, which [`Settings::frame`] can replace.
    pub fn takes_a_frame(self) -> bool {
        matches!(self, Self::Vision | Self::Saliency | Self::Perception)
    }

    /// Times it, and checks its results.
    pub fn measure(self, device: &Device, settings: &Settings) -> Result<Measurement, Error> {
        let plaza =
            || Ok::<_, Error>(Frame::parse(&plaza(settings.agents.unwrap_or(PLAZA_AGENTS), settings.seed)?, "plaza")?);
        let frame = || settings.frame.clone().map_or_else(plaza, Ok);
        let timer = Timer { device, least: settings.duration };
        match self {
            Self::Vision => sight::vision(&timer, frame()?),
            Self::Saliency => sight::saliency(&timer, frame()?),
            Self::Perception => sight::perception(&timer, frame()?),
            Self::Sketch => playouts::sketch(&timer, settings.seed),
            Self::Physics => playouts::physics(&timer, settings.seed),
            Self::Crowd => crowd::crowd(&timer, settings.agents.unwrap_or(PLAZA_AGENTS), settings.seed),
            Self::Frame => frame::frame(&timer, settings.agents.unwrap_or(frame::GUARDS), settings.seed),
        }
    }
}

/// The size of the work.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The eyes or agents on the plaza, or the guards in the level, in place of the usual number.
    pub agents: Option<usize>,
    /// A scene to look at in place of the plaza.
    pub frame: Option<Frame>,
    /// Lays out the plaza, and starts the playouts.
    pub seed: u64,
    /// The least time to spend on timed rounds. There are always three or more.
    pub duration: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self { agents: None, frame: None, seed: 1, duration: Duration::from_secs(2) }
    }
}

/// How fast a workload ran, in its [`unit`](Workload::unit) per second.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Measurement {
    /// The median over the rounds.
    pub per_second: f64,
    /// The lower and the upper quartile.
    pub quartiles: [f64; 2],
    /// The timed rounds, which follow one that warms up.
    pub rounds: usize,
    /// The work in a round.
    pub per_round: f64,
    /// The bytes that a round sends to a GPU and reads back.
    pub bytes_per_round: [u64; 2],
    /// For [`Workload::Frame`].
    pub frames: Option<FrameCosts>,
}

/// What a game's frames cost.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FrameCosts {
    /// What a frame's looks were allowed.
    pub budget: Duration,
    /// What they took in the median frame.
    pub median: Duration,
    /// What they took at the 99th percentile.
    pub p99: Duration,
    /// The 99th percentile of the time that the game's own thread spent on setting poses and submitting.
    pub blocking_p99: Duration,
    /// The longest that any guard went without a look, at 60 frames a second.
    pub oldest_look: Duration,
}

struct Timer<'a> {
    device: &'a Device,
    least: Duration,
}

impl Timer<'_> {
    /// `round` does the work once, and says how much that was.
    fn time(&self, mut round: impl FnMut() -> Result<f64, Error>) -> Result<Measurement, Error> {
        let mut per_round = round()?;
        let (start, before, mut rates) = (Instant::now(), self.device.traffic(), Vec::new());
        while rates.len() < 3 || start.elapsed() < self.least {
            let start = Instant::now();
            per_round = round()?;
            rates.push(per_round / start.elapsed().as_secs_f64());
        }
        rates.sort_by(f64::total_cmp);
        let (after, rounds) = (self.device.traffic(), rates.len());
        let bytes_per_round =
            [after.uploaded - before.uploaded, after.read_back - before.read_back].map(|sum| sum / rounds as u64);
        Ok(Measurement {
            per_second: rates[rounds / 2],
            quartiles: [rates[rounds / 4], rates[3 * rounds / 4]],
            rounds,
            per_round,
            bytes_per_round,
            frames: None,
        })
    }
}

/// Fails unless at least the share `least` of `checks` hold.
fn require(what: &str, least: f64, checks: impl IntoIterator<Item = bool>) -> Result<(), Error> {
    let (held, all) = checks.into_iter().fold((0, 0), |(held, all), check| (held + u64::from(check), all + 1));
    if held as f64 >= least * all as f64 {
        return Ok(());
    }
    Err(Error::Failed(format!("the results are wrong, so there is no figure: only {held} of {all} {what}")))
}

/// The CPU path at its narrowest, to check other paths against.
fn plain_device() -> Result<Device, Error> {
    let mut options = mindseye::DeviceOptions::default();
    (options.backend, options.simd) = (mindseye::Backend::Cpu, mindseye::perception::SimdLimit::Baseline);
    Ok(Device::open(&options)?)
}
