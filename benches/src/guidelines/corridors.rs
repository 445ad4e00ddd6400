//! Speed against density in a corridor, beside Jülich's `uo` experiments.

use super::finding::{Finding, Speed, mean};
use super::plot::{Plot, Reference};
use super::runner::{Runner, Track, times_when};
use super::trial::{Rectangle, Trial, union};
use mindseye::Error;
use std::ops::Range;

const WIDTH: f32 = 1.8;
/// People per square metre, and their metres a second.
const EXPERIMENTS: [(f64, f64); 6] = [(0.5, 1.35), (1.1, 1.17), (1.6, 0.97), (2.1, 0.62), (2.5, 0.44), (3.0, 0.33)];
/// In metres a second.
const TOLERANCE: f64 = 0.15;

/// The experiments' speed, linear between their densities and level beyond them.
fn speed_of_people(density: f64) -> f64 {
    let mut speed = EXPERIMENTS[0].1;
    for [(from, faster), (to, slower)] in EXPERIMENTS.array_windows() {
        speed += (slower - faster) * ((density - from) / (to - from)).clamp(0.0, 1.0);
    }
    speed
}

/// Means over a stretch and a time.
struct Traffic {
    density: f64,
    /// Along the corridor, so that swaying does not count.
    speed: f64,
}

impl Traffic {
    /// Edie's definitions: the time spent there over area and duration, and the way made there over the time spent.
    fn measure(tracks: &[Track], stretch: Rectangle, period: Range<f64>) -> Self {
        let mut spent = 0.0;
        let mut way = 0.0;
        for track in tracks {
            for (tick, [from, to]) in track.places.array_windows().enumerate() {
                if stretch.contains(*from) && period.contains(&(tick as f64 * track.seconds_per_tick)) {
                    spent += track.seconds_per_tick;
                    way += f64::from(to.x - from.x);
                }
            }
        }
        Self { density: spent / (f64::from(stretch.area()) * (period.end - period.start)), speed: way / spent }
    }
}

/// The means over each trial's seeds, by rising density.
fn speeds(trials: &[Vec<Traffic>]) -> Vec<Speed> {
    let speed = |runs: &Vec<Traffic>| {
        let density = mean(&runs.iter().map(|run| run.density).collect::<Vec<_>>());
        let walkers = mean(&runs.iter().map(|run| run.speed).collect::<Vec<_>>());
        Speed { density, walkers, people: speed_of_people(density) }
    };
    let mut speeds: Vec<Speed> = trials.iter().map(speed).collect();
    speeds.sort_by(|a, b| a.density.total_cmp(&b.density));
    speeds
}

/// `holds` is what else the test asks for.
fn compare(finding: Finding, title: &'static str, speeds: Vec<Speed>, holds: bool) -> Finding {
    let error = |speed: &Speed| (speed.walkers - speed.people).abs();
    let worst = speeds.iter().max_by(|a, b| error(a).total_cmp(&error(b))).expect("there are trials");
    let found = format!(
        "From {:.1} to {:.1} per m², at most {:.2} m/s off (at {:.1})",
        speeds[0].density,
        speeds[speeds.len() - 1].density,
        error(worst),
        worst.density
    );
    let plot = Plot {
        title,
        x_label: "people per m²",
        y_label: "m/s",
        walkers: speeds.iter().map(|speed| (speed.density, speed.walkers)).collect(),
        reference: Reference {
            label: "people, ± 0.15 m/s",
            line: EXPERIMENTS.into(),
            tolerances: vec![TOLERANCE; EXPERIMENTS.len()],
        },
    };
    let finding = finding.found(found, holds && error(worst) <= TOLERANCE).figure("worst_error", error(worst));
    Finding { speeds, ..finding.plot(plot) }
}

