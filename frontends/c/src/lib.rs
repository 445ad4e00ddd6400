//! Mindseye's perception for C. docs/c.md has the rules for pointers, threads and errors.

#![expect(unsafe_code, reason = "C hands over raw pointers")]
#![expect(clippy::missing_safety_doc, reason = "one rule holds for all: a pointer is null, or valid for what it names")]

mod boundary;
mod lookout;
mod looks;
mod world;

pub use boundary::*;
pub use lookout::*;
pub use looks::*;
pub use world::*;
