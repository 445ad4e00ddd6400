//! The workloads behind `mindseye bench`.
//!
//! Each one is timed from the caller's memory to the caller's memory, index updates and transfers included, and gives a
//! figure only after its results have been checked.

mod crowd;
mod frame;
mod playouts;
mod plaza;
mod plot;
mod sight;
mod study;
mod tables;
mod timer;

pub use plaza::plaza;
pub use study::{Run, Study};
pub use timer::{Check, Measurement};

use mindseye::perception::Frame;
use mindseye::{Device, Error};
use std::time::Duration;
use timer::Timer;

/// Something to time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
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

    /// Its usual number of eyes, playouts, agents or guards.
    pub fn usual_batch(self) -> usize {
        match self {
            Self::Vision | Self::Saliency | Self::Perception | Self::Crowd => 1024,
            Self::Sketch => 4096,
            Self::Physics => 256,
            Self::Frame => 2000,
        }
    }
}

/// A workload at one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Case {
    /// What is timed.
    pub workload: Workload,
    /// The pixels along each side of the plaza's views; none for other workloads and for a frame file.
    pub view: Option<u32>,
    /// The eyes, playouts, agents or guards.
    pub batch: usize,
}

impl Case {
    /// A workload at its usual size, or with this `batch`.
    pub fn new(workload: Workload, batch: Option<usize>, settings: &Settings) -> Self {
        match settings.frame.as_ref().filter(|_| workload.takes_a_frame()) {
            Some(frame) => Self { workload, view: None, batch: frame.eyes.len() },
            None => Self {
                workload,
                view: workload.takes_a_frame().then_some(64),
                batch: batch.unwrap_or(workload.usual_batch()),
            },
        }
    }

    /// Times it, and checks its results.
    pub fn measure(self, device: &Device, settings: &Settings) -> Result<Measurement, Error> {
        let (Self { workload, view, batch }, seed) = (self, settings.seed);
        let plaza = || {
            let mut frame = Frame::parse(&plaza(batch, seed)?, "plaza")?;
            for (camera, side) in frame.eyes.iter_mut().filter_map(|eye| Some((&mut eye.camera, view?))) {
                (camera.width, camera.height) = (side, side);
            }
            Ok::<_, Error>(frame)
        };
        let frame = || settings.frame.clone().map_or_else(plaza, Ok);
        let timer = Timer { device, least: settings.duration };
        match workload {
            Workload::Vision => sight::vision(&timer, frame()?),
            Workload::Saliency => sight::saliency(&timer, frame()?),
            Workload::Perception => sight::perception(&timer, frame()?),
            Workload::Sketch => playouts::sketch(&timer, batch, seed),
            Workload::Physics => playouts::physics(&timer, batch, seed),
            Workload::Crowd => crowd::crowd(&timer, batch, seed),
            Workload::Frame => frame::frame(&timer, batch, seed),
        }
    }
}

/// What all cases of a study share.
#[derive(Clone, Debug)]
pub struct Settings {
    /// A scene to look at in place of the plaza.
    pub frame: Option<Frame>,
    /// Lays out the plaza, and starts the playouts.
    pub seed: u64,
    /// The least time to spend on timed rounds. There are always three or more.
    pub duration: Duration,
}

/// The CPU path at its narrowest, to check other paths against.
fn plain_device() -> Result<Device, Error> {
    let mut options = mindseye::DeviceOptions::default();
    (options.backend, options.simd) = (mindseye::Backend::Cpu, mindseye::perception::SimdLimit::Baseline);
    Ok(Device::open(&options)?)
}
