//! Lists of goals, compiled to plan trees.

use super::draws::DrawBuilder;
use super::names::Scope;
use super::numbering::Events;
use super::quests::QuestBuilder;
use super::tasks;
use crate::fields;
use crate::fields::drawn::Drawn;
use crate::fields::goal::required;
use mindseye_mind::{Goal, Node, Pattern, Plan, Task};
use mindseye_types::{Invalid, check};

/// Plans can name other plans, so a short file could otherwise make a huge tree.
const MAX_NODES: usize = 512;
const MAX_NESTED_PLANS: usize = 32;

/// Builds the plans of one kind.
pub struct PlanBuilder<'a> {
    pub scope: Scope<'a>,
    /// It has the needs and the plans that goals can name.
    pub kind: &'a fields::kind::Kind,
    pub events: &'a mut Events,
    pub quests: QuestBuilder<'a>,
    pub draws: DrawBuilder<'a>,
}

/// One tree as it grows.
struct Tree<'a> {
    nodes: Vec<Node>,
    /// The need that `satisfies` refers to.
    need: Option<usize>,
    /// The named plans that are being inlined, to catch one that contains itself.
    inlining: Vec<&'a str>,
    /// Where in the kind the node that is being added is written, as in `plans.hide.goals[0]`.
    path: String,
}

/// Each `add_` method adds a node to the tree. It is told whether an earlier `find` has given the agent a target, and
/// says whether there is one afterwards.
impl<'a> PlanBuilder<'a> {
    /// A list of goals is a sequence. It is written under `name` in `table`, and `need` is the one that it serves.
    pub fn build(
        &mut self,
        table: &str,
        name: &str,
        goals: &[fields::goal::Goal],
        need: Option<usize>,
    ) -> Result<Plan, Invalid> {
        let mut tree = Tree { nodes: Vec::new(), need, inlining: Vec::new(), path: format!("{table}.{name}") };
        self.add_group(&mut tree, "goals", Pattern::Sequence, goals, false)?;
        Ok(Plan { name: name.into(), nodes: tree.nodes, requires: Vec::new() })
    }

    fn add_group(
        &mut self,
        tree: &mut Tree<'a>,
        key: &str,
        pattern: Pattern,
        goals: &[fields::goal::Goal],
        had_target: bool,
    ) -> Result<bool, Invalid> {
        check::that(!goals.is_empty(), key, "must have at least one goal")?;
        let mut children = Vec::new();
        let mut has_target = had_target;
        let path = tree.path.clone();
        for (index, goal) in goals.iter().enumerate() {
            // Children that run side by side cannot hand each other a target.
            let is_given_one = if pattern == Pattern::Sequence { has_target } else { had_target };
            let within_goal = |error: Invalid| error.within(format_args!("{key}[{index}]"));
            tree.path = format!("{path}.{key}[{index}]");
            has_target |= self.add_node(tree, goal.clone(), is_given_one).map_err(within_goal)?;
            children.push(tree.nodes.len() - 1);
        }
        check::that(tree.nodes.len() < MAX_NODES, key, format_args!("makes a plan of more than {MAX_NODES} goals"))?;
        tree.nodes.push(Node::Group(pattern, children));
        Ok(has_target)
    }

    fn add_node(
        &mut self,
        tree: &mut Tree<'a>,
        mut fields: fields::goal::Goal,
        had_target: bool,
    ) -> Result<bool, Invalid> {
        let (key, pattern, goals) = match (fields.task.take(), &fields.sequence, &fields.all, &fields.first_of) {
            (Some(task), None, None, None) => return self.add_task(tree, &task.to_lowercase(), fields, had_target),
            (None, Some(goals), None, None) => ("sequence", Pattern::Sequence, goals),
            (None, None, Some(goals), None) => ("all", Pattern::All, goals),
            (None, None, None, Some(goals)) => ("first_of", Pattern::FirstOf, goals),
            _ => return Err(Invalid::new("do", "or else one of `sequence`, `all` and `first_of` must be given")),
        };
        let has_target = self.add_group(tree, key, pattern, goals, had_target)?;
        fields.refuse_unused_keys(key)?;
        Ok(has_target)
    }

