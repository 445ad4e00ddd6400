//! One imagined world, a step at a time: ORPHEUS's figure 2.

use crate::groups::Groups;
use crate::image::{MentalImage, Thing};
use crate::models::Model;
use glam::{Quat, Vec3A};
use mindseye_motion::{Action, Arena, Ball, MAX_SPEED, steer_boid};
use mindseye_types::{Invalid, check};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// How a thing stands in a [`Rehearsal`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct State {
    /// Its id in the image.
    pub id: u32,
    /// Its labels.
    pub groups: Groups,
    /// Its centre.
    pub position: [f32; 3],
    /// How it is turned. Only the actor and rigid things turn.
    pub rotation: [f32; 4],
    /// Metres per second.
    pub velocity: [f32; 3],
}

/// What never changes in a rehearsal. Things are named by their index in the image.
struct Cast {
    image: Arc<MentalImage>,
    step_seconds: f32,
    labels: Vec<Groups>,
    actor: usize,
    /// Those that Rapier moves, in the order of the arena's bodies.
    bodies: Vec<usize>,
    /// Those that a model moves.
    movers: Vec<usize>,
    /// The boids among the movers.
    boids: Vec<usize>,
    /// All that some mover heeds.
    heeded: Vec<usize>,
}

impl Cast {
    fn new(image: &Arc<MentalImage>, step_seconds: f32) -> Self {
        let things = &image.things;
        let mut bodies = Vec::new();
        let mut movers = Vec::new();
        for (index, thing) in things.iter().enumerate() {
            match thing.model {
                Model::Fixed => {}
                Model::Rigid(_) | Model::Actor(_) => bodies.push(index),
                _ => movers.push(index),
            }
        }
        let labels: Vec<Groups> = things.iter().map(Thing::labels).collect();
        let heeds = movers.iter().fold(Groups::NONE, |all, index| all | things[*index].heeds);
        let boids = movers.iter().copied().filter(|index| matches!(things[*index].model, Model::Boid(_))).collect();
        let heeded = (0..things.len()).filter(|index| labels[*index].any_of(heeds)).collect();
        let (actor, _) = image.actor();
        Self { image: image.clone(), step_seconds, labels, actor, bodies, movers, boids, heeded }
    }
}

/// A mental image in motion, as the physics tier plays it. Models and goals of your own read the world through it.
///
/// A clone is a fork: given the same actions it goes on bit for bit as the original does, even from within a collision.
#[derive(Clone)]
pub struct Rehearsal {
    cast: Arc<Cast>,
    arena: Arena,
    pub(crate) balls: Vec<Ball>,
    rotations: Vec<Quat>,
    /// The movers' next velocities.
    proposals: Vec<Vec3A>,
    steps: u32,
    is_sound: bool,
}

impl Rehearsal {
    /// Starts from an image.
    pub fn new(image: MentalImage, step_seconds: f32) -> Result<Self, Invalid> {
        image.validate().map_err(|error| error.within("image"))?;
        check::between("step_seconds", step_seconds, 1e-5, 1.0)?;
        let image = Arc::new(image);
        Ok(Self::start(&image, |index| image.things[index].velocity, step_seconds, Arena::default()))
    }

    /// `arena` lends its scratch memory. Rapier gets only what may push or be pushed: a body costs microseconds a step.
    pub(crate) fn start(
        image: &Arc<MentalImage>,
        velocity: impl Fn(usize) -> [f32; 3],
        step_seconds: f32,
        mut arena: Arena,
    ) -> Self {
        arena.reset(image.gravity, step_seconds);
        let mut balls = Vec::with_capacity(image.things.len());
        for (index, thing) in image.things.iter().enumerate() {
            let thing = thing.clone().moving(if thing.model == Model::Fixed { [0.0; 3] } else { velocity(index) });
            if let Some(spec) = thing.body_spec() {
                arena.add(&spec);
            }
            balls.push(thing.ball());
        }
        Self {
            cast: Cast::new(image, step_seconds).into(),
            arena,
            balls,
            rotations: image.things.iter().map(Thing::quaternion).collect(),
            proposals: Vec::new(),
            steps: 0,
            is_sound: true,
        }
    }

    /// A clone that takes over the scratch memory of an arena that is done with.
    pub(crate) fn fork_into(&self, spent: Arena) -> Self {
        let mut fork = self.clone();
        fork.arena.take_scratch(spent);
        fork
    }

    pub(crate) fn into_arena(self) -> Arena {
        self.arena
    }

    /// The simulated time so far.
    pub fn seconds(&self) -> f32 {
        self.steps as f32 * self.cast.step_seconds
    }

    fn state(&self, index: usize) -> State {
        State {
            id: self.cast.image.things[index].id,
            groups: self.cast.labels[index],
            position: self.balls[index].position.into(),
            rotation: self.rotations[index].into(),
            velocity: self.balls[index].velocity.into(),
        }
    }

    /// The actor.
    pub fn actor(&self) -> State {
        self.state(self.cast.actor)
    }

    /// All things, in the image's order.
    pub fn things(&self) -> impl ExactSizeIterator<Item = State> {
        (0..self.balls.len()).map(|index| self.state(index))
    }

