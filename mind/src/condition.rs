//! Conditions and formulas, compiled so that no name is looked up while a mind runs.

use crate::trace::Trace;
use glam::{Vec2, Vec3, Vec3Swizzles};
use mindseye_types::{Percept, Senses, Traits};
use std::fmt;
use std::sync::Arc;

/// A programmer's own score for a percept, from its distance.
#[derive(Clone)]
pub struct Rule(pub Arc<Score>);

type Score = dyn Fn(&Percept, f32) -> f32 + Send + Sync;

impl fmt::Debug for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Rule")
    }
}

/// An operation on one or two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Operator {
    Or,
    And,
    Not,
    Less,
    AtMost,
    More,
    AtLeast,
    Equal,
    Unequal,
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
    Modulo,
    Sqrt,
    Floor,
    Ceil,
    Round,
    Abs,
}

impl Operator {
    /// True is 1 and false is 0. NaN stands for "unknown": it is not true, and no comparison with it holds.
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Or => f64::from(a > 0.0 || b > 0.0),
            Self::And => f64::from(a > 0.0 && b > 0.0),
            Self::Not => 1.0 - f64::from(a > 0.0),
            Self::Less => f64::from(a < b),
            Self::AtMost => f64::from(a <= b),
            Self::More => f64::from(a > b),
            Self::AtLeast => f64::from(a >= b),
            Self::Equal => f64::from(a == b),
            Self::Unequal => f64::from((a - b).abs() > 0.0),
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Min | Self::Max if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Modulo => a.rem_euclid(b),
            Self::Sqrt => a.sqrt(),
            Self::Floor => a.floor(),
            Self::Ceil => a.ceil(),
            Self::Round => a.round(),
            Self::Abs => a.abs(),
        }
    }
}

/// A question about all the things that match a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    /// Whether one is perceived or in mind.
    See,
    /// Whether one is carried.
    Have,
    /// How many are perceived or in mind.
    Count,
    /// The pull of the nearest, 1 / (1 + ln(1 + distance)); 0 if there is none.
    Nearness,
}

/// A value that depends on an agent, and perhaps on one thing that it perceives.
#[derive(Clone, Debug)]
pub enum Formula {
    /// A number; or a flag or a text, as a number.
    Constant(f32),
    /// One of the agent's needs, and then its concepts.
    Variable(usize),
    /// The seconds since the start.
    Time,
    /// One of the agent's traits.
    OwnTrait(usize),
    /// A value per kind of thing, known only through these senses.
    ByKind(Vec<f32>, Senses),
    /// One of the thing's traits, known only through these senses.
    Trait(usize, Senses),
    /// The level distance to the thing.
    Distance,
    /// The level distance to a place, given as X and Z.
    DistanceTo(Vec2),
    /// Whether the thing was last perceived through one of these senses.
    Sensed(Senses),
    /// A programmer's own score for the thing.
    Rule(Rule),
    /// An operator that takes one value ignores the second.
    Apply(Operator, Box<[Formula; 2]>),
    /// A question about the things that match.
    Ask(Query, Box<Formula>),
}

/// What formulas can read of the agent.
#[derive(Clone, Copy, Debug, Default)]
pub struct AgentState<'a> {
    pub(crate) variables: &'a [f32],
    pub(crate) traits: Traits,
    pub(crate) position: Vec3,
    pub(crate) time: Option<f32>,
    pub(crate) sensory: &'a [Trace],
    pub(crate) working: &'a [Trace],
    pub(crate) carried: &'a [Percept],
}

impl AgentState<'_> {
    fn distance(&self, thing: &Percept) -> f32 {
        (thing.position - self.position).xz().length()
    }

    /// Instincts must not wait for attention, so this takes in the sensory store.
    pub(crate) fn perceived(&self) -> impl Iterator<Item = &Percept> {
        let is_new = |trace: &&Trace| !self.sensory.iter().any(|other| other.percept.source == trace.percept.source);
        self.sensory.iter().chain(self.working.iter().filter(is_new)).map(|trace| &trace.percept)
    }
}

