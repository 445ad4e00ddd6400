//! What comes out of a playout.

/// Why a playout ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// Its goal was met.
    Met,
    /// Its actions ran out first.
    Unmet,
    /// What its goal forbids came about.
    Failed,
    /// A position left ±10⁹ or went non-finite, or a model or a closure panicked.
    Invalid,
}

/// How a playout ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// Why it ended.
    pub verdict: Verdict,
    /// The id of the thing that met the aim, if one did.
    pub reached: Option<u32>,
    /// The probability that this thing is really within reach of where it was imagined, given its uncertainty.
    pub chance: f32,
    /// The simulated time up to its end.
    pub seconds: f32,
    /// The least distance, or radians of tilt, to the aim, with the guides added; infinite if nothing could meet it.
    pub closest: f32,
    /// All costs, in seconds.
    pub cost: f32,
    /// Where the actor ended.
    pub position: [f32; 3],
    /// Where all things went, if that was [asked for](crate::Playouts::traced).
    pub trajectory: Option<Trajectory>,
}

impl Outcome {
    /// From 1 to 2 if the goal was met: the sooner, the cheaper and the surer, the higher. From 0 to 1 if it was not: the
    /// closer and the cheaper, the higher. From −1 to 0 if it failed: the later, the higher. −2 if it is invalid.
    pub fn score(&self) -> f32 {
        match self.verdict {
            Verdict::Met => 1.0 + self.chance / (1.0 + self.seconds + self.cost),
            Verdict::Unmet => 1.0 / (1.0 + self.closest.min(1e4) + self.cost),
            Verdict::Failed => -1.0 / (1.0 + self.seconds),
            Verdict::Invalid => -2.0,
        }
    }

    /// The index of the first of the highest scores. An invalid playout never wins, so there may be none.
    pub fn best(outcomes: &[Self]) -> Option<usize> {
        let valid = (0..outcomes.len()).filter(|index| outcomes[*index].verdict != Verdict::Invalid);
        valid.min_by(|a, b| outcomes[*b].score().total_cmp(&outcomes[*a].score()))
    }
}

/// The positions of an image's things at equal intervals, from the start of a playout up to its end.
#[derive(Clone, Debug, PartialEq)]
pub struct Trajectory {
    pub(crate) interval: f32,
    pub(crate) ids: Vec<u32>,
    pub(crate) positions: Vec<[f32; 3]>,
}

impl Trajectory {
    /// The seconds between two frames.
    pub fn interval(&self) -> f32 {
        self.interval
    }

    /// The things' ids, in the image's order.
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    /// Each frame's positions, in the image's order.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = &[[f32; 3]]> {
        self.positions.chunks_exact(self.ids.len())
    }

    /// One thing's position in each frame; none for an unknown id.
    pub fn of(&self, id: u32) -> impl Iterator<Item = [f32; 3]> {
        let index = self.ids.iter().position(|known| *known == id);
        self.frames().filter_map(move |frame| Some(frame[index?]))
    }
}
