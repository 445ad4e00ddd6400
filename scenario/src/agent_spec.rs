//! A kind's needs, instincts, desires, plans and concepts, compiled to its spec.

use super::conditions::Subject;
use super::document::Node;
use super::expression::Syntax;
use super::kind::Context;
use super::plans::Planner;
use super::quests::Quest;
use super::{fields, mind_fields};
use mindseye_mind::{
    AgentSpec, Concept, Desire, Drive, Instinct, MemorySettings, Need, Operator, Plan, Proposition, Relevance, Value,
};
use mindseye_types::{Invalid, check};
use mindseye_world::Focus;
use std::collections::BTreeMap;

/// A table's entries in the order of the file, which decides ties.
fn in_order<'a, T>(node: &'a Node, key: &str, table: &'a BTreeMap<String, T>) -> Vec<(&'a str, &'a T)> {
    node.get(key).map_or(&[][..], Node::entries).iter().map(|(name, _)| (name.as_str(), &table[name])).collect()
}

/// Compiles each entry of a table, and says in an error which it was.
fn each<T, U>(
    key: &str,
    entries: &[(&str, &T)],
    mut compile: impl FnMut(usize, &str, &T) -> Result<U, Invalid>,
) -> Result<Vec<U>, Invalid> {
    let one = |(index, (name, fields)): (usize, &(&str, &T))| {
        compile(index, name, fields).map_err(|error| error.within(format_args!("{key}.{name}")))
    };
    entries.iter().enumerate().map(one).collect()
}

/// Whether a plan's consequence makes a state true: it is the same, or a tighter bound on the same quantity.
fn implies(consequence: &Syntax, state: &Syntax) -> bool {
    use Operator::{AtLeast, AtMost, Less, More};
    let bound = |syntax: &Syntax| match syntax {
        Syntax::Apply(_, operator @ (Less | AtMost | More | AtLeast), operands) => match &operands[..] {
            [quantity, Syntax::Plain(Value::Number(limit))] => {
                let is_upper = matches!(operator, Less | AtMost);
                Some((
                    (quantity.to_string().to_lowercase(), is_upper),
                    (if is_upper { *limit } else { -limit }, matches!(operator, AtMost | AtLeast)),
                ))
            }
            _ => None,
        },
        _ => None,
    };
    check::same(&consequence.to_string(), &state.to_string())
        || bound(consequence).zip(bound(state)).is_some_and(|(own, wanted)| own.0 == wanted.0 && own.1 <= wanted.1)
}

struct Builder<'a, 'b> {
    planner: Planner<'a, 'b>,
    /// The named plans come first.
    plans: Vec<Plan>,
    /// What each named plan achieves.
    consequences: Vec<Option<Syntax>>,
}

