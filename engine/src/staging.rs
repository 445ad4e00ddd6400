//! A simulation as the renderer takes it, and where a camera first stands.

use crate::inspect::Agent;
use crate::senses::noticed;
use crate::simulation::Simulation;
use crate::things::{id_of, row_of};
use glam::{Quat, Vec3};
use mindseye_render::{Costume, SceneBuilder, Viewpoint};
use mindseye_scenario::Kind;

/// A world with more agents than this opens from closer by, so that they can be told apart: from this many metres, or a
/// seventh of the way out if that is more.
const CROWD: usize = 100;
const CROWD_DISTANCE: f32 = 45.0;

pub fn scene_builder(simulation: &Simulation) -> SceneBuilder {
    let things = simulation.bodies.things();
    let costume = |kind: &Kind| match &kind.appearance {
        Some(shown) => Costume { figure: shown.figure, is_agent: kind.is_agent(), colors: shown.view_colors.clone() },
        None => Costume::default(),
    };
    let costumes = things.scenario.kinds.iter().map(costume).collect();
    let kinds = things.kinds.iter().map(|kind| kind.index() as u32).collect();
    SceneBuilder::new(simulation.device(), simulation.world(), costumes, kinds, things.scenario.view.lighting.clone())
}

/// Each agent that looked in the last tick, with the ids of what that brought to its mind.
pub fn noticings(simulation: &Simulation) -> impl Iterator<Item = (u32, impl Iterator<Item = u32>)> {
    let looks = simulation.eyes.looking.iter().zip(simulation.eyes.looks.iter());
    looks.map(|(eye, look)| (eye.id, noticed(simulation.bodies.things(), look).map(|(row, _)| id_of(row))))
}

/// How a scenario is first shown.
#[derive(Clone, Copy, Debug)]
pub struct Opening {
    pub viewpoint: Viewpoint,
    /// It takes in the whole world.
    pub overview: Viewpoint,
    /// Whether the camera stays on the selected agent.
    pub follows: bool,
}

impl Opening {
    pub fn of(simulation: &Simulation) -> Self {
        let view = &simulation.scenario.description.view;
        let overview = Viewpoint::over(simulation.bounds());
        let closer = CROWD_DISTANCE.max(overview.distance / 7.0).min(overview.distance);
        let is_crowd = simulation.agents().nth(CROWD).is_some() && closer < overview.distance;
        let follows = view.follow.unwrap_or(is_crowd && view.centre.is_none());
        let viewpoint = Viewpoint {
            centre: view.centre.map_or(overview.centre, Vec3::from),
            yaw: view.yaw.unwrap_or(overview.yaw),
            pitch: view.pitch.unwrap_or(overview.pitch),
            distance: view.distance.unwrap_or(if follows { closer } else { overview.distance }),
            ..overview
        };
        Self { viewpoint, overview, follows }
    }

    /// The agent to select: one of the scenario's choice, that has needs if any has, and is near the middle.
    pub fn agent(&self, simulation: &Simulation) -> Option<u32> {
        let things = simulation.bodies.things();
        let rank = |agent: &Agent<'_>| {
            let metres = Vec3::from(agent.position()).distance(self.viewpoint.centre) as u32;
            (agent.needs().next().is_none(), metres)
        };
        let chosen =
            simulation.agents().filter(|agent| things.is_among(row_of(agent.id()), &things.scenario.view.select));
        chosen.min_by_key(rank).map(|agent| agent.id())
    }
}

/// What a camera needs of an agent, to follow it or to ride in its eyes.
#[derive(Clone, Copy, Debug)]
pub struct Subject {
    pub id: u32,
    pub time: f64,
    pub position: Vec3,
    /// For one without eyes, these are its centre and its heading.
    pub eye: Vec3,
    pub gaze: Quat,
}

impl Subject {
    pub fn of(simulation: &Simulation, id: u32) -> Option<Self> {
        let agent = simulation.agent(id)?;
        let eye = agent.eye();
        Some(Self {
            id,
            time: simulation.time(),
            position: agent.position().into(),
            eye: eye.map_or(agent.position(), |eye| eye.position).into(),
            gaze: eye.map_or(Quat::from_rotation_y(agent.heading()), |eye| Quat::from_array(eye.rotation).normalize()),
        })
    }

    pub fn row(&self) -> usize {
        row_of(self.id)
    }

    /// As it was at a time since an `earlier` one, which is where the renderer shows it then.
    #[must_use]
    pub fn at(self, time: f64, earlier: Option<Self>) -> Self {
        let Some(earlier) = earlier.filter(|earlier| earlier.id == self.id && earlier.time < self.time) else {
            return self;
        };
        let blend = ((time - earlier.time) / (self.time - earlier.time)).clamp(0.0, 1.0) as f32;
        Self {
            time,
            position: earlier.position.lerp(self.position, blend),
            eye: earlier.eye.lerp(self.eye, blend),
            gaze: earlier.gaze.slerp(self.gaze, blend),
            ..self
        }
    }
}
