//! Playouts in the sketch tier, with every model, every obstacle and every part of a goal.

use super::comparison::{Comparison, compare};
use super::pair::{Matches, Pair};
use super::runner::{Case, Devices, Findings};
use super::scenes::{point_within, random};
use super::tolerances::{ENDING, PLAYOUT};
use glam::{Quat, Vec3};
use mindseye::imagination::{
    Action, Candidate, Condition, Experience, Flocking, Gait, Goal, Groups, Imagination, MentalImage, Model, Outcome,
    Playouts, Pool, Pursuit, Shape, Thing, Timing, Turn,
};
use mindseye::{Error, Invalid};
use mindseye_shaders::sketch::MAX_MOVERS;
use mindseye_types::Stream;
use std::collections::BTreeMap;

const BALL: Shape = Shape::Sphere { radius: 0.4 };
/// What the actor is to keep away from.
const DANGER: Groups = Groups::numbered(0).unwrap();

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("sketches with drifting and learned things", |devices| {
            compare_playouts(devices, &[Trial::new(drifting_and_learned()?, 131)?])
        }),
        Case::new("sketches with boids and pursuers", |devices| {
            compare_playouts(devices, &[Trial::new(boids_and_pursuers(9), 67)?.with_varied_starts()?])
        }),
        // The first fills a workgroup with each playout, and takes several dispatches.
        Case::new("sketches of 128, 43 and 6 movers in one batch", |devices| {
            let trial = |movers: u32, playouts| Trial::new(boids_and_pursuers(movers - 4), playouts);
            compare_playouts(devices, &[trial(MAX_MOVERS, 23)?, trial(43, 17)?, trial(6, 1)?])
        }),
    ]
}

/// Actions of half a second.
fn timing() -> Timing {
    Timing::new(1.0 / 30.0, 15)
}

/// An actor on the ground, among obstacles of every shape, and a prize that drifts by.
fn yard() -> Vec<Thing> {
    let leaning = Quat::from_scaled_axis(Vec3::new(0.2, 0.6, -0.1)).into();
    let obstacle = |id, shape, position| Thing::new(id, shape, Model::Fixed).at(position).turned(leaning);
    vec![
        Thing::new(1, Shape::Plane, Model::Fixed),
        Thing::new(2, BALL, Model::Actor(Gait::default())).at([0.0, 0.4, 0.0]),
        obstacle(3, Shape::Box { half_extents: [1.5, 3.0, 0.3] }, [-3.0, 1.0, -4.0]),
        obstacle(4, Shape::Cylinder { radius: 0.9, half_height: 3.0 }, [3.3, 1.0, -3.0]),
        obstacle(5, Shape::Capsule { radius: 0.6, half_height: 2.0 }, [0.7, 2.0, -11.0]),
        obstacle(6, Shape::Sphere { radius: 1.4 }, [-6.0, 1.0, 0.5]),
        Thing::new(7, BALL, Model::Drift).at([-2.0, 0.5, -8.0]).moving([1.1, 0.1, 0.3]).sought(),
    ]
}

/// A bird that goes round the yard, as it stands after some seconds.
fn circling_bird(id: u32, seconds: f32) -> Thing {
    let radius = id as f32 - 4.0;
    let turn = Quat::from_rotation_y(id as f32 + 4.0 * seconds / radius);
    let bird = Thing::new(id, BALL, Model::Drift).labelled(DANGER);
    bird.at((turn * Vec3::new(0.0, 1.0, radius)).into()).moving((turn * Vec3::X * 4.0).into())
}

/// The yard, and birds whose model has been learned by watching them.
fn drifting_and_learned() -> Result<MentalImage, Invalid> {
    let after = |actions: u32| {
        let birds = (10..13).map(|id| circling_bird(id, 0.5 * actions as f32));
        MentalImage::new(yard().into_iter().chain(birds).collect())
    };
    let pool = Pool::new(vec![Candidate::new(DANGER, Model::Learned(Default::default()))], 10.0)?;
    let mut experience = Experience::default();
    for action in 0..10 {
        pool.observe(&mut experience, &after(action), &[Action::REST], timing(), &after(action + 1))?;
    }
    let mut image = after(10);
    pool.assign(&experience, &mut image);
    Ok(image)
}

