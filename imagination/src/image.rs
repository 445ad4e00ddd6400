//! The state of an imagined world at one moment.

use crate::models::{Ball, FASTEST};
use crate::{Flocking, Gait};
use glam::{Quat, Vec2, Vec3A, Vec3Swizzles};
use mindseye_types::{Invalid, NO_ROTATION, Shape, Solid, check};
use serde::{Deserialize, Serialize};

/// What moves a thing in a playout.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Model {
    /// Nothing: it is an obstacle to movement and to the boids' sight.
    Fixed,
    /// It keeps its velocity, and touches nothing.
    Drift,
    /// It flocks with the other boids, and flees from the actor.
    Boid(Flocking),
    /// It is the one who imagines: a ball under gravity, driven by the action sequence. An image has exactly one.
    Actor(Gait),
    /// It falls, tumbles and is pushed. Only the physics tier can play it out.
    Rigid,
}

/// An entity of a mental image.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Thing {
    /// What an outcome calls it.
    pub id: u32,
    /// Any primitive but an ellipsoid. Boids and the actor move as the largest ball that fits in it.
    pub shape: Shape,
    /// What moves it.
    pub model: Model,
    /// Its centre.
    pub position: [f32; 3],
    /// How it is turned. The actor faces along its local −Z.
    pub rotation: [f32; 4],
    /// Metres per second.
    pub velocity: [f32; 3],
    /// Radians per second; only a rigid thing has any use for it.
    pub angular_velocity: [f32; 3],
    /// Whether reaching it meets the goal.
    pub sought: bool,
}

impl Thing {
    /// A thing at rest at the origin.
    pub fn new(id: u32, shape: Shape, model: Model) -> Self {
        let zero = [0.0; 3];
        Self {
            id,
            shape,
            model,
            position: zero,
            rotation: NO_ROTATION,
            velocity: zero,
            angular_velocity: zero,
            sought: false,
        }
    }

    /// Sets the position.
    #[must_use]
    pub fn at(self, position: [f32; 3]) -> Self {
        Self { position, ..self }
    }

    /// Sets the rotation.
    #[must_use]
    pub fn turned(self, rotation: [f32; 4]) -> Self {
        Self { rotation, ..self }
    }

    /// Sets the velocity.
    #[must_use]
    pub fn moving(self, velocity: [f32; 3]) -> Self {
        Self { velocity, ..self }
    }

    /// Makes it one of the things to reach.
    #[must_use]
    pub fn sought(self) -> Self {
        Self { sought: true, ..self }
    }

    pub(crate) fn quaternion(&self) -> Quat {
        Quat::from_array(self.rotation).normalize()
    }

    pub(crate) fn solid(&self) -> Solid {
        Solid::new(self.shape, self.position.into(), self.quaternion()).expect("shapes are checked first")
    }

    pub(crate) fn ball(&self) -> Ball {
        Ball { position: self.position.into(), velocity: self.velocity.into(), radius: self.solid().inner_radius() }
    }

    /// The X and Z of the level direction that it faces.
    pub(crate) fn facing(&self) -> Vec2 {
        (self.quaternion() * Vec3A::NEG_Z).xz().normalize_or(Vec2::NEG_Y)
    }

    fn validate(&self) -> Result<(), Invalid> {
        self.shape.validate()?;
        let has_solid = Solid::new(self.shape, Default::default(), Quat::IDENTITY).is_some();
        check::that(has_solid, "shape", "must be a box, sphere, capsule, cylinder or plane")?;
        check::that(
            self.shape != Shape::Plane || self.model == Model::Fixed,
            "shape",
            "is a plane, which cannot move",
        )?;
        check::finite("position", &self.position)?;
        check::rotation("rotation", self.rotation)?;
        check_velocity("velocity", self.velocity)?;
        check::finite("angular_velocity", &self.angular_velocity)?;
        match self.model {
            Model::Boid(flocking) => flocking.validate(),
            Model::Actor(gait) => gait.validate().and(check::that(!self.sought, "sought", "cannot be the actor")),
            _ => Ok(()),
        }
    }
}

pub(crate) fn check_velocity(field: &str, velocity: [f32; 3]) -> Result<(), Invalid> {
    let speed = Vec3A::from(velocity).length();
    check::that(speed <= FASTEST * 1.01, field, format_args!("must be at most {FASTEST} m/s, but is {velocity:?}"))
}

/// A list of things with their properties and models (ORPHEUS, figure 2).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MentalImage {
    /// Everything that is imagined.
    pub things: Vec<Thing>,
    /// The downward acceleration of the actor and of rigid things.
    pub gravity: f32,
}

impl MentalImage {
    /// The most things in an image.
    pub const MOST_THINGS: usize = 4096;

    /// An image under the Earth's gravity.
    pub fn new(things: Vec<Thing>) -> Self {
        Self { things, gravity: 9.81 }
    }

    /// The index of the actor, and its gait.
    pub(crate) fn actor(&self) -> (usize, Gait) {
        self.actors().next().expect("images are checked first")
    }

    fn actors(&self) -> impl Iterator<Item = (usize, Gait)> {
        self.things.iter().enumerate().filter_map(|(index, thing)| match thing.model {
            Model::Actor(gait) => Some((index, gait)),
            _ => None,
        })
    }

    pub(crate) fn obstacles(&self) -> Vec<Solid> {
        self.things.iter().filter(|thing| thing.model == Model::Fixed).map(Thing::solid).collect()
    }

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        check::between("things", self.things.len(), 1, Self::MOST_THINGS)?;
        check::between("gravity", self.gravity, 0.0, 1000.0)?;
        for (index, thing) in self.things.iter().enumerate() {
            thing.validate().map_err(|error| error.within(format_args!("things[{index}]")))?;
        }
        let actors = self.actors().count();
        check::that(actors == 1, "things", format_args!("must have exactly one actor, but has {actors}"))
    }
}
