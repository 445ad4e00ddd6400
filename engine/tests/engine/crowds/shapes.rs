//! Movers collide as their own shapes, and with rigid bodies.

use super::tracks::{RADIUS, Scene, Track, distance_to_rectangle, last_exit, rectangle};
use glam::Vec2;

/// Half the width and half the length of a cart.
const HALF: Vec2 = Vec2::new(0.8, 2.0);
const CARTS: &str = "
    [kinds.cart]\nis = 'person'\nshape = 'box'\nhalf_extents = [0.8, 0.75, 2]
    [kinds.parked_cart]\nis = 'stander'\nshape = 'box'\nhalf_extents = [0.8, 0.75, 2]";
/// Bodies may overlap by this much.
const TOLERANCE: f32 = 0.02;

/// From a point to a cart's outline at a tick.
fn distance_to_cart(point: Vec2, cart: &Track, tick: usize) -> f32 {
    let offset = point - cart.places[tick];
    let forward = cart.forwards[tick];
    distance_to_rectangle(Vec2::new(forward.perp_dot(offset), forward.dot(offset)), (-HALF).into(), HALF.into())
}

/// Points along a cart's outline, drawn in by the tolerance.
fn outline(cart: &Track, tick: usize) -> impl Iterator<Item = Vec2> {
    let forward = cart.forwards[tick];
    let shares = (-20..=20).map(|step| step as f32 / 20.0);
    let on_a_square = shares.flat_map(|share| [[share, -1.0], [share, 1.0], [-1.0, share], [1.0, share]]);
    let on_the_cart = on_a_square.map(|point| Vec2::from(point) * (HALF - TOLERANCE));
    on_the_cart.map(move |point| cart.places[tick] + forward.perp() * point.x + forward * point.y)
}

#[test]
fn a_cart_passes_a_gap_that_is_wider_than_it_but_shorter() {
    let plan = "POLYGON ((0 0, 12 0, 12 5, 12.5 5, 12.5 0, 24 0, 24 12, 12.5 12, 12.5 7, 12 7, 12 12, 0 12, 0 0))";
    // It starts in line with the gap of 2 m, beside that line, and across it.
    for (y, heading) in [(6, -90), (3, -90), (9, 0)] {
        let spawns = format!(
            "{{ kind = 'cart', at = [3, {y}], heading_degrees = {heading} }}, {{ kind = 'exit', at = [20, 6] }}"
        );
        let tracks = Scene { kinds: CARTS, ..Scene::new(plan, &spawns) }.run(1);
        let cart = &tracks[0];
        // The straight way takes 12 s.
        assert!(cart.exit_time < 24.0, "from y = {y}: {} s, and it got to {:?}", cart.exit_time, cart.places.last());
        for point in (0..cart.places.len()).flat_map(|tick| outline(cart, tick)) {
            let is_in_wall = (12.0..12.5).contains(&point.x) && !(5.0..7.0).contains(&point.y);
            assert!(!is_in_wall && (0.0..12.0).contains(&point.y), "from y = {y}: a part of it is at {point}");
        }
    }
}

#[test]
fn people_pass_beside_a_cart_that_stands_or_comes_towards_them() {
    for kind in ["parked_cart", "cart"] {
        let spawns = format!(
            "{{ kind = '{kind}', at = [10, 1.7], heading_degrees = -90 }}, {{ kind = 'exit', at = [27, 1.7] }},
            {{ kind = 'back_exit', at = [1, 1.7] }}, {{ kind = 'oncomer', count = 6, region = [[18, 0], [23, 3.4]] }}"
        );
        // The corridor leaves 0.9 m on either side.
        let tracks = Scene { kinds: CARTS, ..Scene::new(&rectangle(30.0, 3.4), &spawns) }.run(1);
        // The longest walk is 16 s.
        assert!(last_exit(&tracks) < 30.0, "{kind}: {} s", last_exit(&tracks));
        let cart = &tracks[0];
        for person in &tracks[3..] {
            let together = person.places.iter().take(cart.places.len()).enumerate();
            let gap =
                together.map(|(tick, place)| distance_to_cart(*place, cart, tick) - RADIUS).fold(f32::MAX, f32::min);
            assert!((-TOLERANCE..1.4).contains(&gap), "{kind}: one came within {gap} m");
        }
    }
}

#[test]
fn a_walker_does_not_walk_through_a_rigid_body() {
    let kinds = "[kinds.barrel]\nshape = 'cylinder'\nradius = 0.5\nhalf_height = 0.5\nrigid.density = 500";
    let spawns = "{ kind = 'person', at = [1, 3] }, { kind = 'barrel', at = [6, 3] }, { kind = 'exit', at = [11, 3] }";
    let tracks = Scene { kinds, ticks_per_second: 30, ..Scene::new(&rectangle(12.0, 6.0), spawns) }.run(1);
    let gap = tracks[0].nearest_to(&tracks[1]) - RADIUS - 0.5;
    assert!(tracks[0].exit_time < 9.0 && gap > -TOLERANCE, "{} s, with a gap of {gap} m", tracks[0].exit_time);
}

#[test]
fn a_ball_does_not_roll_through_one_who_stands_or_walks() {
    let kinds = "[kinds.ball]\nshape = 'sphere'\nradius = 0.4\nrigid = {}";
    // The corridor is too narrow for the two to miss each other.
    for kind in ["stander", "oncomer"] {
        let spawns = format!(
            "{{ kind = 'ball', at = [4, 0.45], velocity = [3, 0, 0] }}, {{ kind = '{kind}', at = [8, 0.45] }},
            {{ kind = 'back_exit', at = [1, 0.45] }}"
        );
        let tracks =
            Scene { kinds, ticks_per_second: 60, seconds: 4.0, ..Scene::new(&rectangle(12.0, 0.9), &spawns) }.run(1);
        let leads = tracks[0].places.iter().zip(&tracks[1].places).map(|(ball, person)| person.x - ball.x);
        let lead = leads.fold(f32::INFINITY, f32::min);
        // They touch at 0.6 m, or at 0.52 m with each against a wall. The ball covers 5 cm in a tick.
        assert!((0.47..0.7).contains(&lead), "a {kind} was {lead} m ahead of the ball");
    }
}
