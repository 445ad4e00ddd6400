//! One person's recorded way.

use glam::{Vec2, Vec3};
use mindseye_types::heading_of;

/// Someone slower than this keeps facing as they did.
const STANDING: f32 = 0.1;
/// Times this close are the same, in seconds.
const INSTANT: f64 = 1e-9;

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub time: f64,
    pub place: Vec2,
    /// NaN until it is known.
    pub heading: f32,
}

/// Where a track has its person at one time.
#[derive(Clone, Copy, Debug)]
pub struct Pose {
    pub place: Vec2,
    pub velocity: Vec2,
    pub heading: f32,
}

/// One person's samples, in the order of time.
#[derive(Debug)]
pub struct Track {
    /// What the file calls them.
    pub id: String,
    pub(super) samples: Vec<Sample>,
}

pub fn heading_along(direction: Vec2) -> f32 {
    heading_of(Vec3::new(direction.x, 0.0, direction.y))
}

impl Track {
    /// Sorts the samples, and has those without a heading face where they go.
    pub(super) fn finish(&mut self) -> Result<(), String> {
        if let Some(sample) =
            self.samples.iter().find(|sample| !(sample.time.is_finite() && sample.place.abs().max_element() < 1e6))
        {
            return Err(format!("has {} a thousand kilometres or more from the plan at {} s", self.id, sample.time));
        }
        self.samples.sort_by(|a, b| a.time.total_cmp(&b.time));
        if let Some(pair) = self.samples.windows(2).find(|pair| pair[0].time == pair[1].time) {
            return Err(format!("has two rows for {} at {} s", self.id, pair[0].time));
        }
        let course = |pair: &[Sample]| {
            let way = pair[1].place - pair[0].place;
            (way.length() > STANDING * (pair[1].time - pair[0].time) as f32).then(|| heading_along(way))
        };
        let mut last = self.samples.windows(2).find_map(course).unwrap_or(0.0);
        for index in 0..self.samples.len() {
            let given = self.samples[index].heading;
            let ahead = self.samples.get(index..index + 2).and_then(course);
            last = if given.is_finite() { given } else { ahead.unwrap_or(last) };
            self.samples[index].heading = last;
        }
        Ok(())
    }

    pub fn start(&self) -> Vec2 {
        self.samples[0].place
    }

    /// The first and the last time at which [`at`](Self::at) may give a pose.
    pub fn span(&self) -> [f64; 2] {
        [self.samples[0].time - 2.0 * INSTANT, self.samples[self.samples.len() - 1].time + 2.0 * INSTANT]
    }

    /// `None` before the first sample and after the last.
    pub fn at(&self, time: f64) -> Option<Pose> {
        let before = self.samples.partition_point(|sample| sample.time <= time + INSTANT).checked_sub(1)?;
        let from = self.samples[before];
        let Some(to) = self.samples.get(before + 1) else {
            let last = Pose { place: from.place, velocity: Vec2::ZERO, heading: from.heading };
            return (time <= from.time + INSTANT).then_some(last);
        };
        let seconds = (to.time - from.time) as f32;
        let since = (time - from.time) as f32;
        let velocity = (to.place - from.place) / seconds;
        let turn = Vec2::from_angle(to.heading - from.heading).to_angle();
        Some(Pose { place: from.place + velocity * since, velocity, heading: from.heading + turn * since / seconds })
    }
}
