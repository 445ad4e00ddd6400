//! What can count against a playout.

use crate::condition::{Condition, Pairs, Test};
use crate::groups::Groups;
use mindseye_types::{Invalid, check};

/// A number for one moment of a playout, which is never negative. A [`Goal`](crate::Goal) gives it a weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cost(pub(crate) Measure);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Measure {
    Holds(Test),
    Distance(Pairs),
    Clearance { pairs: Pairs, falloff: f32 },
    ToPoint([f32; 3]),
    Speed(f32),
    Effort,
    Smoothness,
}

impl Cost {
    /// 1 while a condition holds, such as that the actor is [seen](Condition::seen), and 0 otherwise.
    pub fn holds(condition: Condition) -> Self {
        Self(Measure::Holds(condition.0))
    }

    /// The metres from the actor's centre to the nearest centre of these things; 0 if there are none.
    pub fn distance(to: Groups) -> Self {
        Self(Measure::Distance(Pairs::of(to, Groups::ACTOR)))
    }

    /// The metres from the actor's centre to a point.
    pub fn distance_to(point: [f32; 3]) -> Self {
        Self(Measure::ToPoint(point))
    }

    /// e^(−gap / `falloff`), for the least gap between the actor's surface and that of one of these things.
    pub fn clearance(to: Groups, falloff: f32) -> Self {
        Self(Measure::Clearance { pairs: Pairs { surfaces: true, ..Pairs::of(to, Groups::ACTOR) }, falloff })
    }

    /// The square of the actor's speed less this one. Only a flyer's climb counts as speed.
    pub fn speed(wanted: f32) -> Self {
        Self(Measure::Speed(wanted))
    }

    /// The sum of the squares of the controls.
    pub fn effort() -> Self {
        Self(Measure::Effort)
    }

    /// As a running cost, it adds up to the squares of all changes of the controls, whatever the length of a step.
    pub fn smoothness() -> Self {
        Self(Measure::Smoothness)
    }
}

impl Measure {
    /// The things that it is about, if those come in pairs.
    pub fn pairs(&self) -> Option<Pairs> {
        match *self {
            Self::Holds(Test::Near { pairs, .. }) | Self::Distance(pairs) | Self::Clearance { pairs, .. } => {
                Some(pairs)
            }
            _ => None,
        }
    }

    pub fn validate(&self) -> Result<(), Invalid> {
        match self {
            Self::Holds(test) => test.validate(),
            Self::Clearance { falloff, .. } => check::positive("falloff", &[*falloff]),
            Self::ToPoint(point) => check::finite("point", point),
            Self::Speed(wanted) => check::not_negative("speed", *wanted),
            Self::Distance(_) | Self::Effort | Self::Smoothness => Ok(()),
        }
    }
}
