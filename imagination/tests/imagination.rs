//! Both tiers on every backend, held to closed forms and to each other.

use glam::Vec3;
use mindseye_imagination::*;
use mindseye_shaders::{DeviceOptions, SimdLimit};
use mindseye_types::{Purpose, Stream};
use std::sync::LazyLock;

const RUN: fn() -> Action = || Action::new(true, Turn::Straight, false);
const BALL: Shape = Shape::Sphere { radius: 0.5 };

fn device(backend: Backend, simd: SimdLimit, threads: usize) -> Device {
    let mut options = DeviceOptions::default();
    (options.backend, options.simd, options.threads) = (backend, simd, Some(threads));
    Device::open(&options).unwrap()
}

/// Without an adapter this panics: a GPU test never skips.
static IMAGINATIONS: LazyLock<[Imagination; 4]> = LazyLock::new(|| {
    let (best, cpu) = (SimdLimit::Best, Backend::Cpu);
    [(Backend::Gpu, best), (cpu, best), (cpu, SimdLimit::Avx2), (cpu, SimdLimit::Baseline)]
        .map(|(backend, simd)| Imagination::new(&device(backend, simd, 2)))
});

/// The outcomes of the sketch tier on four backends, and then of the physics tier.
fn everywhere(playouts: &Playouts) -> Vec<Vec<Outcome>> {
    let batch = std::slice::from_ref(playouts);
    let sketches = IMAGINATIONS.iter().map(|imagination| imagination.sketch(batch).unwrap().concat());
    sketches.chain([IMAGINATIONS[1].physics(batch).unwrap().concat()]).collect()
}

/// A ground, an actor at the origin that faces −Z with the default gait, and more.
fn image(more: impl IntoIterator<Item = Thing>) -> MentalImage {
    let start = [
        Thing::new(1, Shape::Plane, Model::Fixed),
        Thing::new(2, BALL, Model::Actor(Gait::default())).at([0.0, 0.5, 0.0]),
    ];
    MentalImage::new(start.into_iter().chain(more).collect())
}

/// Actions of half a second, at 30 steps a second.
fn play(image: MentalImage, within: f32, sequences: &[impl AsRef<[Action]>]) -> Playouts {
    Playouts::new(image, Goal::reach(within), Timing::new(1.0 / 30.0, 15), sequences).unwrap()
}

fn assert_ends_at(playouts: &Playouts, expected: &[[f32; 3]], tolerance: f32) {
    for (tier, outcomes) in everywhere(playouts).into_iter().enumerate() {
        for (outcome, expected) in outcomes.iter().zip(expected) {
            assert!(
                Vec3::from(outcome.position).distance((*expected).into()) < tolerance,
                "tier {tier}: {outcome:?}, not {expected:?}"
            );
        }
    }
}

#[test]
fn the_actor_runs_turns_and_jumps_as_its_gait_says() {
    let [left, right] = [Turn::Left, Turn::Right].map(|turn| Action::new(false, turn, false));
    let (rest, leap) = (Action::REST, Action::new(true, Turn::Straight, true));
    // 8 m/s; 60° in half a second; and 6 m/s upwards, which after a second leaves 6 − 9.81 / 2 metres.
    let sequences = [[RUN(), RUN()], [left, RUN()], [right, RUN()], [leap, rest], [rest, rest]];
    let side = 4.0 * 60_f32.to_radians().sin();
    let expected = [[0.0, 0.5, -8.0], [-side, 0.5, -2.0], [side, 0.5, -2.0], [0.0, 1.595, -8.0], [0.0, 0.5, 0.0]];
    assert_ends_at(&play(image([]), 0.0, &sequences), &expected, 0.05);
}

#[test]
fn a_playout_ends_when_the_goal_is_reached() {
    // They close at 10 m/s from 11.1 m, so they are within a metre after 1.01 s: at step 31.
    let coming = Thing::new(3, BALL, Model::Drift).at([0.0, 0.5, -11.1]).moving([0.0, 0.0, 2.0]).sought();
    let ignored = Thing::new(4, BALL, Model::Drift).at([0.0, 0.5, -3.0]);
    for outcomes in everywhere(&play(image([ignored, coming]), 1.0, &[[RUN(); 4], [Action::REST; 4]])) {
        assert_eq!([outcomes[0].reached, outcomes[1].reached], [Some(3), None]);
        assert!((outcomes[0].seconds - 31.0 / 30.0).abs() < 1e-5 && (outcomes[1].seconds - 2.0).abs() < 1e-5);
        assert!((outcomes[1].closest - 7.1).abs() < 1e-3 && outcomes[0].score() > outcomes[1].score());
    }
}

