//! What each thing of a kind draws for itself when it comes into the world.

use crate::distribution::Distribution;
use mindseye_mind::Formula;
use mindseye_types::{Purpose, Stream, Traits};
use std::ops::RangeInclusive;

/// Where a value comes from.
#[derive(Clone, Debug)]
pub enum Origin {
    Distribution(Distribution),
    /// With its text.
    Formula(Formula, String),
}

/// A key whose value differs between the things of a kind.
#[derive(Clone, Debug)]
pub struct Draw {
    /// Its path within the kind, as in `walker.speed`.
    pub field: String,
    /// The byte at which it stands in the file.
    pub offset: usize,
    /// What the key can take.
    pub limits: RangeInclusive<f32>,
    pub(crate) origin: Origin,
}

/// A trait that is drawn before the thing is placed.
#[derive(Clone, Debug)]
pub struct TraitDraw {
    pub index: usize,
    pub field: String,
    pub distribution: Distribution,
}

#[derive(Clone, Debug, Default)]
pub struct Draws {
    pub(crate) traits: Vec<TraitDraw>,
    /// An [`Amount`](mindseye_mind::Amount) that is drawn has an index into these.
    pub values: Vec<Draw>,
    /// The index of the radius, if that is drawn.
    pub radius: Option<usize>,
}

/// Each key has a stream of its own, so that a change to one leaves all others their values.
fn stream(seed: u64, field: &str) -> Stream {
    Stream::new(seed, xxhash_rust::xxh3::xxh3_64(field.to_lowercase().as_bytes()), 0, Purpose::Individual)
}

impl Draw {
    /// The value for the thing that has this seed and these traits. Only a formula's can be outside the limits.
    pub fn value(&self, seed: u64, traits: Traits) -> f32 {
        match &self.origin {
            Origin::Distribution(distribution) => distribution.sample(&mut stream(seed, &self.field)),
            Origin::Formula(formula, _) => formula.value_for(traits),
        }
    }

    pub fn formula(&self) -> Option<&str> {
        if let Origin::Formula(_, text) = &self.origin { Some(text) } else { None }
    }
}

impl Draws {
    pub fn is_empty(&self) -> bool {
        self.traits.is_empty() && self.values.is_empty()
    }

    /// The traits of the thing that has this seed.
    pub fn traits(&self, seed: u64) -> Traits {
        let mut traits = Traits::default();
        for draw in &self.traits {
            traits.set(draw.index, draw.distribution.sample(&mut stream(seed, &draw.field)));
        }
        traits
    }
}
