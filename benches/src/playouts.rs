//! The workloads of imagination: a ground, four boxes, a cat and ten birds, for 15 s at 30 steps a second.
//!
//! The sizes and starting places are those of `peers/playout_peers.py`. Here the birds also flock, and flee on sight.

use crate::measurement::Measurement;
use crate::timer::Timer;
use glam::Vec3;
use mindseye::Error;
use mindseye::imagination::{
    Action, Flocking, Gait, Goal, Imagination, MentalImage, Model, Outcome, Playouts, Shape, Thing, Timing, Turn,
};
use mindseye_types::{Purpose, Stream, check};

const ACTIONS: usize = 30;

fn cat_and_birds() -> Vec<Thing> {
    let mut flocking = Flocking::default();
    flocking.view_distance = 50.0;
    flocking.home = [0.0, 5.0, 0.0];
    flocking.home_radius = 40.0;
    let mut things = vec![
        Thing::new(1, Shape::Plane, Model::Fixed),
        Thing::new(2, Shape::Sphere { radius: 1.0 }, Model::Actor(Gait::default())).at([0.0, 1.0, 0.0]),
    ];
    for (id, [x, z]) in (3..).zip([[-25.0, -25.0], [-25.0, 25.0], [25.0, -25.0], [25.0, 25.0]]) {
        things.push(Thing::new(id, Shape::Box { half_extents: [8.0, 10.0, 8.0] }, Model::Fixed).at([x, 10.0, z]));
    }
    for bird in 0..10 {
        let (sin, cos) = (0.6 * bird as f32).sin_cos();
        let position = [15.0 * cos, 5.0, 15.0 * sin];
        things.push(Thing::new(7 + bird, Shape::Sphere { radius: 0.5 }, Model::Boid(flocking)).at(position).sought());
    }
    things
}

fn random_action(random: &mut Stream) -> Action {
    let runs = random.unit() < 0.5;
    let turn = [Turn::Left, Turn::Straight, Turn::Right][random.below(3)];
    let jumps = random.unit() < 0.5;
    Action::new(runs, turn, jumps)
}

/// The first `count` playouts of a seed, cut to their first `actions` actions of half a second each.
fn playouts(count: usize, actions: usize, seed: u64) -> Result<Playouts, Error> {
    let things = cat_and_birds();
    let mut sequences = Vec::new();
    let mut velocities = Vec::new();
    for playout in 0..count {
        let mut random = Stream::new(seed, playout as u64, 0, Purpose::Imagine);
        velocities.extend(things.iter().map(|_| [random.between(-6.0, 6.0), 0.0, random.between(-6.0, 6.0)]));
        sequences.push((0..actions).map(|_| random_action(&mut random)).collect::<Vec<_>>());
    }
    // The distance to the birds is tracked, but nothing is ever reached, so every playout runs to its end.
    Ok(Playouts::new(MentalImage::new(things), Goal::reach(0.0), Timing::new(1.0 / 30.0, 15), &sequences)?
        .with_velocities(&velocities)?)
}

type Tier = fn(&Imagination, &[Playouts]) -> Result<Vec<Vec<Outcome>>, mindseye::imagination::Error>;

fn measure(timer: &Timer<'_>, tier: Tier, count: usize, seed: u64) -> Result<Measurement, Error> {
    check::between("--playouts", count, 1, Playouts::MOST_SEQUENCES)?;
    let imagination = Imagination::new(timer.device);
    let batch = [playouts(count, ACTIONS, seed)?];
    let mut outcomes = Vec::new();
    let mut measurement = timer.time(count, || {
        outcomes = tier(&imagination, &batch)?.concat();
        Ok(outcomes.iter().map(|outcome| f64::from(outcome.seconds)).sum())
    })?;
    let is_sound = |outcome: &Outcome| {
        (outcome.seconds - 15.0).abs() < 1e-3 && outcome.closest < 16.0 && (0.8..3.2).contains(&outcome.position[1])
    };
    measurement.require("playouts ran for 15 s and kept the cat on the ground", 1.0, outcomes.iter().map(is_sound))?;
    // The tiers share no arithmetic. They are compared over one second, before flocks drift apart.
    let short = [playouts(64, 2, seed)?];
    let sketched = imagination.sketch(&short)?.concat();
    let in_physics = imagination.physics(&short)?.concat();
    let ends_alike = sketched.iter().zip(&in_physics).map(|(a, b)| {
        Vec3::from(a.position).abs_diff_eq(b.position.into(), 0.1) && (a.closest - b.closest).abs() < 0.1
    });
    measurement.require("sketches end as the CPU's physics tier does", 0.95, ends_alike)?;
    Ok(measurement)
}

pub fn sketch(timer: &Timer<'_>, count: usize, seed: u64) -> Result<Measurement, Error> {
    measure(timer, Imagination::sketch, count, seed)
}

pub fn physics(timer: &Timer<'_>, count: usize, seed: u64) -> Result<Measurement, Error> {
    measure(timer, Imagination::physics, count, seed)
}
