//! Bodies that are driven by actions.

use crate::action::{Action, Turn, nearest_action};
use crate::ball::MAX_SPEED;
use glam::{Quat, Vec2, Vec3A, Vec3Swizzles};
use mindseye_types::{Invalid, check};
use serde::{Deserialize, Serialize};

/// What an [`Action`]'s controls do. Each is a share of the [`Gait`]'s limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Drive {
    /// Speed, rate of turn, and a jump if the third is above a half.
    #[default]
    Walker,
    /// Speed and rate of turn, as of a robot with two driven wheels.
    Unicycle,
    /// Speed and steering. It turns only as it rolls.
    Car,
    /// Velocity forward and to the left. It never turns.
    Holonomic,
    /// Velocity forward, to the left and up. It never turns, and does not fall.
    Flyer,
}

/// How a body answers to [`Action`]s.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Gait {
    /// Its greatest speed, in metres per second.
    pub speed: f32,
    /// Its greatest rate of turn, in degrees per second.
    pub turn_degrees: f32,
    /// Metres per second upwards as a walker leaves the ground.
    pub jump_speed: f32,
    /// What the controls do.
    pub drive: Drive,
    /// Its greatest acceleration and braking. Without one, it has the speed that it wants at once.
    pub acceleration: Option<f32>,
    /// The greatest speed backwards of a body that turns; by default, `speed`.
    pub reverse_speed: Option<f32>,
    /// The radius of a car's tightest circle.
    pub turn_radius: Option<f32>,
}

impl Default for Gait {
    fn default() -> Self {
        Self {
            speed: 8.0,
            turn_degrees: 120.0,
            jump_speed: 6.0,
            drive: Drive::Walker,
            acceleration: None,
            reverse_speed: None,
            turn_radius: None,
        }
    }
}

impl Gait {
    /// A drive with its greatest speed, and the default rate of turn.
    pub fn new(drive: Drive, speed: f32) -> Self {
        Self { drive, speed, ..Self::default() }
    }

    /// Refuses rates that are negative or not finite, and limits that the drive has no use for.
    pub fn validate(&self) -> Result<(), Invalid> {
        check::between("speed", self.speed, 0.0, MAX_SPEED)?;
        check::not_negative("turn_degrees", self.turn_degrees)?;
        check::between("jump_speed", self.jump_speed, 0.0, MAX_SPEED)?;
        check::positive("acceleration", self.acceleration.as_slice())?;
        check::between("reverse_speed", self.reverse_speed.unwrap_or(0.0), 0.0, MAX_SPEED)?;
        let problem = "applies only to a walker, a unicycle or a car";
        check::that(self.turns() || self.reverse_speed.is_none(), "reverse_speed", problem)?;
        check::positive("turn_radius", self.turn_radius.as_slice())?;
        match (self.drive, self.turn_radius) {
            (Drive::Car, None) => Err(Invalid::new("turn_radius", "is missing; a car needs it")),
            (Drive::Car, _) | (_, None) => Ok(()),
            _ => Err(Invalid::new("turn_radius", "applies only to a car")),
        }
    }

    fn turns(&self) -> bool {
        !matches!(self.drive, Drive::Holonomic | Drive::Flyer)
    }
}

/// A gait's limits for one step. `Job` in `wgsl/sketch/common.wgsl` has the same.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The gait's.
    pub gait: Gait,
    /// Metres per second.
    pub reverse_speed: f32,
    /// Of the velocity.
    pub max_change: f32,
    /// Radians.
    pub max_turn: f32,
    /// A car's radians for each metre a second.
    pub turn_per_speed: f32,
    /// Whether it needs no ground. A robot in a world without gravity keeps to its height.
    pub floats: bool,
}

impl Limits {
    /// For a step of `seconds`.
    pub fn new(gait: Gait, gravity: f32, seconds: f32) -> Self {
        Self {
            gait,
            reverse_speed: gait.reverse_speed.unwrap_or(gait.speed),
            max_change: gait.acceleration.map_or(check::LARGEST, |acceleration| acceleration * seconds),
            max_turn: gait.turn_degrees.to_radians() * seconds,
            turn_per_speed: gait.turn_radius.map_or(0.0, |radius| seconds / radius),
            floats: gait.drive == Drive::Flyer || (gait.drive != Drive::Walker && gravity == 0.0),
        }
    }
}

