//! The keys of one goal, compiled to its task.

use super::names::{Scope, Subject};
use super::quests::QuestBuilder;
use crate::fields::drawn::Drawn;
use crate::fields::goal::{Goal, TASKS, required};
use mindseye_mind::{Amount, Destination, Search, Task};
use mindseye_types::{Act, Invalid, check};

/// Takes the keys that the task `name` uses out of `fields`, so that those which are left can be refused.
/// `duration` compiles its `seconds`.
pub fn compile(
    name: &str,
    fields: &mut Goal,
    scope: Scope<'_>,
    quests: &mut QuestBuilder<'_>,
    duration: impl FnOnce(&Drawn) -> Result<Amount, Invalid>,
) -> Result<Task, Invalid> {
    // A length or a time. Without a default it must be given.
    let amount = |key: &str, value: &mut Option<f32>, default: Option<f32>| {
        let value = required(key, value.take().or(default), name)?;
        check::not_negative(key, value).map(|()| value)
    };
    let seconds = |value: &mut Option<Drawn>, default: Option<f32>| {
        duration(&required("seconds", value.take().or(default.map(Drawn::Number)), name)?)
    };
    Ok(match name {
        "find" => {
            let what = required("what", fields.what.take(), name)?;
            let search = scope.search("what", &what, fields.recall.take().unwrap_or(true))?;
            Task::Find(Search { keeps_to_nearest: fields.nearest.take().unwrap_or(false), ..search })
        }
        "go_to" => {
            let to = destination(fields)?;
            let usual = if to == Destination::Inside { 0.3 } else { 1.0 };
            Task::GoTo {
                to,
                within: amount("within", &mut fields.within, Some(usual))?,
                patience: amount("patience", &mut fields.patience, Some(10.0))?,
            }
        }
        "follow" => Task::Follow {
            distance: amount("distance", &mut fields.distance, Some(1.5))?,
            seconds: seconds(&mut fields.seconds, Some(check::LARGEST))?,
        },
        "queue" => Task::Queue,
        "use" | "take" => {
            let keeps = name == "take";
            Task::Use {
                seconds: seconds(&mut fields.seconds, Some(0.0))?,
                within: amount("within", &mut fields.within, Some(1.5))?,
                removes: fields.removes.take().unwrap_or(keeps),
                keeps,
            }
        }
        "consume" => {
            let what = required("what", fields.what.take(), name)?;
            Task::Consume(scope.condition("what", &what, Subject::Thing)?)
        }
        "tell" => {
            let what = required("what", fields.what.take(), name)?;
            let about = scope.search("what", &what, true)?;
            let reliability = fields.reliability.take().unwrap_or(0.9);
            check::between("reliability", reliability, 0.0, 1.0)?;
            Task::Tell {
                about,
                within: amount("within", &mut fields.within, Some(2.0))?,
                error: amount("error", &mut fields.error, Some(1.0))?,
                reliability,
            }
        }
        "flee" => Task::Flee { distance: amount("distance", &mut fields.distance, None)? },
        "wander" => Task::Wander { seconds: seconds(&mut fields.seconds, Some(10.0))? },
        "wait" => Task::Wait { seconds: seconds(&mut fields.seconds, None)? },
        "until" => {
            let condition = required("condition", fields.condition.take(), name)?;
            Task::Until(scope.condition("condition", &condition, Subject::Agent)?)
        }
        "give_birth" => Task::Request(Act::GiveBirth),
        "die" | "leave" => Task::Request(Act::Die),
        "pursue" => Task::Pursue { quest: quests.add(fields)? },
        _ => custom(name, scope)?,
    })
}

fn destination(fields: &mut Goal) -> Result<Destination, Invalid> {
    match (fields.at.take(), fields.by.take(), fields.inside.take().unwrap_or(false)) {
        (None, None, false) => Ok(Destination::Target),
        (None, None, true) => Ok(Destination::Inside),
        (Some(at), None, false) => check::finite("at", &at).map(|()| Destination::At(at.into())),
        (None, Some(by), false) => check::finite("by", &by).map(|()| Destination::By(by.into())),
        (Some(_), ..) => Err(Invalid::new("at", "and `by` and `inside` exclude each other")),
        _ => Err(Invalid::new("by", "and `inside` exclude each other")),
    }
}

/// An action that the program has added.
fn custom(name: &str, scope: Scope<'_>) -> Result<Task, Invalid> {
    let extensions = scope.vocabulary.extensions;
    extensions.action(name, scope.vocabulary.taxonomy).map(Task::Custom).ok_or_else(|| {
        let known = TASKS.into_iter().chain(extensions.action_names());
        Invalid::new("do", format!("is `{name}`; {}", check::suggestion(name, known)))
    })
}
