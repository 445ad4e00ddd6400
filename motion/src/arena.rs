//! Rigid bodies in Rapier. The real world and the physics tier both use this, so that a plan works as it was imagined.

use crate::action::{Action, nearest_action};
use crate::ball::MAX_SPEED;
use crate::colliders;
use crate::gait::{Driver, Gait, Limits, level_facing, upright};
use crate::material::Material;
use crate::scenery::{Fixture, Scenery};
use crate::seams::Seams;
use crate::solid::{Contact, Solid};
use glam::{Mat3A, Quat, Vec2, Vec3};
use mindseye_shaders::sketch::FOOTING_RISE;
use mindseye_types::Shape;
use rapier3d::parry::partitioning::TraversalAction;
use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude::{
    ActiveHooks, Ball, BroadPhaseBvh, BvhOptimizationStrategy, ColliderHandle, PhysicsPipeline, PhysicsWorld, Pose,
    QueryFilter, RigidBodyBuilder, RigidBodyHandle,
};
use smallvec::SmallVec;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// The furthest, in metres, that Rapier looks along a body's velocity for contacts.
const LOOK_AHEAD: f32 = 2.0;
/// With fewer bodies than this, keeping the broad phase's tree in shape costs more than it saves.
const MANY_BODIES: usize = 16;
/// A body in free flight ends its step at least this many metres from everything, which is more than Rapier's own margin.
const CLEARANCE: f32 = 0.03;
/// It may start this deep in the floor, as one does that has stood there.
const RESTING_DEPTH: f32 = 0.005;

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

/// What moves a body in an [`Arena`].
#[derive(Clone, Copy, Debug)]
pub enum Dynamics {
    /// It falls, tumbles and is pushed.
    Rigid(Material),
    /// [`Action`]s do. It stays upright.
    Driven(Gait),
}

/// A body to add to an [`Arena`].
#[derive(Clone, Copy, Debug)]
pub struct BodySpec {
    /// One that has a [`Solid`].
    pub shape: Shape,
    /// What moves it.
    pub dynamics: Dynamics,
    /// How it starts.
    pub motion: Motion,
}

/// Something in an [`Arena`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// By its number in the scenery.
    Fixture(usize),
    /// By the order in which bodies were added.
    Body(usize),
}

#[derive(Clone, Copy)]
struct Body {
    handle: RigidBodyHandle,
    collider: ColliderHandle,
    /// As it stood when it was added.
    solid: Solid,
    driver: Option<Driver>,
    /// See [`Arena::driven_speed`].
    driven_speed: f32,
}

/// What never changes in an arena, and is shared by its clones.
#[derive(Default)]
struct Stage {
    scenery: Arc<Scenery>,
    seams: Seams,
    /// By fixture.
    colliders: Vec<ColliderHandle>,
}

/// Fixed things, and the rigid and driven bodies that move among them.
#[derive(Default)]
pub struct Arena {
    world: PhysicsWorld,
    stage: Arc<Stage>,
    bodies: Vec<Body>,
    /// Whether it has taken no step since it was reset.
    is_new: bool,
    /// Whether Rapier had no part in the last step, so that its contacts are stale.
    has_flown: bool,
}

/// Whether a walk through the broad phase ends within so many nodes. A loop in it would overflow Rapier's stack, which,
/// unlike a panic, cannot be caught.
fn has_a_tree(world: &PhysicsWorld, max_nodes: usize) -> bool {
    let walk = || {
        let mut nodes = 0;
        world.query_pipeline().bvh.traverse(|_| {
            nodes += 1;
            if nodes > max_nodes { TraversalAction::EarlyExit } else { TraversalAction::Continue }
        });
        nodes <= max_nodes
    };
    catch_unwind(AssertUnwindSafe(walk)).unwrap_or(false)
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
        Self { world, stage: self.stage.clone(), bodies: self.bodies.clone(), ..*self }
    }
}

