//! What a thought starts from, beside its percepts, and what it leaves behind.

use glam::{Vec2, Vec3, Vec3Swizzles};

/// What an agent knows of itself when it thinks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Situation {
    /// Seconds since the start.
    pub time: f64,
    /// Where it is.
    pub position: Vec3,
    /// Where it faces.
    pub heading: f32,
    /// Whether its body ran into something, or made little way in the direction that it was told to go.
    pub blocked: bool,
    /// Half the width of its body.
    pub radius: f32,
    /// How its last `go_to` is going.
    pub headway: Headway,
    /// Where the queue that it wants has it stand.
    pub place_in_queue: Option<Vec2>,
    /// How it keeps with its group, if another leads that.
    pub escort: Option<Escort>,
}

/// What keeps a member of a group beside its leader.
#[derive(Clone, Copy, Debug)]
pub struct Escort {
    /// The X and Z to head for.
    pub place: Vec2,
    /// A share of its speed; 0 if it is where it should be.
    pub pace: f32,
    /// The length of the leader's way, by which the whole group takes its turn at doors.
    pub onward: f32,
}

/// What a body tells its mind of a walk to a place.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Headway {
    /// It follows the mind's route, as far as others let it.
    #[default]
    OnRoute,
    /// It is going round something that the route did not know of.
    OnDetour,
    /// Fixed things leave no way to this X and Z.
    CutOff(Vec2),
}

impl Situation {
    /// The level distance to an X and Z.
    pub(crate) fn distance_to(&self, point: Vec2) -> f32 {
        point.distance(self.position.xz())
    }
}

/// An event that an agent brought about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EventRecord {
    /// The event's index.
    pub event: u16,
    /// What it was about.
    pub target: Option<u32>,
}
