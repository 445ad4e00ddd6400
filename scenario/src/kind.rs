//! A kind, compiled: how its things look, move, sense and think.

use super::document::Node;
use super::imagining::{ImaginationSpec, Labels};
use super::quests::Quest;
use crate::agent_spec;
use crate::extensions::{Extensions, NamedSense};
use crate::fields::{self, Walker};
use crate::parameters::Parameter;
use crate::rate::TickRate;
use crate::source::Source;
use glam::{Quat, Vec3};
use mindseye_imagination::{Flocking, Gait, Material};
use mindseye_mind::{AgentSpec, Taxonomy};
use mindseye_motion::Solid;
use mindseye_types::{Invalid, KindId, Shape, check};
use mindseye_world::{Camera, Entity, Focus, Mesh, ShapeFields, World};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

/// What moves a thing.
#[derive(Clone, Debug)]
pub enum Body {
    Fixed,
    Walker(Walker),
    /// With whether it flees from each kind.
    Flyer(Flocking, Vec<bool>),
    /// With a gait, it can be driven.
    Rigid(Option<Gait>),
    /// A recording moves it.
    Replayed,
}

/// What perceiving a thing teaches: of the one it points to, or, if it has a mind, of the one it is heading for.
#[derive(Clone, Debug)]
pub struct Shows {
    /// By kind.
    pub what: Vec<bool>,
    pub by: fields::Channel,
    /// How often it gets across, per second of being perceived.
    pub rate: f32,
    pub event: Option<u16>,
}

#[derive(Clone, Debug)]
pub struct Appearance {
    /// Without its id and pose.
    pub entity: Entity,
    /// Each thing gets one of these at random.
    pub colors: Vec<[u8; 3]>,
    /// Whether moving things run into it.
    pub solid: bool,
}

