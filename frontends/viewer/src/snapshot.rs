//! All that the window shows of one tick, copied out of the simulation.

use eframe::egui::ColorImage;
use mindseye::perception::{Look, Outputs, Perception, Sighting, World};
use mindseye::{Agent, Error, Explanation, Parameter, Simulation};
use mindseye_reports::{Viewpoint, heat};
use std::sync::Arc;
use std::time::Instant;

/// What stays the same through one run.
pub struct RunInfo {
    pub name: String,
    pub description: String,
    pub parameters: Vec<Parameter>,
    pub tick_seconds: f32,
    /// Takes in the whole world.
    pub overview: Viewpoint,
}

pub struct Snapshot {
    pub run: Arc<RunInfo>,
    pub world: World,
    pub time: f64,
    /// `None` while paused.
    pub pace: Option<Pace>,
    pub agents: Vec<u32>,
    /// Each event's name and count.
    pub events: Vec<(String, u64)>,
    /// Each stage's name and its milliseconds a tick, of late.
    pub stages: Vec<(String, f32)>,
    pub selected: Option<AgentSnapshot>,
}

/// How fast ticks follow each other by the wall clock.
#[derive(Clone, Copy)]
pub struct Pace {
    pub last_tick: Instant,
    /// From one tick to the next, of late.
    pub wall_seconds: f32,
}

impl Pace {
    /// The share of the wait for the next tick that is still to come.
    pub fn remaining(&self) -> f32 {
        (1.0 - self.last_tick.elapsed().as_secs_f32() / self.wall_seconds).max(0.0)
    }
}

pub type Trail = Vec<[f32; 3]>;

/// What one agent sees and has on its mind.
pub struct AgentSnapshot {
    pub id: u32,
    pub name: String,
    /// `None` without eyes.
    pub pictures: Option<Pictures>,
    /// Each with the name of what was seen.
    pub sightings: Vec<(String, Sighting)>,
    pub needs: Vec<(String, f32)>,
    pub feelings: Vec<(String, f32)>,
    /// `None` without a mind.
    pub explanation: Option<Explanation>,
    pub memories: Vec<Memory>,
    /// Its way through each imagined future, the chosen one first.
    pub futures: Vec<Trail>,
    /// The ways of the other things that move in the chosen future.
    pub foreseen: Vec<Trail>,
}

pub struct Pictures {
    pub view: Arc<ColorImage>,
    pub saliency: Arc<ColorImage>,
}

pub struct Memory {
    pub name: String,
    /// Where the agent believes the thing to be.
    pub position: [f32; 3],
    /// Whether its present goal is about it.
    pub is_target: bool,
}

impl AgentSnapshot {
    pub fn of(simulation: &Simulation, agent: Agent<'_>, perception: &mut Perception) -> Result<Self, Error> {
        let name = |id: u32| format!("{} {id}", simulation.kind_of(id).unwrap_or_default());
        let mut pictures = None;
        let mut sightings = Vec::new();
        if let Some(eye) = agent.eye() {
            let request = simulation.sight().clone().outputs(Outputs::COLOR | Outputs::SALIENCY | Outputs::SIGHTINGS);
            let looks = perception.look(simulation.world(), &[eye], &request)?;
            let look = looks.eye(0);
            pictures = Some(Pictures::of(&look));
            sightings = look.sightings().iter().map(|sighting| (name(sighting.id), *sighting)).collect();
        }
        let memories = agent.memories().map(|thing| Memory {
            name: name(thing.id),
            position: thing.position,
            is_target: agent.target() == Some(thing.id),
        });
        let trajectories = agent.futures().filter_map(|future| future.trajectory.as_ref());
        Ok(Self {
            id: agent.id(),
            name: name(agent.id()),
            pictures,
            sightings,
            needs: agent.needs().map(|(name, level)| (name.into(), level)).collect(),
            feelings: agent.feelings().map(|(name, level)| (name.into(), level)).collect(),
            explanation: agent.explain(),
            memories: memories.collect(),
            futures: trajectories.map(|trajectory| trajectory.of(agent.id()).collect()).collect(),
            foreseen: foreseen(agent),
        })
    }
}

fn foreseen(agent: Agent<'_>) -> Vec<Trail> {
    let Some(chosen) = agent.futures().find_map(|future| future.trajectory.as_ref()) else { return Vec::new() };
    let others = chosen.ids().iter().filter(|id| **id != agent.id());
    others.map(|id| chosen.of(*id).collect::<Trail>()).filter(|trail| trail.first() != trail.last()).collect()
}

impl Pictures {
    fn of(look: &Look<'_>) -> Self {
        let size = [look.camera().width as usize, look.camera().height as usize];
        let saliency: Vec<[u8; 3]> = look.saliency().iter().copied().map(heat).collect();
        Self {
            view: ColorImage::from_rgb(size, look.color().as_flattened()).into(),
            saliency: ColorImage::from_rgb(size, saliency.as_flattened()).into(),
        }
    }
}
