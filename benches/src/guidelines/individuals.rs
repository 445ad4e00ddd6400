//! Whether each person does as the scenario says: RiMEA's tests 1, 5, 7 and 10.

use super::finding::{Finding, max, mean};
use super::runner::{Runner, Track};
use super::trial::{Rectangle, Trial, union};
use glam::Vec2;
use mindseye::Error;

pub fn keeps_its_speed(runner: &mut Runner<'_>) -> Result<Vec<Finding>, Error> {
    let trial = Trial::new("rimea-1", union(&[Rectangle::along_x([-2.0, 44.0], 2.0)]))
        .one("person", [-1.0, 0.0])
        .one("exit", [43.0, 0.0]);
    let crossing = |track: &Track, x: f32| track.time_when(|place| place.x >= x);
    let seconds = mean(&runner.measure(trial, |tracks| crossing(&tracks[0], 40.0) - crossing(&tracks[0], 0.0))?);
    let finding = Finding::new("One person walks 40 m at 1.33 m/s", "It takes 26 to 34 s")
        .found(format!("{seconds:.1} s"), (26.0..=34.0).contains(&seconds))
        .figure("seconds", seconds);
    Ok(vec![finding])
}

pub fn starts_on_time(runner: &mut Runner<'_>) -> Result<Vec<Finding>, Error> {
    const DELAYS: [f64; 10] = [63.2, 10.0, 88.7, 26.8, 44.4, 100.0, 17.3, 75.5, 38.1, 59.9];
    /// One who is this far from its start has set off.
    const SET_OFF: f32 = 0.02;
    let plan = union(&[Rectangle::new([0.0, 8.0], [0.0, 5.0]), Rectangle::new([3.5, 4.5], [-3.0, 0.0])]);
    let mut trial = Trial::new("rimea-5", plan).one("exit", [4.0, -2.5]);
    for (index, delay) in DELAYS.iter().enumerate() {
        let kind = format!("person_{index}");
        trial = trial.kind(&kind, "person", &format!("mind.reaction_delay = {delay}"));
        trial = trial.one(&kind, [0.625 + 0.75 * index as f32, 4.0]);
    }
    let worst_error = |tracks: &[Track]| {
        let start = |track: &Track| track.time_when(|place| place.distance(track.places[0]) > SET_OFF);
        tracks.iter().zip(DELAYS).map(|(track, delay)| (start(track) - delay).abs()).fold(0.0, f64::max)
    };
    let error = max(&runner.measure(trial, worst_error)?);
    let finding = Finding::new("Ten people have delays of 10 to 100 s", "Each starts within 0.5 s of its time")
        .found(format!("At most {error:.2} s off"), error <= 0.5)
        .figure("worst_error_seconds", error);
    Ok(vec![finding])
}

/// A distribution of speeds.
struct Distribution {
    name: &'static str,
    /// As `walker.speed` gives it.
    toml: &'static str,
    min: f64,
    max: f64,
    /// Its density between those, times any constant.
    density: fn(f64) -> f64,
}

const DISTRIBUTIONS: [Distribution; 2] = [
    Distribution { name: "range", toml: "[0.97, 1.62]", min: 0.97, max: 1.62, density: |_| 1.0 },
    Distribution {
        name: "normal",
        toml: "{ normal = [1.34, 0.26], min = 0.5, max = 2.2 }",
        min: 0.5,
        max: 2.2,
        density: |speed| (-0.5 * ((speed - 1.34) / 0.26).powi(2)).exp(),
    },
];

impl Distribution {
    /// By the midpoint rule.
    fn share_below(&self, speed: f64) -> f64 {
        const STEPS: u32 = 200;
        let integral = |end: f64| {
            let step = (end - self.min) / f64::from(STEPS);
            (0..STEPS).map(|index| (self.density)(self.min + (f64::from(index) + 0.5) * step) * step).sum::<f64>()
        };
        integral(speed.clamp(self.min, self.max)) / integral(self.max)
    }

    /// Kolmogorov's statistic: the furthest that a sample's cumulative shares are from its own.
    fn distance(&self, mut sample: Vec<f64>) -> f64 {
        sample.sort_by(f64::total_cmp);
        let step = 1.0 / sample.len() as f64;
        let distance = |(rank, speed): (usize, &f64)| (self.share_below(*speed) - (rank as f64 + 0.5) * step).abs();
        sample.iter().enumerate().map(distance).fold(0.0, f64::max) + step / 2.0
    }
}

