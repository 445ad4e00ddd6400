//! What goes into a tier, and what comes out.

use crate::image::check_velocity;
use crate::{Action, MentalImage};
use mindseye_types::{Invalid, check};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// What a playout is for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    pub(crate) within: f32,
}

impl Goal {
    /// Bring the actor's centre nearer than `within` to that of any sought thing. The playout ends there.
    pub fn reach(within: f32) -> Self {
        Self { within }
    }
}

/// How time is cut up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    pub(crate) step_seconds: f32,
    pub(crate) steps_per_action: u32,
}

impl Timing {
    /// Steps of `step_seconds`, of which each action lasts `steps_per_action`.
    pub fn new(step_seconds: f32, steps_per_action: u32) -> Self {
        Self { step_seconds, steps_per_action }
    }
}

/// One image, and many action sequences to play out from it.
#[derive(Clone, Debug)]
pub struct Playouts {
    pub(crate) image: Arc<MentalImage>,
    pub(crate) goal: Goal,
    pub(crate) timing: Timing,
    /// Actions in each sequence.
    pub(crate) length: usize,
    /// Shaped (playouts, length).
    pub(crate) actions: Arc<[Action]>,
    /// Shaped (playouts, things), or empty.
    pub(crate) velocities: Arc<[[f32; 3]]>,
}

impl Playouts {
    /// The most sequences from one image.
    pub const MOST_SEQUENCES: usize = 1 << 20;
    /// The most actions in a sequence.
    pub const MOST_ACTIONS: usize = 1 << 14;
    /// The most steps in a playout.
    pub const MOST_STEPS: u32 = 1 << 20;

    /// The sequences must be equally long; their length sets the horizon.
    pub fn new(
        image: MentalImage,
        goal: Goal,
        timing: Timing,
        sequences: &[impl AsRef<[Action]>],
    ) -> Result<Self, Invalid> {
        let length = sequences.first().map_or(0, |sequence| sequence.as_ref().len());
        Self::check(&image, goal, timing, sequences.len(), length)?;
        if let Some(index) = sequences.iter().position(|sequence| sequence.as_ref().len() != length) {
            return Err(Invalid::new(
                format!("sequences[{index}]"),
                format!("must have {length} actions, as the first has"),
            ));
        }
        let actions = sequences.iter().flat_map(AsRef::as_ref).copied().collect();
        Ok(Self { image: image.into(), goal, timing, length, actions, velocities: Arc::default() })
    }

    pub(crate) fn check(
        image: &MentalImage,
        goal: Goal,
        timing: Timing,
        count: usize,
        length: usize,
    ) -> Result<(), Invalid> {
        image.validate().map_err(|error| error.within("image"))?;
        check::not_negative("within", goal.within)?;
        check::between("step_seconds", timing.step_seconds, 1e-5, 1.0)?;
        check::between("playouts", count, 1, Self::MOST_SEQUENCES)?;
        check::between("actions", length, 1, Self::MOST_ACTIONS)?;
        check::between("steps_per_action", timing.steps_per_action, 1, Self::MOST_STEPS / length as u32)
    }

    /// Gives each playout starting velocities of its own, shaped (playouts, things). Those of fixed things are unused.
    pub fn with_velocities(self, velocities: &[[f32; 3]]) -> Result<Self, Invalid> {
        let (given, wanted) = (velocities.len(), self.count() * self.image.things.len());
        check::that(
            given == wanted,
            "velocities",
            format_args!("has {given} rows, not one per playout and thing: {wanted}"),
        )?;
        velocities.iter().try_for_each(|velocity| check_velocity("velocities", *velocity))?;
        Ok(Self { velocities: velocities.into(), ..self })
    }

    /// The number of sequences.
    pub fn count(&self) -> usize {
        self.actions.len() / self.length
    }

    pub(crate) fn steps(&self) -> u32 {
        self.length as u32 * self.timing.steps_per_action
    }

    pub(crate) fn sequence(&self, playout: usize) -> &[Action] {
        &self.actions[playout * self.length..][..self.length]
    }

    pub(crate) fn velocity(&self, playout: usize, thing: usize) -> [f32; 3] {
        let things = &self.image.things;
        self.velocities.get(playout * things.len() + thing).copied().unwrap_or(things[thing].velocity)
    }
}

/// How a playout ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The id of the sought thing that was reached, if any.
    pub reached: Option<u32>,
    /// The simulated time up to the goal, or else the horizon.
    pub seconds: f32,
    /// The least distance to a sought thing; infinite if there is none.
    pub closest: f32,
    /// Where the actor ended.
    pub position: [f32; 3],
}

impl Outcome {
    /// Above 1 if the goal was reached, and the sooner the higher; otherwise from 0 to 1, and the closer the higher.
    /// A playout that went non-finite scores −1.
    pub fn score(&self) -> f32 {
        match self.reached {
            _ if !self.position.iter().all(|x| x.is_finite()) => -1.0,
            Some(_) => 1.0 + 1.0 / (1.0 + self.seconds),
            None => 1.0 / (1.0 + self.closest),
        }
    }
}
