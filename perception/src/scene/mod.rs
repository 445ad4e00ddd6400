//! A world made ready for rays. It is a copy, so the world may change while eyes still look.
//!
//! Only the columns that have changed are copied again. Each backend joins them in its own `place` stage.

mod index;
mod paged;
mod palette;
mod record;

pub use paged::Paged;
pub use palette::Palette;
pub use record::{UNBOUNDED, bounds, bounds_within};

use glam::{Mat3A, Quat, Vec2, Vec3, Vec3A, Vec3Swizzles};
use index::Index;
use mindseye_shaders::Device;
use mindseye_shaders::vision::{self, Pose, Record, Twist, View};
use mindseye_types::{Invalid, Spread, memory};
use mindseye_world::{Area, HalfPlane, Mesh, Revisions, Role, World, WorldExt, are_few};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// What an entity takes here, with about its share of the index and of the columns for culling.
const ROW_BYTES: u64 = (size_of::<Record>() + size_of::<Pose>() + size_of::<Twist>() + 120) as u64;

#[derive(Default)]
pub struct Scene {
    /// These three are by the world's row. A record's own pose and twist are stale until [`place`](Self::place).
    pub records: Paged<Record>,
    pub poses: Paged<Pose>,
    pub twists: Paged<Twist>,
    pub index: Index,
    pub meshes: Vec<Arc<Mesh>>,
    pub palette: Palette,
    /// Whether any record has a material, or is a mesh that has shadings.
    has_materials: bool,
    anything_moves: bool,
    /// The least and the greatest Y of all entities. It is kept only while there are shadows.
    heights: [f32; 2],
    /// Those of the world that this shows.
    pub revisions: Revisions,
    /// Those that the records' own poses and twists show.
    placed: Revisions,
}

impl Scene {
    /// Copies what has changed in the world. Only the entities that `include` accepts get a slot.
    pub fn update(&mut self, device: &Device, world: &World, include: fn(&Role) -> bool) -> Result<(), Invalid> {
        memory::check("entities", world.len().saturating_sub(self.records.len()) as u64 * ROW_BYTES)?;
        let before = std::mem::replace(&mut self.revisions, world.revisions());
        // Most of a long replay's people are out of the world at any one time.
        let members = self.index.members().iter().map(|member| member.row);
        let edited = world.edited_since(before);
        let few = edited.filter(|edited| are_few(edited.len() + members.len(), world.len()));
        let few: Option<Vec<u32>> = few.map(|edited| members.chain(edited.iter().copied()).collect());
        let few = few.as_deref();
        let has_new_entities = before.entities != self.revisions.entities;
        let has_new_looks = before.looks != self.revisions.looks;
        let has_new_poses = before.poses != self.revisions.poses;
        // The middle of a mesh swings round its entity's position, so its velocity depends on its pose.
        let has_new_twists =
            before.velocities != self.revisions.velocities || has_new_poses && !world.meshes().is_empty();
        if before.assets != self.revisions.assets && edited.is_none() || self.palette.revision == 0 {
            world.meshes().clone_into(&mut self.meshes);
            self.palette = Palette::new(world, self.palette.time, self.palette.revision + 1);
        }

        if has_new_entities {
            self.index.enlist(world, include, few);
        }
        let has_changed = has_new_looks && self.copy_entities(device, world, few);
        let has_moved =
            has_new_poses && self.poses.update_among(device, world.len(), few, |row, _| record::pose(world, row));
        let has_sped =
            has_new_twists && self.twists.update_among(device, world.len(), few, |row, _| record::twist(world, row));
        if has_new_entities || has_sped {
            let mut twists = self.index.members().iter().map(|member| self.twists[member.row as usize]);
            self.anything_moves = twists.any(|twist| twist != Twist::default());
        }
        let bounds_of = |row: usize| {
            bounds(&record::place(&self.records[row], self.poses[row], Twist::default()), Mat3A::IDENTITY, Vec3A::ZERO)
        };
        if has_new_entities || (has_moved || has_changed) && self.index.has_grid() {
            self.index.sort(device, bounds_of);
        }
        if self.palette.has_shadows && self.index.has_grid() {
            let grow = |[min, max]: [f32; 2], (centre, half): (Vec3A, Vec3A)| {
                [min.min(centre.y - half.y), max.max(centre.y + half.y)]
            };
            self.heights = self
                .index
                .members()
                .iter()
                .map(|member| bounds_of(member.row as usize))
                .fold([f32::MAX, f32::MIN], grow);
        }
        Ok(())
    }

