//! Scenario files: read, checked, and compiled so that no name is looked up while they run.

mod conditions;
mod document;
mod expression;
mod fields;
mod imagining;
mod kind;
mod mind_fields;
mod nature;
mod parameters;
mod plans;
mod quests;

pub use fields::Walker;
pub use imagining::{Imagining, Knowledge};
pub use kind::{Body, Kind};
pub use parameters::Parameter;
pub use quests::Aim;

use crate::{Error, Extensions};
use document::{Fault, Node};
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use mindseye_mind::{Frame, Frames, Value};
use mindseye_perception::{Outputs, Request};
use mindseye_types::{Invalid, KindId, Traits, check};
use mindseye_world::{FileError, World, text};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const VERSION: f64 = 1.0;

/// Where the things of one `[[spawn]]` start.
#[derive(Clone, Copy, Debug)]
pub enum Place {
    At(Vec3),
    /// Anywhere free in a rectangle of X and Z, at one height.
    Within {
        least: Vec2,
        most: Vec2,
        y: f32,
    },
}

#[derive(Clone, Debug)]
pub struct Spawn {
    pub kind: KindId,
    pub count: usize,
    /// Rows that start out of the world, for those that are born.
    pub spare: usize,
    pub place: Place,
    /// `None` for a random heading.
    pub rotation: Option<Quat>,
    pub velocity: Option<Vec3>,
    /// The ticks after which one that was removed comes back.
    pub returns_after: Option<u64>,
    /// Where it stands in the file.
    pub line_and_column: (usize, usize),
}

/// The length of a tick.
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    pub ticks_per_second: f64,
}

impl Rate {
    pub fn seconds(self, ticks: u64) -> f64 {
        ticks as f64 / self.ticks_per_second
    }

    /// The nearest whole number of ticks, and at least one.
    pub fn period(self, field: &str, seconds: f64) -> Result<u64, Invalid> {
        check::between(field, seconds, 0.0, 1e9)?;
        Ok(((seconds * self.ticks_per_second).round() as u64).max(1))
    }
}

/// A checked scenario, with its parameters set.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) path: PathBuf,
    /// Its TOML, and the further files that this names.
    pub(crate) source: Arc<str>,
    pub(crate) files: Vec<PathBuf>,
    description: String,
    parameters: Vec<Parameter>,
    seconds: f64,
    pub(crate) rate: Rate,
    pub(crate) gravity: f32,
    /// The meshes and the light, without entities.
    pub(crate) stage: World,
    pub(crate) sight: Request,
    /// The share of a sound that passes a wall.
    pub(crate) through_walls: f32,
    pub(crate) extensions: Extensions,
    pub(crate) kinds: Vec<Kind>,
    pub(crate) spawns: Vec<Spawn>,
    pub(crate) events: Vec<String>,
}

impl Scenario {
    /// The most things that a scenario may spawn.
    pub const MOST_THINGS: usize = 4_000_000;

    /// Reads a scenario file. `settings` are names and values for the parameters that it declares.
    pub fn load(path: impl AsRef<Path>, settings: &[(&str, &str)]) -> Result<Self, Error> {
        Self::parse(&text::read(path.as_ref())?, path, settings)
    }