/// The yard, boids that flee from the actor, one pursuer of the actor, and one of the prize.
fn boids_and_pursuers(boids: u32) -> MentalImage {
    let pursuer = |id| Thing::new(id, BALL, Model::Pursuit(Pursuit::default()));
    let mut things = yard();
    things.push(pursuer(8).at([7.0, 0.5, -7.0]).labelled(DANGER));
    things.push(pursuer(9).at([-7.0, 0.5, -3.0]).heeding(Groups::SOUGHT));
    let mut random = random(boids as usize);
    let mut flocking = Flocking::default();
    flocking.circling = 0.05;
    // A larger flock has more room. In a crush, the least difference would soon grow.
    let half_side = 2.0 * (boids as f32).sqrt();
    for id in 10..10 + boids {
        let position = Vec3::Y * 2.5 + point_within(Vec3::new(half_side, 1.0, half_side), &mut random);
        let velocity = point_within(Vec3::new(5.0, 0.5, 5.0), &mut random);
        things.push(Thing::new(id, BALL, Model::Boid(flocking)).at(position.into()).moving(velocity.into()));
    }
    MentalImage::new(things)
}

/// From two to four actions, mostly running.
fn any_sequence(random: &mut Stream) -> Vec<Action> {
    let length = 2 + random.below(3);
    let action = |_| {
        let turn = [Turn::Left, Turn::Straight, Turn::Right][random.below(3)];
        Action::new(random.unit() < 0.8, turn, random.unit() < 0.2)
    };
    (0..length).map(action).collect()
}

/// Playouts, and the image that they start from.
struct Trial {
    image: MentalImage,
    playouts: Playouts,
}

impl Trial {
    fn new(image: MentalImage, count: usize) -> Result<Self, Invalid> {
        let goal = Goal::reach(1.5)
            .unless(Condition::near(DANGER, Groups::ACTOR, 2.0))
            .cost(Condition::in_sight(DANGER, Groups::ACTOR, 9.0), 2.0)
            .guide(Condition::near(DANGER, Groups::SOUGHT, 0.0), 0.3);
        let mut random = random(count);
        let sequences: Vec<Vec<Action>> = (0..count).map(|_| any_sequence(&mut random)).collect();
        let playouts = Playouts::new(image.clone(), goal, timing(), &sequences)?.traced(7)?;
        Ok(Self { image, playouts })
    }

    /// Gives each playout starting velocities of its own.
    fn with_varied_starts(self) -> Result<Self, Invalid> {
        let count = self.playouts.count() * self.image.things.len();
        let mut random = random(count);
        let velocities: Vec<[f32; 3]> =
            (0..count).map(|_| point_within(Vec3::new(4.0, 0.0, 4.0), &mut random).into()).collect();
        Ok(Self { playouts: self.playouts.with_velocities(&velocities)?, ..self })
    }
}

fn compare_playouts(devices: &Devices, trials: &[Trial]) -> Findings {
    let batch: Vec<Playouts> = trials.iter().map(|trial| trial.playouts.clone()).collect();
    let outcomes = devices.try_map(|device| Imagination::new(device).sketch(&batch).map_err(Error::from))?;
    let all = outcomes.map(|outcomes| outcomes.concat());
    let all = all.map(Vec::as_slice).by_place();
    let mut comparisons = vec![
        compare("verdicts and times", ENDING, &all, |outcome| ending(outcome)),
        compare("closest distances", PLAYOUT, &all, |outcome| [outcome.closest]),
        compare("costs", PLAYOUT, &all, |outcome| [outcome.cost]),
        compare("where the actor ended", PLAYOUT, &all, |outcome| outcome.position),
    ];
    comparisons.extend(compare_trajectories(trials, &outcomes));
    Ok(comparisons)
}

fn ending(outcome: &Outcome) -> [f32; 3] {
    [f32::from(outcome.verdict as u8), outcome.reached.unwrap_or(0) as f32, outcome.seconds]
}

/// Each model is compared by itself, so that a fault in a rare one cannot pass as a few outliers.
fn compare_trajectories(trials: &[Trial], outcomes: &Pair<Vec<Vec<Outcome>>>) -> Vec<Comparison> {
    let mut by_model: BTreeMap<&str, Matches<[f32; 3]>> = BTreeMap::new();
    for (index, trial) in trials.iter().enumerate() {
        for thing in &trial.image.things {
            let what = match thing.model {
                Model::Actor(_) => "paths of the actor",
                Model::Boid(_) => "paths of boids",
                Model::Drift => "paths of drifting things",
                Model::Learned(_) => "paths of learned things",
                Model::Pursuit(_) => "paths of pursuers",
                _ => continue,
            };
            for playout in 0..trial.playouts.count() {
                let paths = outcomes.map(|outcomes| path(&outcomes[index][playout], thing.id));
                let positions = paths.map(Vec::as_slice).by_place().into_iter();
                by_model.entry(what).or_default().extend(positions.map(|pair| Some(pair?.map(|position| **position))));
            }
        }
    }
    by_model.into_iter().map(|(what, positions)| compare(what, PLAYOUT, &positions, |position| *position)).collect()
}

/// A thing's positions, without the first, which is given.
fn path(outcome: &Outcome, id: u32) -> Vec<[f32; 3]> {
    outcome.trajectory.iter().flat_map(|trajectory| trajectory.of(id).skip(1)).collect()
}