impl Appearance {
    pub fn solid_at(&self, position: Vec3, rotation: Quat) -> Option<Solid> {
        Solid::new(self.entity.shape, position, rotation)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Eyes {
    /// Ticks between looks.
    pub every: u64,
    /// From the body's centre, in its frame.
    pub offset: Vec3,
    pub camera: Camera,
    pub focus: Focus,
}

#[derive(Clone, Debug)]
pub struct Kind {
    pub name: String,
    /// `None` for a kind that is only inherited from.
    pub appearance: Option<Appearance>,
    pub body: Body,
    /// For a rigid body without a gait.
    pub material: Material,
    pub eyes: Option<Eyes>,
    pub ears: Option<fields::Ears>,
    pub sound: Option<fields::Sound>,
    pub knows_all: bool,
    /// Whether each eye's awareness of its things is followed.
    pub is_target: bool,
    pub shows: Vec<Shows>,
    /// A programmer's own senses.
    pub senses: Vec<NamedSense>,
    /// Each trait's index, and the range that its value is drawn from.
    pub traits: Vec<(usize, [f32; 2])>,
    /// Whether it knows of the things of each kind from the start, and whether it plans routes round them. Empty for none.
    pub knows: Vec<bool>,
    pub avoids: Vec<bool>,
    /// For a kind with a mind: whether perceiving a thing of each kind gives it that thing's true centre and heading.
    pub locates: Vec<bool>,
    /// `None` for a kind without a mind.
    pub spec: Option<AgentSpec>,
    /// Ticks between thoughts.
    pub thinks_every: u64,
    pub quests: Vec<Quest>,
    pub imagination: ImaginationSpec,
}

impl Kind {
    /// Half its size along its own axes; nothing for a kind without a solid shape.
    pub fn half_size(&self) -> Option<glam::Vec3A> {
        Some(self.appearance.as_ref()?.solid_at(Vec3::ZERO, Quat::IDENTITY)?.reach())
    }

    /// Whether moving things run into it.
    pub fn is_solid(&self) -> bool {
        self.appearance.as_ref().is_some_and(|appearance| appearance.solid)
    }

    /// Whether its things move or sense of their own accord.
    pub fn is_agent(&self) -> bool {
        self.spec.is_some() || self.eyes.is_some() || !matches!(self.body, Body::Fixed | Body::Rigid(None))
    }
}

/// What compiling a kind reads and adds to.
pub struct Context<'a> {
    pub taxonomy: &'a Taxonomy,
    pub rate: TickRate,
    pub source: &'a Source,
    /// The names of the files that have been read.
    pub files: Vec<PathBuf>,
    pub base_world: &'a mut World,
    pub events: &'a mut Vec<String>,
    pub parameters: &'a [Parameter],
    pub extensions: &'a Extensions,
    /// The names of all kinds' traits, and of the attributes and traits that hearing conveys.
    pub traits: &'a [String],
    pub audible: &'a [String],
    pub features: Arc<[Vec<u32>]>,
    /// The number that stands for each text in conditions.
    pub texts: RefCell<BTreeMap<String, usize>>,
    /// The kind that is being compiled, and the names of its needs and concepts.
    pub own_kind: KindId,
    pub variables: Vec<String>,
    /// Those that its goals have named so far.
    pub labels: Labels,
}

impl Context<'_> {
    /// `node` is the table that `fields` was read from; it knows the order of the needs.
    pub fn kind(&mut self, name: &str, mut fields: fields::Kind, node: &Node) -> Result<Kind, Invalid> {
        let body = self.body(&fields)?;
        let appearance = self.appearance(&mut fields, &body)?;
        let eyes =
            fields.eyes.as_ref().map(|eyes| self.eyes(eyes).map_err(|error| error.within("eyes"))).transpose()?;
        let mut imagining = self.imagining(&fields.imagination, node).map_err(|error| error.within("imagination"))?;

        let (spec, quests) = agent_spec::compile(self, &fields, node)?;
        imagining.labels = std::mem::take(&mut self.labels);
        self.check_senses(&fields)?;
        let shows = |(index, own)| self.shows(own).map_err(|error| error.within(format_args!("shows[{index}]")));
        let shows = fields.shows.iter().enumerate().map(shows).collect::<Result<_, _>>()?;
        let is_target = fields.target.unwrap_or(false);
        check::that(!is_target || fields.glass != Some(true), "target", "cannot be of `glass`, which no eye sees")?;
        let range = |(name, spread): (&String, &super::mind_fields::Spread)| {
            Ok((self.traits.partition_point(|other| other < name), spread.range(&format!("traits.{name}"))?))
        };
        let table = |field: &str, text: &Option<String>| {
            text.as_ref().map_or(Ok(Vec::new()), |text| self.matching(field, text))
        };
        if appearance.is_some() {
            let can_be_driven = matches!(body, Body::Rigid(Some(_)));
            check::that(
                quests.is_empty() || can_be_driven,
                "needs",
                "has a `pursue` goal, which needs a body with `rigid.gait`",
            )?;
        }
        Ok(Kind {
            name: name.into(),
            material: fields
                .rigid
                .as_ref()
                .map_or(Ok(Material::default()), material)
                .map_err(|error| error.within("rigid"))?,
            knows_all: fields.knows_all.unwrap_or(false),
            traits: fields.traits.iter().map(range).collect::<Result<_, Invalid>>()?,
            knows: table("mind.knows", &fields.mind.knows)?,
            avoids: table("mind.obstacles", &fields.mind.obstacles)?,
            locates: table("mind.locates", &fields.mind.locates)?,
            thinks_every: self.rate.period("mind.every", fields.mind.every)?,
            is_target,
            shows,
            ears: fields.ears,
            sound: fields.sound,
            senses: fields.senses.iter().filter_map(|name| self.extensions.sense(name)).collect(),
            appearance,
            body,
            eyes,
            spec,
            quests,
            imagination: imagining,
        })
    }

    pub fn event(&mut self, name: Option<&String>) -> Result<Option<u16>, Invalid> {
        let Some(name) = name else { return Ok(None) };
        self.events.extend((!self.events.iter().any(|own| check::same(own, name))).then(|| name.clone()));
        let index =
            self.events.iter().position(|own| check::same(own, name)).and_then(|index| u16::try_from(index).ok());
        index.map(Some).ok_or_else(|| Invalid::new("event", "is one too many: a scenario has at most 65,536"))
    }

    fn shows(&mut self, fields: &fields::Shows) -> Result<Shows, Invalid> {
        check::not_negative("rate", fields.rate.unwrap_or(0.0))?;
        let (what, rate) = (self.matching("what", &fields.what)?, fields.rate.unwrap_or(f32::INFINITY));
        Ok(Shows { what, by: fields.by, rate, event: self.event(fields.event.as_ref())? })
    }

    fn check_senses(&self, fields: &fields::Kind) -> Result<(), Invalid> {
        let (ears, sound) = (fields.ears.unwrap_or_default(), fields.sound.unwrap_or_default());
        check::not_negative("ears.nimbus", ears.nimbus)?;
        check::not_negative("ears.threshold", ears.threshold)?;
        check::not_negative("sound.aura", sound.aura)?;
        check::not_negative("sound.intensity", sound.intensity)?;
        check::not_negative("sound.above_speed", sound.above_speed)?;
        let known = &self.extensions.senses;
        fields.senses.iter().find(|name| !known.contains_key(&name.to_lowercase())).map_or(Ok(()), |name| {
            let known = check::suggestion(name, known.keys().map(String::as_str));
            Err(Invalid::new("senses", format!("has `{name}`, which is no sense that the program has added; {known}")))
        })
    }

