//! Boids that flee on sight.

use super::{Ball, FASTEST, level_direction};
use glam::{Vec3A, Vec3Swizzles};
use mindseye_shaders::sketch::{CIRCLING_DAMPING, FLOCKS, HEIGHT_SPRING, Mover, SPEED_RECOVERY};
use mindseye_types::{Invalid, check};
use serde::{Deserialize, Serialize};

/// Reynolds's boids, with a home to circle and a threat to flee.
///
/// Neighbours count by 1 − (distance / radius)², so that forces change smoothly and playouts stay near the truth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Flocking {
    /// The speed that it keeps when calm.
    pub speed: f32,
    /// The speed that it keeps while it sees a threat.
    pub flee_speed: f32,
    /// Its greatest acceleration.
    pub agility: f32,
    /// It flies with the boids within this distance.
    pub neighbour_radius: f32,
    /// It keeps away from the boids within this distance.
    pub separation_radius: f32,
    /// The pull towards its neighbours, per metre.
    pub cohesion: f32,
    /// The pull towards their velocity, per metre per second.
    pub alignment: f32,
    /// The push from those too near, per metre.
    pub separation: f32,
    /// It flees from a threat within this distance, unless an obstacle hides it.
    pub view_distance: f32,
    /// It flies at this point's height, and turns back when more than `home_radius` from it.
    pub home: [f32; 3],
    /// See `home`.
    pub home_radius: f32,
    /// The pull onto the circle of `home_radius`, per metre. With 0 it roams the whole disc.
    pub circling: f32,
}

impl Default for Flocking {
    fn default() -> Self {
        Self {
            speed: 5.0,
            flee_speed: 9.0,
            agility: 10.0,
            neighbour_radius: 6.0,
            separation_radius: 2.5,
            cohesion: 0.3,
            alignment: 0.8,
            separation: 5.0,
            view_distance: 10.0,
            home: [0.0, 2.5, 0.0],
            home_radius: 20.0,
            circling: 0.0,
        }
    }
}

impl Flocking {
    /// Refuses values that are negative or not finite.
    pub fn validate(&self) -> Result<(), Invalid> {
        check::between("speed", self.speed, 0.0, FASTEST)?;
        check::between("flee_speed", self.flee_speed, 0.0, FASTEST)?;
        check::positive("neighbour_radius", &[self.neighbour_radius])?;
        check::positive("separation_radius", &[self.separation_radius])?;
        check::finite("home", &self.home)?;
        let Self { agility, cohesion, alignment, separation, view_distance, home_radius, circling, .. } = *self;
        let names = ["agility", "cohesion", "alignment", "separation", "view_distance", "home_radius", "circling"];
        let values = [agility, cohesion, alignment, separation, view_distance, home_radius, circling];
        names.iter().zip(values).try_for_each(|(name, value)| check::not_negative(name, value))
    }

    /// As the shaders take it, for a thing that is yet to be placed.
    pub(crate) fn as_mover(&self) -> Mover {
        Mover {
            model: FLOCKS,
            home: self.home,
            home_radius: self.home_radius,
            speed: self.speed,
            flee_speed: self.flee_speed,
            agility: self.agility,
            over_neighbour_squared: self.neighbour_radius.powi(-2),
            over_separation_squared: self.separation_radius.powi(-2),
            cohesion: self.cohesion,
            alignment: self.alignment,
            separation: self.separation,
            view_distance: self.view_distance,
            circling: self.circling,
            ..Mover::default()
        }
    }

    /// A boid's next velocity. `others` are the other boids, and `threat` is one that it sees.
    #[doc(hidden)]
    pub fn steer<'a>(
        &self,
        own: &Ball,
        others: impl IntoIterator<Item = &'a Ball>,
        threat: Option<Vec3A>,
        seconds: f32,
    ) -> Vec3A {
        let (over_neighbour, over_separation) = (self.neighbour_radius.powi(-2), self.separation_radius.powi(-2));
        let (mut pull, mut push, mut company) = (Vec3A::ZERO, Vec3A::ZERO, 1.0);
        for other in others {
            let offset = other.position - own.position;
            if offset.length_squared() * over_neighbour.min(over_separation) >= 1.0 {
                continue;
            }
            let nearness = (1.0 - offset.length_squared() * over_neighbour).max(0.0);
            pull += nearness * (self.cohesion * offset + self.alignment * (other.velocity - own.velocity));
            push -= (1.0 - offset.length_squared() * over_separation).max(0.0) * offset;
            company += nearness;
        }
        let home = Vec3A::from(self.home) - own.position;
        let (homewards, beyond) = (level_direction(home), home.xz().length() - self.home_radius);
        let onto_circle = self.circling * (beyond - CIRCLING_DAMPING * own.velocity.dot(homewards));
        let homesickness = homewards * (beyond.max(0.0) + onto_circle);
        let lift = Vec3A::Y * HEIGHT_SPRING * (home.y - own.velocity.y);
        let fright = threat.map_or(Vec3A::ZERO, |threat| {
            // It keeps its speed, so flying at the threat it must swerve: a push straight back would not turn it.
            let away = level_direction(own.position - threat);
            let (aside, approach) = (Vec3A::new(-away.z, 0.0, away.x), (-own.velocity.dot(away)).clamp(0.0, 1.0));
            2.0 * self.agility * (away + aside * if own.velocity.dot(aside) < 0.0 { -approach } else { approach })
        });
        let force = pull / company + self.separation * push + homesickness + lift + fright;
        let velocity = own.velocity + force.clamp_length_max(self.agility) * seconds;
        let speed = if threat.is_some() { self.flee_speed } else { self.speed };
        velocity * (1.0 + (SPEED_RECOVERY * seconds).min(1.0) * (speed / velocity.length().max(1e-6) - 1.0))
    }
}
