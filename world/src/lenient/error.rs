//! Why a value cannot be read, and where it is.

use mindseye_types::{Invalid, check};
use serde::de::{self, Expected, Unexpected};
use std::fmt::Display;

#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Error {
    /// As in `.entities[3].radius`. It grows at the front while the error travels up the tree.
    path: String,
    cause: String,
}

impl Error {
    pub fn under_key(mut self, key: &str) -> Self {
        self.path = format!(".{key}{}", self.path);
        self
    }

    pub fn under_index(mut self, index: usize) -> Self {
        self.path = format!("[{index}]{}", self.path);
        self
    }

    /// `root` is the name of the whole tree, and may be empty.
    pub fn into_invalid(self, root: &str) -> Invalid {
        let path = format!("{root}{}", self.path);
        let field = if path.is_empty() { "file" } else { path.strip_prefix('.').unwrap_or(&path) };
        Invalid::new(field, format!("cannot be read: {}", self.cause))
    }
}

impl From<String> for Error {
    fn from(cause: String) -> Self {
        Self { path: String::new(), cause }
    }
}

impl de::Error for Error {
    fn custom<T: Display>(cause: T) -> Self {
        cause.to_string().into()
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let found = if found == Unexpected::Unit { Unexpected::Other("null") } else { found };
        format!("invalid type: {found}, expected {expected}").into()
    }

    fn unknown_field(field: &str, known: &'static [&'static str]) -> Self {
        format!("unknown field `{field}`; {}", check::suggestion(field, known.iter().copied())).into()
    }

    fn unknown_variant(variant: &str, known: &'static [&'static str]) -> Self {
        format!("unknown variant `{variant}`; {}", check::suggestion(variant, known.iter().copied())).into()
    }
}
