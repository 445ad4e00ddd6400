//! Bodies that are driven by actions.

use crate::ball::MAX_SPEED;
use glam::{Quat, Vec2, Vec3A, Vec3Swizzles};
use mindseye_shaders::sketch::{JUMP, LEFT, RIGHT, RUN};
use mindseye_types::{Invalid, check};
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
    #[inline]
    pub fn new(run: bool, turn: Turn, jump: bool) -> Self {
        let turn = match turn {
            Turn::Left => LEFT,
            Turn::Straight => 0,
            Turn::Right => RIGHT,
        };
        Self(((u32::from(run) * RUN) | (u32::from(jump) * JUMP) | turn) as u8)
    }

    /// Whether it runs.
    #[inline]
    pub fn runs(self) -> bool {
        action_bits(self) & RUN != 0
    }

    /// Whether it jumps.
    #[inline]
    pub fn jumps(self) -> bool {
        action_bits(self) & JUMP != 0
    }

    /// Which way it turns.
    #[inline]
    pub fn turn(self) -> Turn {
        match action_bits(self) & (LEFT | RIGHT) {
            0 => Turn::Straight,
            RIGHT => Turn::Right,
            _ => Turn::Left,
        }
    }
}

/// An action as the shaders read it.
#[inline]
pub fn action_bits(action: Action) -> u32 {
    action.0.into()
}

/// How a body answers to [`Action`]s.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
        check::between("speed", self.speed, 0.0, MAX_SPEED)?;
        check::not_negative("turn_degrees", self.turn_degrees)?;
        check::between("jump_speed", self.jump_speed, 0.0, MAX_SPEED)
    }
}

/// The cosine and sine of one step's turn.
pub fn turn_per_step(gait: &Gait, seconds: f32) -> Vec2 {
    Vec2::from_angle(gait.turn_degrees.to_radians() * seconds)
}

/// The X and Z of the level direction that a body faces: that of its local −Z.
pub fn level_facing(rotation: Quat) -> Vec2 {
    (rotation * Vec3A::NEG_Z).xz().normalize_or(Vec2::NEG_Y)
}

/// What a driven body has besides its place and its velocity.
#[derive(Clone, Copy)]
pub(crate) struct Driver {
    pub gait: Gait,
    /// See [`level_facing`].
    pub facing: Vec2,
}

impl Driver {
    /// Turns, and gives the velocity with which the step starts.
    pub fn drive(&mut self, action: Action, grounded: bool, velocity: Vec3A, seconds: f32) -> Vec3A {
        if action.turn() != Turn::Straight {
            let turn = turn_per_step(&self.gait, seconds);
            let sine = if action.turn() == Turn::Left { turn.y } else { -turn.y };
            self.facing = self.facing * turn.x - self.facing.perp() * sine;
        }
        if !grounded {
            return velocity;
        }
        let level = self.facing * if action.runs() { self.gait.speed } else { 0.0 };
        let upwards = if action.jumps() { self.gait.jump_speed } else { velocity.y };
        Vec3A::new(level.x, upwards, level.y)
    }
}
