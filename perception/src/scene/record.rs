//! An entity as rays meet it. Its pose and its twist change far more often than the rest, so they are made apart.

use glam::{DVec3, Mat3A, Quat, Vec3, Vec3A};
use mindseye_shaders::vision::{self, Pose, Record, Twist};
use mindseye_types::{MeshIndex, Shape};
use mindseye_world::layout::pack;
use mindseye_world::{Material, Mesh, MeshLayout, World, WorldExt};

/// Stands in for a plane's size, far beyond any camera's range.
pub const UNBOUNDED: f32 = 1e12;

fn is_see_through(material: &Material) -> bool {
    material.opacity < 1.0 && !material.cut_out
}

/// The flags that a mesh gives an entity that has no material of its own.
pub fn mesh_flags(mesh: &Mesh) -> u32 {
    match mesh.layout().materials {
        [] => 0,
        materials if materials.iter().all(is_see_through) => vision::HAS_MATERIALS | vision::CASTS_NO_SHADOW,
        _ => vision::HAS_MATERIALS,
    }
}

fn flags(world: &World, row: usize, mesh_flags: &[u32]) -> u32 {
    let bit = |flag: u32, is_set: bool| if is_set { flag } else { 0 };
    let of_materials = match (world.surfaces()[row].material, world.shapes()[row]) {
        (Some(id), _) => {
            let material = &world.materials()[id.index() as usize];
            let finish = (id.index() + 1) << vision::FINISH_SHIFT;
            let sides = bit(vision::ONE_SIDED, material.cull_back_faces);
            finish | sides | vision::HAS_MATERIALS | bit(vision::CASTS_NO_SHADOW, is_see_through(material))
        }
        (None, Shape::Mesh { mesh, .. }) => mesh_flags[mesh.index() as usize],
        (None, _) => 0,
    };
    of_materials | bit(vision::SCENERY, world.roles()[row].scenery) | bit(vision::HIDDEN, !world.visible()[row])
}

/// A row's record, without a pose or a twist. `mesh_flags` are those of the world's meshes.
pub fn unplaced(world: &World, row: usize, mesh_flags: &[u32]) -> Record {
    let role = world.roles()[row];
    let surface = world.surfaces()[row];
    let record = Record {
        id: role.id,
        whole: role.whole,
        color: pack(surface.color),
        checker_color: surface.checker.map_or(0, |checker| pack(checker.color)),
        checker_size: surface.checker.map_or(0.0, |checker| checker.size),
        glow: surface.glow,
        light: surface.light.unwrap_or(-1.0),
        flags: flags(world, row, mesh_flags),
        ..Record::default()
    };
    let stretch = Vec3::from(world.scales()[row]);
    // `half` is that of the box around it, in the shape's own frame.
    let sized = |shape: u32, size: [f32; 3], half: Vec3| {
        let size = Vec3::from(size) * stretch;
        Record { shape, size: size.into(), bounds: (half * size).into(), ..record }
    };
    // What is as round as a ball is culled more closely as a smaller box with round edges.
    let rounded = |record: Record| match record.size {
        [x, y, z] if x == y && y == z => Record { bounds: record.bounds.map(|half| half - x), rounding: x, ..record },
        _ => record,
    };
    match world.shapes()[row] {
        Shape::Box { half_extents } => sized(vision::BOX, half_extents, Vec3::ONE),
        Shape::Sphere { radius } => rounded(sized(vision::ELLIPSOID, [radius; 3], Vec3::ONE)),
        Shape::Ellipsoid { radii } => rounded(sized(vision::ELLIPSOID, radii, Vec3::ONE)),
        Shape::Capsule { radius, half_height } => {
            let in_radii = half_height / radius;
            let capsule = sized(vision::CAPSULE, [radius; 3], Vec3::new(1.0, 1.0 + in_radii, 1.0));
            Record { detail: in_radii.to_bits(), ..rounded(capsule) }
        }
        Shape::Cylinder { radius, half_height } => sized(vision::CYLINDER, [radius, half_height, radius], Vec3::ONE),
        Shape::Plane => Record { shape: vision::PLANE, size: [1.0; 3], bounds: [UNBOUNDED, 0.0, UNBOUNDED], ..record },
        Shape::Mesh { mesh, scale } => {
            let root = world.meshes()[mesh.index() as usize].layout().nodes[0];
            let half = Vec3::from(root.max).max(-Vec3::from(root.min));
            Record { detail: mesh.index(), ..sized(vision::MESH, scale, half) }
        }
        other => unreachable!("{other:?} has no intersection routine"),
    }
}

#[inline]
pub fn pose(world: &World, row: usize) -> Pose {
    Pose { centre: world.centre(row), rotation: world.rotations()[row] }
}

#[inline]
pub fn twist(world: &World, row: usize) -> Twist {
    let velocity = world.velocities()[row];
    let spin = world.angular_velocities()[row];
    if spin == [0.0; 3] {
        return Twist { velocity, spin };
    }
    let swung = |offset: DVec3| (Vec3::from(velocity) + Vec3::from(spin).cross(offset.as_vec3())).into();
    Twist { velocity: world.mesh_offset(row).map_or(velocity, swung), spin }
}

/// The twin of `wgsl/vision/place.wgsl`.
#[inline]
pub fn place(record: &Record, pose: Pose, twist: Twist) -> Record {
    let Pose { centre, rotation } = pose;
    let Twist { velocity, spin } = twist;
    Record { centre, rotation, velocity, spin, moves: (twist != Twist::default()).into(), ..*record }
}

/// The centre and half extents of a box around a record, in a frame at `origin` that `to_frame` turns into.
#[inline]
pub fn bounds(record: &Record, to_frame: Mat3A, origin: Vec3A) -> (Vec3A, Vec3A) {
    let turn = to_frame * Mat3A::from_quat(Quat::from_array(record.rotation));
    (to_frame * (Vec3A::from(record.centre) - origin), turn.abs() * Vec3A::from(record.bounds) + record.rounding)
}

/// As [`bounds`], with a plane cut down to what lies within `reach` of the origin.
pub fn bounds_within(record: &Record, to_frame: Mat3A, origin: Vec3A, reach: f32) -> (Vec3A, Vec3A) {
    if record.shape != vision::PLANE {
        return bounds(record, to_frame, origin);
    }
    let turn = to_frame * Mat3A::from_quat(Quat::from_array(record.rotation));
    let centre = to_frame * (Vec3A::from(record.centre) - origin);
    (turn.y_axis * turn.y_axis.dot(centre), turn.abs() * Vec3A::new(reach, 1e-5 * centre.length(), reach))
}
