//! How time is cut up, and how much can be played at once.

use mindseye_types::{Invalid, check};

pub const MAX_SEQUENCES: usize = 1 << 20;
pub const MAX_ACTIONS: usize = 1 << 14;
pub const MAX_ACTIONS_IN_ALL: usize = 1 << 28;
pub const MAX_STEPS: u32 = 1 << 20;
pub const MAX_TRACED: u64 = 1 << 26;

/// How time is cut up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    pub(crate) step_seconds: f32,
    pub(crate) steps_per_action: u32,
}

impl Timing {
    /// Steps of `step_seconds`, of which each action lasts `steps_per_action`.
    pub fn new(step_seconds: f32, steps_per_action: u32) -> Self {
        Self { step_seconds, steps_per_action }
    }

    pub(crate) fn action_seconds(self) -> f32 {
        self.step_seconds * self.steps_per_action as f32
    }

    /// `actions` is the length of the longest sequence.
    pub(crate) fn validate(self, actions: usize) -> Result<(), Invalid> {
        check::between("step_seconds", self.step_seconds, 1e-5, 1.0)?;
        check::between("actions", actions, 1, MAX_ACTIONS)?;
        check::between("steps_per_action", self.steps_per_action, 1, MAX_STEPS / actions as u32)
    }

    /// The steps of `count` sequences of up to `actions` actions. It refuses too many before anything is allocated for them.
    pub(crate) fn steps_for(self, count: usize, actions: usize) -> Result<u32, Invalid> {
        check::between("playouts", count, 1, MAX_SEQUENCES)?;
        self.validate(actions)?;
        let all = count * actions;
        let problem = format_args!("times their actions come to {all}; the limit is {MAX_ACTIONS_IN_ALL}");
        check::that(all <= MAX_ACTIONS_IN_ALL, "playouts", problem)?;
        Ok(actions as u32 * self.steps_per_action)
    }
}

/// Refuses trajectories that would not fit in memory. `paths` are the playouts times the things.
pub fn check_trace(paths: usize, steps: u32, every: u32) -> Result<(), Invalid> {
    check::between("trace_every", every, 1, MAX_STEPS)?;
    let all = paths as u64 * u64::from(steps / every + 1);
    check::that(all <= MAX_TRACED, "trace_every", format_args!("gives {all} positions; the limit is {MAX_TRACED}"))
}