    /// The thing that has this id.
    pub fn thing(&self, id: u32) -> Option<State> {
        self.cast.image.things.iter().position(|thing| thing.id == id).map(|index| self.state(index))
    }

    /// Whether no fixed thing stands between two points.
    pub fn is_clear(&self, from: [f32; 3], to: [f32; 3]) -> bool {
        !self.arena.obstacles().iter().any(|solid| solid.hides(from.into(), to.into()))
    }

    /// The world as it now stands, to start further playouts from.
    pub fn image(&self) -> MentalImage {
        let mut image = MentalImage::clone(&self.cast.image);
        for (thing, state) in image.things.iter_mut().zip(self.things()) {
            thing.position = state.position;
            thing.rotation = state.rotation;
            thing.velocity = state.velocity;
        }
        for (body, index) in self.cast.bodies.iter().enumerate() {
            image.things[*index].angular_velocity = self.arena.motion(body).angular_velocity.into();
        }
        image
    }

    pub(crate) fn members(&self, groups: Groups) -> impl Iterator<Item = usize> {
        (0..self.balls.len()).filter(move |index| self.cast.labels[*index].any_of(groups))
    }

    /// Radians between a thing's local Y and upright.
    pub(crate) fn tilt(&self, index: usize) -> f32 {
        (self.rotations[index] * Vec3A::Y).y.clamp(-1.0, 1.0).acos()
    }

    /// One step, in which the actor does `action`. Gives false, and stands still from then on, once a position has left
    /// ±10⁹ or gone non-finite, or a model has panicked.
    pub fn step(&mut self, action: Action) -> bool {
        self.is_sound = self.is_sound && catch_unwind(AssertUnwindSafe(|| self.advance(action))).unwrap_or(false);
        self.is_sound
    }

    /// Steps through a sequence whose actions last `steps` each. False as for [`step`](Self::step).
    pub fn act(&mut self, actions: &[Action], steps: u32) -> bool {
        actions.iter().all(|action| (0..steps).all(|_| self.step(*action)))
    }

    fn advance(&mut self, action: Action) -> bool {
        self.advance_movers();
        let is_finite = self.advance_bodies(action);
        self.steps = self.steps.saturating_add(1);
        is_finite && self.balls.iter().all(|ball| ball.position.abs().cmple(Vec3A::splat(check::LARGEST)).all())
    }

    /// Every model reads the same image, and their changes add up to the next one.
    fn advance_movers(&mut self) {
        let mut proposals = std::mem::take(&mut self.proposals);
        proposals.clear();
        proposals.extend(self.cast.movers.iter().map(|index| self.propose(*index)));
        let seconds = self.cast.step_seconds;
        for (index, velocity) in self.cast.movers.iter().zip(&proposals) {
            let ball = &mut self.balls[*index];
            ball.velocity = *velocity;
            match self.cast.image.things[*index].model {
                Model::Drift | Model::Learned(_) => ball.position += ball.velocity * seconds,
                _ => ball.travel(self.arena.obstacles(), seconds),
            }
        }
        self.proposals = proposals;
    }

    /// False if a body went non-finite.
    fn advance_bodies(&mut self, action: Action) -> bool {
        let actors_body = self.cast.bodies.partition_point(|index| *index < self.cast.actor);
        self.arena.drive(actors_body, action);
        let is_finite = self.arena.step();
        for (body, index) in self.cast.bodies.iter().enumerate() {
            let motion = self.arena.motion(body);
            self.balls[*index].position = motion.position.into();
            self.balls[*index].velocity = motion.velocity.into();
            self.rotations[*index] = motion.rotation;
        }
        is_finite
    }

    /// A mover's next velocity.
    fn propose(&self, index: usize) -> Vec3A {
        let ball = &self.balls[index];
        let seconds = self.cast.step_seconds;
        match &self.cast.image.things[index].model {
            Model::Boid(flocking) => {
                let others = self.cast.boids.iter().filter(|other| **other != index).map(|other| &self.balls[*other]);
                steer_boid(flocking, ball, others, self.spot(index, flocking.view_distance), seconds)
            }
            Model::Pursuit(pursuit) => pursuit.steer(ball, self.spot(index, pursuit.view_distance), seconds),
            Model::Learned(learned) => learned.steer(ball, seconds),
            Model::Custom(custom) => {
                let acceleration = Vec3A::from(custom.0.acceleration(&self.state(index), self));
                (ball.velocity + acceleration * seconds).clamp_length_max(MAX_SPEED)
            }
            _ => ball.velocity,
        }
    }

    /// The nearest thing that a mover heeds and sees.
    fn spot(&self, index: usize, view_distance: f32) -> Option<Vec3A> {
        let here = self.balls[index].position;
        let heeds = self.cast.image.things[index].heeds;
        let mut nearest = None;
        let mut min_squared = view_distance * view_distance;
        for &other in &self.cast.heeded {
            if other == index || !self.cast.labels[other].any_of(heeds) {
                continue;
            }
            let there = self.balls[other].position;
            let squared = here.distance_squared(there);
            if squared < min_squared && self.is_clear(here.into(), there.into()) {
                nearest = Some(there);
                min_squared = squared;
            }
        }
        nearest
    }
}
