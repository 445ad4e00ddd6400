//! The leaves of plans, as their author wrote them (Vieira et al., 4.4).

use crate::condition::Formula;
use crate::situation::Situation;
use glam::Vec2;
use mindseye_types::{Act, Percept};
use std::fmt;
use std::sync::Arc;

/// A number that may differ between the agents of a kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amount {
    /// It is the same for all.
    Fixed(f32),
    /// Each has its own, at this index of the values that were drawn for it.
    Drawn(usize),
}

impl Amount {
    /// Its value for the agent that has these values.
    #[inline]
    pub fn of(self, drawn: &[f32]) -> f32 {
        match self {
            Self::Fixed(value) => value,
            Self::Drawn(index) => drawn[index],
        }
    }
}

/// What to look for.
#[derive(Clone, Debug)]
pub struct Search {
    /// What will do.
    pub what: Formula,
    /// Whether each kind shares an identifier with that, which is enough for a recall. Empty for no recall.
    pub cues: Vec<bool>,
    /// Whether it takes the match with the shortest way of all that it knows, and changes its mind for a nearer one.
    pub keeps_to_nearest: bool,
}

/// What a programmer's own action says after a step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Progress {
    /// It goes on, standing.
    Stand,
    /// It goes on, walking.
    Go {
        /// Radians about +Y; 0 faces −Z.
        heading: f32,
        /// A share of the body's speed.
        pace: f32,
    },
    /// It is complete.
    Done,
    /// It cannot be completed.
    Failed,
}

/// A programmer's own action. It gets the situation, the target, and the seconds that it has been at work.
#[derive(Clone)]
pub struct CustomAction(pub Arc<Step>);

type Step = dyn Fn(Situation, Option<Percept>, f32) -> Progress + Send + Sync;

impl fmt::Debug for CustomAction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("CustomAction")
    }
}

/// Where a walk leads. Places are X and Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Destination {
    /// To where the target seems to be.
    Target,
    /// To a spot of its own within the target's footprint.
    Inside,
    /// To a place.
    At(Vec2),
    /// This far from where the walk begins.
    By(Vec2),
}

impl Destination {
    /// Whether it depends on a target.
    pub fn needs_target(self) -> bool {
        matches!(self, Self::Target | Self::Inside)
    }
}

/// One thing to do. docs/scenarios.md explains the fields.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the fields are the keys of a goal in a scenario")]
pub enum Task {
    /// Take the nearest match in mind, or else a recalled one, as the target. Wander until there is one.
    Find(Search),
    /// Walk somewhere, round remembered obstacles.
    GoTo { to: Destination, within: f32, patience: f32 },
    /// Keep near the target, for as long as it does not lose it.
    Follow { distance: f32, seconds: Amount },
    /// Stand in the target's line, until the engine reports that it has been served.
    Queue,
    /// Stand for a while, then act on the target. If that is not really there, it is forgotten.
    Use { seconds: Amount, within: f32, removes: bool, keeps: bool },
    /// Use up something that it carries.
    Consume(Formula),
    /// Tell the target of something that it knows.
    Tell { about: Search, within: f32, error: f32, reliability: f32 },
    /// Run from the target.
    Flee { distance: f32 },
    /// Walk about.
    Wander { seconds: Amount },
    /// Let time pass. It asks nothing of the body.
    Wait { seconds: Amount },
    /// Wait for a condition on the agent. It lapses when that is no longer true.
    Until(Formula),
    /// Do what playouts find best, until the engine reports that the quest is met.
    Pursue { quest: u16 },
    /// Have the engine do something that needs no target.
    Request(Act),
    /// See [`CustomAction`].
    Custom(CustomAction),
}

impl Task {
    /// Whether it may take the agent away from where it is.
    pub fn travels(&self) -> bool {
        matches!(
            self,
            Self::Find(_)
                | Self::GoTo { .. }
                | Self::Follow { .. }
                | Self::Queue
                | Self::Flee { .. }
                | Self::Wander { .. }
                | Self::Pursue { .. }
                | Self::Custom(_)
        )
    }
}

/// A task, and what comes of completing it.
#[derive(Clone, Debug)]
pub struct Goal {
    /// What its author called it.
    pub name: String,
    /// What it does.
    pub task: Task,
    /// The share of the body's speed at which it moves.
    pub pace: Amount,
    /// What completing it adds to needs, by their index.
    pub changes: Vec<(usize, f32)>,
    /// The index of the event that completing it records.
    pub event: Option<u16>,
}
