//! What an actor does for a moment.

use mindseye_shaders::sketch::{CONTROL_STEPS, JUMP_THRESHOLD};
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

/// Three controls from −1 to 1: forward, left and up. The [`Drive`](crate::Drive) says what they do.
///
/// The twelve actions of ORPHEUS's cat are those that [`new`](Self::new) makes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, bytemuck::NoUninit)]
#[serde(from = "Code", into = "Code")]
#[repr(transparent)]
pub struct Action([f32; 3]);

/// No control is NaN.
impl Eq for Action {}

impl Action {
    /// Stand still.
    pub const REST: Self = Self([0.0; 3]);

    /// Running and jumping take effect only on the ground.
    #[inline]
    pub fn new(run: bool, turn: Turn, jump: bool) -> Self {
        let left = match turn {
            Turn::Left => 1.0,
            Turn::Straight => 0.0,
            Turn::Right => -1.0,
        };
        Self([run.into(), left, jump.into()])
    }

    /// Any controls from −1 to 1. They are kept to six decimal places or so.
    pub fn from_controls(controls: [f32; 3]) -> Result<Self, Invalid> {
        controls.iter().try_for_each(|control| check::between("controls", *control, -1.0, 1.0))?;
        Ok(nearest_action(controls))
    }

    /// Forward, left and up.
    #[inline]
    pub fn controls(self) -> [f32; 3] {
        self.0
    }

    /// Whether it goes forward.
    #[inline]
    pub fn runs(self) -> bool {
        self.0[0] > 0.0
    }

    /// Whether it makes a walker jump.
    #[inline]
    pub fn jumps(self) -> bool {
        self.0[2] > JUMP_THRESHOLD
    }

    /// Which way it turns.
    #[inline]
    pub fn turn(self) -> Turn {
        match self.0[1] {
            0.0 => Turn::Straight,
            ..0.0 => Turn::Right,
            _ => Turn::Left,
        }
    }
}

/// The action that is nearest to finite controls.
#[inline]
pub fn nearest_action(controls: [f32; 3]) -> Action {
    // From 16 to 32, an `f32` is a whole number of control steps.
    Action(controls.map(|control| (control.clamp(-1.0, 1.0) + 24.0) - 24.0))
}

/// An action as it is stored: four flags for one of the twelve, and otherwise the steps of each control.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Action")]
struct Code(u64);

const RUN: u64 = 1;
const JUMP: u64 = 2;
const LEFT: u64 = 4;
const RIGHT: u64 = 8;
const CONTINUOUS: u64 = 1 << 63;
const CONTROL_BITS: usize = 21;

impl From<Action> for Code {
    fn from(action: Action) -> Self {
        if action != Action::new(action.runs(), action.turn(), action.jumps()) {
            let steps = action.0.map(|control| ((control + 1.0) * CONTROL_STEPS) as u64);
            return Self(CONTINUOUS | steps[0] | steps[1] << CONTROL_BITS | steps[2] << (2 * CONTROL_BITS));
        }
        let turn = match action.turn() {
            Turn::Left => LEFT,
            Turn::Straight => 0,
            Turn::Right => RIGHT,
        };
        Self((u64::from(action.runs()) * RUN) | (u64::from(action.jumps()) * JUMP) | turn)
    }
}

impl From<Code> for Action {
    fn from(Code(bits): Code) -> Self {
        if bits & CONTINUOUS != 0 {
            let steps = [0, 1, 2].map(|control| (bits >> (control * CONTROL_BITS)) % (1 << CONTROL_BITS));
            return nearest_action(steps.map(|steps| steps as f32 / CONTROL_STEPS - 1.0));
        }
        let turn = match bits & (LEFT | RIGHT) {
            0 => Turn::Straight,
            RIGHT => Turn::Right,
            _ => Turn::Left,
        };
        Self::new(bits & RUN != 0, turn, bits & JUMP != 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use mindseye_types::{Purpose, Stream};

    #[test]
    fn any_action_is_stored_exactly_and_the_twelve_as_the_first_release_stored_them() {
        assert_eq!(postcard::to_stdvec(&Action::new(true, Turn::Right, true)).unwrap(), [11]);
        assert_eq!(postcard::from_bytes(&[5]), Ok(Action::new(true, Turn::Left, false)));
        let mut random = Stream::new(1, 0, 0, Purpose::Imagine);
        for _ in 0..1000 {
            let controls = [(); 3].map(|()| random.between(-1.2, 1.2).clamp(-1.0, 1.0));
            let action = Action::from_controls(controls).unwrap();
            assert!((0..3).all(|index| (action.controls()[index] - controls[index]).abs() < 1e-6));
            assert_eq!(postcard::from_bytes(&postcard::to_stdvec(&action).unwrap()), Ok(action));
        }
    }
}
