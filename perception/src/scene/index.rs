//! Finding a scene's entities by place.
//!
//! Each entity has a *slot*, and a query gives runs of slots. The parts of a body are neighbours. The small worlds take the
//! first slots, which they keep however their entities move. The rest are sorted by the cells of a grid.

use super::paged::Paged;
use glam::{Vec3A, Vec3Swizzles};
use mindseye_shaders::Device;
use mindseye_types::Spread;
use mindseye_world::{Area, Disc, EVERY_WORLD, Grid, Role, World, WorldExt};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::iter::once;
use std::ops::Range;

/// `cull` tests this many entities at once, so a grid would save it nothing.
const MAX_IN_SMALL_WORLD: u32 = 64;

/// An entity that is in the index.
#[derive(Clone, Copy, Default)]
pub struct Member {
    pub row: u32,
    /// How many parts of its body come before it.
    pub parts_before: u32,
    world: u32,
}

#[derive(Default)]
pub struct Index {
    /// Body after body: first those of the small worlds, as in their slots, and then those of the grid.
    members: Vec<Member>,
    small_worlds: FxHashMap<u32, Range<u32>>,
    first_in_grid: usize,
    /// The bodies of several parts, as ranges of `discs`.
    composites: Vec<Range<usize>>,
    /// For each member in the grid: its body's.
    discs: Vec<Disc>,
    grid: Grid,
    /// The row in each slot.
    pub order: Paged<u32>,
}

impl Index {
    /// Takes in the entities that `include` accepts. They must then be [sorted](Self::sort).
    /// If they are known to be `among` some rows, the others are not looked at.
    pub fn enlist(&mut self, world: &World, include: fn(&Role) -> bool, among: Option<&[u32]>) {
        let roles = world.roles();
        let listed = match among {
            Some(rows) => {
                let whole_of = |row: &u32| world.row(roles[*row as usize].world, roles[*row as usize].whole);
                list_bodies(world, include, rows.iter().filter_map(whole_of).collect::<BTreeSet<_>>(), true)
            }
            None => {
                let wholes = (0..roles.len()).filter(|row| roles[*row].whole == roles[*row].id);
                list_bodies(world, include, wholes, roles.iter().any(|role| role.whole != role.id))
            }
        };
        let mut counts = FxHashMap::<u32, u32>::default();
        let runs = || listed.chunk_by(|a, b| a.world == b.world);
        for run in runs() {
            *counts.entry(run[0].world).or_default() += run.len() as u32;
        }
        let small_counts = counts.values().filter(|count| **count <= MAX_IN_SMALL_WORLD);
        self.first_in_grid = small_counts.sum::<u32>() as usize;
        self.members.clear();
        self.members.resize(self.first_in_grid, Member::default());
        self.small_worlds.clear();
        let mut next_free = 0;
        for run in runs() {
            let count = counts[&run[0].world];
            if count > MAX_IN_SMALL_WORLD {
                self.members.extend_from_slice(run);
                continue;
            }
            let slots = self.small_worlds.entry(run[0].world).or_insert_with(|| {
                let start = next_free;
                next_free += count;
                start..start
            });
            self.members[slots.end as usize..][..run.len()].copy_from_slice(run);
            slots.end += run.len() as u32;
        }

        self.composites.clear();
        let mut start = 0;
        for body in self.members[self.first_in_grid..].chunk_by(is_same_body) {
            self.composites.extend((body.len() > 1).then_some(start..start + body.len()));
            start += body.len();
        }
    }

    /// Whether moving an entity can change the slots.
    pub fn has_grid(&self) -> bool {
        self.first_in_grid < self.members.len()
    }

    /// Gives every member its slot. `bounds` gives the centre and the half extents of a box around a row.
    pub fn sort(&mut self, device: &Device, bounds: impl Fn(usize) -> (Vec3A, Vec3A) + Sync) {
        let (in_small_worlds, in_grid) = self.members.split_at(self.first_in_grid);
        let disc_around = |parts: &[Member]| {
            let mut min = Vec3A::MAX;
            let mut max = Vec3A::MIN;
            for (centre, half) in parts.iter().map(|part| bounds(part.row as usize)) {
                min = min.min(centre - half);
                max = max.max(centre + half);
            }
            Disc { centre: (min + max).xz() / 2.0, radius: (max - min).xz().max_element() / 2.0, world: parts[0].world }
        };
        in_grid.par_chunks(1).map(disc_around).spread_into(device, 2048, &mut self.discs);
        for parts in &self.composites {
            self.discs[parts.clone()].fill(disc_around(&in_grid[parts.clone()]));
        }
        self.grid.rebuild_on(device, &self.discs);
        let by_cell = self.grid.order();
        self.order.update(device, self.members.len(), |slot, _| match slot.checked_sub(in_small_worlds.len()) {
            Some(slot) => in_grid[by_cell[slot] as usize].row,
            None => in_small_worlds[slot].row,
        });
    }

    pub fn members(&self) -> &[Member] {
        &self.members
    }

    pub fn bodies(&self) -> impl Iterator<Item = &[Member]> {
        self.members.chunk_by(is_same_body)
    }

    /// Visits runs of slots that hold, once each, all entities of `world` that reach into an area, and some more.
    #[inline]
    pub fn spans<const CUTS: usize>(
        &self,
        world: u32,
        area: impl FnOnce() -> Area<CUTS>,
        mut visit: impl FnMut(Range<u32>),
    ) {
        let worlds = once(world).chain((world != EVERY_WORLD).then_some(EVERY_WORLD));
        for slots in worlds.filter_map(|world| self.small_worlds.get(&world)) {
            visit(slots.clone());
        }
        if self.has_grid() {
            let first = self.first_in_grid as u32;
            self.grid.spans_within(world, &area(), |span| visit(first + span.start..first + span.end));
        }
    }
}

fn is_same_body(_: &Member, next: &Member) -> bool {
    next.parts_before > 0
}

/// The rows of these bodies that `include` accepts, each whole before its parts.
fn list_bodies(
    world: &World,
    include: fn(&Role) -> bool,
    wholes: impl IntoIterator<Item = usize>,
    has_parts: bool,
) -> Vec<Member> {
    let roles = world.roles();
    let mut members = Vec::new();
    for whole in wholes {
        // Looking parts up costs a search, which most worlds can do without.
        let parts = has_parts.then(|| world.parts(whole)).into_iter().flatten();
        let rows = once(whole).chain(parts).filter(|row| include(&roles[*row]));
        members.extend(rows.zip(0..).map(|(row, parts_before)| Member {
            row: row as u32,
            parts_before,
            world: roles[whole].world,
        }));
    }
    members
}
