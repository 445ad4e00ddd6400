//! One agent's reasoning cycle.

use crate::goal::Task;
use crate::intention::Status;
use crate::mind::Mind;
use crate::plan::Node;
use crate::situation::{EventRecord, Situation};
use crate::spec::AgentSpec;
use crate::thinking::Thinking;
use mindseye_types::{Act, Intent, Percept, Stream};

impl Mind {
    /// One thought, by an agent that has the values `drawn`. The events that come of it are added to `events`.
    pub fn think(
        &mut self,
        spec: &AgentSpec,
        drawn: &[f32],
        percepts: &[Percept],
        now: Situation,
        random: &mut Stream,
        events: &mut Vec<EventRecord>,
    ) -> Intent {
        let seconds = (now.time - self.last_thought).max(0.0) as f32;
        self.last_thought = now.time;
        self.last_position = now.position;
        for (intensity, need) in self.variables.iter_mut().zip(&spec.needs) {
            *intensity = (*intensity + need.rate * seconds).clamp(0.0, 1.0);
        }
        self.memory.pass_time(&spec.memory, now.position, now.time);
        self.sense(percepts, now.time);
        let retained = self.recognise(spec, now.time);
        self.attend(spec, &retained, now);
        self.feel(spec, now.position);
        let mut thinking = Thinking { spec, drawn, now, seconds, random, events, course: None };
        let intent = self.decide(&mut thinking);
        self.course = thinking.course;
        if self.instinct.is_none() && self.target().is_none() {
            self.memory.link_in_background(&spec.memory, now.time);
        }
        self.let_the_distant_fade(now.position);
        intent
    }

    /// Tells it whether its act worked, or that its quest is met. `other` is the entity that this concerned.
    pub fn settle(&mut self, spec: &AgentSpec, worked: bool, other: Option<u32>, events: &mut Vec<EventRecord>) {
        let Some(intention) = self.instinct.as_mut().or(self.intention.as_mut()) else { return };
        let Some(leader) = intention.run.leader else { return };
        let Node::Goal(goal) = &spec.plans[intention.run.plan].nodes[leader] else { return };
        let node = &mut intention.run.nodes[leader];
        node.status = if worked { Status::Done } else { Status::Failed };
        let target = node.target;
        if worked {
            if let Task::Use { keeps: true, .. } = goal.task {
                self.carried.extend(target);
            }
            let exit = target.filter(|_| matches!(goal.task, Task::Request(Act::Die)));
            self.complete(goal, other.or(exit.map(|exit| exit.source)), events);
        }
        let is_gone = !worked || matches!(goal.task, Task::Use { removes: true, .. } | Task::Pursue { .. });
        if is_gone && let Some(source) = other {
            self.drop_belief(source);
        }
    }
}
