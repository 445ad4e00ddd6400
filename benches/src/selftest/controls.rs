//! Continuous controls, bodies of every shape, costs, and the planner's own kernels.

use super::comparison::compare;
use super::runner::{Case, Devices, Findings};
use super::scenes::{point_within, random};
use super::tolerances::{ENDING, PLAYOUT};
use glam::{Quat, Vec3};
use mindseye::imagination::{
    Batch, Condition, Controls, Cost, Drive, Gait, Goal, Groups, Imagination, MentalImage, Method, Model, Outcome,
    Plan, Planner, Risk, Search, Shape, State, Thing, Timing, Tuning,
};
use mindseye::{Device, Error};

const PERSON: Groups = Groups::numbered(0).unwrap();
const POST: Groups = Groups::numbered(1).unwrap();
const STARTS: usize = 3;
const PLAYOUTS: usize = 45;
const ACTIONS: usize = 5;

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("sketches of every drive, shape and cost", compare_rollouts),
        Case::new("searches by cross-entropy and by MPPI", compare_plans),
    ]
}

/// Each drive, with a shape of its own.
fn actors() -> [(Gait, Shape); 5] {
    let limited = |drive: Drive| {
        let mut gait = Gait::new(drive, 2.5);
        gait.acceleration = Some(4.0);
        gait.turn_radius = (drive == Drive::Car).then_some(1.5);
        gait.jump_speed = 2.0;
        gait
    };
    [
        (limited(Drive::Walker), Shape::Capsule { radius: 0.2, half_height: 0.2 }),
        (limited(Drive::Unicycle), Shape::Cylinder { radius: 0.3, half_height: 0.4 }),
        (limited(Drive::Car), Shape::Box { half_extents: [0.3, 0.4, 0.6] }),
        (limited(Drive::Holonomic), Shape::Box { half_extents: [0.3, 0.4, 0.3] }),
        (limited(Drive::Flyer), Shape::Sphere { radius: 0.4 }),
    ]
}

/// An actor among a wall, a post that it must not touch, and people who walk by. The starts differ in where those are.
fn street(gait: Gait, shape: Shape) -> Result<Batch, Error> {
    let person = |id| {
        let mut person = Thing::new(id, Shape::Capsule { radius: 0.25, half_height: 0.6 }, Model::Drift);
        person.uncertainty = 0.2;
        person.labelled(PERSON).moving([id as f32 - 6.5, 0.0, 0.3])
    };
    let wall = Thing::new(3, Shape::Box { half_extents: [3.0, 1.0, 0.1] }, Model::Fixed).at([0.0, 1.0, 1.6]);
    let mut things = vec![
        Thing::new(1, Shape::Plane, Model::Fixed),
        Thing::new(2, shape, Model::Actor(gait)).at([0.0, 0.4, 0.0]).moving([0.0, 0.0, -1.0]),
        wall.turned(Quat::from_rotation_y(0.2).into()),
        Thing::new(4, Shape::Cylinder { radius: 0.1, half_height: 2.0 }, Model::Fixed)
            .at([-0.7, 1.0, -1.7])
            .labelled(POST),
    ];
    things.extend((5..9).map(person));
    let mut random = random(things.len());
    let mut positions = Vec::new();
    for thing in things.iter().cycle().take(STARTS * things.len()) {
        let somewhere = Vec3::new(0.0, 0.85, -2.5) + point_within(Vec3::new(3.0, 0.0, 1.5), &mut random);
        positions.push(if thing.groups == PERSON { somewhere.into() } else { thing.position });
    }
    let goal = Goal::aimless()
        .unless(Condition::touching(POST, Groups::ACTOR))
        .running(Cost::distance(POST), 0.1)
        .running(Cost::clearance(PERSON, 0.5), 0.2)
        .running(Cost::holds(Condition::seen(Groups::ACTOR, PERSON, 3.0, 120.0)), 0.5)
        .running(Cost::speed(1.0), 0.1)
        .running(Cost::effort(), 0.1)
        .running(Cost::smoothness(), 0.05)
        .terminal(Cost::distance_to([1.0, 0.4, -4.0]), 1.0);
    let mut batch = Batch::new(MentalImage::new(things), goal, Timing::new(0.05, 8))?;
    batch.set_starts(STARTS)?;
    batch.set_positions(&positions)?;
    Ok(batch)
}

/// Each playout's outcome, and its actor's last state.
fn roll_out(device: &Device) -> Result<Vec<(Outcome, State)>, Error> {
    let imagination = Imagination::new(device);
    let mut ends = Vec::new();
    for (gait, shape) in actors() {
        let width = if matches!(gait.drive, Drive::Walker | Drive::Flyer) { 3 } else { 2 };
        let mut random = random(width);
        let controls: Vec<f32> = (0..PLAYOUTS * ACTIONS * width).map(|_| random.between(-1.0, 1.0)).collect();
        let rollouts =
            imagination.roll_out(&street(gait, shape)?, Controls::new(&controls, [1, PLAYOUTS, ACTIONS, width])?)?;
        for start in 0..STARTS {
            ends.extend(
                (0..PLAYOUTS)
                    .map(|playout| (rollouts.outcome(start, playout), rollouts.final_states(start, playout)[1])),
            );
        }
    }
    Ok(ends)
}

fn compare_rollouts(devices: &Devices) -> Findings {
    let ends = devices.try_map(roll_out)?;
    let ends = ends.map(Vec::as_slice).by_place();
    Ok(vec![
        compare("verdicts and times", ENDING, &ends, |(outcome, _)| {
            [f32::from(outcome.verdict as u8), outcome.seconds]
        }),
        compare("costs", PLAYOUT, &ends, |(outcome, _)| [outcome.cost]),
        compare("where the actor ended", PLAYOUT, &ends, |(_, actor)| actor.position),
        compare("its last velocity", PLAYOUT, &ends, |(_, actor)| actor.velocity),
        compare("where it faced", PLAYOUT, &ends, |(_, actor)| (Quat::from_array(actor.rotation) * Vec3::Z).to_array()),
    ])
}

/// Both sides draw the same numbers, so they find the same plans.
fn plan(device: &Device) -> Result<Vec<Plan>, Error> {
    let imagination = Imagination::new(device);
    let mut plans = Vec::new();
    let settings =
        [(Method::CrossEntropy, 1, Risk::Mean), (Method::Mppi, 3, Risk::Mean), (Method::Mppi, 12, Risk::WorstTenth)];
    for ((method, samples, risk), (gait, shape)) in settings.into_iter().zip([1, 4, 1].map(|index| actors()[index])) {
        let mut search = Search::new(140, ACTIONS);
        search.method = method;
        search.rounds = 2;
        let mut tuning = Tuning::default();
        tuning.samples = samples;
        tuning.risk = risk;
        plans.extend_from_slice(Planner::new(search, tuning, 1)?.plan(&imagination, &street(gait, shape)?, 0)?);
    }
    Ok(plans)
}

fn compare_plans(devices: &Devices) -> Findings {
    let plans = devices.try_map(plan)?;
    let actions = plans.map(|plans| plans.iter().flat_map(|plan| plan.actions.clone()).collect::<Vec<_>>());
    Ok(vec![
        compare("losses", PLAYOUT, &plans.map(Vec::as_slice).by_place(), |plan| [plan.loss]),
        compare("controls", PLAYOUT, &actions.map(Vec::as_slice).by_place(), |action| action.controls()),
    ])
}
