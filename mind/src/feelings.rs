//! Fuzzy cognitive maps (Popovici et al., 5.1.3).

use crate::mind::Mind;
use crate::spec::{AgentSpec, Concept, Squash};
use glam::Vec3;
use smallvec::SmallVec;

impl Mind {
    /// One step of a(t + 1) = f(W a(t) + input).
    pub(crate) fn feel(&mut self, spec: &AgentSpec, position: Vec3) {
        let agent = self.state(position);
        let before = self.activations(spec);
        let next = |concept: &Concept| {
            let input = concept.input.as_ref().map_or(0.0, |input| input.clamped(&agent, None, 1e6));
            let sum = input + concept.from.iter().map(|(other, weight)| weight * before[*other]).sum::<f32>();
            match concept.squash {
                Squash::Clamp => sum.clamp(0.0, 1.0),
                Squash::Sigmoid => 1.0 / (1.0 + (-sum).exp()),
            }
        };
        let next: SmallVec<[f32; 8]> = spec.concepts.iter().map(next).collect();
        self.variables[spec.needs.len()..].copy_from_slice(&next);
    }

    /// What its feelings multiply a quantity by, given each concept's weight on that quantity.
    pub(crate) fn bias(&self, spec: &AgentSpec, weight: impl Fn(&Concept) -> Option<&f32>) -> f32 {
        let concepts = spec.concepts.iter().zip(self.activations(spec));
        let terms = concepts.filter_map(|(concept, activation)| Some(weight(concept)? * activation));
        (1.0 + terms.sum::<f32>()).max(0.0)
    }

    /// What its feelings multiply the eyes' seven weights by.
    pub fn focus(&self, spec: &AgentSpec) -> [f32; 7] {
        std::array::from_fn(|index| self.bias(spec, |concept| concept.focus.get(index)))
    }
}
