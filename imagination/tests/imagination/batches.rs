//! Compiled images with many starts, and their costs.

use crate::*;
use glam::Quat;
use mindseye_types::{Purpose, Stream};

const PERSON: Groups = Groups::numbered(0).unwrap();

/// A ball of 0.5 m that goes at up to 1 m/s in a world without gravity, and a person of the same size 10 m ahead.
fn robot_and_person() -> MentalImage {
    let robot = Thing::new(1, BALL, Model::Actor(Gait::new(Drive::Unicycle, 1.0)));
    let mut image =
        MentalImage::new(vec![robot, Thing::new(2, BALL, Model::Drift).at([0.0, 0.0, -10.0]).labelled(PERSON)]);
    image.gravity = 0.0;
    image
}

#[test]
fn costs_follow_their_formulas() {
    // Two steps of a second, at 1 m/s and at 0.5 m/s, leave it 9 m and 8.5 m from the person.
    let gaps = [8.0_f32, 7.5];
    for (cost, running, terminal) in [
        (Cost::distance(PERSON), 17.5, 8.5),
        (Cost::distance(Groups::SOUGHT), 0.0, 0.0),
        (Cost::distance_to([0.0, 2.0, 0.0]), 5_f32.sqrt() + 2.5, 2.5),
        (Cost::clearance(PERSON, 4.0), (-gaps[0] / 4.0).exp() + (-gaps[1] / 4.0).exp(), (-gaps[1] / 4.0).exp()),
        (Cost::speed(0.25), 0.5625 + 0.0625, 0.0625),
        (Cost::effort(), 1.25, 0.25),
        (Cost::smoothness(), 0.25, 0.25),
        (Cost::holds(Condition::near(PERSON, Groups::ACTOR, 7.75).between_surfaces()), 1.0, 1.0),
    ] {
        let goal = Goal::aimless().running(cost, 2.0).terminal(cost, 30.0);
        let batch = Batch::new(robot_and_person(), goal, Timing::new(1.0, 1)).unwrap();
        for (tier, rollouts) in roll_out_everywhere(&batch, &[1.0, 0.0, 0.5, 0.0], [1, 1, 2, 2]).iter().enumerate() {
            let found = rollouts.costs().next().unwrap();
            assert!((found - 2.0 * running - 30.0 * terminal).abs() < 2e-3, "{cost:?} in tier {tier}: {found}");
        }
    }
}

#[test]
fn a_watcher_sees_within_its_field_of_view_and_not_through_walls() {
    let mut image = robot_and_person();
    image.things.push(Thing::new(3, Shape::Box { half_extents: [1.0; 3] }, Model::Fixed));
    let goal = Goal::aimless().terminal(Cost::holds(Condition::seen(Groups::ACTOR, PERSON, 20.0, 90.0)), 1.0);
    let mut batch = Batch::new(image, goal, Timing::new(0.1, 1)).unwrap();
    // The person's heading in degrees and its velocity along Z, the box's X, and whether the robot is seen.
    let cases = [
        (180.0, 0.0, 5.0, 1.0),
        (140.0, 0.0, 5.0, 1.0),
        (130.0, 0.0, 5.0, 0.0),
        (0.0, 1.0, 5.0, 1.0),
        (180.0, 0.0, 0.0, 0.0),
    ];
    let heading = |degrees: f32| Quat::from_rotation_y(degrees.to_radians()).to_array();
    batch.set_starts(cases.len()).unwrap();
    batch.set_rotations(cases.map(|case| [0.0, case.0, 0.0].map(heading)).as_flattened()).unwrap();
    batch.set_velocities(cases.map(|case| [[0.0; 3], [0.0, 0.0, case.1], [0.0; 3]]).as_flattened()).unwrap();
    batch.set_positions(cases.map(|case| [[0.0; 3], [0.0, 0.0, -10.0], [case.2, 0.0, -5.0]]).as_flattened()).unwrap();
    for rollouts in roll_out_everywhere(&batch, &[0.0; 2], [1, 1, 1, 2]) {
        assert_eq!(rollouts.costs().collect::<Vec<_>>(), cases.map(|case| case.3));
    }
}

/// A car that is limited in all ways, a pursuer of it, a flock that takes no notice, and people who walk by.
fn busy_square() -> Batch {
    let mut gait = Gait::new(Drive::Car, 3.0);
    gait.acceleration = Some(2.0);
    gait.turn_radius = Some(2.0);
    let mut blind = Flocking::default();
    blind.view_distance = 0.0;
    let mut things =
        vec![Thing::new(3, BALL, Model::Pursuit(Pursuit::default())).at([30.0, 0.5, 0.0]).labelled(PERSON)];
    things.extend(
        (4..8).map(|id| Thing::new(id, BALL, Model::Boid(blind)).at([id as f32, 2.5, -3.0]).moving([0.0, 0.0, 5.0])),
    );
    things.extend(
        (8..12).map(|id| Thing::new(id, BALL, Model::Drift).at([id as f32, 0.5, -4.0]).moving([-2.0, 0.0, 0.0])),
    );
    let mut image = image(things.into_iter().map(|thing| thing.labelled(PERSON)));
    image.things[1].model = Model::Actor(gait);
    let goal = Goal::aimless().running(Cost::distance(PERSON), 1.0).running(Cost::smoothness(), 1.0);
    Batch::new(image, goal, Timing::new(0.05, 10)).unwrap()
}

