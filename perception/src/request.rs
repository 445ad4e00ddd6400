//! What a call asks of its eyes.

use mindseye_shaders::vision::{CellGrid, MAX_SIDE};
use mindseye_types::{Invalid, check};
use serde::{Deserialize, Serialize};
use std::ops::BitOr;

/// A set of results. What is not asked for is not computed, or at least never leaves the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outputs(u32);

impl Outputs {
    /// Nothing but the targets that a request names.
    pub const NONE: Self = Self(0);
    /// See [`Look::color`](crate::Look::color).
    pub const COLOR: Self = Self(1);
    /// See [`Look::depth`](crate::Look::depth).
    pub const DEPTH: Self = Self(1 << 1);
    /// See [`Look::id`](crate::Look::id).
    pub const ID: Self = Self(1 << 2);
    /// See [`Look::normals`](crate::Look::normals).
    pub const NORMALS: Self = Self(1 << 3);
    /// See [`Look::motion`](crate::Look::motion).
    pub const MOTION: Self = Self(1 << 4);
    /// See [`Look::saliency`](crate::Look::saliency).
    pub const SALIENCY: Self = Self(1 << 5);
    /// See [`Look::sightings`](crate::Look::sightings).
    pub const SIGHTINGS: Self = Self(1 << 6);
    /// See [`Look::visible`](crate::Look::visible).
    pub const VISIBLE: Self = Self(1 << 7);
    /// All of the above.
    pub const ALL: Self = Self((1 << 8) - 1);
    /// Those that have a value for each pixel.
    pub(crate) const IMAGES: Self = Self((1 << 6) - 1);

    /// Whether any of `others` is in the set.
    pub(crate) fn any_of(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }
}

impl BitOr for Outputs {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A saliency model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Model {
    /// Colour, brightness and motion, judged against their surroundings.
    #[default]
    Contrast,
    /// The AVA paper's formula, which judges each pixel alone.
    Ava,
    /// A small network, trained on where people looked in photographs. It reads the colours and `contrast`'s map, on 64 cells.
    Learned,
}

impl Model {
    /// The grid of `cells`, if the model can work on it.
    pub(crate) fn grid(self, cells: u32) -> Result<CellGrid, Invalid> {
        let grid = CellGrid::new(cells)?;
        let problem = format_args!("is {cells}, but the `learned` model needs {MAX_SIDE}");
        check::that(self != Self::Learned || grid == CellGrid::FINEST, "cells", problem).map(|()| grid)
    }
}

/// How fast an eye becomes aware of a target, and loses it again.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Awareness {
    /// The time in which a fully salient target on the line of gaze takes awareness from 0 to 63%.
    pub rise_seconds: f32,
    /// The time out of sight in which awareness falls to 37%.
    pub decay_seconds: f32,
    /// The angle from the line of gaze at which it rises half as fast.
    pub half_angle_degrees: f32,
}

impl Default for Awareness {
    fn default() -> Self {
        Self { rise_seconds: 1.0, decay_seconds: 5.0, half_angle_degrees: 30.0 }
    }
}

/// Inhibition of return: what has held an eye's first place for a while gives way to other things.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inhibition {
    /// How long a thing holds the first place before its salience drops to 0.
    pub dwell_seconds: f32,
    /// How long its salience then takes to come back.
    pub recovery_seconds: f32,
}

impl Inhibition {
    /// People show it for about this many places at once.
    pub(crate) const MAX_PLACES: usize = 4;
}

impl Default for Inhibition {
    fn default() -> Self {
        Self { dwell_seconds: 0.3, recovery_seconds: 3.0 }
    }
}

/// Sightings that are overlooked by chance: one at distance d survives with probability 2^−(d / `half_distance`)².
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Misses {
    /// The same seed, eye, entity and time give the same outcome.
    pub seed: u64,
    /// The distance at which half of all looks miss.
    pub half_distance: f32,
}

/// What to compute for every eye of a call.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub(crate) outputs: Outputs,
    pub(crate) model: Model,
    cells: u32,
    pub(crate) max_sightings: usize,
    pub(crate) threshold: f32,
    pub(crate) time: Option<f64>,
    pub(crate) target_ids: Vec<u32>,
    pub(crate) target_tags: Vec<String>,
    pub(crate) awareness: Awareness,
    pub(crate) inhibition: Option<Inhibition>,
    pub(crate) misses: Option<Misses>,
}

impl Request {
    /// The most sightings per eye. [`Outputs::VISIBLE`] has no such limit.
    pub const MOST_SIGHTINGS: usize = 256;
    /// The least salience of a sighting, unless [`threshold`](Self::threshold) sets another.
    pub const DEFAULT_THRESHOLD: f32 = 0.1;
    /// The side of the saliency grid, unless [`cells`](Self::cells) sets another.
    pub const DEFAULT_CELLS: u32 = MAX_SIDE;

    /// Asks for `outputs`, with the `contrast` model and up to eight sightings per eye.
    pub fn new(outputs: Outputs) -> Self {
        Self {
            outputs,
            model: Model::Contrast,
            cells: Self::DEFAULT_CELLS,
            max_sightings: 8,
            threshold: Self::DEFAULT_THRESHOLD,
            time: None,
            target_ids: Vec::new(),
            target_tags: Vec::new(),
            awareness: Awareness::default(),
            inhibition: None,
            misses: None,
        }
    }

