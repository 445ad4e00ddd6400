//! Whether the cat works out how far the birds see.

use crate::trial::{self, CAT, Moment};
use mindseye::Error;
use std::collections::HashMap;

const MODELS: [(f32, &str); 3] = [(0.0, "blind"), (50.0, "sees_50"), (100.0, "sees_100")];
/// The birds' sight changes every `PHASE` seconds, through all six changes between the three distances.
const PHASES: [usize; 7] = [1, 0, 2, 1, 2, 0, 1];
const PHASE: f64 = 40.0;
/// Two models are told apart by this long in which one has the bird flee and the other does not.
const EVIDENCE: f64 = 2.0;

#[derive(Default)]
pub struct Picks {
    /// Whether the model was the true one, for each bird and second: before the birds first change, and after.
    pub separated: [Vec<bool>; 2],
    pub all: Vec<bool>,
}

pub fn picks(knowledge: &str, seed: u64) -> Result<Picks, Error> {
    let mut simulation = trial::start(&[("knowledge", knowledge), ("playouts", "64")], seed)?;
    let obstacles = trial::obstacles(&simulation);
    let mut picks = Picks::default();
    for phase in 0..PHASES.len() {
        let (truth, name) = MODELS[PHASES[(phase + seed as usize) % 6]];
        let mut flocking = simulation.flocking("bird")?;
        flocking.view_distance = truth;
        simulation.set_flocking("bird", flocking)?;
        let mut evidence: HashMap<u32, [f64; 3]> = HashMap::new();
        while simulation.time() < PHASE * (phase + 1) as f64 {
            simulation.tick()?;
            let cat = simulation.agent(CAT).expect("the cat stays");
            for bird in simulation.agents().filter(|agent| agent.id() != CAT) {
                let moment = Moment { cat: cat.position().into(), bird: bird.position().into() };
                let flees =
                    |view: f32| moment.cat.distance(moment.bird) < view && !trial::is_hidden(&obstacles, moment);
                for (seconds, (view, _)) in evidence.entry(bird.id()).or_default().iter_mut().zip(MODELS) {
                    *seconds += f64::from(view == truth || flees(view) != flees(truth)) / 30.0;
                }
            }
            if simulation.ticks().is_multiple_of(30) {
                for bird in cat.imagined() {
                    let Some(seconds) = evidence.get(&bird.id) else { continue };
                    if seconds.iter().all(|seconds| *seconds >= EVIDENCE) {
                        picks.separated[phase.min(1)].push(bird.model == name);
                    }
                    picks.all.push(bird.model == name);
                }
            }
        }
    }
    Ok(picks)
}

/// The mean deviations of constant velocity and of the learned model, after two minutes of birds that circle undisturbed.
pub fn learning(seed: u64) -> Result<[f64; 2], Error> {
    let settings = [("view_distance", "0"), ("cover", "false"), ("planner", "paper"), ("playouts", "1")];
    let mut simulation = trial::start(&settings, seed)?;
    while simulation.time() < 120.0 {
        simulation.tick()?;
    }
    let birds = simulation.agent(CAT).expect("the cat stays").imagined();
    let records = |model| birds.iter().flat_map(|bird| &bird.deviations).filter(move |(name, _)| *name == model);
    Ok(["straight", "learned"]
        .map(|model| mindseye_types::Estimate::of(records(model).map(|(_, deviation)| f64::from(*deviation))).mean))
}