impl Arena {
    /// Leaves it with nothing but this scenery. The pipeline stays, since it holds only scratch memory.
    pub fn reset(&mut self, scenery: &Arc<Scenery>, gravity: f32, step_seconds: f32) {
        let physics_pipeline = std::mem::replace(&mut self.world.physics_pipeline, PhysicsPipeline::new());
        self.world = PhysicsWorld { physics_pipeline, gravity: Vec3::NEG_Y * gravity, ..PhysicsWorld::default() };
        self.world.integration_parameters.dt = step_seconds;
        // Rapier's own sweep stops a flat bottom at the edge of every tile and triangle. `keep_out` takes its place.
        self.world.integration_parameters.max_ccd_substeps = 0;
        self.bodies.clear();
        self.is_new = true;
        self.has_flown = false;
        let seams = Seams::new(scenery);
        let insert = |(number, fixture)| {
            let hooks =
                if seams.has_neighbours(number) { ActiveHooks::MODIFY_SOLVER_CONTACTS } else { ActiveHooks::empty() };
            self.world.colliders.insert(colliders::fixed(fixture).active_hooks(hooks).user_data(number as u128))
        };
        let colliders = scenery.fixtures.iter().enumerate().map(insert).collect();
        self.stage = Arc::new(Stage { scenery: scenery.clone(), seams, colliders });
    }

    /// The whole state of the solver, tagged with Rapier's version. Checkpoints hold these bytes, so their layout is fixed.
    pub fn save(&self) -> Vec<u8> {
        let facings: Vec<Option<Vec2>> = self.bodies.iter().map(|body| Some(body.driver?.facing)).collect();
        postcard::to_stdvec(&(rapier3d::VERSION, facings, self.is_new, &self.world)).expect("the state is plain data")
    }

    /// Takes over what an arena with the same things saved. Gives false, and changes nothing, if another Rapier wrote it
    /// or it is plainly damaged.
    pub fn restore(&mut self, saved: &[u8]) -> bool {
        let Ok((rapier3d::VERSION, rest)) = postcard::take_from_bytes::<&str>(saved) else { return false };
        let Ok((facings, is_new, world)) = postcard::from_bytes::<(Vec<Option<Vec2>>, bool, PhysicsWorld)>(rest) else {
            return false;
        };
        if !self.bodies.iter().all(|body| world.bodies.contains(body.handle)) || !has_a_tree(&world, saved.len()) {
            return false;
        }
        for (body, facing) in self.bodies.iter_mut().zip(facings) {
            body.driver = body.driver.zip(facing).map(|(driver, facing)| Driver { facing, ..driver });
        }
        let fresh = std::mem::replace(&mut self.world, world);
        self.world.integration_parameters = fresh.integration_parameters;
        self.renew_colliders(&fresh);
        self.is_new = is_new;
        true
    }

    /// The first release saved driven bodies as balls, and other rules for friction and bounce.
    fn renew_colliders(&mut self, fresh: &PhysicsWorld) {
        for (handle, new) in fresh.colliders.iter() {
            let is_outdated = self.world.colliders.get(handle).is_some_and(|old| old.material() != new.material());
            if !is_outdated {
                continue;
            }
            let old = &mut self.world.colliders[handle];
            if old.shape().shape_type() != new.shape().shape_type() {
                old.set_shape(new.shared_shape().clone());
            }
            old.set_friction(new.friction());
            old.set_friction_combine_rule(new.friction_combine_rule());
            old.set_restitution_combine_rule(new.restitution_combine_rule());
            old.set_active_hooks(new.active_hooks());
            old.user_data = new.user_data;
        }
    }

    /// Takes over the pipeline of an arena that is done with.
    pub fn take_scratch(&mut self, spent: Self) {
        self.world.physics_pipeline = spent.world.physics_pipeline;
    }

    /// Adds a body after the others.
    pub fn add(&mut self, spec: &BodySpec) {
        let Motion { position, mut rotation, velocity, angular_velocity } = spec.motion;
        // Without looking ahead, a body sinks in by up to a step's travel before a contact stops it.
        let body = RigidBodyBuilder::dynamic().linvel(velocity).soft_ccd_prediction(LOOK_AHEAD);
        let (body, collider, driver) = match spec.dynamics {
            Dynamics::Rigid(material) => {
                let body = body.linear_damping(material.damping).angular_damping(material.damping);
                (body.angvel(angular_velocity), colliders::rigid(spec.shape, material), None)
            }
            Dynamics::Driven(gait) => {
                let limits = Limits::new(gait, -self.world.gravity.y, self.world.integration_parameters.dt);
                let facing = level_facing(rotation);
                // Only a box shows which way it faces.
                rotation = if matches!(spec.shape, Shape::Box { .. }) { upright(facing) } else { Quat::IDENTITY };
                let body = body.lock_rotations().can_sleep(false).gravity_scale(f32::from(!limits.floats));
                (body, colliders::driven(spec.shape), Some(Driver { limits, facing }))
            }
        };
        let (handle, collider) = self.world.insert(body.pose(Pose::from_parts(position, rotation)), collider);
        let solid = Solid::new(spec.shape, position, rotation).expect("shapes are checked first");
        self.bodies.push(Body { handle, collider, solid, driver, driven_speed: 0.0 });
    }