#[test]
fn a_fast_actor_stops_at_any_obstacle_even_a_thin_wall() {
    let mut gait = Gait::default();
    gait.speed = 60.0;
    let (radius, half_height) = (2.0, 3.0);
    let obstacles = [
        (Shape::Box { half_extents: [5.0, 5.0, 0.01] }, 0.01),
        (Shape::Cylinder { radius, half_height }, radius),
        (Shape::Capsule { radius, half_height }, radius),
    ];
    for (shape, depth) in obstacles {
        let mut image = image([Thing::new(3, shape, Model::Fixed).at([0.0, 0.5, -11.0])]);
        image.things[1].model = Model::Actor(gait);
        for outcomes in everywhere(&play(image, 0.0, &[[RUN()]])) {
            assert!((outcomes[0].position[2] - (-11.0 + depth + 0.5)).abs() < 0.3, "{shape:?}: {:?}", outcomes[0]);
        }
    }
}

#[test]
fn a_boid_flees_only_from_what_it_sees() {
    let closest = |view_distance: f32, screen: Option<Shape>| {
        let mut flocking = Flocking::default();
        (flocking.view_distance, flocking.home_radius) = (view_distance, 100.0);
        // It flies straight at the actor at its cruising speed, 2 m above it.
        let bird = Thing::new(3, BALL, Model::Boid(flocking)).at([0.0, 2.5, -20.0]).moving([0.0, 0.0, 5.0]).sought();
        let screen = screen.map(|shape| Thing::new(4, shape, Model::Fixed).at([0.0, 1.0, -3.0]));
        everywhere(&play(image([bird].into_iter().chain(screen)), 0.0, &[[Action::REST; 4]]))
            .concat()
            .into_iter()
            .map(|outcome| outcome.closest)
    };
    let undisturbed = 10_f32.hypot(2.0);
    for screen in [Shape::Box { half_extents: [1.0, 2.0, 0.1] }, Shape::Cylinder { radius: 0.5, half_height: 2.0 }] {
        assert!(closest(5.0, None).chain(closest(50.0, Some(screen))).all(|gap| (gap - undisturbed).abs() < 0.01));
    }
    assert!(closest(50.0, None).all(|gap| gap > undisturbed + 2.0));
}

/// Birds that flock round obstacles, of which one is sought; and random sequences with their own starting velocities.
fn flock(birds: u32, playouts: usize, actions: usize) -> Playouts {
    let mut random = Stream::new(birds.into(), 0, 0, Purpose::Spawn);
    let shapes = [
        Shape::Box { half_extents: [1.0, 4.0, 2.0] },
        Shape::Cylinder { radius: 1.5, half_height: 5.0 },
        Shape::Sphere { radius: 2.0 },
    ];
    let obstacles = (3..).zip(shapes).map(|(id, shape)| {
        Thing::new(id, shape, Model::Fixed).at([6.0 * id as f32 - 24.0, 3.0, 13.0]).turned([0.1, 0.3, 0.0, 1.0])
    });
    let mut things: Vec<Thing> = obstacles.collect();
    for id in 10..10 + birds {
        let bird = Thing::new(id, BALL, Model::Boid(Flocking::default())).at([
            random.between(-7.0, 7.0),
            random.between(2.0, 4.0),
            random.between(6.0, 9.0),
        ]);
        things.push(if id == 12 { bird.sought() } else { bird });
    }
    let mut action = |_| {
        Action::new(
            random.unit() < 0.7,
            [Turn::Left, Turn::Straight, Turn::Right][random.below(3)],
            random.unit() < 0.3,
        )
    };
    let sequences: Vec<Vec<Action>> = (0..playouts).map(|_| (0..actions).map(&mut action).collect()).collect();
    let image = image(things);
    let velocities: Vec<[f32; 3]> = (0..playouts * image.things.len())
        .map(|_| [random.between(-5.0, 5.0), 0.0, random.between(-5.0, 5.0)])
        .collect();
    play(image, 0.0, &sequences).with_velocities(&velocities).unwrap()
}

/// The physics tier runs the scalar models, so it is the sketches' reference.
#[test]
fn sketches_of_a_flock_agree_with_each_other_and_with_physics() {
    let outcomes = everywhere(&flock(10, 70, 4));
    let share_within = |a: usize, b: usize, tolerance: f32| {
        let near = |(a, b): &(&Outcome, &Outcome)| {
            (a.closest - b.closest).abs().max(Vec3::from(a.position).distance(b.position.into())) < tolerance
        };
        outcomes[a].iter().zip(&outcomes[b]).filter(near).count() as f32 / 70.0
    };
    for sketch in 0..4 {
        assert!(share_within(sketch, 3, 0.005) > 0.95, "backend {sketch}: {}", share_within(sketch, 3, 0.005));
        assert!(share_within(sketch, 4, 0.1) > 0.9, "backend {sketch}: {}", share_within(sketch, 4, 0.1));
    }
}

