//! Fuzzy cognitive maps (Popovici et al., 5.1.3).

use crate::{Drive, Formula, Mind, Nature};
use glam::Vec3;
use serde::Deserialize;
use smallvec::SmallVec;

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

/// A node of the map. It is sensory if it has an input, driving if it has a drive, and otherwise internal.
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

impl Mind {
    /// One step of a(t + 1) = f(W a(t) + input).
    pub(crate) fn feel(&mut self, nature: &Nature, position: Vec3) {
        let (own, before) = (self.own(position), self.activations(nature));
        let next = |concept: &Concept| {
            let input = concept.input.as_ref().map_or(0.0, |input| input.clamped(&own, None, 1e6));
            let sum = input + concept.from.iter().map(|(other, weight)| weight * before[*other]).sum::<f32>();
            if concept.squash == Squash::Clamp { sum.clamp(0.0, 1.0) } else { 1.0 / (1.0 + (-sum).exp()) }
        };
        let next: SmallVec<[f32; 8]> = nature.concepts.iter().map(next).collect();
        self.variables[nature.needs.len()..].copy_from_slice(&next);
    }

    pub(crate) fn activations(&self, nature: &Nature) -> &[f32] {
        &self.variables[nature.needs.len()..]
    }

    pub(crate) fn bias(&self, nature: &Nature, weight: impl Fn(&Concept) -> Option<&f32>) -> f32 {
        let terms = nature
            .concepts
            .iter()
            .zip(self.activations(nature))
            .filter_map(|(concept, level)| Some(weight(concept)? * level));
        (1.0 + terms.sum::<f32>()).max(0.0)
    }

    /// What its feelings multiply the eyes' seven weights by.
    pub fn focus(&self, nature: &Nature) -> [f32; 7] {
        std::array::from_fn(|index| self.bias(nature, |concept| concept.focus.get(index)))
    }
}
