//! Rigid bodies in Rapier. The real world and the physics tier both use this, so that a plan works as it was imagined.

use crate::models::{Ball, has_footing};
use crate::{Action, Gait, Material, Model, Thing};
use glam::{Quat, Vec2, Vec3, Vec3A};
use mindseye_types::{Shape, Solid, heading_of};
use rapier3d::prelude::{
    BroadPhaseBvh, BvhOptimizationStrategy, CoefficientCombineRule, ColliderBuilder, PhysicsPipeline, PhysicsWorld,
    Pose, RigidBodyBuilder, RigidBodyHandle,
};

/// The furthest, in metres, that Rapier looks along a body's velocity for contacts.
const LOOK_AHEAD: f32 = 2.0;
/// With fewer bodies than this, keeping the broad phase's tree in shape costs more than it saves.
const MANY_BODIES: usize = 16;

#[derive(Clone, Copy)]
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
    /// Whether it has taken no step since it was reset.
    is_new: bool,
}

/// Rapier's world is not `Clone`, because of its pipelines; those hold only scratch memory.
impl Clone for Arena {
    fn clone(&self) -> Self {
        let own = &self.world;
        let world = PhysicsWorld {
            gravity: own.gravity,
            integration_parameters: own.integration_parameters,
            islands: own.islands.clone(),
            broad_phase: own.broad_phase.clone(),
            narrow_phase: own.narrow_phase.clone(),
            bodies: own.bodies.clone(),
            colliders: own.colliders.clone(),
            impulse_joints: own.impulse_joints.clone(),
            multibody_joints: own.multibody_joints.clone(),
            ..PhysicsWorld::default()
        };
        Self { world, obstacles: self.obstacles.clone(), bodies: self.bodies.clone(), is_new: self.is_new }
    }
}

impl Arena {
    /// Empties it. The pipeline stays, since it holds only scratch memory.
    pub fn reset(&mut self, gravity: f32, step_seconds: f32) {
        let physics_pipeline = std::mem::replace(&mut self.world.physics_pipeline, PhysicsPipeline::new());
        self.world = PhysicsWorld { physics_pipeline, gravity: Vec3::NEG_Y * gravity, ..PhysicsWorld::default() };
        self.world.integration_parameters.dt = step_seconds;
        self.obstacles.clear();
        self.bodies.clear();
        self.is_new = true;
    }

    /// The whole state of the solver, tagged with Rapier's version.
    pub fn save(&self) -> Vec<u8> {
        let facings: Vec<Option<Vec2>> = self.bodies.iter().map(|body| body.driven.map(|(_, facing)| facing)).collect();
        postcard::to_stdvec(&(rapier3d::VERSION, facings, self.is_new, &self.world)).expect("the state is plain data")
    }

    /// Takes over what an arena with the same things saved. Gives false, and changes nothing, if another Rapier wrote it.
    pub fn restore(&mut self, saved: &[u8]) -> bool {
        let Ok((rapier3d::VERSION, rest)) = postcard::take_from_bytes::<&str>(saved) else { return false };
        let Ok((facings, is_new, world)) = postcard::from_bytes::<(Vec<Option<Vec2>>, bool, PhysicsWorld)>(rest) else {
            return false;
        };
        if !self.bodies.iter().all(|body| world.bodies.contains(body.handle)) {
            return false;
        }
        for (body, facing) in self.bodies.iter_mut().zip(facings) {
            body.driven = body.driven.map(|(gait, _)| gait).zip(facing);
        }
        (self.world, self.is_new) = (world, is_new);
        true
    }

    /// Takes over the pipeline of an arena that is done with.
    pub fn take_scratch(&mut self, spent: Self) {
        self.world.physics_pipeline = spent.world.physics_pipeline;
    }

    /// Adds a thing if Rapier is what moves or stops it, and gives its index if it is a body.
    pub fn add(&mut self, thing: &Thing) -> Option<usize> {
        let (solid, pose) = (thing.solid(), Pose::from_parts(thing.position.into(), thing.quaternion()));
        // Without looking ahead, a body sinks in by up to a step's travel before a contact stops it.
        let body =
            RigidBodyBuilder::dynamic().linvel(thing.velocity.into()).ccd_enabled(true).soft_ccd_prediction(LOOK_AHEAD);
        let (body, collider, driven) = match thing.model {
            Model::Fixed => {
                self.world.colliders.insert(collider(thing.shape).position(pose));
                self.obstacles.push(solid);
                return None;
            }
            Model::Rigid(Material { density, friction, bounce, damping }) => (
                body.pose(pose).angvel(thing.angular_velocity.into()).linear_damping(damping).angular_damping(damping),
                collider(thing.shape).density(density).friction(friction).restitution(bounce),
                None,
            ),
            Model::Actor(gait) => {
                // Its gait sets its speed, so it slides without friction and does not roll.
                let ball = ColliderBuilder::ball(solid.inner_radius()).friction(0.0);
                let body = body.translation(thing.position.into()).lock_rotations().can_sleep(false);
                (body, ball.friction_combine_rule(CoefficientCombineRule::Min), Some((gait, thing.facing())))
            }
            _ => return None,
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
            let (body, solid) = (&self.world.bodies[self.bodies[other].handle], &self.bodies[other].solid);
            let is_near = body.translation().distance(position) < 2.0 * (solid.reach().element_sum() + ball.radius);
            let placed = || Solid {
                centre: body.translation().into(),
                axes: glam::Mat3A::from_quat(*body.rotation()),
                ..*solid
            };
            is_near && other != index && body.is_enabled() && has_footing(&ball, [&placed()])
        };
        let grounded = has_footing(&ball, &self.obstacles) || (0..self.bodies.len()).any(on_a_body);
        let Body { handle, driven: Some((gait, facing)), .. } = &mut self.bodies[index] else { return };
        let velocity = gait.drive(action, grounded, facing, ball.velocity, self.world.integration_parameters.dt);
        self.world.bodies[*handle].set_linvel(velocity.into(), true);
    }

    /// Takes a body out of the world, or puts it back as `thing` stands.
    pub fn place(&mut self, index: usize, thing: Option<&Thing>) {
        let Body { handle, driven, .. } = &mut self.bodies[index];
        let body = &mut self.world.bodies[*handle];
        body.set_enabled(thing.is_some());
        let Some(thing) = thing else { return };
        body.set_translation(thing.position.into(), true);
        body.set_linvel(thing.velocity.into(), true);
        body.set_angvel(Vec3::ZERO, true);
        match driven {
            Some((_, facing)) => *facing = thing.facing(),
            None => body.set_rotation(thing.quaternion(), true),
        }
    }

    /// One step. False if a body went non-finite.
    #[must_use]
    pub fn step(&mut self) -> bool {
        if std::mem::take(&mut self.is_new) && self.bodies.len() < MANY_BODIES {
            self.world.broad_phase = BroadPhaseBvh::with_optimization_strategy(BvhOptimizationStrategy::None);
        }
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
