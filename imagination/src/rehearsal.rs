//! One imagined world, a step at a time: ORPHEUS's figure 2.

use crate::cast::Cast;
use crate::groups::Groups;
use crate::image::MentalImage;
use crate::models::{Model, Surroundings};
use crate::start::Start;
use crate::tracks::Tracks;
use glam::{Quat, Vec3, Vec3A};
use mindseye_motion::{Action, Arena, Ball, BodySpec, Dynamics, MAX_SPEED, Motion, Part};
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
    /// Radians per second.
    pub angular_velocity: [f32; 3],
}

impl State {
    pub(crate) fn new(cast: &Cast, index: usize, motion: Motion) -> Self {
        Self {
            id: cast.image.things[index].id,
            groups: cast.labels[index],
            position: motion.position.into(),
            rotation: motion.rotation.into(),
            velocity: motion.velocity.into(),
            angular_velocity: motion.angular_velocity.into(),
        }
    }
}

/// A mental image in motion, as the physics tier plays it. Models and goals of your own read the world through it.
///
/// A clone is a fork: given the same actions it goes on bit for bit as the original does, even from within a collision.
#[derive(Clone)]
pub struct Rehearsal {
    pub(crate) cast: Arc<Cast>,
    pub(crate) arena: Arena,
    /// These two are by thing.
    pub(crate) balls: Vec<Ball>,
    pub(crate) rotations: Vec<Quat>,
    /// The movers after the next step.
    proposals: Vec<Ball>,
    /// Steps that have been taken already, for all rehearsals from its start.
    tracks: Option<Arc<Tracks>>,
    steps: u32,
    is_sound: bool,
}

impl Rehearsal {
    /// Starts from an image.
    pub fn new(image: MentalImage, step_seconds: f32) -> Result<Self, Invalid> {
        image.validate().map_err(|error| error.within("image"))?;
        check::between("step_seconds", step_seconds, 1e-5, 1.0)?;
        Ok(Self::of(Cast::new(image, step_seconds)))
    }

    pub(crate) fn of(cast: Cast) -> Self {
        let start = Start::of_image(&cast.into(), 0);
        Self::start(&start, |index| start.motion(index).velocity, None, Arena::default())
    }

    /// `arena` lends its scratch memory. Rapier gets only what may push or be pushed: a body costs microseconds a step.
    pub(crate) fn start(
        start: &Start,
        velocity: impl Fn(usize) -> Vec3,
        tracks: Option<&Arc<Tracks>>,
        mut arena: Arena,
    ) -> Self {
        let cast = start.cast.clone();
        arena.reset(start.scenery(), cast.image.gravity, cast.step_seconds);
        for &index in &cast.bodies {
            let thing = &cast.image.things[index];
            let dynamics = if let Model::Rigid(material) = thing.model {
                Dynamics::Rigid(material)
            } else {
                Dynamics::Driven(cast.gait)
            };
            let motion = Motion { velocity: velocity(index), ..start.motion(index) };
            arena.add(&BodySpec { shape: thing.shape, dynamics, motion });
        }
        let mut balls = start.balls();
        for &index in cast.bodies.iter().chain(&cast.movers) {
            balls[index].velocity = velocity(index).into();
        }
        let mut world = Self {
            cast,
            arena,
            balls,
            rotations: start.rotations(),
            proposals: Vec::new(),
            tracks: tracks.cloned(),
            steps: 0,
            is_sound: true,
        };
        world.follow_bodies();
        world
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

    pub(crate) fn motion(&self, index: usize) -> Motion {
        if let Some(Part::Body(body)) = self.cast.parts[index] {
            return self.arena.motion(body);
        }
        Motion {
            position: self.balls[index].position.into(),
            rotation: self.rotations[index],
            velocity: self.balls[index].velocity.into(),
            angular_velocity: self.cast.image.things[index].angular_velocity.into(),
        }
    }

    fn state(&self, index: usize) -> State {
        State::new(&self.cast, index, self.motion(index))
    }

    pub(crate) fn surroundings(&self) -> Surroundings<'_> {
        Surroundings { cast: &self.cast, scenery: self.arena.scenery() }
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
        self.arena.scenery().is_clear(from.into(), to.into(), [None; 2])
    }

    /// The world as it now stands, to start further playouts from.
    pub fn image(&self) -> MentalImage {
        let mut image = self.cast.image.clone();
        for (index, thing) in image.things.iter_mut().enumerate() {
            thing.set_motion(self.motion(index));
        }
        image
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
        for (index, ball) in self.cast.movers.iter().zip(&proposals) {
            self.balls[*index] = *ball;
        }
        self.proposals = proposals;
    }

    /// False if a body went non-finite.
    fn advance_bodies(&mut self, action: Action) -> bool {
        let actors_body = self.cast.bodies.partition_point(|index| *index < self.cast.actor);
        self.arena.drive(actors_body, action);
        let is_finite = self.arena.step();
        self.follow_bodies();
        is_finite
    }

    fn follow_bodies(&mut self) {
        for (body, index) in self.cast.bodies.iter().enumerate() {
            let motion = self.arena.motion(body);
            self.balls[*index].position = motion.position.into();
            self.balls[*index].velocity = motion.velocity.into();
            self.rotations[*index] = motion.rotation;
        }
    }

    /// A mover after the next step.
    fn propose(&self, index: usize) -> Ball {
        let ball = self.balls[index];
        if let Some(tracks) = &self.tracks
            && let Some([position, velocity]) =
                self.cast.track(index).and_then(|track| tracks.at(self.steps + 1, track))
        {
            return Ball { position: position.into(), velocity: velocity.into(), ..ball };
        }
        let velocity = match &self.cast.image.things[index].model {
            Model::Custom(custom) => {
                let acceleration = Vec3A::from(custom.0.acceleration(&self.state(index), self));
                (ball.velocity + acceleration * self.cast.step_seconds).clamp_length_max(MAX_SPEED)
            }
            _ => self.surroundings().next_velocity(&self.balls, index),
        };
        self.surroundings().carry(index, ball, velocity)
    }
}
