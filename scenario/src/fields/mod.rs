//! The keys of a scenario file, as serde reads them. docs/scenarios.md says what each means.
//!
//! The JSON Schema is derived from these types, with their names and doc comments. Tables whose order decides ties or
//! indices are [`Entries`](mindseye_world::lenient::Entries); the others are sorted by name.

pub mod drawn;
pub mod goal;
pub mod imagination;
pub mod kind;
pub mod mind;
pub mod root;
pub mod spawn;
