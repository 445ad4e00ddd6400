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

    fn all(number: u64) -> Self {
        Self { entities: number, looks: number, assets: number, poses: number, velocities: number }
    }

    pub(crate) fn note(&mut self, change: Change) {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let next = NEXT.fetch_add(1, Ordering::Relaxed);
        match change {
            Change::Entities => *self = Self::all(next),
            Change::Looks => self.looks = next,
            Change::Assets => self.assets = next,
            Change::Poses => self.poses = next,
            Change::Velocities => self.velocities = next,
        }
    }
}

/// The rows of the latest edits, for as long as nothing else has changed in between.
#[derive(Clone, Debug, Default)]
pub(crate) struct Edits {
    before: Revisions,
    /// The revision that each edit made, and its row.
    numbers: Vec<u64>,
    rows: Vec<u32>,
}

impl Edits {
    fn lead_to(&self, now: Revisions) -> bool {
        self.numbers.last().is_some_and(|last| Revisions::all(*last) == now)
    }

    /// Notes an edit of one of so many `rows`. More edits than that are not worth keeping.
    pub fn note(&mut self, revisions: &mut Revisions, row: usize, rows: usize) {
        if !self.lead_to(*revisions) || self.rows.len() >= rows {
            self.before = *revisions;
            self.numbers.clear();
            self.rows.clear();
        }
        revisions.note(Change::Entities);
        self.numbers.push(revisions.entities);
        self.rows.push(row as u32);
    }

    /// `None` unless edits are all that lies between the two.
    pub fn between(&self, then: Revisions, now: Revisions) -> Option<&[u32]> {
        let after_an_edit =
            || self.numbers.binary_search(&then.entities).ok().filter(|_| then == Revisions::all(then.entities));
        let first = if then == self.before { 0 } else { after_an_edit()? + 1 };
        self.lead_to(now).then(|| &self.rows[first..])
    }
}

/// Whether some rows are so few of all that going through them one by one beats a pass over whole columns.
pub fn are_few(some: usize, all: usize) -> bool {
    16 * some < all
}
