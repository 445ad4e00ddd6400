//! Rigid bodies in Rapier. The real world and the physics tier both use this, so that a plan works as it was imagined.

use crate::ball::{Ball, has_footing};
use crate::gait::{Action, Driver, Gait, level_facing};
use crate::material::Material;
use crate::solid::Solid;
use glam::{Mat3A, Quat, Vec2, Vec3};
use mindseye_types::{Shape, heading_of};
use rapier3d::prelude::{
    BroadPhaseBvh, BvhOptimizationStrategy, CoefficientCombineRule, ColliderBuilder, PhysicsPipeline, PhysicsWorld,
    Pose, RigidBodyBuilder, RigidBodyHandle, SharedShape,
};

/// The furthest, in metres, that Rapier looks along a body's velocity for contacts.
const LOOK_AHEAD: f32 = 2.0;
/// With fewer bodies than this, keeping the broad phase's tree in shape costs more than it saves.
const MANY_BODIES: usize = 16;

/// Where a body is, and how it moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    /// Its centre.
    pub position: Vec3,
    /// At unit length.
    pub rotation: Quat,
    /// Metres per second.
    pub velocity: Vec3,
    /// Radians per second.
    pub angular_velocity: Vec3,
}

/// What moves a thing in an [`Arena`].
#[derive(Clone, Copy, Debug)]
pub enum Dynamics {
    /// Nothing: it is an obstacle.
    Fixed,
    /// It falls, tumbles and is pushed.
    Rigid(Material),
    /// [`Action`]s do. It collides as the largest ball that fits in its shape.
    Driven(Gait),
}

/// A thing to add to an [`Arena`].
#[derive(Clone, Copy, Debug)]
pub struct BodySpec {
    /// One that has a [`Solid`].
    pub shape: Shape,
    /// What moves it.
    pub dynamics: Dynamics,
    /// How it starts.
    pub motion: Motion,
}

#[derive(Clone, Copy)]
struct Body {
    handle: RigidBodyHandle,
    /// As it stood when it was added.
    solid: Solid,
    driver: Option<Driver>,
}