    /// Asks for other outputs.
    #[must_use]
    pub fn outputs(self, outputs: Outputs) -> Self {
        Self { outputs, ..self }
    }

    /// Sets the saliency model.
    #[must_use]
    pub fn model(self, model: Model) -> Self {
        Self { model, ..self }
    }

    /// Sets the side of the grid that `contrast` works on: 16, 32 or 64 cells. A view is fastest with a cell for each pixel.
    #[must_use]
    pub fn cells(self, cells: u32) -> Self {
        Self { cells, ..self }
    }

    /// Sets how many sightings an eye may report.
    #[must_use]
    pub fn most_sightings(self, most_sightings: usize) -> Self {
        Self { max_sightings: most_sightings, ..self }
    }

    /// Sets the least salience of a sighting.
    #[must_use]
    pub fn threshold(self, threshold: f32) -> Self {
        Self { threshold, ..self }
    }

    /// Says when the look happens, in seconds on any clock. Awareness, inhibition and misses need it, and flashes follow it.
    #[must_use]
    pub fn at(self, seconds: f64) -> Self {
        Self { time: Some(seconds), ..self }
    }

    /// Asks every eye about the body that has this id in its world.
    #[must_use]
    pub fn target(mut self, id: u32) -> Self {
        self.target_ids.push(id);
        self
    }

    /// Asks every eye about each body that has this tag on any of its parts.
    #[must_use]
    pub fn target_tag(mut self, tag: impl Into<String>) -> Self {
        self.target_tags.push(tag.into());
        self
    }

    /// Sets how awareness of the targets changes.
    #[must_use]
    pub fn awareness(self, awareness: Awareness) -> Self {
        Self { awareness, ..self }
    }

    /// Turns inhibition of return on.
    #[must_use]
    pub fn inhibition(self, inhibition: Inhibition) -> Self {
        Self { inhibition: Some(inhibition), ..self }
    }

    /// Turns misses on; see [`Misses`].
    #[must_use]
    pub fn misses(self, seed: u64, half_distance: f32) -> Self {
        Self { misses: Some(Misses { seed, half_distance }), ..self }
    }

    /// Refuses settings that cannot be used.
    pub fn validate(&self) -> Result<(), Invalid> {
        self.model.grid(self.cells)?;
        check::between("most_sightings", self.max_sightings, 1, Self::MOST_SIGHTINGS)?;
        check::between("threshold", self.threshold, 0.0, 1.0)?;
        check::that(self.time.is_none_or(f64::is_finite), "time", "must be finite")?;
        check::positive("awareness.rise_seconds", &[self.awareness.rise_seconds])?;
        check::positive("awareness.decay_seconds", &[self.awareness.decay_seconds])?;
        check::positive("awareness.half_angle_degrees", &[self.awareness.half_angle_degrees])?;
        let needs_time = "needs the time of the look; set it with `at`";
        if let Some(inhibition) = self.inhibition {
            check::that(self.time.is_some(), "inhibition", needs_time)?;
            check::not_negative("inhibition.dwell_seconds", inhibition.dwell_seconds)?;
            check::positive("inhibition.recovery_seconds", &[inhibition.recovery_seconds])?;
        }
        if let Some(misses) = self.misses {
            check::that(self.time.is_some(), "misses", needs_time)?;
            check::positive("misses.half_distance", &[misses.half_distance])?;
        }
        Ok(())
    }

    pub(crate) fn grid(&self) -> CellGrid {
        CellGrid::new(self.cells).expect("a request is validated before it is used")
    }

    pub(crate) fn wants(&self, outputs: Outputs) -> bool {
        self.outputs.any_of(outputs)
    }

    pub(crate) fn has_targets(&self) -> bool {
        !(self.target_ids.is_empty() && self.target_tags.is_empty())
    }

    pub(crate) fn needs_saliency(&self) -> bool {
        self.wants(Outputs::SALIENCY | Outputs::SIGHTINGS) || self.has_targets()
    }

    pub(crate) fn needs_contrast(&self) -> bool {
        self.model != Model::Ava && self.needs_saliency()
    }

    pub(crate) fn needs_network(&self) -> bool {
        self.model == Model::Learned && self.needs_saliency()
    }

    pub(crate) fn needs_tallies(&self) -> bool {
        self.wants(Outputs::SIGHTINGS | Outputs::VISIBLE) || self.has_targets()
    }

    pub(crate) fn keeps_frames(&self) -> bool {
        self.model == Model::Ava && self.needs_saliency()
    }

    pub(crate) fn keeps_history(&self) -> bool {
        self.keeps_frames() || self.inhibition.is_some() || (self.has_targets() && self.time.is_some())
    }

    /// The sightings that a backend must find: enough to fill the places of those that are inhibited.
    pub(crate) fn sightings_to_find(&self) -> usize {
        let spare = if self.inhibition.is_some() { Inhibition::MAX_PLACES } else { 0 };
        if self.wants(Outputs::SIGHTINGS) { self.max_sightings + spare } else { 0 }
    }
}