    /// Reads a scenario file or, where there is no such file, the one of `built_in` that has this name in any letter case.
    /// Those are pairs of a name and its TOML.
    pub fn find<'a>(
        path: impl AsRef<Path>,
        built_in: impl IntoIterator<Item = (&'a str, &'a str)> + Clone,
        settings: &[(&str, &str)],
    ) -> Result<Self, Error> {
        let (path, name) = (path.as_ref(), path.as_ref().to_string_lossy());
        match built_in.clone().into_iter().find(|(own, _)| own.eq_ignore_ascii_case(&name)) {
            Some((name, toml)) if !path.is_file() => Self::parse(toml, name, settings),
            None if !path.exists() && path.extension().is_none() => {
                let known = check::suggestion(&name, built_in.into_iter().map(|(name, _)| name));
                Err(FileError::new(path, format_args!("there is no such file, and no such demo; {known}")).into())
            }
            _ => Self::load(path, settings),
        }
    }

    /// Reads a scenario from text. `path` names it in errors, and mesh files are relative to it.
    pub fn parse(toml: &str, path: impl AsRef<Path>, settings: &[(&str, &str)]) -> Result<Self, Error> {
        Self::parse_with(toml, path, settings, &Extensions::new())
    }

    /// As [`parse`](Self::parse), for a scenario that names senses, actions or relevance rules of your own.
    pub fn parse_with(
        toml: &str,
        path: impl AsRef<Path>,
        settings: &[(&str, &str)],
        extensions: &Extensions,
    ) -> Result<Self, Error> {
        let path = path.as_ref();
        let at = |(offset, cause): Fault| {
            let (line, column) = text::line_and_column(toml, offset);
            FileError::new(path, cause).at(line, column)
        };
        let mut root = Node::parse(toml).map_err(at)?;
        let located = |root: &Node, error: Invalid| at((root.locate(error.field()), error.to_string()));
        let declared =
            check_version(&root).and_then(|()| parameters::declared(&root)).map_err(|error| located(&root, error))?;
        let parameters = parameters::settle(declared, settings)?;
        let lookup = |name: &str| match parameters.iter().find(|parameter| parameter.name() == name) {
            Some(parameter) => Ok(parameter.value.clone()),
            None => Err(format!(
                "`{name}` is no parameter; {}",
                check::suggestion(name, parameters.iter().map(Parameter::name))
            )),
        };
        for (_, node) in root.entries_mut().iter_mut().filter(|(key, _)| key != "parameters") {
            node.evaluate_formulas(&lookup).map_err(at)?;
        }
        Ok(Self::compile(&mut root, toml, path, parameters, extensions.clone())
            .map_err(|error| located(&root, error))?)
    }

    fn compile(
        root: &mut Node,
        toml: &str,
        path: &Path,
        parameters: Vec<Parameter>,
        extensions: Extensions,
    ) -> Result<Self, Invalid> {
        let frames = frames_of(root)?;
        inherit(root, &frames);
        let mut file: fields::Root = root.read(None)?;
        let rate = Rate { ticks_per_second: file.ticks_per_second.unwrap_or(10.0) };
        check::between("ticks_per_second", rate.ticks_per_second, 1.0, 10_000.0)?;
        check::between("seconds", file.seconds, 0.0, 1e9)?;
        let gravity = file.gravity.unwrap_or(9.81);
        check::between("gravity", gravity, 0.0, 1000.0)?;
        let mut stage = World::new();
        stage.set_light(file.light).map_err(|error| error.within("light"))?;
        let fields::Sight { model, sightings, threshold } = file.sight;
        check::between("sight.sightings", sightings, 1, Request::MOST_SIGHTINGS)?;
        let sight = Request::new(Outputs::SIGHTINGS).model(model).most_sightings(sightings).threshold(threshold);
        sight.validate().map_err(|error| error.within("sight"))?;

        let (mut events, mut kinds) = (Vec::new(), Vec::new());
        let folder = path.parent().unwrap_or(Path::new(""));
        let (traits, through_walls) = (trait_names(&file, &frames)?, file.hearing.through_walls.unwrap_or(0.25));
        check::between("hearing.through_walls", through_walls, 0.0, 1.0)?;
        let mut context = kind::Context {
            frames: &frames,
            stage: &mut stage,
            events: &mut events,
            parameters: &parameters,
            extensions: &extensions,
            traits: &traits,
            audible: &file.hearing.conveys,
            features: frames.features().into(),
            texts: Default::default(),
            own_kind: KindId(0),
            variables: Vec::new(),
            labels: Default::default(),
            files: Vec::new(),
            rate,
            folder,
        };
        for (id, (name, node)) in frames.ids().zip(root.get("kinds").map_or(&[][..], Node::entries)) {
            context.own_kind = id;
            let fields = file.kinds.remove(name).expect("both come from one table");
            kinds.push(context.kind(name, fields, node).map_err(|error| error.within(format_args!("kinds.{name}")))?);
        }
        for index in (0..kinds.len()).filter(|index| !kinds[*index].quests.is_empty()).collect::<Vec<_>>() {
            let within = |error: Invalid| error.within(format_args!("kinds.{}.imagination", kinds[index].name));
            kinds[index].imagining = context.populate(&kinds[index].imagining, &kinds).map_err(within)?;
        }
        let files = context.files;
        set_footprints(&mut kinds);
        let mut spawns = Vec::new();
        for (index, fields) in file.spawn.iter().enumerate() {
            let field = format!("spawn[{index}]");
            let place = text::line_and_column(toml, root.locate(&field));
            spawns.push(fields.compile(&frames, &kinds, rate, place).map_err(|error| error.within(field))?);
        }
        let (things, most) = (spawns.iter().map(|spawn| spawn.count + spawn.spare).sum::<usize>(), Self::MOST_THINGS);
        check::that(things <= most, "spawn", format_args!("makes {things} things; the limit is {most}"))?;
        let fields::Root { description, seconds, .. } = file;
        Ok(Self {
            path: path.into(),
            source: toml.into(),
            files,
            description,
            parameters,
            seconds,
            rate,
            gravity,
            stage,
            sight,
            through_walls,
            extensions,
            kinds,
            spawns,
            events,
        })
    }

    /// Its file's name without the extension.
    pub fn name(&self) -> std::borrow::Cow<'_, str> {
        self.path.file_stem().unwrap_or_default().to_string_lossy()
    }

    /// Its own file, and those that it names.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        [&self.path].into_iter().chain(&self.files).map(PathBuf::as_path)
    }

    /// What its author says of it.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The parameters that it declares.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// How long it says it runs.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// Ticks in a simulated second.
    pub fn ticks_per_second(&self) -> f64 {
        self.rate.ticks_per_second
    }
}

