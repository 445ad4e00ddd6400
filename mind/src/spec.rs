//! What all minds of one kind share. Plans are named by their index in `AgentSpec::plans`.

use crate::condition::{AgentState, Formula};
use crate::goal::{Destination, Task};
use crate::memory::MemorySettings;
use crate::plan::{Plan, Proposition};
use glam::Vec2;
use mindseye_types::{Percept, Way};
use serde::Deserialize;
use std::sync::Arc;

/// One rule of a need's relevance evaluator.
#[derive(Clone, Debug)]
pub struct Relevance {
    /// The things that it is about.
    pub of: Formula,
    /// From −1 to 1: a constant for a crisp rule, and a formula for a graded one.
    pub score: Formula,
}

/// A need (Vieira et al., 4.5).
#[derive(Clone, Debug, Default)]
pub struct Need {
    /// Its name.
    pub name: String,
    /// Each agent starts with an intensity between these.
    pub intensity: [f32; 2],
    /// What intensity gains per second, up to 1.
    pub rate: f32,
    /// The first rule that is about a thing scores it.
    pub relevance: Vec<Relevance>,
    /// What satisfies it. Without a plan it is only a quantity that desires and feelings can read.
    pub plan: Option<usize>,
}

impl Need {
    #[inline]
    pub(crate) fn score(&self, agent: &AgentState<'_>, thing: &Percept) -> f32 {
        self.relevance
            .iter()
            .find(|rule| rule.of.is_true_of(agent, thing))
            .map_or(0.0, |rule| rule.score.clamped(agent, Some(thing), 1.0))
    }
}

/// A reaction that pre-empts everything, and then hands back (Irvine, 5.1.1).
#[derive(Clone, Debug)]
pub struct Instinct {
    /// Its name.
    pub name: String,
    /// What sets it off.
    pub trigger: Formula,
    /// What ends it.
    pub resolution: Formula,
    /// What it does meanwhile.
    pub plan: usize,
    /// The index of the event that setting it off records.
    pub event: Option<u16>,
}

/// A state to bring about (Irvine, 5.1.2.2).
#[derive(Clone, Debug)]
pub struct Desire {
    /// Its name.
    pub name: String,
    /// When it arises.
    pub start: Formula,
    /// It is fulfilled when all of these are true.
    pub target: Vec<Proposition>,
    /// On the scale of the needs' priorities.
    pub priority: Formula,
}

/// The plan that a driving concept starts (Popovici et al., 5.1.3).
#[derive(Clone, Copy, Debug)]
pub struct Drive {
    /// The activation above which it competes, with that activation as its priority.
    pub threshold: f32,
    /// What it does.
    pub plan: usize,
}

/// What keeps an activation within 0 and 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Squash {
    /// It is cut off.
    #[default]
    Clamp,
    /// 1 / (1 + e^−x).
    Sigmoid,
}

/// A node of a fuzzy cognitive map. It is sensory if it has an input, driving if it has a drive, and otherwise internal.
#[derive(Clone, Debug, Default)]
pub struct Concept {
    /// Its name.
    pub name: String,
    /// What is forced into it.
    pub input: Option<Formula>,
    /// The concepts that feed it, with their weights.
    pub from: Vec<(usize, f32)>,
    /// See [`Squash`].
    pub squash: Squash,
    /// By need: at full activation, that need's priority is multiplied by 1 plus this.
    pub needs: Vec<f32>,
    /// The same for the eyes' seven weights.
    pub focus: [f32; 7],
    /// What it starts.
    pub drive: Option<Drive>,
}

/// A building that an agent knows by heart. Places are X and Z, and `radius` is that of the agent's body.
pub trait Wayfinder: std::fmt::Debug + Send + Sync {
    /// The shortest way, if there is one.
    fn way(&self, radius: f32, from: Vec2, to: Vec2) -> Option<Way>;

    /// Whether the body fits at `from`, and can go straight from there to `to`.
    fn is_clear(&self, radius: f32, from: Vec2, to: Vec2) -> bool;
}

/// A kind's mind.
#[derive(Clone, Debug, Default)]
pub struct AgentSpec {
    /// Of equal priorities, the earlier wins; needs come before desires, and those before concepts.
    pub needs: Vec<Need>,
    /// The first that is set off wins.
    pub instincts: Vec<Instinct>,
    /// See [`Desire`].
    pub desires: Vec<Desire>,
    /// Its fuzzy cognitive map.
    pub concepts: Vec<Concept>,
    /// All plans: the named ones, and those of needs, instincts and concepts.
    pub plans: Vec<Plan>,
    /// How many percepts working memory holds.
    pub attention: usize,
    /// The seconds for which a percept can stay in working memory without being renewed.
    pub retention: f32,
    /// How far a rival's priority must exceed that of what the agent is doing.
    pub commitment: f32,
    /// See [`MemorySettings`].
    pub memory: MemorySettings,
    /// For each kind that it plans routes round: half its size along X and Z.
    pub footprints: Vec<Option<Vec2>>,
    /// By kind: whether it keeps clear of such things, by routes or by playouts. An empty table has none.
    pub wary_of: Vec<bool>,
    /// For each kind that has a solid shape: half its size along X and Z.
    pub half_sizes: Arc<[Option<Vec2>]>,
    /// See [`Wayfinder`].
    pub wayfinder: Option<Arc<dyn Wayfinder>>,
}

impl AgentSpec {
    pub(crate) fn footprint(&self, thing: &Percept) -> Option<Vec2> {
        *self.footprints.get(thing.kind.index())?
    }

    pub(crate) fn is_wary_of(&self, thing: &Percept) -> bool {
        self.wary_of.get(thing.kind.index()) == Some(&true)
    }

    fn tasks(&self) -> impl Iterator<Item = &Task> {
        self.plans.iter().flat_map(Plan::tasks)
    }

    /// Whether any of its goals walks into a thing's footprint.
    pub fn enters_areas(&self) -> bool {
        self.tasks().any(|task| matches!(task, Task::GoTo { to: Destination::Inside, .. }))
    }

    /// Whether any of its goals is to queue.
    pub fn queues(&self) -> bool {
        self.tasks().any(|task| matches!(task, Task::Queue))
    }

    /// The way by its wayfinder, or else the straight one. Where the wayfinder knows of none, the length is infinite.
    pub fn way(&self, radius: f32, from: Vec2, to: Vec2) -> Way {
        match &self.wayfinder {
            Some(wayfinder) => wayfinder.way(radius, from, to).unwrap_or(Way { next: to, length: f32::INFINITY }),
            None => Way { next: to, length: from.distance(to) },
        }
    }
}
