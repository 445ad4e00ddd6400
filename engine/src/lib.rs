//! Crowds whose agents have their own eyes, attention, memory and imagination.
