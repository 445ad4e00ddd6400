//! Lists of goals, compiled to plan trees.

use super::conditions::Subject;
use super::kind::Context;
use super::mind_fields::{self as fields};
use super::quests::Quest;
use mindseye_mind::{Goal, Node, Pattern, Plan, Search, Task};
use mindseye_types::{Act, Invalid, check, refuse_keys};
use std::collections::BTreeMap;

pub const TASKS: [&str; 15] = [
    "find",
    "go_to",
    "use",
    "take",
    "consume",
    "tell",
    "flee",
    "wander",
    "wait",
    "until",
    "pursue",
    "give_birth",
    "die",
    "leave",
    "plan",
];
/// Plans can name other plans, so a short file could otherwise make a huge tree.
const MOST_NODES: usize = 512;

/// Builds the plans of one kind.
pub struct Planner<'a, 'b> {
    pub context: &'a mut Context<'b>,
    pub named: &'a BTreeMap<String, fields::Plan>,
    pub needs: Vec<&'a str>,
    pub quests: Vec<Quest>,
}

/// One tree as it grows.
struct Tree {
    nodes: Vec<Node>,
    /// The need that `satisfies` refers to.
    need: Option<usize>,
    /// The named plans that are being written in, to catch one that contains itself.
    within: Vec<String>,
}

impl Planner<'_, '_> {
    pub fn need_named(&self, field: &str, name: &str) -> Result<usize, Invalid> {
        let unknown = || {
            Invalid::new(
                field,
                format!("names the unknown need `{name}`; {}", check::suggestion(name, self.needs.iter().copied())),
            )
        };
        self.needs.iter().position(|own| check::same(own, name)).ok_or_else(unknown)
    }

    /// A list of goals is a sequence.
    pub fn plan(&mut self, name: &str, goals: &[fields::Goal], need: Option<usize>) -> Result<Plan, Invalid> {
        let mut tree = Tree { nodes: Vec::new(), need, within: Vec::new() };
        self.group(&mut tree, "goals", Pattern::Sequence, goals, false)?;
        Ok(Plan { name: name.into(), nodes: tree.nodes, requires: Vec::new() })
    }

    /// Adds a group, and says whether it has a target to hand on.
    fn group(
        &mut self,
        tree: &mut Tree,
        field: &str,
        pattern: Pattern,
        goals: &[fields::Goal],
        has_target: bool,
    ) -> Result<bool, Invalid> {
        check::that(!goals.is_empty(), field, "must have at least one goal")?;
        let (mut children, mut hands_on) = (Vec::new(), has_target);
        for (index, goal) in goals.iter().enumerate() {
            let given = if pattern == Pattern::Sequence { hands_on } else { has_target };
            hands_on |=
                self.node(tree, goal.clone(), given).map_err(|error| error.within(format_args!("{field}[{index}]")))?;
            children.push(tree.nodes.len() - 1);
        }
        check::that(
            tree.nodes.len() < MOST_NODES,
            field,
            format_args!("makes a plan of more than {MOST_NODES} goals"),
        )?;
        tree.nodes.push(Node::Group(pattern, children));
        Ok(hands_on)
    }

    fn node(&mut self, tree: &mut Tree, mut fields: fields::Goal, has_target: bool) -> Result<bool, Invalid> {
        let name = fields.task.take().map(|name| name.to_lowercase());
        let (hands_on, what) = match (name, fields.sequence.take(), fields.all.take(), fields.first_of.take()) {
            (None, Some(goals), None, None) => {
                (self.group(tree, "sequence", Pattern::Sequence, &goals, has_target)?, "sequence".into())
            }
            (None, None, Some(goals), None) => {
                (self.group(tree, "all", Pattern::All, &goals, has_target)?, "all".into())
            }
            (None, None, None, Some(goals)) => {
                (self.group(tree, "first_of", Pattern::FirstOf, &goals, has_target)?, "first_of".into())
            }
            (Some(name), None, None, None) if name == "plan" => {
                (self.write_in(tree, fields.name.take(), has_target)?, name)
            }
            (Some(name), None, None, None) => {
                let goal = self.goal(&name, &mut fields, tree.need)?;
                let needs_target = matches!(
                    goal.task,
                    Task::GoTo { place: None, .. } | Task::Use { .. } | Task::Tell { .. } | Task::Flee { .. }
                );
                let problem = format_args!("is `{name}`, which needs a `find` before it to give it a target");
                check::that(has_target || !needs_target, "do", problem)?;
                let finds = matches!(goal.task, Task::Find(_));
                tree.nodes.push(Node::Goal(goal));
                (has_target || finds, name)
            }
            _ => return Err(Invalid::new("do", "or else one of `sequence`, `all` and `first_of` must be given")),
        };
        refuse_keys!(fields, format_args!("`{what}`"); what, recall, nearest, at, within, patience, seconds, distance, removes, error,
            reliability, condition, name, pace, satisfies, changes, event, to, tilted, costs, unless, guides, effort, judge);
        Ok(hands_on)
    }

