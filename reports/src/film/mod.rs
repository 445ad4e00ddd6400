//! A run as an animated PNG or GIF, written a frame at a time.

mod encoder;

use crate::drawing::{Canvas, INK, PAPER};
use crate::error::Error;
use crate::folder::{Folder, OpenFile};
use crate::viewpoint::Viewpoint;
use encoder::{Encoder, Format, SIZE};
use mindseye_perception::{Device, Perception, World};
use mindseye_world::FileError;
use std::path::{Path, PathBuf};

const MAX_FRAMES: u64 = 400;
const MAX_FRAMES_PER_SECOND: f64 = 20.0;
/// A film whose frames would last longer, in hundredths of a second, is sped up.
const MAX_DELAY: f64 = 10.0;
/// Rays along each side of a pixel.
const SAMPLES: u32 = 2;

/// What is to be filmed.
#[derive(Clone, Copy, Debug)]
pub struct Shot {
    /// Where the camera stands.
    pub viewpoint: Viewpoint,
    /// The tick of the first frame.
    pub first_tick: u64,
    /// How many ticks are meant to follow. The film may be finished after any other number.
    pub ticks: u64,
    /// The ticks in a simulated second.
    pub ticks_per_second: f64,
}

/// A film that is being written. It plays in real time up to 40 s, and a longer one is sped up.
pub struct Film {
    encoder: Encoder,
    folder: Folder,
    path: PathBuf,
    perception: Perception,
    shot: Shot,
    ticks_per_frame: u64,
}

impl Film {
    /// Opens the file, whose extension picks the format. It will not replace one of `inputs`.
    pub fn start(path: &Path, inputs: &[&Path], device: &Device, shot: Shot) -> Result<Self, Error> {
        let Some(format) = Format::of(path) else {
            return Err(FileError::new(path, "a film's name must end in .png, .apng or .gif").into());
        };
        let min_ticks_per_frame = (shot.ticks_per_second / MAX_FRAMES_PER_SECOND).ceil() as u64;
        let ticks_per_frame = shot.ticks.div_ceil(MAX_FRAMES).max(min_ticks_per_frame);
        let frame_seconds = ticks_per_frame as f64 / shot.ticks_per_second;
        let delay = (100.0 * frame_seconds).round().min(MAX_DELAY) as u16;

        let (mut folder, name) = Folder::around(path, inputs)?;
        let OpenFile { writer, path } = folder.open(name)?;
        let encoder = Encoder::new(writer, format, delay).map_err(Error::writing(&path))?;
        Ok(Self { encoder, folder, path, perception: Perception::new(device), shot, ticks_per_frame })
    }

    /// Adds the world as it is at `tick`, if a frame is due.
    pub fn add(&mut self, world: &World, tick: u64) -> Result<(), Error> {
        if !tick.saturating_sub(self.shot.first_tick).is_multiple_of(self.ticks_per_frame) {
            return Ok(());
        }
        let mut canvas = Canvas(self.shot.viewpoint.render(&mut self.perception, world, SIZE, SAMPLES)?);
        // The clock has a shadow, so that it can be read on any background.
        let clock = format!("{:.1} s", tick as f64 / self.shot.ticks_per_second);
        canvas.text([11, 9], PAPER, &clock);
        canvas.text([10, 8], INK, &clock);
        self.encoder.add(&canvas.0).map_err(Error::writing(&self.path))
    }

    /// Closes the file, however many frames it has got, and gives it its name.
    pub fn finish(self) -> Result<(), Error> {
        self.encoder.finish().map_err(Error::writing(&self.path))?;
        self.folder.commit()
    }
}
