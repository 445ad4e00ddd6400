//! Bodies are what they seem: shapes, touches, friction, bounce, seams and meshes.

use crate::*;
use glam::Quat;
use mindseye_types::{Purpose, Stream};
use mindseye_world::Mesh;

const HAZARD: Groups = Groups::numbered(0).unwrap();

fn block(id: u32, half_extents: [f32; 3], position: [f32; 3]) -> Thing {
    Thing::new(id, Shape::Box { half_extents }, Model::Fixed).at(position)
}

/// An actor of this shape, which rests at this height and goes at 1 m/s.
fn with_actor(shape: Shape, height: f32, more: impl IntoIterator<Item = Thing>) -> MentalImage {
    let mut image = image(more);
    image.things[1] = Thing::new(2, shape, Model::Actor(Gait::new(Drive::Walker, 1.0))).at([0.0, height, 0.0]);
    image
}

fn door(width: f32) -> [Thing; 2] {
    [(3, -1.0), (4, 1.0)].map(|(id, side)| block(id, [2.0, 1.0, 0.1], [side * (2.0 + width / 2.0), 1.0, -2.0]))
}

#[test]
fn an_actor_passes_only_a_door_that_its_shape_fits_through() {
    // Each is 1.2 m wide. The round ones stop where they touch both jambs, which leave 0.4 m to each side.
    let into_the_gap = (0.6_f32.powi(2) - 0.4_f32.powi(2)).sqrt();
    for (shape, height, before_the_wall) in [
        (Shape::Box { half_extents: [0.6, 0.15, 0.2] }, 0.15, 0.2),
        (Shape::Cylinder { radius: 0.6, half_height: 0.15 }, 0.15, into_the_gap),
        (Shape::Capsule { radius: 0.6, half_height: 0.3 }, 0.9, into_the_gap),
    ] {
        let through = |width| play(with_actor(shape, height, door(width)), 0.0, &[[RUN(); 10]]);
        assert_ends_at(&through(0.8), &[[0.0, height, before_the_wall - 1.9]], 0.04);
        assert_ends_at(&through(1.25), &[[0.0, height, -5.0]], 0.04);
    }
}

#[test]
fn a_flat_bottom_is_stopped_by_a_kerb_and_a_long_box_cannot_turn_in_a_corridor() {
    let cart = Shape::Box { half_extents: [0.3, 0.2, 0.6] };
    let kerb = block(3, [5.0, 0.01, 1.0], [0.0, 0.01, -3.0]);
    assert_ends_at(&play(with_actor(cart, 0.2, [kerb]), 0.0, &[[RUN(); 8]]), &[[0.0, 0.2, -1.4]], 0.04);

    let walls = [(3, -0.5), (4, 0.5)].map(|(id, x)| block(id, [0.05, 1.0, 9.0], [x, 1.0, 0.0]));
    let batch = Batch::new(with_actor(cart, 0.2, walls), Goal::aimless(), Timing::new(1.0 / 30.0, 60)).unwrap();
    for rollouts in roll_out_everywhere(&batch, &[0.0, 1.0], [1, 1, 1, 2]) {
        let actor = rollouts.final_states(0, 0)[1];
        // It is 0.9 m across at 15.6°.
        let degrees = Quat::from_array(actor.rotation).angle_between(Quat::IDENTITY).to_degrees();
        assert!((11.0..18.0).contains(&degrees) && actor.position[0].abs() < 0.16, "{degrees}°, {actor:?}");
    }
}

