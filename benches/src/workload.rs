//! What can be timed.

/// Something to time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Workload {
    /// Colour, depth and id views.
    Vision,
    /// Maps and objects from ready images.
    Saliency,
    /// Poses in, sightings out.
    Perception,
    /// The cat and ten birds in the sketch tier.
    Sketch,
    /// The same in the physics tier.
    Physics,
    /// The plaza demo, with every agent looking and thinking at every tick.
    Crowd,
    /// Guards in a mesh level who watch for one player, within 2 ms a frame.
    Frame,
    /// Colour, depth and id in many worlds of 33 moving entities. On a GPU the images stay there.
    Worlds,
    /// A robot's continuous controls among 20 people, with running costs.
    Robot,
    /// The viewer's frames of the `crossing` demo, at 1920×1080.
    People,
    /// The same of the `murmuration` demo.
    Birds,
}

impl Workload {
    /// Every workload.
    pub const ALL: &[Self] = &[
        Self::Vision,
        Self::Saliency,
        Self::Perception,
        Self::Sketch,
        Self::Physics,
        Self::Crowd,
        Self::Frame,
        Self::Worlds,
        Self::Robot,
        Self::People,
        Self::Birds,
    ];

    /// Those that need no adapter, and are timed unless one is named.
    pub const SIMULATING: &[Self] = Self::ALL.split_at(Self::ALL.len() - 2).0;

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vision => "vision",
            Self::Saliency => "saliency",
            Self::Perception => "perception",
            Self::Sketch => "sketch",
            Self::Physics => "physics",
            Self::Crowd => "crowd",
            Self::Frame => "frame",
            Self::Worlds => "worlds",
            Self::Robot => "robot",
            Self::People => "people",
            Self::Birds => "birds",
        }
    }

    /// What it counts.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Vision | Self::Saliency | Self::Perception | Self::Worlds => "views",
            Self::Sketch | Self::Physics => "simulated s",
            Self::Robot => "playouts",
            Self::Crowd => "agent-ticks",
            Self::Frame => "answers",
            Self::People | Self::Birds => "frames",
        }
    }

    /// Whether it looks at a frame, which a frame file can replace.
    pub fn takes_a_frame(self) -> bool {
        matches!(self, Self::Vision | Self::Saliency | Self::Perception)
    }

    /// Whether it can be timed on each grid of cells.
    pub fn takes_cells(self) -> bool {
        matches!(self, Self::Saliency | Self::Perception)
    }

    /// Whether its size is a number of playouts.
    pub fn takes_playouts(self) -> bool {
        matches!(self, Self::Sketch | Self::Physics | Self::Robot)
    }

    /// Its usual number of eyes, playouts, agents or guards.
    pub fn usual_batch(self) -> usize {
        match self {
            Self::Vision | Self::Saliency | Self::Perception | Self::Crowd | Self::People => 1024,
            Self::Sketch | Self::Worlds | Self::Robot | Self::Birds => 4096,
            Self::Physics => 256,
            Self::Frame => 2000,
        }
    }
}