/// The names of all kinds' traits, sorted. It also checks the names that hearing conveys, which may be among them.
fn trait_names(file: &fields::Root, frames: &Frames) -> Result<Vec<String>, Invalid> {
    let names: std::collections::BTreeSet<&str> =
        file.kinds.values().flat_map(|kind| kind.traits.keys()).map(String::as_str).collect();
    let (count, most) = (names.len(), Traits::MOST);
    check::that(count <= most, "kinds", format_args!("have {count} different traits; the limit is {most}"))?;
    if let Some(name) =
        frames.attribute_names().chain(frames.ids().map(|kind| frames.name(kind))).find(|name| names.contains(name))
    {
        return Err(Invalid::new("kinds", format!("use `{name}` both for a trait and for an attribute or a kind")));
    }
    let known = || names.iter().copied().chain(frames.attribute_names());
    match file.hearing.conveys.iter().find(|name| !known().any(|own| own == *name)) {
        Some(name) => Err(Invalid::new(
            "hearing.conveys",
            format!("has `{name}`, which is no attribute or trait; {}", check::suggestion(name, known())),
        )),
        None => Ok(names.into_iter().map(String::from).collect()),
    }
}

/// Tells each mind how much room the things that it avoids take, its own body included.
fn set_footprints(kinds: &mut [Kind]) {
    let sizes: Vec<Option<Vec2>> = kinds.iter().map(|kind| kind.half_size().map(|half| half.xz())).collect();
    for (kind, own) in kinds.iter_mut().zip(&sizes) {
        let footprint = |(avoids, size): (&bool, &Option<Vec2>)| {
            size.filter(|_| *avoids).map(|half| half + own.unwrap_or_default().max_element())
        };
        let footprints: Vec<_> = kind.avoids.iter().zip(&sizes).map(footprint).collect();
        kind.nature.iter_mut().for_each(|nature| nature.footprints.clone_from(&footprints));
    }
}

fn check_version(root: &Node) -> Result<(), Invalid> {
    let Some(node) = root.get("version") else { return Ok(()) };
    let version: f64 = node.read(Some("version"))?;
    check::that(version == VERSION, "version", format_args!("is {version}; this release reads {VERSION}"))
}

fn frames_of(root: &Node) -> Result<Frames, Invalid> {
    #[derive(serde::Deserialize)]
    #[serde(expecting = "a table")]
    struct Heritage {
        is: Option<String>,
        #[serde(default)]
        attributes: std::collections::BTreeMap<String, Value>,
    }
    let Some(kinds) = root.get("kinds") else { return Frames::new(Vec::new()) };
    let mut all: std::collections::BTreeMap<String, Heritage> = kinds.read(Some("kinds"))?;
    let in_order = kinds.entries().iter().filter_map(|(name, _)| all.remove_entry(name));
    Frames::new(in_order.map(|(name, own)| Frame { name, parent: own.is, attributes: own.attributes }).collect())
}

