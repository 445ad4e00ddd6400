//! Outlines and shortest ways, against closed forms and plain searches.

use geo::{Polygon, Rect};
use glam::Vec2;
use mindseye_motion::{FloorPlan, Outline, PlanTransform, Region};
use mindseye_types::{Purpose, Stream};

const RADIUS: f32 = 0.2;

fn stream(seed: u64) -> Stream {
    Stream::new(seed, 0, 0, Purpose::Spawn)
}

fn point(random: &mut Stream, min: f32, max: f32) -> Vec2 {
    Vec2::new(random.between(min, max), random.between(min, max))
}

/// Rings are in the world's X and Z.
fn plan(edge: &[Vec2], holes: &[Vec<Vec2>]) -> FloorPlan {
    let ring = |corners: &[Vec2]| corners.iter().map(|at| (f64::from(at.x), f64::from(-at.y))).collect();
    let polygon = Polygon::new(ring(edge), holes.iter().map(|hole| ring(hole)).collect());
    FloorPlan::new(Region::new(&polygon.into(), PlanTransform::default()), 3.0)
}

fn rectangle(min: Vec2, max: Vec2) -> Vec<Vec2> {
    let polygon = Rect::new(min.to_array(), max.to_array()).to_polygon();
    polygon.exterior().coords().skip(1).map(|at| Vec2::new(at.x, at.y)).collect()
}

fn distance(outline: &Outline, point: Vec2) -> f32 {
    let offset = point - outline.centre;
    let local = Vec2::new(offset.dot(outline.axis), offset.dot(outline.axis.perp()));
    local.distance(local.clamp(-outline.half, outline.half)) - outline.rounding
}

#[test]
fn a_disc_is_cast_as_far_as_small_steps_take_it() {
    let random = &mut stream(1);
    let mut hits = 0;
    for _ in 0..2000 {
        let axis = Vec2::from_angle(random.angle());
        let outline = Outline { centre: Vec2::ONE, axis, half: point(random, 0.0, 2.0), rounding: random.unit() };
        let from = point(random, -5.0, 7.0);
        let direction = Vec2::from_angle(random.angle());
        let gap = |along: f32| distance(&outline, from + direction * along) - RADIUS;
        if gap(0.0) <= 0.0 {
            continue;
        }
        assert!((Outline::disc(from, RADIUS).gap_to(&outline).distance - gap(0.0)).abs() < 1e-5);
        let cast = outline.cast(from, direction, RADIUS);
        let mut before = (0..1500).map(|step| step as f32 * 0.01).take_while(|along| *along < cast);
        assert!(before.all(|along| gap(along) > -1e-4), "{outline:?} from {from} along {direction}");
        if cast.is_finite() {
            assert!(gap(cast).abs() < 1e-4, "{outline:?} from {from} along {direction}");
            hits += 1;
        }
    }
    assert!(hits > 200, "{hits}");
}

#[test]
fn the_way_round_a_pillar_is_two_tangents_two_arcs_and_a_side() {
    let floor = plan(&rectangle(Vec2::splat(-9.0), Vec2::splat(9.0)), &[rectangle(Vec2::NEG_ONE, Vec2::ONE)]);
    let to_corner = Vec2::new(3.0, 1.0);
    let tangent = (to_corner.length_squared() - RADIUS * RADIUS).sqrt();
    let arc = RADIUS * (to_corner.to_angle() + (RADIUS / to_corner.length()).asin());
    let exact = 2.0 * (tangent + arc) + 2.0;
    let way = floor.routes(RADIUS).way(Vec2::new(-4.0, 0.0), Vec2::new(4.0, 0.0)).unwrap();
    assert!((exact..exact + 0.01).contains(&way.length), "{} and {exact}", way.length);
}

#[test]
fn a_door_is_a_way_at_any_angle_if_the_body_fits() {
    let random = &mut stream(2);
    for _ in 0..20 {
        let turn = Vec2::from_angle(random.angle());
        for (width, fits) in [(2.0 * RADIUS + 0.01, true), (2.0 * RADIUS - 0.01, false)] {
            let half = [(-5.0, 4.0), (-0.2, 4.0), (-0.2, width / 2.0), (0.2, width / 2.0), (0.2, 4.0), (5.0, 4.0)];
            let half = half.map(|corner| turn.rotate(corner.into()));
            let floor = plan(&[half, half.map(|corner| -corner)].concat(), &[]);
            let start = turn.rotate(Vec2::new(-3.0, 2.0));
            assert_eq!(floor.routes(RADIUS).way(start, -start).is_some(), fits, "{width} m at {turn}");
        }
    }
}

/// Dijkstra's search over points on circles round the pillars' corners, with each line tried in small steps.
fn plain_length(pillars: &[Outline], from: Vec2, to: Vec2) -> f32 {
    let is_free = |point: Vec2| pillars.iter().all(|pillar| distance(pillar, point) > RADIUS - 1e-3);
    let mut points = vec![from, to];
    for pillar in pillars {
        for step in 0..16 {
            let outwards = Vec2::from_angle((step as f32 + 0.5) * std::f32::consts::TAU / 16.0);
            points.push(pillar.centre + pillar.axis.rotate(pillar.half * outwards.signum() + outwards * 1.02 * RADIUS));
        }
    }
    let mut open: Vec<(Vec2, f32)> = points.into_iter().map(|point| (point, f32::INFINITY)).collect();
    open[0].1 = 0.0;
    loop {
        open.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (here, length) = open.pop().unwrap();
        if here == to {
            return length;
        }
        for (there, best) in &mut open {
            let through = length + here.distance(*there);
            if through < *best && (0..200).all(|step| is_free(here.lerp(*there, step as f32 / 200.0))) {
                *best = through;
            }
        }
    }
}

#[test]
fn ways_among_turned_pillars_are_as_long_as_a_plain_search_finds() {
    let mut bent = 0;
    for seed in 0..8 {
        let random = &mut stream(seed);
        let pillar = |cell: u8| Outline {
            centre: Vec2::new(f32::from(cell % 3), f32::from(cell / 3)) * 3.5 + point(random, -0.2, 0.2),
            axis: Vec2::from_angle(random.angle()),
            half: point(random, 0.2, 0.9),
            rounding: 0.0,
        };
        let pillars: Vec<Outline> = (0..9).map(pillar).collect();
        let corners = |pillar: &Outline| {
            rectangle(-pillar.half, pillar.half).iter().map(|at| pillar.centre + pillar.axis.rotate(*at)).collect()
        };
        let holes: Vec<Vec<Vec2>> = pillars.iter().map(corners).collect();
        let routes = plan(&rectangle(Vec2::splat(-4.0), Vec2::splat(11.0)), &holes).routes(RADIUS);
        for _ in 0..4 {
            let from = Vec2::new(-2.5, random.between(-1.0, 8.0));
            let to = Vec2::new(9.5, random.between(-1.0, 8.0));
            let plain = plain_length(&pillars, from, to);
            for way in [routes.way(from, to), routes.way(to, from)] {
                assert!((way.unwrap().length - plain).abs() < 0.02, "seed {seed}: {way:?} and {plain}");
            }
            bent += usize::from(plain > from.distance(to) + 0.05);
        }
    }
    assert!(bent >= 16, "{bent}");
}
