//! The columns that hold all entities.

use crate::entity::{EVERY_WORLD, Entity, Surface};
use crate::light::Light;
use crate::mesh::Mesh;
use crate::revisions::{Change, Revisions};
use glam::{Quat, Vec3};
use mindseye_types::{Invalid, MeshId, MeshIndex, Shape, Spread, Workers, check};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Who an entity is, apart from its shape, place and look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Role {
    /// Its id.
    pub id: u32,
    /// Its world, or [`EVERY_WORLD`].
    pub world: u32,
    /// The id of the body that it belongs to: its own, unless it is a part.
    pub whole: u32,
    /// See [`Entity::scenery`].
    pub scenery: bool,
    /// See [`Entity::glass`].
    pub glass: bool,
}

/// The entities of one world, or of many numbered worlds that cannot see each other.
///
/// Each entity has a row in every column. Rows are given out in order and stay until something is removed.
/// Every change is checked first, so a refused one leaves the world as it was.
#[derive(Clone, Debug, Default)]
pub struct World {
    roles: Vec<Role>,
    shapes: Vec<Shape>,
    surfaces: Vec<Surface>,
    tags: Vec<Vec<String>>,
    positions: Vec<[f32; 3]>,
    rotations: Vec<[f32; 4]>,
    velocities: Vec<[f32; 3]>,
    angular_velocities: Vec<[f32; 3]>,
    meshes: Vec<Arc<Mesh>>,
    light: Light,
    /// (world, id) to row.
    rows: FxHashMap<(u32, u32), u32>,
    /// In how many worlds each id is used, so that a shared entity can be checked against all of them at once.
    id_uses: FxHashMap<u32, u32>,
    /// (world, whole) to the ids of its parts.
    parts: FxHashMap<(u32, u32), Vec<u32>>,
    revisions: Revisions,
}

impl World {
    /// The most entities, over all worlds.
    pub const MOST_ENTITIES: usize = 1 << 24;

    /// An empty world in daylight.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of entities, over all worlds.
    pub fn len(&self) -> usize {
        self.roles.len()
    }

    /// Whether there are no entities.
    pub fn is_empty(&self) -> bool {
        self.roles.is_empty()
    }

    /// Stores a mesh once, for any number of entities to use.
    pub fn add_mesh(&mut self, mesh: impl Into<Arc<Mesh>>) -> MeshId {
        self.meshes.push(mesh.into());
        self.revisions.note(Change::Entities);
        MeshId::from_index(self.meshes.len() as u32 - 1)
    }

    /// Sets the sun, sky and smoke.
    pub fn set_light(&mut self, light: Light) -> Result<(), Invalid> {
        light.validate()?;
        self.light = light;
        Ok(())
    }

    /// The row of the entity that has this id in this world, shared entities included.
    pub fn row(&self, world: u32, id: u32) -> Option<usize> {
        self.rows.get(&(world, id)).or_else(|| self.rows.get(&(EVERY_WORLD, id))).map(|row| *row as usize)
    }

    fn validate(&self, entity: &Entity) -> Result<(), Invalid> {
        entity.validate()?;
        let unknown_mesh =
            matches!(entity.shape, Shape::Mesh { mesh, .. } if mesh.index() as usize >= self.meshes.len());
        check::that(!unknown_mesh, "mesh", "was not added to this world")
    }

    /// The body that a new part of `parent` belongs to: a part of a part belongs to the same whole.
    fn whole_of(&self, world: u32, parent: u32) -> Result<u32, Invalid> {
        match self.rows.get(&(world, parent)) {
            Some(row) => Ok(self.roles[*row as usize].whole),
            None => Err(Invalid::new("part_of", format!("is {parent}, which is no whole in the same world"))),
        }
    }

    /// Adds an entity, and gives its row. A whole must be added before its parts.
    pub fn add(&mut self, entity: Entity) -> Result<usize, Invalid> {
        let Entity { id, world, scenery, glass, .. } = entity;
        self.validate(&entity)?;
        let problem = format_args!("are more than the limit of {}", Self::MOST_ENTITIES);
        check::that(self.len() < Self::MOST_ENTITIES, "entities", problem)?;
        let taken = if world == EVERY_WORLD { self.id_uses.contains_key(&id) } else { self.row(world, id).is_some() };
        check::that(!taken, "id", format_args!("is {id}, which another entity in its world already has"))?;
        let whole = match entity.part_of {
            Some(parent) => self.whole_of(world, parent)?,
            None => id,
        };
        let row = self.len();
        self.rotations.push(check::rotation("rotation", entity.rotation)?);
        self.roles.push(Role { id, world, whole, scenery, glass });
        self.shapes.push(entity.shape);
        self.surfaces.push(entity.surface);
        self.tags.push(entity.tags);
        self.positions.push(entity.position);
        self.velocities.push(entity.velocity);
        self.angular_velocities.push(entity.angular_velocity);
        self.rows.insert((world, id), row as u32);
        *self.id_uses.entry(id).or_default() += 1;
        if whole != id {
            self.parts.entry((world, whole)).or_default().push(id);
        }
        self.revisions.note(Change::Entities);
        Ok(row)
    }

