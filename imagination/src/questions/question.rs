//! What an agent asks, and what it is told.

use crate::goal::Goal;
use crate::image::MentalImage;
use crate::outcome::Outcome;
use crate::search::{Search, Tuning};
use crate::timing::Timing;
use glam::Vec3;
use mindseye_motion::Action;
use mindseye_types::{Invalid, check};

/// An agent's request for a plan.
#[derive(Clone, Debug)]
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
    /// For a search over continuous controls.
    pub tuning: Tuning,
    /// The plan that the agent is following, from this moment on. It is played out again, and competes with new ones.
    pub current: Vec<Action>,
    /// How many of its actions will have been carried out when the answer comes. Every sequence starts with those, or with
    /// rests where the plan has run out.
    pub committed: usize,
    /// Picks the random sequences.
    pub seed: u64,
    /// The steps between two frames of the answer's trajectories; at first, those of one action.
    pub trace_every: u32,
}

impl Question {
    /// A question from an agent that has no plan yet, and waits for the answer.
    pub fn new(image: MentalImage, goal: Goal, timing: Timing, search: Search, seed: u64) -> Self {
        Self {
            image,
            goal,
            timing,
            search,
            tuning: Tuning::default(),
            current: Vec::new(),
            committed: 0,
            seed,
            trace_every: timing.steps_per_action,
        }
    }

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        self.search.validate().map_err(|error| error.within("search"))?;
        self.tuning.validate().map_err(|error| error.within("tuning"))?;
        check::between("committed", self.committed, 0, self.search.actions - 1)
    }
}

/// The best plan that was found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Answer {
    /// What to do after the committed actions, up to the goal or the horizon. Empty for a rest.
    pub actions: Vec<Action>,
    /// What the physics tier expects of it, from the moment of the question. `None` if nothing was worth doing.
    pub outcome: Option<Outcome>,
    /// The other playouts that the physics tier tried.
    pub runners_up: Vec<Outcome>,
    /// How many sequences were screened.
    pub playouts: usize,
    pub(super) latency: f32,
}

impl Answer {
    /// Whether the world, once the committed actions are done, has departed from the plan: the actor, or the thing that
    /// the plan is to reach, is gone or more than `tolerance` plus its uncertainty from where it was expected.
    pub fn is_overtaken_by(&self, now: &MentalImage, tolerance: f32) -> bool {
        let Some(Outcome { trajectory: Some(trajectory), reached, .. }) = &self.outcome else { return false };
        let frame = self.latency / trajectory.interval();
        let strays = |id: u32| {
            let at = |frame: f32| trajectory.of(id).nth(frame as usize).map(Vec3::from);
            let Some((earlier, later)) = at(frame.floor()).zip(at(frame.ceil())) else { return false };
            let expected = earlier.lerp(later, frame.fract());
            now.thing(id).is_none_or(|thing| expected.distance(thing.position.into()) > tolerance + thing.uncertainty)
        };
        now.things.iter().filter(|thing| thing.is_actor()).map(|thing| thing.id).chain(*reached).any(strays)
    }
}
