//! The options of `mindseye run` that make a film.

use crate::options::size;
use crate::printing::note;
use mindseye::output::{Film, FilmCamera, FilmOptions};
use mindseye::{Error, Simulation};
use std::path::PathBuf;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Camera {
    Fixed,
    Orbit,
    Follow,
    #[value(alias = "first-person")]
    Eyes,
}

#[derive(clap::Args, Default)]
pub struct FilmArguments {
    /// Write an animated .png, a .gif or, through ffmpeg, an .mp4.
    #[arg(id = "film", long, value_name = "FILE")]
    pub path: Option<PathBuf>,
    /// The film's width and height [default: 720x480].
    #[arg(long, value_name = "WxH", value_parser = size, requires = "film")]
    film_size: Option<[u32; 2]>,
    /// Stand still, go round, stay on one agent, or ride in its eyes [default: fixed].
    #[arg(long, value_name = "CAMERA", ignore_case = true, requires = "film")]
    film_camera: Option<Camera>,
    /// The agent for `follow` and `eyes` [default: the one that the viewer selects].
    #[arg(long, value_name = "ID", requires = "film_camera")]
    film_agent: Option<u32>,
    /// Frames a second [default: 30 for an .mp4, and else one a tick up to 20].
    #[arg(long, value_name = "N", requires = "film")]
    film_fps: Option<f64>,
}

impl FilmArguments {
    /// `None` if no film is wanted.
    pub fn start(&self, simulation: &Simulation, ticks: u64) -> Result<Option<Film>, Error> {
        let Some(path) = &self.path else { return Ok(None) };
        let mut options = FilmOptions::default();
        options.size = self.film_size.unwrap_or(options.size);
        options.camera = match self.film_camera {
            None | Some(Camera::Fixed) => FilmCamera::Fixed,
            Some(Camera::Orbit) => FilmCamera::Orbit,
            Some(Camera::Follow) => FilmCamera::Follow,
            Some(Camera::Eyes) => FilmCamera::Eyes,
        };
        options.agent = self.film_agent;
        options.frames_per_second = self.film_fps;
        let film = Film::start_with(path, simulation, ticks, options)?;
        if film.is_plain() {
            note("no graphics adapter can draw the film, so it shows things as eyes see them");
        }
        Ok(Some(film))
    }
}