    /// A copy of the entity in a row.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn entity(&self, row: usize) -> Entity {
        let Role { id, world, whole, scenery, glass } = self.roles[row];
        Entity {
            id,
            world,
            shape: self.shapes[row],
            position: self.positions[row],
            rotation: self.rotations[row],
            velocity: self.velocities[row],
            angular_velocity: self.angular_velocities[row],
            surface: self.surfaces[row],
            scenery,
            glass,
            part_of: (whole != id).then_some(whole),
            tags: self.tags[row].clone(),
        }
    }

    fn find(&self, world: u32, id: u32) -> Result<usize, Invalid> {
        self.row(world, id).ok_or_else(|| Invalid::new("id", format!("is {id}, which is no entity in world {world}")))
    }

    /// Changes anything about an entity but its `id`, `world` and `part_of`.
    pub fn edit(&mut self, world: u32, id: u32, change: impl FnOnce(&mut Entity)) -> Result<(), Invalid> {
        let row = self.find(world, id)?;
        let mut entity = self.entity(row);
        let Entity { id, world, part_of, .. } = entity;
        change(&mut entity);
        let same = entity.id == id && entity.world == world && entity.part_of == part_of;
        check::that(same, "id", "and `world` and `part_of` cannot be edited; remove the entity and add it again")?;
        self.validate(&entity)?;
        self.rotations[row] = check::rotation("rotation", entity.rotation)?;
        self.roles[row] = Role { scenery: entity.scenery, glass: entity.glass, ..self.roles[row] };
        self.shapes[row] = entity.shape;
        self.surfaces[row] = entity.surface;
        self.tags[row] = entity.tags;
        self.positions[row] = entity.position;
        self.velocities[row] = entity.velocity;
        self.angular_velocities[row] = entity.angular_velocity;
        self.revisions.note(Change::Entities);
        Ok(())
    }

    /// Removes an entity with all its parts. The last row moves into each row that falls free.
    pub fn remove(&mut self, world: u32, id: u32) -> Result<(), Invalid> {
        let Role { world, whole, .. } = self.roles[self.find(world, id)?];
        if let Some(siblings) = self.parts.get_mut(&(world, whole)) {
            siblings.retain(|part| *part != id);
        }
        for id in self.parts.remove(&(world, id)).unwrap_or_default().into_iter().chain([id]) {
            let row = self.rows.remove(&(world, id)).expect("parts are listed only while they exist") as usize;
            self.roles.swap_remove(row);
            self.shapes.swap_remove(row);
            self.surfaces.swap_remove(row);
            self.tags.swap_remove(row);
            self.positions.swap_remove(row);
            self.rotations.swap_remove(row);
            self.velocities.swap_remove(row);
            self.angular_velocities.swap_remove(row);
            if let Some(moved) = self.roles.get(row) {
                self.rows.insert((moved.world, moved.id), row as u32);
            }
            if let Some(uses @ 2..) = self.id_uses.remove(&id) {
                self.id_uses.insert(id, uses - 1);
            }
        }
        self.revisions.note(Change::Entities);
        Ok(())
    }

    /// Removes all entities. Meshes and light stay.
    pub fn clear(&mut self) {
        *self = Self { meshes: std::mem::take(&mut self.meshes), light: self.light, ..Self::default() };
        self.revisions.note(Change::Entities);
    }

    /// Turns world 0 into `count` worlds. Bodies that are scenery throughout become shared; the rest are copied.
    ///
    /// The shared entities then take the first rows, and each world's own follow in one run, in the same order.
    pub fn replicate(&mut self, count: u32) -> Result<(), Invalid> {
        let single = self.roles.iter().all(|role| role.world == 0 || role.world == EVERY_WORLD);
        check::that(single, "world", "must be 0, or shared, for every entity before replicating")?;
        let is_shared = |row: &usize| {
            let Role { world, whole, .. } = self.roles[*row];
            let whole = self.rows[&(world, whole)] as usize;
            world == EVERY_WORLD || self.parts(whole).chain([whole]).all(|row| self.roles[row].scenery)
        };
        // Wholes are added before their parts.
        let mut rows: Vec<usize> = (0..self.len()).collect();
        rows.sort_by_key(|row| self.roles[*row].whole != self.roles[*row].id);
        let (shared, copied): (Vec<usize>, Vec<usize>) = rows.into_iter().partition(is_shared);
        check::between("count", count as usize, 1, (Self::MOST_ENTITIES - shared.len()) / copied.len().max(1))?;
        let mut replicas = Self { meshes: self.meshes.clone(), light: self.light, ..Self::default() };
        for &row in &shared {
            replicas.add(self.entity(row).in_world(EVERY_WORLD))?;
        }
        for world in 0..count {
            for &row in &copied {
                replicas.add(self.entity(row).in_world(world))?;
            }
        }
        *self = replicas;
        self.revisions.note(Change::Entities);
        Ok(())
    }

    fn check_column(&self, field: &str, first_row: usize, values: &[[f32; 3]]) -> Result<(), Invalid> {
        let end = first_row.saturating_add(values.len());
        let rows = self.len();
        check::that(end <= rows, field, format_args!("would end at row {end}, but there are {rows} rows"))?;
        if check::are_finite(values.as_flattened()) {
            return Ok(());
        }
        values.iter().enumerate().try_for_each(|(index, value)| {
            check::finite(field, value).or_else(|_| check::finite(&format!("{field}[{index}]"), value))
        })
    }

    /// Gives the rotations at unit length, which they nearly always have already.
    fn check_poses<'a>(
        &self,
        first_row: usize,
        positions: &[[f32; 3]],
        rotations: &'a [[f32; 4]],
    ) -> Result<Cow<'a, [[f32; 4]]>, Invalid> {
        let problem = format_args!("has {} rows, but `positions` has {}", rotations.len(), positions.len());
        check::that(rotations.len() == positions.len(), "rotations", problem)?;
        self.check_column("positions", first_row, positions)?;
        if are_unit(rotations) {
            return Ok(rotations.into());
        }
        let normalised = |(index, rotation): (usize, &[f32; 4])| {
            check::rotation("", *rotation).or_else(|_| check::rotation(&format!("rotations[{index}]"), *rotation))
        };
        rotations.iter().enumerate().map(normalised).collect()
    }

    /// Places the entities from `first_row` on, and leaves their velocities as they are.
    pub fn set_poses(
        &mut self,
        first_row: usize,
        positions: &[[f32; 3]],
        rotations: &[[f32; 4]],
    ) -> Result<(), Invalid> {
        let rotations = self.check_poses(first_row, positions, rotations)?;
        self.positions[first_row..][..positions.len()].copy_from_slice(positions);
        self.rotations[first_row..][..rotations.len()].copy_from_slice(&rotations);
        self.revisions.note(Change::Poses);
        Ok(())
    }

    /// As [`set_poses`](Self::set_poses), and gives each entity the velocities that take it there in `seconds`.
    pub fn move_to(
        &mut self,
        first_row: usize,
        positions: &[[f32; 3]],
        rotations: &[[f32; 4]],
        seconds: f32,
    ) -> Result<(), Invalid> {
        check::positive("seconds", &[seconds])?;
        self.check_poses(first_row, positions, rotations)?;
        for (row, (position, rotation)) in (first_row..).zip(positions.iter().zip(rotations)) {
            self.velocities[row] = ((Vec3::from(*position) - Vec3::from(self.positions[row])) / seconds).into();
            let turn = Quat::from_array(*rotation).normalize() * Quat::from_array(self.rotations[row]).conjugate();
            // q and −q are one rotation; take the short way round.
            let turn = if turn.w < 0.0 { -turn } else { turn };
            let still = *rotation == self.rotations[row];
            self.angular_velocities[row] = if still { [0.0; 3] } else { (turn.to_scaled_axis() / seconds).into() };
        }
        self.revisions.note(Change::Velocities);
        self.set_poses(first_row, positions, rotations)
    }

    /// Sets the velocities of the entities from `first_row` on. `angular` may be empty, which leaves those as they are.
    pub fn set_velocities(
        &mut self,
        first_row: usize,
        linear: &[[f32; 3]],
        angular: &[[f32; 3]],
    ) -> Result<(), Invalid> {
        self.check_column("linear", first_row, linear)?;
        self.check_column("angular", first_row, angular)?;
        self.velocities[first_row..][..linear.len()].copy_from_slice(linear);
        self.angular_velocities[first_row..][..angular.len()].copy_from_slice(angular);
        self.revisions.note(Change::Velocities);
        Ok(())
    }

    /// Ids, worlds and wholes, by row.
    pub fn roles(&self) -> &[Role] {
        &self.roles
    }

    /// Shapes, by row.
    pub fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    /// Surfaces, by row.
    pub fn surfaces(&self) -> &[Surface] {
        &self.surfaces
    }

    /// Tags, by row.
    pub fn tags(&self) -> &[Vec<String>] {
        &self.tags
    }

    /// Positions, by row.
    pub fn positions(&self) -> &[[f32; 3]] {
        &self.positions
    }

    /// Unit quaternions, by row.
    pub fn rotations(&self) -> &[[f32; 4]] {
        &self.rotations
    }

    /// Velocities, by row.
    pub fn velocities(&self) -> &[[f32; 3]] {
        &self.velocities
    }

    /// Angular velocities, by row.
    pub fn angular_velocities(&self) -> &[[f32; 3]] {
        &self.angular_velocities
    }

    /// The meshes, in the order in which they were added.
    pub fn meshes(&self) -> &[Arc<Mesh>] {
        &self.meshes
    }

    /// The sun, sky and smoke.
    pub fn light(&self) -> &Light {
        &self.light
    }
}

