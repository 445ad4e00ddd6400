//! Mindseye's demo scenarios, embedded so that they run by name.
