//! The columns that hold all entities.

mod assets;
mod looks;
mod motion;

pub use motion::MotionColumns;

use crate::camera::{Camera, RaysId};
use crate::entity::{EVERY_WORLD, Entity, Surface};
use crate::lighting::Lighting;
use crate::mesh::MeshLayout;
use crate::revisions::{Change, Edits, Revisions};
use assets::Assets;
use glam::{DVec3, Quat, Vec3};
use mindseye_types::{Invalid, MeshIndex, Shape, Workers, check, memory};
use rustc_hash::FxHashMap;
use std::iter::once;
use std::sync::Arc;

/// An entity's columns, and about its share of the indices.
const ENTITY_BYTES: u64 = (size_of::<Entity>() + 48) as u64;

/// Who an entity is, apart from its shape, place and look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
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
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
pub struct World {
    roles: Vec<Role>,
    shapes: Vec<Shape>,
    scales: Vec<[f32; 3]>,
    surfaces: Vec<Surface>,
    visible: Vec<bool>,
    tags: Vec<Vec<String>>,
    positions: Vec<[f32; 3]>,
    rotations: Vec<[f32; 4]>,
    velocities: Vec<[f32; 3]>,
    angular_velocities: Vec<[f32; 3]>,
    assets: Assets,
    /// (world, id) to row.
    rows: FxHashMap<(u32, u32), u32>,
    /// In how many worlds each id is used, so that a shared entity can be checked against all of them at once.
    id_uses: FxHashMap<u32, u32>,
    /// (world, whole) to the ids of its parts.
    parts: FxHashMap<(u32, u32), Vec<u32>>,
    #[cfg_attr(feature = "snapshot", serde(skip, default = "Revisions::fresh"))]
    revisions: Revisions,
    #[cfg_attr(feature = "snapshot", serde(skip))]
    edits: Edits,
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

    /// The row of the entity that has this id in this world, shared entities included.
    pub fn row(&self, world: u32, id: u32) -> Option<usize> {
        self.rows.get(&(world, id)).or_else(|| self.rows.get(&(EVERY_WORLD, id))).map(|row| *row as usize)
    }

