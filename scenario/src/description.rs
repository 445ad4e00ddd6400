//! A scenario with its parameters set, checked and compiled.

use crate::compile::{self, Events, Kinds, Vocabulary};
use crate::document::{Fault, Node};
use crate::environment::Environment;
use crate::faculty::Faculty;
use crate::fields::root::Root;
use crate::heritage;
use crate::kind::Kind;
use crate::parameters::{self, Parameter};
use crate::places::Site;
use crate::rate::TickRate;
use crate::source::{NamedFile, Source};
use crate::spawns::{MAX_THINGS, Spawn};
use crate::view::View;
use mindseye_motion::{FloorPlan, PlanTransform};
use mindseye_perception::Request;
use mindseye_types::{Invalid, check};
use mindseye_world::{EVERY_WORLD, FileError, Lighting, Loader, Remarks, World};
use std::path::Path;
use std::sync::Arc;

const VERSION: f64 = 1.0;
const MAX_KNOWN: u64 = 50_000_000;
/// As measured: a thing, a mind, and a thing that a mind knows.
const THING_BYTES: u64 = 900;
const MIND_BYTES: u64 = 2000;
const KNOWN_BYTES: u64 = 200;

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
    /// What the user should know of those files.
    pub notices: Vec<String>,
    /// What its author says of it.
    pub summary: String,
    pub parameters: Vec<Parameter>,
    pub seconds: f64,
    pub rate: TickRate,
    pub gravity: f32,
    /// The meshes and the light, without entities.
    pub base_world: World,
    pub view: View,
    pub environment: Environment,
    pub sight: Request,
    /// The most that a look gives.
    pub sightings: usize,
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
    /// The things that minds know from the start, summed over all of them.
    known: u64,
}

impl Description {
    /// `settings` are names and values for the parameters that the scenario declares.
    pub fn new(source: &Source, settings: &[(&str, &str)]) -> Result<Self, Error> {
        let quote = |fault: Fault| FileError::new(&source.path, fault.cause).quoting(&source.toml, fault.offset);
        let locate =
            |error: Invalid, root: &Node| quote(Fault { offset: root.locate(error.field()), cause: error.to_string() });

        let mut root = Node::parse(&source.toml).map_err(quote)?;
        check_version(&root).map_err(|error| locate(error, &root))?;
        let declarations = parameters::declared(&root).map_err(|error| locate(error, &root))?;
        let parameters = parameters::settle(&declarations, settings)?;
        parameters::evaluate_formulas(&mut root, &parameters).map_err(quote)?;
        Ok(Self::compile(&mut root, source, parameters).map_err(|error| locate(error, &root))?)
    }

    fn compile(root: &mut Node, source: &Source, parameters: Vec<Parameter>) -> Result<Self, Invalid> {
        let taxonomy = heritage::resolve(root)?;
        let file: Root = root.read("")?;
        let locate = |name: &Path| source.locate(name);
        let mut loader = Loader::new(&locate);
        let Globals { rate, gravity, sight, through_walls, mut base_world } = Globals::compile(&file, &mut loader)?;

        let traits = heritage::trait_names(&file, &taxonomy)?;
        let vocabulary = Vocabulary {
            taxonomy: &taxonomy,
            parameters: &parameters,
            extensions: &source.extensions,
            traits: &traits,
            audible: &file.hearing.conveys,
            text_numbers: Default::default(),
        };
        compile::check_conveyed(&vocabulary)?;
        let Kinds { mut kinds, mut events } = Kinds::compile(&file, &vocabulary, rate, &mut loader, &mut base_world)?;
        let view = View::compile(&file.view, &taxonomy, base_world.lighting(EVERY_WORLD), &mut loader);
        let view = view.map_err(|error| error.within("view"))?;
        locate_draws(&mut kinds, root);
        let remarks = Remarks::new(source.is_resumed);
        let (floor, transform) = floor_plan(&file, source)?;
        compile::relate(&mut kinds, floor.as_ref());

        let site = Site {
            taxonomy: &taxonomy,
            kinds: &kinds,
            floor: floor.as_ref(),
            transform,
            rate,
            source,
            remarks: &remarks,
        };
        let spawns = spawns(&file, root, &site, &mut events)?;
        let seconds = duration(&file, &spawns)?;
        let things = count_things(&spawns);
        check::that(things <= MAX_THINGS, "spawn", format_args!("makes {things} things; the limit is {MAX_THINGS}"))?;
        let known = count_known(&kinds, &spawns)?;
        let environment = file.environment.checked(&kinds, &events.0).map_err(|error| error.within("environment"))?;
        for faculty in &source.without {
            kinds.iter_mut().for_each(|kind| faculty.take_from(kind));
        }

        Ok(Self {
            source: source.clone(),
            files: named_files(&file, source)?,
            notices: remarks.into_notes(),
            summary: file.description,
            parameters,
            seconds,
            rate,
            gravity,
            base_world,
            view,
            environment,
            sight,
            noticed_at: file.sight.noticed_at,
            sightings: file.sight.sightings,
            floor,
            transform,
            through_walls,
            kind_names: kinds.iter().map(|kind| kind.name.clone()).collect(),
            kinds,
            spawns,
            traits,
            events: events.0,
            known,
        })
    }