/// The X and Z of the level direction that a body faces: that of its local −Z.
pub fn level_facing(rotation: Quat) -> Vec2 {
    (rotation * Vec3A::NEG_Z).xz().normalize_or(Vec2::NEG_Y)
}

/// The rotation of an upright body that faces this way.
#[inline]
pub fn upright(facing: Vec2) -> Quat {
    // The sine and the cosine of half the heading, each time in the form that keeps its precision.
    let half =
        if facing.y <= 0.0 { Vec2::new(-facing.x, 1.0 - facing.y) } else { Vec2::new(1.0 + facing.y, -facing.x) };
    let half = half.normalize();
    Quat::from_xyzw(0.0, half.x, 0.0, half.y)
}

/// The action that heads in a direction at a share of full speed, if it is held for `seconds`.
pub fn head_for(gait: &Gait, facing: Vec2, direction: Vec3A, pace: f32, seconds: f32) -> Action {
    let ahead = direction.xz().dot(facing);
    let left = direction.xz().perp_dot(facing);
    let angle = left.atan2(ahead);
    let pace = pace.clamp(0.0, 1.0);
    let mut max_turn = gait.turn_degrees.to_radians() * seconds;
    if let Some(radius) = gait.turn_radius {
        max_turn = max_turn.min(pace * gait.speed * seconds / radius);
    }
    match gait.drive {
        // It knows only full turns, so it goes straight once it is within half of one.
        Drive::Walker if angle.abs() <= max_turn / 2.0 => Action::new(pace > 0.0, Turn::Straight, false),
        Drive::Walker => Action::new(pace > 0.0, if angle > 0.0 { Turn::Left } else { Turn::Right }, false),
        Drive::Unicycle => nearest_action([pace * angle.cos().max(0.0), angle / max_turn.max(1e-6), 0.0]),
        Drive::Car => nearest_action([pace, angle / max_turn.max(1e-6), 0.0]),
        Drive::Holonomic => nearest_action([pace * angle.cos(), pace * angle.sin(), 0.0]),
        Drive::Flyer => nearest_action((Vec3A::new(ahead, left, direction.y).normalize_or_zero() * pace).into()),
    }
}

/// What a driven body has besides its place and its velocity.
#[derive(Clone, Copy)]
pub(crate) struct Driver {
    pub limits: Limits,
    /// See [`level_facing`].
    pub facing: Vec2,
}

impl Driver {
    /// Turns, and gives the velocity with which the step starts. Without footing, only the turn has any effect.
    pub fn drive(&mut self, action: Action, grounded: bool, velocity: Vec3A) -> Vec3A {
        let Limits { gait, floats, .. } = self.limits;
        let mut next = if gait.turns() { self.roll(action, velocity) } else { self.slide(action, velocity) };
        if !floats {
            next.y = if gait.drive == Drive::Walker && action.jumps() { gait.jump_speed } else { velocity.y };
        }
        if grounded || floats { next } else { velocity }
    }

    /// Along where it faces, with no slip to the side.
    fn roll(&mut self, action: Action, velocity: Vec3A) -> Vec3A {
        let Limits { gait, reverse_speed, max_change, max_turn, turn_per_speed, .. } = self.limits;
        let [forward, left, _] = action.controls();
        let wanted = forward * if forward < 0.0 { reverse_speed } else { gait.speed };
        let before = velocity.xz().dot(self.facing);
        let speed = wanted.max(before - max_change).min(before + max_change);
        let rate =
            if gait.drive == Drive::Car { (speed * turn_per_speed).clamp(-max_turn, max_turn) } else { max_turn };
        if left != 0.0 {
            self.facing = Vec2::from_angle(-left * rate).rotate(self.facing).normalize();
        }
        Vec3A::new(self.facing.x, 0.0, self.facing.y) * speed
    }

    /// In any direction.
    fn slide(&self, action: Action, velocity: Vec3A) -> Vec3A {
        let Limits { gait, max_change, .. } = self.limits;
        let [forward, left, up] = action.controls();
        let freedom = Vec3A::new(1.0, f32::from(gait.drive == Drive::Flyer), 1.0);
        let level = self.facing * forward - self.facing.perp() * left;
        let wanted = (Vec3A::new(level.x, up, level.y) * freedom).clamp_length_max(1.0) * gait.speed;
        let velocity = velocity * freedom;
        velocity + (wanted - velocity).clamp_length_max(max_change)
    }
}
