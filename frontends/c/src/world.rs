//! Entities and meshes.

use crate::boundary::{MindseyeStatus, array, given, guard};
use mindseye_perception::{Entity, Invalid, Mesh, MeshId, MeshPart, Shape, World};
use mindseye_types::MeshIndex;
use std::mem::MaybeUninit;

/// In place of a world's number: all of them.
pub const MINDSEYE_EVERY_WORLD: u32 = 0xffff_ffff;
const _: () = assert!(MINDSEYE_EVERY_WORLD == mindseye_perception::EVERY_WORLD);

/// Entities, meshes, materials and light, in one world or in many numbered ones. A function without a number means world 0.
pub struct MindseyeWorld(pub(crate) World);

/// What `MindseyeEntity.size` means.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum MindseyeShape {
    /// Half its extents.
    Box = 0,
    /// Its radius.
    Sphere = 1,
    /// Its radius, and half its height without the caps. It lies along local Y.
    Capsule = 2,
    /// Its radius, and half its height. It lies along local Y.
    Cylinder = 3,
    /// Its radii.
    Ellipsoid = 4,
    /// Nothing: it is the unbounded plane of local X and Z.
    Plane = 5,
    /// Its scale along each axis.
    Mesh = 6,
}

/// A thing in a world. Start from `mindseye_entity_default`.
#[repr(C)]
pub struct MindseyeEntity {
    /// Any number but 0, unique within the world.
    pub id: u32,
    /// A `MindseyeShape`.
    pub shape: u32,
    /// See `MindseyeShape`.
    pub size: [f32; 3],
    /// From `mindseye_world_add_mesh`.
    pub mesh: u32,
    /// Metres; +Y is up.
    pub position: [f32; 3],
    /// x, y, z, w.
    pub rotation: [f32; 4],
    /// Red, green and blue.
    pub color: [u8; 3],
    /// Scenery blocks sight but is never a sighting.
    pub scenery: bool,
    /// At 1 it shows its full colour in the dark.
    pub glow: f32,
    /// The id of the entity whose sighting it counts towards, or 0.
    pub part_of: u32,
}

impl MindseyeEntity {
    fn to_entity(&self) -> Result<Entity, Invalid> {
        let size @ [radius, half_height, _] = self.size;
        let shapes = [
            Shape::Box { half_extents: size },
            Shape::Sphere { radius },
            Shape::Capsule { radius, half_height },
            Shape::Cylinder { radius, half_height },
            Shape::Ellipsoid { radii: size },
            Shape::Plane,
            Shape::Mesh { mesh: MeshId::from_index(self.mesh), scale: size },
        ];
        let unknown = || Invalid::new("shape", format!("is {}, which is no MindseyeShape", self.shape));
        let shape = *shapes.get(self.shape as usize).ok_or_else(unknown)?;
        let mut entity =
            Entity::new(self.id, shape).at(self.position).turned(self.rotation).colored(self.color).glowing(self.glow);
        entity.scenery = self.scenery;
        entity.part_of = (self.part_of != 0).then_some(self.part_of);
        Ok(entity)
    }
}

/// A grey box of 2 m at the origin, which still needs an id.
#[unsafe(no_mangle)]
pub extern "C" fn mindseye_entity_default() -> MindseyeEntity {
    MindseyeEntity {
        id: 0,
        shape: MindseyeShape::Box as u32,
        size: [1.0; 3],
        mesh: 0,
        position: [0.0; 3],
        rotation: mindseye_types::NO_ROTATION,
        color: [200; 3],
        scenery: false,
        glow: 0.0,
        part_of: 0,
    }
}

/// An empty world. It never fails.
#[unsafe(no_mangle)]
pub extern "C" fn mindseye_world_new() -> Box<MindseyeWorld> {
    Box::new(MindseyeWorld(World::new()))
}

/// Frees a world. Null is fine.
#[unsafe(no_mangle)]
pub extern "C" fn mindseye_world_free(world: Option<Box<MindseyeWorld>>) {
    drop(world);
}

/// Copies a mesh in, for any number of entities, and gives its number. There are three floats to a vertex, and three indices to a triangle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mindseye_world_add_mesh(
    world: Option<&mut MindseyeWorld>,
    vertices: *const f32,
    vertex_count: usize,
    triangles: *const u32,
    triangle_count: usize,
    mesh: Option<&mut MaybeUninit<u32>>,
) -> MindseyeStatus {
    guard(|| {
        // SAFETY: the caller vouches for the array.
        let vertices = unsafe { array::<[f32; 3]>("vertices", vertices.cast(), vertex_count)? };
        // SAFETY: likewise.
        let triangles = unsafe { array("triangles", triangles.cast(), triangle_count)? };
        let world = given("world", world)?;
        let mesh = given("mesh", mesh)?;
        mesh.write(world.0.add_mesh(Mesh::new(&[MeshPart::new(vertices, triangles)])?).index());
        Ok(MindseyeStatus::Ok)
    })
}

