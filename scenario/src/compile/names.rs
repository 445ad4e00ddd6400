//! What a name in a condition stands for.

use crate::expression::Type;
use crate::extensions::Extensions;
use crate::parameters::Parameter;
use mindseye_mind::{Formula, Taxonomy, Value};
use mindseye_types::{KindId, Senses, check};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

/// The names that are about a percept itself, whatever its kind.
const PERCEPT_NAMES: [&str; 4] = ["distance", "seen", "heard", "told"];
/// The seconds since the start, unless the scenario has another use for the name.
const TIME: &str = "time";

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

/// A formula, and the type of its value.
pub struct Typed(pub Formula, pub Type);

/// The names that all kinds of a scenario share.
pub struct Vocabulary<'a> {
    pub taxonomy: &'a Taxonomy,
    pub parameters: &'a [Parameter],
    pub extensions: &'a Extensions,
    /// All kinds' traits, sorted.
    pub traits: &'a [String],
    /// The attributes and traits that hearing conveys.
    pub audible: &'a [String],
    /// Formulas have only numbers, so each text gets one when it is first met.
    pub text_numbers: RefCell<BTreeMap<String, usize>>,
}

impl Vocabulary<'_> {
    pub fn constant(&self, value: &Value) -> Typed {
        Typed(Formula::Constant(self.number_for(value)), Type::of(value))
    }

    fn number_for(&self, value: &Value) -> f32 {
        match value {
            Value::Flag(flag) => f32::from(*flag),
            Value::Number(number) => *number as f32,
            Value::Text(text) => {
                let mut numbers = self.text_numbers.borrow_mut();
                let next = numbers.len();
                *numbers.entry(text.to_lowercase()).or_insert(next) as f32
            }
        }
    }

    pub fn kinds_and_attributes(&self) -> impl Iterator<Item = &str> {
        self.taxonomy.ids().map(|kind| self.taxonomy.name(kind)).chain(self.taxonomy.attribute_names())
    }

    /// The senses through which an attribute or a trait is learnt.
    fn senses_for(&self, name: &str) -> Senses {
        let is_audible = self.audible.iter().any(|audible| check::same(audible, name));
        if is_audible { Senses::FULL | Senses::HEARING } else { Senses::FULL }
    }

    /// `None` if no kind has such an attribute.
    fn attribute_type(&self, name: &str) -> Result<Option<Type>, String> {
        let mut types = self.taxonomy.ids().filter_map(|kind| self.taxonomy.attribute(kind, name)).map(Type::of);
        let first = types.next();
        if types.any(|other| Some(other) != first) {
            return Err(format!("the attribute `{name}` has values of different types"));
        }
        Ok(first)
    }

    fn about_a_percept(&self, name: &str) -> Option<Typed> {
        Some(match name {
            "distance" => Typed(Formula::Distance, Type::Number),
            "seen" => Typed(Formula::Sensed(Senses::SIGHT), Type::Flag),
            "heard" => Typed(Formula::Sensed(Senses::HEARING), Type::Flag),
            "told" => Typed(Formula::Sensed(Senses::TOLD), Type::Flag),
            _ => Typed(Formula::Rule(self.extensions.rule(name, self.taxonomy)?), Type::Number),
        })
    }
}

/// The names that one kind's conditions can use.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub vocabulary: &'a Vocabulary<'a>,
    /// What `my.` refers to.
    pub kind: KindId,
    /// Its needs, and then its concepts.
    pub variables: &'a [&'a str],
}

impl Scope<'_> {
    /// Of a name's meanings, the first that is tried here wins.
    pub fn resolve(&self, written: &str, subject: Subject) -> Result<Typed, String> {
        let vocabulary = self.vocabulary;
        let taxonomy = vocabulary.taxonomy;
        let has_agent = subject != Subject::Kind;
        let (name, about) = match written.split_once('.') {
            Some((prefix, name)) if check::same(prefix, "my") => (name, Subject::Agent),
            _ => (written, subject),
        };
        let known = self.known_names(about, has_agent);
        let name = check::spelling(name, known.iter().copied());

        if has_agent && let Some(index) = self.variables.iter().position(|variable| *variable == name) {
            return Ok(Typed(Formula::Variable(index), Type::Number));
        }
        if let Some(named) = taxonomy.ids().find(|kind| taxonomy.name(*kind) == name) {
            let is_a = |kind| f32::from(taxonomy.lineage(kind).any(|ancestor| ancestor == named));
            return Ok(Typed(self.by_kind(about, Senses::FULL | Senses::HEARING, is_a), Type::Flag));
        }
        if let Some(value_type) = vocabulary.attribute_type(name)? {
            let value = |kind| taxonomy.attribute(kind, name).map_or(f32::NAN, |value| vocabulary.number_for(value));
            return Ok(Typed(self.by_kind(about, vocabulary.senses_for(name), value), value_type));
        }
        if has_agent && let Some(index) = vocabulary.traits.iter().position(|other| other == name) {
            let formula = match about {
                Subject::Agent => Formula::OwnTrait(index),
                _ => Formula::Trait(index, vocabulary.senses_for(name)),
            };
            return Ok(Typed(formula, Type::Number));
        }
        if let Some(parameter) = vocabulary.parameters.iter().find(|parameter| parameter.name() == name) {
            return Ok(vocabulary.constant(&parameter.value));
        }
        if about == Subject::Thing
            && let Some(typed) = vocabulary.about_a_percept(name)
        {
            return Ok(typed);
        }
        if has_agent && name == TIME {
            return Ok(Typed(Formula::Time, Type::Number));
        }
        let sorts = if has_agent { "kind, attribute, trait, need or concept" } else { "kind or attribute" };
        Err(format!("`{name}` is no {sorts}; {}", check::suggestion(name, known)))
    }

    /// A value that depends only on the kind: a constant for the agent, whose kind is known, and else a table.
    fn by_kind(&self, about: Subject, senses: Senses, value: impl Fn(KindId) -> f32) -> Formula {
        match about {
            Subject::Agent => Formula::Constant(value(self.kind)),
            _ => Formula::ByKind(self.vocabulary.taxonomy.ids().map(value).collect(), senses),
        }
    }

    fn known_names(&self, about: Subject, has_agent: bool) -> BTreeSet<&str> {
        let vocabulary = self.vocabulary;
        let mut known: BTreeSet<&str> = vocabulary.kinds_and_attributes().collect();
        known.extend(vocabulary.parameters.iter().map(Parameter::name));
        if has_agent {
            known.extend(self.variables);
            known.insert(TIME);
            known.extend(vocabulary.traits.iter().map(String::as_str));
        }
        if about == Subject::Thing {
            known.extend(PERCEPT_NAMES);
            known.extend(vocabulary.extensions.rule_names());
        }
        known
    }
}
