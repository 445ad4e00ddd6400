//! Filming a simulation.

use crate::error::Error;
use crate::simulation::Simulation;
use crate::staging::{Opening, Subject, scene_builder};
use mindseye_perception::{Backend, Device, DeviceOptions, Perception};
use mindseye_render::{Layers, Renderer, SceneBuilder, Shot, Viewpoint};
use mindseye_reports::{film, ray_cast};
use mindseye_types::check;
use std::path::Path;

/// An orbiting camera goes round once in this many simulated seconds.
const ORBIT_SECONDS: f64 = 60.0;
/// A camera that follows stands at most this many metres off, unless the scenario opens by following.
const FOLLOWING_DISTANCE: f32 = 14.0;
const SIDES: [u32; 2] = [16, 4096];

/// How a film's camera moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FilmCamera {
    /// It stands where the scenario's `view` puts it, or else takes in the whole world.
    #[default]
    Fixed,
    /// From there, it goes round once a minute.
    Orbit,
    /// It stays on one agent.
    Follow,
    /// It rides in that agent's eyes.
    Eyes,
}

/// What a film is to look like.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FilmOptions {
    /// Width and height in pixels; 720 × 480 by default.
    pub size: [u32; 2],
    /// See [`FilmCamera`].
    pub camera: FilmCamera,
    /// The id of the agent that the camera goes with. By default it is the one that the viewer would select.
    pub agent: Option<u32>,
    /// With it, the film plays in real time however long it is. An MP4 has 30 by default.
    pub frames_per_second: Option<f64>,
}

impl Default for FilmOptions {
    fn default() -> Self {
        Self { size: [720, 480], camera: FilmCamera::Fixed, agent: None, frames_per_second: None }
    }
}

enum Painter {
    /// With whether that is on the simulation's own device.
    Renderer(Box<(Renderer, SceneBuilder)>, bool),
    /// Without an adapter, things look as they do to eyes.
    Rays(Box<Perception>),
}

impl Painter {
    fn new(simulation: &Simulation) -> Self {
        let is_shared = simulation.device().backend() == Backend::Gpu;
        let mut options = DeviceOptions::default();
        options.backend = Backend::Gpu;
        options.threads = Some(1);
        let device = if is_shared { Ok(simulation.device().clone()) } else { Device::open(&options) };
        match device.and_then(|device| Renderer::new(&device)) {
            Ok(renderer) => Self::Renderer((renderer, scene_builder(simulation)).into(), is_shared),
            Err(_) => Self::Rays(Perception::new(simulation.device()).into()),
        }
    }
}

/// Films a simulation. It needs the default feature `films`.
pub struct Film {
    file: film::Film,
    painter: Painter,
    options: FilmOptions,
    opening: Opening,
    start: f64,
    /// The agent that the camera goes with, as it was when it was last in the world.
    subject: Option<Subject>,
}

impl Film {
    /// Starts with the simulation's present state. The extension picks the format. A PNG or GIF of `ticks` ticks plays in real
    /// time up to 40 s, and a longer one is sped up.
    pub fn start(path: impl AsRef<Path>, simulation: &Simulation, ticks: u64) -> Result<Self, Error> {
        Self::start_with(path, simulation, ticks, FilmOptions::default())
    }

