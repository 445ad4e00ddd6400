//! How things move, one at a time. The physics tier calls these; the sketches are their twins.

mod learned;
mod pursuit;
mod surroundings;

pub use learned::Learned;
pub use pursuit::Pursuit;
pub(crate) use surroundings::Surroundings;

use crate::rehearsal::{Rehearsal, State};
use mindseye_motion::{Flocking, Gait, Material};
use mindseye_types::Invalid;
use std::fmt;
use std::sync::Arc;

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
    /// It is the one who imagines: an upright body of its own shape, driven by the actions. An image has exactly one.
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

/// A model that reads the imagined world and proposes a change to one thing.
///
/// The thing moves as a ball without gravity, and slides along obstacles. A model that panics, or gives a value that is
/// not finite, makes that one playout [`Invalid`](crate::Verdict::Invalid). Playouts repeat only if it keeps no state.
pub trait Behaviour: Send + Sync + 'static {
    /// The thing's acceleration over the next step.
    fn acceleration(&self, own: &State, world: &Rehearsal) -> [f32; 3];
}

impl<F: Fn(&State, &Rehearsal) -> [f32; 3] + Send + Sync + 'static> Behaviour for F {
    fn acceleration(&self, own: &State, world: &Rehearsal) -> [f32; 3] {
        self(own, world)
    }
}

/// A shared [`Behaviour`], made by [`Model::custom`]. It equals only its own clones.
#[derive(Clone)]
pub struct Custom(pub(crate) Arc<dyn Behaviour>);

impl fmt::Debug for Custom {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Custom")
    }
}

impl PartialEq for Custom {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