/// Walls of 2 cm stand round a room of 6 m at any angle, with furniture in it.
#[test]
fn no_actor_leaves_a_closed_room_or_sinks_into_its_floor() {
    for seed in 0..12 {
        let mut random = Stream::new(seed, 0, 0, Purpose::Spawn);
        let [x, y, z] = [(); 3].map(|()| random.between(0.15, 0.6));
        let (shape, height) = [
            (Shape::Box { half_extents: [x, y, z] }, y),
            (Shape::Cylinder { radius: x, half_height: y }, y),
            (Shape::Capsule { radius: x, half_height: y }, x + y),
        ][seed as usize % 3];
        let angle = random.angle();
        let mut things = Vec::new();
        for side in 0..4 {
            let turn = Quat::from_rotation_y(angle + side as f32 * std::f32::consts::FRAC_PI_2);
            things
                .push(block(3 + side, [3.0, 2.0, 0.01], (turn * Vec3::new(0.0, 2.0, 3.0)).into()).turned(turn.into()));
            let place = turn * Vec3::new(random.between(-1.0, 1.0), 1.0, 2.0);
            things.push(
                block(7 + side, [0.2, 1.0, 0.3], place.into()).turned(Quat::from_rotation_y(random.angle()).into()),
            );
        }
        let mut image = with_actor(shape, height, things);
        image.things[1].model = Model::Actor(Gait::new(Drive::Unicycle, 4.0));
        let controls: Vec<f32> = (0..6 * 10 * 2).map(|_| random.between(-0.6, 1.0)).collect();
        let batch = Batch::new(image, Goal::aimless(), Timing::new(1.0 / 30.0, 15)).unwrap();
        for (tier, rollouts) in roll_out_everywhere(&batch, &controls, [1, 6, 10, 2]).iter().enumerate() {
            for playout in 0..6 {
                let end = Quat::from_rotation_y(-angle) * Vec3::from(rollouts.outcome(0, playout).position);
                assert!(
                    end.x.abs().max(end.z.abs()) < 2.9 && (end.y - height).abs() < 0.02,
                    "{seed}, tier {tier}: {end}"
                );
            }
        }
    }
}

fn unless_touching(image: MentalImage, timing: Timing) -> Playouts {
    let goal = Goal::aimless().unless(Condition::touching(HAZARD, Groups::ACTOR));
    Playouts::new(image, goal, timing, &[[RUN(); 2]]).unwrap()
}

#[test]
fn touching_fails_a_playout_and_passing_by_a_hair_does_not() {
    // The ball of 0.5 m meets the end of a wall whose centre is far away, at 8 m/s.
    let wall_from = |x: f32| block(3, [10.0, 1.0, 0.1], [x + 10.0, 1.0, -2.0]).labelled(HAZARD);
    for (x, verdict) in [(-1.0, Verdict::Failed), (0.49, Verdict::Failed), (0.52, Verdict::Unmet)] {
        for outcome in everywhere(&unless_touching(image([wall_from(x)]), Timing::new(1.0 / 30.0, 15))).concat() {
            assert_eq!(outcome.verdict, verdict, "{x}: {outcome:?}");
        }
    }
}

#[test]
fn a_touch_between_two_steps_is_found() {
    // After the first step the actor is at z = −2 and the shot 5 m to its left; after the second, 5 m to its right.
    let shot = |z: f32| {
        Thing::new(3, Shape::Sphere { radius: 0.05 }, Model::Drift).at([-15.0, 0.5, z]).moving([40.0, 0.0, 0.0])
    };
    for (z, verdict) in [(-3.0, Verdict::Failed), (-3.53, Verdict::Failed), (-3.6, Verdict::Unmet)] {
        for outcome in everywhere(&unless_touching(image([shot(z).labelled(HAZARD)]), Timing::new(0.25, 1))).concat() {
            assert_eq!(outcome.verdict, verdict, "{z}: {outcome:?}");
        }
    }
}

#[test]
fn a_condition_can_measure_between_surfaces() {
    let table = block(3, [4.0, 0.5, 1.0], [3.0, 0.5, -4.0]).sought();
    let person =
        Thing::new(3, Shape::Capsule { radius: 0.25, half_height: 0.6 }, Model::Drift).at([0.0, 0.85, -4.0]).sought();
    let goal = Goal::new(Condition::near(Groups::SOUGHT, Groups::ACTOR, 0.0).between_surfaces());
    for (thing, gap) in [(table, 2.8), (person, 3.55)] {
        let image = with_actor(Shape::Box { half_extents: [0.6, 0.4, 0.2] }, 0.4, [thing]);
        let playouts = Playouts::new(image, goal.clone(), Timing::new(0.1, 1), &[[Action::REST]]).unwrap();
        assert!(everywhere(&playouts).concat().iter().all(|outcome| (outcome.closest - gap).abs() < 0.005));
    }
}

