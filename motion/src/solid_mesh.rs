//! Triangle meshes as obstacles.

use crate::solid::{Contact, Solid};
use glam::{Quat, Vec3, Vec3A};
use mindseye_types::{Invalid, check};
use mindseye_world::{Mesh, MeshLayout};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::query::{self, PointQuery, Ray, RayCast};
use rapier3d::parry::shape::{TriMesh, TriMeshFlags};
use rapier3d::prelude::{Pose, SharedShape};
use std::fmt;
use std::sync::Arc;

/// A mesh or a height field that bodies run into, from either side of each triangle.
///
/// Clones share the triangles. It equals only its own clones.
#[derive(Clone)]
pub struct SolidMesh(Arc<TriMesh>);

impl SolidMesh {
    /// The triangles of a mesh, with a factor along each of its axes.
    pub fn new(mesh: &Mesh, scale: [f32; 3]) -> Result<Self, Invalid> {
        check::positive("scale", &scale)?;
        let layout = mesh.layout();
        let place = |position: Vec3| (position + layout.centre.as_vec3()) * Vec3::from(scale);
        let vertices: Vec<Vec3> = layout.triangles.iter().flat_map(|triangle| triangle.corners()).map(place).collect();
        check::finite("vertices", bytemuck::cast_slice(&vertices))?;
        let triangles = (0..vertices.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
        // Without the first flag, a body would trip over the edges between flat triangles.
        let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED | TriMeshFlags::DELETE_DEGENERATE_TRIANGLES;
        match TriMesh::with_flags(vertices, triangles, flags) {
            Ok(mesh) if !mesh.indices().is_empty() => Ok(Self(mesh.into())),
            _ => Err(Invalid::new("triangles", "have no area, so they cannot be solid")),
        }
    }

    /// The radius of a ball about its origin that holds it.
    pub fn outer_radius(&self) -> f32 {
        let bounds = self.0.local_aabb();
        bounds.mins.abs().max(bounds.maxs.abs()).length()
    }

    pub(crate) fn shape(&self) -> SharedShape {
        SharedShape(self.0.clone())
    }
}

impl PartialEq for SolidMesh {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for SolidMesh {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "SolidMesh({} triangles)", self.0.indices().len())
    }
}

/// A mesh at its place in a world.
#[derive(Clone, Debug)]
pub struct PlacedMesh {
    mesh: SolidMesh,
    pose: Pose,
}

impl PlacedMesh {
    /// `rotation` has unit length.
    pub fn new(mesh: &SolidMesh, position: Vec3, rotation: Quat) -> Self {
        Self { mesh: mesh.clone(), pose: Pose::from_parts(position, rotation) }
    }

    /// The distance to a point, and the way from the nearest triangle to it, if that is nearer than `within`.
    pub fn contact(&self, point: Vec3A, within: f32) -> Option<Contact> {
        let point = Vec3::from(point);
        let nearest = self.mesh.0.project_point_with_max_dist(&self.pose, point, false, within)?;
        let away = Vec3A::from(point - nearest.point);
        Some(Contact { distance: away.length(), normal: away.normalize_or(Vec3A::Y) })
    }

    /// Whether it stands between two points.
    pub fn hides(&self, from: Vec3A, to: Vec3A) -> bool {
        self.mesh.0.intersects_ray(&self.pose, &Ray::new(from.into(), (to - from).into()), 1.0)
    }

    /// The gap to a solid; 0 or less if they meet.
    pub fn gap(&self, solid: &Solid) -> f32 {
        let found = query::distance(&self.pose, &*self.mesh.0, &solid.pose_from(Vec3A::ZERO), &*solid.core());
        found.expect("a mesh can be held against any convex shape").distance - solid.rounding
    }

    /// How a solid stands against each triangle that is nearer than `within`.
    pub(crate) fn contacts(&self, solid: &Solid, within: f32) -> Vec<Contact> {
        let pose = self.pose.inv_mul(&solid.pose_from(Vec3A::ZERO));
        let around = Aabb::from_half_extents(pose.translation, Vec3::splat(solid.outer_radius() + within));
        let core = solid.core();
        let against = |index: u32| {
            let triangle = self.mesh.0.triangle(index);
            let contact = query::contact(&Pose::IDENTITY, &triangle, &pose, &*core, within + solid.rounding).ok()??;
            let normal = self.pose.rotation * contact.normal1;
            Some(Contact { distance: contact.dist - solid.rounding, normal: normal.into() })
        };
        self.mesh.0.bvh().intersect_aabb(&around).filter_map(against).collect()
    }
}
