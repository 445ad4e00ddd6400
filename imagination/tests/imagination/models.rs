//! The pool of models, and how one is picked.

use crate::*;

const TIMING: fn() -> Timing = || Timing::new(1.0 / 30.0, 15);

fn last_position(outcome: &Outcome, id: u32) -> Vec3 {
    trajectory(outcome).of(id).last().unwrap().into()
}

#[test]
fn a_pursuer_goes_for_the_nearest_quarry_that_it_sees() {
    let quarry = |id, z| Thing::new(id, BALL, Model::Drift).at([30.0, 0.5, z]).sought();
    let chaser = Thing::new(3, BALL, Model::Pursuit(Pursuit::default())).at([30.0, 0.5, 0.0]).heeding(Groups::SOUGHT);
    let screen = Thing::new(6, Shape::Box { half_extents: [3.0, 3.0, 0.1] }, Model::Fixed).at([30.0, 0.0, -5.0]);
    let playouts =
        play(image([chaser, quarry(4, -15.0), quarry(5, 20.0), quarry(7, -40.0), screen]), 0.0, &[[Action::REST; 4]]);
    // Half a second to reach 5 m/s at 10 m/s², and a second and a half at that.
    for outcome in everywhere(&playouts.traced(60).unwrap()).concat() {
        let end = last_position(&outcome, 3);
        assert!(end.distance(Vec3::new(30.0, 0.5, 8.75)) < 0.1, "{end}");
    }
}

#[test]
fn a_boid_flees_from_whatever_it_heeds() {
    let mut flocking = Flocking::default();
    flocking.home_radius = 1e3;
    let bird = Thing::new(3, BALL, Model::Boid(flocking)).at([30.0, 2.5, 0.0]).moving([0.0, 0.0, 5.0]);
    let hawk = Thing::new(4, BALL, Model::Drift).at([27.0, 2.5, 0.0]).sought();
    let ends = |bird: Thing| {
        everywhere(&play(image([bird, hawk.clone()]), 0.0, &[[Action::REST; 2]]).traced(30).unwrap()).concat()
    };
    assert!(
        ends(bird.clone()).iter().all(|outcome| last_position(outcome, 3).distance(Vec3::new(30.0, 2.5, 5.0)) < 0.01)
    );
    assert!(ends(bird.heeding(Groups::SOUGHT)).iter().all(|outcome| last_position(outcome, 3).x > 33.0));
}

#[test]
fn a_model_of_ones_own_moves_its_thing_and_fails_only_its_playout() {
    let spring = Model::custom(|ball: &State, world: &Rehearsal| match world.actor().position {
        [x, _, _] if x < -0.5 => panic!("the model breaks down"),
        [x, _, _] if x > 0.5 => [f32::NAN; 3],
        _ => [-ball.position[0] * std::f32::consts::PI.powi(2), 0.0, 0.0],
    });
    let sequences = [Turn::Straight, Turn::Left, Turn::Right].map(|turn| [Action::new(true, turn, false); 2]);
    let playouts = play(image([Thing::new(3, BALL, spring).at([2.0, 5.0, 0.0])]), 0.0, &sequences).traced(30).unwrap();
    let outcomes = IMAGINATIONS[1].play(&[playouts]).unwrap().concat();
    assert!(outcomes.iter().map(|outcome| outcome.verdict).eq([Verdict::Unmet, Verdict::Invalid, Verdict::Invalid]));
    assert!((last_position(&outcomes[0], 3).x + 2.0).abs() < 0.02, "half a period has passed");
}

/// Birds that go round circles about the origin at 6 m/s.
fn circling(seconds: f32) -> MentalImage {
    image((3..7).map(|id| {
        let radius = 8.0 + 2.0 * id as f32;
        let (sin, cos) = (id as f32 + 6.0 * seconds / radius).sin_cos();
        Thing::new(id, BALL, Model::Drift)
            .at([radius * cos, 4.0, radius * sin])
            .moving([-6.0 * sin, 0.0, 6.0 * cos])
            .sought()
    }))
}

#[test]
fn on_circling_birds_the_learned_model_beats_constant_velocity() {
    let candidates =
        [Model::Drift, Model::Learned(Default::default())].map(|model| Candidate::new(Groups::SOUGHT, model));
    let pool = Pool::new(candidates.into(), 10.0).unwrap();
    let mut experience = Experience::default();
    for start in (0..120).map(|n| n as f32 / 2.0) {
        pool.observe(&mut experience, &circling(start), &[Action::REST], TIMING(), &circling(start + 0.5)).unwrap();
    }
    for id in 3..7 {
        // The tangent leaves a circle by (v t)² / 2r.
        let [straight, learned] = [0, 1].map(|candidate| experience.deviation(id, candidate).unwrap());
        assert!(
            (straight - 4.5 / (8.0 + 2.0 * id as f32)).abs() < 0.005 && learned < straight / 3.0,
            "{straight} {learned}"
        );
    }
    let mut now = circling(60.0);
    pool.assign(&experience, &mut now);
    // After four seconds a straight line is more than 12 m off.
    for outcome in everywhere(&play(now, 0.0, &[[Action::REST; 8]]).traced(120).unwrap()).concat() {
        assert!(
            circling(64.0).things[2..]
                .iter()
                .all(|bird| last_position(&outcome, bird.id).distance(bird.position.into()) < 3.0)
        );
    }
}

#[test]
fn a_thing_that_was_not_perceived_is_no_evidence() {
    let candidates = [Model::Fixed, Model::Drift].map(|model| Candidate::new(Groups::SOUGHT, model));
    let pool = Pool::new(candidates.into(), 10.0).unwrap();
    let mut experience = Experience::default();
    let mut after = circling(0.5);
    after.things[2].uncertainty = 1.0;
    pool.observe(&mut experience, &circling(0.0), &[Action::REST], TIMING(), &after).unwrap();
    assert!(experience.deviation(3, 0).is_none() && (experience.deviation(4, 0).unwrap() - 3.0).abs() < 0.01);
    assert_eq!(pool.choice(&experience, &after.things[2]), Some(1), "it is judged by the others");
}
