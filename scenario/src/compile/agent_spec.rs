//! A kind's needs, instincts, desires, plans and concepts, compiled to what its minds share.

use super::conditions;
use super::names::{Scope, Subject};
use super::plans::PlanBuilder;
use crate::expression::Syntax;
use crate::fields::{self, mind};
use mindseye_mind::{
    AgentSpec, Concept, Desire, Drive, Instinct, MemorySettings, Need, Plan, Proposition, Relevance, Value,
};
use mindseye_types::{Invalid, check};
use mindseye_world::Focus;
use mindseye_world::lenient::Entries;
use std::collections::BTreeMap;
use std::sync::Arc;

/// `None` for a kind without a mind. Its footprints and its wayfinder are filled in once all kinds are known.
pub fn compile(planner: &mut PlanBuilder<'_>, features: &Arc<[Vec<u32>]>) -> Result<Option<AgentSpec>, Invalid> {
    let kind = planner.kind;
    let scope = planner.scope;
    check_variable_names(kind, scope)?;
    let mind::Mind { attention, retention, commitment, .. } = kind.mind;
    check::between("mind.attention", attention, 1, 256)?;
    check::not_negative("mind.retention", retention)?;
    check::not_negative("mind.commitment", commitment)?;
    let memory = memory(&kind.memory, features).map_err(|error| error.within("memory"))?;

    let consequences = each("plans", &kind.plans, |_, _, plan| consequences(plan, scope))?;
    let mut builder = Builder { planner, scope, consequences, plans: Vec::new() };
    builder.plans = each("plans", &kind.plans, |_, name, plan| builder.named_plan(name, plan))?;
    let needs = each("needs", &kind.needs, |index, name, need| builder.need(index, name, need))?;
    let instincts = each("instincts", &kind.instincts, |_, name, instinct| builder.instinct(name, instinct))?;
    let desires = each("desires", &kind.desires, |_, name, desire| builder.desire(name, desire))?;
    let concepts = each("concepts", &kind.concepts, |_, name, concept| builder.concept(name, concept))?;
    if needs.is_empty() && instincts.is_empty() && desires.is_empty() && concepts.is_empty() {
        return Ok(None);
    }
    Ok(Some(AgentSpec {
        needs,
        instincts,
        desires,
        concepts,
        plans: builder.plans,
        attention,
        retention,
        commitment,
        memory,
        footprints: Vec::new(),
        wary_of: Vec::new(),
        half_sizes: Arc::default(),
        wayfinder: None,
    }))
}

/// Compiles each entry of the table `key` from its index, name and fields, and says in an error which it was.
fn each<T, U>(
    key: &str,
    table: &Entries<T>,
    mut compile: impl FnMut(usize, &str, &T) -> Result<U, Invalid>,
) -> Result<Vec<U>, Invalid> {
    let mut compiled = Vec::new();
    for (index, (name, fields)) in table.iter().enumerate() {
        compiled.push(compile(index, name, fields).map_err(|error| error.within(format_args!("{key}.{name}")))?);
    }
    Ok(compiled)
}

fn check_variable_names(kind: &fields::kind::Kind, scope: Scope<'_>) -> Result<(), Invalid> {
    let vocabulary = scope.vocabulary;
    for (index, name) in scope.variables.iter().enumerate() {
        let is_taken = scope.variables[..index].contains(name)
            || vocabulary.kinds_and_attributes().any(|other| other == *name)
            || vocabulary.traits.iter().any(|other| other == name);
        if is_taken {
            let key = if index < kind.needs.0.len() { "needs" } else { "concepts" };
            let problem =
                "has the name of a kind, an attribute, a trait or a need; conditions could not tell them apart";
            return Err(Invalid::new(format!("{key}.{name}"), problem));
        }
    }
    Ok(())
}

fn memory(fields: &mind::Memory, features: &Arc<[Vec<u32>]>) -> Result<MemorySettings, Invalid> {
    let mind::Memory { short_term, short_term_seconds, rehearsals, time_constant, forgets, region, .. } = *fields;
    check::between("short_term", short_term, 0, 256)?;
    check::not_negative("short_term_seconds", short_term_seconds)?;
    check::between("rehearsals", rehearsals, 1, u32::MAX)?;
    check::positive("time_constant", &[time_constant])?;
    check::positive("region", &[region])?;
    let budget = match &fields.budget {
        Value::Number(bytes) if *bytes >= 0.0 => Some(*bytes as usize),
        Value::Text(word) if word.eq_ignore_ascii_case("none") => None,
        other => return Err(Invalid::new("budget", format!("must be a number of bytes or \"none\", but is {other}"))),
    };
    let features = features.clone();
    Ok(MemorySettings {
        is_absent: false,
        short_term,
        short_term_seconds,
        rehearsals,
        time_constant,
        forgets,
        budget,
        permanent: Default::default(),
        region,
        features,
    })
}

/// The parts of what a named plan `achieves`.
fn consequences(plan: &mind::Plan, scope: Scope<'_>) -> Result<Vec<Syntax>, Invalid> {
    plan.achieves.as_ref().map_or(Ok(Vec::new()), |text| conjuncts("achieves", text, scope))
}

/// Checks a condition on the agent, and gives the parts that `and` joins.
fn conjuncts(field: &str, text: &str, scope: Scope<'_>) -> Result<Vec<Syntax>, Invalid> {
    scope.condition(field, text, Subject::Agent)?;
    Ok(conditions::parse(field, text)?.conjuncts().into_iter().cloned().collect())
}

