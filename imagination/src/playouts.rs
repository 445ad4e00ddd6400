//! What goes into a tier.

use crate::goal::{Goal, Test};
use crate::image::{MentalImage, check_velocity};
use crate::outcome::{Outcome, Trajectory, Verdict};
use mindseye_motion::Action;
use mindseye_types::{Invalid, check};
use std::sync::{Arc, OnceLock};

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
        check::between("actions", actions, 1, Playouts::MOST_ACTIONS)?;
        check::between("steps_per_action", self.steps_per_action, 1, Playouts::MOST_STEPS / actions as u32)
    }
}

/// Action sequences, end to end.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sequences {
    actions: Vec<Action>,
    ends: Vec<usize>,
}

impl Sequences {
    pub fn push(&mut self, actions: impl IntoIterator<Item = Action>) {
        self.actions.extend(actions);
        self.ends.push(self.actions.len());
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, index: usize) -> &[Action] {
        let start = if index == 0 { 0 } else { self.ends[index - 1] };
        &self.actions[start..self.ends[index]]
    }

    /// The number of actions with which all sequences start.
    pub fn common_start(&self) -> usize {
        let as_the_first = |index: usize| self.get(index).iter().zip(self.get(0)).take_while(|(a, b)| a == b).count();
        (0..self.count()).map(as_the_first).min().unwrap_or(0)
    }
}

/// All that the playouts from one image have in common.
#[derive(Debug)]
pub(crate) struct Premise {
    pub image: Arc<MentalImage>,
    pub goal: Goal,
    pub timing: Timing,
    /// The steps of the longest playout that may be asked for.
    pub steps: u32,
    /// The velocity at each step of each thing that has a learned model. No action can change them.
    pub tracks: OnceLock<Vec<[f32; 3]>>,
}

impl Premise {
    /// Checks everything, for `count` sequences of up to `actions` actions, before anything is allocated for them.
    pub fn new(image: MentalImage, goal: Goal, timing: Timing, count: usize, actions: usize) -> Result<Self, Invalid> {
        image.validate().map_err(|error| error.within("image"))?;
        goal.validate().map_err(|error| error.within("goal"))?;
        check::between("playouts", count, 1, Playouts::MOST_SEQUENCES)?;
        timing.validate(actions)?;
        let all = count * actions;
        let max = Playouts::MOST_ACTIONS_IN_ALL;
        check::that(all <= max, "playouts", format_args!("times their actions come to {all}; the limit is {max}"))?;
        let steps = actions as u32 * timing.steps_per_action;
        Ok(Self { image: image.into(), goal, timing, steps, tracks: OnceLock::new() })
    }

    /// Refuses trajectories that would not fit in memory.
    pub fn check_trace(&self, count: usize, every: u32) -> Result<(), Invalid> {
        check::between("trace_every", every, 1, Playouts::MOST_STEPS)?;
        let all = count as u64 * u64::from(self.steps / every + 1) * self.image.things.len() as u64;
        let max = Playouts::MOST_TRACED;
        check::that(all <= max, "trace_every", format_args!("gives {all} positions; the limit is {max}"))
    }
}

/// How a tier left a playout.
#[derive(Clone, Debug)]
pub(crate) struct Progress {
    pub verdict: Verdict,
    /// The index of the thing that met the aim.
    pub reached: Option<usize>,
    pub steps: u32,
    pub closest: f32,
    pub cost: f32,
    pub position: [f32; 3],
    /// Shaped (frames, things).
    pub trace: Vec<[f32; 3]>,
}

/// One image, and many action sequences to play out from it.
#[derive(Clone, Debug)]
pub struct Playouts {
    pub(crate) premise: Arc<Premise>,
    pub(crate) sequences: Arc<Sequences>,
    /// Shaped (playouts, things), or empty.
    pub(crate) velocities: Arc<[[f32; 3]]>,
    /// The steps between two frames of a trajectory.
    pub(crate) trace_every: Option<u32>,
}

impl Playouts {
    /// The most sequences from one image.
    pub const MOST_SEQUENCES: usize = 1 << 20;
    /// The most actions in a sequence.
    pub const MOST_ACTIONS: usize = 1 << 14;
    /// The most sequences times the actions in the longest.
    pub const MOST_ACTIONS_IN_ALL: usize = 1 << 28;
    /// The most steps in a playout.
    pub const MOST_STEPS: u32 = 1 << 20;
    /// The most positions in all trajectories from one image.
    pub const MOST_TRACED: u64 = 1 << 26;