    /// As [`start`](Self::start), with a size, a camera and a rate of your own.
    pub fn start_with(
        path: impl AsRef<Path>,
        simulation: &Simulation,
        ticks: u64,
        options: FilmOptions,
    ) -> Result<Self, Error> {
        let FilmOptions { size, camera, agent, frames_per_second } = options;
        size.iter().try_for_each(|side| check::between("film size", *side, SIDES[0], SIDES[1]))?;
        check::between("frames per second", frames_per_second.unwrap_or(1.0), 1.0, 240.0)?;
        if let Some(id) = agent {
            let things = simulation.bodies.things();
            let is_agent = things.row(id).is_some_and(|row| things.kind(row).is_agent());
            check::that(is_agent, "film agent", format_args!("is {id}, which is no agent"))?;
            let has_one = matches!(camera, FilmCamera::Follow | FilmCamera::Eyes);
            check::that(has_one, "film agent", "needs the camera `follow` or `eyes`")?;
        }
        let scenario = simulation.scenario();
        let inputs: Vec<&Path> = scenario.files().collect();
        let start = simulation.time();
        let plan = film::Plan { size, frames_per_second, start, ticks, ticks_per_second: scenario.ticks_per_second() };
        let file = film::Film::start(path.as_ref(), &inputs, plan)?;
        let opening = Opening::of(simulation);
        let mut film = Self { file, painter: Painter::new(simulation), options, opening, start, subject: None };
        film.add(simulation)?;
        Ok(film)
    }

    /// Whether there is no adapter to draw with, so that things are shown as eyes see them.
    pub fn is_plain(&self) -> bool {
        matches!(self.painter, Painter::Rays(_))
    }

    /// Adds the frames that have fallen due by the tick that has just run.
    pub fn add(&mut self, simulation: &Simulation) -> Result<(), Error> {
        let now = simulation.time();
        // The next frame may lie between this tick and the next.
        if self.file.due(now + simulation.scenario().ticks_per_second().recip()).is_none() {
            return Ok(());
        }
        let earlier = self.subject;
        if matches!(self.options.camera, FilmCamera::Follow | FilmCamera::Eyes) {
            let id =
                self.options.agent.or(earlier.map(|subject| subject.id)).or_else(|| self.opening.agent(simulation));
            self.subject = id.and_then(|id| Subject::of(simulation, id)).or(earlier);
        }
        if let Painter::Renderer(both, is_shared) = &mut self.painter {
            let (renderer, builder) = &mut **both;
            let resident = if *is_shared { simulation.eyes.resident_poses(simulation.world()) } else { None };
            renderer.show(&builder.scene(simulation.world(), now, None, resident))?;
        }
        while let Some(time) = self.file.due(now) {
            let shown = if self.is_plain() { now } else { time };
            let shot = self.shot(shown, self.subject.map(|subject| subject.at(shown, earlier)));
            let picture = match &mut self.painter {
                Painter::Renderer(both, _) => both.0.draw(&shot).map(drop).and_then(|()| both.0.picture())?,
                Painter::Rays(perception) => {
                    let rider = self.subject.filter(|_| shot.rider.is_some()).map(|subject| subject.id);
                    ray_cast(perception, simulation.world(), &shot.viewpoint, shot.size, rider)?
                }
            };
            self.file.add(picture, time)?;
        }
        Ok(())
    }

    fn shot(&self, time: f64, subject: Option<Subject>) -> Shot {
        let Opening { mut viewpoint, overview, follows } = self.opening;
        let mut rider = None;
        match (self.options.camera, subject) {
            (FilmCamera::Eyes, Some(subject)) => {
                viewpoint = Viewpoint::from_eye(subject.eye, subject.gaze);
                rider = Some(subject.row());
            }
            (FilmCamera::Follow, Some(subject)) => {
                viewpoint.centre = subject.position;
                viewpoint.distance = viewpoint.distance.min(if follows { f32::MAX } else { FOLLOWING_DISTANCE });
            }
            (camera, _) => {
                viewpoint.distance = if follows { overview.distance } else { viewpoint.distance };
                let turns = if camera == FilmCamera::Orbit { (time - self.start) / ORBIT_SECONDS } else { 0.0 };
                viewpoint.yaw += (std::f64::consts::TAU * turns) as f32;
            }
        }
        Shot {
            viewpoint: viewpoint.fitted(self.options.size),
            size: self.options.size,
            time,
            rider,
            layers: Layers::default(),
        }
    }

    /// Closes the file, however many frames it has got, and gives it its name.
    pub fn finish(self) -> Result<(), Error> {
        Ok(self.file.finish()?)
    }
}
