//! How things move, one at a time. The real world and the physics tier call these; the sketches are their twins.

use glam::{Vec2, Vec3A, Vec3Swizzles};
use mindseye_shaders::sketch::{
    FOOTING_GAP, FOOTING_RISE, FOOTING_SLOPE, HEIGHT_SPRING, JUMP, LEFT, RIGHT, RUN, SPEED_RECOVERY,
};
use mindseye_types::{Invalid, Solid, check};
use serde::{Deserialize, Serialize};

/// Which way an agent turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Turn {
    Left,
    Straight,
    Right,
}

/// What an agent does for a moment: the action interface of ORPHEUS's cat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, bytemuck::NoUninit)]
#[repr(transparent)]
pub struct Action(u8);

impl Action {
    /// Stand still.
    pub const REST: Self = Self(0);

    /// Running and jumping take effect only on the ground.
    pub fn new(run: bool, turn: Turn, jump: bool) -> Self {
        let bits = [(run, RUN), (jump, JUMP), (turn == Turn::Left, LEFT), (turn == Turn::Right, RIGHT)];
        Self(bits.iter().filter(|(set, _)| *set).map(|(_, bit)| *bit as u8).sum())
    }

    pub(crate) fn bits(self) -> u32 {
        self.0.into()
    }
}

/// How a body answers to [`Action`]s.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Gait {
    /// Metres per second when it runs.
    pub speed: f32,
    /// Degrees per second when it turns.
    pub turn_degrees: f32,
    /// Metres per second upwards as it leaves the ground.
    pub jump_speed: f32,
}

impl Default for Gait {
    fn default() -> Self {
        Self { speed: 8.0, turn_degrees: 120.0, jump_speed: 6.0 }
    }
}

impl Gait {
    /// Refuses rates that are negative or not finite.
    pub fn validate(&self) -> Result<(), Invalid> {
        check::between("speed", self.speed, 0.0, FASTEST)?;
        check::not_negative("turn_degrees", self.turn_degrees)?;
        check::between("jump_speed", self.jump_speed, 0.0, FASTEST)
    }

    /// The cosine and sine of one step's turn.
    pub(crate) fn turn(&self, seconds: f32) -> Vec2 {
        Vec2::from_angle(self.turn_degrees.to_radians() * seconds)
    }

    /// Turns `facing`, which is X and Z, and gives the velocity with which the step starts.
    #[doc(hidden)]
    pub fn drive(&self, action: Action, grounded: bool, facing: &mut Vec2, velocity: Vec3A, seconds: f32) -> Vec3A {
        let does = |bit: u32| action.bits() & bit != 0;
        if does(LEFT | RIGHT) {
            let turn = self.turn(seconds);
            *facing = *facing * turn.x - facing.perp() * if does(LEFT) { turn.y } else { -turn.y };
        }
        let level = *facing * if does(RUN) { self.speed } else { 0.0 };
        if grounded {
            Vec3A::new(level.x, if does(JUMP) { self.jump_speed } else { velocity.y }, level.y)
        } else {
            velocity
        }
    }
}

/// Rapier's own cap on speed.
pub(crate) const FASTEST: f32 = 400.0;

/// Reynolds's boids, with a home to circle and a threat to flee.
///
/// Neighbours count by 1 − (distance / radius)², so that forces change smoothly and playouts stay near the truth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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
        }
    }
}

/// A moving sphere.
#[derive(Clone, Copy, Debug)]
pub struct Ball {
    /// Its centre.
    pub position: Vec3A,
    /// Metres per second.
    pub velocity: Vec3A,
    /// Its radius.
    pub radius: f32,
}

fn level_direction(vector: Vec3A) -> Vec3A {
    vector.with_y(0.0) / vector.xz().length().max(1e-6)
}

impl Flocking {
    /// Refuses values that are negative or not finite.
    pub fn validate(&self) -> Result<(), Invalid> {
        check::between("speed", self.speed, 0.0, FASTEST)?;
        check::between("flee_speed", self.flee_speed, 0.0, FASTEST)?;
        check::positive("neighbour_radius", &[self.neighbour_radius])?;
        check::positive("separation_radius", &[self.separation_radius])?;
        check::finite("home", &self.home)?;
        let Self { agility, cohesion, alignment, separation, view_distance, home_radius, .. } = *self;
        let names = ["agility", "cohesion", "alignment", "separation", "view_distance", "home_radius"];
        let values = [agility, cohesion, alignment, separation, view_distance, home_radius];
        names.iter().zip(values).try_for_each(|(name, value)| check::not_negative(name, value))
    }

    /// Whether a boid at `position` sees a threat.
    #[doc(hidden)]
    pub fn sees<'a>(&self, position: Vec3A, threat: Vec3A, obstacles: impl IntoIterator<Item = &'a Solid>) -> bool {
        position.distance(threat) < self.view_distance
            && !obstacles.into_iter().any(|solid| solid.hides(position, threat))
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
            let nearness = (1.0 - offset.length_squared() * over_neighbour).max(0.0);
            pull += nearness * (self.cohesion * offset + self.alignment * (other.velocity - own.velocity));
            push -= (1.0 - offset.length_squared() * over_separation).max(0.0) * offset;
            company += nearness;
        }
        let home = Vec3A::from(self.home) - own.position;
        let homesickness = level_direction(home) * (home.xz().length() - self.home_radius).max(0.0);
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

/// Into how many parts a move must be cut so that a ball's centre never crosses a surface.
pub fn substeps(distance: f32, radius: f32) -> u32 {
    ((distance / radius).ceil() as u32).clamp(1, 1024)
}

impl Ball {
    /// Moves for `seconds`, sliding along what it meets.
    pub fn travel<'a>(&mut self, obstacles: impl IntoIterator<Item = &'a Solid> + Clone, seconds: f32) {
        let parts = substeps(self.velocity.length() * seconds, self.radius);
        for _ in 0..parts {
            self.position += self.velocity * (seconds / parts as f32);
            for solid in obstacles.clone() {
                let contact = solid.contact(self.position);
                if contact.distance < self.radius {
                    self.position += (self.radius - contact.distance) * contact.normal;
                    self.velocity -= self.velocity.dot(contact.normal).min(0.0) * contact.normal;
                }
            }
        }
    }
}

/// Whether a ball stands on one of the solids.
pub fn has_footing<'a>(ball: &Ball, solids: impl IntoIterator<Item = &'a Solid>) -> bool {
    let mut contacts = solids.into_iter().map(|solid| solid.contact(ball.position));
    ball.velocity.y < FOOTING_RISE
        && contacts.any(|c| c.distance - ball.radius < FOOTING_GAP && c.normal.y > FOOTING_SLOPE)
}
