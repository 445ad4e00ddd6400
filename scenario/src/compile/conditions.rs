//! From the text of a condition to the formula that a mind evaluates.

use super::names::{Scope, Subject, Typed};
use crate::expression::{FUNCTIONS, Syntax, Type};
use glam::{Vec2, Vec3};
use mindseye_mind::{AgentState, Formula, Operator, Query, Search, Value};
use mindseye_types::{Invalid, Percept, Senses, check};

/// `at` means within this many metres.
const AT_DISTANCE: f32 = 1.5;
/// The functions that ask what an agent has in mind.
const QUERIES: [&str; 7] = ["see", "hear", "have", "at", "near", "count", "nearness"];

pub fn parse(field: &str, text: &str) -> Result<Syntax, Invalid> {
    Syntax::parse(text).map_err(|cause| invalid(field, text, &cause))
}

fn invalid(field: &str, text: &str, cause: &str) -> Invalid {
    Invalid::new(field, format!("has `{text}`, where {cause}"))
}

fn apply(operator: Operator, left: Formula, right: Formula) -> Formula {
    Formula::Apply(operator, Box::new([left, right]))
}

impl Scope<'_> {
    /// A formula that is true or false.
    pub fn condition(&self, field: &str, text: &str, subject: Subject) -> Result<Formula, Invalid> {
        self.flag(&parse(field, text)?, subject).map_err(|cause| invalid(field, text, &cause))
    }

    /// A number, or the text of a formula for one.
    pub fn quantity(&self, field: &str, value: &Value, subject: Subject) -> Result<Formula, Invalid> {
        let syntax = match value {
            Value::Text(text) => parse(field, text)?,
            _ => Syntax::Literal(value.clone()),
        };
        self.number(&syntax, subject).map_err(|cause| invalid(field, &value.to_string(), &cause))
    }

    /// For each kind, whether a condition holds of it.
    pub fn matching_kinds(&self, field: &str, text: &str) -> Result<Vec<bool>, Invalid> {
        let condition = self.condition(field, text, Subject::Kind)?;
        Ok(self.kinds_matching_any(&[condition]))
    }

    fn kinds_matching_any(&self, conditions: &[Formula]) -> Vec<bool> {
        let matches = |kind| {
            let thing = Percept::new(0, kind, Vec3::ZERO, Senses::FULL);
            conditions.iter().any(|condition| condition.is_true_of(&AgentState::default(), &thing))
        };
        self.vocabulary.taxonomy.ids().map(matches).collect()
    }

    /// The parts that `and` joins are a search's identifiers, and any one of them is enough for a recall.
    pub fn search(&self, field: &str, text: &str, recalls: bool) -> Result<Search, Invalid> {
        let what = self.condition(field, text, Subject::Thing)?;
        let syntax = parse(field, text)?;
        // A part that is about more than the kind, such as `distance < 3`, identifies nothing.
        let mut identifiers: Vec<Formula> =
            syntax.conjuncts().into_iter().filter_map(|part| self.flag(part, Subject::Kind).ok()).collect();
        if identifiers.is_empty() {
            identifiers.push(Formula::Constant(1.0));
        }
        let cues = if recalls { self.kinds_matching_any(&identifiers) } else { Vec::new() };
        Ok(Search { what, cues, keeps_to_nearest: false })
    }

    fn flag(&self, syntax: &Syntax, subject: Subject) -> Result<Formula, String> {
        match self.compile(syntax, subject)? {
            Typed(formula, Type::Flag) => Ok(formula),
            _ => Err(format!("`{syntax}` is neither true nor false; compare it with something")),
        }
    }

    /// True counts as 1, and false as 0.
    fn number(&self, syntax: &Syntax, subject: Subject) -> Result<Formula, String> {
        match self.compile(syntax, subject)? {
            Typed(formula, Type::Number | Type::Flag) => Ok(formula),
            Typed(_, Type::Text) => Err(format!("`{syntax}` is not a number")),
        }
    }

    fn compile(&self, syntax: &Syntax, subject: Subject) -> Result<Typed, String> {
        match syntax {
            Syntax::Literal(value) => Ok(self.vocabulary.constant(value)),
            Syntax::Name(name) => self.resolve(name, subject),
            Syntax::Apply { operator, operands, .. } => {
                // An operator with one operand ignores the second.
                let mut formulas = [Formula::Constant(0.0), Formula::Constant(0.0)];
                let mut types = Vec::new();
                for (slot, operand) in formulas.iter_mut().zip(operands) {
                    let Typed(formula, operand_type) = self.compile(operand, subject)?;
                    *slot = formula;
                    types.push(operand_type);
                }
                Ok(Typed(Formula::Apply(*operator, Box::new(formulas)), syntax.result_type(*operator, &types)?))
            }
            Syntax::Call { name, .. } if !QUERIES.contains(&name.as_str()) => {
                let known = QUERIES.into_iter().chain(FUNCTIONS.map(|(name, _)| name));
                Err(format!("`{name}` is no function; {}", check::suggestion(name, known)))
            }
            Syntax::Call { name, .. } if subject != Subject::Agent => {
                Err(format!("`{name}` asks about the agent, and this is about a thing"))
            }
            Syntax::Call { name, arguments } => self.query(name, arguments),
        }
    }

    fn query(&self, name: &str, arguments: &[Syntax]) -> Result<Typed, String> {
        let thing = |syntax: &Syntax| self.flag(syntax, Subject::Thing);
        let ask = |query: Query, what: Formula| Formula::Ask(query, what.into());
        let see_if = |what: Formula, condition: Formula| ask(Query::See, apply(Operator::And, what, condition));
        let within = |reach: Formula| apply(Operator::AtMost, Formula::Distance, reach);
        let formula = match (name, arguments) {
            ("see", [what]) => ask(Query::See, thing(what)?),
            ("hear", [what]) => see_if(thing(what)?, Formula::Sensed(Senses::HEARING)),
            ("have", [what]) => ask(Query::Have, thing(what)?),
            ("count", [what]) => ask(Query::Count, thing(what)?),
            ("nearness", [what]) => ask(Query::Nearness, thing(what)?),
            ("near", [what, reach]) => see_if(thing(what)?, within(self.number(reach, Subject::Agent)?)),
            ("at", [what]) => see_if(thing(what)?, within(Formula::Constant(AT_DISTANCE))),
            ("at", [x, z]) => {
                apply(Operator::AtMost, Formula::DistanceTo(self.fixed_place(x, z)?), Formula::Constant(AT_DISTANCE))
            }
            ("near", _) => return Err("`near` takes a condition and a distance".into()),
            _ => return Err(format!("`{name}` takes one condition")),
        };
        Ok(Typed(formula, if matches!(name, "count" | "nearness") { Type::Number } else { Type::Flag }))
    }

    /// Without an agent, whatever depends on one is NaN.
    fn fixed_place(&self, x: &Syntax, z: &Syntax) -> Result<Vec2, String> {
        let evaluate =
            |syntax| self.number(syntax, Subject::Agent).map(|formula| formula.value(&AgentState::default(), None));
        let place = Vec2::new(evaluate(x)?, evaluate(z)?);
        if place.is_finite() { Ok(place) } else { Err("`at` takes a place that does not change".into()) }
    }
}
