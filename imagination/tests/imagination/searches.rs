//! The planner of continuous controls.

use crate::*;

const HAZARD: Groups = Groups::numbered(0).unwrap();

fn planner(method: Method, playouts: usize, actions: usize, tuning: Tuning) -> Planner {
    let mut search = Search::new(playouts, actions);
    search.method = method;
    Planner::new(search, tuning, 7).unwrap()
}

fn robot_among(drive: Drive, more: impl IntoIterator<Item = Thing>) -> MentalImage {
    let robot = Thing::new(1, BALL, Model::Actor(Gait::new(drive, 2.0)));
    let mut image = MentalImage::new([robot].into_iter().chain(more).collect());
    image.gravity = 0.0;
    image
}

/// Plays a plan's first `count` actions, and starts the batch from there.
fn carry_out(imagination: &Imagination, batch: &mut Batch, plan: &Plan, count: usize) -> Outcome {
    let controls: Vec<f32> = plan.actions[..count].iter().flat_map(|action| action.controls()[..2].to_vec()).collect();
    let rollouts = imagination.roll_out(batch, Controls::new(&controls, [1, 1, count, 2]).unwrap()).unwrap();
    batch.go_on_from(&rollouts, &[(0, 0)]).unwrap();
    rollouts.outcome(0, 0)
}

#[test]
fn both_methods_come_near_an_optimum_that_is_known() {
    // In 2 s at u, it ends 3 − 4u from the point. The cost 4 × 2u² + |3 − 4u| is least at u = 1/4, where it is 2.5.
    let goal = Goal::aimless().running(Cost::effort(), 4.0).terminal(Cost::distance_to([0.0, 0.0, -3.0]), 1.0);
    for (imagination, tier) in [(0, Tier::Auto), (1, Tier::Auto), (1, Tier::Physics)] {
        for method in [Method::CrossEntropy, Method::Mppi] {
            let mut batch = Batch::new(robot_among(Drive::Holonomic, []), goal.clone(), Timing::new(0.5, 2)).unwrap();
            batch.set_tier(tier);
            let mut planner = planner(method, 512, 2, Tuning::default());
            let plan = planner.plan(&IMAGINATIONS[imagination], &batch, 0).unwrap()[0].clone();
            assert!((2.499..2.56).contains(&plan.loss), "{method:?} on {imagination}: {plan:?}");
            let again = planner.plan(&IMAGINATIONS[imagination], &batch, 0).unwrap()[0].loss;
            assert!(again <= plan.loss + 1e-5, "a search starts from the last plan");
            assert!((carry_out(&IMAGINATIONS[imagination], &mut batch, &plan, 2).cost - plan.loss).abs() < 1e-4);
        }
    }
}

#[test]
fn a_unicycle_is_steered_round_a_wall_without_touching_it() {
    let wall = Thing::new(2, Shape::Box { half_extents: [1.5, 1.0, 0.1] }, Model::Fixed).at([0.0, 0.0, -3.0]);
    let image = robot_among(Drive::Unicycle, [wall.labelled(HAZARD)]);
    let target = [0.0, 0.0, -6.0];
    let goal =
        Goal::aimless().unless(Condition::touching(HAZARD, Groups::ACTOR)).running(Cost::distance_to(target), 1.0);
    for imagination in &IMAGINATIONS[..2] {
        for method in [Method::CrossEntropy, Method::Mppi] {
            let mut batch = Batch::new(image.clone(), goal.clone(), Timing::new(0.2, 2)).unwrap();
            let mut planner = planner(method, 1024, 12, Tuning::default());
            for _ in 0..20 {
                let plan = planner.plan(imagination, &batch, 1).unwrap()[0].clone();
                assert_eq!(carry_out(imagination, &mut batch, &plan, 1).verdict, Verdict::Unmet);
            }
            let end = Vec3::from(batch.image(0).unwrap().things[0].position);
            assert!(end.distance(target.into()) < 0.4, "{method:?} ended at {end}");
        }
    }
}