    /// The fixed things.
    pub fn scenery(&self) -> &Scenery {
        &self.stage.scenery
    }

    /// A body's shape where it now is.
    fn solid(&self, index: usize) -> Solid {
        let Body { handle, solid, .. } = &self.bodies[index];
        let body = &self.world.bodies[*handle];
        Solid { centre: body.translation().into(), axes: Mat3A::from_quat(*body.rotation()), ..*solid }
    }

    /// Applies an action to a driven body for the next step.
    pub fn drive(&mut self, index: usize, action: Action) {
        let Body { handle, driver: Some(mut driver), .. } = self.bodies[index] else { return };
        let solid = self.solid(index);
        let velocity = self.world.bodies[handle].linvel();
        let grounded = velocity.y < FOOTING_RISE && self.has_footing(index, &solid);
        let faced = driver.facing;
        let mut next = driver.drive(action, grounded, velocity.into());
        if !solid.round && driver.facing != faced && !self.turn_box(handle, &solid, upright(driver.facing)) {
            let [forward, _, up] = action.controls();
            driver.facing = faced;
            next = driver.drive(nearest_action([forward, 0.0, up]), grounded, velocity.into());
        }
        self.bodies[index].driver = Some(driver);
        self.bodies[index].driven_speed = next.with_y(0.0).length();
        self.world.bodies[handle].set_linvel(next.into(), true);
    }

    /// The level speed with which a body's last action had it start its step; 0 for a body that is not driven.
    pub fn driven_speed(&self, index: usize) -> f32 {
        self.bodies[index].driven_speed
    }

    /// Turns a driven box, and moves it off the wall that a corner would enter. False if there is no room for that.
    fn turn_box(&mut self, handle: RigidBodyHandle, solid: &Solid, rotation: Quat) -> bool {
        let turned = Solid { axes: Mat3A::from_quat(rotation), ..*solid };
        let Some(shift) = self.scenery().room_for(&turned) else { return false };
        self.world.bodies[handle].set_position(Pose::from_parts((solid.centre + shift).into(), rotation), true);
        true
    }

    /// Whether a body stands on the scenery or on another.
    fn has_footing(&self, index: usize, own: &Solid) -> bool {
        let carries = |other: usize| {
            let Body { handle, solid, .. } = &self.bodies[other];
            let body = &self.world.bodies[*handle];
            let is_near =
                own.centre.distance(body.translation().into()) < 2.0 * (solid.outer_radius() + own.outer_radius());
            is_near && body.is_enabled() && own.separation(&self.solid(other)).is_footing()
        };
        self.scenery().carries(own) || (0..self.bodies.len()).filter(|other| *other != index).any(carries)
    }

    /// Whether two things pushed on each other in the last step.
    pub fn have_collided(&self, one: Part, other: Part) -> bool {
        let [one, other] = [one, other].map(|part| match part {
            Part::Fixture(number) => self.stage.colliders[number],
            Part::Body(index) => self.bodies[index].collider,
        });
        !self.has_flown && self.world.contact_pair(one, other).is_some_and(|pair| pair.total_impulse_magnitude() > 0.0)
    }

    /// Takes a body out of the world, or puts it back with this motion, less its spin.
    pub fn place(&mut self, index: usize, motion: Option<Motion>) {
        let Body { handle, driver, solid, .. } = &mut self.bodies[index];
        let body = &mut self.world.bodies[*handle];
        body.set_enabled(motion.is_some());
        let Some(motion) = motion else { return };
        body.set_translation(motion.position, true);
        body.set_linvel(motion.velocity, true);
        body.set_angvel(Vec3::ZERO, true);
        match driver {
            Some(driver) => {
                driver.facing = level_facing(motion.rotation);
                body.set_rotation(if solid.round { Quat::IDENTITY } else { upright(driver.facing) }, true);
            }
            None => body.set_rotation(motion.rotation, true),
        }
    }

