//! One image with sequences of actions.

use crate::goal::Goal;
use crate::image::{MentalImage, check_velocity};
use crate::outcome::Outcome;
use crate::played::Played;
use crate::premise::Premise;
use crate::sequences::SequenceList;
use crate::start::Start;
use crate::timing::{self, Timing};
use crate::trial::Trial;
use mindseye_motion::Action;
use mindseye_types::{Invalid, check};
use std::sync::Arc;

/// One image, and many action sequences to play out from it. A [`Batch`](crate::Batch) is for an image that is played
/// again and again.
#[derive(Clone, Debug)]
pub struct Playouts {
    premise: Arc<Premise>,
    start: Arc<Start>,
    pub(crate) sequences: Arc<SequenceList>,
    /// Shaped (playouts, things), or empty.
    velocities: Arc<[[f32; 3]]>,
    /// The steps between two frames of a trajectory.
    pub(crate) trace_every: Option<u32>,
}

impl Playouts {
    /// The most sequences from one image.
    pub const MOST_SEQUENCES: usize = timing::MAX_SEQUENCES;
    /// The most actions in a sequence.
    pub const MOST_ACTIONS: usize = timing::MAX_ACTIONS;
    /// The most sequences times the actions in the longest.
    pub const MOST_ACTIONS_IN_ALL: usize = timing::MAX_ACTIONS_IN_ALL;
    /// The most steps in a playout.
    pub const MOST_STEPS: u32 = timing::MAX_STEPS;
    /// The most positions in all trajectories from one image.
    pub const MOST_TRACED: u64 = timing::MAX_TRACED;

    /// Each playout lasts as long as its sequence, unless its goal ends it.
    pub fn new(
        image: MentalImage,
        goal: Goal,
        timing: Timing,
        sequences: &[impl AsRef<[Action]>],
    ) -> Result<Self, Invalid> {
        let longest = sequences.iter().map(|sequence| sequence.as_ref().len()).max().unwrap_or(0);
        let premise = Premise::new(image, goal, timing)?;
        let start = Start::of_image(&premise.cast, timing.steps_for(sequences.len(), longest)?);
        let mut all = SequenceList::new(longest);
        for sequence in sequences {
            all.push(sequence.as_ref().iter().copied());
        }
        Ok(Self::from_parts(&premise.into(), &start.into(), all))
    }

    pub(crate) fn from_parts(premise: &Arc<Premise>, start: &Arc<Start>, sequences: SequenceList) -> Self {
        Self {
            premise: premise.clone(),
            start: start.clone(),
            sequences: sequences.into(),
            velocities: Arc::default(),
            trace_every: None,
        }
    }

    /// Gives each playout starting velocities of its own, shaped (playouts, things). Those of fixed things are unused.
    pub fn with_velocities(self, velocities: &[[f32; 3]]) -> Result<Self, Invalid> {
        let given = velocities.len();
        let wanted = self.paths();
        let problem = format_args!("has {given} rows, not one per playout and thing: {wanted}");
        check::that(given == wanted, "velocities", problem)?;
        velocities.iter().try_for_each(|velocity| check_velocity("velocities", *velocity))?;
        Ok(Self { velocities: velocities.into(), ..self })
    }

    /// Gives each outcome a [`Trajectory`](crate::Trajectory), with a frame every so many steps.
    pub fn traced(self, every: u32) -> Result<Self, Invalid> {
        timing::check_trace(self.paths(), self.start.steps, every)?;
        Ok(Self { trace_every: Some(every), ..self })
    }

    /// The number of sequences.
    pub fn count(&self) -> usize {
        self.sequences.count()
    }

    fn paths(&self) -> usize {
        self.count() * self.premise.cast.image.things.len()
    }

    pub(crate) fn trial(&self) -> Trial<'_> {
        let trial = Trial::new(&self.premise, &self.start, self.sequences.view());
        Trial { velocities: &self.velocities, trace_every: self.trace_every, ..trial }
    }

    pub(crate) fn outcomes(&self, played: &Played) -> Vec<Outcome> {
        (0..self.count()).map(|playout| played.outcome(&self.premise, &self.start, playout)).collect()
    }
}
