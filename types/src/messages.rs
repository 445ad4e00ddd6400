//! What goes into a mind, and what comes out.

use glam::{Vec2, Vec3};

/// The index of a kind among a scenario's kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KindId(pub u16);

impl KindId {
    /// For indexing tables that have a row per kind.
    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// A set of ways to learn of a thing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Senses(u8);

impl Senses {
    /// Through its eyes.
    pub const SIGHT: Self = Self(1);
    /// Through its ears.
    pub const HEARING: Self = Self(2);
    /// From another agent, or from its author.
    pub const TOLD: Self = Self(4);
    /// By knowing all, or through a programmer's own sense.
    pub const OTHER: Self = Self(8);
    /// Every way but hearing, which conveys only what a scenario lists.
    pub const FULL: Self = Self(1 | 4 | 8);

    /// A bit for each way: sight, hearing, being told and any other, from the lowest up.
    pub fn bits(self) -> u8 {
        self.0
    }

    /// The inverse of [`bits`](Self::bits).
    pub fn from_bits(bits: u8) -> Self {
        Self(bits)
    }

    /// Whether any of `others` is in the set.
    pub fn any_of(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }
}

impl std::ops::BitOr for Senses {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::fmt::Display for Senses {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let all = [(Self::SIGHT, "seen"), (Self::HEARING, "heard"), (Self::TOLD, "told"), (Self::OTHER, "sensed")];
        let words: Vec<&str> = all.into_iter().filter(|(sense, _)| self.any_of(*sense)).map(|(_, word)| word).collect();
        out.write_str(&words.join(" and "))
    }
}

/// The values from 0 to 1 in which things of one kind differ, in steps of 1/250. Each may be absent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits([u8; Self::MAX]);

impl Traits {
    /// The most traits in a scenario.
    pub const MAX: usize = 8;

    /// The trait with this index.
    pub fn get(self, index: usize) -> Option<f32> {
        self.0[index].checked_sub(1).map(|steps| f32::from(steps) / 250.0)
    }

    /// Sets the trait with this index.
    pub fn set(&mut self, index: usize, value: f32) {
        self.0[index] = 1 + (value.clamp(0.0, 1.0) * 250.0).round() as u8;
    }
}

/// One thing that a sense reports.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Percept {
    /// The entity that it came from.
    pub source: u32,
    /// The kind that the entity was recognised as.
    pub kind: KindId,
    /// Where it appeared to be.
    pub position: Vec3,
    /// Where it faced.
    pub heading: f32,
    /// How it differs from others of its kind.
    pub traits: Traits,
    /// How it was last perceived.
    pub senses: Senses,
    /// All the ways in which it has been, which decide the attributes that are known.
    pub known: Senses,
}

impl Percept {
    /// A percept of a thing without traits that faces −Z.
    #[inline]
    pub fn new(source: u32, kind: KindId, position: Vec3, senses: Senses) -> Self {
        Self { source, kind, position, heading: 0.0, traits: Traits::default(), senses, known: senses }
    }
}

/// The start of a shortest way, in X and Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Way {
    /// The point to head for.
    pub next: Vec2,
    /// The length of the whole way.
    pub length: f32,
}

/// Where a walk leads, in X and Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Route {
    /// The point to head for.
    pub next: Vec2,
    /// The length of the way from there.
    pub rest: f32,
    /// The destination.
    pub end: Vec2,
    /// How near to that is near enough.
    pub within: f32,
}

/// How an agent wants to move until it next thinks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
    /// Go to a place.
    GoTo {
        /// Radians about +Y, towards the route's next point.
        heading: f32,
        /// A share of the body's speed.
        pace: f32,
        /// With it, a walker finds its own way round what the mind did not know of.
        route: Route,
    },
    /// Do what playouts find best for reaching a thing.
    Imagine {
        /// Which of the kind's quests to play out.
        quest: u16,
    },
}

impl Movement {
    /// The heading and the pace, if it walks.
    pub fn walk(self) -> Option<(f32, f32)> {
        match self {
            Self::Go { heading, pace } | Self::GoTo { heading, pace, .. } => Some((heading, pace)),
            Self::Stand | Self::Imagine { .. } => None,
        }
    }
}

/// An attempt to change the world. The engine decides whether it works.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Act {
    /// Do something to an entity.
    Use {
        /// The entity.
        target: u32,
        /// How far from the agent its surface may be.
        reach: f32,
        /// Whether that takes it out of the world.
        removes: bool,
    },
    /// Speak to another agent.
    Tell {
        /// The listener.
        target: u32,
        /// How far from the agent its surface may be.
        reach: f32,
        /// What gets across, if anything does.
        news: Option<Percept>,
    },
    /// Bring another of its own kind into the world.
    GiveBirth,
    /// Leave the world.
    Die,
}

/// What a mind wants its body to do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Intent {
    /// Holds until the next thought.
    pub movement: Movement,
    /// Is tried once.
    pub act: Option<Act>,
}
