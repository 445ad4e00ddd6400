//! Checkpoints as plain records, to bytes and back. docs/checkpoints.md describes the format.
//!
//! It knows no running simulation: the engine turns its live state into the types of [`saved`], and converts [`version_1`] to them.
#![expect(missing_docs, reason = "most fields are the live state's of the same name")]

pub mod container;
pub mod saved;
pub mod version_1;
pub mod version_2;
