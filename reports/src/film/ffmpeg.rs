//! MP4 files, which the user's ffmpeg encodes.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// It is stopped if it is dropped before it has finished.
pub struct Ffmpeg(Child);

impl Ffmpeg {
    pub fn start(path: &Path, [width, height]: [u32; 2], frames_per_second: f64) -> io::Result<Self> {
        // Without its protocol, a name with a colon would be taken for an address.
        let mut file = OsString::from("file:");
        file.push(path);
        let mut command = Command::new("ffmpeg");
        command.args(["-loglevel", "error", "-f", "rawvideo", "-pixel_format", "rgb24"]);
        command.args(["-video_size", &format!("{width}x{height}"), "-framerate", &frames_per_second.to_string()]);
        // Browsers and slides play only this layout of pixels.
        command.args(["-i", "pipe:0", "-pix_fmt", "yuv420p", "-movflags", "+faststart", "-f", "mp4", "-y"]).arg(file);
        // Ctrl-C must reach only the run, which then closes the film.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().map(Self)
    }

    pub fn add(&mut self, pixels: &[u8]) -> io::Result<()> {
        let written = self.0.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(pixels);
        // Its own complaint says more than a broken pipe does.
        written.or_else(|error| self.finish().and(Err(error)))
    }

    pub fn finish(&mut self) -> io::Result<()> {
        drop(self.0.stdin.take());
        let mut complaint = Vec::new();
        self.0.stderr.take().map(|mut pipe| pipe.read_to_end(&mut complaint)).transpose()?;
        match self.0.wait()? {
            status if status.success() => Ok(()),
            status => Err(io::Error::other(format!(
                "ffmpeg ended with {status}: {}",
                String::from_utf8_lossy(&complaint).trim()
            ))),
        }
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