/// Adds an entity in the next row. A whole must come before its parts.
#[unsafe(no_mangle)]
pub extern "C" fn mindseye_world_add(
    world: Option<&mut MindseyeWorld>,
    entity: Option<&MindseyeEntity>,
) -> MindseyeStatus {
    mindseye_world_add_in(world, 0, entity)
}

/// As `mindseye_world_add`, to the world of this number, or to `MINDSEYE_EVERY_WORLD`.
#[unsafe(no_mangle)]
pub extern "C" fn mindseye_world_add_in(
    world: Option<&mut MindseyeWorld>,
    number: u32,
    entity: Option<&MindseyeEntity>,
) -> MindseyeStatus {
    guard(|| {
        let world = given("world", world)?;
        world.0.add(given("entity", entity)?.to_entity()?.in_world(number))?;
        Ok(MindseyeStatus::Ok)
    })
}

/// Removes an entity and its parts. The last row moves into each one that is freed.
#[unsafe(no_mangle)]
pub extern "C" fn mindseye_world_remove(world: Option<&mut MindseyeWorld>, id: u32) -> MindseyeStatus {
    mindseye_world_remove_in(world, 0, id)
}

/// As `mindseye_world_remove`, from the world of this number. An entity that all worlds share leaves them all.
#[unsafe(no_mangle)]
pub extern "C" fn mindseye_world_remove_in(world: Option<&mut MindseyeWorld>, number: u32, id: u32) -> MindseyeStatus {
    guard(|| {
        given("world", world)?.0.remove(number, id)?;
        Ok(MindseyeStatus::Ok)
    })
}

/// Turns the world into `count` numbered worlds that cannot see each other. Scenery is stored once, in the first rows, and
/// each world's other entities follow in one run of rows, in the order that they were added.
#[unsafe(no_mangle)]
pub extern "C" fn mindseye_world_replicate(world: Option<&mut MindseyeWorld>, count: u32) -> MindseyeStatus {
    guard(|| {
        given("world", world)?.0.replicate(count)?;
        Ok(MindseyeStatus::Ok)
    })
}

/// Gives the row of an entity.
#[unsafe(no_mangle)]
pub extern "C" fn mindseye_world_row(
    world: Option<&MindseyeWorld>,
    id: u32,
    row: Option<&mut MaybeUninit<usize>>,
) -> MindseyeStatus {
    mindseye_world_row_in(world, 0, id, row)
}

/// As `mindseye_world_row`, in the world of this number.
#[unsafe(no_mangle)]
pub extern "C" fn mindseye_world_row_in(
    world: Option<&MindseyeWorld>,
    number: u32,
    id: u32,
    row: Option<&mut MaybeUninit<usize>>,
) -> MindseyeStatus {
    guard(|| {
        let missing = || Invalid::new("id", format!("is {id}, which no entity has"));
        let found = given("world", world)?.0.row(number, id).ok_or_else(missing)?;
        given("row", row)?.write(found);
        Ok(MindseyeStatus::Ok)
    })
}

/// Places `count` entities from `first_row` on, with three and four floats each. If `seconds` is not 0, they get the velocities
/// that take them there in that time, which eyes see as motion.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mindseye_world_set_poses(
    world: Option<&mut MindseyeWorld>,
    first_row: usize,
    positions: *const f32,
    rotations: *const f32,
    count: usize,
    seconds: f32,
) -> MindseyeStatus {
    guard(|| {
        // SAFETY: the caller vouches for the array.
        let positions = unsafe { array("positions", positions.cast(), count)? };
        // SAFETY: likewise.
        let rotations = unsafe { array("rotations", rotations.cast(), count)? };
        let world = &mut given("world", world)?.0;
        if seconds == 0.0 {
            world.set_poses(first_row, positions, rotations)?;
        } else {
            world.move_to(first_row, positions, rotations, seconds)?;
        }
        Ok(MindseyeStatus::Ok)
    })
}

/// Stops everything in the world of this number, so that eyes see no motion after a teleport.
#[unsafe(no_mangle)]
pub extern "C" fn mindseye_world_clear_motion(world: Option<&mut MindseyeWorld>, number: u32) -> MindseyeStatus {
    guard(|| {
        given("world", world)?.0.clear_motion(&[number]);
        Ok(MindseyeStatus::Ok)
    })
}
