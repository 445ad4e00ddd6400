//! What gets its index when it is first named.

use mindseye_imagination::Groups;
use mindseye_types::{Invalid, check};

/// The names of a scenario's events.
#[derive(Default)]
pub struct Events(pub Vec<String>);

impl Events {
    /// The index for an optional `event` key.
    pub fn index_of(&mut self, name: Option<&str>) -> Result<Option<u16>, Invalid> {
        name.map(|name| self.index(name)).transpose()
    }

    pub fn index(&mut self, name: &str) -> Result<u16, Invalid> {
        let index = self.0.iter().position(|known| check::same(known, name)).unwrap_or_else(|| {
            self.0.push(name.into());
            self.0.len() - 1
        });
        u16::try_from(index).map_err(|_| Invalid::new("event", "is one too many: a scenario has at most 65,536"))
    }
}

/// The sets of kinds that one kind's goals and models name. Each is a label in its mental images.
#[derive(Default)]
pub struct Labels(Vec<Vec<bool>>);

impl Labels {
    /// The label for a set of kinds. `field` is where the set was named, for the error.
    pub fn for_set(&mut self, field: &str, kinds: Vec<bool>) -> Result<Groups, Invalid> {
        let number = self.0.iter().position(|known| *known == kinds).unwrap_or_else(|| {
            self.0.push(kinds);
            self.0.len() - 1
        });
        Groups::numbered(number).ok_or_else(|| {
            let problem = format!("is one too many: goals and models can name {} sets of kinds", Groups::NUMBERED);
            Invalid::new(field, problem)
        })
    }

    /// All the labels that the things of one kind carry.
    pub fn on_kind(&self, kind: usize) -> Groups {
        let numbers = (0..self.0.len()).filter(|number| self.0[*number][kind]);
        numbers.filter_map(Groups::numbered).fold(Groups::NONE, |all, label| all | label)
    }
}