/// A weight for each of `names`, from the table `key`. It is 0 for those that the table leaves out.
fn weights<'a>(
    key: &str,
    table: &BTreeMap<String, f32>,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<Vec<f32>, Invalid> {
    let mut weights = vec![0.0; names.clone().count()];
    for (name, weight) in table {
        let field = format!("{key}.{name}");
        check::between(&field, *weight, -100.0, 100.0)?;
        let Some(index) = names.clone().position(|known| check::same(known, name)) else {
            return Err(Invalid::new(field, format!("is unknown; {}", check::suggestion(name, names))));
        };
        weights[index] = *weight;
    }
    Ok(weights)
}

struct Builder<'a, 'b> {
    planner: &'b mut PlanBuilder<'a>,
    scope: Scope<'a>,
    /// By named plan.
    consequences: Vec<Vec<Syntax>>,
    /// The named plans come first.
    plans: Vec<Plan>,
}

impl Builder<'_, '_> {
    fn named_plan(&mut self, name: &str, fields: &mind::Plan) -> Result<Plan, Invalid> {
        let requires = fields.requires.as_ref().map_or(Ok(Vec::new()), |text| self.propositions("requires", text))?;
        Ok(Plan { requires, ..self.planner.build("plans", name, &fields.goals, None)? })
    }

    /// Gives the new plan's index.
    fn add_plan(
        &mut self,
        table: &str,
        name: &str,
        goals: &[fields::goal::Goal],
        need: Option<usize>,
    ) -> Result<usize, Invalid> {
        self.plans.push(self.planner.build(table, name, goals, need)?);
        Ok(self.plans.len() - 1)
    }

    /// The parts of a condition, each with the plans that have it as a consequence.
    fn propositions(&self, field: &str, text: &str) -> Result<Vec<Proposition>, Invalid> {
        let mut propositions = Vec::new();
        for part in conjuncts(field, text, self.scope)? {
            let achieves_it =
                |plan: &usize| self.consequences[*plan].iter().any(|consequence| consequence.implies(&part));
            let plans = (0..self.consequences.len()).filter(achieves_it).collect();
            let text = part.to_string();
            let condition = self.scope.condition(field, &text, Subject::Agent)?;
            propositions.push(Proposition { text, condition, plans });
        }
        Ok(propositions)
    }

    fn need(&mut self, index: usize, name: &str, fields: &mind::Need) -> Result<Need, Invalid> {
        check::finite("rate", &[fields.rate])?;
        let mut relevance = Vec::new();
        for (number, rule) in fields.relevance.iter().enumerate() {
            relevance.push(self.relevance(rule).map_err(|error| error.within(format_args!("relevance[{number}]")))?);
        }
        let plan = match &fields.goals {
            Some(goals) => Some(self.add_plan("needs", name, goals, Some(index))?),
            None => None,
        };
        let intensity = fields.intensity.range("intensity")?;
        Ok(Need { name: name.into(), intensity, rate: fields.rate, relevance, plan })
    }

    fn relevance(&self, fields: &mind::Relevance) -> Result<Relevance, Invalid> {
        if let Value::Number(score) = fields.score {
            check::between("score", score, -1.0, 1.0)?;
        }
        Ok(Relevance {
            of: self.scope.condition("of", &fields.of, Subject::Thing)?,
            score: self.scope.quantity("score", &fields.score, Subject::Thing)?,
        })
    }

    fn instinct(&mut self, name: &str, fields: &mind::Instinct) -> Result<Instinct, Invalid> {
        Ok(Instinct {
            name: name.into(),
            trigger: self.scope.condition("when", &fields.when, Subject::Agent)?,
            resolution: self.scope.condition("until", &fields.until, Subject::Agent)?,
            event: self.planner.events.index_of(fields.event.as_deref())?,
            plan: self.add_plan("instincts", name, &fields.goals, None)?,
        })
    }

    fn desire(&self, name: &str, fields: &mind::Desire) -> Result<Desire, Invalid> {
        let target = self.propositions("until", &fields.until)?;
        if let Some(Proposition { text, .. }) = target.iter().find(|part| part.plans.is_empty()) {
            let achieved: Vec<String> = self.consequences.iter().flatten().map(Syntax::to_string).collect();
            let suggestion = check::suggestion(text, achieved.iter().map(String::as_str));
            return Err(Invalid::new("until", format!("has `{text}`, which no plan `achieves`; {suggestion}")));
        }
        Ok(Desire {
            name: name.into(),
            start: self.scope.condition("when", fields.when.as_deref().unwrap_or("true"), Subject::Agent)?,
            target,
            priority: self.scope.quantity("priority", &fields.priority, Subject::Agent)?,
        })
    }

    fn concept(&mut self, name: &str, fields: &mind::Concept) -> Result<Concept, Invalid> {
        let kind = self.planner.kind;
        let from = weights("from", &fields.from, kind.concepts.keys())?;
        let needs = weights("needs", &fields.needs, kind.needs.keys())?;
        let focus = weights("focus", &fields.focus, Focus::NAMES.into_iter())?;
        let problem = "applies only to a concept with `goals`";
        check::that(fields.threshold.is_none() || fields.goals.is_some(), "threshold", problem)?;
        let threshold = fields.threshold.unwrap_or(0.5);
        check::between("threshold", threshold, 0.0, 1.0)?;

        let input = match &fields.input {
            Some(input) => Some(self.scope.quantity("input", input, Subject::Agent)?),
            None => None,
        };
        let drive = match &fields.goals {
            Some(goals) => Some(Drive { threshold, plan: self.add_plan("concepts", name, goals, None)? }),
            None => None,
        };
        Ok(Concept {
            name: name.into(),
            input,
            from: from.into_iter().enumerate().filter(|(_, weight)| *weight != 0.0).collect(),
            squash: fields.squash,
            needs,
            focus: std::array::from_fn(|index| focus[index]),
            drive,
        })
    }
}
