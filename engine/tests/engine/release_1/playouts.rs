//! FROZEN: `mindseye-imagination` as release 0.1.0 had it. Never edit this file.

use super::{Result, assert_near};
use mindseye_imagination::{
    Action, Backend, Behaviour, Candidate, Condition, Device, Experience, Gait, Goal, Groups, Imagination, Judgement,
    Material, MentalImage, Method, Model, Outcome, Playouts, Pool, Pursuit, Question, Rehearsal, Search, Shape, State,
    Thing, Timing, Turn, Verdict,
};

const BALL: Shape = Shape::Sphere { radius: 0.5 };
const STEP_SECONDS: f32 = 1.0 / 30.0;
const STEPS_PER_ACTION: u32 = 15;

fn timing() -> Timing {
    Timing::new(STEP_SECONDS, STEPS_PER_ACTION)
}

/// The ground, an actor with id 2 who runs at 4 m/s, and `others`.
fn field(others: Vec<Thing>) -> MentalImage {
    let mut gait = Gait::default();
    gait.speed = 4.0;
    let ground = Thing::new(1, Shape::Plane, Model::Fixed);
    let actor = Thing::new(2, BALL, Model::Actor(gait)).at([0.0, 0.5, 0.0]);
    MentalImage::new([vec![ground, actor], others].concat())
}

/// It is 7.05 m out of reach, and comes at 2 m/s.
fn prize() -> Thing {
    Thing::new(3, BALL, Model::Drift).at([0.0, 0.5, -8.05]).moving([0.0, 0.0, 2.0]).sought()
}

#[test]
fn both_tiers_meet_miss_and_fail_a_goal_when_they_should() -> Result {
    let dogs = Groups::numbered(0).ok_or("there is no group 0")?;
    let image = field(vec![prize(), Thing::new(4, BALL, Model::Drift).at([-2.0, 0.5, -1.0]).labelled(dogs)]);
    let goal = Goal::reach(1.0).unless(Condition::near(dogs, Groups::ACTOR, 1.0));
    let straight = Action::new(true, Turn::Straight, false);
    let left = Action::new(true, Turn::Left, false);
    let batch = [Playouts::new(image, goal, timing(), &[[straight; 4], [Action::REST; 4], [left; 4]])?.traced(15)?];

    let on_cpu = Imagination::new(&Device::new(Backend::Cpu)?);
    let on_gpu = Imagination::new(&Device::new(Backend::Gpu)?);
    for outcomes in [on_cpu.play(&batch)?, on_cpu.physics(&batch)?, on_gpu.sketch(&batch)?] {
        let [ran, rested, turned] = &outcomes[0][..] else { panic!("there are three sequences") };
        assert_eq!([ran.verdict, rested.verdict, turned.verdict], [Verdict::Met, Verdict::Unmet, Verdict::Failed]);
        assert_eq!([ran.reached, rested.reached], [Some(3), None]);
        assert_eq!(Outcome::best(&outcomes[0]), Some(0));
        // The gap closes at 6 m/s, which takes 36 whole steps.
        assert_near([ran.seconds, ran.score()], [1.2, 1.0 + 1.0 / 2.2], 0.01);
        assert_near(ran.position, [0.0, 0.5, -4.8], 0.02);
        assert_near([rested.seconds, rested.closest], [2.0, 4.05], 0.01);
        let path: Vec<[f32; 3]> = rested.trajectory.as_ref().ok_or("it was traced")?.of(3).collect();
        assert_near(path[2], [0.0, 0.5, -6.05], 0.01);
    }
    Ok(())
}

#[test]
fn every_planner_finds_a_way_to_the_prize() -> Result {
    let mut imagination = Imagination::new(&Device::new(Backend::Cpu)?);
    for method in [Method::Random, Method::CrossEntropy, Method::Direct] {
        let mut search = Search::new(256, 8);
        search.method = method;
        let question = Question::new(field(vec![prize()]), Goal::reach(1.0), timing(), search, 1);
        let answers = imagination.ask(vec![question])?.wait()?;
        assert!(answers[0].actions.iter().any(|action| action.runs()), "{method:?}");
    }
    Ok(())
}

struct Balloon;

impl Behaviour for Balloon {
    fn acceleration(&self, _: &State, _: &Rehearsal) -> [f32; 3] {
        [0.0, 2.0, 0.0]
    }
}

#[test]
fn a_rehearsal_steps_rigid_things_and_models_of_ones_own() -> Result {
    let balloon = Thing::new(3, BALL, Model::custom(Balloon)).at([9.0, 1.0, 0.0]);
    let stone = Thing::new(4, BALL, Model::Rigid(Material::default())).at([-9.0, 50.0, 0.0]);
    let image = field(vec![balloon, stone]);
    let mut rehearsal = Rehearsal::new(image.clone(), STEP_SECONDS)?;
    rehearsal.act(&[Action::REST; 2], STEPS_PER_ACTION);
    assert_near([rehearsal.seconds()], [1.0], 1e-5);
    assert_near(rehearsal.thing(3).ok_or("no balloon")?.velocity, [0.0, 2.0, 0.0], 1e-4);
    assert_near(rehearsal.thing(4).ok_or("no stone")?.velocity, [0.0, -9.81, 0.0], 1e-2);

    let goal = Goal::custom(|now| if now.actor().position[2] < -2.1 { Judgement::Met } else { Judgement::Costs(0.0) });
    let playouts = Playouts::new(image, goal, timing(), &[[Action::new(true, Turn::Straight, false); 4]])?;
    let outcomes = Imagination::new(&Device::new(Backend::Cpu)?).play(&[playouts])?;
    assert_eq!(outcomes[0][0].verdict, Verdict::Met);
    assert_near([outcomes[0][0].seconds], [16.0 * STEP_SECONDS], 0.01);
    Ok(())
}

#[test]
fn a_pool_picks_the_model_that_predicted_best() -> Result {
    let chase = Model::Pursuit(Pursuit::default());
    let with_stranger = |model| field(vec![Thing::new(3, BALL, model).at([9.0, 0.5, 0.0]).sought()]);
    let mut truth = Rehearsal::new(with_stranger(chase.clone()), STEP_SECONDS)?;
    truth.act(&[Action::REST], STEPS_PER_ACTION);

    let rivals = vec![Candidate::new(Groups::SOUGHT, Model::Drift), Candidate::new(Groups::SOUGHT, chase)];
    let pool = Pool::new(rivals, 10.0)?;
    let mut experience = Experience::default();
    let mut image = with_stranger(Model::Drift);
    pool.observe(&mut experience, &image, &[Action::REST], timing(), &truth.image())?;
    pool.assign(&experience, &mut image);
    assert!(matches!(image.things[2].model, Model::Pursuit(_)));
    assert_near([experience.deviation(3, 1).ok_or("it has no record")?], [0.0], 1e-4);
    Ok(())
}
