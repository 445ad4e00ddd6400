//! Telling what has changed in a world since it was last copied.

use std::sync::atomic::{AtomicU64, Ordering};

/// A number for each part of a world. Two worlds share one only if that part of one is an unchanged copy of the other's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revisions {
    /// Of which entities there are, and of their roles.
    pub entities: u64,
    /// Of their shapes, scales and surfaces, and of whether they are visible.
    pub looks: u64,
    /// Of the meshes, the materials and the light.
    pub assets: u64,
    /// Of positions and rotations.
    pub poses: u64,
    /// Of linear and angular velocities.
    pub velocities: u64,
}

#[derive(Clone, Copy)]
pub(crate) enum Change {
    /// It may have changed everything else too.
    Entities,
    Looks,
    Assets,
    Poses,
    Velocities,
}

impl Revisions {
    /// Those of a world that is no copy of any other.
    #[cfg(feature = "snapshot")]
    pub(crate) fn fresh() -> Self {
        let mut revisions = Self::default();
        revisions.note(Change::Entities);
        revisions
    }

    pub(crate) fn note(&mut self, change: Change) {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let next = NEXT.fetch_add(1, Ordering::Relaxed);
        match change {
            Change::Entities => {
                *self = Self { entities: next, looks: next, assets: next, poses: next, velocities: next }
            }
            Change::Looks => self.looks = next,
            Change::Assets => self.assets = next,
            Change::Poses => self.poses = next,
            Change::Velocities => self.velocities = next,
        }
    }
}
