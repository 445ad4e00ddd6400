//! Continuous controls, held to closed forms.

use crate::*;
use glam::Quat;
use std::f32::consts::PI;

/// The actor's last state in each tier, after one action of two seconds.
fn ends(gait: Gait, velocity: [f32; 3], controls: &[f32]) -> Vec<State> {
    let mut image = image([]);
    image.things[1] = Thing::new(2, BALL, Model::Actor(gait)).at([0.0, 0.5, 0.0]).moving(velocity);
    let batch = Batch::new(image, Goal::aimless(), Timing::new(0.005, 400)).unwrap();
    let all = roll_out_everywhere(&batch, controls, [1, 1, 1, controls.len()]);
    all.iter().map(|rollouts| rollouts.final_states(0, 0)[1]).collect()
}

#[track_caller]
fn assert_end(ends: &[State], position: [f32; 3], heading: f32, speed: f32) {
    for (tier, end) in ends.iter().enumerate() {
        let is_right = Vec3::from(end.position).distance(position.into()) < 0.02
            && (Quat::from_array(end.rotation) * Vec3::Z).distance(Quat::from_rotation_y(heading) * Vec3::Z) < 0.005
            && (Vec3::from(end.velocity).length() - speed).abs() < 0.02;
        assert!(is_right, "tier {tier}: {end:?}");
    }
}

#[test]
fn a_unicycle_goes_round_a_circle_and_backs_at_its_own_speed() {
    let mut gait = Gait::new(Drive::Unicycle, 2.0);
    gait.turn_degrees = 180.0;
    gait.reverse_speed = Some(0.5);
    // 1 m/s at π/2 a second: half a circle of radius 2/π.
    assert_end(&ends(gait, [0.0; 3], &[0.5, 0.5]), [-4.0 / PI, 0.5, 0.0], PI, 1.0);
    assert_end(&ends(gait, [0.0; 3], &[0.0, -0.25]), [0.0, 0.5, 0.0], -PI / 2.0, 0.0);
    assert_end(&ends(gait, [0.0; 3], &[-1.0, 0.0]), [0.0, 0.5, 1.0], 0.0, 0.5);
}

#[test]
fn acceleration_is_limited_from_the_velocity_that_the_actor_has() {
    for drive in [Drive::Walker, Drive::Unicycle, Drive::Holonomic, Drive::Flyer] {
        let mut gait = Gait::new(drive, 3.0);
        gait.acceleration = Some(1.0);
        let width = if drive == Drive::Flyer { 3 } else { 2 };
        assert_end(&ends(gait, [0.0; 3], &[1.0, 0.0, 0.0][..width]), [0.0, 0.5, -2.0], 0.0, 2.0);
        assert_end(&ends(gait, [0.0, 0.0, -1.5], &[0.0; 3][..width]), [0.0, 0.5, -1.125], 0.0, 0.0);
    }
}

#[test]
fn a_car_turns_only_as_it_rolls() {
    let mut gait = Gait::new(Drive::Car, PI);
    assert_eq!(gait.validate().unwrap_err().to_string(), "`turn_radius` is missing; a car needs it");
    gait.turn_radius = Some(4.0);
    assert_end(&ends(gait, [0.0; 3], &[1.0, -1.0]), [4.0, 0.5, -4.0], -PI / 2.0, PI);
    assert_end(&ends(gait, [0.0; 3], &[-1.0, -1.0]), [4.0, 0.5, 4.0], PI / 2.0, PI);
    assert_end(&ends(gait, [0.0; 3], &[0.0, 1.0]), [0.0, 0.5, 0.0], 0.0, 0.0);
}

#[test]
fn a_point_and_a_flyer_go_any_way_within_their_speed() {
    assert_end(&ends(Gait::new(Drive::Holonomic, 1.0), [0.0; 3], &[0.3, -0.4]), [0.8, 0.5, -0.6], 0.0, 0.5);
    let each = 2.0 / 3_f32.sqrt();
    assert_end(&ends(Gait::new(Drive::Flyer, 1.0), [0.0; 3], &[1.0; 3]), [-each, 0.5 + each, -each], 0.0, 1.0);
    assert_end(&ends(Gait::new(Drive::Flyer, 1.0), [0.0; 3], &[0.0, 0.0, -1.0]), [0.0, 0.5, 0.0], 0.0, 0.0);
}

#[test]
fn boids_and_pursuers_can_fly_in_three_dimensions() {
    let mut flocking = Flocking::default();
    flocking.home = [0.0, 10.0, 0.0];
    flocking.home_radius = 100.0;
    flocking.height_range = 8.0;
    let mut pursuit = Pursuit::default();
    pursuit.climbs = true;
    let bird = Thing::new(3, BALL, Model::Boid(flocking)).at([0.0, 4.0, 0.0]).moving([5.0, 0.0, 0.0]).sought();
    let hawk = Thing::new(4, BALL, Model::Pursuit(pursuit)).at([-9.0, 1.0, 0.0]).heeding(Groups::SOUGHT);
    let all = everywhere(&play(image([bird, hawk]), 0.0, &[[Action::REST; 16]]).traced(30).unwrap());
    for outcomes in &all {
        let heights = |id| trajectory(&outcomes[0]).of(id).map(|at| at[1]).collect::<Vec<_>>();
        assert!(heights(3)[1] > 6.0, "the bird flees upwards from the actor below it: {:?}", heights(3));
        assert!(
            heights(3).iter().all(|height| *height < 21.0) && heights(4)[4] > 5.0,
            "{:?}",
            [heights(3), heights(4)]
        );
        let mut pairs = trajectory(&outcomes[0]).frames().flatten().zip(trajectory(&all[4][0]).frames().flatten());
        assert!(pairs.all(|(a, b)| Vec3::from(*a).distance((*b).into()) < 0.05));
    }
}
