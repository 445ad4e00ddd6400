//! The work of `peers/robot_peer.py`: a round robot that crosses a stream of 20 people who keep their velocities.
//!
//! A playout has 12 controls, each held for four steps of 0.1 s. Each start has its own people.

use crate::measurement::Measurement;
use crate::timer::Timer;
use glam::DVec2;
use mindseye::Error;
use mindseye::imagination::{
    Batch, Condition, Controls, Cost, Drive, Gait, Goal, Groups, Imagination, MentalImage, Model, Shape, Thing, Timing,
};
use mindseye_types::{Purpose, Stream, check};

const PEOPLE: usize = 20;
const ACTIONS: usize = 12;
const STEPS_PER_ACTION: u32 = 4;
const STEP_SECONDS: f32 = 0.1;
const SPEED: f32 = 1.2;
const TURN_DEGREES: f32 = 90.0;
const ROBOT_RADIUS: f32 = 0.3;
const PERSON_RADIUS: f32 = 0.25;
const GOAL: [f32; 3] = [0.0, 0.0, -8.0];
const PERSON: Groups = Groups::numbered(0).unwrap();

fn batch() -> Result<Batch, Error> {
    let mut gait = Gait::new(Drive::Unicycle, SPEED);
    gait.turn_degrees = TURN_DEGREES;
    let robot = Thing::new(0, Shape::Sphere { radius: ROBOT_RADIUS }, Model::Actor(gait));
    let person = |id| Thing::new(id, Shape::Sphere { radius: PERSON_RADIUS }, Model::Drift).labelled(PERSON);
    let mut image = MentalImage::new([robot].into_iter().chain((1..=PEOPLE as u32).map(person)).collect());
    image.gravity = 0.0;
    // The peer's weights are for a step, and ours for a second.
    let goal = Goal::aimless()
        .running(Cost::distance_to(GOAL), 1.0 / STEP_SECONDS)
        .running(Cost::clearance(PERSON, 0.25), 3.0 / STEP_SECONDS)
        .running(Cost::holds(Condition::touching(PERSON, Groups::ACTOR)), 100.0 / STEP_SECONDS);
    Ok(Batch::new(image, goal, Timing::new(STEP_SECONDS, STEPS_PER_ACTION))?)
}

/// The peer's formula, in double precision. The first row of each list is the robot's.
fn plain_cost(positions: &[[f32; 3]], velocities: &[[f32; 3]], controls: &[f32]) -> f64 {
    let level = |[x, _, z]: [f32; 3]| DVec2::new(x.into(), z.into());
    let step_seconds = f64::from(STEP_SECONDS);
    let mut robot = DVec2::ZERO;
    let mut heading = 0.0;
    let mut total = 0.0;
    for step in 0..ACTIONS * STEPS_PER_ACTION as usize {
        let control = &controls[2 * (step / STEPS_PER_ACTION as usize)..];
        heading += f64::from(TURN_DEGREES * control[1]).to_radians() * step_seconds;
        robot -= DVec2::new(heading.sin(), heading.cos()) * f64::from(SPEED * control[0]) * step_seconds;
        let seconds = (step + 1) as f64 * step_seconds;
        let distances =
            (1..=PEOPLE).map(|row| robot.distance(level(positions[row]) + level(velocities[row]) * seconds));
        let gap = distances.fold(f64::INFINITY, f64::min) - f64::from(ROBOT_RADIUS + PERSON_RADIUS);
        total += robot.distance(level(GOAL)) + 3.0 * (-4.0 * gap).exp() + 100.0 * f64::from(gap < 0.0);
    }
    total
}

/// Each round sets every start anew, and reads every cost.
pub fn robot(timer: &Timer<'_>, starts: usize, playouts: usize, seed: u64) -> Result<Measurement, Error> {
    check::between("--starts", starts, 1, 1 << 16)?;
    check::between("--playouts", playouts, 1, (1 << 22) / starts)?;
    let mut random = Stream::new(seed, 0, 0, Purpose::Imagine);
    let mut positions = vec![[0.0; 3]; starts * (PEOPLE + 1)];
    let mut velocities = positions.clone();
    for row in (0..positions.len()).filter(|row| row % (PEOPLE + 1) != 0) {
        positions[row] = [random.between(-10.0, 10.0), 0.0, random.between(-6.5, -1.5)];
        velocities[row][0] = random.between(0.8, 1.5).copysign(random.between(-1.0, 1.0));
    }
    let controls: Vec<f32> = (0..starts * playouts * ACTIONS * 2).map(|_| random.between(-1.0, 1.0)).collect();

    let imagination = Imagination::new(timer.device);
    let mut batch = batch()?;
    batch.set_starts(starts)?;
    let mut costs = Vec::new();
    let mut measurement = timer.time(starts * playouts, || {
        batch.set_positions(&positions)?;
        batch.set_velocities(&velocities)?;
        let rollouts = imagination.roll_out(&batch, Controls::new(&controls, [starts, playouts, ACTIONS, 2])?)?;
        costs.clear();
        costs.extend(rollouts.costs());
        Ok(costs.len() as f64)
    })?;
    let agrees = |index: usize| {
        let rows = index / playouts * (PEOPLE + 1)..;
        let expected = plain_cost(&positions[rows.clone()], &velocities[rows], &controls[index * ACTIONS * 2..]);
        (f64::from(costs[index]) / expected - 1.0).abs() < 1e-3
    };
    // A touch that rounding decides costs 100.
    let checked = (0..costs.len()).step_by(costs.len().div_ceil(1024));
    measurement.require("costs are within 0.1% of the peer's formula", 0.995, checked.map(agrees))?;
    Ok(measurement)
}