    /// Sets the flashes to a time. `world` is that of the last update.
    pub fn set_time(&mut self, world: &World, time: f64) {
        if self.palette.has_flashes && self.palette.time != time {
            self.palette = Palette::new(world, time, self.palette.revision + 1);
        }
    }

    /// Whether eyes can see motion or flicker anywhere.
    pub fn anything_changes(&self) -> bool {
        self.anything_moves || self.palette.has_flashes
    }

    /// Whether the plain way to look can show all of it.
    pub fn is_plain(&self) -> bool {
        !self.has_materials && self.palette.is_plainly_lit()
    }

    /// Grows the area that a view sees by all that can cast a shadow there. The view sees no further than `reach`.
    pub fn with_shadow_casters(&self, in_view: Area<3>, view: &View, reach: f32) -> Area<3> {
        if !self.palette.daylights[view.lighting as usize].has_shadows {
            return in_view;
        }
        let eye = Vec3::from(view.position);
        let [bottom, top] = self.heights;
        let height = (top - bottom.max(eye.y - reach)).max(top.min(eye.y + reach) - bottom).max(0.0);
        let mut area = Area { cuts: [HalfPlane::default(); 3], ..in_view };
        for source in self.palette.sources_of(view.lighting).iter().filter(|it| it.flags & vision::SHADOWS != 0) {
            let is_headlight = source.flags & vision::HEADLIGHT != 0;
            let turned = |vector: [f32; 3]| {
                if is_headlight { Quat::from_array(view.rotation) * Vec3::from(vector) } else { vector.into() }
            };
            let [min, max] = if source.flags & vision::DIRECTIONAL != 0 {
                let direction = turned(source.direction);
                let length = -direction.xz() * (height / direction.y.abs().max(1e-9)).min(1e9);
                [in_view.min + length, in_view.max + length]
            } else {
                [turned(source.position).xz() + if is_headlight { eye.xz() } else { Vec2::ZERO }; 2]
            };
            area.min = area.min.min(min);
            area.max = area.max.max(max);
        }
        area
    }

    /// Gives whether any record has changed.
    fn copy_entities(&mut self, device: &Device, world: &World, only: Option<&[u32]>) -> bool {
        let mesh_flags: Vec<u32> = self.meshes.iter().map(|mesh| record::mesh_flags(mesh)).collect();
        let members = self.index.members();
        let parts = members.iter().filter(|member| member.parts_before > 0);
        let parts_before: FxHashMap<usize, u32> = parts.map(|part| (part.row as usize, part.parts_before)).collect();
        // A record keeps its stale pose, so that one which is as it was counts as unchanged.
        let has_changed = self.records.update_among(device, world.len(), only, |row, old| {
            let Record { centre, rotation, velocity, spin, moves, .. } = *old;
            let parts_before = parts_before.get(&row).copied().unwrap_or(0);
            Record {
                centre,
                rotation,
                velocity,
                spin,
                moves,
                parts_before,
                ..record::unplaced(world, row, &mesh_flags)
            }
        });
        self.has_materials =
            members.iter().any(|member| self.records[member.row as usize].flags & vision::HAS_MATERIALS != 0);
        has_changed
    }

    /// A row's record with its pose and twist, whether or not all have been placed.
    pub fn placed(&self, row: usize) -> Record {
        record::place(&self.records[row], self.poses[row], self.twists[row])
    }

    /// Gives every record that has a slot its pose and twist, for the CPU path.
    pub fn place(&mut self, device: &Device) {
        if std::mem::replace(&mut self.placed, self.revisions) == self.revisions {
            return;
        }
        if are_few(self.index.members().len(), self.records.len()) {
            for row in self.index.members().iter().map(|member| member.row as usize) {
                self.records.untracked()[row] = self.placed(row);
            }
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
