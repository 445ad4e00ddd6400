//! What an agent takes the world to be.

use crate::things::{POINT_RADIUS, Things, id_of};
use glam::{Quat, Vec3};
use mindseye_imagination::{Drive, Gait, MentalImage, Model, Thing};
use mindseye_motion::{MAX_SPEED, Solid};
use mindseye_scenario::Body;
use mindseye_types::Shape;

/// One thing as an agent has it in mind.
#[derive(Clone, Copy, Debug)]
pub struct Belief {
    pub row: usize,
    pub position: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    pub uncertainty: f32,
    /// When and where it was last perceived.
    pub perceived_at: f64,
    pub perceived_position: Vec3,
    /// Whether it had been perceived just before that too, so that its velocity is known.
    pub is_tracked: bool,
}

impl Belief {
    /// A thing as it truly is.
    pub fn exact(things: &Things, row: usize) -> Self {
        Self {
            row,
            position: things.positions[row],
            rotation: things.rotations[row],
            velocity: things.velocities[row],
            angular_velocity: things.angular_velocities[row],
            uncertainty: 0.0,
            perceived_at: 0.0,
            perceived_position: Vec3::ZERO,
            is_tracked: true,
        }
    }

    pub fn solid(&self, things: &Things) -> Option<Solid> {
        Solid::new(things.shape(self.row), self.position, self.rotation)
    }

    /// A walker as the actor: it steps in any direction, and is never turned, so that its actions are in the world's frame.
    /// A box is imagined as the cylinder around it.
    fn walker(&self, things: &Things) -> Thing {
        let speed = things.walking_speed(self.row) * things.kind(self.row).imagination.pace;
        let shape = match things.shape(self.row) {
            Shape::Box { half_extents: [x, y, z] } => Shape::Cylinder { radius: x.hypot(z), half_height: y },
            round => round,
        };
        let actor = Thing::new(id_of(self.row), shape, Model::Actor(Gait::new(Drive::Holonomic, speed)));
        actor.at(self.position.into()).moving(self.velocity.clamp_length_max(MAX_SPEED).into())
    }

    fn thing(&self, things: &Things, model: Model) -> Thing {
        let id = id_of(self.row);
        let kind = things.kind(self.row);
        let mut thing = match (kind.solid_mesh(), things.shape(self.row)) {
            (Some(mesh), _) => Thing::mesh(id, mesh),
            (_, Shape::Plane) => Thing::new(id, Shape::Plane, Model::Fixed),
            (_, shape) if self.solid(things).is_some() => Thing::new(id, shape, model),
            _ => Thing::new(id, Shape::Sphere { radius: POINT_RADIUS }, model),
        };
        thing.finish = kind.finish;
        thing.angular_velocity = self.angular_velocity.into();
        thing.uncertainty = self.uncertainty;
        thing
            .at(self.position.into())
            .turned(self.rotation.into())
            .moving(self.velocity.clamp_length_max(MAX_SPEED).into())
    }
}

/// It is empty until the agent first imagines.
#[derive(Clone, Debug, Default)]
pub struct WorldModel {
    /// The agent first, and then other things in the order of their rows.
    pub beliefs: Vec<Belief>,
    /// The things that it had no room for.
    pub left_out: usize,
}

impl WorldModel {
    /// The mental image, in which each thing has its kind's own model.
    pub fn image(&self, things: &Things) -> MentalImage {
        let agent = things.kind(self.beliefs[0].row);
        let thing = |(index, belief): (usize, &Belief)| {
            let likeness = &agent.imagination.likenesses[things.kinds[belief.row].index()];
            let thing = match agent.body {
                Body::Rigid(Some(gait)) if index == 0 => belief.thing(things, Model::Actor(gait)),
                Body::Walker(_) if index == 0 => belief.walker(things),
                _ => belief.thing(things, likeness.model.clone()),
            };
            thing.labelled(likeness.groups).heeding(likeness.heeds)
        };
        let mut image = MentalImage::new(self.beliefs.iter().enumerate().map(thing).collect());
        image.gravity = if matches!(agent.body, Body::Walker(_)) { 0.0 } else { things.scenario.gravity };
        image
    }
}