/// Gives each kind its ancestors' keys. Attributes are left to the frames.
fn inherit(root: &mut Node, frames: &Frames) {
    let Some((_, kinds)) = root.entries_mut().iter_mut().find(|(key, _)| key == "kinds") else { return };
    let mut eldest_first: Vec<KindId> = frames.ids().collect();
    eldest_first.sort_by_cached_key(|kind| frames.lineage(*kind).count());
    for (kind, parent) in eldest_first.into_iter().filter_map(|kind| Some((kind, frames.lineage(kind).nth(1)?))) {
        let (parent, own) = (kinds.entries()[parent.index()].1.clone(), kinds.entries()[kind.index()].1.clone());
        let has_other = |group: &[&str], key: &str| {
            group.contains(&key) && group.iter().any(|other| *other != key && own.get(other).is_some())
        };
        kinds.entries_mut()[kind.index()].1.inherit(&parent, &|key| {
            let reshaped = fields::SIZES.contains(&key) && own.get("shape").is_some();
            !(key == "attributes"
                || reshaped
                || has_other(&fields::BODIES, key)
                || has_other(&["color", "colors"], key))
        });
    }
}

impl fields::Spawn {
    fn compile(
        &self,
        frames: &Frames,
        kinds: &[Kind],
        rate: Rate,
        line_and_column: (usize, usize),
    ) -> Result<Spawn, Invalid> {
        let kind = frames.named("kind", &self.kind)?;
        let shapeless = || Invalid::new("kind", format!("is `{}`, which has no `shape`", self.kind));
        let look = kinds[kind.index()].look.as_ref().ok_or_else(shapeless)?;
        let count = self.count.unwrap_or(1);
        check::between("count", count, 0, Scenario::MOST_THINGS)?;
        let spare = self.spare.unwrap_or(0);
        check::between("spare", spare, 0, Scenario::MOST_THINGS)?;
        check::finite("velocity", &self.velocity.unwrap_or_default())?;
        check::between("velocity", Vec3::from(self.velocity.unwrap_or_default()).length(), 0.0, 400.0)?;
        let coasts = matches!(kinds[kind.index()].body, Body::Flyer(..) | Body::Rigid(_));
        check::that(coasts || self.velocity.is_none(), "velocity", "applies only to flyers and rigid bodies")?;
        let rotation = match (self.heading_degrees, self.rotation) {
            (Some(_), Some(_)) => return Err(Invalid::new("rotation", "and `heading_degrees` cannot both be given")),
            (Some(degrees), None) => Some(Quat::from_rotation_y(degrees.to_radians())),
            (None, Some(rotation)) => Some(Quat::from_array(check::rotation("rotation", rotation)?)),
            (None, None) => self.position.map(|_| Quat::IDENTITY),
        };
        let place = match (self.position, self.area) {
            (Some(position), None) => {
                check::finite("position", &position)?;
                check::that(self.y.is_none(), "y", "goes with `area`; a `position` has its own")?;
                Place::At(position.into())
            }
            (None, Some(corners)) => {
                check::finite("area", corners.as_flattened())?;
                let resting =
                    look.solid_at(Vec3::ZERO, rotation.unwrap_or_default()).map_or(0.0, |solid| solid.reach().y);
                let y = self.y.unwrap_or(if let Body::Flyer(flocking, _) = &kinds[kind.index()].body {
                    flocking.home[1]
                } else {
                    resting
                });
                check::finite("y", &[y])?;
                let [a, b] = corners.map(Vec2::from);
                Place::Within { least: a.min(b), most: a.max(b), y }
            }
            _ => return Err(Invalid::new("position", "or `area` must be given, and not both")),
        };
        let returns_after = self.returns_after.map(|seconds| rate.period("returns_after", seconds)).transpose()?;
        Ok(Spawn {
            kind,
            count,
            spare,
            place,
            rotation,
            velocity: self.velocity.map(Vec3::from),
            returns_after,
            line_and_column,
        })
    }
}
