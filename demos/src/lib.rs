//! Mindseye's demo scenarios, embedded so that they run by name. Each is a scenario file and nothing else.

use std::sync::LazyLock;

/// A scenario that comes with Mindseye.
#[derive(Clone, Copy, Debug)]
pub struct Demo {
    name: &'static str,
    source: &'static str,
}

impl Demo {
    /// The name by which it runs.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its TOML.
    pub fn source(&self) -> &'static str {
        self.source
    }

    /// Writes its floor plan into it, so that it runs, and can be printed, without that file.
    fn with_plan(self, file: &str, wkt: &str) -> Self {
        Self {
            source: self.source.replace(&format!("file = \"{file}\""), &format!("wkt = '''\n{wkt}'''")).leak(),
            ..self
        }
    }
}

macro_rules! embedded {
    ($($name:literal),*) => {
        include_str!(concat!("../scenarios/", $($name),*))
    };
}

macro_rules! demos {
    ($($name:literal $(with $plan:literal)?),*) => {
        [$(Demo { name: $name, source: embedded!($name, ".toml") }$(.with_plan($plan, embedded!($plan)))?),*].into()
    };
}

/// Every demo.
pub fn all() -> &'static [Demo] {
    static ALL: LazyLock<Vec<Demo>> = LazyLock::new(|| {
        demos![
            "plaza", "cat-and-birds", "pack", "skittles", "murmuration", "evacuation" with "evacuation-hall.wkt",
            "fox-and-rabbit", "forum", "library", "leave-the-room", "crossing", "station" with "station-concourse.wkt"
        ]
    });
    &ALL
}

/// The demo that has this name, in any letter case.
pub fn find(name: &str) -> Option<Demo> {
    all().iter().find(|demo| demo.name.eq_ignore_ascii_case(name)).copied()
}

/// Every demo's name and TOML, as `Scenario::find` takes them.
pub fn sources() -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
    all().iter().map(|demo| (demo.name, demo.source))
}

macro_rules! released {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../release-1/", $name, ".toml")))),*]
    };
}

/// The name and TOML of each demo that has changed since the first release, as it was then. A sweep that began with one goes
/// on with it, so these files are never edited.
pub fn earlier_sources() -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
    released!["plaza", "cat-and-birds", "pack", "murmuration", "fox-and-rabbit", "library"].into_iter()
}
