//! A world made ready for rays. It is a copy, so the world may change while eyes still look.

use glam::{DQuat, Mat3A, Quat, Vec3, Vec3A, Vec3Swizzles};
use mindseye_shaders::vision::{self, Record};
use mindseye_types::{MeshIndex, Shape};
use mindseye_world::layout::pack;
use mindseye_world::{Disc, Grid, Light, Mesh, MeshLayout, Role, World, WorldExt};
use std::iter::once;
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
            // Looking parts up costs a search, which most worlds can do without.
            let parts = has_parts.then(|| world.parts(whole)).into_iter().flatten();
            self.add_body(world, role.world, once(whole).chain(parts).filter(|row| include(&roles[*row])));
        }
        self.anything_moves = self.records.iter().any(|record| record.moves != 0);
        self.grid.rebuild(&self.discs);
    }

    /// Adds a record for each of a body's rows, and gives them all one disc around the body.
    fn add_body(&mut self, world: &World, in_world: u32, rows: impl Iterator<Item = usize>) {
        let first = self.records.len();
        let mut min = Vec3A::MAX;
        let mut max = Vec3A::MIN;
        for row in rows {
            let record = Record { parts_before: (self.records.len() - first) as u32, ..record(world, row) };
            let (centre, half) = bounds(&record, Mat3A::IDENTITY, Vec3A::ZERO);
            min = min.min(centre - half);
            max = max.max(centre + half);
            self.records.push(record);
            self.rows.push(row as u32);
        }
        let centre = (min + max).xz() / 2.0;
        let radius = (max - min).xz().max_element() / 2.0;
        self.discs.resize(self.records.len(), Disc { centre, radius, world: in_world });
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
    let turn = to_frame * Mat3A::from_quat(Quat::from_array(record.rotation));
    let centre = to_frame * (Vec3A::from(record.centre) - origin);
    (turn.y_axis * turn.y_axis.dot(centre), turn.abs() * Vec3A::new(reach, 1e-5 * centre.length(), reach))
}

fn record(world: &World, row: usize) -> Record {
    let role = world.roles()[row];
    let surface = world.surfaces()[row];
    let velocity = world.velocities()[row];
    let spin = world.angular_velocities()[row];
    let record = Record {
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
            // A mesh is stored about its own middle, so the record moves there.
            let arrays = world.meshes()[mesh.index() as usize].layout();
            let rotation = Quat::from_array(record.rotation).as_dquat();
            let offset = DQuat::normalize(rotation) * (arrays.centre * Vec3::from(scale).as_dvec3());
            let half = Vec3::from(arrays.nodes[0].max).max(-Vec3::from(arrays.nodes[0].min));
            Record {
                centre: (Vec3::from(record.centre).as_dvec3() + offset).as_vec3().into(),
                velocity: (Vec3::from(velocity) + Vec3::from(spin).cross(offset.as_vec3())).into(),
                mesh: mesh.index(),
                shape: vision::MESH,
                size: scale,
                bounds: (half * Vec3::from(scale)).into(),
                ..record
            }
        }
        other => unreachable!("{other:?} has no intersection routine"),
    }
}
