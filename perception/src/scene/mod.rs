//! A world made ready for rays. It is a copy, so the world may change while eyes still look.
//!
//! Only the columns that have changed are copied again. Each backend joins them in its own `place` stage.

mod index;
mod paged;
mod record;

pub use paged::Paged;
pub use record::{UNBOUNDED, bounds, bounds_within};

use glam::{Mat3A, Vec3, Vec3A};
use index::Index;
use mindseye_shaders::Device;
use mindseye_shaders::vision::{Pose, Record, Twist};
use mindseye_types::Spread;
use mindseye_world::{Light, Mesh, Revisions, Role, World, WorldExt};
use rayon::prelude::*;
use std::sync::Arc;

#[derive(Default)]
pub struct Scene {
    /// These three are by the world's row. A record's own pose and twist are stale until [`place`](Self::place).
    pub records: Paged<Record>,
    pub poses: Paged<Pose>,
    pub twists: Paged<Twist>,
    pub index: Index,
    pub meshes: Vec<Arc<Mesh>>,
    pub light: Light,
    pub anything_moves: bool,
    /// Those of the world that this shows.
    pub revisions: Revisions,
    /// Those that the records' own poses and twists show.
    placed: Revisions,
}

impl Scene {
    /// Copies what has changed in the world. Only the entities that `include` accepts get a slot.
    pub fn update(&mut self, device: &Device, world: &World, include: fn(&Role) -> bool) {
        let before = std::mem::replace(&mut self.revisions, world.revisions());
        let has_new_entities = before.entities != self.revisions.entities;
        let has_new_poses = before.poses != self.revisions.poses;
        // The middle of a mesh swings round its entity's position, so its velocity depends on its pose.
        let has_new_twists =
            before.velocities != self.revisions.velocities || has_new_poses && !world.meshes().is_empty();
        self.light = *world.light();
        self.light.towards_sun = Vec3::from(self.light.towards_sun).normalize().into();

        if has_new_entities {
            self.index.enlist(world, include);
            self.copy_entities(device, world);
        }
        let has_moved = has_new_poses && self.poses.update(device, world.len(), |row, _| record::pose(world, row));
        let has_sped = has_new_twists && self.twists.update(device, world.len(), |row, _| record::twist(world, row));
        if has_new_entities || has_sped {
            let mut twists = self.index.members().iter().map(|member| self.twists[member.row as usize]);
            self.anything_moves = twists.any(|twist| twist != Twist::default());
        }
        if has_new_entities || has_moved && self.index.has_grid() {
            let placed = |row: usize| record::place(&self.records[row], self.poses[row], Twist::default());
            self.index.sort(device, |row| bounds(&placed(row), Mat3A::IDENTITY, Vec3A::ZERO));
        }
    }

    fn copy_entities(&mut self, device: &Device, world: &World) {
        world.meshes().clone_into(&mut self.meshes);
        let mut parts_before = vec![0; world.len()];
        for member in self.index.members() {
            parts_before[member.row as usize] = member.parts_before;
        }
        // A record keeps its stale pose, so that one which is as it was counts as unchanged.
        self.records.update(device, world.len(), |row, old| {
            let Record { centre, rotation, velocity, spin, moves, .. } = *old;
            let parts_before = parts_before[row];
            Record { centre, rotation, velocity, spin, moves, parts_before, ..record::unplaced(world, row) }
        });
    }

    /// A row's record with its pose and twist, whether or not all have been placed.
    pub fn placed(&self, row: usize) -> Record {
        record::place(&self.records[row], self.poses[row], self.twists[row])
    }

    /// Gives every record its pose and twist, for the CPU path.
    pub fn place(&mut self, device: &Device) {
        if std::mem::replace(&mut self.placed, self.revisions) == self.revisions {
            return;
        }
        let rows = self.records.untracked().par_iter_mut().zip(&*self.poses).zip(&*self.twists);
        rows.spread(device, 4096, |((record, pose), twist)| *record = record::place(record, *pose, *twist));
    }

    /// The record in a slot.
    #[inline]
    pub fn in_slot(&self, slot: usize) -> &Record {
        &self.records[self.index.order[slot] as usize]
    }
}
