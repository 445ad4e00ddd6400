//! One run of `cat-and-birds`, and what happened in it.

use glam::{Quat, Vec3, Vec3Swizzles};
use mindseye::imagination::Shape;
use mindseye::{Backend, Device, DeviceOptions, Error, Scenario, Simulation};
use mindseye_motion::Solid;
use rayon::prelude::*;
use std::collections::{HashMap, VecDeque};

pub const CAT: u32 = 2;
/// A catch is told by this many ticks before it: six seconds.
pub const STORY: usize = 180;
const SECOND: usize = 30;

/// The four techniques of the paper's figure 6.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tactic {
    Chase,
    Ambush,
    HideAndChase,
    Blockade,
}

impl Tactic {
    pub const ALL: [(Self, &str); 4] = [
        (Self::Chase, "chase"),
        (Self::Ambush, "ambush"),
        (Self::HideAndChase, "hide and chase"),
        (Self::Blockade, "blockade"),
    ];
}

/// Where the cat and one bird are at a tick.
#[derive(Clone, Copy)]
pub struct Moment {
    pub cat: Vec3,
    pub bird: Vec3,
}

pub struct Catch {
    /// Each tick up to it.
    pub story: Vec<Moment>,
    pub tactic: Tactic,
}

impl Catch {
    pub fn place(&self) -> Vec3 {
        self.story[self.story.len() - 1].bird
    }
}

pub struct Trial {
    pub obstacles: Vec<Solid>,
    /// Ten times a second.
    pub cat: Vec<Vec3>,
    pub catches: Vec<Catch>,
    pub minutes: f64,
}

/// One of the paper's six.
pub struct Case {
    pub obstacle: &'static str,
    pub view: &'static str,
    pub trials: Vec<Trial>,
}

pub fn start(settings: &[(&str, &str)], seed: u64) -> Result<Simulation, Error> {
    let mut options = DeviceOptions::default();
    options.backend = Backend::Cpu;
    options.threads = Some(1);
    let demo = mindseye_demos::find("cat-and-birds").expect("it is a demo");
    // As in the paper, the cat imagines the true world unless a case says otherwise.
    let knowledge = settings.iter().all(|(name, _)| *name != "knowledge").then_some(("knowledge", "all"));
    let settings: Vec<_> = settings.iter().copied().chain(knowledge).collect();
    Simulation::new(Scenario::parse(demo.source(), demo.name(), &settings)?, &Device::open(&options)?, seed)
}

pub fn obstacles(simulation: &Simulation) -> Vec<Solid> {
    let world = simulation.world();
    let fixed = (0..world.len())
        .filter(|row| simulation.agent(*row as u32 + 1).is_none() && world.shapes()[*row] != Shape::Plane);
    fixed.filter_map(|row| Solid::new(world.shapes()[row], world.positions()[row].into(), Quat::IDENTITY)).collect()
}

/// The level distance to the nearest obstacle's side.
pub fn gap(obstacles: &[Solid], point: Vec3) -> f32 {
    obstacles.iter().map(|solid| solid.contact(point.with_y(solid.centre.y).into()).distance).fold(f32::MAX, f32::min)
}

pub fn is_hidden(obstacles: &[Solid], moment: Moment) -> bool {
    obstacles.iter().any(|solid| solid.hides(moment.cat.into(), moment.bird.into()))
}

/// The paper names its techniques from pictures; these rules are ours.
fn tactic(obstacles: &[Solid], story: &[Moment]) -> Tactic {
    let last = |seconds: f32| &story[story.len().saturating_sub((seconds * SECOND as f32) as usize)..];
    // Sliding along an obstacle is common; what counts is a collision that costs the bird a third of its calm speed.
    let is_stopped =
        |pair: &[Moment]| gap(obstacles, pair[1].bird) < 0.65 && pair[0].bird.distance(pair[1].bird) * 30.0 < 4.0;
    let was_hidden = |seconds: f32| last(seconds).iter().any(|moment| is_hidden(obstacles, *moment));
    let run: f32 = last(2.0).windows(2).map(|pair| pair[0].cat.xz().distance(pair[1].cat.xz())).sum();
    if last(1.5).windows(2).any(is_stopped) {
        Tactic::Blockade
    } else if was_hidden(1.0) && run <= 8.0 {
        Tactic::Ambush
    } else if was_hidden(3.0) {
        Tactic::HideAndChase
    } else {
        Tactic::Chase
    }
}

impl Trial {
    fn run(settings: &[(&str, &str)], seed: u64, seconds: f64) -> Result<Self, Error> {
        let mut simulation = start(settings, seed)?;
        let mut trial =
            Self { obstacles: obstacles(&simulation), cat: Vec::new(), catches: Vec::new(), minutes: seconds / 60.0 };
        let mut stories: HashMap<u32, VecDeque<Moment>> = HashMap::new();
        while simulation.time() < seconds {
            let cat = simulation.agent(CAT).expect("the cat stays").position().into();
            if simulation.ticks().is_multiple_of(3) {
                trial.cat.push(cat);
            }
            for bird in simulation.agents().filter(|agent| agent.id() != CAT) {
                let story = stories.entry(bird.id()).or_default();
                story.push_back(Moment { cat, bird: bird.position().into() });
                story.drain(..story.len().saturating_sub(STORY));
            }
            simulation.tick()?;
            for story in simulation.events().filter_map(|event| stories.remove(&event.target?)).map(Vec::from) {
                trial.catches.push(Catch { tactic: tactic(&trial.obstacles, &story), story });
            }
        }
        Ok(trial)
    }

    /// One per seed.
    pub fn all(settings: &[(&str, &str)], seeds: &[u64], seconds: f64) -> Result<Vec<Self>, Error> {
        each(seeds, |seed| Self::run(settings, seed, seconds))
    }
}

/// Runs seeds side by side. The threads are plain ones, since a pool's thread that waits would start another run.
pub fn each<T: Send>(seeds: &[u64], run: impl Fn(u64) -> Result<T, Error> + Sync) -> Result<Vec<T>, Error> {
    let alone = |seed: &u64| std::thread::scope(|scope| scope.spawn(|| run(*seed)).join().expect("a run panicked"));
    seeds.par_iter().with_max_len(1).map(alone).collect()
}
