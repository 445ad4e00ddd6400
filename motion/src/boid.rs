//! Boids that flee on sight.

use crate::ball::{Ball, MAX_SPEED, direction_of};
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
    /// How far above and below its home it roams. Above 0 it flocks and flees in three dimensions.
    pub height_range: f32,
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
            height_range: 0.0,
        }
    }
}

impl Flocking {
    /// Refuses values that are negative or not finite.
    pub fn validate(&self) -> Result<(), Invalid> {
        check::between("speed", self.speed, 0.0, MAX_SPEED)?;
        check::between("flee_speed", self.flee_speed, 0.0, MAX_SPEED)?;
        check::positive("neighbour_radius", &[self.neighbour_radius])?;
        check::positive("separation_radius", &[self.separation_radius])?;
        check::finite("home", &self.home)?;
        check::not_negative("agility", self.agility)?;
        check::not_negative("cohesion", self.cohesion)?;
        check::not_negative("alignment", self.alignment)?;
        check::not_negative("separation", self.separation)?;
        check::not_negative("view_distance", self.view_distance)?;
        check::not_negative("home_radius", self.home_radius)?;
        check::not_negative("height_range", self.height_range)?;
        check::not_negative("circling", self.circling)
    }

    /// Cohesion, alignment and separation.
    fn social_force<'a>(&self, boid: &Ball, others: impl IntoIterator<Item = &'a Ball>) -> Vec3A {
        let over_neighbour_squared = self.neighbour_radius.powi(-2);
        let over_separation_squared = self.separation_radius.powi(-2);
        let mut pull = Vec3A::ZERO;
        let mut push = Vec3A::ZERO;
        // The boid itself counts once, so that a lone, far neighbour pulls only a little.
        let mut weight = 1.0;
        for other in others {
            let offset = other.position - boid.position;
            let squared = offset.length_squared();
            if squared * over_neighbour_squared.min(over_separation_squared) >= 1.0 {
                continue;
            }
            let nearness = (1.0 - squared * over_neighbour_squared).max(0.0);
            pull += nearness * (self.cohesion * offset + self.alignment * (other.velocity - boid.velocity));
            push -= (1.0 - squared * over_separation_squared).max(0.0) * offset;
            weight += nearness;
        }
        pull / weight + self.separation * push
    }

    /// Back into the disc around home, and onto its rim if the boid is one that circles.
    #[inline]
    fn homing_force(&self, boid: &Ball) -> Vec3A {
        let home = Vec3A::from(self.home) - boid.position;
        let homewards = direction_of(home, false);
        let beyond = home.xz().length() - self.home_radius;
        let onto_circle = self.circling * (beyond - CIRCLING_DAMPING * boid.velocity.dot(homewards));
        homewards * (beyond.max(0.0) + onto_circle)
    }

    /// A damped spring back into its range of heights.
    #[inline]
    fn lift(&self, boid: &Ball) -> f32 {
        let below = self.home[1] - boid.position.y;
        if below.abs() < self.height_range {
            return 0.0;
        }
        HEIGHT_SPRING * (below - self.height_range.copysign(below) - boid.velocity.y)
    }

    /// A boid keeps its speed, so flying at the threat it must swerve: a push straight back would not turn it.
    #[inline]
    fn fleeing_force(&self, boid: &Ball, threat: Vec3A) -> Vec3A {
        let away = direction_of(boid.position - threat, self.height_range > 0.0);
        let aside = Vec3A::new(-away.z, 0.0, away.x);
        let approach = (-boid.velocity.dot(away)).clamp(0.0, 1.0);
        let swerve = if boid.velocity.dot(aside) < 0.0 { -approach } else { approach };
        2.0 * self.agility * (away + aside * swerve)
    }
}

/// A boid's next velocity. `others` are the other boids, and `threat` is one that it sees.
pub fn steer_boid<'a>(
    flocking: &Flocking,
    boid: &Ball,
    others: impl IntoIterator<Item = &'a Ball>,
    threat: Option<Vec3A>,
    seconds: f32,
) -> Vec3A {
    let lift = Vec3A::Y * flocking.lift(boid);
    let fright = threat.map_or(Vec3A::ZERO, |threat| flocking.fleeing_force(boid, threat));
    let force = flocking.social_force(boid, others) + flocking.homing_force(boid) + lift + fright;
    let velocity = boid.velocity + force.clamp_length_max(flocking.agility) * seconds;
    let wanted_speed = if threat.is_some() { flocking.flee_speed } else { flocking.speed };
    let ratio = wanted_speed / velocity.length().max(1e-6);
    velocity * (1.0 + (SPEED_RECOVERY * seconds).min(1.0) * (ratio - 1.0))
}

/// A boid that is yet to be placed, as the shaders and the lanes take it.
#[inline]
pub fn boid_mover(flocking: &Flocking) -> Mover {
    Mover {
        model: FLOCKS,
        home: flocking.home,
        home_radius: flocking.home_radius,
        speed: flocking.speed,
        flee_speed: flocking.flee_speed,
        agility: flocking.agility,
        over_neighbour_squared: flocking.neighbour_radius.powi(-2),
        over_separation_squared: flocking.separation_radius.powi(-2),
        cohesion: flocking.cohesion,
        alignment: flocking.alignment,
        separation: flocking.separation,
        view_distance: flocking.view_distance,
        circling: flocking.circling,
        height_range: flocking.height_range,
        ..Mover::default()
    }
}
