//! Walking a plan tree, and settling which of its open goals gets the body (Popovici et al., 5.2).

use crate::goal::{Goal, Task};
use crate::intention::{PlanRun, Status};
use crate::mind::Mind;
use crate::plan::{Node, Pattern, Plan};
use crate::thinking::{Bid, Step, Thinking};
use glam::Vec3;
use mindseye_types::{Intent, Movement, Percept, facing, heading_of};
use smallvec::SmallVec;

/// How a node stands after a step, and the target that it hands on.
type Outcome = (Status, Option<Percept>);

/// One pass through a plan.
struct Pass<'a, 'b> {
    mind: &'a mut Mind,
    plan: &'a Plan,
    run: &'a mut PlanRun,
    thinking: &'a mut Thinking<'b>,
    /// Each with the node that made it.
    bids: SmallVec<[(usize, Bid); 2]>,
}

impl Mind {
    /// Takes one step through a plan.
    pub(crate) fn follow(&mut self, run: &mut PlanRun, thinking: &mut Thinking<'_>) -> (Status, Intent) {
        let agent = self.state(thinking.now.position);
        for target in run.nodes.iter_mut().filter_map(|node| node.target.as_mut()) {
            if let Some(fresh) = agent.perceived().find(|percept| percept.source == target.source) {
                *target = *fresh;
            }
        }
        let plan = &thinking.spec.plans[run.plan];
        let mut pass = Pass { mind: self, plan, run, thinking, bids: SmallVec::new() };
        let status = pass.advance(plan.nodes.len() - 1, None);
        (status, pass.arbitrate())
    }
}

impl Pass<'_, '_> {
    /// Whether a node that was completed still is. For an agent that is `moving_on`, having been somewhere is enough.
    fn holds(&self, node: usize, moving_on: bool) -> bool {
        let holds = |child: &usize| self.holds(*child, moving_on);
        self.run.is_done(node)
            && match &self.plan.nodes[node] {
                Node::Goal(Goal { task: Task::GoTo { .. } | Task::Flee { .. }, .. }) if moving_on => true,
                Node::Goal(goal) => self.mind.still_holds(&goal.task, &self.run.nodes[node], self.thinking),
                Node::Group(Pattern::Sequence, children) => children.last().is_none_or(holds),
                Node::Group(Pattern::All, children) => children.iter().all(holds),
                Node::Group(Pattern::FirstOf, children) => children.iter().any(holds),
            }
    }

    fn advance(&mut self, node: usize, target: Option<Percept>) -> Status {
        if self.run.nodes[node].status != Status::Open {
            return self.run.nodes[node].status;
        }
        let earlier_bids = self.bids.len();
        let (status, target) = match &self.plan.nodes[node] {
            Node::Goal(goal) => self.advance_goal(node, goal, target),
            Node::Group(Pattern::Sequence, children) => self.advance_in_sequence(children, target),
            Node::Group(pattern, children) => self.advance_side_by_side(*pattern, children, target),
        };
        self.run.nodes[node].status = status;
        self.run.nodes[node].target = target;
        if status != Status::Open {
            self.bids.truncate(earlier_bids);
        }
        status
    }

    fn advance_goal(&mut self, node: usize, goal: &Goal, target: Option<Percept>) -> Outcome {
        let state = &mut self.run.nodes[node];
        if state.has_begun && !self.run.suspended.contains(&node) {
            state.seconds += self.thinking.seconds;
        }
        state.has_begun = true;
        state.target = target;
        let status = match self.mind.work(goal, state, self.thinking) {
            Step::Done => Status::Done,
            Step::Failed => Status::Failed,
            Step::Wait => Status::Open,
            Step::Bid(bid) => {
                self.bids.push((node, bid));
                Status::Open
            }
        };
        (status, state.target)
    }

    fn advance_in_sequence(&mut self, children: &[usize], target: Option<Percept>) -> Outcome {
        let mut next = children.iter().take_while(|child| self.run.is_done(**child)).count();
        // It falls back for as long as the child before has lapsed.
        while (1..children.len()).contains(&next) && !self.holds(children[next - 1], self.plan.travels(children[next]))
        {
            self.run.reopen(self.plan, children[next]);
            next -= 1;
            self.run.reopen(self.plan, children[next]);
        }
        let mut target = next.checked_sub(1).map_or(target, |last| self.run.nodes[children[last]].target);
        for child in &children[next..] {
            let status = self.advance(*child, target);
            target = self.run.nodes[*child].target;
            if status != Status::Done {
                return (status, target);
            }
        }
        (Status::Done, target)
    }

    fn advance_side_by_side(&mut self, pattern: Pattern, children: &[usize], target: Option<Percept>) -> Outcome {
        for child in children {
            if pattern == Pattern::All && self.run.is_done(*child) && !self.holds(*child, false) {
                self.run.reopen(self.plan, *child);
            }
            if self.advance(*child, target) == Status::Done && pattern == Pattern::FirstOf {
                break;
            }
        }
        let count = |status: Status| children.iter().filter(|child| self.run.nodes[**child].status == status).count();
        let needed = if pattern == Pattern::All { children.len() } else { 1 };
        let status = if count(Status::Done) >= needed {
            Status::Done
        } else if children.len() - count(Status::Failed) < needed {
            Status::Failed
        } else {
            Status::Open
        };
        let last_done = children.iter().rfind(|child| self.run.is_done(**child));
        (status, last_done.map_or(target, |child| self.run.nodes[*child].target))
    }

    /// Picks the leader, and merges the goals that go the same way as it does.
    fn arbitrate(self) -> Intent {
        let Self { run, bids, .. } = self;
        // Wandering has no priority, and so no claim to keep the body.
        let held = bids.iter().find(|(node, bid)| Some(*node) == run.leader && bid.priority > 0.0);
        let highest =
            || bids.iter().reduce(|best, other| if other.1.priority > best.1.priority { other } else { best });
        let winner = held.or_else(highest);
        run.leader = winner.map(|(node, _)| *node);
        run.suspended.clear();
        let Some(&(leader, Bid { mut intent, priority })) = winner else { return Intent::default() };
        let mut together: Option<Vec3> = None;
        for (node, other) in bids.iter().filter(|(node, _)| *node != leader) {
            match (intent.movement.walk(), other.intent.movement.walk()) {
                (Some((heading, _)), Some((theirs, _))) if facing(heading).dot(facing(theirs)) > 0.0 => {
                    // A goal without priority, such as wandering, adds nothing, and leaves the leader its route.
                    if other.priority > 0.0 {
                        *together.get_or_insert(facing(heading) * priority.max(1e-6)) +=
                            facing(theirs) * other.priority;
                    }
                }
                _ if intent.movement == Movement::Stand && other.intent == Intent::default() => {}
                _ => run.suspended.push(*node),
            }
        }
        if let (Some((_, pace)), Some(direction)) = (intent.movement.walk(), together) {
            intent.movement = Movement::Go { heading: heading_of(direction), pace };
        }
        intent
    }
}
