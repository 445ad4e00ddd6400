//! Models of a programmer's own.

use crate::{Rehearsal, State};
use std::fmt;
use std::sync::Arc;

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

/// A shared [`Behaviour`], made by [`Model::custom`](crate::Model::custom). It equals only its own clones.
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