    fn add_task(
        &mut self,
        tree: &mut Tree<'a>,
        name: &str,
        mut fields: fields::goal::Goal,
        had_target: bool,
    ) -> Result<bool, Invalid> {
        let has_target = if name == "plan" {
            self.add_named_plan(tree, &required("name", fields.name.take(), name)?, had_target)?
        } else {
            let goal = self.goal(name, &mut fields, tree)?;
            let needs_target = match goal.task {
                Task::GoTo { to, .. } => to.needs_target(),
                Task::Use { .. } | Task::Tell { .. } | Task::Flee { .. } | Task::Follow { .. } | Task::Queue => true,
                _ => false,
            };
            let problem = format_args!("is `{name}`, which needs a `find` before it to give it a target");
            check::that(had_target || !needs_target, "do", problem)?;
            let finds_target = matches!(goal.task, Task::Find(_));
            tree.nodes.push(Node::Goal(goal));
            had_target || finds_target
        };
        fields.refuse_unused_keys(name)?;
        Ok(has_target)
    }

    fn add_named_plan(&mut self, tree: &mut Tree<'a>, name: &str, had_target: bool) -> Result<bool, Invalid> {
        let plans = &self.kind.plans;
        let Some((name, plan)) = plans.iter().find(|(known, _)| check::same(known, name)) else {
            let suggestion = check::suggestion(name, plans.keys());
            return Err(Invalid::new("name", format!("names the unknown plan `{name}`; {suggestion}")));
        };
        check::that(!tree.inlining.contains(&name), "name", format_args!("makes the plan `{name}` contain itself"))?;
        let problem = format_args!("nests plans more than {MAX_NESTED_PLANS} deep");
        check::that(tree.inlining.len() < MAX_NESTED_PLANS, "name", problem)?;

        tree.inlining.push(name);
        tree.path = format!("plans.{name}");
        let has_target = self.add_group(tree, "goals", Pattern::Sequence, &plan.goals, had_target)?;
        tree.inlining.pop();
        Ok(has_target)
    }

    fn goal(&mut self, name: &str, fields: &mut fields::goal::Goal, tree: &Tree<'_>) -> Result<Goal, Invalid> {
        let duration = |seconds: &Drawn| self.draws.goal_amount(&tree.path, "seconds", seconds, 0.0..=check::LARGEST);
        let task = tasks::compile(name, fields, self.scope, &mut self.quests, duration)?;
        let walks = task.travels() && !matches!(task, Task::Pursue { .. } | Task::Custom(_));
        let pace = fields.pace.take_if(|_| walks).unwrap_or(Drawn::Number(1.0));
        let pace = self.draws.goal_amount(&tree.path, "pace", &pace, 0.0..=10.0)?;

        let mut changes = Vec::new();
        if let Some(amount) = fields.satisfies.take() {
            check::between("satisfies", amount, -1.0, 1.0)?;
            let need =
                tree.need.ok_or_else(|| Invalid::new("satisfies", "applies only in a need's goals; use `changes`"))?;
            changes.push((need, -amount));
        }
        for (need, amount) in fields.changes.take().unwrap_or_default() {
            let field = format!("changes.{need}");
            check::between(&field, amount, -1.0, 1.0)?;
            changes.push((self.need_named(&field, &need)?, amount));
        }
        let event = self.events.index_of(fields.event.take().as_deref())?;
        Ok(Goal { name: name.into(), task, pace, changes, event })
    }

    fn need_named(&self, field: &str, name: &str) -> Result<usize, Invalid> {
        let needs = &self.kind.needs;
        needs.keys().position(|need| check::same(need, name)).ok_or_else(|| {
            Invalid::new(field, format!("names the unknown need `{name}`; {}", check::suggestion(name, needs.keys())))
        })
    }
}