/// `None` for a kind that has no mind. Its footprints are filled in once all kinds are known.
pub fn compile(
    context: &mut Context<'_>,
    kind: &fields::Kind,
    node: &Node,
) -> Result<(Option<AgentSpec>, Vec<Quest>), Invalid> {
    let (needs, concepts, named) = (
        in_order(node, "needs", &kind.needs),
        in_order(node, "concepts", &kind.concepts),
        in_order(node, "plans", &kind.plans),
    );
    context.variables.clear();
    for (key, name) in needs.iter().map(|it| ("needs", it.0)).chain(concepts.iter().map(|it| ("concepts", it.0))) {
        let mut others =
            context.taxonomy.ids().map(|kind| context.taxonomy.name(kind)).chain(context.taxonomy.attribute_names());
        let is_taken = others.any(|other| other == name)
            || context.variables.iter().chain(context.traits).any(|other| other == name);
        check::that(
            !is_taken,
            &format!("{key}.{name}"),
            "has the name of a kind, an attribute, a trait or a need; conditions could not tell them apart",
        )?;
        context.variables.push(name.into());
    }
    let mind_fields::Mind { attention, retention, commitment, .. } = kind.mind;
    check::between("mind.attention", attention, 1, 256)?;
    check::not_negative("mind.retention", retention)?;
    check::not_negative("mind.commitment", commitment)?;
    let memory = kind.memory.compile(context.features.clone()).map_err(|error| error.within("memory"))?;

    let planner = Planner {
        context,
        named: &kind.plans,
        needs: needs.iter().map(|(name, _)| *name).collect(),
        quests: Vec::new(),
    };
    let mut builder = Builder { planner, plans: Vec::new(), consequences: Vec::new() };
    builder.consequences = each("plans", &named, |_, _, plan| {
        let parse = |text: &String| {
            builder.planner.context.condition("achieves", text, Subject::Agent).and(Context::parse("achieves", text))
        };
        plan.achieves.as_ref().map(parse).transpose()
    })?;
    builder.plans = each("plans", &named, |_, name, plan| {
        let requires =
            plan.requires.as_ref().map(|text| builder.states("requires", text)).transpose()?.unwrap_or_default();
        Ok(Plan { requires, ..builder.planner.plan(name, &plan.goals, None)? })
    })?;
    let spec = AgentSpec {
        needs: each("needs", &needs, |index, name, need| builder.need(index, name, need))?,
        instincts: each("instincts", &in_order(node, "instincts", &kind.instincts), |_, name, it| {
            builder.instinct(name, it)
        })?,
        desires: each("desires", &in_order(node, "desires", &kind.desires), |_, name, it| builder.desire(name, it))?,
        concepts: each("concepts", &concepts, |_, name, concept| builder.concept(name, concept, &concepts))?,
        plans: builder.plans,
        footprints: Vec::new(),
        wayfinder: None,
        attention,
        retention,
        commitment,
        memory,
    };
    let has_a_mind = spec.needs.len() + spec.instincts.len() + spec.desires.len() + spec.concepts.len() > 0;
    Ok((has_a_mind.then_some(spec), if has_a_mind { builder.planner.quests } else { Vec::new() }))
}

impl mind_fields::Memory {
    fn compile(&self, features: std::sync::Arc<[Vec<u32>]>) -> Result<MemorySettings, Invalid> {
        let Self { short_term, short_term_seconds, rehearsals, time_constant, forgets, region, .. } = *self;
        check::between("short_term", short_term, 0, 256)?;
        check::not_negative("short_term_seconds", short_term_seconds)?;
        check::between("rehearsals", rehearsals, 1, u32::MAX)?;
        check::positive("time_constant", &[time_constant])?;
        check::positive("region", &[region])?;
        let budget = match &self.budget {
            Value::Number(bytes) if *bytes >= 0.0 => Some(*bytes as usize),
            Value::Text(word) if word.eq_ignore_ascii_case("none") => None,
            other => {
                return Err(Invalid::new("budget", format!("must be a number of bytes or \"none\", but is {other}")));
            }
        };
        Ok(MemorySettings {
            short_term,
            short_term_seconds,
            rehearsals,
            time_constant,
            forgets,
            budget,
            region,
            features,
        })
    }
}

impl Builder<'_, '_> {
    fn add_plan(&mut self, name: &str, goals: &[mind_fields::Goal], need: Option<usize>) -> Result<usize, Invalid> {
        self.plans.push(self.planner.plan(name, goals, need)?);
        Ok(self.plans.len() - 1)
    }

    /// The parts of a condition, each with the plans that have it as a consequence.
    fn states(&self, field: &str, text: &str) -> Result<Vec<Proposition>, Invalid> {
        self.planner.context.condition(field, text, Subject::Agent)?;
        let state = |part: &Syntax| {
            let achieves = |plan: &usize| {
                self.consequences[*plan].iter().flat_map(Syntax::conjuncts).any(|own| implies(own, part))
            };
            let (text, plans) = (part.to_string(), (0..self.consequences.len()).filter(achieves).collect());
            Ok(Proposition { condition: self.planner.context.condition(field, &text, Subject::Agent)?, text, plans })
        };
        Context::parse(field, text)?.conjuncts().into_iter().map(state).collect()
    }

