//! A mental image's things and labels, as Python describes them.

use crate::boundary::settings;
use mindseye::Invalid;
use mindseye::imagination::{
    Finish, Flocking, Gait, Groups, Learned, Material, MentalImage, Model, Pursuit, Shape, SolidMesh, Thing,
};
use mindseye::perception::World;
use mindseye_scenario::KernelWidths;
use mindseye_types::{MeshIndex, check};
use serde::Deserialize;

pub const AVOIDED: Groups = Groups::numbered(0).unwrap();

/// The names of an image's labels.
pub struct Labels(Vec<(String, Groups)>);

impl Labels {
    /// Those that every image has.
    const BUILT_IN: [(&str, Groups); 3] = [("actor", Groups::ACTOR), ("sought", Groups::SOUGHT), ("avoided", AVOIDED)];

    pub fn get(&self, field: &str, name: &str) -> Result<Groups, Invalid> {
        let known = self.0.iter().find(|(known, _)| check::same(known, name));
        known.map(|(_, label)| *label).ok_or_else(|| {
            let names = self.0.iter().map(|(known, _)| known.as_str());
            Invalid::new(field, format!("is `{name}`, which is no thing's label; {}", check::suggestion(name, names)))
        })
    }

    fn add(&mut self, name: &str) -> Result<Groups, Invalid> {
        check::that(!check::same(name, "actor"), "labels", "cannot have `actor`, which the actor alone has")?;
        if let Ok(label) = self.get("labels", name) {
            return Ok(label);
        }
        let too_many = || Invalid::new("labels", format!("has one too many: an image has {}", Groups::NUMBERED - 1));
        let label = Groups::numbered(self.0.len() + 1 - Self::BUILT_IN.len()).ok_or_else(too_many)?;
        self.0.push((name.into(), label));
        Ok(label)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ModelFields {
    Fixed(Finish),
    ConstantVelocity {},
    Boid(Flocking),
    Pursuit(Pursuit),
    Learned(KernelWidths),
    Actor(Gait),
    Rigid(Material),
}

impl ModelFields {
    pub fn model(&self) -> Result<Model, Invalid> {
        Ok(match *self {
            Self::Fixed(_) => Model::Fixed,
            Self::ConstantVelocity {} => Model::Drift,
            Self::Boid(flocking) => Model::Boid(flocking),
            Self::Pursuit(pursuit) => Model::Pursuit(pursuit),
            Self::Learned(widths) => Model::Learned(Learned::new(widths.metres, widths.metres_per_second)?.into()),
            Self::Actor(gait) => Model::Actor(gait),
            Self::Rigid(material) => Model::Rigid(material),
        })
    }
}

#[derive(Deserialize)]
struct ThingFields {
    /// As in a frame file.
    entity: serde_json::Value,
    model: ModelFields,
    labels: Vec<String>,
    heeds: String,
    uncertainty: f32,
    velocity_uncertainty: f32,
}

impl ThingFields {
    /// It does not heed anything yet.
    fn thing(&self, labels: &mut Labels) -> Result<Thing, Invalid> {
        let mut world = World::new();
        let entity = mindseye_world::read_entity(&self.entity.to_string(), None, &mut world)?;
        let mut thing = match entity.shape {
            Shape::Mesh { mesh, scale } => {
                Thing::mesh(entity.id, &SolidMesh::new(&world.meshes()[mesh.index() as usize], scale)?)
            }
            shape => Thing::new(entity.id, shape, Model::Fixed),
        };
        thing.model = self.model.model()?;
        if let ModelFields::Fixed(finish) = self.model {
            thing.finish = finish;
        }
        thing.angular_velocity = entity.angular_velocity;
        thing.uncertainty = self.uncertainty;
        thing.velocity_uncertainty = self.velocity_uncertainty;
        for name in &self.labels {
            thing = thing.labelled(labels.add(name)?);
        }
        Ok(thing.at(entity.position).turned(entity.rotation).moving(entity.velocity))
    }
}

/// The image of the things that Python wrote as JSON, and their labels.
pub fn read_image(json: &str, gravity: f32) -> Result<(MentalImage, Labels), Invalid> {
    let all: Vec<ThingFields> = settings("things", json)?;
    let within = |index: usize| move |error: Invalid| error.within(format_args!("things[{index}]"));
    let mut labels = Labels(Labels::BUILT_IN.map(|(name, label)| (name.into(), label)).into());
    let mut image = MentalImage::new(Vec::new());
    image.gravity = gravity;
    for (index, fields) in all.iter().enumerate() {
        image.things.push(fields.thing(&mut labels).map_err(within(index))?);
    }
    for (index, (thing, fields)) in image.things.iter_mut().zip(&all).enumerate() {
        thing.heeds = labels.get("heeds", &fields.heeds).map_err(within(index))?;
    }
    Ok((image, labels))
}