/// A long corridor is filled to each of the experiments' densities. Its middle is measured once people have settled,
/// and before the crowd thins out there from either end.
pub fn evenly_filled(runner: &mut Runner<'_>) -> Result<Vec<Finding>, Error> {
    const PERIOD: Range<f64> = 5.0..15.0;
    let filled = Rectangle::along_x([0.0, 100.0], WIDTH);
    let stretch = Rectangle::along_x([22.0, 62.0], WIDTH);
    let trial = |(density, _): (f64, f64)| {
        Trial::new(format!("rimea-4-{density}-per-m2"), union(&[Rectangle::along_x([0.0, 200.0], WIDTH)]))
            .lasting(PERIOD.end as f32)
            .crowd("person", (density * f64::from(filled.area())).round() as usize, filled)
            .one("exit", [199.0, 0.0])
    };
    let traffic = runner.measure_each(&EXPERIMENTS.map(trial), |tracks| Traffic::measure(tracks, stretch, PERIOD))?;
    let speeds = speeds(&traffic);
    let falls = speeds.is_sorted_by(|sparser, denser| sparser.walkers > denser.walkers);
    let passes_when = format!("Speed falls with density, within {TOLERANCE} m/s of people's");
    let finding = Finding::new("A corridor is filled evenly", passes_when);
    Ok(vec![compare(finding, "A corridor of 1.8 m, filled evenly", speeds, falls)])
}

/// A narrow entrance thins the stream, and a narrow exit dams it.
struct Setup {
    entrance: f32,
    exit: f32,
    people: usize,
}

const SETUPS: [Setup; 8] = [
    Setup { entrance: 0.5, exit: WIDTH, people: 60 },
    Setup { entrance: 0.7, exit: WIDTH, people: 100 },
    Setup { entrance: 1.0, exit: WIDTH, people: 120 },
    Setup { entrance: 1.45, exit: WIDTH, people: 170 },
    Setup { entrance: WIDTH, exit: WIDTH, people: 200 },
    Setup { entrance: WIDTH, exit: 1.2, people: 170 },
    Setup { entrance: WIDTH, exit: 0.95, people: 160 },
    Setup { entrance: WIDTH, exit: 0.7, people: 150 },
];

/// People stream from a waiting room through a corridor of 12 m. As in the experiments, a stretch of 2 m is measured in
/// the middle half of each run.
pub fn as_in_the_experiments(runner: &mut Runner<'_>) -> Result<Vec<Finding>, Error> {
    let room = Rectangle::along_x([-10.25, -0.25], 8.0);
    let stretch = Rectangle::along_x([7.0, 9.0], WIDTH);
    let trial = |Setup { entrance, exit, people }: Setup| {
        let parts = [
            room,
            Rectangle::along_x([-0.25, 0.0], entrance),
            Rectangle::along_x([0.0, 12.0], WIDTH),
            Rectangle::along_x([12.0, 12.25], exit),
            Rectangle::along_x([12.25, 20.0], 6.0),
        ];
        Trial::new(format!("corridor-in-{entrance}m-out-{exit}m"), union(&parts))
            .crowd("person", people, room)
            .one("exit", [19.0, 0.0])
    };
    let middle_half = |tracks: &[Track]| {
        let first = times_when(tracks, |place| place.x >= stretch.min.x)[0];
        let last = times_when(tracks, |place| place.x >= stretch.max.x)[tracks.len() - 1];
        let quarter = (last - first) / 4.0;
        Traffic::measure(tracks, stretch, first + quarter..last - quarter)
    };
    let speeds = speeds(&runner.measure_each(&SETUPS.map(trial), middle_half)?);
    let passes_when = format!("Speed is within {TOLERANCE} m/s of people's at that density");
    let finding = Finding::new("A corridor has its entrance or exit narrowed", passes_when);
    Ok(vec![compare(finding, "A corridor of 1.8 m, with its entrance or exit narrowed", speeds, true)])
}

#[cfg(test)]
mod tests {
    use super::speed_of_people;

    #[test]
    fn the_experiments_are_interpolated_but_not_extrapolated() {
        for (density, speed) in [(0.1, 1.35), (0.8, 1.26), (1.6, 0.97), (2.3, 0.53), (4.0, 0.33)] {
            assert!((speed_of_people(density) - speed).abs() < 1e-9, "{density}");
        }
    }
}
