//! What all minds of one kind share. Names and conditions have been compiled to tables by kind.

/// One thing to do.
#[derive(Clone, Debug, PartialEq)]
pub enum Task {
    /// Take the nearest matching thing as the target: one in mind, or else a remembered one. Wander until there is one.
    Find {
        /// Whether each kind will do.
        what: Vec<bool>,
        /// Whether memory is searched.
        recall: bool,
    },
    /// Walk to the target.
    GoTo {
        /// The level distance at which it has arrived.
        within: f32,
        /// The seconds without getting nearer after which it gives up, and forgets the target.
        patience: f32,
    },
    /// Stand for a while, then act on the target. If that is not really there, it is forgotten.
    Use {
        /// How long it takes.
        seconds: f32,
        /// How far the target's surface may be.
        within: f32,
        /// Whether it takes the target out of the world.
        removes: bool,
    },
    /// Run from the target.
    Flee {
        /// The distance at which it feels safe.
        distance: f32,
    },
    /// Walk about.
    Wander {
        /// For how long.
        seconds: f32,
    },
    /// Stand.
    Wait {
        /// For how long.
        seconds: f32,
    },
    /// Do what playouts find best, until the engine reports that the quest is met.
    Pursue {
        /// Which of the kind's quests.
        quest: u16,
    },
}

/// A link of a goal chain (Vieira et al., 4.4). The goal before it is its prerequisite, and hands on its target.
#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    /// What it does.
    pub task: Task,
    /// The share of the body's speed at which it moves.
    pub pace: f32,
    /// What completing it takes off its need's intensity.
    pub satisfies: f32,
    /// The index of the event that completing it records.
    pub event: Option<u16>,
}

/// A need (Vieira et al., 4.5).
#[derive(Clone, Debug, PartialEq)]
pub struct Need {
    /// Its name.
    pub name: String,
    /// Each agent starts with an intensity between these.
    pub intensity: [f32; 2],
    /// What intensity gains per second, up to 1.
    pub rate: f32,
    /// Each kind's relevance to it, from −1 to 1.
    pub relevance: Vec<f32>,
    /// The chain that satisfies it. After the last goal it starts again.
    pub goals: Vec<Goal>,
}

/// A kind's mind.
#[derive(Clone, Debug, PartialEq)]
pub struct Nature {
    /// Of two equal priorities, the earlier need wins.
    pub needs: Vec<Need>,
    /// How many percepts working memory holds.
    pub attention: usize,
    /// The seconds for which a percept stays in working memory without being renewed.
    pub retention: f32,
    /// How many objects are remembered.
    pub memory: usize,
}