    fn body(&self, fields: &fields::Kind) -> Result<Body, Invalid> {
        check::that(
            fields.flees.is_none() || fields.flyer.is_some(),
            "flees",
            "applies only to a `flyer`; others flee by a goal",
        )?;
        match (fields.walker, fields.flyer, &fields.rigid) {
            (None, None, None) => Ok(Body::Fixed),
            (Some(walker), None, None) => {
                check::between("walker.speed", walker.speed, 0.0, 100.0)?;
                check::positive("walker.turn_degrees", &[walker.turn_degrees])?;
                check::between("walker.time_gap", walker.time_gap, 0.01, 10.0)?;
                Ok(Body::Walker(walker))
            }
            (None, Some(flocking), None) => {
                flocking.validate().map_err(|error| error.within("flyer"))?;
                Ok(Body::Flyer(flocking, self.matching("flees", fields.flees.as_deref().unwrap_or("false"))?))
            }
            (None, None, Some(rigid)) => {
                rigid.gait.as_ref().map_or(Ok(()), Gait::validate).map_err(|error| error.within("rigid.gait"))?;
                Ok(Body::Rigid(rigid.gait))
            }
            _ => Err(Invalid::new("walker", "and `flyer` and `rigid` exclude each other")),
        }
    }

    fn appearance(&mut self, fields: &mut fields::Kind, body: &Body) -> Result<Option<Appearance>, Invalid> {
        let fields::Kind { half_extents, radius, half_height, radii, size, .. } = *fields;
        let (file, heights, scale) =
            (fields.file.take(), fields.heights.take(), fields.scale.map(|scale| scale.per_axis()));
        self.files.extend(file.clone());
        let sizes = ShapeFields {
            half_extents,
            radius,
            half_height,
            radii,
            file,
            scale,
            heights,
            size,
            ..ShapeFields::default()
        };
        let Some(name) = &fields.shape else { return sizes.refuse_all("a kind without a `shape`").map(|()| None) };
        let shape = sizes.build(name, self.base_world, |base_world, file| {
            Ok(base_world.add_mesh(Mesh::load(self.source.locate(file))?))
        })?;

        let mut entity = Entity::new(1, shape).glowing(fields.glow.unwrap_or(0.0));
        (entity.surface.checker, entity.surface.light) = (fields.checker, fields.light);
        (entity.scenery, entity.glass) = (fields.scenery.unwrap_or(false), fields.glass.unwrap_or(false));
        entity.validate()?;
        let colors = match (fields.color, &fields.colors) {
            (None, Some(colors)) if !colors.is_empty() => colors.iter().map(|color| color.0).collect(),
            (color, None) => vec![color.map_or(entity.surface.color, |color| color.0)],
            _ => return Err(Invalid::new("colors", "must not be empty, nor stand beside `color`")),
        };
        let appearance = Appearance { entity, colors, solid: fields.solid.unwrap_or(true) };
        let is_primitive = appearance.solid_at(Vec3::ZERO, Quat::IDENTITY).is_some();
        if matches!(body, Body::Fixed) {
            let problem =
                format_args!("is a {name}, which bodies cannot touch; say `solid = false`, and add a solid of `glass`");
            check::that(is_primitive || !appearance.solid, "shape", problem)?;
        } else {
            let problem = "must be a box, sphere, capsule or cylinder for a thing that moves";
            check::that(is_primitive && shape != Shape::Plane, "shape", problem)?;
            check::that(appearance.solid, "solid", "can be false only for a thing that does not move")?;
        }
        Ok(Some(appearance))
    }

    fn eyes(&self, eyes: &fields::Eyes) -> Result<Eyes, Invalid> {
        eyes.camera.validate().map_err(|error| error.within("camera"))?;
        eyes.focus.validate().map_err(|error| error.within("focus"))?;
        check::finite("offset", &eyes.offset)?;
        let every = self.rate.period("every", eyes.every)?;
        Ok(Eyes { every, offset: eyes.offset.into(), camera: eyes.camera, focus: eyes.focus })
    }
}

fn material(rigid: &fields::Rigid) -> Result<Material, Invalid> {
    if rigid.gait.is_some() {
        mindseye_types::refuse_keys!(rigid, "a body with a `gait`"; density, friction, bounce, damping);
    }
    let mut own = Material::default();
    (own.density, own.friction) = (rigid.density.unwrap_or(own.density), rigid.friction.unwrap_or(own.friction));
    (own.bounce, own.damping) = (rigid.bounce.unwrap_or(own.bounce), rigid.damping.unwrap_or(own.damping));
    own.validate().map(|()| own)
}
