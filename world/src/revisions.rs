//! Telling what has changed in a world since it was last copied.

use std::sync::atomic::{AtomicU64, Ordering};

/// A number for each part of a world. Two worlds share one only if that part of one is an unchanged copy of the other's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revisions {
    /// Of the meshes, and of all about the entities but their poses and velocities.
    pub entities: u64,
    /// Of positions and rotations.
    pub poses: u64,
    /// Of linear and angular velocities.
    pub velocities: u64,
}

#[derive(Clone, Copy)]
pub(crate) enum Change {
    /// It may have changed their poses and velocities too.
    Entities,
    Poses,
    Velocities,
}

impl Revisions {
    pub(crate) fn note(&mut self, change: Change) {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let next = NEXT.fetch_add(1, Ordering::Relaxed);
        match change {
            Change::Entities => *self = Self { entities: next, poses: next, velocities: next },
            Change::Poses => self.poses = next,
            Change::Velocities => self.velocities = next,
        }
    }
}
