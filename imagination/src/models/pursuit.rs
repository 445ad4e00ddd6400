//! Pure pursuit.

use glam::Vec3A;
use mindseye_motion::{Ball, MAX_SPEED, direction_of};
use mindseye_types::{Invalid, check};
use serde::{Deserialize, Serialize};

/// A chaser. With no quarry in sight it keeps its velocity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Pursuit {
    /// The speed at which it closes in.
    pub speed: f32,
    /// Its greatest acceleration.
    pub agility: f32,
    /// It goes for a quarry within this distance, unless an obstacle hides it.
    pub view_distance: f32,
    /// Whether it follows its quarry up and down. By default it keeps to its height.
    pub climbs: bool,
}

impl Default for Pursuit {
    fn default() -> Self {
        Self { speed: 5.0, agility: 10.0, view_distance: 50.0, climbs: false }
    }
}

impl Pursuit {
    /// Refuses values that are negative or not finite.
    pub fn validate(&self) -> Result<(), Invalid> {
        check::between("speed", self.speed, 0.0, MAX_SPEED)?;
        check::not_negative("agility", self.agility)?;
        check::not_negative("view_distance", self.view_distance)
    }

    pub(crate) fn steer(&self, pursuer: &Ball, quarry: Option<Vec3A>, seconds: f32) -> Vec3A {
        let wanted =
            quarry.map_or(pursuer.velocity, |quarry| direction_of(quarry - pursuer.position, self.climbs) * self.speed);
        pursuer.velocity + (wanted - pursuer.velocity).clamp_length_max(self.agility * seconds)
    }
}
