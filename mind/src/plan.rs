//! The one plan tree: ALL, FOF and SEQ (Popovici et al., 5.1.5 and 5.2). Vieira's goal chain is a SEQ.

use crate::condition::Formula;
use crate::goal::{Goal, Search, Task};

/// Something that may be true of an agent, with the plans that have it as a consequence.
#[derive(Clone, Debug)]
pub struct Proposition {
    /// As its author wrote it.
    pub text: String,
    /// Whether it is true.
    pub condition: Formula,
    /// In the order in which they are tried.
    pub plans: Vec<usize>,
}

/// How children make up a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// One after another, each handing on its target. It falls back when the child before no longer holds.
    Sequence,
    /// Side by side, until all hold at once. A child that lapses starts again.
    All,
    /// Side by side, until one completes. It fails only when all have.
    FirstOf,
}

/// A part of a plan.
#[derive(Clone, Debug)]
pub enum Node {
    /// One thing to do.
    Goal(Goal),
    /// Children by their index. A sequence and an ALL fail when any child does.
    Group(Pattern, Vec<usize>),
}

/// A tree of goals.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// Its name, or that of the need, instinct or concept that it belongs to.
    pub name: String,
    /// Children come before their parent, so the last is the root.
    pub nodes: Vec<Node>,
    /// What must be true before a desire starts it.
    pub requires: Vec<Proposition>,
}

impl Plan {
    /// Whether a node starts by taking the agent somewhere else.
    pub(crate) fn travels(&self, node: usize) -> bool {
        match &self.nodes[node] {
            Node::Goal(goal) => goal.task.travels(),
            Node::Group(Pattern::Sequence, children) => self.travels(children[0]),
            Node::Group(_, children) => children.iter().any(|child| self.travels(*child)),
        }
    }

    pub(crate) fn searches(&self) -> impl Iterator<Item = &Search> {
        self.tasks().filter_map(|task| if let Task::Find(search) = task { Some(search) } else { None })
    }

    pub(crate) fn tasks(&self) -> impl Iterator<Item = &Task> {
        self.nodes.iter().filter_map(|node| if let Node::Goal(goal) = node { Some(&goal.task) } else { None })
    }
}