    pub fn lacks(&self, faculty: Faculty) -> bool {
        self.source.without.contains(&faculty)
    }

    /// Each parameter's name and value.
    pub fn settings(&self) -> Vec<(String, String)> {
        self.parameters.iter().map(|parameter| (parameter.name().into(), parameter.value())).collect()
    }

    /// A value of one of its parameters as it would print it, or why it is refused.
    pub fn spell(&self, name: &str, value: &str) -> Result<String, Invalid> {
        let root = Node::parse(&self.source.toml).expect("it has been parsed before");
        let settled = parameters::settle(&parameters::declared(&root)?, &[(name, value)])?;
        Ok(parameters::look_up(&settled, name).expect("an unknown name is refused").to_string())
    }

    /// A fault of one of its spawns that shows only once things are placed.
    pub fn fault(&self, spawn: &Spawn, cause: impl std::fmt::Display) -> FileError {
        self.fault_at(spawn.offset, cause)
    }

    /// A fault of what stands at a byte of its file.
    pub fn fault_at(&self, offset: usize, cause: impl std::fmt::Display) -> FileError {
        FileError::new(&self.source.path, cause).quoting(&self.source.toml, offset)
    }

    /// About the memory that a run takes before minds have learnt anything.
    pub fn bytes(&self) -> u64 {
        let rows = |spawn: &Spawn| (spawn.count + spawn.spare) as u64;
        let each = |kind: &Kind| THING_BYTES + u64::from(kind.spec.is_some()) * MIND_BYTES;
        let own: u64 = self.spawns.iter().map(|spawn| rows(spawn) * each(&self.kinds[spawn.kind.index()])).sum();
        own + self.known * KNOWN_BYTES
    }

    /// The number of things that it spawns, spare ones included.
    pub fn things(&self) -> usize {
        count_things(&self.spawns)
    }
}

/// The settings that hold for the whole scenario, with their defaults filled in.
struct Globals {
    rate: TickRate,
    gravity: f32,
    sight: Request,
    through_walls: f32,
    /// It has only the light as yet.
    base_world: World,
}

impl Globals {
    fn compile(file: &Root, loader: &mut Loader<'_>) -> Result<Self, Invalid> {
        let ticks_per_second = file.ticks_per_second.unwrap_or(10.0);
        check::between("ticks_per_second", ticks_per_second, 1.0, 10_000.0)?;
        let gravity = file.gravity.unwrap_or(9.81);
        check::between("gravity", gravity, 0.0, 1000.0)?;
        let mut base_world = World::new();
        let lighting = file.light.over(&Lighting::default(), loader).map_err(|error| error.within("light"))?;
        base_world.set_lighting(EVERY_WORLD, lighting)?;
        let sight = compile::sight(&file.sight).map_err(|error| error.within("sight"))?;
        let through_walls = file.hearing.through_walls.unwrap_or(0.25);
        check::between("hearing.through_walls", through_walls, 0.0, 1.0)?;
        Ok(Self { rate: TickRate { ticks_per_second }, gravity, sight, through_walls, base_world })
    }
}

