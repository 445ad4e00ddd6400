//! One workload at one size.

use crate::measurement::Measurement;
use crate::plaza::plaza;
use crate::timer::Timer;
use crate::workload::Workload;
use crate::{crowd, drawing, frame, playouts, robot, sight, worlds};
use mindseye::perception::{Frame, Model, Request};
use mindseye::{Device, Error};
use std::fmt;
use std::time::Duration;

/// What all cases of a study share.
#[derive(Clone, Debug)]
pub struct Settings {
    /// A scene to look at in place of the plaza.
    pub frame: Option<Frame>,
    /// Lays out the plaza, and starts the playouts.
    pub seed: u64,
    /// The minimum time to spend on timed rounds. There are always three or more.
    pub duration: Duration,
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
    /// For `robot`: the starts, of which each has `batch` playouts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub starts: Option<usize>,
    /// The side of the saliency grid, for the workloads that take one.
    pub cells: Option<u32>,
    /// For those workloads: the model, unless it is the default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<Model>,
    /// For `saliency`: the pictures' width and height, unless they have a pixel per cell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<[u32; 2]>,
    /// Whether the images of `vision` stay on the GPU.
    pub on_device: bool,
    /// Whether `crowd` is the `crossing` demo, whose people also imagine.
    pub whole_loop: bool,
}

impl Case {
    /// A workload at its usual size, or with this `batch`.
    pub fn new(workload: Workload, batch: Option<usize>, settings: &Settings) -> Self {
        let cells = workload.takes_cells().then_some(Request::DEFAULT_CELLS);
        match settings.frame.as_ref().filter(|_| workload.takes_a_frame()) {
            Some(frame) => Self {
                workload,
                view: None,
                batch: frame.eyes.len(),
                starts: None,
                cells,
                model: None,
                size: None,
                on_device: false,
                whole_loop: false,
            },
            None => Self {
                workload,
                view: workload.takes_a_frame().then_some(64),
                batch: batch.unwrap_or(workload.usual_batch()),
                starts: (workload == Workload::Robot).then_some(1),
                cells,
                model: None,
                size: None,
                on_device: false,
                whole_loop: false,
            },
        }
    }

    /// The same on another grid of cells. The plaza's views get a pixel per cell.
    #[must_use]
    pub fn on_cells(self, cells: u32) -> Self {
        Self { cells: Some(cells), view: self.view.and(Some(cells)), ..self }
    }

    /// Times it, and checks its results.
    pub fn measure(self, device: &Device, settings: &Settings) -> Result<Measurement, Error> {
        let timer = Timer { device, min_duration: settings.duration };
        let cells = self.cells.unwrap_or(Request::DEFAULT_CELLS);
        let model = self.model.unwrap_or_default();
        match self.workload {
            Workload::Vision if self.on_device => sight::vision_on_device(&timer, self.scene(settings)?),
            Workload::Vision => sight::vision(&timer, self.scene(settings)?),
            Workload::Saliency => sight::saliency(&timer, self.scene(settings)?, cells, model, self.size),
            Workload::Perception => sight::perception(&timer, self.scene(settings)?, cells, model),
            Workload::Sketch => playouts::sketch(&timer, self.batch, settings.seed),
            Workload::Physics => playouts::physics(&timer, self.batch, settings.seed),
            Workload::Robot => robot::robot(&timer, self.starts.unwrap_or(1), self.batch, settings.seed),
            Workload::Crowd if self.whole_loop => crowd::whole_loop(&timer, self.batch, settings.seed),
            Workload::Crowd => crowd::crowd(&timer, self.batch, settings.seed),
            Workload::Worlds => worlds::worlds(&timer, self.batch, settings.seed),
            Workload::Frame => frame::frame(&timer, self.batch, settings.seed),
            Workload::People => drawing::drawing(&timer, "crossing", self.batch, settings.seed),
            Workload::Birds => drawing::drawing(&timer, "murmuration", self.batch, settings.seed),
        }
    }

    /// The user's frame file, or else the plaza at this size.
    fn scene(self, settings: &Settings) -> Result<Frame, Error> {
        if let Some(frame) = &settings.frame {
            return Ok(frame.clone());
        }
        let mut frame = Frame::parse(&plaza(self.batch, settings.seed)?, "plaza")?;
        if let Some(side) = self.view {
            for eye in &mut frame.eyes {
                eye.camera.width = side;
                eye.camera.height = side;
            }
        }
        Ok(frame)
    }
}

impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = self.size.or(self.view.map(|side| [side; 2]));
        let view = size.map(|[width, height]| format!(" of {width}×{height}")).unwrap_or_default();
        let model = self.model.map(|model| format!(", {model:?}").to_lowercase()).unwrap_or_default();
        let cells = self.cells.filter(|cells| *cells != Request::DEFAULT_CELLS);
        let cells = cells.map(|cells| format!(", {cells} cells")).unwrap_or_default();
        let place = if self.on_device { ", on device" } else { "" };
        let extent = if self.whole_loop { ", whole loop" } else { "" };
        let starts = self.starts.map(|starts| format!("{starts} × ")).unwrap_or_default();
        out.pad(&format!(
            "{} {starts}{}{view}{cells}{model}{place}{extent}",
            self.workload.name(),
            indicatif::HumanCount(self.batch as u64)
        ))
    }
}
