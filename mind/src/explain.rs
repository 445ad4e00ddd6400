//! A mind in words.

use crate::intention::{Intention, Motive, PlanRun, Status};
use crate::memory::Store;
use crate::mind::Mind;
use crate::plan::{Node, Pattern};
use crate::spec::AgentSpec;
use crate::trace::Trace;
use glam::Vec3;
use mindseye_types::Percept;
use std::fmt;

/// One part of an explanation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Topic {
    /// The sensory store.
    Noticed,
    /// Working memory.
    AttendsTo,
    /// Short-term and long-term memory.
    Remembers,
    /// What it has taken.
    Carries,
    /// Each concept's activation.
    Feels,
    /// Each need's priority, with its arithmetic.
    Needs,
    /// How each desire stands.
    Desires,
    /// Its last mental image, and what it expects of its playouts.
    Imagines,
    /// Its place in its plan.
    Plan,
    /// Why it does this, and not something else.
    Why,
    /// What it would avoid, but does not have in mind, and why not.
    Overlooks,
}

impl Topic {
    /// All of them, in the order in which they are shown.
    pub const ALL: &[Self] = &[
        Self::Noticed,
        Self::AttendsTo,
        Self::Remembers,
        Self::Carries,
        Self::Feels,
        Self::Needs,
        Self::Desires,
        Self::Imagines,
        Self::Plan,
        Self::Why,
        Self::Overlooks,
    ];

    /// Its heading, in lower case.
    pub fn title(self) -> &'static str {
        match self {
            Self::Noticed => "noticed",
            Self::AttendsTo => "attends to",
            Self::Remembers => "remembers",
            Self::Carries => "carries",
            Self::Feels => "feels",
            Self::Needs => "needs",
            Self::Desires => "desires",
            Self::Imagines => "imagines",
            Self::Plan => "plan",
            Self::Why => "why",
            Self::Overlooks => "overlooks",
        }
    }
}

/// How one step of a plan stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StepStatus {
    /// It is yet to be completed.
    Open,
    /// It has the body.
    Now,
    /// It waits, because it is opposed to the step that has the body.
    Suspended,
    /// It is complete.
    Done,
    /// It cannot be completed.
    Failed,
}

/// A goal of the plan that an agent is following, or a group of goals.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlanStep {
    /// How many groups it lies within.
    pub depth: usize,
    /// What it does, and to what.
    pub name: String,
    /// How it stands.
    pub status: StepStatus,
}

impl fmt::Display for PlanStep {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let status = match self.status {
            StepStatus::Open => "",
            StepStatus::Now => " (now)",
            StepStatus::Suspended => " (suspended)",
            StepStatus::Done => " (done)",
            StepStatus::Failed => " (failed)",
        };
        write!(out, "{}{}{status}", "  ".repeat(self.depth), self.name)
    }
}

struct Narrator<'a> {
    mind: &'a Mind,
    spec: &'a AgentSpec,
    kind_names: &'a [String],
}

impl Mind {
    /// What it has to say on a topic, as of its last thought. It has nothing on its imagination, which runs outside it,
    /// nor on what it overlooks.
    pub fn explain(&self, topic: Topic, spec: &AgentSpec, kind_names: &[String]) -> Vec<String> {
        let narrator = Narrator { mind: self, spec, kind_names };
        match topic {
            Topic::Noticed => self.sensory.iter().map(|trace| narrator.trace(trace)).collect(),
            Topic::AttendsTo => self.working.iter().map(|trace| narrator.trace(trace)).collect(),
            Topic::Remembers => self.memory.objects().map(|(trace, store)| narrator.memory(trace, store)).collect(),
            Topic::Carries => self.carried.iter().map(|thing| narrator.name(thing)).collect(),
            Topic::Feels => (0..spec.concepts.len()).map(|concept| narrator.feeling(concept)).collect(),
            Topic::Needs => (0..spec.needs.len()).map(|need| narrator.need(need)).collect(),
            Topic::Desires => (0..spec.desires.len()).map(|desire| narrator.desire(desire)).collect(),
            Topic::Imagines | Topic::Overlooks => Vec::new(),
            Topic::Plan => self.plan_steps(spec, kind_names).iter().map(PlanStep::to_string).collect(),
            Topic::Why => vec![narrator.why()],
        }
    }

    /// The plan that it is following, each group before its goals.
    pub fn plan_steps(&self, spec: &AgentSpec, kind_names: &[String]) -> Vec<PlanStep> {
        let mut steps = Vec::new();
        if let Some(run) = self.current_run() {
            Narrator { mind: self, spec, kind_names }.add_steps(run, run.nodes.len() - 1, 0, &mut steps);
        }
        steps
    }
}