    fn write_in(&mut self, tree: &mut Tree, name: Option<String>, has_target: bool) -> Result<bool, Invalid> {
        let (name, named) = (name.ok_or_else(|| Invalid::new("name", "is missing; `plan` needs it"))?, self.named);
        let name = check::spelling(&name, named.keys().map(String::as_str)).to_owned();
        let known = || check::suggestion(&name, named.keys().map(String::as_str));
        let plan = named
            .get(&name)
            .ok_or_else(|| Invalid::new("name", format!("names the unknown plan `{name}`; {}", known())))?;
        check::that(!tree.within.contains(&name), "name", format_args!("makes the plan `{name}` contain itself"))?;
        check::that(tree.within.len() < 32, "name", "nests plans more than 32 deep")?;
        tree.within.push(name);
        let hands_on = self.group(tree, "goals", Pattern::Sequence, &plan.goals, has_target);
        tree.within.pop();
        hands_on
    }

    fn goal(&mut self, name: &str, fields: &mut fields::Goal, need: Option<usize>) -> Result<Goal, Invalid> {
        let task = self.task(name, fields)?;
        let walks = matches!(task, Task::Find(_) | Task::GoTo { .. } | Task::Flee { .. } | Task::Wander { .. });
        let pace = fields.pace.take_if(|_| walks).unwrap_or(1.0);
        check::between("pace", pace, 0.0, 10.0)?;
        let mut changes = Vec::new();
        if let Some(amount) = fields.satisfies.take() {
            check::between("satisfies", amount, -1.0, 1.0)?;
            changes.push((
                need.ok_or_else(|| Invalid::new("satisfies", "applies only in a need's goals; use `changes`"))?,
                -amount,
            ));
        }
        for (name, amount) in fields.changes.take().unwrap_or_default() {
            let field = format!("changes.{name}");
            check::between(&field, amount, -1.0, 1.0)?;
            changes.push((self.need_named(&field, &name)?, amount));
        }
        Ok(Goal { name: name.into(), task, pace, changes, event: self.context.event(fields.event.take().as_ref())? })
    }

    fn task(&mut self, name: &str, fields: &mut fields::Goal) -> Result<Task, Invalid> {
        let context = &*self.context;
        macro_rules! take {
            ($key:ident $(or $default:expr)?) => {
                fields.$key.take()$(.or(Some($default)))?.ok_or_else(|| Invalid::new(stringify!($key), format!("is missing; `{name}` needs it")))?
            };
        }
        macro_rules! amount {
            ($key:ident $(or $default:expr)?) => {{
                let value = take!($key $(or $default)?);
                check::not_negative(stringify!($key), value).map(|()| value)?
            }};
        }
        Ok(match name {
            "find" => {
                let search = context.search("what", &take!(what), take!(recall or true))?;
                Task::Find(Search { keeps_to_nearest: take!(nearest or false), ..search })
            }
            "go_to" => {
                check::finite("at", &fields.at.unwrap_or_default())?;
                Task::GoTo {
                    place: fields.at.take().map(Into::into),
                    within: amount!(within or 1.0),
                    patience: amount!(patience or 10.0),
                }
            }
            "use" | "take" => {
                let keeps = name == "take";
                Task::Use {
                    seconds: amount!(seconds or 0.0),
                    within: amount!(within or 1.5),
                    removes: take!(removes or keeps),
                    keeps,
                }
            }
            "consume" => Task::Consume(context.condition("what", &take!(what), Subject::Thing)?),
            "tell" => {
                let (about, reliability) = (context.search("what", &take!(what), true)?, take!(reliability or 0.9));
                check::between("reliability", reliability, 0.0, 1.0)?;
                Task::Tell { about, within: amount!(within or 2.0), error: amount!(error or 1.0), reliability }
            }
            "flee" => Task::Flee { distance: amount!(distance) },
            "wander" => Task::Wander { seconds: amount!(seconds or 10.0) },
            "wait" => Task::Wait { seconds: amount!(seconds) },
            "until" => Task::Until(context.condition("condition", &take!(condition), Subject::Agent)?),
            "give_birth" => Task::Request(Act::GiveBirth),
            "die" | "leave" => Task::Request(Act::Die),
            "pursue" => {
                let quest =
                    u16::try_from(self.quests.len()).map_err(|_| Invalid::new("do", "is one `pursue` too many"))?;
                self.quests.push(self.context.quest(fields)?);
                Task::Pursue { quest }
            }
            _ => Task::Custom(context.extensions.action(name, context.taxonomy).ok_or_else(|| {
                let known = check::suggestion(name, TASKS.into_iter().chain(context.extensions.action_names()));
                Invalid::new("do", format!("is `{name}`; {known}"))
            })?),
        })
    }
}
