//! What the stores of a mind hold.

use mindseye_types::{Percept, Senses};

/// A memory trace: a percept in one of the stores.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trace {
    /// What was perceived.
    pub percept: Percept,
    /// When it was last perceived or recalled.
    pub time: f64,
}

impl Trace {
    /// Takes in a percept of the same source. Of two at one moment, sight gives the place.
    pub(crate) fn merge(&mut self, new: Percept, time: f64) {
        let old = self.percept;
        let at_once = time == self.time;
        let keeps_place = at_once && old.senses.any_of(Senses::SIGHT) && !new.senses.any_of(Senses::SIGHT);
        self.percept = if keeps_place { old } else { new };
        self.percept.known = old.known | new.known;
        self.percept.senses = if at_once { old.senses | new.senses } else { new.senses };
        self.time = time;
    }
}