    /// One step. False if a body went non-finite.
    #[must_use]
    pub fn step(&mut self) -> bool {
        self.has_flown = self.fly();
        self.has_flown || self.solve()
    }

    /// Moves a lone driven body that will touch nothing, just as Rapier would but without its solver. False for any other.
    fn fly(&mut self) -> bool {
        let [Body { handle, driver: Some(_), .. }] = self.bodies[..] else { return false };
        let body = &self.world.bodies[handle];
        let substeps = self.world.integration_parameters.num_solver_iterations as f32;
        let seconds = self.world.integration_parameters.dt;
        let gain = self.world.gravity * body.gravity_scale() * seconds;
        let velocity = body.linvel() + gain;
        // Each substep first adds its share of the gain, and then moves.
        let way = (body.linvel() + gain * (substeps + 1.0) / (2.0 * substeps)) * seconds;
        let solid = self.solid(0);
        let stays_clear = |contact: Contact| {
            let end = contact.distance + contact.normal.dot(way.into());
            contact.distance > -RESTING_DEPTH && end > CLEARANCE + gain.length() * seconds
        };
        let is_free = body.is_enabled()
            && velocity.length() < MAX_SPEED
            && self.scenery().contacts(&solid, way.length() + CLEARANCE).all(stays_clear);
        if is_free {
            let body = &mut self.world.bodies[handle];
            body.set_translation(body.translation() + way, true);
            body.set_linvel(velocity, true);
        }
        is_free
    }

    fn solve(&mut self) -> bool {
        if std::mem::take(&mut self.is_new) && self.bodies.len() < MANY_BODIES {
            self.world.broad_phase = BroadPhaseBvh::with_optimization_strategy(BvhOptimizationStrategy::None);
        }
        let centres: SmallVec<[Vec3; MANY_BODIES]> =
            self.bodies.iter().map(|body| self.world.bodies[body.handle].translation()).collect();
        self.world.step_with_events(&self.stage.seams, &());
        for (index, centre) in centres.into_iter().enumerate() {
            self.keep_out(index, centre);
        }
        self.world.quarantine().is_empty()
    }

    /// Takes a body back that has sunk half way into a fixed thing. Rapier's look ahead misses one that is faster than it
    /// reaches, or that was hit within the step.
    fn keep_out(&mut self, index: usize, from: Vec3) {
        let Body { handle, solid, .. } = &self.bodies[index];
        let (direction, distance) = (self.world.bodies[*handle].translation() - from).normalize_and_length();
        // A core this small is clear of the floor that the body slides on, and so of its seams.
        let core = Ball::new(solid.inner_radius() / 2.0);
        let start = Pose::from_translation(from);
        let sweep = ShapeCastOptions::with_max_time_of_impact(distance);
        if distance > core.radius
            && let Some((_, hit)) = self.world.cast_shape(&start, direction, &core, sweep, QueryFilter::only_fixed())
            // One that starts inside must be let out.
            && hit.time_of_impact > 0.0
        {
            let free = (hit.time_of_impact - core.radius).max(0.0);
            self.world.bodies[*handle].set_translation(from + direction * free, true);
        }
    }

    /// One step, with some further fixed things that are there for this step alone.
    #[must_use]
    pub fn step_among(&mut self, passing: &[Fixture]) -> bool {
        if passing.is_empty() {
            return self.step();
        }
        let add = |fixture: &Fixture| self.world.colliders.insert(colliders::fixed(fixture));
        let handles: Vec<_> = passing.iter().map(add).collect();
        self.has_flown = false;
        let is_finite = self.solve();
        for handle in handles {
            self.world.remove_collider(handle);
        }
        is_finite
    }

    /// How a body stands.
    pub fn motion(&self, index: usize) -> Motion {
        let body = &self.world.bodies[self.bodies[index].handle];
        let rotation = match self.bodies[index].driver {
            Some(Driver { facing, .. }) => upright(facing),
            None => *body.rotation(),
        };
        Motion { position: body.translation(), rotation, velocity: body.linvel(), angular_velocity: body.angvel() }
    }
}
