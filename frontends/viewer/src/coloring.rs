//! Colouring agents by what goes on in them.

use crate::noticing::Noticing;
use glam::Vec3;
use mindseye::{Agent, Simulation};
use std::fmt;

/// Okabe and Ito's colours, which stay apart for those who are colour-blind.
const CATEGORIES: [[u8; 3]; 7] =
    [[230, 159, 0], [86, 180, 233], [0, 158, 115], [213, 94, 0], [204, 121, 167], [0, 114, 178], [240, 228, 66]];
const NOTHING: [u8; 3] = [120, 124, 132];
const NOTICES: [u8; 3] = [255, 72, 56];
const REMEMBERS: [u8; 3] = [255, 200, 60];
/// From blue through green to yellow, which the density layer does not use.
const SCALE: [[f32; 3]; 3] = [[40.0, 70.0, 170.0], [30.0, 175.0, 140.0], [250.0, 230.0, 50.0]];

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Coloring {
    #[default]
    Own,
    Motive,
    Speed,
    /// By whether each has noticed the chosen thing.
    Noticed,
    /// By a need or a feeling of this name.
    Level(String),
}

impl fmt::Display for Coloring {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Own => "own colours",
            Self::Motive => "motive",
            Self::Speed => "speed",
            Self::Noticed => "noticing",
            Self::Level(name) => name,
        })
    }
}

/// What each colour stands for.
pub type Legend = Vec<([u8; 3], String)>;

/// It keeps its colours and its scale through a run.
#[derive(Default)]
pub struct Colorist {
    motives: Vec<String>,
    /// Metres a second at the top of the scale.
    top_speed: f32,
}

fn on_scale(share: f32) -> [u8; 3] {
    let [low, middle, high] = SCALE.map(Vec3::from);
    let place = 2.0 * share.clamp(0.0, 1.0);
    low.lerp(middle, place.min(1.0)).lerp(high, (place - 1.0).max(0.0)).to_array().map(|channel| channel as u8)
}

fn scale_legend(top: f32, unit: &str) -> Legend {
    [1.0, 0.75, 0.5, 0.25, 0.0].map(|share| (on_scale(share), format!("{:.2}{unit}", share * top))).into()
}

impl Colorist {
    /// A colour for each row of the world that is to have one, and the legend. The first is empty for their own colours.
    pub fn paint(
        &mut self,
        coloring: &Coloring,
        simulation: &Simulation,
        noticing: &Noticing,
        chosen: Option<u32>,
    ) -> (Vec<Option<[u8; 3]>>, Legend) {
        let world = simulation.world();
        let by_agent = |color: &mut dyn FnMut(Agent<'_>) -> Option<[u8; 3]>| {
            world.roles().iter().map(|role| color(simulation.agent(role.id)?)).collect()
        };
        match coloring {
            Coloring::Own => Default::default(),
            Coloring::Motive => {
                let colors = by_agent(&mut |agent| agent.motive().map(|motive| self.color_of(motive)));
                (colors, CATEGORIES.into_iter().cycle().zip(self.motives.clone()).collect())
            }
            Coloring::Speed => {
                let speed = |agent: Agent<'_>| Vec3::from(world.velocities()[agent.id() as usize - 1]).length();
                let mut speeds: Vec<f32> = simulation.agents().map(speed).collect();
                // A few fast vehicles must not squeeze a crowd into one colour.
                let rank = speeds.len() * 9 / 10;
                if rank < speeds.len() {
                    let usual = *speeds.select_nth_unstable_by(rank, f32::total_cmp).1;
                    self.top_speed = self.top_speed.max(usual.ceil());
                }
                let top = self.top_speed.max(1.0);
                (by_agent(&mut |agent| Some(on_scale(speed(agent) / top))), scale_legend(top, " m/s"))
            }
            Coloring::Level(name) => (by_agent(&mut |agent| agent.level(name).map(on_scale)), scale_legend(1.0, "")),
            Coloring::Noticed => {
                let Some(thing) = chosen else { return Default::default() };
                let colors = by_agent(&mut |agent| match agent.id() {
                    id if id == thing => None,
                    id if noticing.notices(id, thing) => Some(NOTICES),
                    _ if agent.memories().any(|memory| memory.id == thing) => Some(REMEMBERS),
                    _ => agent.eye().map(|_| NOTHING),
                });
                let legend = [(NOTICES, "notices it now"), (REMEMBERS, "remembers it"), (NOTHING, "does neither")];
                (colors, legend.map(|(color, meaning)| (color, meaning.into())).into())
            }
        }
    }

    fn color_of(&mut self, motive: &str) -> [u8; 3] {
        let index = self.motives.iter().position(|known| known == motive).unwrap_or_else(|| {
            self.motives.push(motive.into());
            self.motives.len() - 1
        });
        CATEGORIES[index % CATEGORIES.len()]
    }
}
