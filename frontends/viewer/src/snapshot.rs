//! All that the window shows of one tick, copied out of the simulation.

use crate::coloring::Legend;
use eframe::egui::{Color32, ColorImage};
use glam::Vec3;
use mindseye::perception::{Camera, Look, Outputs, Perception, Sighting};
use mindseye::staging::{Opening, Subject};
use mindseye::{Agent, Error, Explanation, Parameter, Simulation};
use mindseye_render::Scene;
use mindseye_reports::heat;
use std::sync::Arc;

/// What stays the same through one run.
pub struct RunInfo {
    /// The scenario's own.
    pub name: String,
    /// That, with the settings and the faculties that it lacks.
    pub title: String,
    pub description: String,
    pub parameters: Vec<Parameter>,
    /// The names of all needs and feelings.
    pub levels: Vec<String>,
    pub tick_seconds: f32,
    pub opening: Opening,
}

pub struct Snapshot {
    pub run: Arc<RunInfo>,
    pub scene: Scene,
    pub legend: Legend,
    pub time: f64,
    /// The simulated seconds in a second, of late. `None` while paused.
    pub pace: Option<f32>,
    pub agents: usize,
    pub latest_event: Option<LatestEvent>,
    pub chosen: Option<Chosen>,
    /// Each event's name and count.
    pub events: Vec<(String, u64)>,
    /// Each stage's name and its milliseconds a tick, of late.
    pub stages: Vec<(String, f32)>,
    pub selected: Option<AgentSnapshot>,
}

#[derive(Clone)]
pub struct LatestEvent {
    pub name: String,
    pub time: f64,
    pub agent: u32,
    pub position: Vec3,
}

/// A thing that gets a ring.
#[derive(Clone)]
pub struct Marked {
    pub name: String,
    pub position: Vec3,
    pub velocity: Vec3,
}

impl Marked {
    pub fn of(simulation: &Simulation, id: u32) -> Self {
        let world = simulation.world();
        let row = world.row(0, id).expect("a simulation's things keep their rows");
        Self {
            name: name_of(simulation, id),
            position: world.positions()[row].into(),
            velocity: world.velocities()[row].into(),
        }
    }
}

/// The thing that was last clicked on.
pub struct Chosen {
    pub thing: Marked,
    /// How many agents notice it now, and the first few of them.
    pub count: usize,
    pub noticers: Vec<Marked>,
}

fn name_of(simulation: &Simulation, id: u32) -> String {
    format!("{} {id}", simulation.kind_of(id).unwrap_or_default())
}

pub type Trail = Vec<[f32; 3]>;

/// What one agent sees and has on its mind.
pub struct AgentSnapshot {
    pub subject: Subject,
    pub name: String,
    /// `None` without eyes.
    pub pictures: Option<Pictures>,
    pub sightings: Vec<(Marked, Sighting)>,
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
    /// The same, almost clear where nothing stands out.
    pub veil: Arc<ColorImage>,
    pub camera: Camera,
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
        let name = |id: u32| name_of(simulation, id);
        let mut pictures = None;
        let mut sightings = Vec::new();
        if let Some(eye) = agent.eye() {
            let request = simulation.sight().clone().outputs(Outputs::COLOR | Outputs::SALIENCY | Outputs::SIGHTINGS);
            let looks = perception.look(simulation.world(), &[eye], &request)?;
            let look = looks.eye(0);
            pictures = Some(Pictures::of(&look));
            sightings =
                look.sightings().iter().map(|sighting| (Marked::of(simulation, sighting.id), *sighting)).collect();
        }
        let memories = agent.memories().map(|thing| Memory {
            name: name(thing.id),
            position: thing.position,
            is_target: agent.target() == Some(thing.id),
        });
        let trajectories = agent.futures().filter_map(|future| future.trajectory.as_ref());
        Ok(Self {
            subject: Subject::of(simulation, agent.id()).expect("it is in the world"),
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
        let tint = |([red, green, blue], salience): (&[u8; 3], &f32)| {
            Color32::from_rgba_unmultiplied(*red, *green, *blue, (50.0 + 170.0 * salience.sqrt()) as u8)
        };
        Self {
            veil: ColorImage::new(size, saliency.iter().zip(look.saliency()).map(tint).collect()).into(),
            camera: *look.camera(),
            view: ColorImage::from_rgb(size, look.color().as_flattened()).into(),
            saliency: ColorImage::from_rgb(size, saliency.as_flattened()).into(),
        }
    }
}
