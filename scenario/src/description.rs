//! A scenario with its parameters set, checked and compiled.

use crate::document::{Fault, Node};
use crate::imagining::Knowledge;
use crate::kind::{self, Body, Kind};
use crate::parameters::{self, Parameter};
use crate::rate::TickRate;
use crate::source::{NamedFile, Source};
use crate::spawns::{self, MAX_THINGS, Spawn};
use crate::{fields, heritage};
use glam::{Vec2, Vec3Swizzles};
use mindseye_mind::Wayfinder;
use mindseye_motion::{FloorPlan, NavGraph, PlanTransform};
use mindseye_perception::{Awareness, Outputs, Request};
use mindseye_types::{Invalid, KindId, check};
use mindseye_world::{FileError, World};
use std::sync::Arc;

const VERSION: f64 = 1.0;

/// Why a scenario cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The fault lies in its file.
    #[error(transparent)]
    File(#[from] FileError),
    /// The fault lies in a value that was given to one of its parameters.
    #[error(transparent)]
    Setting(#[from] Invalid),
}

/// A checked scenario, with its parameters set.
#[derive(Debug)]
pub struct Description {
    pub source: Source,
    /// The further files that it names: meshes, then those of spawns, then the plan. Stored checksums rely on that order.
    pub files: Vec<NamedFile>,
    /// What its author says of it.
    pub summary: String,
    pub parameters: Vec<Parameter>,
    pub seconds: f64,
    pub rate: TickRate,
    pub gravity: f32,
    /// The meshes and the light, without entities.
    pub base_world: World,
    pub sight: Request,
    /// The awareness at which a target has been noticed.
    pub noticed_at: f32,
    pub floor: Option<Arc<FloorPlan>>,
    pub transform: PlanTransform,
    /// The share of a sound that passes a wall.
    pub through_walls: f32,
    pub kinds: Vec<Kind>,
    pub spawns: Vec<Spawn>,
    /// The names of kinds, traits and events, by index.
    pub kind_names: Vec<String>,
    pub traits: Vec<String>,
    pub events: Vec<String>,
}

impl Description {
    /// `settings` are names and values for the parameters that the scenario declares.
    pub fn new(source: &Source, settings: &[(&str, &str)]) -> Result<Self, Error> {
        let at = |(offset, cause): Fault| FileError::new(&source.path, cause).quoting(&source.toml, offset);
        let mut root = Node::parse(&source.toml).map_err(at)?;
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
        Ok(Self::compile(&mut root, source, parameters).map_err(|error| located(&root, error))?)
    }

    fn compile(root: &mut Node, source: &Source, parameters: Vec<Parameter>) -> Result<Self, Invalid> {
        heritage::add_plan_kinds(root);
        heritage::unify_spellings(root);
        let taxonomy = heritage::taxonomy_of(root)?;
        heritage::inherit(root, &taxonomy);
        let mut file: fields::Root = root.read("")?;
        let rate = TickRate { ticks_per_second: file.ticks_per_second.unwrap_or(10.0) };
        check::between("ticks_per_second", rate.ticks_per_second, 1.0, 10_000.0)?;
        let gravity = file.gravity.unwrap_or(9.81);
        check::between("gravity", gravity, 0.0, 1000.0)?;
        let mut base_world = World::new();
        base_world.set_light(file.light).map_err(|error| error.within("light"))?;
        let sight = file.sight.compile().map_err(|error| error.within("sight"))?;

        let (mut events, mut kinds) = (Vec::new(), Vec::new());
        let (traits, through_walls) =
            (heritage::trait_names(&file, &taxonomy)?, file.hearing.through_walls.unwrap_or(0.25));
        check::between("hearing.through_walls", through_walls, 0.0, 1.0)?;
        let mut context = kind::Context {
            taxonomy: &taxonomy,
            base_world: &mut base_world,
            events: &mut events,
            parameters: &parameters,
            extensions: &source.extensions,
            traits: &traits,
            audible: &file.hearing.conveys,
            features: taxonomy.features().into(),
            texts: Default::default(),
            own_kind: KindId(0),
            variables: Vec::new(),
            labels: Default::default(),
            files: Vec::new(),
            rate,
            source,
        };
        for (id, (name, node)) in taxonomy.ids().zip(root.get("kinds").map_or(&[][..], Node::entries)) {
            context.own_kind = id;
            let fields = file.kinds.remove(name).expect("both come from one table");
            kinds.push(context.kind(name, fields, node).map_err(|error| error.within(format_args!("kinds.{name}")))?);
        }
        for (index, spawn) in file.spawn.iter().enumerate().filter(|(_, spawn)| spawn.replay.is_some()) {
            let kind = &mut kinds[taxonomy.named(&format!("spawn[{index}].kind"), &spawn.kind)?.index()];
            let problem = "needs a kind without `walker`, `flyer` or `rigid`, since the file moves it";
            check::that(matches!(kind.body, Body::Fixed | Body::Replayed), &format!("spawn[{index}].replay"), problem)?;
            kind.body = Body::Replayed;
        }
        for index in (0..kinds.len()).filter(|index| !kinds[*index].quests.is_empty()).collect::<Vec<_>>() {
            let within = |error: Invalid| error.within(format_args!("kinds.{}.imagination", kinds[index].name));
            kinds[index].imagination = context.populate(&kinds[index].imagination, &kinds).map_err(within)?;
        }
        let mut files = context.files;
        let plan =
            file.plan.as_ref().map(|plan| plan.compile(source)).transpose().map_err(|error| error.within("plan"))?;
        let (floor, transform) =
            plan.map_or((None, PlanTransform::default()), |(floor, transform)| (Some(Arc::new(floor)), transform));
        let named = file
            .spawn
            .iter()
            .flat_map(|spawn| [&spawn.from, &spawn.replay])
            .chain(file.plan.iter().map(|plan| &plan.file));
        files.extend(named.flatten().cloned());
        set_footprints(&mut kinds);
        set_located_kinds(&mut kinds, floor.is_some());
        floor.iter().for_each(|floor| set_maps(&mut kinds, floor));

        let (site, mut spawns) = (
            spawns::Site { taxonomy: &taxonomy, kinds: &kinds, floor: floor.as_deref(), transform, rate, source },
            Vec::new(),
        );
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
        let (things, most) = (spawns.iter().map(|spawn| spawn.count + spawn.spare).sum::<usize>(), MAX_THINGS);
        check::that(things <= most, "spawn", format_args!("makes {things} things; the limit is {most}"))?;
        let fields::Root { description, sight: fields::Sight { noticed_at, .. }, .. } = file;
        let files = files.iter().map(|name| NamedFile::read(name, source.locate(name))).collect::<Result<_, _>>();
        Ok(Self {
            source: source.clone(),
            files: files.map_err(|error| Invalid::new("file", format!("cannot be used: {error}")))?,
            kind_names: kinds.iter().map(|kind| kind.name.clone()).collect(),
            traits,
            summary: description,
            parameters,
            seconds,
            rate,
            gravity,
            base_world,
            sight,
            noticed_at,
            floor,
            transform,
            through_walls,
            kinds,
            spawns,
            events,
        })
    }

    /// Each parameter's name and value.
    pub fn settings(&self) -> Vec<(String, String)> {
        self.parameters.iter().map(|parameter| (parameter.name().into(), parameter.value())).collect()
    }

    /// A value of one of its parameters as it would print it, or why it is refused.
    pub fn spell(&self, name: &str, value: &str) -> Result<String, Invalid> {
        let declared = parameters::declared(&Node::parse(&self.source.toml).expect("it has been parsed before"))?;
        let settled = parameters::settle(declared, &[(name, value)])?;
        Ok(settled.iter().find(|it| check::same(it.name(), name)).expect("an unknown name is refused").value())
    }

    /// A fault of one of its spawns that shows only once things are placed.
    pub fn fault(&self, spawn: &Spawn, cause: impl std::fmt::Display) -> FileError {
        FileError::new(&self.source.path, cause).quoting(&self.source.toml, spawn.offset)
    }

    /// The number of things that it spawns, spare ones included.
    pub fn things(&self) -> usize {
        self.spawns.iter().map(|spawn| spawn.count + spawn.spare).sum()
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
        kind.spec.iter_mut().for_each(|spec| spec.footprints.clone_from(&footprints));
    }
}

/// Fills in `mind.locates` where a kind does not give it, and adds the obstacles that it plans routes round.
fn set_located_kinds(kinds: &mut [Kind], has_plan: bool) {
    let is_agent: Vec<bool> = kinds.iter().map(Kind::is_agent).collect();
    for kind in kinds {
        let Some(spec) = &kind.spec else { continue };
        if kind.locates.is_empty() {
            let has_a_map = has_plan || kind.imagination.knowledge == Knowledge::Beliefs;
            kind.locates = is_agent.iter().map(|is_agent| has_a_map && !is_agent).collect();
        }
        for (locates, footprint) in kind.locates.iter_mut().zip(&spec.footprints) {
            *locates |= footprint.is_some();
        }
    }
}

/// Lets each walker's mind find its way through the plan. Those of one size share the work.
fn set_maps(kinds: &mut [Kind], floor: &Arc<FloorPlan>) {
    let mut maps = std::collections::BTreeMap::new();
    for kind in kinds.iter_mut().filter(|kind| matches!(kind.body, Body::Walker(_) | Body::Rigid(Some(_)))) {
        let Some((half, spec)) = kind.half_size().zip(kind.spec.as_mut()) else { continue };
        let map = maps.entry(half.xz().max_element().to_bits()).or_insert_with(|| {
            let ways = NavGraph::new(floor.clone(), half.xz().max_element());
            Wayfinder(Arc::new(move |from, to| ways.between(from, to)))
        });
        spec.wayfinder = Some(map.clone());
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