/// A value for each row of a world.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "each is the world's column of its name")]
pub struct MotionColumns<'a> {
    pub positions: &'a [[f32; 3]],
    pub rotations: &'a [[f32; 4]],
    pub velocities: &'a [[f32; 3]],
    pub angular_velocities: &'a [[f32; 3]],
}

/// What the engine's own crates ask of a [`World`], beyond what users can.
pub trait WorldExt {
    /// When each of its parts last changed.
    fn revisions(&self) -> Revisions;

    /// The rows of a body's parts, without the whole's own.
    fn parts(&self, row: usize) -> impl Iterator<Item = usize>;

    /// [`World::set_poses`] and [`World::set_velocities`] for all rows, on workers. A refusal may leave some rows changed.
    fn set_motion(&mut self, workers: &impl Workers, columns: MotionColumns<'_>) -> Result<(), Invalid>;
}

impl WorldExt for World {
    fn revisions(&self) -> Revisions {
        self.revisions
    }

    fn parts(&self, row: usize) -> impl Iterator<Item = usize> {
        let Role { world, id, .. } = self.roles[row];
        self.parts.get(&(world, id)).into_iter().flatten().map(move |part| self.rows[&(world, *part)] as usize)
    }

    fn set_motion(&mut self, workers: &impl Workers, columns: MotionColumns<'_>) -> Result<(), Invalid> {
        const SHARE: usize = 2048;
        let MotionColumns { positions, rotations, velocities, angular_velocities } = columns;
        let is_plain = AtomicBool::new(true);
        let shares = (
            self.positions.par_chunks_mut(SHARE),
            self.rotations.par_chunks_mut(SHARE),
            self.velocities.par_chunks_mut(SHARE),
            self.angular_velocities.par_chunks_mut(SHARE),
        );
        shares.into_par_iter().enumerate().spread(workers, 1, |(share, stored)| {
            let rows = share * SHARE..share * SHARE + stored.0.len();
            let mut vectors = [(stored.0, positions), (stored.2, velocities), (stored.3, angular_velocities)];
            let is_finite = |(_, new): &(_, &[[f32; 3]])| check::are_finite(new[rows.clone()].as_flattened());
            if vectors.iter().all(is_finite) && are_unit(&rotations[rows.clone()]) {
                vectors.iter_mut().for_each(|(stored, new)| stored.copy_from_slice(&new[rows.clone()]));
                stored.1.copy_from_slice(&rotations[rows]);
            } else {
                is_plain.store(false, Ordering::Relaxed);
            }
        });
        self.revisions.note(Change::Poses);
        self.revisions.note(Change::Velocities);
        if !is_plain.into_inner() {
            self.set_poses(0, positions, rotations)?;
            self.set_velocities(0, velocities, angular_velocities)?;
        }
        Ok(())
    }
}

/// It has no early exit, so that it runs in vectors.
fn are_unit(rotations: &[[f32; 4]]) -> bool {
    rotations.iter().fold(true, |all, rotation| all & check::is_unit(*rotation))
}