impl Narrator<'_> {
    fn name(&self, thing: &Percept) -> String {
        format!("{} {}", self.kind_names[thing.kind.index()], thing.source)
    }

    fn trace(&self, Trace { percept, time }: &Trace) -> String {
        let name = self.name(percept);
        let Vec3 { x, y, z } = percept.position;
        let distance = percept.position.distance(self.mind.last_position);
        let age = self.mind.last_thought - time;
        format!("{name} at ({x:.1}, {y:.1}, {z:.1}), {distance:.1} m away, {}, {age:.1} s ago", percept.senses)
    }

    fn memory(&self, trace: &Trace, store: Store) -> String {
        format!("{}, {}", self.trace(trace), if store == Store::LongTerm { "long-term" } else { "short-term" })
    }

    fn feeling(&self, index: usize) -> String {
        format!("{} = {:.3}", self.spec.concepts[index].name, self.mind.activations(self.spec)[index])
    }

    fn need(&self, index: usize) -> String {
        let need = &self.spec.needs[index];
        let position = self.mind.last_position;
        let agent = self.mind.state(position);
        let term = |Trace { percept, .. }: &Trace| {
            let score = need.score(&agent, percept);
            let distance = percept.position.distance(position);
            (score != 0.0).then(|| format!(" + {score:.2} / (1 + ln(1 + {distance:.2}))"))
        };
        let terms: String = self.mind.working.iter().filter_map(term).collect();
        let bias = match self.mind.need_bias(self.spec, index) {
            1.0 => String::new(),
            bias => format!(" × {bias:.3} from feelings"),
        };
        let priority = self.mind.priority(self.spec, index, position);
        format!("{}: {:.3} × (1{terms}){bias} = {priority:.3}", need.name, self.mind.variables[index])
    }

    fn desire(&self, index: usize) -> String {
        let desire = &self.spec.desires[index];
        let agent = self.mind.state(self.mind.last_position);
        let unmet = desire.target.iter().filter(|proposition| !proposition.condition.is_true(&agent));
        let unmet = unmet.map(|proposition| proposition.text.as_str()).collect::<Vec<_>>().join(" and ");
        let standing = match self.mind.desire_as_rival(self.spec, index, self.mind.last_position) {
            Some(rival) => {
                format!("priority {:.3}, wants {unmet} by {}", rival.priority, self.spec.plans[rival.plan].name)
            }
            None if unmet.is_empty() => "fulfilled".into(),
            None if desire.start.is_true(&agent) => format!("no plan can bring about {unmet}"),
            None => "has not arisen".into(),
        };
        format!("{}: {standing}", desire.name)
    }

    fn add_steps(&self, run: &PlanRun, node: usize, depth: usize, steps: &mut Vec<PlanStep>) {
        let plan = &self.spec.plans[run.plan];
        let name = match (&plan.nodes[node], run.nodes[node].target) {
            (Node::Goal(goal), Some(target)) => format!("{} {}", goal.name, self.name(&target)),
            (Node::Goal(goal), None) => goal.name.clone(),
            (Node::Group(Pattern::Sequence, _), _) => "in sequence".into(),
            (Node::Group(Pattern::All, _), _) => "all of".into(),
            (Node::Group(Pattern::FirstOf, _), _) => "first of".into(),
        };
        let name = if depth == 0 { format!("{}, {name}", plan.name) } else { name };
        let status = match run.nodes[node].status {
            Status::Done => StepStatus::Done,
            Status::Failed => StepStatus::Failed,
            Status::Open if run.leader == Some(node) => StepStatus::Now,
            Status::Open if run.suspended.contains(&node) => StepStatus::Suspended,
            Status::Open => StepStatus::Open,
        };
        steps.push(PlanStep { depth, name, status });
        if let Node::Group(_, children) = &plan.nodes[node] {
            children.iter().for_each(|child| self.add_steps(run, *child, depth + 1, steps));
        }
    }

    fn why(&self) -> String {
        let Some(Intention { motive, .. }) = self.mind.current() else { return "nothing calls for a plan".into() };
        let name = motive.name(self.spec);
        if let Motive::Instinct(_) = motive {
            let waiting = self.mind.intention.as_ref().map(|other| format!("; {} waits", other.motive.name(self.spec)));
            return format!("the instinct {name} was set off, and is not yet resolved{}", waiting.unwrap_or_default());
        }
        let rivals = || self.mind.rivals(self.spec, self.mind.last_position);
        let Some(current) = rivals().find(|rival| rival.motive == *motive) else {
            return format!("{name} has just ended");
        };
        match rivals().filter(|rival| rival.motive != *motive).max_by(|a, b| a.priority.total_cmp(&b.priority)) {
            None => format!("{name} has no rival"),
            Some(rival) => format!(
                "{name} has priority {:.3}, and {} for commitment, against {:.3} for {}",
                current.priority,
                self.spec.commitment,
                rival.priority,
                rival.motive.name(self.spec)
            ),
        }
    }
}
