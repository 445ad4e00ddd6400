//! Crowds that turn a corner: RiMEA's tests 6 and 15.

use super::finding::{Finding, mean, min};
use super::runner::{Runner, Track, times_when};
use super::trial::{RADIUS, Rectangle, Trial, union};
use glam::Vec2;
use mindseye::Error;

/// A body may be this far in a wall by rounding.
const ROUNDING: f64 = 0.005;

/// A corridor that comes up the y axis, and turns right round the origin.
struct Corner {
    width: f32,
    before: f32,
    after: f32,
}

impl Corner {
    fn wkt(&self) -> String {
        let first_leg = Rectangle::new([-self.width, 0.0], [-self.before, self.width]);
        union(&[first_leg, Rectangle::new([-self.width, self.after], [0.0, self.width])])
    }

    /// From a point to the nearest wall. It is not above 0 for a point beyond the walls.
    fn clearance(&self, point: Vec2) -> f32 {
        let inner = point.distance(Vec2::new(point.x.max(0.0), point.y.min(0.0)));
        let outer = (point.x + self.width).min(self.width - point.y);
        let ends = (point.y + self.before).min(self.after - point.x);
        inner.min(outer).min(ends)
    }
}

pub fn keeps_out_of_walls(runner: &mut Runner<'_>) -> Result<Vec<Finding>, Error> {
    let corner = Corner { width: 2.0, before: 10.0, after: 12.0 };
    let trial = Trial::new("rimea-6", corner.wkt())
        .crowd("person", 20, Rectangle::new([-2.0, 0.0], [-10.0, -4.0]))
        .one("exit", [11.0, 1.0]);
    let least_clearance = |tracks: &[Track]| {
        let places = tracks.iter().flat_map(|track| &track.places);
        places.map(|place| f64::from(corner.clearance(*place))).fold(f64::INFINITY, f64::min)
    };
    let clearance = min(&runner.measure(trial, least_clearance)?);
    let finding = Finding::new("20 people turn a corner", "No centre is nearer to a wall than its radius of 0.2 m")
        .found(format!("{clearance:.3} m at the nearest"), clearance > f64::from(RADIUS) - ROUNDING)
        .figure("clearance_metres", clearance);
    Ok(vec![finding])
}

/// The way round the corner is 44 m along the inner wall, and 75.4 m along the outer arc.
pub fn corner_slows(runner: &mut Runner<'_>) -> Result<Vec<Finding>, Error> {
    const PEOPLE: usize = 500;
    const WIDTH: f32 = 20.0;
    const START_DEPTH: f32 = 10.0;
    /// Times are taken at this x. The exit is far beyond it and as wide as the corridor, so that nobody bunches for it.
    const FINISH: f32 = 20.0;
    const END: f32 = 60.0;
    let goals = r#"needs.escape.goals = [{ do = "find", what = "exit" }, { do = "go_to", within = 20, patience = 1000 }, { do = "leave" }]"#;
    let trial = |name: &str, wkt: String, start: Rectangle| {
        Trial::new(format!("rimea-15-{name}"), wkt)
            .at_ten_ticks_a_second()
            .kind("marcher", "person", goals)
            .crowd("marcher", PEOPLE, start)
            .one("exit", [END - 1.0, WIDTH / 2.0])
    };
    let straight = |name: &str, length: f32| {
        let back = FINISH - length;
        let plan = union(&[Rectangle::new([back, END], [0.0, WIDTH])]);
        trial(name, plan, Rectangle::new([back, back + START_DEPTH], [0.0, WIDTH]))
    };
    let corner = Corner { width: WIDTH, before: 24.0, after: END };
    let start = Rectangle::new([-WIDTH, 0.0], [-corner.before, START_DEPTH - corner.before]);
    let trials = [straight("short", 44.0), trial("corner", corner.wkt(), start), straight("long", 75.4)];
    let times = runner.measure_each(&trials, |tracks| times_when(tracks, |place| place.x >= FINISH)[PEOPLE - 1])?;
    let [short, round, long] = std::array::from_fn(|index| mean(&times[index]));
    let finding = Finding::new("500 people turn a corner", "It takes longer than 44 m straight, and less than 75.4 m")
        .found(format!("{round:.1} s, against {short:.1} and {long:.1} s"), short < round && round < long)
        .figure("short_seconds", short)
        .figure("corner_seconds", round)
        .figure("long_seconds", long);
    Ok(vec![finding])
}
