//! A way that things keep to, with its stops. Where one is depends on the time alone.

use crate::floor::{Pose, heading_along};
use glam::Vec2;
use mindseye_motion::{MAX_SPEED, PlanTransform};
use mindseye_types::{Invalid, check};
use serde::Deserialize;

/// A stop may be given this far beside its path.
const BESIDE: f32 = 2.0;

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", schemars(rename = "Path"))]
pub struct Fields {
    points: Vec<[f64; 2]>,
    speed: f32,
    acceleration: Option<f32>,
    #[serde(default)]
    stops: Vec<StopFields>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", schemars(rename = "Stop"))]
struct StopFields {
    at: [f64; 2],
    seconds: f32,
}

/// A stretch of time with one acceleration. It is described by its start.
#[derive(Clone, Copy, Debug, Default)]
struct Phase {
    time: f64,
    distance: f64,
    speed: f64,
    acceleration: f64,
}

impl Phase {
    fn at(self, time: f64) -> Self {
        let seconds = time - self.time;
        let speed = self.speed + self.acceleration * seconds;
        Self { time, distance: self.distance + self.speed.midpoint(speed) * seconds, speed, ..self }
    }
}

/// The phases of one journey, as they are added.
struct Journey {
    max_speed: f64,
    /// It may be infinite.
    acceleration: f64,
    phases: Vec<Phase>,
    end: Phase,
}

impl Journey {
    fn add(&mut self, speed: f64, acceleration: f64, seconds: f64) {
        if seconds > 0.0 {
            let phase = Phase { speed, acceleration, ..self.end };
            self.phases.push(phase);
            self.end = phase.at(phase.time + seconds);
        }
    }

    /// As fast as it can, where it may have to start from rest, and to come to rest.
    fn travel_to(&mut self, distance: f64, starts: bool, stops: bool) {
        let length = distance - self.end.distance;
        if length <= 0.0 {
            return;
        }
        let ramps = f64::from(starts) + f64::from(stops);
        let peak = self.max_speed.min((2.0 * self.acceleration * length / ramps).sqrt());
        let ramp_seconds = peak / self.acceleration;
        self.add(0.0, self.acceleration, f64::from(starts) * ramp_seconds);
        self.add(peak, 0.0, length / peak - ramps * ramp_seconds / 2.0);
        self.add(peak, -self.acceleration, f64::from(stops) * ramp_seconds);
    }
}

#[derive(Debug)]
pub struct Path {
    /// X and Z, and the distance along the path to each.
    points: Vec<Vec2>,
    distances: Vec<f64>,
    phases: Vec<Phase>,
    /// Of a whole journey.
    seconds: f64,
}

impl Path {
    pub fn new(fields: &Fields, transform: PlanTransform) -> Result<Self, Invalid> {
        check::between("speed", fields.speed, 1e-3, MAX_SPEED)?;
        check::positive("acceleration", fields.acceleration.as_slice())?;
        let mut points: Vec<Vec2> = fields.points.iter().map(|point| transform.to_world(*point)).collect();
        points.iter().try_for_each(|point| check::finite("points", &point.to_array()))?;
        points.dedup();
        check::that(points.len() >= 2, "points", "must have at least two that differ")?;

        let mut distances = vec![0.0];
        for [from, to] in points.array_windows() {
            distances.push(distances[distances.len() - 1] + from.as_dvec2().distance(to.as_dvec2()));
        }
        let mut path = Self { points, distances, phases: Vec::new(), seconds: 0.0 };
        let journey = path.journey(fields, &path.stops(fields, transform)?);
        path.phases = journey.phases;
        path.seconds = journey.end.time;
        Ok(path)
    }

    /// The distance to each, and its seconds. A path that passes a place twice stops there at the first pass after the
    /// stop before.
    fn stops(&self, fields: &Fields, transform: PlanTransform) -> Result<Vec<(f64, f64)>, Invalid> {
        let mut stops: Vec<(f64, f64)> = Vec::new();
        for (index, stop) in fields.stops.iter().enumerate() {
            check::not_negative(&format!("stops[{index}].seconds"), stop.seconds)?;
            let place = transform.to_world(stop.at);
            let earlier = stops.last().map_or(-1.0, |(distance, _)| *distance);
            let passes = self.points.array_windows().zip(&self.distances).map(|([from, to], start)| {
                let (direction, length) = (*to - *from).normalize_and_length();
                let along = (place - *from).dot(direction).clamp(0.0, length);
                (start + f64::from(along), place.distance(*from + direction * along))
            });
            let nearest = passes.filter(|(distance, _)| *distance > earlier).min_by(|a, b| a.1.total_cmp(&b.1));
            let Some((distance, _)) = nearest.filter(|(_, beside)| *beside <= BESIDE) else {
                let order = if index > 0 { ", after the stop before it" } else { "" };
                return Err(Invalid::new(
                    format!("stops[{index}].at"),
                    format!("must lie within {BESIDE} m of the path{order}"),
                ));
            };
            stops.push((distance, stop.seconds.into()));
        }
        Ok(stops)
    }

    /// That round a loop begins at its first stop, so that it joins up with the next.
    fn journey(&self, fields: &Fields, stops: &[(f64, f64)]) -> Journey {
        let loops_from = stops.first().map(|(distance, _)| *distance).filter(|_| self.is_loop());
        let start = loops_from.unwrap_or(0.0);
        let mut journey = Journey {
            max_speed: fields.speed.into(),
            acceleration: fields.acceleration.map_or(f64::INFINITY, f64::from),
            phases: Vec::new(),
            end: Phase { distance: start, ..Phase::default() },
        };
        for (index, (distance, seconds)) in stops.iter().enumerate() {
            journey.travel_to(*distance, index > 0, true);
            journey.add(0.0, 0.0, *seconds);
        }
        journey.travel_to(start + self.length(), !stops.is_empty(), loops_from.is_some());
        journey
    }

    pub fn points(&self) -> &[Vec2] {
        &self.points
    }

    /// Whether it ends where it starts.
    pub fn is_loop(&self) -> bool {
        self.points.first() == self.points.last()
    }

    /// From its start to its end, or once round.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    fn length(&self) -> f64 {
        self.distances[self.distances.len() - 1]
    }

    /// The place at a distance along it, and the direction there.
    fn place(&self, distance: f64) -> (Vec2, Vec2) {
        let distance = if self.is_loop() { distance.rem_euclid(self.length()) } else { distance };
        let next = self.distances.partition_point(|known| *known <= distance).clamp(1, self.points.len() - 1);
        let from = self.points[next - 1];
        let direction = (self.points[next] - from).normalize_or_zero();
        (from + direction * (distance - self.distances[next - 1]) as f32, direction)
    }

    /// The pose of a thing so many seconds after it has set out; `None` before that, and once it has reached the end. It
    /// faces from its tail's place on the path to its nose's, so a long one takes a corner slowly.
    pub fn at(&self, seconds: f64, half_length: f32) -> Option<Pose> {
        let seconds = if self.is_loop() { seconds.rem_euclid(self.seconds) } else { seconds };
        let phase = self.phases.partition_point(|phase| phase.time <= seconds).checked_sub(1)?;
        let Phase { distance, speed, .. } = (seconds <= self.seconds).then(|| self.phases[phase].at(seconds))?;
        let (place, direction) = self.place(distance);
        let (nose, _) = self.place(distance + f64::from(half_length));
        let (tail, _) = self.place(distance - f64::from(half_length));
        let heading = heading_along((nose - tail).normalize_or(direction));
        Some(Pose { place, velocity: direction * speed as f32, heading })
    }
}
