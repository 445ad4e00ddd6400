//! How things move, one at a time. The real world and the physics tier call these; the sketches are their twins.

mod ball;
mod custom;
mod flocking;
mod gait;
mod learned;
mod pursuit;

pub use ball::{Ball, has_footing, substeps};
pub use custom::{Behaviour, Custom};
pub use flocking::Flocking;
pub use gait::{Action, Gait, Turn};
pub use learned::Learned;
pub use pursuit::Pursuit;

use glam::{Vec3A, Vec3Swizzles};
use mindseye_types::{Invalid, check};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Rapier's own cap on speed.
pub(crate) const FASTEST: f32 = 400.0;

/// What moves a thing in a playout.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Model {
    /// Nothing: it is an obstacle to movement and to sight.
    Fixed,
    /// It keeps its velocity, and touches nothing.
    Drift,
    /// It flocks with the other boids, and flees from the nearest thing that it [heeds](crate::Thing::heeds) and sees.
    Boid(Flocking),
    /// It heads for the nearest thing that it [heeds](crate::Thing::heeds) and sees.
    Pursuit(Pursuit),
    /// It turns and changes speed as things like it were seen to, and touches nothing.
    Learned(Arc<Learned>),
    /// It is the one who imagines: a ball under gravity, driven by the action sequence. An image has exactly one.
    Actor(Gait),
    /// It falls, tumbles and is pushed. Only the physics tier can play it out.
    Rigid(Material),
    /// A [`Behaviour`] of your own. Only the physics tier can play it out.
    Custom(Custom),
}

impl Model {
    /// A model of your own.
    pub fn custom(behaviour: impl Behaviour) -> Self {
        Self::Custom(Custom(Arc::new(behaviour)))
    }

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        match self {
            Self::Boid(flocking) => flocking.validate(),
            Self::Pursuit(pursuit) => pursuit.validate(),
            Self::Actor(gait) => gait.validate(),
            Self::Rigid(material) => material.validate(),
            Self::Fixed | Self::Drift | Self::Learned(_) | Self::Custom(_) => Ok(()),
        }
    }
}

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

fn level_direction(vector: Vec3A) -> Vec3A {
    vector.with_y(0.0) / vector.xz().length().max(1e-6)
}
