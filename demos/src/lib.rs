//! Mindseye's demo scenarios, embedded so that they run by name. Each is a scenario file and nothing else.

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

macro_rules! demos {
    ($($name:literal),*) => {
        &[$(Demo { name: $name, source: include_str!(concat!("../scenarios/", $name, ".toml")) }),*]
    };
}

/// Every demo.
pub fn all() -> &'static [Demo] {
    demos![
        "plaza",
        "cat-and-birds",
        "pack",
        "skittles",
        "murmuration",
        "fox-and-rabbit",
        "forum",
        "library",
        "leave-the-room"
    ]
}

/// The demo that has this name, in any letter case.
pub fn find(name: &str) -> Option<Demo> {
    all().iter().find(|demo| demo.name.eq_ignore_ascii_case(name)).copied()
}

/// Every demo's name and TOML, as `Scenario::find` takes them.
pub fn sources() -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
    all().iter().map(|demo| (demo.name, demo.source))
}