/// How much of its relevance a thing keeps at a distance (Vieira et al., equation 3).
pub fn falloff(distance: f32) -> f32 {
    1.0 / (1.0 + distance.ln_1p())
}

impl Formula {
    /// NaN where it depends on something that is not known.
    #[inline]
    pub fn value(&self, agent: &AgentState<'_>, thing: Option<&Percept>) -> f32 {
        // Most conditions are one of these two, which then cost no call.
        match (self, thing) {
            (Self::Constant(value), _) => *value,
            (Self::ByKind(values, senses), Some(thing)) if thing.known.any_of(*senses) => values[thing.kind.index()],
            _ => self.evaluate(agent, thing),
        }
    }

    fn evaluate(&self, agent: &AgentState<'_>, thing: Option<&Percept>) -> f32 {
        let through = |senses: Senses| thing.filter(|thing| thing.known.any_of(senses));
        let known = match self {
            Self::Constant(value) => Some(*value),
            Self::Variable(index) => agent.variables.get(*index).copied(),
            Self::Time => agent.time,
            Self::OwnTrait(index) => agent.traits.get(*index),
            Self::ByKind(values, senses) => through(*senses).map(|thing| values[thing.kind.index()]),
            Self::Trait(index, senses) => through(*senses).and_then(|thing| thing.traits.get(*index)),
            Self::Distance => thing.map(|thing| agent.distance(thing)),
            Self::DistanceTo(place) => Some(place.distance(agent.position.xz())),
            Self::Sensed(senses) => thing.map(|thing| f32::from(thing.senses.any_of(*senses))),
            Self::Rule(rule) => thing.map(|thing| rule.0(thing, agent.distance(thing))),
            Self::Apply(operator, operands) => {
                let [a, b] = operands.each_ref().map(|operand| operand.value(agent, thing).into());
                Some(operator.apply(a, b) as f32)
            }
            Self::Ask(query, condition) => {
                let mut matches = agent.perceived().filter(|thing| condition.is_true_of(agent, thing));
                Some(match query {
                    Query::See => f32::from(matches.next().is_some()),
                    Query::Have => f32::from(agent.carried.iter().any(|thing| condition.is_true_of(agent, thing))),
                    Query::Count => matches.count() as f32,
                    Query::Nearness => matches.map(|thing| falloff(agent.distance(thing))).fold(0.0, f32::max),
                })
            }
        };
        known.unwrap_or(f32::NAN)
    }

    /// Whether it reads nothing but the agent's traits, and so never changes.
    pub fn is_lifelong(&self) -> bool {
        match self {
            Self::Constant(_) | Self::OwnTrait(_) => true,
            Self::Apply(_, operands) => operands.iter().all(Self::is_lifelong),
            _ => false,
        }
    }

    /// Whether it gives one value for all things of a kind that are known through the same senses.
    pub(crate) fn goes_by_kind(&self) -> bool {
        match self {
            Self::Trait(..) | Self::Distance | Self::Sensed(_) | Self::Rule(_) => false,
            Self::Apply(_, operands) => operands.iter().all(Self::goes_by_kind),
            _ => true,
        }
    }

    /// The value of one that [is lifelong](Self::is_lifelong).
    pub fn value_for(&self, traits: Traits) -> f32 {
        self.value(&AgentState { traits, ..AgentState::default() }, None)
    }

    /// As a condition on the agent.
    pub fn is_true(&self, agent: &AgentState<'_>) -> bool {
        self.value(agent, None) > 0.0
    }

    /// As a condition on a thing.
    pub fn is_true_of(&self, agent: &AgentState<'_>, thing: &Percept) -> bool {
        self.value(agent, Some(thing)) > 0.0
    }

    /// Its value within bounds, and 0 where it is unknown.
    pub(crate) fn clamped(&self, agent: &AgentState<'_>, thing: Option<&Percept>, bound: f32) -> f32 {
        Some(self.value(agent, thing)).filter(|value| !value.is_nan()).map_or(0.0, |value| value.clamp(-bound, bound))
    }
}
