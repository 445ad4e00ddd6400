//! All that the window shows of one tick, copied out of the simulation.

use eframe::egui::ColorImage;
use mindseye::output::{Vantage, heat};
use mindseye::perception::{Outputs, Perception, Sighting, World};
use mindseye::{Agent, Error, Parameter, Simulation};
use std::sync::Arc;
use std::time::Instant;

/// What stays the same through one run.
pub struct Run {
    pub name: String,
    pub description: String,
    pub parameters: Vec<Parameter>,
    pub tick_seconds: f32,
    /// Takes in the whole world.
    pub vantage: Vantage,
}

pub struct Snapshot {
    pub run: Arc<Run>,
    pub world: World,
    pub time: f64,
    /// When it was taken, and how many wall-clock seconds a tick takes; `None` while paused.
    pub pace: Option<(Instant, f32)>,
    pub agents: Vec<u32>,
    pub events: Vec<(String, u64)>,
    /// Milliseconds a tick, of late.
    pub stages: Vec<(String, f32)>,
    pub portrait: Option<Portrait>,
}

/// One agent's mind.
pub struct Portrait {
    pub id: u32,
    pub title: String,
    /// Its view and its saliency map.
    pub pictures: Option<[Arc<ColorImage>; 2]>,
    pub sightings: Vec<(String, Sighting)>,
    pub needs: Vec<(String, f32)>,
    pub feelings: Vec<(String, f32)>,
    pub plan: Vec<String>,
    pub why: Vec<String>,
    pub imagines: Vec<String>,
    /// Each remembered thing's name and believed place, and whether it is the target.
    pub memories: Vec<(String, [f32; 3], bool)>,
    /// Its own path in each imagined future, the chosen one first; and the paths of other things in that one.
    pub futures: Vec<Vec<[f32; 3]>>,
    pub foreseen: Vec<Vec<[f32; 3]>>,
}

impl Portrait {
    pub fn of(simulation: &Simulation, agent: Agent<'_>, perception: &mut Perception) -> Result<Self, Error> {
        let name = |id: u32| format!("{} {id}", simulation.kind_of(id).unwrap_or_default());
        let (mut pictures, mut sightings) = (None, Vec::new());
        if let Some(eye) = agent.eye() {
            let request = simulation.sight().clone().outputs(Outputs::COLOR | Outputs::SALIENCY | Outputs::SIGHTINGS);
            let looks = perception.look(simulation.world(), &[eye], &request)?;
            let (look, size) = (looks.eye(0), [eye.camera.width, eye.camera.height].map(|side| side as usize));
            let saliency: Vec<[u8; 3]> = look.saliency().iter().map(|value| heat(value.sqrt())).collect();
            pictures =
                Some([look.color(), &saliency].map(|pixels| ColorImage::from_rgb(size, pixels.as_flattened()).into()));
            sightings = look.sightings().iter().map(|sighting| (name(sighting.id), *sighting)).collect();
        }
        let sections = agent.explain().map(|explanation| explanation.sections).unwrap_or_default();
        let section = |title: &str| {
            sections.iter().filter(|(own, _)| own == title).flat_map(|(_, lines)| lines.clone()).collect()
        };
        let owned = |(name, level): (&str, f32)| (name.to_owned(), level);
        let trajectories = || agent.futures().filter_map(|future| future.trajectory.as_ref());
        let foreseen = trajectories().take(1).flat_map(|chosen| {
            chosen.ids().iter().filter(|id| **id != agent.id()).map(|id| chosen.of(*id).collect::<Vec<_>>())
        });
        Ok(Self {
            id: agent.id(),
            title: name(agent.id()),
            needs: agent.needs().map(owned).collect(),
            feelings: agent.feelings().map(owned).collect(),
            plan: section("plan"),
            why: section("why"),
            imagines: section("imagines"),
            memories: agent.memories().map(|it| (name(it.id), it.position, Some(it.id) == agent.target())).collect(),
            futures: trajectories().map(|trajectory| trajectory.of(agent.id()).collect()).collect(),
            foreseen: foreseen.filter(|path| path.first() != path.last()).collect(),
            pictures,
            sightings,
        })
    }
}