/// Fixed things, and the rigid and driven bodies that move among them.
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
        let world = PhysicsWorld {
            gravity: self.world.gravity,
            integration_parameters: self.world.integration_parameters,
            islands: self.world.islands.clone(),
            broad_phase: self.world.broad_phase.clone(),
            narrow_phase: self.world.narrow_phase.clone(),
            bodies: self.world.bodies.clone(),
            colliders: self.world.colliders.clone(),
            impulse_joints: self.world.impulse_joints.clone(),
            multibody_joints: self.world.multibody_joints.clone(),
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

    /// The whole state of the solver, tagged with Rapier's version. Checkpoints hold these bytes, so their layout is fixed.
    pub fn save(&self) -> Vec<u8> {
        let facings: Vec<Option<Vec2>> = self.bodies.iter().map(|body| Some(body.driver?.facing)).collect();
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
            body.driver = body.driver.zip(facing).map(|(driver, facing)| Driver { facing, ..driver });
        }
        self.world = world;
        self.is_new = is_new;
        true
    }

    /// Takes over the pipeline of an arena that is done with.
    pub fn take_scratch(&mut self, spent: Self) {
        self.world.physics_pipeline = spent.world.physics_pipeline;
    }

    /// Adds a thing, and gives its index among the bodies unless it is fixed.
    pub fn add(&mut self, spec: &BodySpec) -> Option<usize> {
        let Motion { position, rotation, velocity, angular_velocity } = spec.motion;
        let solid = Solid::new(spec.shape, position, rotation).expect("shapes are checked first");
        let pose = Pose::from_parts(position, rotation);
        // Without looking ahead, a body sinks in by up to a step's travel before a contact stops it.
        let body = RigidBodyBuilder::dynamic().linvel(velocity).ccd_enabled(true).soft_ccd_prediction(LOOK_AHEAD);
        match spec.dynamics {
            Dynamics::Fixed => {
                self.world.colliders.insert(collider(spec.shape).position(pose));
                self.obstacles.push(solid);
                return None;
            }
            Dynamics::Rigid(Material { density, friction, bounce, damping }) => {
                let body = body.pose(pose).angvel(angular_velocity).linear_damping(damping).angular_damping(damping);
                let collider = collider(spec.shape).density(density).friction(friction).restitution(bounce);
                let (handle, _) = self.world.insert(body, collider);
                self.bodies.push(Body { handle, solid, driver: None });
            }
            Dynamics::Driven(gait) => {
                // Its gait sets its speed, so it slides without friction and does not roll.
                let body = body.translation(position).lock_rotations().can_sleep(false);
                let ball = ColliderBuilder::ball(solid.inner_radius());
                let collider = ball.friction(0.0).friction_combine_rule(CoefficientCombineRule::Min);
                let (handle, _) = self.world.insert(body, collider);
                self.bodies.push(Body { handle, solid, driver: Some(Driver { gait, facing: level_facing(rotation) }) });
            }
        }
        Some(self.bodies.len() - 1)
    }

    /// The fixed things.
    pub fn obstacles(&self) -> &[Solid] {
        &self.obstacles
    }

    /// Applies an action to a driven body for the next step.
    pub fn drive(&mut self, index: usize, action: Action) {
        let Body { handle, solid, .. } = self.bodies[index];
        let body = &self.world.bodies[handle];
        let ball =
            Ball { position: body.translation().into(), velocity: body.linvel().into(), radius: solid.inner_radius() };
        let mut others = (0..self.bodies.len()).filter(|other| *other != index);
        let grounded = has_footing(&ball, &self.obstacles) || others.any(|other| self.carries(other, &ball));
        let Some(driver) = &mut self.bodies[index].driver else { return };
        let velocity = driver.drive(action, grounded, ball.velocity, self.world.integration_parameters.dt);
        self.world.bodies[handle].set_linvel(velocity.into(), true);
    }

    /// Whether a ball stands on a body.
    fn carries(&self, index: usize, ball: &Ball) -> bool {
        let Body { handle, solid, .. } = &self.bodies[index];
        let body = &self.world.bodies[*handle];
        let distance = body.translation().distance(ball.position.into());
        let is_near = distance < 2.0 * (solid.reach().element_sum() + ball.radius);
        if !is_near || !body.is_enabled() {
            return false;
        }
        let placed = Solid { centre: body.translation().into(), axes: Mat3A::from_quat(*body.rotation()), ..*solid };
        has_footing(ball, [&placed])
    }

    /// Takes a body out of the world, or puts it back with this motion, less its spin.
    pub fn place(&mut self, index: usize, motion: Option<Motion>) {
        let Body { handle, driver, .. } = &mut self.bodies[index];
        let body = &mut self.world.bodies[*handle];
        body.set_enabled(motion.is_some());
        let Some(motion) = motion else { return };
        body.set_translation(motion.position, true);
        body.set_linvel(motion.velocity, true);
        body.set_angvel(Vec3::ZERO, true);
        match driver {
            Some(driver) => driver.facing = level_facing(motion.rotation),
            None => body.set_rotation(motion.rotation, true),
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

    /// One step, with some further fixed things that are there for this step alone.
    #[must_use]
    pub fn step_among(&mut self, passing: &[BodySpec]) -> bool {
        let add = |spec: &BodySpec| {
            let pose = Pose::from_parts(spec.motion.position, spec.motion.rotation);
            self.world.colliders.insert(collider(spec.shape).position(pose))
        };
        let handles: Vec<_> = passing.iter().map(add).collect();
        let is_finite = self.step();
        for handle in handles {
            self.world.remove_collider(handle);
        }
        is_finite
    }

    /// How a body stands.
    pub fn motion(&self, index: usize) -> Motion {
        let body = &self.world.bodies[self.bodies[index].handle];
        let rotation = match self.bodies[index].driver {
            Some(Driver { facing, .. }) => Quat::from_rotation_y(heading_of(Vec3::new(facing.x, 0.0, facing.y))),
            None => *body.rotation(),
        };
        Motion { position: body.translation(), rotation, velocity: body.linvel(), angular_velocity: body.angvel() }
    }
}

fn collider(shape: Shape) -> ColliderBuilder {
    match shape {
        Shape::Box { half_extents: [x, y, z] } => ColliderBuilder::cuboid(x, y, z),
        Shape::Sphere { radius } => ColliderBuilder::ball(radius),
        Shape::Capsule { radius, half_height } => ColliderBuilder::capsule_y(half_height, radius),
        Shape::Cylinder { radius, half_height } => ColliderBuilder::cylinder(half_height, radius),
        Shape::Plane => ColliderBuilder::new(SharedShape::halfspace(Vec3::Y)),
        other => unreachable!("{other:?} has no solid, and is refused before"),
    }
}
