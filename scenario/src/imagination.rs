//! A kind's `imagination`, compiled: how it searches, what it knows, and the models that it has for other kinds.

use crate::fields::imagination::Knowledge;
use mindseye_imagination::{Groups, Model, Pool, Search, Timing, Tuning};

/// How the things of one kind appear in an agent's images.
#[derive(Clone, Debug)]
pub struct Likeness {
    /// Their index among the classes. `None` if they do not appear at all: they are not solid, and no goal or model names them.
    pub class: Option<usize>,
    pub groups: Groups,
    /// Unless the pool has candidates for them.
    pub model: Model,
    pub model_name: &'static str,
    pub heeds: Groups,
}

/// Kinds that compete for room in an image. So scenery never crowds out what a goal names, nor what is avoided what is sought.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Class {
    pub is_fixed: bool,
    /// The labels that goals give them.
    pub named: Groups,
}

/// What a walker keeps clear of by playouts, whatever else it is doing.
#[derive(Clone, Debug)]
pub struct Avoidance {
    /// By kind.
    pub kinds: Vec<bool>,
    pub label: Groups,
    /// The gap that it wants between its surface and theirs.
    pub margin: f32,
}

#[derive(Clone, Debug)]
pub struct ImaginationSpec {
    /// Ticks in one action, and between questions.
    pub every: u64,
    pub timing: Timing,
    /// Actions between a question and its answer.
    pub latency: usize,
    pub search: Search,
    pub tuning: Tuning,
    /// How many things of each class an image holds.
    pub nearest: usize,
    pub tolerance: f32,
    pub avoidance: Option<Avoidance>,
    /// The greatest share of its speed at which a walker imagines itself.
    pub pace: f32,
    pub knowledge: Knowledge,
    /// What the uncertainty of an unseen thing gains per second, and the most at which it is still imagined.
    pub uncertainty: f32,
    pub most_uncertainty: f32,
    /// By kind. This and the rest are empty for a kind that never imagines.
    pub likenesses: Vec<Likeness>,
    pub classes: Vec<Class>,
    pub pool: Pool,
    /// What the scenario calls each of the pool's candidates.
    pub candidate_names: Vec<String>,
    /// The name of the kind that each is for.
    pub candidate_kinds: Vec<String>,
}