#[test]
fn a_minute_with_a_hundred_birds_is_complete() {
    let mut image =
        image((10..110).map(|id| Thing::new(id, BALL, Model::Boid(Flocking::default())).at([id as f32, 3.0, 5.0])));
    image.things.push(Thing::new(3, BALL, Model::Drift).at([0.0, 0.5, -600.0]).moving([0.0, 0.0, 1.0]).sought());
    for outcomes in everywhere(&play(image, 0.0, &[[RUN(); 120]])) {
        assert!(
            (outcomes[0].seconds - 60.0).abs() < 1e-3 && (outcomes[0].closest - 60.0).abs() < 0.1,
            "{:?}",
            outcomes[0]
        );
    }
}

#[test]
fn outcomes_depend_neither_on_the_batch_nor_on_the_threads() {
    let batch = [flock(5, 33, 3), flock(40, 7, 2), flock(3, 1, 5)];
    for imagination in &*IMAGINATIONS {
        let alone: Vec<_> = batch.chunks(1).flat_map(|one| imagination.sketch(one).unwrap()).collect();
        assert_eq!(imagination.sketch(&batch).unwrap(), alone);
        assert!(imagination.sketch(&[]).unwrap().is_empty());
    }
    let single = Imagination::new(&device(Backend::Cpu, SimdLimit::Best, 1));
    assert_eq!(single.sketch(&batch).unwrap(), IMAGINATIONS[1].sketch(&batch).unwrap());
    assert_eq!(single.physics(&batch).unwrap(), IMAGINATIONS[1].physics(&batch).unwrap());
}

#[test]
fn a_batch_larger_than_a_chunk_keeps_its_order() {
    let drifters = (10..80).map(|id| Thing::new(id, BALL, Model::Drift));
    let sequences: Vec<[Action; 1]> = (0..4100).map(|n| [if n % 3 == 0 { RUN() } else { Action::REST }]).collect();
    let playouts = Playouts::new(image(drifters), Goal::reach(0.0), Timing::new(0.125, 1), &sequences).unwrap();
    let outcomes = IMAGINATIONS[0].sketch(&[playouts]).unwrap().concat();
    assert!(outcomes.iter().map(|outcome| outcome.position[2]).eq((0..4100).map(|n| if n % 3 == 0 {
        -1.0
    } else {
        0.0
    })));
}

fn crate_ahead() -> MentalImage {
    image([Thing::new(3, Shape::Box { half_extents: [0.5; 3] }, Model::Rigid).at([0.0, 3.0, -6.0]).sought()])
}

#[test]
fn only_physics_plays_out_rigid_things() {
    let playouts = [play(crate_ahead(), 0.0, &[[Action::REST; 4]])];
    assert!(IMAGINATIONS[1].sketch(&playouts).unwrap_err().to_string().contains("use the physics tier"));
    assert!(
        (IMAGINATIONS[1].physics(&playouts).unwrap()[0][0].closest - 6.0).abs() < 0.05,
        "the crate has fallen to the ground"
    );
}

#[test]
fn the_planner_finds_a_sequence_that_works_and_keeps_what_is_committed() {
    let behind = image([Thing::new(3, BALL, Model::Drift).at([4.0, 0.5, 5.0]).sought()]);
    let mut search = Search::new(600, 12);
    search.confirm = 40;
    for backend in [Backend::Gpu, Backend::Cpu] {
        let mut imagination = Imagination::new(&device(backend, SimdLimit::Best, 2));
        let question = |image: &MentalImage| {
            Question::new(image.clone(), Goal::reach(1.2), Timing::new(1.0 / 30.0, 15), search, 5)
        };
        let mut questions = vec![question(&behind), question(&crate_ahead())];
        (questions[0].current, questions[0].committed) = (vec![RUN(), RUN()], 1);
        let answers = imagination.ask(questions).unwrap().wait().unwrap();
        assert_eq!(answers[0].actions[0], RUN());
        for (answer, image) in answers.iter().zip([behind.clone(), crate_ahead()]) {
            assert_eq!(answer.outcome.reached, Some(3));
            assert_eq!(imagination.physics(&[play(image, 1.2, &[&answer.actions])]).unwrap(), [[answer.outcome]]);
        }
    }
}

#[test]
fn a_bad_image_is_refused_by_the_name_of_its_field() {
    let field = |image: MentalImage, sequences: &[&[Action]]| {
        Playouts::new(image, Goal::reach(1.0), Timing::new(0.1, 1), sequences).unwrap_err().field().to_owned()
    };
    let one = [&[Action::REST][..]];
    assert_eq!(field(image([Thing::new(3, BALL, Model::Drift).at([f32::NAN; 3])]), &one), "image.things[2].position");
    assert_eq!(field(image([Thing::new(3, BALL, Model::Actor(Gait::default()))]), &one), "image.things");
    assert_eq!(field(image([Thing::new(3, Shape::Plane, Model::Rigid)]), &one), "image.things[2].shape");
    assert_eq!(field(image([]), &[]), "playouts");
    assert_eq!(field(image([]), &[one[0], &[]]), "sequences[1]");
}
