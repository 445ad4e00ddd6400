//! Aims, costs and closures.

use crate::*;

const DOG: Groups = Groups::numbered(0).unwrap();

/// The actor runs at 8 m/s, for up to two seconds, at a prize 12.9 m ahead; a dog sits 3 m beside the 6 m mark.
fn past_the_dog(goal: Goal, more: Option<Thing>) -> Playouts {
    let prize = Thing::new(3, BALL, Model::Drift).at([0.0, 0.5, -12.9]).sought();
    let dog = Thing::new(4, BALL, Model::Drift).at([3.0, 0.5, -6.0]).labelled(DOG);
    Playouts::new(image([prize, dog].into_iter().chain(more)), goal, Timing::new(1.0 / 60.0, 30), &[[RUN(); 4]])
        .unwrap()
}

#[test]
fn costs_count_the_seconds_in_which_they_hold() {
    // It is within 5 m of the dog for 8 m, or one second, and arrives after 1.5 s.
    let goal = Goal::reach(1.0).cost(Condition::near(DOG, Groups::ACTOR, 5.0), 3.0).effort(0.2);
    for outcome in everywhere(&past_the_dog(goal, None)).concat() {
        assert!(outcome.verdict == Verdict::Met && (outcome.cost - 3.3).abs() < 0.06, "{outcome:?}");
    }
    // A wall hides the second half of that second.
    let wall = Thing::new(5, Shape::Box { half_extents: [0.01, 2.0, 5.0] }, Model::Fixed).at([1.5, 0.0, -11.0]);
    let goal = Goal::reach(1.0).cost(Condition::in_sight(DOG, Groups::ACTOR, 5.0), 3.0);
    assert!(
        everywhere(&past_the_dog(goal, Some(wall))).concat().iter().all(|outcome| (outcome.cost - 1.5).abs() < 0.06)
    );
}

#[test]
fn a_foul_ends_a_playout_and_scores_below_any_miss() {
    for outcome in
        everywhere(&past_the_dog(Goal::reach(1.0).unless(Condition::near(DOG, Groups::ACTOR, 5.0)), None)).concat()
    {
        assert!(outcome.verdict == Verdict::Failed && (outcome.seconds - 0.25).abs() < 0.02 && outcome.score() < 0.0);
    }
}

#[test]
fn guides_add_to_the_distance_and_aims_need_not_be_about_the_actor() {
    let goal =
        Goal::new(Condition::near(DOG, Groups::SOUGHT, 1.0)).guide(Condition::near(DOG, Groups::ACTOR, 0.0), 2.0);
    for outcome in everywhere(&past_the_dog(goal, None)).concat() {
        assert!(
            outcome.verdict == Verdict::Unmet && (outcome.closest - 3_f32.hypot(6.9) - 6.0).abs() < 0.01,
            "{outcome:?}"
        );
    }
}

#[test]
fn an_uncertain_thing_is_reached_only_with_some_chance() {
    let mut vague = Thing::new(3, BALL, Model::Drift).at([0.0, 0.5, -3.0]).sought();
    vague.uncertainty = 1.0;
    // 39.3% of a round Gaussian lies within one standard deviation.
    assert!(
        everywhere(&play(image([vague]), 1.0, &[[RUN()]]))
            .concat()
            .iter()
            .all(|outcome| (outcome.chance - 0.393).abs() < 1e-3)
    );
}

#[test]
fn a_closure_judges_in_the_physics_tier_and_may_fail_alone() {
    let goal = Goal::custom(|world| match world.actor().position {
        [_, y, _] if y > 1.0 => panic!("this playout's judge breaks down"),
        [_, _, z] if z < -5.9 => Judgement::Met,
        _ => Judgement::Costs(2.0),
    });
    let sequences = [[RUN(); 2], [Action::new(true, Turn::Straight, true); 2], [Action::REST; 2]];
    let playouts = [Playouts::new(image([]), goal, Timing::new(0.05, 10), &sequences).unwrap()];
    assert!(IMAGINATIONS[1].sketch(&playouts).unwrap_err().to_string().contains("closure"));
    let outcomes = IMAGINATIONS[1].play(&playouts).unwrap().concat();
    assert!(outcomes.iter().map(|outcome| outcome.verdict).eq([Verdict::Met, Verdict::Invalid, Verdict::Unmet]));
    assert!((outcomes[0].cost - 1.5).abs() < 1e-4 && (outcomes[2].cost - 2.0).abs() < 1e-4);
}

#[test]
fn a_thing_that_is_run_into_topples() {
    let pin = Thing::new(3, Shape::Box { half_extents: [0.1, 1.0, 0.1] }, Model::Rigid(Material::default()));
    let image = image([pin.at([0.0, 1.0, -3.0]).sought()]);
    let goal = Goal::new(Condition::tilted(Groups::SOUGHT, 60.0));
    let playouts = Playouts::new(image, goal, Timing::new(1.0 / 30.0, 15), &[[RUN(); 4], [Action::REST; 4]]).unwrap();
    let outcomes = IMAGINATIONS[1].play(&[playouts]).unwrap().concat();
    assert!(outcomes[0].reached == Some(3) && (outcomes[1].closest - 60_f32.to_radians()).abs() < 0.01, "{outcomes:?}");
}
