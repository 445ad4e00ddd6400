//! The action-driven self.

use super::FASTEST;
use glam::{Vec2, Vec3A};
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
    pub fn new(run: bool, turn: Turn, jump: bool) -> Self {
        let bits = [(run, RUN), (jump, JUMP), (turn == Turn::Left, LEFT), (turn == Turn::Right, RIGHT)];
        Self(bits.iter().filter(|(set, _)| *set).map(|(_, bit)| *bit as u8).sum())
    }

    /// Whether it runs.
    pub fn runs(self) -> bool {
        self.bits() & RUN != 0
    }

    /// Whether it jumps.
    pub fn jumps(self) -> bool {
        self.bits() & JUMP != 0
    }

    /// Which way it turns.
    pub fn turn(self) -> Turn {
        match self.bits() & (LEFT | RIGHT) {
            0 => Turn::Straight,
            RIGHT => Turn::Right,
            _ => Turn::Left,
        }
    }

    pub(crate) fn bits(self) -> u32 {
        self.0.into()
    }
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
