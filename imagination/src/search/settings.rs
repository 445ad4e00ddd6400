//! How a search is done.

use crate::timing::{MAX_ACTIONS, MAX_ACTIONS_IN_ALL, MAX_SEQUENCES};
use mindseye_types::{Invalid, check};
use serde::Deserialize;

/// How action sequences are made up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Method {
    /// ORPHEUS's: uniformly random sequences of random lengths. If none meets the goal, the agent rests.
    Random,
    /// Rounds of sequences, each drawn from odds fitted to the best of the round before; the first from odds around the
    /// current plan. If none meets the goal, the agent follows the one that came closest.
    #[default]
    CrossEntropy,
    /// No search, as a baseline: run at the nearest thing of the aim, and jump if it is overhead.
    Direct,
    /// Model-predictive path integral control: rounds of continuous sequences around a mean, which each round moves towards
    /// all of them, by weights that fall exponentially with their costs.
    Mppi,
}

/// How hard to think.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Search {
    /// How sequences are made up.
    pub method: Method,
    /// The sequences to screen, over all rounds. They are sketched, unless only physics can express them.
    pub playouts: usize,
    /// The actions in the longest.
    pub actions: usize,
    /// The actions in the shortest, for [`Method::Random`].
    pub shortest: usize,
    /// The rounds of [`Method::CrossEntropy`] and [`Method::Mppi`].
    pub rounds: usize,
    /// How many of the best go on to the physics tier.
    pub confirm: usize,
}

impl Search {
    /// The most sequences that can be confirmed.
    pub const MOST_CONFIRMED: usize = 1024;

    /// The cross-entropy method in four rounds, over sequences of `actions` actions, of which the best four are confirmed.
    pub fn new(playouts: usize, actions: usize) -> Self {
        Self { method: Method::default(), playouts, actions, shortest: actions, rounds: 4, confirm: 4 }
    }

    /// Refuses values that are out of range.
    pub fn validate(&self) -> Result<(), Invalid> {
        check::between("actions", self.actions, 1, MAX_ACTIONS)?;
        let max_playouts = MAX_SEQUENCES.min(MAX_ACTIONS_IN_ALL / self.actions);
        check::between("playouts", self.playouts, 1, max_playouts)?;
        check::between("shortest", self.shortest, 1, self.actions)?;
        check::between("rounds", self.rounds, 1, 1024)?;
        check::between("confirm", self.confirm, 1, Self::MOST_CONFIRMED)
    }
}

/// How a plan is judged that has been played in several sampled worlds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Risk {
    /// By its mean loss.
    #[default]
    Mean,
    /// By its mean loss in the worst tenth of them: the conditional value at risk.
    WorstTenth,
}

/// What a search over continuous controls has besides its [`Search`].
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Tuning {
    /// The standard deviation of the noise on each control, at the start of a search.
    pub spread: f32,
    /// MPPI's: a plan whose loss is this much above the best weighs 1/e. By default that is the plan that ends the best tenth.
    pub temperature: Option<f32>,
    /// The worlds in which each plan is played, drawn from the things' uncertainties. With 1, things are where they seem.
    pub samples: usize,
    /// How a plan is judged over those.
    pub risk: Risk,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { spread: 0.6, temperature: None, samples: 1, risk: Risk::Mean }
    }
}

impl Tuning {
    /// Refuses values that are out of range.
    pub fn validate(&self) -> Result<(), Invalid> {
        check::between("spread", self.spread, 0.0, 10.0)?;
        check::positive("temperature", self.temperature.as_slice())?;
        check::between("samples", self.samples, 1, 1024)
    }
}