    fn validate(&self, entity: &Entity) -> Result<(), Invalid> {
        entity.validate()?;
        let unknown_mesh =
            matches!(entity.shape, Shape::Mesh { mesh, .. } if mesh.index() as usize >= self.meshes().len());
        check::that(!unknown_mesh, "mesh", "was not added to this world")?;
        entity.surface.material.map_or(Ok(()), |material| self.check_material(material))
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
        self.reserve(1)?;
        let row = self.len();
        self.rotations.push(check::rotation("rotation", entity.rotation)?);
        self.roles.push(Role { id, world, whole, scenery, glass });
        self.shapes.push(entity.shape);
        self.scales.push(entity.scale);
        self.visible.push(entity.visible);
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
            scale: self.scales[row],
            visible: self.visible[row],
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
        self.scales[row] = entity.scale;
        self.visible[row] = entity.visible;
        self.surfaces[row] = entity.surface;
        self.tags[row] = entity.tags;
        self.positions[row] = entity.position;
        self.velocities[row] = entity.velocity;
        self.angular_velocities[row] = entity.angular_velocity;
        self.edits.note(&mut self.revisions, row, self.roles.len());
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
            self.scales.swap_remove(row);
            self.visible.swap_remove(row);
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

    /// Removes all entities. Meshes, materials, rays and light stay.
    pub fn clear(&mut self) {
        *self = Self { assets: std::mem::take(&mut self.assets), ..Self::default() };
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
        let mut replicas = Self { assets: self.assets.clone(), ..Self::default() };
        replicas.reserve(shared.len() + count as usize * copied.len())?;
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

    /// Scales, by row.
    pub fn scales(&self) -> &[[f32; 3]] {
        &self.scales
    }

    /// Whether each row is visible.
    pub fn visible(&self) -> &[bool] {
        &self.visible
    }
}

/// What the engine's own crates ask of a [`World`], beyond what users can.
pub trait WorldExt {
    /// When each of its parts last changed.
    fn revisions(&self) -> Revisions;

    /// The rows that were edited since it had these revisions, if nothing else has changed.
    fn edited_since(&self, revisions: Revisions) -> Option<&[u32]>;

    /// Makes room for so many more entities, or says how much memory that would take.
    fn reserve(&mut self, more: usize) -> Result<(), Invalid>;

    /// From a mesh's position to its middle, about which it is stored. `None` for any other shape.
    fn mesh_offset(&self, row: usize) -> Option<DVec3>;

    /// A row's position, or its mesh's middle.
    fn centre(&self, row: usize) -> [f32; 3];

    /// The rows of a body's parts, without the whole's own.
    fn parts(&self, row: usize) -> impl Iterator<Item = usize>;

    /// [`World::set_poses`] and [`World::set_velocities`] for all rows, on workers. A refusal may leave some rows changed.
    fn set_motion(&mut self, workers: &impl Workers, columns: MotionColumns<'_>) -> Result<(), Invalid>;

    /// The lighting that worlds share, under [`EVERY_WORLD`], and then each world's own.
    fn lightings(&self) -> impl Iterator<Item = (u32, &Lighting)>;

    /// A set of rays, at unit length.
    fn rays(&self, id: RaysId) -> Option<&Arc<[[f32; 3]]>>;

    /// [`Camera::validate`], and whether this world has the camera's rays.
    fn validate_camera(&self, camera: &Camera) -> Result<(), Invalid>;
}

impl WorldExt for World {
    fn revisions(&self) -> Revisions {
        self.revisions
    }

    fn edited_since(&self, revisions: Revisions) -> Option<&[u32]> {
        self.edits.between(revisions, self.revisions)
    }

    fn reserve(&mut self, more: usize) -> Result<(), Invalid> {
        let wanted = self.len() + more;
        if wanted <= self.roles.capacity() {
            return Ok(());
        }
        let more = wanted.max((2 * self.len()).min(Self::MOST_ENTITIES)) - self.len();
        memory::check("entities", (self.len() + more) as u64 * ENTITY_BYTES)?;
        self.roles.reserve_exact(more);
        self.shapes.reserve_exact(more);
        self.scales.reserve_exact(more);
        self.visible.reserve_exact(more);
        self.surfaces.reserve_exact(more);
        self.tags.reserve_exact(more);
        self.positions.reserve_exact(more);
        self.rotations.reserve_exact(more);
        self.velocities.reserve_exact(more);
        self.angular_velocities.reserve_exact(more);
        self.rows.reserve(more);
        Ok(())
    }

    #[inline]
    fn mesh_offset(&self, row: usize) -> Option<DVec3> {
        // This spares most worlds a column.
        if self.meshes().is_empty() {
            return None;
        }
        let Shape::Mesh { mesh, scale } = self.shapes[row] else { return None };
        let middle = self.meshes()[mesh.index() as usize].layout().centre;
        let rotation = Quat::from_array(self.rotations[row]).as_dquat().normalize();
        Some(rotation * (middle * (Vec3::from(scale) * Vec3::from(self.scales[row])).as_dvec3()))
    }

    #[inline]
    fn centre(&self, row: usize) -> [f32; 3] {
        let position = self.positions[row];
        self.mesh_offset(row).map_or(position, |offset| (Vec3::from(position).as_dvec3() + offset).as_vec3().into())
    }

    fn parts(&self, row: usize) -> impl Iterator<Item = usize> {
        let Role { world, id, .. } = self.roles[row];
        self.parts.get(&(world, id)).into_iter().flatten().map(move |part| self.rows[&(world, *part)] as usize)
    }

    fn set_motion(&mut self, workers: &impl Workers, columns: MotionColumns<'_>) -> Result<(), Invalid> {
        self.set_motion_on(workers, columns)
    }

    fn lightings(&self) -> impl Iterator<Item = (u32, &Lighting)> {
        let Assets { lighting, own_lightings, .. } = &self.assets;
        once((EVERY_WORLD, lighting)).chain(own_lightings.iter().map(|(world, lighting)| (*world, lighting)))
    }

    fn rays(&self, id: RaysId) -> Option<&Arc<[[f32; 3]]>> {
        self.assets.rays.get(id.index() as usize)
    }

    fn validate_camera(&self, camera: &Camera) -> Result<(), Invalid> {
        camera.validate()?;
        let Some(id) = camera.rays else { return Ok(()) };
        let count = self.rays(id).ok_or_else(|| Invalid::new("rays", "were not added to this world"))?.len();
        check::that(count == camera.pixels(), "rays", format_args!("are {count}, for {} pixels", camera.pixels()))
    }
}
