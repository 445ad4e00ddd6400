//! An entity as rays meet it. Its pose and its twist change far more often than the rest, so they are made apart.

use glam::{DVec3, Mat3A, Quat, Vec3, Vec3A};
use mindseye_shaders::vision::{self, Pose, Record, Twist};
use mindseye_types::{MeshIndex, Shape};
use mindseye_world::layout::pack;
use mindseye_world::{MeshLayout, World};

/// Stands in for a plane's size, far beyond any camera's range.
pub const UNBOUNDED: f32 = 1e12;

/// A row's record, without a pose or a twist.
pub fn unplaced(world: &World, row: usize) -> Record {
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
        scenery: role.scenery.into(),
        ..Record::default()
    };
    match world.shapes()[row] {
        Shape::Box { half_extents } => {
            Record { shape: vision::BOX, size: half_extents, bounds: half_extents, ..record }
        }
        Shape::Sphere { radius } => Record { shape: vision::ELLIPSOID, size: [radius; 3], rounding: radius, ..record },
        Shape::Ellipsoid { radii } => Record { shape: vision::ELLIPSOID, size: radii, bounds: radii, ..record },
        Shape::Capsule { radius, half_height } => {
            let size = [radius, half_height, radius];
            Record { shape: vision::CAPSULE, size, bounds: [0.0, half_height, 0.0], rounding: radius, ..record }
        }
        Shape::Cylinder { radius, half_height } => {
            let size = [radius, half_height, radius];
            Record { shape: vision::CYLINDER, size, bounds: size, ..record }
        }
        Shape::Plane => Record { shape: vision::PLANE, size: [1.0; 3], bounds: [UNBOUNDED, 0.0, UNBOUNDED], ..record },
        Shape::Mesh { mesh, scale } => {
            let root = world.meshes()[mesh.index() as usize].layout().nodes[0];
            let half = Vec3::from(root.max).max(-Vec3::from(root.min));
            let bounds = (half * Vec3::from(scale)).into();
            Record { shape: vision::MESH, mesh: mesh.index(), size: scale, bounds, ..record }
        }
        other => unreachable!("{other:?} has no intersection routine"),
    }
}

/// From an entity's position to its record's centre: a mesh is stored about its own middle.
#[inline]
fn mesh_offset(world: &World, row: usize) -> Option<DVec3> {
    // This spares most worlds a column.
    if world.meshes().is_empty() {
        return None;
    }
    let Shape::Mesh { mesh, scale } = world.shapes()[row] else { return None };
    let middle = world.meshes()[mesh.index() as usize].layout().centre;
    let rotation = Quat::from_array(world.rotations()[row]).as_dquat().normalize();
    Some(rotation * (middle * Vec3::from(scale).as_dvec3()))
}

#[inline]
pub fn pose(world: &World, row: usize) -> Pose {
    let position = world.positions()[row];
    let shifted = |offset: DVec3| (Vec3::from(position).as_dvec3() + offset).as_vec3().into();
    Pose { centre: mesh_offset(world, row).map_or(position, shifted), rotation: world.rotations()[row] }
}

#[inline]
pub fn twist(world: &World, row: usize) -> Twist {
    let velocity = world.velocities()[row];
    let spin = world.angular_velocities()[row];
    if spin == [0.0; 3] {
        return Twist { velocity, spin };
    }
    let swung = |offset: DVec3| (Vec3::from(velocity) + Vec3::from(spin).cross(offset.as_vec3())).into();
    Twist { velocity: mesh_offset(world, row).map_or(velocity, swung), spin }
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