/// The positions of the thing 3 at each of 240 steps in four seconds, with the actor out of the way.
fn path(mut things: Vec<Thing>) -> Vec<Vec3> {
    things.push(Thing::new(2, BALL, Model::Actor(Gait::new(Drive::Flyer, 1.0))).at([0.0, 90.0, 0.0]));
    let mut world = Rehearsal::new(MentalImage::new(things), 1.0 / 60.0).unwrap();
    let step = |_| {
        assert!(world.step(Action::REST));
        Vec3::from(world.thing(3).unwrap().position)
    };
    (0..240).map(step).collect()
}

fn rigid(shape: Shape, friction: f32, bounce: f32) -> Thing {
    let mut material = Material::default();
    material.friction = friction;
    material.bounce = bounce;
    Thing::new(3, shape, Model::Rigid(material))
}

fn ground(friction: Option<f32>, bounce: f32) -> Thing {
    let mut ground = Thing::new(1, Shape::Plane, Model::Fixed);
    ground.finish.friction = friction;
    ground.finish.bounce = bounce;
    ground
}

#[test]
fn two_things_have_the_lesser_friction_and_the_greater_bounce() {
    let puck = |friction| rigid(Shape::Box { half_extents: [0.5, 0.1, 0.5] }, friction, 0.0).at([0.0, 0.1, 0.0]);
    for (own, floors, friction) in [(0.0, None, 0.0), (0.8, None, 0.8), (0.8, Some(0.2), 0.2), (0.2, Some(0.8), 0.2)] {
        let slid = path(vec![ground(floors, 0.0), puck(own).moving([4.0, 0.0, 0.0])])[239].x;
        let expected = (16.0_f32 / (2.0 * friction * 9.81)).min(16.0);
        assert!((slid / expected - 1.0).abs() < 0.03, "{own} on {floors:?}: {slid} m, not {expected}");
    }
    for (own, floors, bounce) in [(1.0, 0.0, 1.0), (0.0, 0.7, 0.7), (0.5, 0.7, 0.7), (0.0, 0.0, 0.0)] {
        let ball = rigid(Shape::Sphere { radius: 0.25 }, 0.5, own).at([0.0, 2.25, 0.0]);
        let rebound = path(vec![ground(None, floors), ball])[42..100].iter().map(|at| at.y - 0.25).fold(0.0, f32::max);
        assert!((rebound - 2.0 * bounce * bounce).abs() < 0.1, "{own} on {floors}: {rebound} m");
    }
}

#[test]
fn a_ball_that_is_hit_hard_stays_on_its_side_of_a_thin_wall() {
    let ball = rigid(Shape::Sphere { radius: 0.05 }, 0.5, 1.0).at([0.0, 0.05, 0.0]);
    let mut hammer =
        rigid(Shape::Box { half_extents: [0.3; 3] }, 0.0, 0.0).at([-3.0, 0.3, 0.0]).moving([30.0, 0.0, 0.0]);
    hammer.id = 4;
    let wall = block(5, [0.005, 9.0, 9.0], [2.0, 0.0, 0.0]);
    let furthest = path(vec![ground(None, 0.0), ball, hammer, wall])[..9].iter().map(|at| at.x).fold(0.0, f32::max);
    assert!((1.8..2.0).contains(&furthest), "{furthest}");
}

