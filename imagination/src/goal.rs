//! What a playout is for: a table of terms that both tiers evaluate, and perhaps a closure.

use crate::condition::{Condition, Test};
use crate::cost::{Cost, Measure};
use crate::groups::Groups;
use crate::rehearsal::Rehearsal;
use mindseye_shaders::sketch::{AIM, COST, FOUL, GUIDE, RUNNING, TERMINAL};
use mindseye_types::{Invalid, check};
use std::fmt;
use std::sync::Arc;

/// What a term does to a playout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u32)]
pub(crate) enum Role {
    Aim = AIM,
    Foul = FOUL,
    /// Per second, at the moment before each step.
    Cost = COST,
    /// Per metre or radian that its condition is from holding.
    Guide = GUIDE,
    /// Per second, at the moment after each step.
    Running = RUNNING,
    Terminal = TERMINAL,
}

/// One line of a goal.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub role: Role,
    pub weight: f32,
    pub measure: Measure,
}

impl Term {
    fn validate(&self) -> Result<(), Invalid> {
        check::not_negative(if self.role == Role::Cost { "per_second" } else { "weight" }, self.weight)?;
        self.measure.validate()
    }
}

/// What a closure makes of one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Judgement {
    /// The playout goes on, at this cost per second. One that is negative or not finite makes it invalid.
    Costs(f32),
    /// The goal is met.
    Met,
    /// The playout has gone wrong, and ends.
    Failed,
}

/// A shared closure that judges each moment of a playout.
#[derive(Clone)]
pub(crate) struct Judge(pub Arc<dyn Fn(&Rehearsal) -> Judgement + Send + Sync>);

impl fmt::Debug for Judge {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Judge")
    }
}

/// An aim, which ends a playout when it is met, and what counts against the way there. Costs are in seconds of delay.
#[derive(Clone, Debug)]
pub struct Goal {
    /// The aim, if there is one, comes first.
    pub(crate) terms: Vec<Term>,
    pub(crate) effort: f32,
    pub(crate) judge: Option<Judge>,
}

impl Goal {
    /// The most conditions and costs in a goal, its aim included.
    pub const MOST_TERMS: usize = 16;

    /// Bring a condition about.
    pub fn new(aim: Condition) -> Self {
        Self::aimless().with(Role::Aim, Cost::holds(aim), 0.0)
    }

    /// A goal that is never met, so that playouts differ only by their costs and fouls.
    pub fn aimless() -> Self {
        Self { terms: Vec::new(), effort: 0.0, judge: None }
    }

    /// Bring the actor nearer than `within` to any [sought](crate::Thing::sought) thing.
    pub fn reach(within: f32) -> Self {
        Self::new(Condition::near(Groups::SOUGHT, Groups::ACTOR, within))
    }

    /// A goal that only a closure can meet.
    pub fn custom(judge: impl Fn(&Rehearsal) -> Judgement + Send + Sync + 'static) -> Self {
        Self::new(Condition::near(Groups::NONE, Groups::NONE, 0.0)).judged_by(judge)
    }

    fn with(mut self, role: Role, cost: Cost, weight: f32) -> Self {
        self.terms.push(Term { role, weight, measure: cost.0 });
        self
    }

    /// A playout fails as soon as this holds.
    #[must_use]
    pub fn unless(self, foul: Condition) -> Self {
        self.with(Role::Foul, Cost::holds(foul), 0.0)
    }

    /// Each second in which this holds costs so much.
    #[must_use]
    pub fn cost(self, condition: Condition, per_second: f32) -> Self {
        self.with(Role::Cost, Cost::holds(condition), per_second)
    }

    /// After each step, adds the cost times this weight times the step's seconds.
    #[must_use]
    pub fn running(self, cost: Cost, weight: f32) -> Self {
        self.with(Role::Running, cost, weight)
    }

    /// At a playout's end, adds the cost times this weight.
    #[must_use]
    pub fn terminal(self, cost: Cost, weight: f32) -> Self {
        self.with(Role::Terminal, cost, weight)
    }

    /// Among playouts that miss the aim, those that bring these two together, or this tilt about, count as closer.
    #[must_use]
    pub fn guide(self, condition: Condition, weight: f32) -> Self {
        self.with(Role::Guide, Cost::holds(condition), weight)
    }

    /// Each second of running or jumping costs so much.
    #[must_use]
    pub fn effort(self, per_second: f32) -> Self {
        Self { effort: per_second, ..self }
    }

    /// A closure sees every moment, beside the conditions. It runs in the physics tier only, on any thread; if it panics,
    /// that one playout is [`Invalid`](crate::Verdict::Invalid).
    #[must_use]
    pub fn judged_by(self, judge: impl Fn(&Rehearsal) -> Judgement + Send + Sync + 'static) -> Self {
        Self { judge: Some(Judge(Arc::new(judge))), ..self }
    }

    pub(crate) fn aim(&self) -> Option<Test> {
        match self.terms.first()? {
            Term { role: Role::Aim, measure: Measure::Holds(test), .. } => Some(*test),
            _ => None,
        }
    }

    /// Refuses values that are out of range, and too many conditions.
    pub fn validate(&self) -> Result<(), Invalid> {
        check::between("conditions", self.terms.len(), 0, Self::MOST_TERMS)?;
        check::not_negative("effort", self.effort)?;
        self.terms.iter().try_for_each(Term::validate)
    }
}
