//! Where an image's things are when playouts begin, and what all playouts from there share.

use crate::cast::Cast;
use crate::image::{MentalImage, Thing};
use crate::tracks::Tracks;
use glam::{Quat, Vec2, Vec3};
use mindseye_motion::{Action, Ball, Fixture, MAX_SPEED, Motion, Scenery, Solid, level_facing, upright};
use mindseye_types::Stream;
use std::sync::{Arc, OnceLock};

/// All that can differ between two starts of one image.
#[derive(Clone, Debug)]
pub struct Situation {
    /// These two are by thing.
    pub motions: Vec<Motion>,
    /// The standard deviations of the position and of the velocity.
    pub uncertainties: Vec<[f32; 2]>,
    /// What the actor did just before.
    pub last_action: Option<Action>,
}

impl Situation {
    pub fn of(image: &MentalImage) -> Self {
        Self {
            motions: image.things.iter().map(Thing::motion).collect(),
            uncertainties: image.things.iter().map(|thing| [thing.uncertainty, thing.velocity_uncertainty]).collect(),
            last_action: None,
        }
    }

    /// One way in which the uncertain things may really be.
    pub fn sample(&self, random: &mut Stream) -> Self {
        // Box and Muller's two normal numbers.
        let mut level_noise = |deviation: f32| {
            let noise = Vec2::from_angle(random.angle()) * deviation * (-2.0 * (1.0 - random.unit()).ln()).sqrt();
            Vec3::new(noise.x, 0.0, noise.y)
        };
        let mut sample = self.clone();
        for (motion, [of_position, of_velocity]) in sample.motions.iter_mut().zip(&self.uncertainties) {
            if of_position + of_velocity > 0.0 {
                motion.position += level_noise(*of_position);
                motion.velocity = (motion.velocity + level_noise(*of_velocity)).clamp_length_max(MAX_SPEED);
            }
        }
        sample
    }
}

/// A situation, with what is worked out once for all playouts from it.
#[derive(Debug)]
pub struct Start {
    pub cast: Arc<Cast>,
    pub situation: Situation,
    /// Those of the longest playout.
    pub steps: u32,
    scenery: OnceLock<Arc<Scenery>>,
    tracks: OnceLock<Option<Arc<Tracks>>>,
}

impl Start {
    pub fn new(cast: &Arc<Cast>, mut situation: Situation, steps: u32) -> Self {
        for index in &cast.fixed {
            situation.motions[*index].velocity = Vec3::ZERO;
        }
        Self { cast: cast.clone(), situation, steps, scenery: OnceLock::new(), tracks: OnceLock::new() }
    }

    /// Where the image itself has its things.
    pub fn of_image(cast: &Arc<Cast>, steps: u32) -> Self {
        Self::new(cast, Situation::of(&cast.image), steps)
    }

    pub fn motion(&self, thing: usize) -> Motion {
        self.situation.motions[thing]
    }

    /// `None` for a mesh.
    pub fn solid(&self, thing: usize) -> Option<Solid> {
        let Motion { position, rotation, .. } = self.motion(thing);
        let rotation = if thing == self.cast.actor { upright(level_facing(rotation)) } else { rotation };
        Solid::new(self.cast.image.things[thing].shape, position, rotation)
    }

    pub fn balls(&self) -> Vec<Ball> {
        let ball = |(thing, motion): (&Thing, &Motion)| Ball {
            position: motion.position.into(),
            velocity: motion.velocity.into(),
            radius: thing.inner_radius(),
        };
        self.cast.image.things.iter().zip(&self.situation.motions).map(ball).collect()
    }

    pub fn rotations(&self) -> Vec<Quat> {
        self.situation.motions.iter().map(|motion| motion.rotation).collect()
    }

    pub fn scenery(&self) -> &Arc<Scenery> {
        let fixture = |index: &usize| {
            let Thing { shape, mesh, finish, .. } = &self.cast.image.things[*index];
            let Motion { position, rotation, .. } = self.motion(*index);
            Fixture { shape: *shape, mesh: mesh.clone(), position, rotation, finish: *finish }
        };
        self.scenery.get_or_init(|| Scenery::new(self.cast.fixed.iter().map(fixture).collect()).into())
    }

    /// `None` if each playout must step all things itself.
    pub fn tracks(&self) -> Option<&Arc<Tracks>> {
        self.tracks.get_or_init(|| Tracks::new(self).map(Arc::new)).as_ref()
    }

    /// How a thing that the actor cannot affect stands after some steps.
    pub fn motion_after(&self, thing: usize, steps: u32) -> Motion {
        let motion = self.motion(thing);
        let on_track = self.cast.track(thing).and_then(|track| self.tracks()?.at(steps, track));
        let drifted = motion.position + motion.velocity * (steps as f32 * self.cast.step_seconds);
        let [position, velocity] = on_track.unwrap_or([drifted, motion.velocity]);
        Motion { position, velocity, ..motion }
    }
}