#[test]
fn a_plan_is_judged_by_its_mean_or_by_its_worst_tenth() {
    // The distance to a round Gaussian follows Rayleigh's law. Its mean is 1.253 σ, and that of its top tenth 2.545 σ.
    let mut vague = Thing::new(2, BALL, Model::Drift).labelled(HAZARD);
    let mut wandering = vague.clone();
    vague.uncertainty = 2.0;
    wandering.velocity_uncertainty = 1.0;
    let goal = Goal::aimless().terminal(Cost::distance(HAZARD), 0.5);
    for (imagination, person) in [(0, &vague), (1, &vague), (1, &wandering)] {
        let batch =
            Batch::new(robot_among(Drive::Holonomic, [person.clone()]), goal.clone(), Timing::new(1.0, 2)).unwrap();
        for (samples, risk, expected) in
            [(1, Risk::Mean, 0.0), (500, Risk::Mean, 1.253), (500, Risk::WorstTenth, 2.545)]
        {
            let mut tuning = Tuning::default();
            tuning.samples = samples;
            tuning.risk = risk;
            let loss =
                planner(Method::CrossEntropy, 16, 1, tuning).plan(&IMAGINATIONS[imagination], &batch, 0).unwrap()[0]
                    .loss;
            assert!((loss - expected).abs() <= 0.08 * expected, "{risk:?} on {imagination}: {loss}");
        }
    }
}

#[test]
fn only_the_best_controls_cross_the_bus_and_no_cut_changes_them() {
    use mindseye_shaders::DeviceExt;
    let goal = Goal::aimless().running(Cost::distance_to([2.0, 0.0, -3.0]), 1.0);
    let mut batch = Batch::new(robot_among(Drive::Unicycle, []), goal, Timing::new(0.1, 2)).unwrap();
    batch.set_starts(3).unwrap();
    let search = |allowance: u64| {
        let device = device(Backend::Gpu, SimdLimit::Best, 2);
        device.gpu().unwrap().fix_allowance(allowance);
        let plans = planner(Method::Mppi, 2048, 10, Tuning::default())
            .plan(&Imagination::new(&device), &batch, 0)
            .unwrap()
            .to_vec();
        (plans, device.traffic())
    };
    let (whole, traffic) = search(u64::MAX);
    // The plans that were drawn take 737,280 bytes.
    assert!(traffic.read_back <= 3 * (16 * 10 + 80) && traffic.uploaded < 5000, "{traffic:?}");
    assert_ne!(whole[0], whole[1], "each start has its own random numbers");
    let (cut, more_traffic) = search(2_000_000);
    assert!(cut == whole && more_traffic.submissions > traffic.submissions);
}

#[test]
fn a_question_about_a_car_is_answered_with_continuous_controls() {
    let mut gait = Gait::new(Drive::Car, 3.0);
    gait.turn_radius = Some(2.0);
    let mut image = image([Thing::new(3, BALL, Model::Drift).at([2.0, 0.5, -2.0]).sought()]);
    image.things[1].model = Model::Actor(gait);
    for backend in [Backend::Gpu, Backend::Cpu] {
        for method in [Method::CrossEntropy, Method::Mppi, Method::Random] {
            let mut search = Search::new(2048, 8);
            search.method = method;
            let mut question = Question::new(image.clone(), Goal::reach(1.0), Timing::new(0.1, 5), search, 1);
            question.committed = 1;
            let answer = Imagination::new(&device(backend, SimdLimit::Best, 2))
                .ask(vec![question])
                .unwrap()
                .wait()
                .unwrap()
                .remove(0);
            let outcome = answer.outcome.unwrap();
            assert!(outcome.reached == Some(3) && outcome.seconds > 1.1, "{method:?}: {outcome:?}");
            assert!(trajectory(&outcome).of(2).nth(1).unwrap()[2].abs() < 1e-3, "it rests until the answer comes");
        }
    }
}
