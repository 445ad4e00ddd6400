//! What both tiers do with bodies.

use crate::*;
use mindseye_shaders::DeviceExt;
use mindseye_types::{Purpose, Stream};

#[test]
fn the_actor_runs_turns_and_jumps_as_its_gait_says() {
    let [left, right] = [Turn::Left, Turn::Right].map(|turn| Action::new(false, turn, false));
    let rest = Action::REST;
    let leap = Action::new(true, Turn::Straight, true);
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
    let radius = 2.0;
    let half_height = 3.0;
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
        flocking.view_distance = view_distance;
        flocking.home_radius = 100.0;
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
            (a.closest - b.closest).abs() < tolerance && Vec3::from(a.position).distance(b.position.into()) < tolerance
        };
        outcomes[a].iter().zip(&outcomes[b]).filter(near).count() as f32 / 70.0
    };
    for sketch in 0..4 {
        assert!(share_within(sketch, 4, 0.1) > 0.9, "backend {sketch}: {}", share_within(sketch, 4, 0.1));
    }
    for sketch in 0..3 {
        assert!(share_within(sketch, 3, 0.005) > 0.95, "backend {sketch}: {}", share_within(sketch, 3, 0.005));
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
        assert!(alone.iter().map(Vec::len).eq([33, 7, 1]));
        assert_eq!(imagination.sketch(&batch).unwrap(), alone);
        assert!(imagination.sketch(&[]).unwrap().is_empty());
    }
    let single = Imagination::new(&device(Backend::Cpu, SimdLimit::Best, 1));
    assert_eq!(single.sketch(&batch).unwrap(), IMAGINATIONS[1].sketch(&batch).unwrap());
    assert_eq!(single.physics(&batch).unwrap(), IMAGINATIONS[1].physics(&batch).unwrap());
}

#[test]
fn how_a_batch_is_cut_changes_no_bit() {
    let batch = [flock(5, 33, 3), flock(40, 7, 2), flock(3, 1, 5)];
    let cut = |allowance: u64| {
        let device = device(Backend::Gpu, SimdLimit::Best, 2);
        device.gpu().unwrap().fix_allowance(allowance);
        (Imagination::new(&device).sketch(&batch).unwrap(), device.traffic().submissions)
    };
    // Not at all, into runs of steps, and into single steps of a workgroup or two.
    let [whole, coarse, fine] = [u64::MAX, 50_000_000, 1_000_000].map(cut);
    assert!(whole.1 < coarse.1 && coarse.1 < fine.1, "{:?}", [whole.1, coarse.1, fine.1]);
    assert_eq!(coarse.0, whole.0);
    assert_eq!(fine.0, whole.0);
}

