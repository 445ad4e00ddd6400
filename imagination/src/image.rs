//! The state of an imagined world at one moment.

use crate::groups::Groups;
use crate::models::Model;
use glam::{Quat, Vec3, Vec3A};
use mindseye_motion::{Ball, Finish, Gait, MAX_SPEED, Motion, Solid, SolidMesh};
use mindseye_types::{Invalid, MeshId, MeshIndex, NO_ROTATION, Shape, check};

/// An entity of a mental image.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Thing {
    /// What an outcome calls it. No two things of an image have the same.
    pub id: u32,
    /// Any primitive but an ellipsoid. A boid or a pursuer slides along obstacles as the largest ball that fits in it.
    pub shape: Shape,
    /// What moves it.
    pub model: Model,
    /// Its centre.
    pub position: [f32; 3],
    /// How it is turned. The actor stands upright, and faces along its local −Z.
    pub rotation: [f32; 4],
    /// Metres per second.
    pub velocity: [f32; 3],
    /// Radians per second; only a rigid thing has any use for it.
    pub angular_velocity: [f32; 3],
    /// Its labels.
    pub groups: Groups,
    /// What it flees from as a boid, or chases in pursuit. By default that is the actor.
    pub heeds: Groups,
    /// The standard deviation of its position along X and along Z; 0 for a thing that is being perceived.
    pub uncertainty: f32,
    /// The same for its velocity. Only a search that [samples](crate::Tuning::samples) has any use for it.
    pub velocity_uncertainty: f32,
    /// A fixed thing's friction and bounce.
    pub finish: Finish,
    /// It takes the place of the shape.
    pub(crate) mesh: Option<SolidMesh>,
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
            groups: Groups::NONE,
            heeds: Groups::ACTOR,
            uncertainty: 0.0,
            velocity_uncertainty: 0.0,
            finish: Finish::default(),
            mesh: None,
        }
    }

    /// A fixed mesh or height field at the origin. Only the physics tier can play it out.
    pub fn mesh(id: u32, mesh: &SolidMesh) -> Self {
        let shape = Shape::Mesh { mesh: MeshId::from_index(0), scale: [1.0; 3] };
        Self { mesh: Some(mesh.clone()), ..Self::new(id, shape, Model::Fixed) }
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
        self.labelled(Groups::SOUGHT)
    }

    /// Adds labels.
    #[must_use]
    pub fn labelled(self, groups: Groups) -> Self {
        Self { groups: self.groups | groups, ..self }
    }

    /// Sets what it flees from or chases.
    #[must_use]
    pub fn heeding(self, heeds: Groups) -> Self {
        Self { heeds, ..self }
    }

    pub(crate) fn is_actor(&self) -> bool {
        matches!(self.model, Model::Actor(_))
    }

    /// Its labels, with the actor's own.
    pub(crate) fn labels(&self) -> Groups {
        if self.is_actor() { self.groups | Groups::ACTOR } else { self.groups }
    }

    pub(crate) fn inner_radius(&self) -> f32 {
        Solid::new(self.shape, Vec3::ZERO, Quat::IDENTITY).map_or(0.0, |solid| solid.inner_radius())
    }

    pub(crate) fn ball(&self) -> Ball {
        Ball { position: self.position.into(), velocity: self.velocity.into(), radius: self.inner_radius() }
    }

    pub(crate) fn motion(&self) -> Motion {
        Motion {
            position: self.position.into(),
            rotation: Quat::from_array(self.rotation).normalize(),
            velocity: self.velocity.into(),
            angular_velocity: self.angular_velocity.into(),
        }
    }

    pub(crate) fn set_motion(&mut self, motion: Motion) {
        self.position = motion.position.into();
        self.rotation = motion.rotation.into();
        self.velocity = motion.velocity.into();
        self.angular_velocity = motion.angular_velocity.into();
    }

    fn validate(&self) -> Result<(), Invalid> {
        self.shape.validate()?;
        let has_solid = Solid::new(self.shape, Vec3::ZERO, Quat::IDENTITY).is_some();
        let problem = "must be a box, sphere, capsule, cylinder or plane, or else a fixed solid mesh";
        check::that(has_solid == self.mesh.is_none() && (has_solid || self.model == Model::Fixed), "shape", problem)?;
        let is_moving_plane = self.shape == Shape::Plane && self.model != Model::Fixed;
        check::that(!is_moving_plane, "shape", "is a plane, which cannot move")?;
        check::finite("position", &self.position)?;
        check::rotation("rotation", self.rotation)?;
        check_velocity("velocity", self.velocity)?;
        check::finite("angular_velocity", &self.angular_velocity)?;
        check::not_negative("uncertainty", self.uncertainty)?;
        check::not_negative("velocity_uncertainty", self.velocity_uncertainty)?;
        self.finish.validate()?;
        self.model.validate()
    }
}

pub(crate) fn check_velocity(field: &str, velocity: [f32; 3]) -> Result<(), Invalid> {
    let speed = Vec3A::from(velocity).length();
    check::that(speed <= MAX_SPEED * 1.01, field, format_args!("must be at most {MAX_SPEED} m/s, but is {velocity:?}"))
}

/// A list of things with their properties and models (ORPHEUS, figure 2).
#[derive(Clone, Debug, PartialEq)]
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

    /// The thing that has this id.
    pub fn thing(&self, id: u32) -> Option<&Thing> {
        self.things.iter().find(|thing| thing.id == id)
    }

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        check::between("things", self.things.len(), 1, Self::MOST_THINGS)?;
        check::between("gravity", self.gravity, 0.0, 1000.0)?;
        for (index, thing) in self.things.iter().enumerate() {
            thing.validate().map_err(|error| error.within(format_args!("things[{index}]")))?;
        }
        let mut ids: Vec<u32> = self.things.iter().map(|thing| thing.id).collect();
        ids.sort_unstable();
        if let Some(pair) = ids.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Invalid::new("things", format!("has the id {} twice", pair[0])));
        }
        let actors = self.actors().count();
        check::that(actors == 1, "things", format_args!("must have exactly one actor, but has {actors}"))
    }
}