fn any_controls(count: usize) -> Vec<f32> {
    let mut random = Stream::new(count as u64, 0, 0, Purpose::Imagine);
    (0..count).map(|_| random.between(-1.0, 1.0)).collect()
}

#[test]
fn going_on_from_final_states_is_one_longer_playout() {
    const PLAYOUTS: usize = 19;
    let controls = any_controls(PLAYOUTS * 8);
    let half = |from: usize| controls.chunks(8).flat_map(|plan| plan[from..from + 4].to_vec()).collect::<Vec<_>>();
    for (imagination, tier) in TIERS {
        let roll_out = |batch: &Batch, controls: &[f32], shape| {
            IMAGINATIONS[imagination].roll_out(batch, Controls::new(controls, shape).unwrap()).unwrap()
        };
        let mut batch = busy_square();
        batch.set_tier(tier);
        let whole = roll_out(&batch, &controls, [1, PLAYOUTS, 4, 2]);
        let first = roll_out(&batch, &half(0), [1, PLAYOUTS, 2, 2]);
        batch.go_on_from(&first, &(0..PLAYOUTS).map(|playout| (0, playout)).collect::<Vec<_>>()).unwrap();
        let second = roll_out(&batch, &half(4), [PLAYOUTS, 1, 2, 2]);
        for (playout, (whole_cost, (a, b))) in whole.costs().zip(first.costs().zip(second.costs())).enumerate() {
            assert!((whole_cost - a - b).abs() < 2e-3, "{tier:?}: {whole_cost} is not {a} + {b}");
            for (one, other) in whole.final_states(0, playout).iter().zip(second.final_states(playout, 0)) {
                assert!(Vec3::from(one.position).distance(other.position.into()) < 2e-3, "{one:?} and {other:?}");
            }
        }
    }
}

/// A rehearsal steps every thing itself.
#[test]
fn what_is_stepped_once_for_all_playouts_goes_as_it_does_in_each() {
    let batch = busy_square();
    let controls = any_controls(3 * 8);
    for rollouts in roll_out_everywhere(&batch, &controls, [1, 3, 4, 2]) {
        for (playout, plan) in controls.chunks(8).enumerate() {
            let actions: Vec<Action> =
                plan.chunks(2).map(|row| Action::from_controls([row[0], row[1], 0.0]).unwrap()).collect();
            let mut world = Rehearsal::new(batch.image(0).unwrap(), 0.05).unwrap();
            assert!(world.act(&actions, 10));
            for (expected, found) in world.things().zip(rollouts.final_states(0, playout)) {
                assert!(
                    Vec3::from(found.position).distance(expected.position.into()) < 0.01,
                    "{found:?}, not {expected:?}"
                );
            }
        }
    }
}

#[test]
fn a_sketch_holds_any_number_of_things_that_the_actor_cannot_affect() {
    let mut image = robot_and_person();
    let person = |id: u32| {
        Thing::new(id, BALL, Model::Drift).at([id as f32, 0.0, 0.0]).moving([-1.0, 0.0, 0.0]).labelled(PERSON)
    };
    image.things.extend((10..3000).map(person));
    let batch = Batch::new(image, Goal::aimless().terminal(Cost::distance(PERSON), 1.0), Timing::new(0.5, 8)).unwrap();
    for rollouts in roll_out_everywhere(&batch, &[0.0; 2], [1, 1, 1, 2]) {
        assert_eq!(rollouts.costs().collect::<Vec<_>>(), [6.0]);
    }
}

#[test]
fn bad_arguments_are_named_with_what_is_allowed_and_change_nothing() {
    let mut batch = Batch::new(robot_and_person(), Goal::aimless(), Timing::new(0.1, 1)).unwrap();
    batch.set_starts(3).unwrap();
    let refusal = |values: &[f32], shape| match Controls::new(values, shape) {
        Ok(controls) => IMAGINATIONS[1].roll_out(&batch, controls).unwrap_err().to_string(),
        Err(error) => error.to_string(),
    };
    assert_eq!(refusal(&[0.0, 0.0, 1.5, 0.0], [1, 2, 1, 2]), "`controls[0, 1, 0, 0]` must be from -1 to 1, but is 1.5");
    assert_eq!(refusal(&[0.0, f32::NAN], [1, 1, 1, 2]), "`controls[0, 0, 0, 1]` must be from -1 to 1, but is NaN");
    assert_eq!(refusal(&[0.0; 4], [2, 1, 1, 2]), "`controls` are for 2 starts, but there are 3");
    assert_eq!(
        refusal(&[0.0; 3], [1, 1, 1, 3]),
        "`controls` have 3 along their last axis; a unicycle takes speed and turn"
    );
    assert_eq!(refusal(&[0.0; 3], [1, 1, 1, 2]), "`controls` has 3 values, which is not the shape [1, 1, 1, 2]");

    let mut rows = [[1.0; 3]; 6];
    rows[5][0] = f32::INFINITY;
    assert_eq!(batch.set_positions(&rows).unwrap_err().field(), "positions[2, 1]");
    assert_eq!(
        batch.set_positions(&rows[..4]).unwrap_err().to_string(),
        "`positions` has 4 rows, but there are 3 starts of 2 things"
    );
    assert_eq!(batch.image(0), Some(robot_and_person()));

    let falling = MentalImage::new(robot_and_person().things);
    assert!(Batch::new(falling, Goal::aimless(), Timing::new(0.1, 1)).unwrap_err().to_string().contains("add a plane"));
}
