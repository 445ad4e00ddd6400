//! What the stages of one thought share, and what working on a goal gives.

use crate::goal::Progress;
use crate::situation::{EventRecord, Situation};
use crate::spec::AgentSpec;
use mindseye_types::{Act, Intent, Movement, Stream};

/// What the stages of one thought share.
pub struct Thinking<'a> {
    pub spec: &'a AgentSpec,
    /// The values that were drawn for this agent.
    pub drawn: &'a [f32],
    pub now: Situation,
    /// Since the last thought.
    pub seconds: f32,
    pub random: &'a mut Stream,
    pub events: &'a mut Vec<EventRecord>,
    /// Where it is wandering, if it is.
    pub course: Option<f32>,
}

/// What an open goal wants of the body.
#[derive(Clone, Copy, Debug)]
pub struct Bid {
    pub intent: Intent,
    /// The inverse of the distance to its target.
    pub priority: f32,
}

/// What comes of working on a goal for one thought.
pub enum Step {
    Done,
    Failed,
    /// It goes on, and asks nothing of the body.
    Wait,
    /// It goes on, if it gets the body.
    Bid(Bid),
}

impl Step {
    pub fn bid(intent: Intent, distance: f32) -> Self {
        Self::Bid(Bid { intent, priority: 1.0 / distance.max(1e-3) })
    }

    pub fn moving(movement: Movement, distance: f32) -> Self {
        Self::bid(Intent { movement, act: None }, distance)
    }

    /// Acting comes before any walk.
    pub fn standing(act: Option<Act>) -> Self {
        Self::bid(Intent { movement: Movement::Stand, act }, 0.0)
    }
}

impl From<Progress> for Step {
    fn from(progress: Progress) -> Self {
        match progress {
            Progress::Stand => Self::moving(Movement::Stand, 1.0),
            Progress::Go { heading, pace } if heading.is_finite() && (0.0..=10.0).contains(&pace) => {
                Self::moving(Movement::Go { heading, pace }, 1.0)
            }
            Progress::Done => Self::Done,
            Progress::Go { .. } | Progress::Failed => Self::Failed,
        }
    }
}