/// People walk inwards from a wide ring, so that none holds another up, and their speeds are taken from their tracks.
pub fn speeds_are_drawn(runner: &mut Runner<'_>) -> Result<Vec<Finding>, Error> {
    const PEOPLE: usize = 200;
    /// A true sample of n lies further off than this, over the root of n, once in a hundred times.
    const KOLMOGOROV_ONE_PERCENT: f64 = 1.63;
    let second_half_speed = |track: &Track| {
        let middle = track.places.len() / 2;
        let seconds = track.seconds() - middle as f64 * track.seconds_per_tick;
        f64::from(track.end().distance(track.places[middle])) / seconds
    };
    let mut findings = Vec::new();
    for distribution in DISTRIBUTIONS {
        let plan = union(&[Rectangle::along_x([-101.0, 101.0], 202.0)]);
        let mut trial = Trial::new(format!("rimea-7-{}", distribution.name), plan)
            .lasting(4.0)
            .kind("drawn", "person", &format!("walker.speed = {}", distribution.toml))
            .one("exit", Vec2::ZERO);
        for index in 0..PEOPLE {
            trial = trial.one("drawn", 100.0 * Vec2::from_angle(std::f32::consts::TAU * index as f32 / PEOPLE as f32));
        }
        let speeds = runner.measure(trial, |tracks| tracks.iter().map(second_half_speed).collect::<Vec<_>>())?.concat();
        let limit = KOLMOGOROV_ONE_PERCENT / (speeds.len() as f64).sqrt();
        let subject = format!("{} speeds are drawn from a {}", speeds.len(), distribution.name);
        let distance = distribution.distance(speeds);
        let finding = Finding::new(subject, format!("Kolmogorov's distance is under {limit:.3} (the 1% level)"))
            .found(format!("{distance:.3}"), distance < limit)
            .figure("distance", distance);
        findings.push(finding);
    }
    Ok(findings)
}

/// Twelve rooms line a corridor with an exit at each end. All know both, and some are sent to the further one.
pub fn takes_its_exit(runner: &mut Runner<'_>) -> Result<Vec<Finding>, Error> {
    let mut parts = vec![Rectangle::along_x([-3.0, 21.0], 1.2)];
    let mut rooms = Vec::new();
    for column in 0..6 {
        let x = 3.0 * column as f32;
        let kind = if column < 4 { "to_west" } else { "to_east" };
        parts.push(Rectangle::along_x([x + 1.0, x + 1.9], 2.0));
        for y in [[0.75, 5.0], [-5.0, -0.75]] {
            let room = Rectangle::new([x, x + 2.75], y);
            parts.push(room);
            rooms.push((kind, room));
        }
    }
    let mut trial = Trial::new("rimea-10", union(&parts));
    for (side, x) in [("west", -2.5), ("east", 20.5)] {
        let goals = format!(
            r#"needs.escape.goals = [{{ do = "find", what = "{side}" }}, {{ do = "go_to", patience = 1000 }}, {{ do = "leave" }}]"#
        );
        trial = trial.kind(side, "exit", "").kind(&format!("to_{side}"), "person", &goals).one(side, [x, 0.0]);
    }
    for (kind, room) in rooms {
        trial = trial.crowd(kind, 2, room);
    }
    let is_right = |track: &Track| if track.kind == "to_west" { track.end().x < 0.0 } else { track.end().x > 18.0 };
    let outcomes = runner.measure(trial, |tracks| tracks.iter().map(is_right).collect::<Vec<_>>())?.concat();
    let right = outcomes.iter().filter(|is_right| **is_right).count();
    let finding = Finding::new("People in twelve rooms are assigned to two exits", "Each takes its own")
        .found(format!("{right} of {} do", outcomes.len()), right == outcomes.len())
        .figure("share", right as f64 / outcomes.len() as f64);
    Ok(vec![finding])
}

#[cfg(test)]
mod tests {
    use super::DISTRIBUTIONS;

    #[test]
    fn distances_from_distributions_are_those_of_the_tables() {
        let [range, normal] = DISTRIBUTIONS;
        assert!((normal.share_below(1.34 + 0.26) - 0.8413).abs() < 2e-3);
        // One value in the middle has half of the distribution on either side.
        assert!((range.distance(vec![1.295]) - 0.5).abs() < 1e-9);
        assert!((range.distance(vec![0.97; 10]) - 1.0).abs() < 1e-9);
    }
}
