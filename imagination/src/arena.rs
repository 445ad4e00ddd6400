//! Rigid bodies in Rapier. The real world and the physics tier both use this, so that a plan works as it was imagined.

use crate::models::{Ball, has_footing};
use crate::{Action, Gait, Model, Thing};
use glam::{Quat, Vec2, Vec3, Vec3A};
use mindseye_types::{Shape, Solid, heading_of};
use rapier3d::prelude::{
    CoefficientCombineRule, ColliderBuilder, PhysicsPipeline, PhysicsWorld, Pose, RigidBodyBuilder, RigidBodyHandle,
};

/// The furthest, in metres, that Rapier looks along a body's velocity for contacts.
const LOOK_AHEAD: f32 = 2.0;

struct Body {
    handle: RigidBodyHandle,
    /// At the origin.
    solid: Solid,
    /// An actor's gait, and the X and Z of where it faces.
    driven: Option<(Gait, Vec2)>,
}

/// Where a body is, and how it moves.
#[derive(Clone, Copy, Debug)]
pub struct Motion {
    pub position: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
}

/// Fixed things, rigid things and actors.
#[derive(Default)]
pub struct Arena {
    world: PhysicsWorld,
    obstacles: Vec<Solid>,
    bodies: Vec<Body>,
}

impl Arena {
    /// Empties it. The pipeline stays, since it holds only scratch memory.
    pub fn reset(&mut self, gravity: f32, step_seconds: f32) {
        let physics_pipeline = std::mem::replace(&mut self.world.physics_pipeline, PhysicsPipeline::new());
        self.world = PhysicsWorld { physics_pipeline, gravity: Vec3::NEG_Y * gravity, ..PhysicsWorld::default() };
        self.world.integration_parameters.dt = step_seconds;
        self.obstacles.clear();
        self.bodies.clear();
    }

    /// Adds a thing if Rapier is what moves or stops it, and gives its index if it is a body.
    pub fn add(&mut self, thing: &Thing) -> Option<usize> {
        let (solid, pose) = (thing.solid(), Pose::from_parts(thing.position.into(), thing.quaternion()));
        // Without looking ahead, a body sinks in by up to a step's travel before a contact stops it.
        let body =
            RigidBodyBuilder::dynamic().linvel(thing.velocity.into()).ccd_enabled(true).soft_ccd_prediction(LOOK_AHEAD);
        let (body, collider, driven) = match thing.model {
            Model::Boid(_) | Model::Drift => return None,
            Model::Fixed => {
                self.world.colliders.insert(collider(thing.shape).position(pose));
                self.obstacles.push(solid);
                return None;
            }
            Model::Rigid => (body.pose(pose).angvel(thing.angular_velocity.into()), collider(thing.shape), None),
            Model::Actor(gait) => {
                // Its gait sets its speed, so it slides without friction and does not roll.
                let ball = ColliderBuilder::ball(solid.inner_radius()).friction(0.0);
                let body = body.translation(thing.position.into()).lock_rotations().can_sleep(false);
                (body, ball.friction_combine_rule(CoefficientCombineRule::Min), Some((gait, thing.facing())))
            }
        };
        self.bodies.push(Body { handle: self.world.insert(body, collider).0, solid, driven });
        Some(self.bodies.len() - 1)
    }

    /// The fixed things.
    pub fn obstacles(&self) -> &[Solid] {
        &self.obstacles
    }

    /// Applies an action to an actor for the next step.
    pub fn drive(&mut self, index: usize, action: Action) {
        let Motion { position, velocity, .. } = self.motion(index);
        let ball = Ball {
            position: position.into(),
            velocity: velocity.into(),
            radius: self.bodies[index].solid.inner_radius(),
        };
        let on_a_body = |other: usize| {
            let Motion { position, rotation, .. } = self.motion(other);
            let solid =
                Solid { centre: position.into(), axes: glam::Mat3A::from_quat(rotation), ..self.bodies[other].solid };
            other != index && self.world.bodies[self.bodies[other].handle].is_enabled() && has_footing(&ball, [&solid])
        };
        let grounded = has_footing(&ball, &self.obstacles) || (0..self.bodies.len()).any(on_a_body);
        let Body { handle, driven: Some((gait, facing)), .. } = &mut self.bodies[index] else { return };
        let velocity = gait.drive(action, grounded, facing, ball.velocity, self.world.integration_parameters.dt);
        self.world.bodies[*handle].set_linvel(velocity.into(), true);
    }

    /// Takes a body out of the world, or puts it back at rest at a place.
    pub fn place(&mut self, index: usize, position: Option<Vec3>) {
        let body = &mut self.world.bodies[self.bodies[index].handle];
        body.set_enabled(position.is_some());
        body.set_translation(position.unwrap_or(body.translation()), true);
        body.set_linvel(Vec3::ZERO, true);
        body.set_angvel(Vec3::ZERO, true);
    }

    /// One step. False if a body went non-finite.
    #[must_use]
    pub fn step(&mut self) -> bool {
        self.world.step();
        self.world.quarantine().is_empty()
    }

    /// How a body stands.
    pub fn motion(&self, index: usize) -> Motion {
        let (body, driven) = (&self.world.bodies[self.bodies[index].handle], self.bodies[index].driven);
        let faced =
            |(_, facing): (Gait, Vec2)| Quat::from_rotation_y(heading_of(Vec3A::new(facing.x, 0.0, facing.y).into()));
        let rotation = driven.map_or(*body.rotation(), faced);
        Motion { position: body.translation(), rotation, velocity: body.linvel(), angular_velocity: body.angvel() }
    }
}

fn collider(shape: Shape) -> ColliderBuilder {
    match shape {
        Shape::Box { half_extents: [x, y, z] } => ColliderBuilder::cuboid(x, y, z),
        Shape::Sphere { radius } => ColliderBuilder::ball(radius),
        Shape::Capsule { radius, half_height } => ColliderBuilder::capsule_y(half_height, radius),
        Shape::Cylinder { radius, half_height } => ColliderBuilder::cylinder(half_height, radius),
        Shape::Plane => ColliderBuilder::new(rapier3d::prelude::SharedShape::halfspace(Vec3::Y)),
        other => unreachable!("{other:?} has no solid, and is refused before"),
    }
}
