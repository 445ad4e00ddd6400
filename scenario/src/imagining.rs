//! A kind's `imagination`: how it searches, what it knows, and the models that it has for other kinds.

use super::document::Node;
use super::kind::{Body, Context, Kind};
use mindseye_imagination::{
    Candidate, Flocking, Groups, Learned, MentalImage, Method, Model, Playouts, Pool, Pursuit, Search, Timing,
};
use mindseye_types::{Invalid, Shape, check};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};
use std::collections::BTreeMap;

const MODELS: [&str; 6] = ["boid", "constant_velocity", "pursuit", "learned", "rigid", "fixed"];

/// Where mental images come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Knowledge {
    All,
    Beliefs,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "schema", schemars(rename = "Imagination"))]
pub struct Fields {
    every: f64,
    latency: Option<f64>,
    horizon: f64,
    shortest: Option<f64>,
    planner: Method,
    playouts: usize,
    rounds: usize,
    confirm: usize,
    nearest: usize,
    tolerance: f32,
    knowledge: Knowledge,
    uncertainty: f32,
    most_uncertainty: f32,
    evidence_seconds: f32,
    models: BTreeMap<String, ModelFields>,
}

impl Default for Fields {
    fn default() -> Self {
        let Search { method, playouts, rounds, confirm, .. } = Search::new(512, 1);
        Self {
            every: 0.5,
            latency: None,
            horizon: 8.0,
            shortest: None,
            planner: method,
            playouts,
            rounds,
            confirm,
            nearest: 32,
            tolerance: 1.5,
            knowledge: Knowledge::All,
            uncertainty: 1.0,
            most_uncertainty: 10.0,
            evidence_seconds: 10.0,
            models: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct ModelFields {
    of: String,
    #[cfg_attr(feature = "schema", schemars(extend("examples" = MODELS)))]
    model: String,
    heeds: Option<String>,
    #[serde(default)]
    with: Map<String, Json>,
}

/// The sets of kinds that one kind's goals and models name. Each is a label in its mental images.
#[derive(Clone, Debug, Default)]
pub struct Labels(Vec<Vec<bool>>);

impl Labels {
    pub fn of(&mut self, field: &str, kinds: Vec<bool>) -> Result<Groups, Invalid> {
        let number = self.0.iter().position(|known| *known == kinds).unwrap_or(self.0.len());
        self.0.extend((number == self.0.len()).then_some(kinds));
        let most = Groups::NUMBERED;
        Groups::numbered(number).ok_or_else(|| {
            Invalid::new(field, format!("is one too many: goals and models can name {most} sets of kinds"))
        })
    }

    fn on(&self, kind: usize) -> Groups {
        let own = (0..self.0.len()).filter(|number| self.0[*number][kind]).filter_map(Groups::numbered);
        own.fold(Groups::NONE, |all, label| all | label)
    }
}

/// How the things of one kind appear in an agent's images.
#[derive(Clone, Debug)]
pub struct Likeness {
    /// Whether they appear at all: they are solid, or a goal or a model names them.
    pub matters: bool,
    pub groups: Groups,
    /// Unless the pool has candidates for them.
    pub model: Model,
    pub model_name: &'static str,
    pub heeds: Groups,
}

#[derive(Clone, Debug)]
pub struct ImaginationSpec {
    /// Ticks in one action, and between questions.
    pub every: u64,
    pub timing: Timing,
    /// Actions between a question and its answer.
    pub latency: usize,
    pub search: Search,
    /// How many fixed things an image holds, and how many others beside the agent.
    pub nearest: usize,
    pub tolerance: f32,
    pub knowledge: Knowledge,
    /// What the uncertainty of an unseen thing gains per second, and the most at which it is still imagined.
    pub uncertainty: f32,
    pub most_uncertainty: f32,
    /// By kind. This and the rest are filled in by [`Context::populate`].
    pub likenesses: Vec<Likeness>,
    pub pool: Pool,
    /// What the scenario calls each of the pool's candidates.
    pub candidate_names: Vec<String>,
    /// The name of the kind that each is for.
    pub candidate_kinds: Vec<String>,
    evidence_seconds: f32,
    pub(super) labels: Labels,
    models: Vec<(String, ModelFields)>,
}

/// `base`, with the keys of `with` replaced.
fn adjusted<T: Serialize + DeserializeOwned>(base: T, with: &Map<String, Json>) -> Result<T, Invalid> {
    let mut keys = serde_json::to_value(base).expect("a model's settings are plain data");
    with.iter().for_each(|(key, value)| keys[key.to_lowercase()] = value.clone());
    mindseye_world::json::read(&keys.to_string(), "with")
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Widths {
    metres: f32,
    metres_per_second: f32,
}

impl Context<'_> {
    /// `node` is the kind's table, which knows the order of the models.
    pub fn imagining(&self, fields: &Fields, node: &Node) -> Result<ImaginationSpec, Invalid> {
        let every = self.rate.period("every", fields.every)?;
        let actions =
            |field: &str, seconds: f64| self.rate.period(field, seconds).map(|ticks| ticks.div_ceil(every) as usize);
        let (latency, horizon) =
            (actions("latency", fields.latency.unwrap_or(0.0))?, actions("horizon", fields.horizon)?);
        check::that(horizon > latency, "horizon", "must be longer than `latency`, which is at least `every`")?;
        let most = Playouts::MOST_ACTIONS.min((u64::from(Playouts::MOST_STEPS) / every) as usize);
        check::that(horizon <= most, "horizon", format_args!("is {horizon} times `every`; the limit is {most}"))?;
        let mut search = Search::new(fields.playouts, horizon);
        (search.method, search.rounds, search.confirm) = (fields.planner, fields.rounds, fields.confirm);
        search.shortest = actions("shortest", fields.shortest.unwrap_or(fields.horizon))?;
        check::that(search.shortest <= horizon, "shortest", "must not be longer than `horizon`")?;
        search.validate()?;
        check::between("nearest", fields.nearest, 1, MentalImage::MOST_THINGS / 2 - 1)?;
        check::not_negative("tolerance", fields.tolerance)?;
        check::positive("uncertainty", &[fields.uncertainty])?;
        check::not_negative("most_uncertainty", fields.most_uncertainty)?;
        check::positive("evidence_seconds", &[fields.evidence_seconds])?;
        let in_order = node.get("imagination").and_then(|table| table.get("models")).map_or(&[][..], Node::entries);
        Ok(ImaginationSpec {
            timing: Timing::new(self.rate.seconds(1) as f32, every as u32),
            nearest: fields.nearest,
            tolerance: fields.tolerance,
            knowledge: fields.knowledge,
            uncertainty: fields.uncertainty,
            most_uncertainty: fields.most_uncertainty,
            likenesses: Vec::new(),
            pool: Pool::new(Vec::new(), fields.evidence_seconds)?,
            candidate_names: Vec::new(),
            candidate_kinds: Vec::new(),
            evidence_seconds: fields.evidence_seconds,
            labels: Labels::default(),
            models: in_order.iter().map(|(name, _)| (name.clone(), fields.models[name].clone())).collect(),
            every,
            latency,
            search,
        })
    }

    /// Gives one kind its models of all kinds, once those are compiled.
    pub fn populate(&self, imagining: &ImaginationSpec, kinds: &[Kind]) -> Result<ImaginationSpec, Invalid> {
        let (mut labels, mut candidates, mut candidate_names) = (imagining.labels.clone(), Vec::new(), Vec::new());
        let mut candidate_kinds = Vec::new();
        let mut defaults = Vec::new();
        for kind in kinds {
            defaults.push(match &kind.body {
                Body::Fixed if kind.is_solid() => (Model::Fixed, "fixed", Groups::NONE),
                Body::Rigid(None) => (Model::Rigid(kind.material), "rigid", Groups::NONE),
                Body::Flyer(flocking, flees) => (Model::Boid(*flocking), "boid", labels.of("models", flees.clone())?),
                // It cannot know another agent's mind.
                _ => (Model::Drift, "constant_velocity", Groups::ACTOR),
            });
        }
        for (name, fields) in &imagining.models {
            let mut add = || {
                let of = self.matching("of", &fields.of)?;
                let heeds =
                    fields.heeds.as_ref().map(|text| labels.of("heeds", self.matching("heeds", text)?)).transpose()?;
                for (index, kind) in
                    kinds.iter().enumerate().filter(|(index, kind)| of[*index] && kind.appearance.is_some())
                {
                    let only = labels.of("of", (0..kinds.len()).map(|other| other == index).collect())?;
                    let mut candidate = Candidate::new(only, self.model(fields, kind)?);
                    let is_boid = matches!((&candidate.model, &kind.body), (Model::Boid(_), Body::Flyer(..)));
                    candidate.heeds = heeds.unwrap_or(if is_boid { defaults[index].2 } else { Groups::ACTOR });
                    candidates.push(candidate);
                    candidate_names.push(name.clone());
                    candidate_kinds.push(kind.name.clone());
                }
                Ok(())
            };
            add().map_err(|error: Invalid| error.within(format_args!("models.{name}")))?;
        }
        let likeness = |(index, (model, model_name, heeds))| {
            let (groups, kind): (_, &Kind) = (labels.on(index), &kinds[index]);
            Likeness { matters: kind.is_solid() || groups != Groups::NONE, groups, model, model_name, heeds }
        };
        Ok(ImaginationSpec {
            likenesses: defaults.into_iter().enumerate().map(likeness).collect(),
            pool: Pool::new(candidates, imagining.evidence_seconds)?,
            candidate_names,
            candidate_kinds,
            ..imagining.clone()
        })
    }

    /// A model starts from the settings that the kind really has, if it has any.
    fn model(&self, fields: &ModelFields, kind: &Kind) -> Result<Model, Invalid> {
        let (name, with) = (fields.model.to_lowercase(), &fields.with);
        let is_plane = kind.appearance.as_ref().is_some_and(|appearance| appearance.entity.shape == Shape::Plane);
        check::that(
            !is_plane || name == "fixed",
            "of",
            format_args!("takes in the plane `{}`, which cannot move", kind.name),
        )?;
        let checked = |result: Result<(), Invalid>| result.map_err(|error| error.within("with"));
        let plain =
            |model| check::that(with.is_empty(), "with", format_args!("does not apply to `{name}`")).map(|()| model);
        match name.as_str() {
            "boid" => {
                let own = if let Body::Flyer(flocking, _) = kind.body { flocking } else { Flocking::default() };
                adjusted(own, with).and_then(|it| checked(it.validate()).map(|()| Model::Boid(it)))
            }
            "pursuit" => {
                adjusted(Pursuit::default(), with).and_then(|it| checked(it.validate()).map(|()| Model::Pursuit(it)))
            }
            "rigid" => adjusted(kind.material, with).and_then(|it| checked(it.validate()).map(|()| Model::Rigid(it))),
            "learned" => {
                let Widths { metres, metres_per_second } =
                    adjusted(Widths { metres: 30.0, metres_per_second: 8.0 }, with)?;
                Learned::new(metres, metres_per_second)
                    .map(|it| Model::Learned(it.into()))
                    .map_err(|error| error.within("with"))
            }
            "constant_velocity" => plain(Model::Drift),
            "fixed" => plain(Model::Fixed),
            _ => plain(self.extensions.models.get(&name).cloned().ok_or_else(|| {
                let known = MODELS.into_iter().chain(self.extensions.models.keys().map(String::as_str));
                Invalid::new("model", format!("is `{name}`; {}", check::suggestion(&name, known)))
            })?),
        }
    }
}
