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
}

/// Writes a floor plan into a scenario, so that it runs, and can be printed, without that file.
fn with_plan(source: &str, file: &str, wkt: &str) -> &'static str {
    source.replace(&format!("file = \"{file}\""), &format!("wkt = '''\n{wkt}'''")).leak()
}

macro_rules! demos {
    ($folder:literal: $($name:literal $(with $plan:literal)?),*) => {
        vec![$({
            let source = include_str!(concat!($folder, $name, ".toml"));
            $(let source = with_plan(source, $plan, include_str!(concat!($folder, $plan)));)?
            Demo { name: $name, source }
        }),*]
    };
}

/// Every demo.
pub fn all() -> &'static [Demo] {
    static ALL: LazyLock<Vec<Demo>> = LazyLock::new(|| {
        demos![
            "../scenarios/":
            "plaza", "cat-and-birds", "pack", "skittles", "murmuration", "evacuation" with "evacuation-hall.wkt",
            "fox-and-rabbit", "forum", "library", "leave-the-room", "crossing", "station" with "station-concourse.wkt",
            "forage"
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

/// The name and TOML of each demo as the first release had it. A sweep that began with one goes
/// on with it, so these files are never edited.
pub fn earlier_sources() -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
    static RELEASED: LazyLock<Vec<Demo>> = LazyLock::new(|| {
        demos![
            "../release-1/":
            "plaza", "cat-and-birds", "pack", "skittles", "murmuration", "evacuation" with "evacuation-hall.wkt",
            "fox-and-rabbit", "forum", "library", "leave-the-room"
        ]
    });
    RELEASED.iter().map(|demo| (demo.name, demo.source))
}
