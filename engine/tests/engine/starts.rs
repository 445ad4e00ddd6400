//! Random starts fill their regions.

use crate::device;
use crate::floors::{turn, turned};
use crate::walking::building;
use glam::DVec2;
use mindseye::{Backend, Scenario, Simulation};

const RADIUS: f64 = 0.2;
/// Corners are rounded to millimetres.
const ROUNDING: f64 = 0.001;

fn rectangle([left, bottom]: [f64; 2], [right, top]: [f64; 2]) -> [[f64; 2]; 4] {
    [[left, bottom], [right, bottom], [right, top], [left, top]]
}

/// The agents' places, turned back by `degrees`. No two overlap.
fn starts(toml: &str, degrees: f64) -> Result<Vec<DVec2>, String> {
    let scenario = Scenario::parse(toml, "s.toml", &[]).unwrap();
    let simulation = Simulation::new(scenario, &device(Backend::Cpu, 1), 1).map_err(|error| error.to_string())?;
    let on_plan = |[x, _, z]: [f32; 3]| turn([x.into(), (-z).into()], -degrees);
    let places: Vec<DVec2> = simulation.agents().map(|agent| on_plan(agent.position())).collect();
    for (index, place) in places.iter().enumerate() {
        assert!(places[..index].iter().all(|other| other.distance(*place) > 2.0 * RADIUS - 1e-4), "at {place}");
    }
    Ok(places)
}

fn fill(rooms: &[&[[f64; 2]]], degrees: f64, count: usize) -> Result<Vec<DVec2>, String> {
    let spawn = format!("{{ kind = 'person', count = {count}, region = 'plan' }}");
    starts(&building(&format!("wkt = '{}'", turned(rooms, degrees)), &spawn), degrees)
}

/// How many bodies lie wholly within a rectangle.
fn count_within(places: &[DVec2], [min, _, max, _]: [[f64; 2]; 4]) -> usize {
    let margin = RADIUS - ROUNDING;
    let is_within =
        |place: &&DVec2| place.cmpge(DVec2::from(min) + margin).all() && place.cmple(DVec2::from(max) - margin).all();
    places.iter().filter(is_within).count()
}

#[test]
fn four_to_the_square_metre_fit_corridors_of_any_width_and_angle() {
    for width in [0.45, 0.5, 0.6, 0.65, 0.7, 0.8, 1.0, 1.5, 3.0, 10.0] {
        for degrees in [0.0, 30.0, 133.0] {
            let corridor = rectangle([0.0, 0.0], [20.0, width]);
            let count = (80.0 * width) as usize;
            let places = fill(&[&corridor], degrees, count).unwrap_or_else(|error| panic!("{width} m: {error}"));
            assert_eq!(count_within(&places, corridor), count, "{width} m at {degrees}°");
            for quarter in 0..4 {
                let share = places.iter().filter(|place| (place.x / 5.0) as usize == quarter).count() as f64;
                assert!((share - count as f64 / 4.0).abs() < 2.0 + 0.025 * count as f64, "{share} of {count}");
            }
        }
    }
}

#[test]
fn a_thin_crowd_is_even_right_up_to_slanted_walls() {
    let places = fill(&[&rectangle([0.0, 0.0], [900.0, 2.4])], 30.0, 1000).unwrap();
    for lane in 0..5 {
        // Binomial, with a mean of 200 and a standard deviation of 13.
        let count = places.iter().filter(|place| ((place.y - RADIUS) / 0.4) as usize == lane).count();
        assert!((160..240).contains(&count), "{count} in lane {lane}");
    }
}

#[test]
fn small_rooms_far_apart_are_all_filled() {
    let rooms: Vec<_> =
        (0..20).map(|n| 20.0 * f64::from(n)).map(|at| rectangle([at, at], [at + 1.0, at + 1.0])).collect();
    let places = fill(&rooms.iter().map(|room| &room[..]).collect::<Vec<_>>(), 10.0, 80).unwrap();
    let counts: Vec<usize> = rooms.iter().map(|room| count_within(&places, *room)).collect();
    assert!(counts.iter().sum::<usize>() == 80 && counts.iter().all(|count| (3..=5).contains(count)), "{counts:?}");
}

#[test]
fn groups_make_room_for_each_other_within_their_regions() {
    let ell = turned(&[&[[0.0, 0.0], [10.0, 0.0], [10.0, 1.0], [1.0, 1.0], [1.0, 10.0], [0.0, 10.0]]], 20.0);
    let hall = turned(&[&rectangle([0.0, 0.0], [10.0, 10.0])], 20.0);
    let spawns =
        format!("{{ kind = 'east', count = 70, region = '{ell}' }}, {{ kind = 'west', count = 330, region = 'plan' }}");
    let places = starts(&building(&format!("wkt = '{hall}'"), &spawns), 20.0).unwrap();
    assert!(places[..70].iter().all(|place| place.min_element() < 1.0 + ROUNDING));
    assert_eq!(count_within(&places, rectangle([0.0, 0.0], [10.0, 10.0])), 400);
}

#[test]
fn a_long_box_fits_a_slanted_lane() {
    let lane = turned(&[&rectangle([0.0, 0.0], [30.0, 2.0])], 40.0);
    let cars = |count: usize| {
        let spawn = format!("{{ kind = 'car', count = {count}, region = 'plan', heading_degrees = -50 }}");
        let car = "\n[kinds.car]\nshape = 'box'\nhalf_extents = [0.8, 0.7, 2]\nwalker = {}";
        starts(&(building(&format!("wkt = '{lane}'"), &spawn) + car), 40.0)
    };
    let mut places = cars(6).unwrap();
    places.sort_by(|a, b| a.x.total_cmp(&b.x));
    assert!(places.windows(2).all(|pair| pair[1].x - pair[0].x > 4.0 - ROUNDING), "{places:?}");
    assert!(places.iter().all(|place| (place.y - 1.0).abs() < 0.2 + ROUNDING), "{places:?}");
    assert!(cars(8).is_err());
}

#[test]
fn where_there_is_no_room_it_says_so() {
    // The densest packing of these discs has 7.2 to the square metre.
    for (width, count) in [(0.39, 1), (3.0, 70), (3.0, 100_000)] {
        let error = fill(&[&rectangle([0.0, 0.0], [3.0, width])], 30.0, count).unwrap_err();
        assert!(error.contains(&format!("`spawn[0].region` has no room for {count} of `person`")), "{error}");
    }
}
