//! From the text of a condition to what a mind evaluates: every name becomes an index or a table by kind.

use super::expression::{FUNCTIONS, Syntax, Type};
use super::kind::Context;
use glam::{Vec2, Vec3};
use mindseye_mind::{AgentState, Formula, Operator, Query, Search, Value};
use mindseye_types::{Invalid, KindId, Percept, Senses, check};
use std::collections::BTreeSet;

/// `at` means within this many metres.
const AT: f32 = 1.5;
const QUERIES: [&str; 7] = ["see", "hear", "have", "at", "near", "count", "nearness"];
const OF_A_PERCEPT: [&str; 4] = ["distance", "seen", "heard", "told"];

/// What the names in a condition are about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// The agent itself.
    Agent,
    /// A thing that it perceives.
    Thing,
    /// A kind, with no agent and no percept.
    Kind,
}

fn apply(operator: Operator, a: Formula, b: Formula) -> Formula {
    Formula::Apply(operator, Box::new([a, b]))
}

impl Context<'_> {
    fn in_field<T>(field: &str, text: &str, result: Result<T, String>) -> Result<T, Invalid> {
        result.map_err(|cause| Invalid::new(field, format!("has `{text}`, where {cause}")))
    }

    pub fn parse(field: &str, text: &str) -> Result<Syntax, Invalid> {
        Self::in_field(field, text, Syntax::parse(text))
    }

    pub fn condition(&self, field: &str, text: &str, subject: Subject) -> Result<Formula, Invalid> {
        Self::in_field(field, text, Syntax::parse(text).and_then(|syntax| self.typed(&syntax, subject, Type::Flag)))
    }

    /// A number, or the text of a formula.
    pub fn quantity(&self, field: &str, value: &Value, subject: Subject) -> Result<Formula, Invalid> {
        let syntax = if let Value::Text(text) = value { Syntax::parse(text) } else { Ok(Syntax::Plain(value.clone())) };
        Self::in_field(field, &value.to_string(), syntax.and_then(|syntax| self.typed(&syntax, subject, Type::Number)))
    }

    /// For each kind, whether a condition holds of it.
    pub fn matching(&self, field: &str, text: &str) -> Result<Vec<bool>, Invalid> {
        self.condition(field, text, Subject::Kind).map(|condition| self.table(&condition))
    }

    fn table(&self, condition: &Formula) -> Vec<bool> {
        self.taxonomy
            .ids()
            .map(|kind| condition.is_true_of(&AgentState::default(), &Percept::new(0, kind, Vec3::ZERO, Senses::FULL)))
            .collect()
    }

    /// The parts that `and` joins are a search's identifiers, and any one of them is enough for a recall.
    pub fn search(&self, field: &str, text: &str, recalls: bool) -> Result<Search, Invalid> {
        let (what, syntax) = (self.condition(field, text, Subject::Thing)?, Self::parse(field, text)?);
        let identifiers =
            syntax.conjuncts().into_iter().filter_map(|part| self.typed(part, Subject::Kind, Type::Flag).ok());
        let either = |a: Vec<bool>, b: Vec<bool>| a.into_iter().zip(b).map(|(a, b)| a || b).collect();
        let cues = identifiers
            .map(|identifier| self.table(&identifier))
            .reduce(either)
            .unwrap_or(self.table(&Formula::Constant(1.0)));
        Ok(Search { what, cues: if recalls { cues } else { Vec::new() }, keeps_to_nearest: false })
    }

    fn typed(&self, syntax: &Syntax, subject: Subject, wanted: Type) -> Result<Formula, String> {
        match (self.compile(syntax, subject)?, wanted) {
            ((formula, Type::Flag), _) | ((formula, Type::Number), Type::Number) => Ok(formula),
            (_, Type::Flag) => Err(format!("`{syntax}` is neither true nor false; compare it with something")),
            _ => Err(format!("`{syntax}` is not a number")),
        }
    }

    fn number_for(&self, value: &Value) -> f32 {
        match value {
            Value::Flag(flag) => f32::from(*flag),
            Value::Number(number) => *number as f32,
            Value::Text(text) => {
                let mut texts = self.texts.borrow_mut();
                let next = texts.len();
                *texts.entry(text.to_lowercase()).or_insert(next) as f32
            }
        }
    }

    fn compile(&self, syntax: &Syntax, subject: Subject) -> Result<(Formula, Type), String> {
        match syntax {
            Syntax::Plain(value) => Ok((Formula::Constant(self.number_for(value)), Type::of(value))),
            Syntax::Name(name) => self.name(name, subject),
            Syntax::Apply(_, operator, operands) => {
                let operands: Result<Vec<_>, _> =
                    operands.iter().map(|operand| self.compile(operand, subject)).collect();
                let (mut formulas, types): (Vec<_>, Vec<_>) = operands?.into_iter().unzip();
                let first = formulas.remove(0);
                Ok((
                    apply(*operator, first, formulas.pop().unwrap_or(Formula::Constant(0.0))),
                    syntax.result_type(*operator, &types)?,
                ))
            }
            Syntax::Call(name, _) if !QUERIES.contains(&name.as_str()) => Err(format!(
                "`{name}` is no function; {}",
                check::suggestion(name, QUERIES.into_iter().chain(FUNCTIONS.map(|it| it.0)))
            )),
            Syntax::Call(name, _) if subject != Subject::Agent => {
                Err(format!("`{name}` asks about the agent, and this is about a thing"))
            }
            Syntax::Call(name, arguments) => self.query(name, arguments),
        }
    }

    fn query(&self, name: &str, arguments: &[Syntax]) -> Result<(Formula, Type), String> {
        let thing = |syntax: &Syntax| self.typed(syntax, Subject::Thing, Type::Flag);
        let ask = |query: Query, condition: Formula| Formula::Ask(query, condition.into());
        let within = |what: Formula, reach: Formula| {
            ask(Query::See, apply(Operator::And, what, apply(Operator::AtMost, Formula::Distance, reach)))
        };
        Ok(match (name, arguments) {
            ("see", [what]) => (ask(Query::See, thing(what)?), Type::Flag),
            ("hear", [what]) => {
                (ask(Query::See, apply(Operator::And, thing(what)?, Formula::Sensed(Senses::HEARING))), Type::Flag)
            }
            ("have", [what]) => (ask(Query::Have, thing(what)?), Type::Flag),
            ("count", [what]) => (ask(Query::Count, thing(what)?), Type::Number),
            ("nearness", [what]) => (ask(Query::Nearness, thing(what)?), Type::Number),
            ("near", [what, reach]) => {
                (within(thing(what)?, self.typed(reach, Subject::Agent, Type::Number)?), Type::Flag)
            }
            ("at", [what]) => (within(thing(what)?, Formula::Constant(AT)), Type::Flag),
            ("at", [x, z]) => {
                let [x, z] = [x, z].map(|it| {
                    self.typed(it, Subject::Agent, Type::Number).map(|it| it.value(&AgentState::default(), None))
                });
                let place = Some(Vec2::new(x?, z?))
                    .filter(|place| place.is_finite())
                    .ok_or("`at` takes a place that does not change")?;
                (apply(Operator::AtMost, Formula::DistanceTo(place), Formula::Constant(AT)), Type::Flag)
            }
            _ => {
                return Err(format!(
                    "`{name}` takes {}",
                    if name == "near" { "a condition and a distance" } else { "one condition" }
                ));
            }
        })
    }

    fn name(&self, written: &str, subject: Subject) -> Result<(Formula, Type), String> {
        let own = written.split_once('.').filter(|(my, _)| check::same(my, "my"));
        let (name, about) = own.map_or((written, subject), |(_, name)| (name, Subject::Agent));
        let (taxonomy, has_agent) = (self.taxonomy, subject != Subject::Kind);
        let name = check::spelling(name, self.known_names(about, has_agent));
        let senses = if self.audible.iter().any(|own| check::same(own, name)) {
            Senses::FULL | Senses::HEARING
        } else {
            Senses::FULL
        };
        let by_kind = |senses: Senses, value: &dyn Fn(KindId) -> f32| match about {
            Subject::Agent => Formula::Constant(value(self.own_kind)),
            _ => Formula::ByKind(taxonomy.ids().map(value).collect(), senses),
        };
        let mut attributes = taxonomy.ids().filter_map(|kind| taxonomy.attribute(kind, name)).map(Type::of);
        if let Some(index) = self.variables.iter().position(|own| own == name).filter(|_| has_agent) {
            Ok((Formula::Variable(index), Type::Number))
        } else if let Some(named) = taxonomy.ids().find(|kind| taxonomy.name(*kind) == name) {
            Ok((
                by_kind(Senses::FULL | Senses::HEARING, &|kind| {
                    f32::from(taxonomy.lineage(kind).any(|it| it == named))
                }),
                Type::Flag,
            ))
        } else if let Some(first) = attributes.next() {
            let formula = by_kind(senses, &|kind| {
                taxonomy.attribute(kind, name).map_or(f32::NAN, |value| self.number_for(value))
            });
            if attributes.all(|other| other == first) {
                Ok((formula, first))
            } else {
                Err(format!("the attribute `{name}` has values of different types"))
            }
        } else if let Some(index) = self.traits.iter().position(|own| own == name).filter(|_| has_agent) {
            Ok((
                if about == Subject::Agent { Formula::OwnTrait(index) } else { Formula::Trait(index, senses) },
                Type::Number,
            ))
        } else if let Some(parameter) = self.parameters.iter().find(|parameter| parameter.name() == name) {
            self.compile(&Syntax::Plain(parameter.value.clone()), subject)
        } else {
            self.of_a_percept(name)
                .filter(|_| about == Subject::Thing)
                .ok_or_else(|| self.unknown(name, about, has_agent))
        }
    }

    fn of_a_percept(&self, name: &str) -> Option<(Formula, Type)> {
        Some(match name {
            "distance" => (Formula::Distance, Type::Number),
            "seen" => (Formula::Sensed(Senses::SIGHT), Type::Flag),
            "heard" => (Formula::Sensed(Senses::HEARING), Type::Flag),
            "told" => (Formula::Sensed(Senses::TOLD), Type::Flag),
            _ => (Formula::Rule(self.extensions.rule(name, self.taxonomy)?), Type::Number),
        })
    }

    fn known_names(&self, about: Subject, has_agent: bool) -> BTreeSet<&str> {
        let mut known: BTreeSet<&str> =
            self.taxonomy.ids().map(|kind| self.taxonomy.name(kind)).chain(self.taxonomy.attribute_names()).collect();
        known.extend(self.variables.iter().chain(self.traits).map(String::as_str).filter(|_| has_agent));
        known.extend(OF_A_PERCEPT.into_iter().chain(self.extensions.rule_names()).filter(|_| about == Subject::Thing));
        known.extend(self.parameters.iter().map(|parameter| parameter.name()));
        known
    }

    fn unknown(&self, name: &str, about: Subject, has_agent: bool) -> String {
        let known = self.known_names(about, has_agent);
        let sorts = if has_agent { "kind, attribute, trait, need or concept" } else { "kind or attribute" };
        format!("`{name}` is no {sorts}; {}", check::suggestion(name, known))
    }
}
