//! What rigid bodies and fixed things are made of.

use mindseye_types::{Invalid, check};
use serde::{Deserialize, Serialize};

/// What a rigid thing is made of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Material {
    /// Mass per volume, where the actor's is 1.
    pub density: f32,
    /// The coefficient of friction. Two things that meet take the lesser of theirs.
    pub friction: f32,
    /// The coefficient of restitution. Two things that meet take the greater of theirs.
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

/// What a fixed thing is like to slide on and to hit. By default it leaves both to the body that meets it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Finish {
    /// The most friction that a body has on it.
    pub friction: Option<f32>,
    /// The least coefficient of restitution that a rigid body has on it.
    pub bounce: f32,
}

impl Finish {
    /// Refuses values that are out of range.
    pub fn validate(&self) -> Result<(), Invalid> {
        check::not_negative("friction", self.friction.unwrap_or(0.0))?;
        check::between("bounce", self.bounce, 0.0, 1.0)
    }
}
