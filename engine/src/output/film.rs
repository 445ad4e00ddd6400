//! A run as an animated PNG or GIF, written a frame at a time.

use super::drawing::{INK, PAPER, Page};
use super::folder::failed;
use super::{Folder, Vantage};
use crate::perception::Perception;
use crate::{Error, FileError, Simulation};
use image::RgbImage;
use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

const SIZE: [u32; 2] = [720, 480];
const MOST_FRAMES: u64 = 400;
const MOST_FRAMES_A_SECOND: f64 = 20.0;
/// Where the chunk that counts an animated PNG's frames has its type: after the signature, the header and its own length.
const FRAME_COUNT_CHUNK: u64 = 8 + 25 + 4;

enum Encoder {
    /// With a second handle on its file.
    Png(png::Writer<BufWriter<File>>, File),
    Gif(gif::Encoder<BufWriter<File>>),
}

/// Films a simulation from above.
pub struct Film {
    encoder: Encoder,
    folder: Folder,
    path: PathBuf,
    perception: Perception,
    vantage: Vantage,
    /// The first tick, the ticks between frames, and the hundredths of a second that each is shown for.
    first: u64,
    every: u64,
    delay: u16,
    frames: u32,
}

impl Film {
    /// Starts with the simulation's present state. The extension picks the format. A film of `ticks` ticks plays in real time
    /// up to 40 s, and a longer one is sped up.
    pub fn start(path: impl AsRef<Path>, simulation: &Simulation, ticks: u64) -> Result<Self, Error> {
        let (path, scenario) = (path.as_ref(), simulation.scenario());
        let is_gif = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("gif") => true,
            Some("png" | "apng") => false,
            _ => return Err(FileError::new(path, "a film's name must end in .png, .apng or .gif").into()),
        };
        let every = ticks.div_ceil(MOST_FRAMES).max((scenario.ticks_per_second() / MOST_FRAMES_A_SECOND).ceil() as u64);
        let delay = (100.0 * scenario.rate.seconds(every)).round().min(10.0) as u16;
        let (mut folder, name) = Folder::around(path, &scenario.files().collect::<Vec<_>>())?;
        let (file, path) = folder.start(name)?;
        let encoder = Encoder::new(file, is_gif, delay).map_err(failed(&path))?;
        let (perception, vantage) = (Perception::new(simulation.device()), Vantage::over(simulation, f32::MAX));
        let mut film =
            Self { encoder, folder, path, perception, vantage, first: simulation.ticks(), every, delay, frames: 0 };
        film.add(simulation).map(|()| film)
    }

    /// Adds the tick that has just run, if a frame is due.
    pub fn add(&mut self, simulation: &Simulation) -> Result<(), Error> {
        if !simulation.ticks().saturating_sub(self.first).is_multiple_of(self.every) {
            return Ok(());
        }
        let pixels = self.vantage.render(&mut self.perception, simulation.world(), SIZE, 2)?.into_flattened();
        let mut page = Page(RgbImage::from_raw(SIZE[0], SIZE[1], pixels).expect("it has that size"));
        for (at, color) in [([11, 9], PAPER), ([10, 8], INK)] {
            page.text(at, color, &format!("{:.1} s", simulation.time()));
        }
        self.frames += 1;
        let written = match &mut self.encoder {
            Encoder::Png(writer, _) => writer.write_image_data(&page.0).map_err(io::Error::other),
            Encoder::Gif(writer) => {
                let frame = gif::Frame::from_rgb_speed(SIZE[0] as u16, SIZE[1] as u16, &page.0, 20);
                writer.write_frame(&gif::Frame { delay: self.delay, ..frame }).map_err(io::Error::other)
            }
        };
        written.map_err(failed(&self.path))
    }

    /// Closes the file, however many frames it has got, and gives it its name.
    pub fn finish(self) -> Result<(), Error> {
        self.encoder.finish(self.frames).map_err(failed(&self.path))?;
        self.folder.commit()
    }
}

impl Encoder {
    fn new(file: BufWriter<File>, is_gif: bool, delay: u16) -> io::Result<Self> {
        if is_gif {
            let mut writer = gif::Encoder::new(file, SIZE[0] as u16, SIZE[1] as u16, &[]).map_err(io::Error::other)?;
            writer.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
            return Ok(Self::Gif(writer));
        }
        let (handle, mut encoder) = (file.get_ref().try_clone()?, png::Encoder::new(file, SIZE[0], SIZE[1]));
        encoder.set_color(png::ColorType::Rgb);
        // A run may be interrupted, so the number of frames is filled in at the end.
        encoder.set_animated(u32::MAX, 0)?;
        encoder.set_frame_delay(delay, 100)?;
        Ok(Self::Png(encoder.write_header()?, handle))
    }

    fn finish(self, frames: u32) -> io::Result<()> {
        match self {
            Self::Gif(writer) => writer.into_inner().map_err(io::Error::other)?.flush(),
            Self::Png(writer, mut file) => {
                writer.finish()?;
                let chunk = [*b"acTL", frames.to_be_bytes(), [0; 4]].concat();
                file.seek(SeekFrom::Start(FRAME_COUNT_CHUNK))?;
                file.write_all(&[&chunk[..], &crc32fast::hash(&chunk).to_be_bytes()].concat())
            }
        }
    }
}
