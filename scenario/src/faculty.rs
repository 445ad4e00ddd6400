//! Taking a faculty from every agent, to find out what it does.

use crate::kind::{Body, Kind};
use mindseye_imagination::Method;
use mindseye_types::{Invalid, check};
use std::fmt;
use std::str::FromStr;

/// A part of the loop from eyes to action, which a scenario can be run without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Faculty {
    /// Without it, nobody looks.
    Eyes,
    /// Without it, nobody hears a sound or an alarm call.
    Ears,
    /// Without it, sightings are drawn at random from what is visible.
    Saliency,
    /// Without it, nothing outlasts working memory.
    Memory,
    /// Without it, an agent goes straight for its aim.
    Playouts,
}

impl Faculty {
    /// All of them, from the senses inwards.
    pub const ALL: &[Self] = &[Self::Eyes, Self::Ears, Self::Saliency, Self::Memory, Self::Playouts];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Eyes => "eyes",
            Self::Ears => "ears",
            Self::Saliency => "saliency",
            Self::Memory => "memory",
            Self::Playouts => "playouts",
        }
    }

    pub(crate) fn take_from(self, kind: &mut Kind) {
        match self {
            Self::Eyes => {
                // A flyer that never had eyes flees from whatever is in plain view.
                if kind.eyes.take().is_some()
                    && let Body::Flyer(_, flees) = &mut kind.body
                {
                    flees.fill(false);
                }
            }
            Self::Ears => {
                kind.ears = None;
                kind.alarm = None;
            }
            // All eyes share one request, so this is left to the looks.
            Self::Saliency => {}
            Self::Memory => {
                kind.knows.clear();
                if let Some(spec) = &mut kind.spec {
                    spec.memory.is_absent = true;
                }
            }
            Self::Playouts => {
                kind.imagination.search.method = Method::Direct;
                kind.imagination.avoidance = None;
            }
        }
    }
}

impl fmt::Display for Faculty {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

impl FromStr for Faculty {
    type Err = Invalid;

    fn from_str(name: &str) -> Result<Self, Invalid> {
        Self::ALL.iter().copied().find(|faculty| check::same(faculty.name(), name)).ok_or_else(|| {
            let known = check::suggestion(name, Self::ALL.iter().map(|faculty| faculty.name()));
            Invalid::new("without", format!("is `{name}`, which is no faculty; {known}"))
        })
    }
}