#[test]
fn a_batch_larger_than_a_chunk_keeps_its_order() {
    let pursuers = (10..80).map(|id| Thing::new(id, BALL, Model::Pursuit(Pursuit::default())));
    let sequences: Vec<[Action; 1]> = (0..4100).map(|n| [if n % 3 == 0 { RUN() } else { Action::REST }]).collect();
    let playouts = Playouts::new(image(pursuers), Goal::reach(0.0), Timing::new(0.125, 1), &sequences).unwrap();
    let device = device(Backend::Gpu, SimdLimit::Best, 2);
    let outcomes = Imagination::new(&device).sketch(&[playouts]).unwrap().concat();
    let expected = (0..4100).map(|n| if n % 3 == 0 { -1.0 } else { 0.0 });
    assert!(outcomes.iter().map(|outcome| outcome.position[2]).eq(expected));
    assert!(device.traffic().submissions > 1, "the batch takes more than one chunk");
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
fn a_bad_image_is_refused_by_the_name_of_its_field() {
    let field = |image: MentalImage, sequences: &[&[Action]]| {
        Playouts::new(image, Goal::reach(1.0), Timing::new(0.1, 1), sequences).unwrap_err().field().to_owned()
    };
    let one = [&[Action::REST][..]];
    assert_eq!(field(image([Thing::new(3, BALL, Model::Drift).at([f32::NAN; 3])]), &one), "image.things[2].position");
    assert_eq!(field(image([Thing::new(3, BALL, Model::Actor(Gait::default()))]), &one), "image.things");
    assert_eq!(
        field(image([Thing::new(3, Shape::Plane, Model::Rigid(Material::default()))]), &one),
        "image.things[2].shape"
    );
    assert_eq!(field(image([]), &[]), "playouts");
    assert_eq!(field(image([]), &[&[]]), "actions");
    assert_eq!(field(image([Thing::new(2, BALL, Model::Drift)]), &one), "image.things");
}

#[test]
fn sequences_may_differ_in_length() {
    let sequences: [&[Action]; 3] = [&[RUN(); 3], &[], &[RUN()]];
    assert_ends_at(&play(image([]), 0.0, &sequences), &[[0.0, 0.5, -12.0], [0.0, 0.5, 0.0], [0.0, 0.5, -4.0]], 0.05);
}

/// docs/imagination.md states these tolerances.
#[test]
fn in_free_flight_the_tiers_agree_within_a_centimetre() {
    let mut circling = Flocking::default();
    circling.circling = 0.1;
    circling.view_distance = 0.0;
    let mut pursuit = Pursuit::default();
    pursuit.view_distance = 1e4;
    let mut things = vec![
        Thing::new(2, BALL, Model::Actor(Gait::default())).at([0.0, 100.0, 0.0]).moving([3.0, 20.0, 0.0]),
        Thing::new(3, BALL, Model::Drift).moving([1.0, 2.0, 3.0]),
        Thing::new(4, BALL, Model::Pursuit(pursuit)).at([0.0, 0.0, 40.0]),
    ];
    things.extend(
        (5..10).map(|id| {
            Thing::new(id, BALL, Model::Boid(circling)).at([id as f32 * 2.0, 3.0, 0.0]).moving([0.0, 0.0, 5.0])
        }),
    );
    let all = everywhere(&play(MentalImage::new(things), 0.0, &[[Action::REST; 10]]).traced(30).unwrap());
    let physics = trajectory(&all[4][0]);
    for trajectory in all.iter().map(|outcomes| trajectory(&outcomes[0])) {
        assert_eq!((trajectory.frames().len(), trajectory.interval()), (6, 1.0));
        assert_eq!(trajectory.ids(), [2, 3, 4, 5, 6, 7, 8, 9]);
        let mut pairs = trajectory.frames().flatten().zip(physics.frames().flatten());
        assert!(pairs.all(|(a, b)| Vec3::from(*a).distance((*b).into()) < 0.01));
        for (t, (thrown, drifting)) in (0..6).map(|t| t as f32).zip(trajectory.of(2).zip(trajectory.of(3))) {
            // Rapier's integration falls ahead of the parabola by an eighth of a step.
            assert!(
                Vec3::from(thrown).distance(Vec3::new(3.0 * t, 100.0 + 20.0 * t - 4.905 * t * t, 0.0))
                    < 0.05 * t + 1e-6
            );
            assert!(Vec3::from(drifting).distance(Vec3::new(1.0, 2.0, 3.0) * t) < 1e-3);
        }
    }
}

#[test]
fn each_trajectory_is_its_own_and_ends_with_its_playout() {
    let post = Thing::new(3, BALL, Model::Fixed).at([0.0, 0.5, -10.5]).sought();
    let sequences: Vec<Vec<Action>> =
        (0..70).map(|n| vec![if n % 2 == 0 { RUN() } else { Action::REST }; 3 + n % 3]).collect();
    for outcomes in everywhere(&play(image([post]), 2.0, &sequences).traced(15).unwrap()) {
        for (n, trajectory) in outcomes.iter().map(trajectory).enumerate() {
            let path: Vec<f32> = trajectory.of(2).map(|at| at[2].round()).collect();
            assert_eq!(path, if n % 2 == 0 { vec![0.0, -4.0, -8.0] } else { vec![0.0; 4 + n % 3] });
            assert!(trajectory.of(3).all(|at| at == [0.0, 0.5, -10.5]) && trajectory.ids() == [1, 2, 3]);
        }
    }
}

#[test]
fn a_fast_ball_does_not_pass_through_a_thin_wall() {
    let wall = Thing::new(3, Shape::Box { half_extents: [50.0, 50.0, 0.005] }, Model::Fixed).at([0.0, 0.0, -20.0]);
    let shot = |id, model| {
        Thing::new(id, Shape::Sphere { radius: 0.05 }, model).at([id as f32, 20.0, 0.0]).moving([0.0, 0.0, -300.0])
    };
    let mut heedless = Pursuit::default();
    heedless.view_distance = 0.0;
    let mut image = image([wall, shot(4, Model::Pursuit(heedless))]);
    image.things[1] = shot(2, Model::Actor(Gait::default()));
    let mut outcomes = everywhere(&play(image.clone(), 0.0, &[[Action::REST]]).traced(1).unwrap()).concat();
    image.things.push(shot(5, Model::Rigid(Material::default())));
    outcomes
        .extend(IMAGINATIONS[1].physics(&[play(image, 0.0, &[[Action::REST]]).traced(1).unwrap()]).unwrap().concat());
    for trajectory in outcomes.iter().map(trajectory) {
        for id in trajectory.ids().iter().filter(|id| ![1, 3].contains(*id)) {
            let furthest = trajectory.of(*id).map(|at| at[2]).fold(0.0, f32::min);
            assert!((-20.0..-19.5).contains(&furthest), "{id} got to {furthest}");
        }
    }
}

fn stack_ahead() -> MentalImage {
    let block = |id| Thing::new(id, Shape::Box { half_extents: [0.4; 3] }, Model::Rigid(Material::default()));
    image((3..8).map(|id| block(id).at([0.03 * id as f32, 0.4 + 0.8 * (id - 3) as f32, -3.0]).sought()))
}

#[test]
fn a_fork_taken_in_a_collision_goes_on_bit_for_bit() {
    let mut world = Rehearsal::new(stack_ahead(), 1.0 / 30.0).unwrap();
    assert!(world.act(&[RUN()], 10));
    assert!(world.thing(3).unwrap().velocity[2] < -1.0, "the actor is pushing the lowest block");
    let mut fork = world.clone();
    for _ in 0..120 {
        assert!(world.step(RUN()) && fork.step(RUN()) && world.things().eq(fork.things()));
    }
    assert!(world.thing(7).unwrap().position[1] < 1.5, "the stack has fallen");
}

#[test]
fn playouts_that_fork_from_a_shared_start_end_as_they_do_alone() {
    let sequences =
        [Turn::Left, Turn::Straight, Turn::Right].map(|turn| [RUN(), Action::new(true, turn, false), RUN()]);
    let run = |sequences: &[[Action; 3]]| {
        IMAGINATIONS[1].physics(&[play(stack_ahead(), 0.0, sequences).traced(5).unwrap()]).unwrap().concat()
    };
    let together = run(&sequences);
    assert_ne!(together[0].position, together[2].position, "they part after the shared start");
    assert_eq!(together, sequences.chunks(1).flat_map(run).collect::<Vec<_>>());
}

#[test]
fn a_playout_that_leaves_the_range_of_numbers_is_invalid_and_never_wins() {
    let escaping = Thing::new(3, BALL, Model::Drift).at([1e9, 0.0, 0.0]);
    let near = Thing::new(4, BALL, Model::Drift).at([0.0, 0.5, -8.0]).sought();
    let playouts =
        Playouts::new(image([escaping, near]), Goal::reach(1.0), Timing::new(0.25, 4), &[[RUN()], [Action::REST]]);
    let mut velocities = [[0.0; 3]; 8];
    velocities[2][0] = 400.0;
    for outcomes in everywhere(&playouts.unwrap().with_velocities(&velocities).unwrap()) {
        assert_eq!([outcomes[0].verdict, outcomes[1].verdict], [Verdict::Invalid, Verdict::Unmet]);
        assert_eq!([Outcome::best(&outcomes), Outcome::best(&outcomes[..1])], [Some(1), None]);
    }
}