    fn need(&mut self, index: usize, name: &str, fields: &mind_fields::Need) -> Result<Need, Invalid> {
        check::finite("rate", &[fields.rate])?;
        let (context, mut relevance) = (&*self.planner.context, Vec::new());
        for (index, rule) in fields.relevance.iter().enumerate() {
            let field = format!("relevance[{index}].score");
            if let Value::Number(score) = rule.score {
                check::between(&field, score, -1.0, 1.0)?;
            }
            let of = context.condition(&format!("relevance[{index}].of"), &rule.of, Subject::Thing)?;
            relevance.push(Relevance { of, score: context.quantity(&field, &rule.score, Subject::Thing)? });
        }
        let plan = fields.goals.as_ref().map(|goals| self.add_plan(name, goals, Some(index))).transpose()?;
        Ok(Need {
            name: name.into(),
            intensity: fields.intensity.range("intensity")?,
            rate: fields.rate,
            relevance,
            plan,
        })
    }

    fn instinct(&mut self, name: &str, fields: &mind_fields::Instinct) -> Result<Instinct, Invalid> {
        Ok(Instinct {
            name: name.into(),
            trigger: self.planner.context.condition("when", &fields.when, Subject::Agent)?,
            resolution: self.planner.context.condition("until", &fields.until, Subject::Agent)?,
            event: self.planner.context.event(fields.event.as_ref())?,
            plan: self.add_plan(name, &fields.goals, None)?,
        })
    }

    fn desire(&mut self, name: &str, fields: &mind_fields::Desire) -> Result<Desire, Invalid> {
        let (context, target) = (&*self.planner.context, self.states("until", &fields.until)?);
        if let Some(Proposition { text, .. }) = target.iter().find(|state| state.plans.is_empty()) {
            let known: Vec<String> =
                self.consequences.iter().flatten().flat_map(Syntax::conjuncts).map(Syntax::to_string).collect();
            let known = check::suggestion(text, known.iter().map(String::as_str));
            return Err(Invalid::new("until", format!("has `{text}`, which no plan `achieves`; {known}")));
        }
        let start = context.condition("when", fields.when.as_deref().unwrap_or("true"), Subject::Agent)?;
        Ok(Desire {
            name: name.into(),
            start,
            target,
            priority: context.quantity("priority", &fields.priority, Subject::Agent)?,
        })
    }

    fn concept(
        &mut self,
        name: &str,
        fields: &mind_fields::Concept,
        all: &[(&str, &mind_fields::Concept)],
    ) -> Result<Concept, Invalid> {
        let weights = |key: &str, table: &BTreeMap<String, f32>, names: &[&str]| {
            let mut weights = vec![0.0; names.len()];
            for (name, weight) in table {
                let field = format!("{key}.{name}");
                check::between(&field, *weight, -100.0, 100.0)?;
                let unknown =
                    || Invalid::new(&field, format!("is unknown; {}", check::suggestion(name, names.iter().copied())));
                weights[names.iter().position(|own| check::same(own, name)).ok_or_else(unknown)?] = *weight;
            }
            Ok::<_, Invalid>(weights)
        };
        let from = weights("from", &fields.from, &all.iter().map(|(name, _)| *name).collect::<Vec<_>>())?;
        let (needs, focus) =
            (weights("needs", &fields.needs, &self.planner.needs)?, weights("focus", &fields.focus, &Focus::NAMES)?);
        check::that(
            fields.threshold.is_none() || fields.goals.is_some(),
            "threshold",
            "applies only to a concept with `goals`",
        )?;
        let threshold = fields.threshold.unwrap_or(0.5);
        check::between("threshold", threshold, 0.0, 1.0)?;
        Ok(Concept {
            name: name.into(),
            input: fields
                .input
                .as_ref()
                .map(|input| self.planner.context.quantity("input", input, Subject::Agent))
                .transpose()?,
            from: from.into_iter().enumerate().filter(|(_, weight)| *weight != 0.0).collect(),
            squash: fields.squash,
            focus: std::array::from_fn(|index| focus[index]),
            drive: fields
                .goals
                .as_ref()
                .map(|goals| self.add_plan(name, goals, None).map(|plan| Drive { threshold, plan }))
                .transpose()?,
            needs,
        })
    }
}
