//! The paths of the things that the actor cannot affect. They are stepped once, for all playouts of a start.

use crate::models::Surroundings;
use crate::start::Start;
use glam::Vec3;
use mindseye_types::check;

/// The most samples in all tracks of a start.
const MAX_SAMPLES: usize = 1 << 20;

/// A thing that drifts needs none.
#[derive(Debug)]
pub struct Tracks {
    count: usize,
    /// A position and a velocity, shaped (moments, tracks).
    pub samples: Vec<[Vec3; 2]>,
}

impl Tracks {
    /// `None` if they would take too much memory, or if something leaves the range of numbers, which playouts must meet
    /// at the step where it happens.
    pub fn new(start: &Start) -> Option<Self> {
        let cast = &*start.cast;
        let count = cast.tracked.len();
        let seconds = start.steps as f32 * cast.step_seconds;
        let stays_in_range = |index: &usize| {
            let motion = start.motion(*index);
            check::are_finite(&(motion.position + motion.velocity * seconds).to_array())
        };
        let length = count * (start.steps as usize + 1);
        if length > MAX_SAMPLES || !cast.movers.iter().all(stays_in_range) {
            return None;
        }
        let samples = if count == 0 { Vec::new() } else { step_all(start, length) };
        check::are_finite(bytemuck::cast_slice(&samples)).then_some(Self { count, samples })
    }

    /// `None` past their end.
    #[inline]
    pub fn at(&self, moment: u32, track: usize) -> Option<[Vec3; 2]> {
        self.samples.get(moment as usize * self.count + track).copied()
    }
}

fn step_all(start: &Start, length: usize) -> Vec<[Vec3; 2]> {
    let cast = &*start.cast;
    let surroundings = Surroundings { cast, scenery: start.scenery() };
    let unaffected: Vec<usize> = cast.movers.iter().copied().filter(|index| !cast.is_affected[*index]).collect();
    let mut balls = start.balls();
    let mut next = balls.clone();
    let mut samples = Vec::with_capacity(length);
    while samples.len() < length {
        samples.extend(cast.tracked.iter().map(|index| [balls[*index].position.into(), balls[*index].velocity.into()]));
        for &index in &unaffected {
            next[index] = surroundings.carry(index, balls[index], surroundings.next_velocity(&balls, index));
        }
        std::mem::swap(&mut balls, &mut next);
    }
    samples
}
