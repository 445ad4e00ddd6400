//! What a playout is for: a table of terms that both tiers evaluate, and perhaps a closure.

use crate::groups::Groups;
use crate::rehearsal::Rehearsal;
use mindseye_types::{Invalid, check};
use std::fmt;
use std::sync::Arc;

/// Something that may be true of an imagined world at one moment. Distances are between centres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Condition(Test);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Test {
    Near { what: Groups, to: Groups, within: f32, in_sight: bool },
    Tilted { what: Groups, degrees: f32 },
}

impl Condition {
    /// One of `what` is nearer than `within` to another thing, of `to`.
    pub fn near(what: Groups, to: Groups, within: f32) -> Self {
        Self(Test::Near { what, to, within, in_sight: false })
    }

    /// As [`near`](Self::near), with no obstacle between the two.
    pub fn in_sight(what: Groups, of: Groups, within: f32) -> Self {
        Self(Test::Near { what, to: of, within, in_sight: true })
    }

    /// The local Y of one of `what` leans further than this from upright. Only the physics tier can tell.
    pub fn tilted(what: Groups, degrees: f32) -> Self {
        Self(Test::Tilted { what, degrees })
    }
}

/// What a test does to a playout.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Aim,
    Foul,
    /// Per second while it holds.
    Cost(f32),
    /// Per metre or radian that it is from holding.
    Guide(f32),
}

/// One line of a goal.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub role: Role,
    pub test: Test,
}

impl Term {
    fn validate(&self) -> Result<(), Invalid> {
        match self.role {
            Role::Cost(per_second) => check::not_negative("per_second", per_second)?,
            Role::Guide(weight) => check::not_negative("weight", weight)?,
            Role::Aim | Role::Foul => {}
        }
        match self.test {
            Test::Near { within, .. } => check::not_negative("within", within),
            Test::Tilted { degrees, .. } => check::between("degrees", degrees, 0.0, 180.0),
        }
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
    /// The aim comes first.
    pub(crate) terms: Vec<Term>,
    pub(crate) effort: f32,
    pub(crate) judge: Option<Judge>,
}

impl Goal {
    /// The most conditions in a goal, its aim included.
    pub const MOST_TERMS: usize = 16;

    /// Bring a condition about.
    pub fn new(aim: Condition) -> Self {
        Self { terms: vec![Term { role: Role::Aim, test: aim.0 }], effort: 0.0, judge: None }
    }

    /// Bring the actor nearer than `within` to any [sought](crate::Thing::sought) thing.
    pub fn reach(within: f32) -> Self {
        Self::new(Condition::near(Groups::SOUGHT, Groups::ACTOR, within))
    }

    /// A goal that only a closure can meet.
    pub fn custom(judge: impl Fn(&Rehearsal) -> Judgement + Send + Sync + 'static) -> Self {
        Self::new(Condition::near(Groups::NONE, Groups::NONE, 0.0)).judged_by(judge)
    }

    fn with(mut self, role: Role, condition: Condition) -> Self {
        self.terms.push(Term { role, test: condition.0 });
        self
    }

    /// A playout fails as soon as this holds.
    #[must_use]
    pub fn unless(self, foul: Condition) -> Self {
        self.with(Role::Foul, foul)
    }

    /// Each second in which this holds costs so much.
    #[must_use]
    pub fn cost(self, condition: Condition, per_second: f32) -> Self {
        self.with(Role::Cost(per_second), condition)
    }

    /// Among playouts that miss the aim, those that bring these two together, or this tilt about, count as closer.
    #[must_use]
    pub fn guide(self, condition: Condition, weight: f32) -> Self {
        self.with(Role::Guide(weight), condition)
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

    pub(crate) fn aim(&self) -> Test {
        self.terms[0].test
    }

    /// Refuses values that are out of range, and too many conditions.
    pub fn validate(&self) -> Result<(), Invalid> {
        check::between("conditions", self.terms.len(), 1, Self::MOST_TERMS)?;
        check::not_negative("effort", self.effort)?;
        self.terms.iter().try_for_each(Term::validate)
    }
}
