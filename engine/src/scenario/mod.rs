//! Scenario files: read, checked, and compiled so that no name is looked up while they run.

mod conditions;
mod document;
mod expression;
mod fields;
mod heritage;
mod imagining;
mod kind;
mod mind_fields;
mod nature;
mod parameters;
mod plans;
mod quests;
#[cfg(all(test, feature = "schema"))]
mod schema;
mod spawns;

pub use fields::{Channel, Walker};
pub use imagining::{Imagining, Knowledge};
pub use kind::{Body, Kind};
pub use parameters::Parameter;
pub use quests::Aim;
pub use spawns::{Place, Spawn};

use crate::floor::{Chart, Floor, Ways};
use crate::{Error, Extensions};
use document::{Fault, Node};
use glam::{Vec2, Vec3Swizzles};
use mindseye_mind::Map;
use mindseye_perception::{Awareness, Outputs, Request};
use mindseye_types::{Invalid, KindId, check};
use mindseye_world::{FileError, World, text};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const VERSION: f64 = 1.0;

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
    /// The awareness at which a target has been noticed.
    pub(crate) noticed_at: f32,
    pub(crate) floor: Option<Arc<Floor>>,
    pub(crate) chart: Chart,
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
    #[doc(hidden)]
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
        mindseye_shaders::process::claim()?;
        let (path, toml) = (path.as_ref(), text::unmarked(toml));
        let at = |(offset, cause): Fault| FileError::new(path, cause).quoting(toml, offset);
        let mut root = Node::parse(toml).map_err(at)?;
        let located = |root: &Node, error: Invalid| at((root.locate(error.field()), error.to_string()));
        let declared =
            check_version(&root).and_then(|()| parameters::declared(&root)).map_err(|error| located(&root, error))?;
        let parameters = parameters::settle(declared, settings)?;
        let lookup = |name: &str| match parameters.iter().find(|parameter| check::same(parameter.name(), name)) {
            Some(parameter) => Ok(parameter.value.clone()),
            None => Err(format!(
                "`{name}` is no parameter; {}",
                check::suggestion(name, parameters.iter().map(Parameter::name))
            )),
        };
        for (_, node) in root.entries_mut().iter_mut().filter(|(key, _)| !check::same(key, "parameters")) {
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
        heritage::add_plan_kinds(root);
        heritage::unify_spellings(root);
        let frames = heritage::frames_of(root)?;
        heritage::inherit(root, &frames);
        let mut file: fields::Root = root.read("")?;
        let rate = Rate { ticks_per_second: file.ticks_per_second.unwrap_or(10.0) };
        check::between("ticks_per_second", rate.ticks_per_second, 1.0, 10_000.0)?;
        let gravity = file.gravity.unwrap_or(9.81);
        check::between("gravity", gravity, 0.0, 1000.0)?;
        let mut stage = World::new();
        stage.set_light(file.light).map_err(|error| error.within("light"))?;
        let sight = file.sight.compile().map_err(|error| error.within("sight"))?;

        let (mut events, mut kinds) = (Vec::new(), Vec::new());
        let folder = path.parent().unwrap_or(Path::new(""));
        let (traits, through_walls) =
            (heritage::trait_names(&file, &frames)?, file.hearing.through_walls.unwrap_or(0.25));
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
        for (index, spawn) in file.spawn.iter().enumerate().filter(|(_, spawn)| spawn.replay.is_some()) {
            let kind = &mut kinds[frames.named(&format!("spawn[{index}].kind"), &spawn.kind)?.index()];
            let problem = "needs a kind without `walker`, `flyer` or `rigid`, since the file moves it";
            check::that(matches!(kind.body, Body::Fixed | Body::Replayed), &format!("spawn[{index}].replay"), problem)?;
            kind.body = Body::Replayed;
        }
        for index in (0..kinds.len()).filter(|index| !kinds[*index].quests.is_empty()).collect::<Vec<_>>() {
            let within = |error: Invalid| error.within(format_args!("kinds.{}.imagination", kinds[index].name));
            kinds[index].imagining = context.populate(&kinds[index].imagining, &kinds).map_err(within)?;
        }
        let mut files = context.files;
        let plan =
            file.plan.as_ref().map(|plan| plan.compile(folder)).transpose().map_err(|error| error.within("plan"))?;
        let (floor, chart) = plan.map_or((None, Chart::default()), |(floor, chart)| (Some(Arc::new(floor)), chart));
        let named = file
            .spawn
            .iter()
            .flat_map(|spawn| [&spawn.from, &spawn.replay])
            .chain(file.plan.iter().map(|plan| &plan.file));
        files.extend(named.flatten().map(|name| folder.join(name)));
        set_footprints(&mut kinds);
        floor.iter().for_each(|floor| set_maps(&mut kinds, floor));

        let (site, mut spawns) =
            (spawns::Site { frames: &frames, kinds: &kinds, floor: floor.as_deref(), chart, rate, folder }, Vec::new());
        for (index, fields) in file.spawn.iter().enumerate() {
            let field = format!("spawn[{index}]");
            spawns.push(site.spawn(fields, root.locate(&field)).map_err(|error| error.within(field))?);
        }
        spawns.extend(site.building(root.locate("plan"))?);
        let recorded = spawns.iter().filter_map(Spawn::replay).map(|replay| replay.end()).reduce(f64::max);
        let seconds = file
            .seconds
            .or(recorded)
            .ok_or_else(|| Invalid::new("seconds", "is missing; it says how long a run lasts"))?;
        check::between("seconds", seconds, 0.0, 1e9)?;
        let (things, most) = (spawns.iter().map(|spawn| spawn.count + spawn.spare).sum::<usize>(), Self::MOST_THINGS);
        check::that(things <= most, "spawn", format_args!("makes {things} things; the limit is {most}"))?;
        let fields::Root { description, sight: fields::Sight { noticed_at, .. }, .. } = file;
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
            noticed_at,
            floor,
            chart,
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

    /// A value of one of its parameters as it would print it, or why it is refused.
    pub(crate) fn spell(&self, name: &str, value: &str) -> Result<String, Invalid> {
        let declared = parameters::declared(&Node::parse(&self.source).expect("it has been parsed before"))?;
        let settled = parameters::settle(declared, &[(name, value)])?;
        Ok(settled.iter().find(|it| check::same(it.name(), name)).expect("an unknown name is refused").value())
    }

    /// A fault of one of its spawns that shows only once things are placed.
    pub(crate) fn fault(&self, spawn: &Spawn, cause: impl std::fmt::Display) -> FileError {
        FileError::new(&self.path, cause).quoting(&self.source, spawn.offset)
    }

    /// The number of things that it spawns, spare ones included.
    pub fn things(&self) -> usize {
        self.spawns.iter().map(|spawn| spawn.count + spawn.spare).sum()
    }

    /// How long it says it runs.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The point of its floor plan, in metres, that is the world's origin. The plan's (x, y) is the world's (x, −z) from there.
    pub fn plan_origin(&self) -> [f64; 2] {
        self.chart.origin.into()
    }

    /// Ticks in a simulated second.
    pub fn ticks_per_second(&self) -> f64 {
        self.rate.ticks_per_second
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

/// Lets each walker's mind find its way through the plan. Those of one size share the work.
fn set_maps(kinds: &mut [Kind], floor: &Arc<Floor>) {
    let mut maps = std::collections::BTreeMap::new();
    for kind in kinds.iter_mut().filter(|kind| matches!(kind.body, Body::Walker(_) | Body::Rigid(Some(_)))) {
        let Some((half, nature)) = kind.half_size().zip(kind.nature.as_mut()) else { continue };
        let map = maps.entry(half.xz().max_element().to_bits()).or_insert_with(|| {
            let ways = Ways::new(floor.clone(), half.xz().max_element());
            Map(Arc::new(move |from, to| ways.between(from, to)))
        });
        nature.map = Some(map.clone());
    }
}

impl fields::Sight {
    fn compile(&self) -> Result<Request, Invalid> {
        check::between("sightings", self.sightings, 1, Request::MOST_SIGHTINGS)?;
        check::between("noticed_at", self.noticed_at, 0.001, 0.999)?;
        let mut awareness = Awareness::default();
        (awareness.rise_seconds, awareness.decay_seconds) = (self.rise_seconds, self.decay_seconds);
        awareness.half_angle_degrees = self.half_angle_degrees;
        let request = Request::new(Outputs::SIGHTINGS).model(self.model).most_sightings(self.sightings);
        let request = request.threshold(self.threshold).awareness(awareness);
        request.validate().map(|()| request)
    }
}

fn check_version(root: &Node) -> Result<(), Invalid> {
    let Some(node) = root.get("version") else { return Ok(()) };
    let version: f64 = node.read("version")?;
    check::that(version == VERSION, "version", format_args!("is {version}; this release reads {VERSION}"))
}
