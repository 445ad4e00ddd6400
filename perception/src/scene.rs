//! A world made ready for rays. It is a copy, so the world may change while eyes still look.

use glam::{DQuat, Mat3A, Quat, Vec3, Vec3A, Vec3Swizzles};
use mindseye_shaders::vision::{self, Record};
use mindseye_types::{MeshIndex, Shape};
use mindseye_world::layout::pack;
use mindseye_world::{Disc, Grid, Light, Mesh, MeshLayout, Role, World, WorldExt};
use std::sync::Arc;

/// Stands in for a plane's size, far beyond any camera's range.
pub const UNBOUNDED: f32 = 1e12;

#[derive(Default)]
pub struct Scene {
    /// The parts of a body are neighbours.
    pub records: Vec<Record>,
    /// The world's row for each record.
    pub rows: Vec<u32>,
    /// Over the records. All parts of a body have the body's disc.
    pub grid: Grid,
    pub meshes: Vec<Arc<Mesh>>,
    pub light: Light,
    pub anything_moves: bool,
    /// The revision of the world that this shows.
    pub revision: u64,
    discs: Vec<Disc>,
}

impl Scene {
    /// Copies the entities that `include` accepts, unless the world is as it was.
    pub fn update(&mut self, world: &World, include: fn(&Role) -> bool) {
        if self.revision == world.revision() {
            return;
        }
        self.revision = world.revision();
        self.light = *world.light();
        self.light.towards_sun = Vec3::from(self.light.towards_sun).normalize().into();
        world.meshes().clone_into(&mut self.meshes);
        self.records.clear();
        self.rows.clear();
        self.discs.clear();
        let roles = world.roles();
        let has_parts = roles.iter().any(|role| role.whole != role.id);
        for (whole, role) in roles.iter().enumerate().filter(|(_, role)| role.whole == role.id) {
            let first = self.records.len();
            let parts = has_parts.then(|| world.parts(whole)).into_iter().flatten();
            let (mut least, mut most) = (Vec3A::MAX, Vec3A::MIN);
            for row in [whole].into_iter().chain(parts).filter(|row| include(&roles[*row])) {
                let record = Record { parts_before: (self.records.len() - first) as u32, ..record(world, row) };
                let (centre, half) = bounds(&record, Mat3A::IDENTITY, Vec3A::ZERO);
                (least, most) = (least.min(centre - half), most.max(centre + half));
                self.records.push(record);
                self.rows.push(row as u32);
            }
            let (centre, radius) = ((least + most).xz() / 2.0, (most - least).xz().max_element() / 2.0);
            self.discs.resize(self.records.len(), Disc { centre, radius, world: role.world });
        }
        self.anything_moves = self.records.iter().any(|record| record.moves != 0);
        self.grid.rebuild(&self.discs);
    }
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
    let (turn, centre) = (
        to_frame * Mat3A::from_quat(Quat::from_array(record.rotation)),
        to_frame * (Vec3A::from(record.centre) - origin),
    );
    (turn.y_axis * turn.y_axis.dot(centre), turn.abs() * Vec3A::new(reach, 1e-5 * centre.length(), reach))
}

fn record(world: &World, row: usize) -> Record {
    let (role, surface) = (world.roles()[row], world.surfaces()[row]);
    let (velocity, spin) = (world.velocities()[row], world.angular_velocities()[row]);
    let mut record = Record {
        centre: world.positions()[row],
        id: role.id,
        rotation: world.rotations()[row],
        velocity,
        whole: role.whole,
        spin,
        color: pack(surface.color),
        checker_color: surface.checker.map_or(0, |checker| pack(checker.color)),
        checker_size: surface.checker.map_or(0.0, |checker| checker.size),
        glow: surface.glow,
        light: surface.light.unwrap_or(-1.0),
        scenery: role.scenery.into(),
        moves: (velocity != [0.0; 3] || spin != [0.0; 3]).into(),
        ..Record::default()
    };
    (record.shape, record.size, record.bounds, record.rounding) = match world.shapes()[row] {
        Shape::Box { half_extents } => (vision::BOX, half_extents, half_extents, 0.0),
        Shape::Sphere { radius } => (vision::ELLIPSOID, [radius; 3], [0.0; 3], radius),
        Shape::Ellipsoid { radii } => (vision::ELLIPSOID, radii, radii, 0.0),
        Shape::Capsule { radius, half_height } => {
            (vision::CAPSULE, [radius, half_height, radius], [0.0, half_height, 0.0], radius)
        }
        Shape::Cylinder { radius, half_height } => {
            (vision::CYLINDER, [radius, half_height, radius], [radius, half_height, radius], 0.0)
        }
        Shape::Plane => (vision::PLANE, [1.0; 3], [UNBOUNDED, 0.0, UNBOUNDED], 0.0),
        Shape::Mesh { mesh, scale } => {
            let arrays = world.meshes()[mesh.index() as usize].layout();
            let rotation = Quat::from_array(record.rotation).as_dquat();
            let offset = DQuat::normalize(rotation) * (arrays.centre * Vec3::from(scale).as_dvec3());
            record.centre = (Vec3::from(record.centre).as_dvec3() + offset).as_vec3().into();
            record.velocity = (Vec3::from(velocity) + Vec3::from(spin).cross(offset.as_vec3())).into();
            record.mesh = mesh.index();
            let half = Vec3::from(arrays.nodes[0].max).max(-Vec3::from(arrays.nodes[0].min));
            (vision::MESH, scale, (half * Vec3::from(scale)).into(), 0.0)
        }
        other => unreachable!("{other:?} has no intersection routine"),
    };
    record
}
