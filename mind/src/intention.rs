//! What an agent has set out to do, and how far it has got.

use crate::plan::{Node, Plan};
use crate::spec::AgentSpec;
use glam::Vec2;
use mindseye_types::Percept;

/// What an agent can be busy with, by its index in the spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motive {
    Need(usize),
    Desire(usize),
    Concept(usize),
    Instinct(usize),
}

impl Motive {
    pub fn name(self, spec: &AgentSpec) -> &str {
        match self {
            Self::Need(index) => &spec.needs[index].name,
            Self::Desire(index) => &spec.desires[index].name,
            Self::Concept(index) => &spec.concepts[index].name,
            Self::Instinct(index) => &spec.instincts[index].name,
        }
    }
}

/// A motive that has been adopted, and the plan that serves it just now.
#[derive(Clone, Debug, PartialEq)]
pub struct Intention {
    pub motive: Motive,
    pub run: PlanRun,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Open,
    Done,
    Failed,
}

/// How one node of a plan stands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NodeState {
    pub status: Status,
    pub has_begun: bool,
    /// What it is about; for a group that is done, what it hands on.
    pub target: Option<Percept>,
    /// The time that it has been at work; for a walk, since it last got nearer. It stands still during a suspension.
    pub seconds: f32,
    /// The nearest that a walk has got; when a search may next try to recall; or when a follower last perceived its target.
    pub mark: Option<f32>,
    /// The end that a walk has chosen for itself.
    pub place: Option<Vec2>,
}

impl NodeState {
    /// The slack covers the rounding of a sum of ticks.
    pub fn has_lasted(&self, seconds: f32) -> bool {
        self.seconds >= seconds - 1e-4
    }
}

/// A plan that is being carried out.
#[derive(Clone, Debug, PartialEq)]
pub struct PlanRun {
    pub plan: usize,
    pub nodes: Vec<NodeState>,
    /// The goal that has the body. It keeps it until it completes.
    pub leader: Option<usize>,
    /// The goals that wait because they are opposed to it.
    pub suspended: Vec<usize>,
}

impl PlanRun {
    pub fn new(plans: &[Plan], plan: usize) -> Self {
        Self { plan, nodes: vec![NodeState::default(); plans[plan].nodes.len()], leader: None, suspended: Vec::new() }
    }

    pub fn has_begun(&self) -> bool {
        self.nodes.iter().any(|node| node.has_begun)
    }

    pub fn is_over(&self) -> bool {
        self.nodes.last().is_some_and(|root| root.status != Status::Open)
    }

    pub fn is_done(&self, node: usize) -> bool {
        self.nodes[node].status == Status::Done
    }

    /// Starts a node afresh, with all below it.
    pub fn reopen(&mut self, plan: &Plan, node: usize) {
        self.nodes[node] = NodeState::default();
        if let Node::Group(_, children) = &plan.nodes[node] {
            children.iter().for_each(|child| self.reopen(plan, *child));
        }
    }
}
