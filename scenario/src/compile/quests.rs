//! The keys of a `pursue` goal, compiled to a quest.

use super::names::Scope;
use super::numbering::Labels;
use crate::cost::{CostFields, seen};
use crate::fields::goal::{self as fields, Term, required};
use crate::quest::{Aim, Nearness, Quest};
use mindseye_imagination::{Condition, Cost, Goal, Groups};
use mindseye_types::{Invalid, check, refuse_keys};

/// The list that a term stands in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TermList {
    Unless,
    Costs,
    Guides,
}

impl TermList {
    fn key(self) -> &'static str {
        match self {
            Self::Unless => "unless",
            Self::Costs => "costs",
            Self::Guides => "guides",
        }
    }
}

/// The quests of one kind, and the labels that they use.
pub struct QuestBuilder<'a> {
    scope: Scope<'a>,
    pub quests: Vec<Quest>,
    pub labels: Labels,
}

impl<'a> QuestBuilder<'a> {
    pub fn new(scope: Scope<'a>) -> Self {
        Self { scope, quests: Vec::new(), labels: Labels::default() }
    }

    /// Takes the keys that it uses out of `fields`, and gives the new quest's index.
    pub fn add(&mut self, fields: &mut fields::Goal) -> Result<u16, Invalid> {
        let index = u16::try_from(self.quests.len()).map_err(|_| Invalid::new("do", "is one `pursue` too many"))?;
        let what = self.scope.matching_kinds("what", &required("what", fields.what.take(), "pursue")?)?;
        let sought = self.labels.for_set("what", what.clone())?;
        let (aim, condition) = self.aim(fields, sought)?;

        let mut goal = Goal::new(condition).effort(fields.effort.take().unwrap_or(0.0));
        goal = self.add_terms(goal, TermList::Unless, fields.unless.take())?;
        goal = self.add_terms(goal, TermList::Costs, fields.costs.take())?;
        goal = self.add_terms(goal, TermList::Guides, fields.guides.take())?;
        goal = self.add_costs(goal, "running", fields.running.take(), Goal::running)?;
        goal = self.add_costs(goal, "terminal", fields.terminal.take(), Goal::terminal)?;
        if let Some(name) = fields.judge.take() {
            goal = self.scope.vocabulary.extensions.judged(goal, &name)?;
        }
        goal.validate()?;
        self.quests.push(Quest { what, aim, goal, removes: fields.removes.take().unwrap_or(false) });
        Ok(index)
    }

    /// What completes the quest in the true world, and in an imagined one.
    fn aim(&mut self, fields: &mut fields::Goal, sought: Groups) -> Result<(Aim, Condition), Invalid> {
        if let Some(degrees) = fields.tilted.take() {
            let condition = tilted(sought, degrees)?;
            refuse_keys!(fields, "a goal with `tilted`"; within, to, surfaces);
            return Ok((Aim::Topple(degrees), condition));
        }
        let nearness =
            Nearness { within: distance(fields.within.take())?, surfaces: fields.surfaces.take().unwrap_or(false) };
        let Some(to) = fields.to.take() else {
            return Ok((Aim::Reach(nearness), nearness.condition(sought, Groups::ACTOR)));
        };
        let destinations = self.scope.matching_kinds("to", &to)?;
        let label = self.labels.for_set("to", destinations.clone())?;
        Ok((Aim::Bring(destinations, nearness), nearness.condition(sought, label)))
    }

    fn add_costs(
        &mut self,
        mut goal: Goal,
        key: &str,
        costs: Option<Vec<CostFields>>,
        add: fn(Goal, Cost, f32) -> Goal,
    ) -> Result<Goal, Invalid> {
        for (index, fields) in costs.unwrap_or_default().into_iter().enumerate() {
            let built = fields.build(|field, text| self.label(field, text));
            let (cost, weight) = built.map_err(|error| error.within(format_args!("{key}[{index}]")))?;
            goal = add(goal, cost, weight);
        }
        Ok(goal)
    }

    fn add_terms(&mut self, mut goal: Goal, list: TermList, terms: Option<Vec<Term>>) -> Result<Goal, Invalid> {
        for (index, term) in terms.unwrap_or_default().into_iter().enumerate() {
            let within_term = |error: Invalid| error.within(format_args!("{}[{index}]", list.key()));
            goal = self.add_term(goal, list, term).map_err(within_term)?;
        }
        Ok(goal)
    }

    fn add_term(&mut self, goal: Goal, list: TermList, mut term: Term) -> Result<Goal, Invalid> {
        let what = match &term.what {
            Some(text) => self.label("what", text)?,
            None => Groups::ACTOR,
        };
        let is_guide = list == TermList::Guides;
        let condition = match (&term.near, &term.touching, &term.seen_by, term.tilted) {
            (Some(other), None, None, None) => {
                let within = if is_guide { 0.0 } else { distance(term.within.take())? };
                Nearness { within, surfaces: term.surfaces.take().unwrap_or(false) }
                    .condition(self.label("near", other)?, what)
            }
            (None, Some(other), None, None) if !is_guide => Condition::touching(self.label("touching", other)?, what),
            (None, None, Some(other), None) if !is_guide => {
                seen(what, self.label("seen_by", other)?, distance(term.within.take())?, term.field_of_view.take())?
            }
            (None, None, None, Some(degrees)) => tilted(what, degrees)?,
            _ if is_guide => return Err(Invalid::new("near", "or else `tilted` must be given")),
            _ => return Err(Invalid::new("near", "or else `touching`, `seen_by` or `tilted` must be given")),
        };
        let weight = term.weight.take_if(|_| list != TermList::Unless).unwrap_or(1.0);
        check::not_negative("weight", weight)?;
        refuse_keys!(term, format_args!("this entry of `{}`", list.key()); within, surfaces, field_of_view, weight);
        Ok(match list {
            TermList::Unless => goal.unless(condition),
            TermList::Costs => goal.cost(condition, weight),
            TermList::Guides => goal.guide(condition, weight),
        })
    }

    fn label(&mut self, field: &str, text: &str) -> Result<Groups, Invalid> {
        self.labels.for_set(field, self.scope.matching_kinds(field, text)?)
    }
}

fn distance(within: Option<f32>) -> Result<f32, Invalid> {
    let within = required("within", within, "pursue")?;
    check::not_negative("within", within)?;
    Ok(within)
}

fn tilted(what: Groups, degrees: f32) -> Result<Condition, Invalid> {
    check::between("tilted", degrees, 0.0, 180.0)?;
    Ok(Condition::tilted(what, degrees))
}