    /// Each playout lasts as long as its sequence, unless its goal ends it.
    pub fn new(
        image: MentalImage,
        goal: Goal,
        timing: Timing,
        sequences: &[impl AsRef<[Action]>],
    ) -> Result<Self, Invalid> {
        let longest = sequences.iter().map(|sequence| sequence.as_ref().len()).max().unwrap_or(0);
        let premise = Premise::new(image, goal, timing, sequences.len(), longest)?;
        let mut all = Sequences::default();
        for sequence in sequences {
            all.push(sequence.as_ref().iter().copied());
        }
        Ok(Self::from_premise(premise.into(), all))
    }

    pub(crate) fn from_premise(premise: Arc<Premise>, sequences: Sequences) -> Self {
        Self { premise, sequences: sequences.into(), velocities: Arc::default(), trace_every: None }
    }

    /// Gives each playout starting velocities of its own, shaped (playouts, things). Those of fixed things are unused.
    pub fn with_velocities(self, velocities: &[[f32; 3]]) -> Result<Self, Invalid> {
        let given = velocities.len();
        let wanted = self.count() * self.premise.image.things.len();
        let problem = format_args!("has {given} rows, not one per playout and thing: {wanted}");
        check::that(given == wanted, "velocities", problem)?;
        velocities.iter().try_for_each(|velocity| check_velocity("velocities", *velocity))?;
        Ok(Self { velocities: velocities.into(), ..self })
    }

    /// Gives each outcome a [`Trajectory`], with a frame every so many steps.
    pub fn traced(self, every: u32) -> Result<Self, Invalid> {
        self.premise.check_trace(self.count(), every)?;
        Ok(Self { trace_every: Some(every), ..self })
    }

    /// The number of sequences.
    pub fn count(&self) -> usize {
        self.sequences.count()
    }

    /// Whether each playout has starting velocities of its own.
    pub(crate) fn varies(&self) -> bool {
        !self.velocities.is_empty()
    }

    pub(crate) fn steps(&self, playout: usize) -> u32 {
        self.sequences.get(playout).len() as u32 * self.premise.timing.steps_per_action
    }

    pub(crate) fn velocity(&self, playout: usize, thing: usize) -> [f32; 3] {
        let things = &self.premise.image.things;
        self.velocities.get(playout * things.len() + thing).copied().unwrap_or(things[thing].velocity)
    }

    /// How many of a playout's first `steps` were spent running or jumping.
    fn strenuous_steps(&self, playout: usize, steps: u32) -> u32 {
        let steps_per_action = self.premise.timing.steps_per_action;
        let starts = (0..steps).step_by(steps_per_action as usize);
        let strenuous = starts.zip(self.sequences.get(playout)).filter(|(_, action)| action.runs() || action.jumps());
        strenuous.map(|(start, _)| (steps - start).min(steps_per_action)).sum()
    }

    /// Adds what needs no playing out: effort, and the odds of an uncertain thing.
    pub(crate) fn outcome(&self, playout: usize, progress: Progress) -> Outcome {
        let Premise { image, goal, timing, .. } = &*self.premise;
        let effort = goal.effort * self.strenuous_steps(playout, progress.steps) as f32 * timing.step_seconds;
        let cost = progress.cost + effort;
        let verdict = if cost.is_finite() { progress.verdict } else { Verdict::Invalid };
        let reached = progress.reached.filter(|_| verdict == Verdict::Met).map(|index| &image.things[index]);
        let chance = match (reached, goal.aim()) {
            // The share of a round Gaussian that lies within the reach.
            (Some(thing), Test::Near { within, .. }) if thing.uncertainty > 0.0 => {
                1.0 - (-0.5 * (within / thing.uncertainty).powi(2)).exp()
            }
            _ => f32::from(verdict == Verdict::Met),
        };
        let trajectory = self.trace_every.map(|every| Trajectory {
            interval: every as f32 * timing.step_seconds,
            ids: image.things.iter().map(|thing| thing.id).collect(),
            positions: progress.trace,
        });
        Outcome {
            verdict,
            reached: reached.map(|thing| thing.id),
            chance,
            seconds: progress.steps as f32 * timing.step_seconds,
            closest: progress.closest,
            cost,
            position: progress.position,
            trajectory,
        }
    }
}
