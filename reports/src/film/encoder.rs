//! The file formats. None keeps more than its last frame in memory.

use super::ffmpeg::Ffmpeg;
use image::{Pixel, Rgb, RgbImage};
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

/// How a GIF's palette is chosen, from 1, the best, to 30, the fastest.
const PALETTE_SPEED: i32 = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Png,
    Gif,
    Mp4,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "png" | "apng" => Some(Self::Png),
            "gif" => Some(Self::Gif),
            "mp4" => Some(Self::Mp4),
            _ => None,
        }
    }
}

enum Writer {
    /// The PNG writer does not give its file back, so there is a second handle on it.
    Png(png::Writer<BufWriter<File>>, File),
    /// With the last picture, which the next is drawn over.
    Gif(gif::Encoder<BufWriter<File>>, Option<RgbImage>),
    Mp4(Ffmpeg),
}

pub struct Encoder {
    writer: Writer,
    /// Each side fits 16 bits.
    size: [u32; 2],
    /// The hundredths of a second that each frame of a PNG or a GIF is shown for.
    delay: u16,
    frames: u32,
}

impl Encoder {
    /// `file` is open at `path`. Each frame is shown for `seconds`.
    pub fn new(file: BufWriter<File>, path: &Path, format: Format, size: [u32; 2], seconds: f64) -> io::Result<Self> {
        let delay = (100.0 * seconds).round() as u16;
        let writer = match format {
            Format::Png => {
                let handle = file.get_ref().try_clone()?;
                Writer::Png(write_png_header(file, size, u32::MAX, delay)?, handle)
            }
            Format::Gif => {
                let mut writer =
                    gif::Encoder::new(file, size[0] as u16, size[1] as u16, &[]).map_err(io::Error::other)?;
                writer.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
                Writer::Gif(writer, None)
            }
            Format::Mp4 => Writer::Mp4(Ffmpeg::start(path, size, seconds.recip())?),
        };
        Ok(Self { writer, size, delay, frames: 0 })
    }

    /// `picture` must be of its size.
    pub fn add(&mut self, picture: &RgbImage) -> io::Result<()> {
        self.frames += 1;
        match &mut self.writer {
            Writer::Png(writer, _) => writer.write_image_data(picture).map_err(io::Error::other),
            Writer::Mp4(ffmpeg) => ffmpeg.add(picture),
            Writer::Gif(writer, last) => {
                let mut pixels = changes(last.replace(picture.clone()).as_ref(), picture);
                let [width, height] = self.size.map(|side| side as u16);
                let mut frame = gif::Frame::from_rgba_speed(width, height, &mut pixels, PALETTE_SPEED);
                frame.delay = self.delay;
                writer.write_frame(&frame).map_err(io::Error::other)
            }
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self.writer {
            Writer::Gif(writer, _) => writer.into_inner().map_err(io::Error::other)?.flush(),
            Writer::Mp4(mut ffmpeg) => ffmpeg.finish(),
            Writer::Png(writer, mut file) => {
                writer.finish()?;
                // The header counts the frames, which are known only now, since a run may be interrupted.
                // So it is written again, by a writer that would end the picture right there if it were dropped.
                file.rewind()?;
                std::mem::forget(write_png_header(&mut file, self.size, self.frames, self.delay)?);
                Ok(())
            }
        }
    }
}

/// The picture in RGBA, clear wherever it is as it was. That makes a film from a fixed camera several times smaller.
fn changes(last: Option<&RgbImage>, picture: &RgbImage) -> Vec<u8> {
    let changed = |(x, y, pixel): (u32, u32, &Rgb<u8>)| {
        if last.is_some_and(|last| last[(x, y)] == *pixel) { [0; 4] } else { pixel.to_rgba().0 }
    };
    picture.enumerate_pixels().flat_map(changed).collect()
}

/// Its length is the same for any number of frames.
fn write_png_header<W: Write>(
    file: W,
    [width, height]: [u32; 2],
    frames: u32,
    delay: u16,
) -> io::Result<png::Writer<W>> {
    let mut encoder = png::Encoder::new(file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_animated(frames, 0)?;
    encoder.set_frame_delay(delay, 100)?;
    Ok(encoder.write_header()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use image::AnimationDecoder;
    use image::codecs::png::PngDecoder;

    #[test]
    fn an_animated_png_has_just_the_frames_that_it_was_given() {
        for shades in [&[7][..], &[0, 100, 200]] {
            let file = tempfile::NamedTempFile::new().unwrap();
            let mut encoder =
                Encoder::new(BufWriter::new(file.reopen().unwrap()), file.path(), Format::Png, [6, 4], 0.05).unwrap();
            for shade in shades {
                encoder.add(&RgbImage::from_pixel(6, 4, Rgb([*shade; 3]))).unwrap();
            }
            encoder.finish().unwrap();

            let film = PngDecoder::new(io::BufReader::new(file)).unwrap().apng().unwrap();
            let read: Vec<u8> = film.into_frames().map(|frame| frame.unwrap().buffer()[(0, 0)][0]).collect();
            assert_eq!(read, shades);
        }
    }
}
