//! What rigid bodies are made of.

use mindseye_types::{Invalid, check};
use serde::{Deserialize, Serialize};

/// What a rigid thing is made of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Material {
    /// Mass per volume, where the actor's is 1.
    pub density: f32,
    /// The coefficient of friction.
    pub friction: f32,
    /// The coefficient of restitution. Two things that meet take the mean of theirs.
    pub bounce: f32,
    /// The rate per second at which it loses speed and spin.
    pub damping: f32,
}

impl Default for Material {
    fn default() -> Self {
        Self { density: 1.0, friction: 0.5, bounce: 0.0, damping: 0.0 }
    }
}

impl Material {
    /// Refuses values that are out of range.
    pub fn validate(&self) -> Result<(), Invalid> {
        check::positive("density", &[self.density])?;
        check::not_negative("friction", self.friction)?;
        check::between("bounce", self.bounce, 0.0, 1.0)?;
        check::not_negative("damping", self.damping)
    }
}