#[test]
fn flush_tiles_are_one_floor() {
    for angle in [0.0, 0.5] {
        let turn = Quat::from_rotation_y(angle);
        let tile = |id, half_length, x| {
            block(id, [half_length, 0.1, 2.0], (turn * Vec3::new(x, -0.1, 0.0)).into()).turned(turn.into())
        };
        let tiles = || (0..24).map(|index| tile(10 + index, 0.5, index as f32));
        let cube = Shape::Box { half_extents: [0.25; 3] };
        for (shape, friction) in [(Shape::Sphere { radius: 0.25 }, 0.5), (cube, 0.0), (cube, 0.1)] {
            let body = rigid(shape, friction, 0.0)
                .at([0.0, 0.25, 0.0])
                .turned(turn.into())
                .moving((turn * Vec3::X * 5.0).into());
            let on_tiles = path(tiles().chain([body.clone()]).collect());
            let on_a_slab = path(vec![tile(10, 12.0, 11.5), body]);
            let furthest = on_tiles.iter().zip(&on_a_slab).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
            assert!(
                furthest < 0.05 && on_tiles.iter().all(|at| at.y < 0.255),
                "{shape:?} at {angle}: {furthest} m apart"
            );

            let ahead = turn * Quat::from_rotation_y(-std::f32::consts::FRAC_PI_2);
            let actor = Thing::new(2, shape, Model::Actor(Gait::default())).at([0.0, 0.25, 0.0]).turned(ahead.into());
            let playouts = play(MentalImage::new(tiles().chain([actor]).collect()), 0.0, &[[RUN(); 4]]);
            assert_ends_at(&playouts, &[(turn * Vec3::new(16.0, 0.25, 0.0)).into()], 0.02);
        }
    }
}

#[test]
fn the_edges_of_a_flat_mesh_hold_nothing_up() {
    let floor = SolidMesh::new(&Mesh::height_field(&[[0.0; 41]; 41], [40.0; 2]).unwrap(), [1.0; 3]).unwrap();
    for shape in
        [BALL, Shape::Box { half_extents: [0.25, 0.5, 0.25] }, Shape::Cylinder { radius: 0.2, half_height: 0.5 }]
    {
        let actor = Thing::new(2, shape, Model::Actor(Gait::default())).at([0.3, 0.5, 0.0]);
        let mut world = Rehearsal::new(MentalImage::new(vec![Thing::mesh(1, &floor), actor]), 1.0 / 30.0).unwrap();
        assert!(world.act(&[RUN()], 60));
        assert!(
            Vec3::from(world.actor().position).distance(Vec3::new(0.3, 0.5, -16.0)) < 0.05,
            "{shape:?}: {:?}",
            world.actor()
        );
    }
}

#[test]
fn a_height_field_carries_stops_and_hides_in_the_physics_tier() {
    // Level up to z = −2, then a rise of 1 in 4 to z = −6, and then a wall of 10 m.
    let heights = [11.0, 1.0, 0.5, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0].map(|height| [height; 3]);
    let hill = SolidMesh::new(&Mesh::height_field(&heights, [8.0, 16.0]).unwrap(), [1.0; 3]).unwrap();
    let mut image = with_actor(BALL, 0.5, []);
    image.things[0] = Thing::mesh(1, &hill);
    let mut world = Rehearsal::new(image.clone(), 1.0 / 30.0).unwrap();
    assert!(world.act(&[RUN()], 45));
    assert!(Vec3::from(world.actor().position).distance(Vec3::new(0.0, 0.5, -1.5)) < 0.02, "{:?}", world.actor());
    assert!(world.act(&[RUN()], 90));
    let [_, y, z] = world.actor().position;
    assert!(z < -3.5 && (y - (-z - 2.0) / 4.0 - 0.5 * 1.0625_f32.sqrt()).abs() < 0.03, "{y} at {z}");
    assert!(world.is_clear([0.0, 2.0, 0.0], [0.0, 2.0, -5.0]) && !world.is_clear([0.0, 2.0, 0.0], [0.0, 2.0, -9.0]));

    image.things[0].groups = HAZARD;
    image.things[1] = Thing::new(2, BALL, Model::Actor(Gait::new(Drive::Flyer, 2.0))).at([0.0, 1.0, 0.0]);
    let playouts = [unless_touching(image, Timing::new(0.05, 40))];
    assert!(IMAGINATIONS[1].sketch(&playouts).unwrap_err().to_string().contains("whose mesh a sketch cannot express"));
    let outcome = &IMAGINATIONS[1].play(&playouts).unwrap()[0][0];
    assert!(outcome.verdict == Verdict::Failed && (outcome.position[2] + 3.94).abs() < 0.1, "{outcome:?}");
}
