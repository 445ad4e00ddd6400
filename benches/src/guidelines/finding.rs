//! What a test comes to.

use super::plot::Plot;
use serde::Serialize;
use std::collections::BTreeMap;

/// Whether the walkers did as a test asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passes,
    Fails,
    /// A plan has one floor, so the test cannot be run.
    NeedsStairs,
}

/// A speed at a density, beside that of the experiments there.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Speed {
    /// People per square metre.
    pub density: f64,
    pub walkers: f64,
    pub people: f64,
}

/// A row of the table.
#[derive(Debug, Serialize)]
pub struct Finding {
    /// What is tested.
    pub subject: String,
    pub passes_when: String,
    pub found: String,
    pub verdict: Verdict,
    /// The numbers in `found`, by name.
    pub figures: BTreeMap<&'static str, f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub speeds: Vec<Speed>,
    #[serde(skip)]
    pub plot: Option<Plot>,
}

impl Finding {
    /// One that fails until it is told what was [`found`](Self::found).
    pub fn new(subject: impl Into<String>, passes_when: impl Into<String>) -> Self {
        Self {
            subject: subject.into(),
            passes_when: passes_when.into(),
            found: String::new(),
            verdict: Verdict::Fails,
            figures: BTreeMap::new(),
            speeds: Vec::new(),
            plot: None,
        }
    }

    pub fn needs_stairs(subject: &str) -> Self {
        Self { verdict: Verdict::NeedsStairs, ..Self::new(subject, "") }
    }

    pub fn found(self, found: String, passes: bool) -> Self {
        Self { found, verdict: if passes { Verdict::Passes } else { Verdict::Fails }, ..self }
    }

    pub fn figure(mut self, name: &'static str, value: f64) -> Self {
        self.figures.insert(name, value);
        self
    }

    pub fn plot(self, plot: Plot) -> Self {
        Self { plot: Some(plot), ..self }
    }
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub fn min(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::INFINITY, f64::min)
}

pub fn max(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::NEG_INFINITY, f64::max)
}
