//! A `pursue` goal, compiled for playouts and for the true world.

use super::kind::Context;
use super::mind_fields::{self as fields, Term};
use mindseye_imagination::{Condition, Goal, Groups};
use mindseye_types::{Invalid, check, refuse_keys};

/// What completes a quest. Tables are by kind.
#[derive(Clone, Debug)]
pub enum Aim {
    /// The agent comes within this distance of a thing.
    Reach(f32),
    /// A thing comes within this distance of one of these.
    Bring(Vec<bool>, f32),
    /// A thing leans by more than so many degrees.
    Topple(f32),
}

/// What a `pursue` goal is after.
#[derive(Clone, Debug)]
pub struct Quest {
    /// Whether each kind will do.
    pub what: Vec<bool>,
    pub aim: Aim,
    pub goal: Goal,
    pub removes: bool,
}

fn missing(key: &str) -> Invalid {
    Invalid::new(key, "is missing; `pursue` needs it")
}

impl Context<'_> {
    fn group(&mut self, field: &str, text: &str) -> Result<Groups, Invalid> {
        let table = self.matching(field, text)?;
        self.labels.of(field, table)
    }

    pub fn quest(&mut self, fields: &mut fields::Goal) -> Result<Quest, Invalid> {
        let what = self.matching("what", &fields.what.take().ok_or_else(|| missing("what"))?)?;
        let sought = self.labels.of("what", what.clone())?;
        let (aim, condition) = if let Some(degrees) = fields.tilted.take() {
            check::between("tilted", degrees, 0.0, 180.0)?;
            refuse_keys!(fields, "a goal with `tilted`"; within, to);
            (Aim::Topple(degrees), Condition::tilted(sought, degrees))
        } else {
            let within = fields.within.take().ok_or_else(|| missing("within"))?;
            check::not_negative("within", within)?;
            match fields.to.take() {
                None => (Aim::Reach(within), Condition::near(sought, Groups::ACTOR, within)),
                Some(to) => (
                    Aim::Bring(self.matching("to", &to)?, within),
                    Condition::near(sought, self.group("to", &to)?, within),
                ),
            }
        };
        let mut goal = Goal::new(condition).effort(fields.effort.take().unwrap_or(0.0));
        for (key, terms) in
            [("unless", &mut fields.unless), ("costs", &mut fields.costs), ("guides", &mut fields.guides)]
        {
            for (index, term) in terms.take().into_iter().flatten().enumerate() {
                goal = self.add_term(goal, key, term).map_err(|error| error.within(format_args!("{key}[{index}]")))?;
            }
        }
        if let Some(name) = fields.judge.take() {
            goal = self.extensions.judged(goal, &name)?;
        }
        goal.validate()?;
        Ok(Quest { what, aim, goal, removes: fields.removes.take().unwrap_or(false) })
    }

    fn add_term(&mut self, goal: Goal, key: &str, mut term: Term) -> Result<Goal, Invalid> {
        let what = term.what.as_ref().map_or(Ok(Groups::ACTOR), |what| self.group("what", what))?;
        let is_guide = key == "guides";
        let mut within = || {
            let within = if is_guide { Some(0.0) } else { term.within.take() };
            within
                .ok_or_else(|| missing("within"))
                .and_then(|within| check::not_negative("within", within).map(|()| within))
        };
        let condition = match (&term.near, &term.seen_by, term.tilted) {
            (Some(other), None, None) => Condition::near(self.group("near", other)?, what, within()?),
            (None, Some(other), None) if !is_guide => {
                Condition::in_sight(self.group("seen_by", other)?, what, within()?)
            }
            (None, None, Some(degrees)) => {
                check::between("tilted", degrees, 0.0, 180.0).map(|()| Condition::tilted(what, degrees))?
            }
            _ if is_guide => return Err(Invalid::new("near", "or else `tilted` must be given")),
            _ => return Err(Invalid::new("near", "or else `seen_by` or `tilted` must be given")),
        };
        let weight = term.weight.take_if(|_| key != "unless").unwrap_or(1.0);
        check::not_negative("weight", weight)?;
        refuse_keys!(term, format_args!("this entry of `{key}`"); within, weight);
        Ok(match key {
            "unless" => goal.unless(condition),
            "costs" => goal.cost(condition, weight),
            _ => goal.guide(condition, weight),
        })
    }
}
