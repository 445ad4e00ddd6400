//! Shapes and materials as Rapier takes them.
//!
//! Two things that meet have the lesser of their frictions and the greater of their bounces. A driven body has neither.

use crate::material::{Finish, Material};
use crate::scenery::Fixture;
use glam::Vec3;
use mindseye_types::{Shape, check};
use rapier3d::prelude::{CoefficientCombineRule as Rule, ColliderBuilder, Pose, SharedShape};

fn collider(shape: Shape, friction: f32, bounce: f32) -> ColliderBuilder {
    let shape = match shape {
        Shape::Box { half_extents: [x, y, z] } => SharedShape::cuboid(x, y, z),
        Shape::Sphere { radius } => SharedShape::ball(radius),
        Shape::Capsule { radius, half_height } => SharedShape::capsule_y(half_height, radius),
        Shape::Cylinder { radius, half_height } => SharedShape::cylinder(half_height, radius),
        Shape::Plane => SharedShape::halfspace(Vec3::Y),
        other => unreachable!("{other:?} has no solid, and is refused before"),
    };
    with_finish(shape, friction, bounce)
}

/// Rapier lets a rigid body's `Max` overrule this `Min`, which is therefore left for a driven body on a fixed thing.
fn with_finish(shape: SharedShape, friction: f32, bounce: f32) -> ColliderBuilder {
    let collider = ColliderBuilder::new(shape).friction(friction).restitution(bounce);
    collider.friction_combine_rule(Rule::Min).restitution_combine_rule(Rule::Min)
}

pub fn fixed(fixture: &Fixture) -> ColliderBuilder {
    let Finish { friction, bounce } = fixture.finish;
    let friction = friction.unwrap_or(check::LARGEST);
    let collider = match &fixture.mesh {
        Some(mesh) => with_finish(mesh.shape(), friction, bounce),
        None => collider(fixture.shape, friction, bounce),
    };
    collider.position(Pose::from_parts(fixture.position, fixture.rotation))
}

pub fn rigid(shape: Shape, material: Material) -> ColliderBuilder {
    collider(shape, material.friction, material.bounce).density(material.density).restitution_combine_rule(Rule::Max)
}

/// Its gait sets its speed, so it slides without friction.
pub fn driven(shape: Shape) -> ColliderBuilder {
    collider(shape, 0.0, 0.0)
}
