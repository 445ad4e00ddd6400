//! The one plan tree: ALL, FOF and SEQ (Popovici et al., 5.1.5 and 5.2). Vieira's goal chain is a SEQ.

use crate::mind::Thinking;
use crate::{Goal, Mind, Search, State, Task};
use glam::Vec3;
use mindseye_types::{Act, Intent, Movement, Percept, facing, heading_of};
use serde::{Deserialize, Serialize};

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
    pub requires: Vec<State>,
}

impl Plan {
    /// Whether a node starts by taking the agent somewhere else.
    fn travels(&self, node: usize) -> bool {
        match &self.nodes[node] {
            Node::Goal(goal) => goal.task.travels(),
            Node::Group(Pattern::Sequence, children) => self.travels(children[0]),
            Node::Group(_, children) => children.iter().any(|child| self.travels(*child)),
        }
    }

    pub(crate) fn searches(&self) -> impl Iterator<Item = &Search> {
        self.nodes.iter().filter_map(|node| {
            if let Node::Goal(Goal { task: Task::Find(search), .. }) = node { Some(search) } else { None }
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    #[default]
    Open,
    Done,
    Failed,
}

/// How one node stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    pub status: Status,
    pub has_begun: bool,
    /// What it is about; for a group that is done, what it hands on.
    pub target: Option<Percept>,
    /// The time that it has been at work; for a walk, since it last got nearer. It stands still during a suspension.
    pub seconds: f32,
    /// The nearest that a walk has got; or, for a search, when it may next try to recall.
    pub mark: Option<f32>,
}

/// What an open goal wants of the body.
#[derive(Clone, Copy, Debug)]
pub struct Bid {
    pub node: usize,
    pub movement: Movement,
    pub act: Option<Act>,
    /// The inverse of the distance to its target.
    pub priority: f32,
}

/// A plan that is being carried out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub plan: usize,
    /// By node.
    pub stages: Vec<Stage>,
    /// The goal that has the body. It keeps it until it completes.
    pub leader: Option<usize>,
    /// The goals that wait because they are opposed to it.
    pub suspended: Vec<usize>,
}

impl Run {
    pub fn new(plans: &[Plan], plan: usize) -> Self {
        Self { plan, stages: vec![Stage::default(); plans[plan].nodes.len()], leader: None, suspended: Vec::new() }
    }

    pub fn has_begun(&self) -> bool {
        self.stages.iter().any(|stage| stage.has_begun)
    }

    pub fn is_over(&self) -> bool {
        self.stages.last().is_some_and(|root| root.status != Status::Open)
    }

    fn reopen(&mut self, plan: &Plan, node: usize) {
        self.stages[node] = Stage::default();
        if let Node::Group(_, children) = &plan.nodes[node] {
            children.iter().for_each(|child| self.reopen(plan, *child));
        }
    }

    /// Picks the leader, and merges the goals that go the same way as it does.
    fn arbitrate(&mut self, bids: &[Bid]) -> Intent {
        // Wandering has no priority, and so no claim to keep the body.
        let held = bids.iter().find(|bid| Some(bid.node) == self.leader && bid.priority > 0.0);
        let leader = held.or(bids.iter().reduce(|best, bid| if bid.priority > best.priority { bid } else { best }));
        self.leader = leader.map(|bid| bid.node);
        self.suspended.clear();
        let Some(&Bid { node, mut movement, act, priority }) = leader else { return Intent::default() };
        let mut together = None;
        for other in bids.iter().filter(|bid| bid.node != node) {
            match (movement, other.movement) {
                (Movement::Go { heading, .. }, Movement::Go { heading: theirs, .. })
                    if facing(heading).dot(facing(theirs)) > 0.0 =>
                {
                    *together.get_or_insert(facing(heading) * priority.max(1e-6)) += facing(theirs) * other.priority;
                }
                (Movement::Stand, Movement::Stand) if other.act.is_none() => {}
                _ => self.suspended.push(other.node),
            }
        }
        if let (Movement::Go { heading, .. }, Some::<Vec3>(direction)) = (&mut movement, together) {
            *heading = heading_of(direction);
        }
        Intent { movement, act }
    }
}

impl Mind {
    /// Takes one step through a plan.
    pub(crate) fn follow(&mut self, run: &mut Run, thinking: &mut Thinking<'_>) -> (Status, Intent) {
        for target in run.stages.iter_mut().filter_map(|stage| stage.target.as_mut()) {
            *target = self
                .own(thinking.now.position)
                .perceived()
                .find(|seen| seen.source == target.source)
                .copied()
                .unwrap_or(*target);
        }
        let mut bids = Vec::new();
        let status = self.advance(run, run.stages.len() - 1, None, thinking, &mut bids);
        (status, run.arbitrate(&bids))
    }

