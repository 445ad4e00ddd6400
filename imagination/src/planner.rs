//! Deciding by playouts: random action sequences, screened by sketches and confirmed by physics.

use crate::imagination::Tiers;
use crate::sketch::Sketch;
use crate::{Action, Error, Goal, MentalImage, Outcome, Playouts, Timing, Turn};
use mindseye_types::{Invalid, Purpose, Stream, check};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// How hard to think.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Search {
    /// The sequences to sketch.
    pub playouts: usize,
    /// The actions in each.
    pub actions: usize,
    /// How many of the best go on to the physics tier. Where the image cannot be sketched, only this many are tried.
    pub confirm: usize,
}

impl Search {
    /// `playouts` sequences of `actions` actions, of which the best four are confirmed.
    pub fn new(playouts: usize, actions: usize) -> Self {
        Self { playouts, actions, confirm: 4 }
    }
}

/// An agent's request for a plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Question {
    /// The world as it stands.
    pub image: MentalImage,
    /// What to achieve.
    pub goal: Goal,
    /// How time is cut up.
    pub timing: Timing,
    /// How hard to think.
    pub search: Search,
    /// The plan that the agent is following. It competes with the random ones.
    pub current: Vec<Action>,
    /// How many of its actions will have been carried out when the answer comes. Every sequence starts with those.
    pub committed: usize,
    /// Picks the random sequences.
    pub seed: u64,
}

impl Question {
    /// A question from an agent that has no plan yet, and waits for the answer.
    pub fn new(image: MentalImage, goal: Goal, timing: Timing, search: Search, seed: u64) -> Self {
        Self { image, goal, timing, search, current: Vec::new(), committed: 0, seed }
    }

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        Playouts::check(&self.image, self.goal, self.timing, self.search.playouts, self.search.actions)?;
        check::between("confirm", self.search.confirm, 1, Playouts::MOST_SEQUENCES)?;
        check::between("committed", self.committed, 0, self.search.actions - 1)
    }

    /// The current plan, then ORPHEUS's uniformly random sequences.
    fn into_playouts(self) -> Playouts {
        let (Search { playouts, actions: length, .. }, mut random) =
            (self.search, Stream::new(self.seed, 0, 0, Purpose::Imagine));
        let choices: [Action; 12] = std::array::from_fn(|n| {
            Action::new(n % 2 == 0, [Turn::Left, Turn::Straight, Turn::Right][n / 4], n % 4 < 2)
        });
        let action = |index: usize| match index < length || index % length < self.committed {
            true => self.current.get(index % length).copied().unwrap_or(Action::REST),
            false => choices[random.below(choices.len())],
        };
        let actions = (0..playouts * length).map(action).collect();
        Playouts {
            image: self.image.into(),
            goal: self.goal,
            timing: self.timing,
            length,
            actions,
            velocities: Arc::default(),
        }
    }
}

/// The best sequence that was found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Answer {
    /// From the moment of the question up to the goal or the horizon, so the committed actions come first.
    pub actions: Vec<Action>,
    /// What the physics tier expects of it.
    pub outcome: Outcome,
}

/// Indices from the best outcome to the worst. Equals keep their order, so the current plan wins a tie.
fn ranking(outcomes: &[Outcome]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..outcomes.len()).collect();
    order.sort_by(|a, b| outcomes[*b].score().total_cmp(&outcomes[*a].score()));
    order
}

pub fn answer(tiers: &Tiers, questions: Vec<Question>) -> Result<Vec<Answer>, Error> {
    let confirm: Vec<usize> = questions.iter().map(|question| question.search.confirm).collect();
    let all: Vec<Playouts> = questions.into_iter().map(Question::into_playouts).collect();
    let (sketched, sketches): (Vec<usize>, Vec<Sketch<'_>>) =
        all.iter().enumerate().filter_map(|(index, playouts)| Some((index, Sketch::new(playouts).ok()?))).unzip();
    let mut orders: Vec<Vec<usize>> = all.iter().map(|playouts| (0..playouts.count()).collect()).collect();
    for (index, outcomes) in sketched.into_iter().zip(tiers.sketch(&sketches)?) {
        orders[index] = ranking(&outcomes);
    }
    let shortlist = |((playouts, order), confirm): ((&Playouts, Vec<usize>), usize)| {
        let actions = order.into_iter().take(confirm).flat_map(|index| playouts.sequence(index)).copied().collect();
        Playouts { actions, ..playouts.clone() }
    };
    let shortlists: Vec<Playouts> = all.iter().zip(orders).zip(confirm).map(shortlist).collect();
    let best = |(playouts, outcomes): (&Playouts, Vec<Outcome>)| {
        let (index, Timing { step_seconds, steps_per_action }) = (ranking(&outcomes)[0], playouts.timing);
        let used = ((outcomes[index].seconds / step_seconds).round() as u32).div_ceil(steps_per_action) as usize;
        Answer { actions: playouts.sequence(index).iter().take(used).copied().collect(), outcome: outcomes[index] }
    };
    Ok(shortlists.iter().zip(tiers.physics(&shortlists)?).map(best).collect())
}
