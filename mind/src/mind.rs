//! One agent's reasoning cycle.

use crate::motives::Intention;
use crate::plan::Status;
use crate::{Goal, Memory, Nature, Node, Own, Task, Thought};
use glam::Vec3;
use mindseye_types::{Act, Intent, Percept, Stream, Traits};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// What an agent knows of itself when it thinks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Situation {
    /// Seconds since the start.
    pub time: f64,
    /// Where it is.
    pub position: Vec3,
    /// Where it faces.
    pub heading: f32,
    /// Whether its body ran into something, or made little way in the direction that it was told to go.
    pub blocked: bool,
}

/// An event that an agent brought about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Report {
    /// The event's index.
    pub event: u16,
    /// What it was about.
    pub target: Option<u32>,
}

/// What the stages of one thought share.
pub(crate) struct Thinking<'a> {
    pub nature: &'a Nature,
    pub now: Situation,
    /// Since the last thought.
    pub seconds: f32,
    pub random: &'a mut Stream,
    pub reports: &'a mut Vec<Report>,
    /// Where it is wandering, if it is.
    pub course: Option<f32>,
}

/// All that one agent has on its mind.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mind {
    /// The needs' intensities, and then the concepts' activations.
    pub(crate) variables: SmallVec<[f32; 4]>,
    pub(crate) traits: Traits,
    pub(crate) sensory: Vec<Thought>,
    pub(crate) working: Vec<Thought>,
    pub(crate) memory: Memory,
    pub(crate) carried: Vec<Percept>,
    pub(crate) intention: Option<Intention>,
    /// While there is one, `intention` waits.
    pub(crate) instinct: Option<Intention>,
    pub(crate) course: Option<f32>,
    /// When and where it last thought.
    pub(crate) last_thought: f64,
    pub(crate) last_position: Vec3,
}

impl Mind {
    /// A mind that is born at `time`, and knows nothing.
    pub fn new(nature: &Nature, traits: Traits, time: f64, random: &mut Stream) -> Self {
        let needs = nature.needs.iter().map(|need| random.between(need.intensity[0], need.intensity[1]));
        let variables = needs.chain(nature.concepts.iter().map(|_| 0.0)).collect();
        Self { variables, traits, last_thought: time, ..Self::default() }
    }

    pub(crate) fn own(&self, position: Vec3) -> Own<'_> {
        let Self { variables, traits, sensory, working, carried, .. } = self;
        Own { variables, traits: *traits, position, sensory, working, carried }
    }

    /// One thought. The events that come of it are added to `reports`.
    pub fn think(
        &mut self,
        nature: &Nature,
        percepts: &[Percept],
        now: Situation,
        random: &mut Stream,
        reports: &mut Vec<Report>,
    ) -> Intent {
        let seconds = (now.time - std::mem::replace(&mut self.last_thought, now.time)) as f32;
        for (intensity, need) in self.variables.iter_mut().zip(&nature.needs) {
            *intensity = (*intensity + need.rate * seconds).clamp(0.0, 1.0);
        }
        self.last_position = now.position;
        self.memory.pass_time(&nature.memory, now.position, now.time);
        self.sense(percepts, now.time);
        self.attend(nature, now);
        self.feel(nature, now.position);
        let mut thinking = Thinking { nature, now, seconds, random, reports, course: None };
        let intent = self.decide(&mut thinking);
        self.course = thinking.course;
        if self.instinct.is_none() && self.target().is_none() {
            self.memory.link_in_background(&nature.memory, now.time);
        }
        intent
    }

    pub(crate) fn complete(&mut self, goal: &Goal, target: Option<u32>, reports: &mut Vec<Report>) {
        for (need, change) in &goal.changes {
            self.set_intensity(*need, self.variables[*need] + change);
        }
        reports.extend(goal.event.map(|event| Report { event, target }));
    }

    /// Tells it whether its act worked, or that its quest is met. `other` is the entity that this concerned.
    pub fn settle(&mut self, nature: &Nature, worked: bool, other: Option<u32>, reports: &mut Vec<Report>) {
        let Some(run) = self.instinct.as_mut().or(self.intention.as_mut()).map(|intention| &mut intention.run) else {
            return;
        };
        let Some((node, Node::Goal(goal))) = run.leader.map(|node| (node, &nature.plans[run.plan].nodes[node])) else {
            return;
        };
        run.stages[node].status = if worked { Status::Done } else { Status::Failed };
        if let Task::Use { keeps: true, .. } = goal.task {
            self.carried.extend(run.stages[node].target.filter(|_| worked));
        }
        let left_by =
            run.stages[node].target.filter(|_| matches!(goal.task, Task::Request(Act::Die))).map(|it| it.source);
        if worked {
            self.complete(goal, other.or(left_by), reports);
        }
        let is_gone = !worked || matches!(goal.task, Task::Use { removes: true, .. } | Task::Pursue { .. });
        other.filter(|_| is_gone).into_iter().for_each(|source| self.drop_belief(source));
    }

    /// Forgets a thing that is not where the agent believed it to be. A goal that was about it loses its target.
    pub fn drop_belief(&mut self, source: u32) {
        self.memory.correct(source, self.last_thought);
        [&mut self.sensory, &mut self.working]
            .into_iter()
            .for_each(|store| store.retain(|it| it.percept.source != source));
        let stages =
            self.intention.iter_mut().chain(&mut self.instinct).flat_map(|intention| &mut intention.run.stages);
        stages.for_each(|stage| _ = stage.target.take_if(|target| target.source == source));
    }

    /// Gives it knowledge that it did not perceive.
    pub fn tell(&mut self, nature: &Nature, percept: Percept) {
        self.memory.learn(&nature.memory, percept, self.last_thought);
    }

    /// The needs' intensities, and then the concepts' activations.
    pub fn variables(&self) -> &[f32] {
        &self.variables
    }

    /// Sets a need's intensity, within 0 and 1.
    pub fn set_intensity(&mut self, need: usize, intensity: f32) {
        self.variables[need] = intensity.clamp(0.0, 1.0);
    }

    /// What it has perceived in the last quarter of a second.
    pub fn sensory_store(&self) -> &[Thought] {
        &self.sensory
    }

    /// What it is attending to, the most relevant first.
    pub fn working_memory(&self) -> &[Thought] {
        &self.working
    }

    /// What it remembers.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// What it has taken.
    pub fn carried(&self) -> &[Percept] {
        &self.carried
    }
}