    /// Whether a node that was completed still is. For an agent that is `moving_on`, having been somewhere is enough.
    fn holds(&self, run: &Run, node: usize, moving_on: bool, thinking: &Thinking<'_>) -> bool {
        let holds = |child: &usize| self.holds(run, *child, moving_on, thinking);
        run.stages[node].status == Status::Done
            && match &thinking.nature.plans[run.plan].nodes[node] {
                Node::Goal(Goal { task: Task::GoTo { .. } | Task::Flee { .. }, .. }) if moving_on => true,
                Node::Goal(goal) => self.still_holds(&goal.task, &run.stages[node], thinking),
                Node::Group(Pattern::Sequence, children) => children.last().is_none_or(holds),
                Node::Group(Pattern::All, children) => children.iter().all(holds),
                Node::Group(Pattern::FirstOf, children) => children.iter().any(holds),
            }
    }

    fn advance(
        &mut self,
        run: &mut Run,
        node: usize,
        target: Option<Percept>,
        thinking: &mut Thinking<'_>,
        bids: &mut Vec<Bid>,
    ) -> Status {
        let (plan, first_bid) = (&thinking.nature.plans[run.plan], bids.len());
        if run.stages[node].status != Status::Open {
            return run.stages[node].status;
        }
        let (status, target) = match &plan.nodes[node] {
            Node::Goal(goal) => {
                let stage = &mut run.stages[node];
                stage.seconds += if stage.has_begun && !run.suspended.contains(&node) { thinking.seconds } else { 0.0 };
                (stage.target, stage.has_begun) = (target, true);
                (self.work(goal, node, stage, thinking, bids), stage.target)
            }
            Node::Group(Pattern::Sequence, children) => {
                let mut next = children.iter().take_while(|child| run.stages[**child].status == Status::Done).count();
                while (1..children.len()).contains(&next)
                    && !self.holds(run, children[next - 1], plan.travels(children[next]), thinking)
                {
                    run.reopen(plan, children[next]);
                    next -= 1;
                    run.reopen(plan, children[next]);
                }
                let mut outcome =
                    (Status::Done, next.checked_sub(1).map_or(target, |last| run.stages[children[last]].target));
                for child in &children[next..] {
                    outcome = (self.advance(run, *child, outcome.1, thinking, bids), run.stages[*child].target);
                    if outcome.0 != Status::Done {
                        break;
                    }
                }
                outcome
            }
            Node::Group(pattern, children) => {
                for child in children {
                    if *pattern == Pattern::All
                        && run.stages[*child].status == Status::Done
                        && !self.holds(run, *child, false, thinking)
                    {
                        run.reopen(plan, *child);
                    }
                    if self.advance(run, *child, target, thinking, bids) == Status::Done && *pattern == Pattern::FirstOf
                    {
                        break;
                    }
                }
                let count =
                    |status: Status| children.iter().filter(|child| run.stages[**child].status == status).count();
                let (enough, fatal) = if *pattern == Pattern::All { (children.len(), 1) } else { (1, children.len()) };
                let last_done = children.iter().rfind(|child| run.stages[**child].status == Status::Done);
                let status = if count(Status::Failed) >= fatal { Status::Failed } else { Status::Open };
                (
                    if count(Status::Done) >= enough { Status::Done } else { status },
                    last_done.map_or(target, |it| run.stages[*it].target),
                )
            }
        };
        (run.stages[node].status, run.stages[node].target) = (status, target);
        bids.truncate(if status == Status::Open { bids.len() } else { first_bid });
        status
    }
}