/// A formula's value is known, and can be refused, only once an agent has its traits.
fn locate_draws(kinds: &mut [Kind], root: &Node) {
    for kind in kinds {
        for draw in &mut kind.draws.values {
            draw.offset = root.locate(&format!("kinds.{}.{}", kind.name, draw.field));
        }
    }
}

fn floor_plan(file: &Root, source: &Source) -> Result<(Option<Arc<FloorPlan>>, PlanTransform), Invalid> {
    let Some(fields) = &file.plan else { return Ok((None, PlanTransform::default())) };
    let (floor, transform) = fields.compile(source).map_err(|error| error.within("plan"))?;
    Ok((Some(floor), transform))
}

/// The file's own, and then the floor and the walls of its plan.
fn spawns(file: &Root, root: &Node, site: &Site<'_>, events: &mut Events) -> Result<Vec<Spawn>, Invalid> {
    let mut spawns = Vec::new();
    for (index, fields) in file.spawn.iter().enumerate() {
        let field = format!("spawn[{index}]");
        let offset = root.locate(&field);
        let copies = site.spawns(fields, events).map_err(|error| error.within(field))?;
        spawns.extend(copies.into_iter().map(|copy| Spawn { number: index, offset, ..copy }));
    }
    spawns.extend(site.building(root.locate("plan"))?);
    Ok(spawns)
}

/// Without `seconds`, a run lasts as long as its longest replay.
fn duration(file: &Root, spawns: &[Spawn]) -> Result<f64, Invalid> {
    let recorded = spawns.iter().filter_map(Spawn::replay).map(|replay| replay.end()).reduce(f64::max);
    let Some(seconds) = file.seconds.or(recorded) else {
        return Err(Invalid::new("seconds", "is missing; it says how long a run lasts"));
    };
    check::between("seconds", seconds, 0.0, 1e9)?;
    Ok(seconds)
}

fn count_things(spawns: &[Spawn]) -> usize {
    spawns.iter().map(|spawn| spawn.count + spawn.spare).sum()
}

/// What kinds know takes no part of a memory's budget, so nothing else bounds it.
fn count_known(kinds: &[Kind], spawns: &[Spawn]) -> Result<u64, Invalid> {
    let mut counts = vec![0_u64; kinds.len()];
    for spawn in spawns {
        counts[spawn.kind.index()] += (spawn.count + spawn.spare) as u64;
    }
    let mut memories = 0;
    for (kind, count) in kinds.iter().zip(&counts).filter(|(kind, _)| kind.spec.is_some()) {
        let known: u64 = counts.iter().zip(&kind.knows).filter(|(_, knows)| **knows).map(|(count, _)| count).sum();
        memories += count * known;
        let problem =
            format_args!("has {count} agents know {known} things each; the limit is {MAX_KNOWN} over all agents");
        check::that(memories <= MAX_KNOWN, &format!("kinds.{}.mind.knows", kind.name), problem)?;
    }
    Ok(memories)
}

fn named_files(file: &Root, source: &Source) -> Result<Vec<NamedFile>, Invalid> {
    let looks = file.kinds.iter().flat_map(|(_, kind)| kind.files());
    let tables = file.spawn.iter().flat_map(|spawn| [&spawn.from, &spawn.replay]);
    let plan = file.plan.iter().map(|plan| &plan.file);
    let names = looks.chain(tables.chain(plan).flatten()).chain(file.light.files()).chain(file.view.light.files());
    let files: Result<_, FileError> = names.map(|name| NamedFile::read(name, source.locate(name))).collect();
    files.map_err(|error| Invalid::new("file", format!("cannot be used: {error}")))
}

fn check_version(root: &Node) -> Result<(), Invalid> {
    let Some(node) = root.get("version") else { return Ok(()) };
    let version: f64 = node.read("version")?;
    check::that(version == VERSION, "version", format_args!("is {version}; this release reads {VERSION}"))
}
