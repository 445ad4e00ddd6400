//! What goes into a mind, and what comes out.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// The index of a kind among a scenario's kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KindId(pub u16);

impl KindId {
    /// For indexing tables that have a row per kind.
    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// One thing that a sense reports.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Percept {
    /// The entity that it came from.
    pub source: u32,
    /// The kind that the entity was recognised as.
    pub kind: KindId,
    /// Where it appeared to be.
    pub position: Vec3,
}

/// How an agent wants to move until it next thinks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Movement {
    /// Stay in place.
    #[default]
    Stand,
    /// Go in a level direction.
    Go {
        /// Radians about +Y.
        heading: f32,
        /// A share of the body's speed.
        pace: f32,
    },
    /// Do what playouts find best for reaching a thing.
    Imagine {
        /// Which of the kind's quests to play out.
        quest: u16,
    },
}

/// An attempt to do something to an entity. The engine decides whether it is really within reach.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Act {
    /// The entity that is acted on.
    pub target: u32,
    /// How far from the agent its surface may be.
    pub reach: f32,
    /// Whether success takes the target out of the world.
    pub removes: bool,
}

/// What a mind wants its body to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Intent {
    /// Holds until the next thought.
    pub movement: Movement,
    /// Is tried once.
    pub act: Option<Act>,
}
