//! Settings as people write them: keys and choices in any letter case, and `3.0` for 3. Errors name the field.
//!
//! Any format that is a [`Tree`] is read by the same rules, with the same messages.

mod deserializer;
mod entries;
mod error;
mod tree;

pub use entries::Entries;
pub use tree::{Content, Tree};

use deserializer::Reader;
use mindseye_types::Invalid;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// Reads a tree as `T`. `name` is what errors call it; with an empty one they start at its keys.
pub fn read<T: DeserializeOwned>(tree: impl Tree, name: &str) -> Result<T, Invalid> {
    Reader::open(tree, 0).and_then(T::deserialize).map_err(|error| error.into_invalid(name))
}

/// `base`, with the fields that `changes` names replaced. `name` is what errors call the changes.
pub fn overlay<T: Serialize + DeserializeOwned>(
    base: &T,
    changes: &Map<String, Value>,
    name: &str,
) -> Result<T, Invalid> {
    let mut fields = serde_json::to_value(base).expect("settings are plain data");
    for (key, value) in changes {
        fields[key.to_lowercase()] = value.clone();
    }
    read(&fields, name)
}

/// The error for a file or a value called `name` that is no tree at all.
pub(crate) fn unreadable(name: &str, cause: String) -> Invalid {
    error::Error::from(cause).into_invalid(name)
}
