//! Senses, actions, relevance rules, models and judges of a programmer's own, which a scenario then uses by name.

use mindseye_imagination::{Behaviour, Goal, Judgement, Model, Rehearsal};
use mindseye_mind::{CustomAction, Progress, Rule, Taxonomy};
use mindseye_types::{Invalid, Percept, check};
use mindseye_world::World;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

/// A thing as an agent perceives it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Noticed<'a> {
    /// Its entity's id.
    pub id: u32,
    /// Its kind's name.
    pub kind: &'a str,
    /// Where the agent believes it to be.
    pub position: [f32; 3],
    /// The level distance to there.
    pub distance: f32,
}

/// What an action knows at one step.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Step<'a> {
    /// Where the agent is.
    pub position: [f32; 3],
    /// Radians about +Y; 0 faces −Z.
    pub heading: f32,
    /// How long the action has been at work.
    pub seconds: f32,
    /// What an earlier goal found.
    pub target: Option<Noticed<'a>>,
}

/// A sense, for a kind's `senses`. It runs before each thought, on any thread.
pub trait Sense: Send + Sync + 'static {
    /// The entities that `agent` senses: each one's id, and where it appears to be. Removed things are glass.
    fn sense(&self, world: &World, agent: u32) -> Vec<(u32, [f32; 3])>;
}

/// An action, for a goal's `do`. It runs at each thought until it is done or has failed, on any thread.
pub trait Action: Send + Sync + 'static {
    /// One step. A heading that is not finite, or a pace outside 0 to 10, fails the goal.
    fn step(&self, step: &Step<'_>) -> Progress;
}

/// A score for things. Its name is a number in any condition or formula about a thing, such as a relevance `score`.
pub trait Relevance: Send + Sync + 'static {
    /// NaN stands for "unknown".
    fn score(&self, thing: &Noticed<'_>) -> f32;
}

/// Named extensions, for `Scenario::parse_with`. Runs repeat only if they keep no state.
#[derive(Clone, Default)]
pub struct Extensions {
    pub(crate) senses: BTreeMap<String, Arc<dyn Sense>>,
    actions: BTreeMap<String, Arc<dyn Action>>,
    rules: BTreeMap<String, Arc<dyn Relevance>>,
    pub(crate) models: BTreeMap<String, Model>,
    judges: BTreeMap<String, Arc<Judge>>,
}

/// A sense, with the name that a scenario knows it by.
#[derive(Clone)]
pub struct NamedSense {
    pub name: String,
    pub sense: Arc<dyn Sense>,
}

impl fmt::Debug for NamedSense {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(out)
    }
}

type Judge = dyn Fn(&Rehearsal) -> Judgement + Send + Sync;

impl fmt::Debug for Extensions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.senses.keys().chain(self.actions.keys()).chain(self.rules.keys());
        out.debug_list().entries(names.chain(self.models.keys()).chain(self.judges.keys())).finish()
    }
}

fn noticed<'a>(taxonomy: &'a Taxonomy, thing: &Percept, distance: f32) -> Noticed<'a> {
    Noticed { id: thing.source, kind: taxonomy.name(thing.kind), position: thing.position.into(), distance }
}

impl Extensions {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a sense.
    #[must_use]
    pub fn with_sense(mut self, name: &str, sense: impl Sense) -> Self {
        self.senses.insert(name.to_lowercase(), Arc::new(sense));
        self
    }

    /// Adds an action. A built-in one of the same name wins.
    #[must_use]
    pub fn with_action(mut self, name: &str, action: impl Action) -> Self {
        self.actions.insert(name.to_lowercase(), Arc::new(action));
        self
    }

    /// Adds a relevance rule. Any other meaning of the name wins.
    #[must_use]
    pub fn with_relevance(mut self, name: &str, rule: impl Relevance) -> Self {
        self.rules.insert(name.into(), Arc::new(rule));
        self
    }

    /// Adds a model, for a kind's `imagination.models`. A built-in one of the same name wins.
    #[must_use]
    pub fn with_model(mut self, name: &str, behaviour: impl Behaviour) -> Self {
        self.models.insert(name.to_lowercase(), Model::custom(behaviour));
        self
    }

    /// Adds a closure that judges each moment of a playout, for a `pursue` goal's `judge`.
    #[must_use]
    pub fn with_judge(mut self, name: &str, judge: impl Fn(&Rehearsal) -> Judgement + Send + Sync + 'static) -> Self {
        self.judges.insert(name.to_lowercase(), Arc::new(judge));
        self
    }

    pub(crate) fn judged(&self, goal: Goal, name: &str) -> Result<Goal, Invalid> {
        let judge = self.judges.get(&name.to_lowercase()).cloned().ok_or_else(|| {
            let known = check::suggestion(name, self.judges.keys().map(String::as_str));
            Invalid::new("judge", format!("is `{name}`, which is no judge that the program has added; {known}"))
        })?;
        Ok(goal.judged_by(move |world| judge(world)))
    }

    pub(crate) fn sense(&self, name: &str) -> Option<NamedSense> {
        let name = name.to_lowercase();
        Some(NamedSense { sense: self.senses.get(&name)?.clone(), name })
    }

    pub(crate) fn rule(&self, name: &str, taxonomy: &Taxonomy) -> Option<Rule> {
        let rule = self.rules.get(name)?.clone();
        let taxonomy = taxonomy.clone();
        Some(Rule(Arc::new(move |thing, distance| rule.score(&noticed(&taxonomy, thing, distance)))))
    }

    pub(crate) fn action(&self, name: &str, taxonomy: &Taxonomy) -> Option<CustomAction> {
        let action = self.actions.get(name)?.clone();
        let taxonomy = taxonomy.clone();
        Some(CustomAction(Arc::new(move |now, target, seconds| {
            let level_distance = |thing: &Percept| (thing.position - now.position).with_y(0.0).length();
            let target = target.map(|thing| noticed(&taxonomy, &thing, level_distance(&thing)));
            action.step(&Step { position: now.position.into(), heading: now.heading, seconds, target })
        })))
    }

    pub(crate) fn rule_names(&self) -> impl Iterator<Item = &str> {
        self.rules.keys().map(String::as_str)
    }

    pub(crate) fn action_names(&self) -> impl Iterator<Item = &str> {
        self.actions.keys().map(String::as_str)
    }
}
