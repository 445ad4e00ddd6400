//! What goes into a tier.

use crate::goal::Test;
use crate::image::check_velocity;
use crate::{Action, Goal, MentalImage, Outcome, Trajectory, Verdict};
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
        &self.actions[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Action]> {
        (0..self.count()).map(|index| self.get(index))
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
        let (all, most) = (count * actions, Playouts::MOST_ACTIONS_IN_ALL);
        check::that(all <= most, "playouts", format_args!("times their actions come to {all}; the limit is {most}"))?;
        let steps = actions as u32 * timing.steps_per_action;
        Ok(Self { image: image.into(), goal, timing, steps, tracks: OnceLock::new() })
    }

    /// Refuses trajectories that would not fit in memory.
    pub fn check_trace(&self, count: usize, every: u32) -> Result<(), Invalid> {
        check::between("trace_every", every, 1, Playouts::MOST_STEPS)?;
        let all = count as u64 * u64::from(self.steps / every + 1) * self.image.things.len() as u64;
        let most = Playouts::MOST_TRACED;
        check::that(all <= most, "trace_every", format_args!("gives {all} positions; the limit is {most}"))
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
        let (premise, mut all) = (Premise::new(image, goal, timing, sequences.len(), longest)?, Sequences::default());
        sequences.iter().for_each(|sequence| all.push(sequence.as_ref().iter().copied()));
        Ok(Self::from_premise(premise.into(), all))
    }

    pub(crate) fn from_premise(premise: Arc<Premise>, sequences: Sequences) -> Self {
        Self { premise, sequences: sequences.into(), velocities: Arc::default(), trace_every: None }
    }

    /// Gives each playout starting velocities of its own, shaped (playouts, things). Those of fixed things are unused.
    pub fn with_velocities(self, velocities: &[[f32; 3]]) -> Result<Self, Invalid> {
        let (given, wanted) = (velocities.len(), self.count() * self.premise.image.things.len());
        check::that(
            given == wanted,
            "velocities",
            format_args!("has {given} rows, not one per playout and thing: {wanted}"),
        )?;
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

    pub(crate) fn steps(&self, playout: usize) -> u32 {
        self.sequences.get(playout).len() as u32 * self.premise.timing.steps_per_action
    }

    pub(crate) fn velocity(&self, playout: usize, thing: usize) -> [f32; 3] {
        let things = &self.premise.image.things;
        self.velocities.get(playout * things.len() + thing).copied().unwrap_or(things[thing].velocity)
    }

    /// Adds what needs no playing out: effort, and the odds of an uncertain thing.
    pub(crate) fn outcome(&self, playout: usize, progress: Progress) -> Outcome {
        let Premise { image, goal, timing, .. } = &*self.premise;
        let Progress { verdict, steps, closest, position, .. } = progress;
        let starts = (0..steps).step_by(timing.steps_per_action as usize);
        let exerted = starts.zip(self.sequences.get(playout)).filter(|(_, action)| action.runs() || action.jumps());
        let effort = exerted.map(|(start, _)| (steps - start).min(timing.steps_per_action)).sum::<u32>();
        let cost = progress.cost + goal.effort * effort as f32 * timing.step_seconds;
        let verdict = if cost.is_finite() { verdict } else { Verdict::Invalid };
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
        let (reached, seconds) = (reached.map(|thing| thing.id), steps as f32 * timing.step_seconds);
        Outcome { verdict, reached, chance, seconds, closest, cost, position, trajectory }
    }
}
