//! All that one agent has on its mind.

use crate::condition::AgentState;
use crate::goal::{Goal, Task};
use crate::intention::{Intention, PlanRun, Status};
use crate::memory::Memory;
use crate::plan::Node;
use crate::spec::AgentSpec;
use crate::trace::Trace;
use glam::Vec3;
use mindseye_types::{Percept, Stream, Traits, prefetch};
use smallvec::SmallVec;

/// All that one agent has on its mind.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mind {
    /// The needs' intensities, and then the concepts' activations.
    pub(crate) variables: SmallVec<[f32; 4]>,
    pub(crate) traits: Traits,
    pub(crate) sensory: Vec<Trace>,
    pub(crate) working: Vec<Trace>,
    pub(crate) memory: Memory,
    pub(crate) carried: Vec<Percept>,
    pub(crate) intention: Option<Intention>,
    /// While there is one, `intention` waits.
    pub(crate) instinct: Option<Intention>,
    /// The heading on which it is wandering, if it is.
    pub(crate) course: Option<f32>,
    /// When and where it last thought.
    pub(crate) last_thought: f64,
    pub(crate) last_position: Vec3,
}

impl Mind {
    /// A mind that is born at `time`, and knows nothing.
    pub fn new(spec: &AgentSpec, traits: Traits, time: f64, random: &mut Stream) -> Self {
        let needs = spec.needs.iter().map(|need| random.between(need.intensity[0], need.intensity[1]));
        let variables = needs.chain(spec.concepts.iter().map(|_| 0.0)).collect();
        Self { variables, traits, last_thought: time, ..Self::default() }
    }

    /// Asks for the memory that its next thought will read.
    pub fn prefetch(&self) {
        prefetch::items(&self.sensory);
        prefetch::items(&self.working);
        prefetch::items(self.current_run().map_or(&[], |run| &run.nodes));
        self.memory.prefetch();
    }

    pub(crate) fn state(&self, position: Vec3) -> AgentState<'_> {
        let Self { variables, traits, sensory, working, carried, .. } = self;
        let time = Some(self.last_thought as f32);
        AgentState { variables, traits: *traits, position, time, sensory, working, carried }
    }

    /// Forgets a thing that is not where the agent believed it to be. A goal that was about it loses its target.
    pub fn drop_belief(&mut self, source: u32) {
        self.memory.correct(source, self.last_thought);
        self.sensory.retain(|trace| trace.percept.source != source);
        self.working.retain(|trace| trace.percept.source != source);
        for intention in self.intention.iter_mut().chain(&mut self.instinct) {
            for node in &mut intention.run.nodes {
                node.target.take_if(|target| target.source == source);
            }
        }
    }

    /// Forgets all things whose id `is_gone` takes, even those that it carries.
    pub fn drop_beliefs(&mut self, is_gone: impl Fn(u32) -> bool) {
        let traces = self.memory.objects().map(|(trace, _)| trace).chain(&self.sensory).chain(&self.working);
        let nodes = self.intention.iter().chain(&self.instinct).flat_map(|intention| &intention.run.nodes);
        let percepts = traces.map(|trace| trace.percept).chain(nodes.filter_map(|node| node.target));
        let gone: Vec<u32> = percepts.map(|percept| percept.source).filter(|source| is_gone(*source)).collect();
        for source in gone {
            self.drop_belief(source);
        }
        self.carried.retain(|thing| !is_gone(thing.source));
    }

    pub(crate) fn activations(&self, spec: &AgentSpec) -> &[f32] {
        &self.variables[spec.needs.len()..]
    }

    pub(crate) fn current(&self) -> Option<&Intention> {
        self.instinct.as_ref().or(self.intention.as_ref())
    }

    pub(crate) fn current_run(&self) -> Option<&PlanRun> {
        self.current().map(|intention| &intention.run)
    }

    /// The name of the instinct, need, desire or concept that it is serving.
    pub fn motive<'a>(&self, spec: &'a AgentSpec) -> Option<&'a str> {
        self.current().map(|intention| intention.motive.name(spec))
    }

    /// The id of the thing that its leading goal is about.
    pub fn target(&self) -> Option<u32> {
        let run = self.current_run()?;
        Some(run.nodes[run.leader?].target?.source)
    }

    /// The id of the thing at which it is queueing.
    pub fn queue(&self, spec: &AgentSpec) -> Option<u32> {
        let run = self.current_run()?;
        let leader = run.leader.filter(|leader| run.nodes[*leader].status == Status::Open)?;
        let is_queue = matches!(&spec.plans[run.plan].nodes[leader], Node::Goal(Goal { task: Task::Queue, .. }));
        self.target().filter(|_| is_queue)
    }

    /// Goes on with the needs and the plan of the one who has led its group.
    pub fn take_over_from(&mut self, leader: &Self) {
        self.variables.clone_from(&leader.variables);
        self.intention.clone_from(&leader.intention);
    }

    /// Gives it knowledge that it did not perceive.
    pub fn tell(&mut self, spec: &AgentSpec, percept: Percept) {
        if spec.memory.is_absent {
            self.bring_to_mind(spec, Trace { percept, time: self.last_thought });
        } else {
            self.memory.learn(&spec.memory, percept, self.last_thought);
        }
    }

    /// Whether being told of a thing would be no news.
    pub fn knows(&self, spec: &AgentSpec, source: u32) -> bool {
        if spec.memory.is_absent {
            self.working.iter().any(|trace| trace.percept.source == source)
        } else {
            self.memory.knows(source)
        }
    }

    pub(crate) fn bring_to_mind(&mut self, spec: &AgentSpec, trace: Trace) {
        self.working.truncate(spec.attention.saturating_sub(1));
        self.working.insert(0, trace);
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
    pub fn sensory_store(&self) -> &[Trace] {
        &self.sensory
    }

    /// What it is attending to, the most relevant first.
    pub fn working_memory(&self) -> &[Trace] {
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
