//! What a batch's playouts came to.

use crate::outcome::{Outcome, Verdict};
use crate::played::{Played, verdict_of};
use crate::premise::Premise;
use crate::rehearsal::State;
use crate::start::{Situation, Start};
use mindseye_motion::Action;
use mindseye_types::{Invalid, check};
use std::sync::Arc;

/// The playouts of a [`Batch`](crate::Batch), shaped (starts, playouts). All but the costs is worked out when it is read.
#[derive(Debug)]
pub struct Rollouts {
    pub(crate) premise: Arc<Premise>,
    pub(crate) starts: Vec<Start>,
    /// By start.
    pub(crate) played: Vec<Played>,
}

impl Rollouts {
    /// The numbers of starts, and of playouts from each.
    pub fn shape(&self) -> [usize; 2] {
        [self.played.len(), self.played[0].endings.len()]
    }

    /// Each playout's costs up to its end, start by start.
    pub fn costs(&self) -> impl Iterator<Item = f32> {
        self.played.iter().flat_map(|played| played.endings.iter().map(|ending| ending.cost))
    }

    /// Why each playout ended, start by start.
    pub fn verdicts(&self) -> impl Iterator<Item = Verdict> {
        self.played.iter().flat_map(|played| played.endings.iter().map(verdict_of))
    }

    /// How one playout ended.
    ///
    /// # Panics
    /// This and the next two panic for a playout that is not within the [`shape`](Self::shape).
    pub fn outcome(&self, start: usize, playout: usize) -> Outcome {
        self.played[start].outcome(&self.premise, &self.starts[start], playout)
    }

    /// All things at its end, in the image's order.
    pub fn final_states(&self, start: usize, playout: usize) -> Vec<State> {
        let motions = self.played[start].last_motions(&self.starts[start], playout);
        motions.into_iter().enumerate().map(|(thing, motion)| State::new(&self.premise.cast, thing, motion)).collect()
    }

    /// What the actor did in its last step.
    pub fn last_action(&self, start: usize, playout: usize) -> Option<Action> {
        self.played[start].last_actions[playout]
    }

    /// A start from which to go on.
    pub(crate) fn end(&self, start: usize, playout: usize) -> Result<Situation, Invalid> {
        let [starts, playouts] = self.shape();
        check::between("start", start, 0, starts - 1)?;
        check::between("playout", playout, 0, playouts - 1)?;
        let is_valid = verdict_of(&self.played[start].endings[playout]) != Verdict::Invalid;
        check::that(is_valid, "playout", format_args!("is {playout} of start {start}, which is invalid"))?;
        Ok(Situation {
            motions: self.played[start].last_motions(&self.starts[start], playout),
            uncertainties: self.starts[start].situation.uncertainties.clone(),
            last_action: self.last_action(start, playout),
        })
    }
}
