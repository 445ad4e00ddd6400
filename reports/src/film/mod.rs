//! A run as an animated PNG, a GIF or an MP4, written a frame at a time.

mod encoder;
mod ffmpeg;

use crate::drawing::{Canvas, INK, PAPER};
use crate::error::Error;
use crate::folder::{Folder, OpenFile, temporary};
use encoder::{Encoder, Format};
use image::RgbImage;
use mindseye_world::FileError;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// These three hold for a PNG or a GIF whose rate is not given. One whose frames would last longer is sped up.
const MAX_FRAMES: u64 = 400;
const MAX_FRAMES_PER_SECOND: f64 = 20.0;
const MAX_FRAME_SECONDS: f64 = 0.1;
const MP4_FRAMES_PER_SECOND: f64 = 30.0;

/// What is to be filmed.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// In pixels.
    pub size: [u32; 2],
    /// With it, the film plays in real time however long it is.
    pub frames_per_second: Option<f64>,
    /// The simulated time of the first frame.
    pub start: f64,
    /// How many ticks are meant to follow. The film may be finished after any other number.
    pub ticks: u64,
    /// The ticks in a simulated second.
    pub ticks_per_second: f64,
}

impl Plan {
    /// The simulated seconds from one frame to the next, and the seconds that each is shown for.
    fn timing(&self, format: Format) -> (f64, f64) {
        let interval = match (format, self.frames_per_second) {
            (Format::Mp4, rate) => rate.unwrap_or(MP4_FRAMES_PER_SECOND).recip(),
            // Their delays are in hundredths, and browsers slow down a delay of one.
            (_, Some(rate)) => (100.0 / rate).round().max(2.0) / 100.0,
            (_, None) => {
                let min_ticks = (self.ticks_per_second / MAX_FRAMES_PER_SECOND).ceil() as u64;
                let interval = self.ticks.div_ceil(MAX_FRAMES).max(min_ticks) as f64 / self.ticks_per_second;
                return (interval, interval.min(MAX_FRAME_SECONDS));
            }
        };
        (interval, interval)
    }
}

/// A film that is being written.
pub struct Film {
    encoder: Encoder,
    folder: Folder,
    path: PathBuf,
    start: f64,
    interval: f64,
    frames: u64,
}

impl Film {
    /// Opens the file, whose extension picks the format. It will not replace one of `inputs`.
    pub fn start(path: &Path, inputs: &[&Path], plan: Plan) -> Result<Self, Error> {
        let refusal = |problem: &str| Error::from(FileError::new(path, problem));
        let format = Format::of(path).ok_or_else(|| refusal("a film's name must end in .png, .apng, .gif or .mp4"))?;
        if format == Format::Mp4 && plan.size.iter().any(|side| side % 2 == 1) {
            return Err(refusal("an MP4 film needs an even width and height"));
        }
        let (interval, shown) = plan.timing(format);
        let (folder, name) = Folder::around(path, inputs)?;
        let mut folder = folder.claim(&[name])?;
        let OpenFile { writer, path } = folder.open(name)?;
        let encoder =
            Encoder::new(writer, &temporary(&path), format, plan.size, shown).map_err(|error| match error.kind() {
                ErrorKind::NotFound => {
                    refusal("an MP4 film needs `ffmpeg`, which is not on the PATH; install it, or film a .gif or .png")
                }
                _ => Error::writing(&path)(error),
            })?;
        Ok(Self { encoder, folder, path, start: plan.start, interval, frames: 0 })
    }

    /// The simulated time of the next frame, if that has come by `time`.
    pub fn due(&self, time: f64) -> Option<f64> {
        let next = self.start + self.frames as f64 * self.interval;
        (next <= time + 1e-6).then_some(next)
    }

    /// Adds the frame that is due, with its time in a corner.
    pub fn add(&mut self, picture: RgbImage, time: f64) -> Result<(), Error> {
        let mut canvas = Canvas(picture);
        // The clock has a shadow, so that it can be read on any background.
        let clock = format!("{time:.1} s");
        canvas.text([11, 9], PAPER, &clock);
        canvas.text([10, 8], INK, &clock);
        self.frames += 1;
        self.encoder.add(&canvas.0).map_err(Error::writing(&self.path))
    }

    /// Closes the file, however many frames it has got, and gives it its name.
    pub fn finish(self) -> Result<(), Error> {
        self.encoder.finish().map_err(Error::writing(&self.path))?;
        self.folder.commit()
    }
}
