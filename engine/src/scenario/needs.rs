//! Needs, goals and conditions, compiled to tables by kind.

use super::kind::Context;
use super::{expression, fields};
use mindseye_mind::{Goal, Need, Task, Value};
use mindseye_types::{Invalid, KindId, check};

const TASKS: [&str; 7] = ["find", "go_to", "use", "flee", "wander", "wait", "pursue"];

/// What a `pursue` goal is after.
#[derive(Clone, Debug)]
pub struct Quest {
    /// Whether each kind will do.
    pub what: Vec<bool>,
    /// Between centres.
    pub within: f32,
    pub removes: bool,
}

impl Context<'_> {
    /// For each kind, whether a condition holds of it. A name in it is a kind, or else an attribute.
    pub fn matching(&self, field: &str, condition: &str) -> Result<Vec<bool>, Invalid> {
        let frames = self.frames;
        let holds = |kind: KindId| {
            let lookup = |name: &str| match frames.ids().find(|other| frames.name(*other) == name) {
                Some(named) => Ok(Some(Value::Flag(frames.lineage(kind).any(|ancestor| ancestor == named)))),
                None if frames.attribute_names().any(|known| known == name) => {
                    Ok(frames.attribute(kind, name).cloned())
                }
                None => {
                    let known: std::collections::BTreeSet<_> =
                        frames.ids().map(|kind| frames.name(kind)).chain(frames.attribute_names()).collect();
                    Err(format!("`{name}` is no kind and no attribute; {}", check::suggestion(name, known)))
                }
            };
            expression::truth(&expression::evaluate(condition, &lookup)?)
        };
        let table: Result<_, String> = frames.ids().map(holds).collect();
        table.map_err(|cause| Invalid::new(field, format!("has the condition `{condition}`, where {cause}")))
    }

    pub fn need(&mut self, name: &str, fields: &fields::Need, quests: &mut Vec<Quest>) -> Result<Need, Invalid> {
        let intensity = match fields.intensity {
            fields::Spread::Exactly(value) => [value; 2],
            fields::Spread::Between(range) => range,
        };
        check::between("intensity", intensity[0], 0.0, 1.0)?;
        check::between("intensity", intensity[1], intensity[0], 1.0)?;
        check::finite("rate", &[fields.rate])?;
        let mut relevance = vec![0.0; self.frames.ids().count()];
        // The first rule that matches a kind decides, so it is written last.
        for (index, rule) in fields.relevance.iter().enumerate().rev() {
            check::between(&format!("relevance[{index}].score"), rule.score, -1.0, 1.0)?;
            let matches = self.matching(&format!("relevance[{index}].of"), &rule.of)?;
            relevance
                .iter_mut()
                .zip(matches)
                .filter(|(_, matches)| *matches)
                .for_each(|(score, _)| *score = rule.score);
        }
        check::that(!fields.goals.is_empty(), "goals", "must have at least one goal")?;
        let mut goals = Vec::<Goal>::new();
        for (index, goal) in fields.goals.iter().enumerate() {
            let has_target = goals.iter().any(|earlier| matches!(earlier.task, Task::Find { .. }));
            goals.push(
                self.goal(goal.clone(), has_target, quests)
                    .map_err(|error| error.within(format_args!("goals[{index}]")))?,
            );
        }
        Ok(Need { name: name.into(), intensity, rate: fields.rate, relevance, goals })
    }

    fn goal(&mut self, mut fields: fields::Goal, has_target: bool, quests: &mut Vec<Quest>) -> Result<Goal, Invalid> {
        let name = fields.task.to_lowercase();
        let missing = |key: &str| Invalid::new(key, format!("is missing; `{name}` needs it"));
        macro_rules! amount {
            ($key:ident $(or $default:expr)?) => {{
                let value = fields.$key.take()$(.or(Some($default)))?.ok_or_else(|| missing(stringify!($key)))?;
                check::not_negative(stringify!($key), value).map(|()| value)?
            }};
        }
        let mut what = || self.matching("what", &fields.what.take().ok_or_else(|| missing("what"))?);
        let task = match name.as_str() {
            "find" => Task::Find { what: what()?, recall: fields.recall.take().unwrap_or(true) },
            "go_to" => Task::GoTo { within: amount!(within or 1.0), patience: amount!(patience or 10.0) },
            "use" => Task::Use {
                seconds: amount!(seconds or 0.0),
                within: amount!(within or 1.5),
                removes: fields.removes.take().unwrap_or(false),
            },
            "flee" => Task::Flee { distance: amount!(distance) },
            "wander" => Task::Wander { seconds: amount!(seconds or 10.0) },
            "wait" => Task::Wait { seconds: amount!(seconds) },
            "pursue" => {
                quests.push(Quest {
                    what: what()?,
                    within: amount!(within),
                    removes: fields.removes.take().unwrap_or(false),
                });
                Task::Pursue { quest: quests.len() as u16 - 1 }
            }
            _ => return Err(Invalid::new("do", format!("is `{}`; {}", fields.task, check::suggestion(&name, TASKS)))),
        };
        let needs_target = matches!(task, Task::GoTo { .. } | Task::Use { .. } | Task::Flee { .. });
        check::that(
            has_target || !needs_target,
            "do",
            format_args!("is `{name}`, which needs a `find` before it to give it a target"),
        )?;
        let walks = !matches!(task, Task::Use { .. } | Task::Wait { .. } | Task::Pursue { .. });
        let (pace, satisfies) = (fields.pace.take_if(|_| walks).unwrap_or(1.0), fields.satisfies.unwrap_or(0.0));
        check::between("pace", pace, 0.0, 10.0)?;
        check::between("satisfies", satisfies, -1.0, 1.0)?;
        mindseye_types::refuse_keys!(fields, format_args!("`{name}`"); what, recall, within, patience, seconds, distance, removes, pace);
        let event = fields.event.map(|event| {
            let known = self.events.iter().position(|known| *known == event);
            known.unwrap_or_else(|| {
                self.events.push(event);
                self.events.len() - 1
            })
        });
        check::between("event", event.unwrap_or(0).max(quests.len()), 0, usize::from(u16::MAX))?;
        Ok(Goal { task, pace, satisfies, event: event.map(|index| index as u16) })
    }
}
